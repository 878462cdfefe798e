"""The crash tests of tests/doors, with 200 tasks each."""

import pytest
import test_queue_crash
import test_worker_crash


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    "test",
    [
        test_queue_crash.test_none_is_lost_or_applied_twice_when_the_runner_dies,
        test_worker_crash.test_none_is_lost_or_applied_twice_when_a_worker_and_the_server_die,
    ],
    ids=["embedded", "team"],
)
def test_two_hundred_tasks_outlast_crashes(palisade, model, test):
    test(palisade, model, total=200)
