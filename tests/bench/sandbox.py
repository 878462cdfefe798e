"""Times a warm sandboxed `true` against a bare `bash -c true`, in one run.

Usage: python3 tests/bench/sandbox.py PALISADE
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from rig import Call, repository, serving

BATCHES, CALLS = 7, 40


def sandboxed_ms(palisade: Path, workspace: Path, level: str) -> float:
    """The whole of a shell call: its instance, policy, audit, sandbox and session log."""

    def script(number: int, _: bytes) -> list[Call]:
        # No two are alike, or the guard against loops would answer.
        return [("shell", {"command": f"true {number} {at}"}) for at in range(CALLS if number <= BATCHES else 0)]

    with serving(script) as model, tempfile.TemporaryDirectory() as home:
        events = subprocess.check_output(
            [str(palisade), "run", "--json", "task", "--sandbox", level, "--max-tool-calls", "1000", *model.flags],
            cwd=workspace,
            env={**os.environ, "PALISADE_HOME": home},
            stdin=subprocess.DEVNULL,
        )
    if events.count(b'"outcome":"ok"') != (BATCHES + 1) * CALLS:
        sys.exit(f"not every command ran: {events[-500:]!r}")
    # The first batch loads the tool and scans the workspace.
    return median(model.steps_ms()[1:]) / CALLS


def bare_ms() -> float:
    def batch() -> float:
        start = time.perf_counter()
        for _ in range(CALLS):
            subprocess.run(["bash", "-c", "true"], check=True, stdin=subprocess.DEVNULL, capture_output=True)
        return time.perf_counter() - start

    return median(batch() for _ in range(BATCHES)) * 1000 / CALLS


def main() -> None:
    palisade = Path(sys.argv[1]).resolve()
    for files in (10, 50_000):
        with tempfile.TemporaryDirectory() as folder:
            workspace = Path(folder)
            repository(workspace, files, lambda _: "")
            (workspace / ".env").write_text("TOKEN=dummy-4711\n")
            for level in ("full", "basic"):
                bare, sandboxed = bare_ms(), sandboxed_ms(palisade, workspace, level)
                print(f"{files:6} files, {level:5}: {sandboxed:.1f} ms against {bare:.1f} ms, {sandboxed / bare:.1f} times")


if __name__ == "__main__":
    main()
