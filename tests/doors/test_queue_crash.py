"""200 tasks through the embedded queue, whose runner is killed twice."""

import contextlib
import os
import signal

import pytest
from queued import configure, flood, idle, left_behind, processes, repository, tasks
from scripted import until


@pytest.mark.timeout(600)
def test_none_is_lost_and_none_is_applied_twice(palisade, model):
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
        listed = flood(palisade, model, {80: kill, 240: kill})
        attempts = {task["id"]: task["attempts"] for task in listed}
        assert [any(attempts[task] > before for task, before in running.items()) for running in cut_off] == [True, True]
        idle(palisade)
        assert left_behind(palisade) == []
