"""How each agent is started, and how its transcript is counted."""

import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Protocol

from . import Stop, process, tree
from .confine import Cell
from .task import Task, git


@dataclass(frozen=True)
class Options:
    """The same for every task of a run."""

    model: str | None
    base_url: str | None
    flags: list[str]
    variables: list[str]
    limit_s: float
    reply_tokens: int | None


@dataclass(frozen=True)
class Place:
    work: Path
    home: Path
    transcript: Path


@dataclass(frozen=True)
class Attempt:
    # None if the time ran out.
    status: int | None
    replies: int
    calls: int


class Agent(Protocol):
    def build(self) -> str: ...

    def attempt(self, task: Task, place: Place, options: Options) -> Attempt: ...


def program(variable: str, name: str) -> Path:
    found = shutil.which(os.environ.get(variable, name))
    if not found:
        raise Stop(f"{os.environ.get(variable, name)} is not a program. Put {name} on PATH, or name it in {variable}.")
    return Path(found).resolve()


def environment(place: Place, options: Options) -> dict[str, str]:
    if unset := [name for name in options.variables if name not in os.environ]:
        raise Stop(f"--env names {', '.join(unset)}, which is not set")
    return process.environment(place.home) | {name: os.environ[name] for name in options.variables}


def events(transcript: Path, kind: str) -> Iterator[dict[str, Any]]:
    with transcript.open(errors="replace") as lines:
        for line in lines:
            try:
                event = json.loads(line)
            except ValueError:
                continue  # A warning, or a line that the time limit has cut.
            if isinstance(event, dict) and event.get("type") == kind:
                yield event


class Palisade:
    def __init__(self) -> None:
        self.program = program("PALISADE", "palisade")

    def build(self) -> str:
        return tree.digest({PurePosixPath(): self.program})

    def attempt(self, task: Task, place: Place, options: Options) -> Attempt:
        command = [str(self.program), "run", "--json", *options.flags]
        if options.model:
            command += ["--model", options.model]
        if options.base_url:
            command += ["--base-url", options.base_url]
            if not any(flag.startswith("--provider") for flag in options.flags):
                command += ["--provider", "openai-compatible"]
        status = process.run([*command, "--", task.request], place.work, environment(place, options), place.transcript, options.limit_s)
        replies, calls = (len(list(events(place.transcript, kind))) for kind in ("reply", "tool_finished"))
        return Attempt(status, replies, calls)


class Pi:
    def __init__(self) -> None:
        self.program = program("PI", "pi")
        if self.program.parent.name != "dist":
            raise Stop(f"{self.program} is not pi as npm installs it")

    def build(self) -> str:
        version = json.loads((self.program.parent.parent / "package.json").read_text())["version"]
        return f"{version}+{tree.digest(tree.read(self.program.parent))}"

    def attempt(self, task: Task, place: Place, options: Options) -> Attempt:
        if not (options.model and options.base_url):
            raise Stop("pi needs --model and --base-url, as that server is all that it can reach")
        installed = [folder for folder in self.program.parents if folder.name == "node_modules"][-1:]
        cell = Cell(options.base_url, [place.work, place.home], installed, hidden=[task.folder, place.work.parent])
        # `apiKey` is a variable's name, or else the key itself.
        key = options.variables[0] if options.variables else "none"
        model = {"id": options.model} | ({"maxTokens": options.reply_tokens} if options.reply_tokens else {})
        provider = {"baseUrl": cell.inner_url, "api": "openai-completions", "apiKey": key, "models": [model]}
        env = environment(place, options)
        (place.home / ".pi/agent").mkdir(parents=True)
        (place.home / ".pi/agent/models.json").write_text(json.dumps({"providers": {"server": provider}}))
        choice = ["--offline", "--mode", "json", "--provider", "server", "--model", options.model]
        command = [str(self.program), *choice, *options.flags, "--print", task.request]
        status = cell.run(command, place.work, env, place.transcript, options.limit_s)
        ends = [event["message"].get("stopReason") for event in events(place.transcript, "message_end")]
        replies = sum(end not in (None, "error", "aborted") for end in ends)
        return Attempt(status, replies, len(list(events(place.transcript, "tool_execution_end"))))


class Solution:
    """Applies each task's own patch, which shows that the task can be passed."""

    def build(self) -> str:
        return ""

    def attempt(self, task: Task, place: Place, options: Options) -> Attempt:
        if not task.solution:
            raise Stop(f"{task.name} has no `solution`")
        git(place.work, "apply", str(task.folder / task.solution))
        return Attempt(status=0, replies=1, calls=0)


AGENTS: dict[str, type[Palisade | Pi | Solution]] = {"palisade": Palisade, "pi": Pi, "solution": Solution}
