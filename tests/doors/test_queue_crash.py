"""200 tasks through the embedded queue, whose runner is killed twice."""

import contextlib
import os
import signal

import pytest
from queued import configure, flood, idle, left_behind, processes, repository
from scripted import until


@pytest.mark.timeout(600)
def test_none_is_lost_and_none_is_applied_twice(palisade, model):
    def kill():
        runners = processes(palisade, "task", "runner")
        for runner in runners:
            with contextlib.suppress(ProcessLookupError):
                os.kill(runner, signal.SIGKILL)
        # Any task command brings it back.
        until(lambda: palisade.done("task", "list") and set(processes(palisade, "task", "runner")) - set(runners))
        return runners

    configure(palisade, "[context]\nstart = false\n[queue]\nslots = 4")
    with repository(palisade):
        listed = flood(palisade, model, {80: kill, 240: kill})
        assert max(task["attempts"] for task in listed) > 1
        idle(palisade)
        assert left_behind(palisade) == []
