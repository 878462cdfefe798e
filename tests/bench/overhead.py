"""Measures the start, the steps and the memory of `palisade run`, and those of other agents in the same run.

A peer is named by its program. Codex is timed to its first request alone, which is where it is the best of them.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

from rig import Call, Model, repository, serving

STEPS, LONG, TASK = 50, 300, "Take the steps."
# The most that each figure may be, as a part of the best peer's.
GOALS = {"start, ms": 1 / 10, "read, ms": 1 / 3, "edit, ms": 1 / 3, "shell, ms": 1 / 2, "peak memory, MiB": 1 / 4}


class Tools(NamedTuple):
    shell: str
    edit: Callable[[str, str], dict[str, object]]


class Agent(NamedTuple):
    # From the model and a new home folder to the command.
    command: Callable[[Model, Path], list[str]]
    tools: Tools | None


def palisade(program: str) -> Agent:
    tools = Tools("shell", lambda old, new: {"old": old, "new": new})
    return Agent(lambda model, _: [program, "run", TASK, "--max-tool-calls", str(LONG), *model.flags], tools)


def pi(program: str) -> Agent:
    def command(model: Model, home: Path) -> list[str]:
        (folder := home / ".pi/agent").mkdir(parents=True, exist_ok=True)
        bench = {"api": "openai-completions", "baseUrl": model.url, "apiKey": "none", "models": [{"id": "scripted"}]}
        (folder / "models.json").write_text(json.dumps({"providers": {"bench": bench}}))
        return [program, "--print", TASK, "--offline", "--model", "bench/scripted"]

    return Agent(command, Tools("bash", lambda old, new: {"edits": [{"oldText": old, "newText": new}]}))


def codex(program: str) -> Agent:
    def command(model: Model, _: Path) -> list[str]:
        bench = f'{{name = "bench", base_url = "{model.url}", stream_max_retries = 0}}'
        settings = [f"model_providers.bench = {bench}", "model_provider = bench", "analytics.enabled = false"]
        return [program, "exec", "--sandbox", "workspace-write", *(f"--config={setting}" for setting in settings), TASK]

    return Agent(command, None)


def resident_mib(root: int) -> float:
    """Of a process and all below it. A fork that has not yet run a program of its own shares its parent's pages."""
    pages: dict[str, int] = {}
    waiting = [Path(f"/proc/{root}")]
    while waiting:
        with suppress(OSError):
            process = waiting.pop(0)
            stack, resident = ((process / "stat").read_text().rsplit(")", 1)[1].split()[at] for at in (25, 21))
            pages.setdefault(stack, int(resident))
            lists = [children.read_text() for children in process.glob("task/*/children")]
            waiting += [Path("/proc", pid) for pids in lists for pid in pids.split()]
    return sum(pages.values()) * os.sysconf("SC_PAGE_SIZE") / 2**20


class Session(NamedTuple):
    start_ms: float
    model: Model
    peak_mib: float


def session(agent: Agent, base: Path, calls: list[Call]) -> Session:
    """In a folder that has a home and a repository, or gets them."""
    home, work = base / "home", base / "work"
    if not home.exists():
        home.mkdir(parents=True)
        repository(work, STEPS, lambda number: "".join(f"file {number}, line {line}.\n" for line in range(STEPS)))

    def script(number: int, _: bytes) -> list[Call]:
        if number == len(calls):
            # So that the memory is seen at least once at the end.
            time.sleep(0.1)
        return calls[number : number + 1]

    with serving(script) as model:
        command, peak, none = agent.command(model, home), 0.0, subprocess.DEVNULL
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
        began = time.perf_counter()
        run = subprocess.Popen(command, cwd=work, env=environment, stdin=none, stdout=none, stderr=none, start_new_session=True)
        while run.poll() is None and time.perf_counter() < began + 120:
            peak = max(peak, resident_mib(run.pid))
            time.sleep(0.05)
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
        run.wait()
    if len(model.requests) <= len(calls):
        sys.exit(f"{command[0]} made {len(model.requests)} requests of {len(calls) + 1}")
    return Session((model.requests[0].arrived - began) * 1000, model, peak)


