"""Times a shell step that changes a file, with the journal on, in 50 files and in 50,000, in one run.

Usage: python3 tests/bench/journal.py PALISADE
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from rig import Call, repository, serving

STEPS = 60


def steps_ms(palisade: Path, workspace: Path, home: Path) -> list[float]:
    """Those of a session, each with one shell call."""

    def script(number: int, _: bytes) -> list[Call]:
        return [("shell", {"command": f"echo {number} >> 0/0/0.txt"})] if number < STEPS else []

    def run(*words: str) -> bytes:
        environment = {**os.environ, "PALISADE_HOME": str(home)}
        return subprocess.check_output([str(palisade), *words], cwd=workspace, env=environment, stdin=subprocess.DEVNULL)

    before = (workspace / "0/0/0.txt").read_bytes()
    with serving(script) as model:
        events = run("run", "--json", "task", *model.flags)
    run("undo")
    if events.count(b'"outcome":"ok"') != STEPS or (workspace / "0/0/0.txt").read_bytes() != before:
        sys.exit(f"not every command ran and was undone: {events[-500:]!r}")
    return model.steps_ms()


def main() -> None:
    palisade, warm = Path(sys.argv[1]).resolve(), []
    with tempfile.TemporaryDirectory() as folder:
        # The first workspace only fills the new home.
        for files in (1, 50, 50_000):
            workspace, home = Path(folder, str(files)), Path(folder, "home")
            repository(workspace, files, lambda number: f"line of file {number}\n" * 40)
            # Files newer than this are read again at the next start.
            time.sleep(3)
            first, later = (steps_ms(palisade, workspace, home) for _ in range(2))
            if files > 1:
                warm.append(median(first[1:] + later[1:]))
                print(f"{files:6} files: warm step {warm[-1]:.1f} ms")
                print(f"{'':14}first command {first[0]:.0f} ms, and {later[0]:.0f} ms at a later start")
    print(f"ratio {warm[1] / warm[0]:.2f}, of at most 2")
    sys.exit(warm[1] > 2 * warm[0])


if __name__ == "__main__":
    main()
