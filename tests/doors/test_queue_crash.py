"""A flood of tasks through the embedded queue, whose runner is killed twice."""

import contextlib
import os
import signal

from fixtures import configure
from queued import flood, idle, left_behind, processes, repository, tasks
from scripted import until


def test_none_is_lost_or_applied_twice_when_the_runner_dies(palisade, model, total=40):
    cut_off = []

    def kill():
        runners = processes(palisade, "task", "runner")
        cut_off.append({task["id"]: task["attempts"] for task in tasks(palisade) if task["state"] == "running"})
        for runner in runners:
            with contextlib.suppress(ProcessLookupError):
                os.kill(runner, signal.SIGKILL)
        # Any task command brings it back.
        until(lambda: palisade.done("task", "list") and set(processes(palisade, "task", "runner")) - set(runners))
        return runners

    configure(palisade, "[context]\nstart = false\n[queue]\nslots = 4")
    with repository(palisade):
        listed = flood(palisade, model, total, {0.2: kill, 0.6: kill})
        attempts = {task["id"]: task["attempts"] for task in listed}
        assert [any(attempts[task] > before for task, before in running.items()) for running in cut_off] == [True, True]
        idle(palisade)
        assert left_behind(palisade) == []
