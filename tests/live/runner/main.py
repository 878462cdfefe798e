"""The command line, and the steps of one task."""

import argparse
import shutil
import signal
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from . import Stop, score, tree
from .agents import AGENTS, Agent, Options, Place, program
from .results import Result, Results
from .task import Task, bundled, git, load


def parse(words: list[str]) -> tuple[argparse.Namespace, Options]:
    parser = argparse.ArgumentParser(
        prog="tests/live/run",
        description="Gives real tasks to an agent, and scores them. What follows -- goes to the agent.",
        epilog="PALISADE and PI name the programs. Exit status: 0 all passed, 1 some failed, 2 the run could not go on.",
    )
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="a task file or a bundled task's name (default: all those)")
    parser.add_argument("--agent", choices=AGENTS, default="palisade")
    parser.add_argument("--model", help="as its provider names it")
    parser.add_argument("--base-url", help="a server of Chat Completions, such as http://127.0.0.1:18080/v1")
    parser.add_argument("--env", action="append", default=[], metavar="NAME", help="pass on this variable, such as a key")
    parser.add_argument("--limit", type=float, default=600, metavar="SECONDS", help="for each task (default: 600)")
    parser.add_argument("--reply-tokens", type=int, metavar="N", help="the server's cap on a reply, which pi would override")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="for results and transcripts; give it again to resume")
    split = words.index("--") if "--" in words else len(words)
    given = parser.parse_intermixed_args(words[:split])
    if not given.limit > 0:
        parser.error("--limit must be above 0")
    return given, Options(given.model, given.base_url, words[split + 1 :], given.env, given.limit, given.reply_tokens)


def perform(task: Task, agent: Agent, options: Options, out: Path, setup: dict[str, object]) -> Result:
    kept, original = out / "tasks" / task.name, out / "original"
    # Every task has the same path. It is in the prompt, and another would cost a local server its cache.
    place = Place(out / "work", out / "home", kept / "transcript.jsonl")
    for folder in (kept, original, place.work, place.home):
        shutil.rmtree(folder, ignore_errors=True)
    kept.mkdir(parents=True)
    task.fetch(original)
    before, judge = tree.read(original), score.Judge(program("PALISADE", "palisade"), out / "judge")
    if judge.passes(task, score.restored(task, before, before)[0], kept / "before.txt"):
        raise Stop(f"{task.name}: its tests pass before any work")

    tree.write(before, place.work)
    for words in (["init", "--quiet"], ["add", "--all", "--force"], ["commit", "--quiet", "--message", "Start"]):
        git(place.work, *words)
    start = time.monotonic()
    attempt = agent.attempt(task, place, options)
    seconds = round(time.monotonic() - start)
    if attempt.status is not None and not attempt.replies:
        last = place.transcript.read_text(errors="replace").strip()[-600:]
        raise Stop(f"{task.name}: the agent ended with no reply from the model. {place.transcript} ends:\n{last}")

    files, restored = score.restored(task, before, tree.read(place.work))
    passed = judge.passes(task, files, kept / "after.txt")
    for folder in filter(Path.exists, (place.work, place.home)):
        folder.rename(kept / folder.name)
    return Result(task.name, task.digest(), setup, passed, seconds=seconds, restored=restored, **asdict(attempt))


def run(given: argparse.Namespace, options: Options) -> int:
    tasks = [load(word) for word in given.tasks or bundled()]
    if len({task.name for task in tasks}) < len(tasks):
        raise Stop("two of the tasks have the same name")
    agent = AGENTS[given.agent]()
    out = (given.out or Path(tempfile.mkdtemp(prefix="palisade-tasks-"))).resolve()
    out.mkdir(parents=True, exist_ok=True)
    log = out / "results.jsonl"
    if not log.exists() and any(out.iterdir()):
        raise Stop(f"{out} has other files. Give --out a new folder, or one of an earlier run.")
    setup = {"agent": given.agent, "build": agent.build(), **asdict(options)}
    results = Results(log, setup, tasks)
    if results.by_task and not options.model and given.agent != "solution":
        raise Stop("a run resumes only if it has --model, as the model that is found can change")
    print(f"Results and transcripts are in {out}", file=sys.stderr)
    for task in tasks:
        if task.name not in results.by_task:
            results.add(perform(task, agent, options, out, setup))
            print(results.by_task[task.name].row(), file=sys.stderr)
    print(results.table())
    return 0 if all(results.by_task[task.name].passed for task in tasks) else 1


def main() -> int:
    # So that the agent is ended on these too.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        return run(*parse(sys.argv[1:]))
    except (Stop, OSError) as error:
        print(f"tests/live/run: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
