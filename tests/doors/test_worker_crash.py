"""A flood of tasks through a real nats-server and three workers. One worker is killed, and then the server."""

import contextlib
import signal

from fixtures import configure
from queued import Team, commit, flood, left_behind, tasks


def test_none_is_lost_or_applied_twice_when_a_worker_and_the_server_die(palisade, model, total=40):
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

        listed = flood(palisade, model, total, {0.4: kill, 0.7: restart})
        assert {task["worker"] for task in listed} == {"doomed", "second", "third"}
        assert any(task["attempts"] > 1 for task in listed if task["id"] in held)
        assert [worker.stop() for worker in others] == [0, 0]
        assert [left_behind(worker) for worker in others] == [[], []]
