"""200 tasks through a real nats-server and three workers. One worker is killed, and then the server."""

import contextlib
import signal

import pytest
from queued import Team, commit, configure, flood, left_behind, tasks


@pytest.mark.timeout(600)
def test_none_is_lost_and_none_is_applied_twice(palisade, model):
    commit(palisade)
    configure(palisade, "[context]\nstart = false")
    with contextlib.closing(Team(palisade, settings="lease_s = 4")) as team:
        doomed, *others = [team.worker(name, "--slots", "2").start() for name in ("doomed", "second", "third")]
        held = []

        def kill():
            doomed.process.send_signal(signal.SIGSTOP)
            held[:] = [task["id"] for task in tasks(palisade) if (task["state"], task["worker"]) == ("running", "doomed")]
            doomed.process.send_signal(signal.SIGKILL if held else signal.SIGCONT)
            return held

        def restart():
            # The model holds its replies, so these are midway.
            assert "running" in {task["state"] for task in tasks(palisade)}
            team.server.kill()
            team.server.start()
            return True

        listed = flood(palisade, model, {80: kill, 200: restart})
        assert {task["worker"] for task in listed} == {"doomed", "second", "third"}
        assert any(task["attempts"] > 1 for task in listed if task["id"] in held)
        assert [worker.stop() for worker in others] == [0, 0]
        assert [left_behind(worker) for worker in others] == [[], []]