def expect(done: Session, texts: list[str]) -> None:
    if missing := [text for text in texts if text.encode() not in done.model.requests[-1].body]:
        sys.exit(f"a step did not do its work: no result has {missing[0]!r}")


def measure(agent: Agent, base: Path) -> dict[str, float]:
    """Each kind of step has a new home, so the memory includes what a first run does."""
    starts = [session(agent, base / "start", []).start_ms for _ in range(6)]
    figures = {"start, ms": median(starts[1:])}
    if agent.tools is None:
        return figures

    reads: list[Call] = [("read", {"path": f"0/{n // 10}/{n}.txt"}) for n in range(STEPS)]
    read = session(agent, base / "read", reads)
    expect(read, [f"file {n}, line 0." for n in range(STEPS)])
    edits = [("edit", {**reads[0][1], **agent.tools.edit(f"line {n}.", f"row {n}.")}) for n in range(STEPS)]
    edit = session(agent, base / "edit", reads[:1] + edits)
    if "line" in (base / "edit/work/0/0/0.txt").read_text():
        sys.exit("not every edit was made")
    shell = session(agent, base / "shell", [(agent.tools.shell, {"command": f"printf '<%s>' {n}"}) for n in range(LONG)])
    expect(shell, [f"<{n}>" for n in range(LONG)])

    steps = shell.model.steps_ms()
    histories = [json.loads(request.body)["messages"] for request in shell.model.requests]
    return figures | {
        "read, ms": median(read.model.steps_ms()),
        "edit, ms": median(edit.model.steps_ms()[1:]),
        "shell, ms": median(steps[:STEPS]),
        "peak memory, MiB": max(done.peak_mib for done in (read, edit, shell)),
        f"last {STEPS} of {LONG} steps, times the first": median(steps[-STEPS:]) / median(steps[:STEPS]),
        "first request, bytes": len(shell.model.requests[0].body),
        "requests that extend the last, %": 100 * sum(new[: len(old)] == old for old, new in pairwise(histories)) / LONG,
    }


def first_run(program: str, base: Path) -> dict[str, float]:
    """With a new home, and a copy of the binary of which the kernel's cache has nothing."""
    base.mkdir()
    with open(copy := shutil.copy(program, base / "palisade"), "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    path: dict[str, object] = {"path": "0/0/0.txt"}
    calls: list[Call] = [("read", path), ("edit", {**path, "old": "line 0.", "new": "row 0."}), ("shell", {"command": "cat 0/0/0.txt"})]
    done = session(palisade(str(copy)), base, calls)
    expect(done, ["file 0, line 0.", "file 0, row 0.\\nfile 0, line 1."])
    steps = {f"first {name}, ms": taken for (name, _), taken in zip(calls, done.model.steps_ms(), strict=True)}
    return {"first start, ms": done.start_ms} | steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("palisade")
    parser.add_argument("--pi", metavar="PROGRAM")
    parser.add_argument("--codex", metavar="PROGRAM")
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the median of these (default: 3)")
    options = vars(parser.parse_args())
    makers = {"palisade": palisade, "pi": pi, "codex": codex}
    programs = {
        name: os.path.abspath(shutil.which(options[name]) or sys.exit(f"{options[name]} is no program"))
        for name in makers
        if options[name]
    }

    rounds: dict[str, list[dict[str, float]]] = {name: [] for name in programs}
    for _ in range(options["rounds"]):
        with tempfile.TemporaryDirectory() as folder:
            for name, program in programs.items():
                rounds[name].append(measure(makers[name](program), Path(folder, name)))
            rounds["palisade"][-1] |= first_run(programs["palisade"], Path(folder, "first"))
    figures = {name: {key: median(row[key] for row in rows) for key in rows[0]} for name, rows in rounds.items()}

    print(f"{'':40}", *(f"{name:>9}" for name in figures))
    for key, own in figures["palisade"].items():
        cells = [f"{row[key]:9.1f}" if key in row else " " * 9 for row in figures.values()]
        peers = [row[key] for name, row in figures.items() if name != "palisade" and key in row]
        if peers and key in GOALS:
            cells.append(f"  {own / min(peers):.2f} of the best; the goal is {GOALS[key]:.2f}")
        print(f"{key:40}", *cells)


if __name__ == "__main__":
    main()
