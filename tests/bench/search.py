"""Times a `search` step against ripgrep on 50,000 files, in one run.

Usage: python3 tests/bench/search.py PALISADE
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from rig import Call, repository, serving

FILES, ROUNDS, GOAL = 50_000, 9, 1.3
PATTERNS = {"a rare word": "needle_4711", "a pattern": r"fn \w+_7\(", "a word in every file": "return"}
WORDS = ["buffer", "count", "index", "name", "parse", "reader", "state", "total", "value", "write"]


def text(number: int) -> str:
    """About 4 KB."""
    chance = random.Random(number)
    names = (f"{chance.choice(WORDS)}_{chance.randrange(20_000)}" for _ in range(60))
    return "".join(f"fn {name}(input: &str) -> usize {{\n    input.len() + 1\n}}\n" for name in names) + f"return needle_{number};\n"


def race(palisade: Path, work: Path, pattern: str) -> tuple[float, float]:
    """The median milliseconds of each. ripgrep runs while the agent waits for its answer, so they take turns."""
    theirs: list[float] = []
    found: list[bytes] = []

    def script(number: int, _: bytes) -> list[Call]:
        began = time.perf_counter()
        lines = subprocess.check_output(["rg", "--line-number", pattern, "."], cwd=work)
        theirs.append((time.perf_counter() - began) * 1000)
        found[:] = lines.splitlines()
        # The very same call would be answered by the guard against loops.
        return [("search", {"pattern": pattern + "(?:)" * number})] if number <= ROUNDS else []

    with serving(script) as model:
        environment = {**os.environ, "PALISADE_HOME": str(work.with_name("home"))}
        command = [str(palisade), "run", "task", *model.flags]
        subprocess.run(command, cwd=work, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    result = json.loads(model.requests[-1].body)["messages"][-1]["content"]
    if f" of {len(found)} lines" not in result and result.count(".txt:") != len(found):
        sys.exit(f"ripgrep found {len(found)} lines, and search said: {result[-300:]}")
    return median(model.steps_ms()[1:]), median(theirs[1:])


def main() -> None:
    palisade, missed = Path(sys.argv[1]).resolve(), False
    with tempfile.TemporaryDirectory() as folder:
        repository(work := Path(folder, "work"), FILES, text)
        for name, pattern in PATTERNS.items():
            ours, ripgrep = race(palisade, work, pattern)
            print(f"{name:21} {ours:.0f} ms against {ripgrep:.0f} ms, {ours / ripgrep:.2f} times, of at most {GOAL}")
            missed |= ours > GOAL * ripgrep
    sys.exit(missed)


if __name__ == "__main__":
    main()
