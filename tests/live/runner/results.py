"""The results of one agent, build and model: a file that is only appended to."""

import fcntl
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from . import Stop
from .task import Task


@dataclass(frozen=True)
class Result:
    task: str
    digest: str
    setup: dict[str, object]
    passed: bool
    status: int | None
    seconds: int
    replies: int
    calls: int
    restored: list[str]

    def row(self) -> str:
        end = "time limit" if self.status is None else f"status {self.status}"
        cells = [self.task, "passed" if self.passed else "failed", end, self.seconds, self.replies, self.calls, " ".join(self.restored[:3])]
        return f"| {' | '.join(map(str, cells))} |"


class Results:
    def __init__(self, path: Path, setup: dict[str, object], tasks: list[Task]) -> None:
        self.file = path.open("a+b")
        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise Stop(f"another run is writing {path}") from error
        # A last line with no end was cut off by a crash.
        whole, end, _ = path.read_bytes().rpartition(b"\n")
        self.file.truncate(len(whole + end))
        try:
            self.by_task = {fields["task"]: Result(**fields) for fields in map(json.loads, whole.splitlines())}
        except (ValueError, TypeError, KeyError) as error:
            raise Stop(f"{path} is not a file of results: {error}") from error
        digests = {task.name: task.digest() for task in tasks}
        for result in self.by_task.values():
            others = [key for key, value in setup.items() if result.setup.get(key) != value]
            if digests.get(result.task, result.digest) != result.digest:
                others.append(f"version of {result.task}")
            if others:
                raise Stop(f"{path} has results for another {', '.join(others)}. Give another --out.")

    def add(self, result: Result) -> None:
        self.file.write(json.dumps(asdict(result)).encode() + b"\n")
        self.file.flush()
        os.fsync(self.file.fileno())
        self.by_task[result.task] = result

    def table(self) -> str:
        results = self.by_task.values()
        head = ["| Task | Result | End | Seconds | Replies | Calls | Restored |", "|---" * 7 + "|"]
        score = f"Passed {sum(result.passed for result in results)} of {len(results)}."
        return "\n".join([*head, *(result.row() for result in results), "", score])
