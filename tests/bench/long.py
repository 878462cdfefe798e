"""Compares the end of a 2,000-step session on a 16,000-token window with its start, in one run.

Usage: python3 tests/bench/long.py PALISADE
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import mean, median

from rig import Call, serving

STEPS, WINDOW, PART = 2000, 16_000, 200


def call(step: int) -> Call:
    """Reads, edits and commands in turn."""
    calls: list[Call] = [
        ("read", {"path": "f"}),
        ("edit", {"path": "f", "old": f"round {step // 3}.", "new": f"round {step // 3 + 1}."}),
        ("shell", {"command": "seq 200"}),
    ]
    return calls[step % 3]


def resident_mib(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def main() -> None:
    arrivals: list[float] = []
    memory: list[float] = []

    def script(_: int, body: bytes) -> list[Call]:
        if b'"tools":' not in body or len(arrivals) == STEPS:
            return []
        arrivals.append(time.perf_counter())
        memory.append(resident_mib(agent.pid))
        return [call(len(arrivals) - 1)]

    with serving(script) as model, tempfile.TemporaryDirectory() as folder:
        workspace, home = Path(folder, "work"), Path(folder, "home")
        workspace.mkdir()
        home.mkdir()
        (workspace / "f").write_text("round 0.\n" + "a line of the file\n" * 60)
        (home / "config.toml").write_text(f"context_tokens = {WINDOW}\nlimits.tool_calls = {STEPS}\n")
        agent = subprocess.Popen(
            [str(Path(sys.argv[1]).resolve()), "run", "--json", "task", *model.flags],
            cwd=workspace,
            env={**os.environ, "PALISADE_HOME": str(home)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
        )
        events, _ = agent.communicate()
    if agent.returncode or events.count(b'"outcome":"ok"') != STEPS:
        sys.exit(f"not every step ran: {events[-500:]!r}")

    sizes = [len(request.body) // 4 for request in model.requests]
    compactions = events.count(b'"type":"compacted"')
    print(f"{compactions} compactions, {len(sizes) - STEPS - 1} requests for notes, at most {max(sizes)} tokens")
    times = [(after - before) * 1000 for before, after in pairwise(arrivals)]
    # The first part loads the tools and fills the window.
    for name, unit, early, late in [
        ("step", "ms", mean(times[PART : 2 * PART]), mean(times[-PART:])),
        ("memory", "MiB", median(memory[PART : 2 * PART]), median(memory[-PART:])),
    ]:
        print(f"{name}: {late:.1f} {unit} at the end against {early:.1f} {unit}, {late / early:.2f} times")


if __name__ == "__main__":
    main()
