"""Times a warm sandboxed `true` against a bare `bash -c true`, in one run.

Usage: python3 tests/bench/sandbox.py PALISADE
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise
from pathlib import Path
from statistics import median

BATCHES, CALLS = 7, 40


def sandboxed_ms(palisade: Path, workspace: Path, level: str) -> float:
    """The whole of a shell call: its instance, policy, audit, sandbox and session log."""
    arrivals: list[float] = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            arrivals.append(time.perf_counter())
            function = {"name": "shell", "arguments": '{"command": "true"}'}
            calls = [{"index": index, "function": function} for index in range(CALLS)]
            message = {"tool_calls": calls} if len(arrivals) <= BATCHES + 1 else {"content": "Done."}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Model) as server, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        flags = ["--sandbox", level, "--model", "scripted", "--base-url", f"http://127.0.0.1:{server.server_port}"]
        events = subprocess.check_output(
            [str(palisade), "run", "--json", "task", *flags],
            cwd=workspace,
            env={**os.environ, "PALISADE_HOME": home},
            stdin=subprocess.DEVNULL,
        )
        server.shutdown()
    if events.count(b'"outcome":"ok"') != (BATCHES + 1) * CALLS:
        sys.exit(f"not every command ran: {events[-500:]!r}")
    # The first batch compiles the tool and scans the workspace.
    return median(after - before for before, after in pairwise(arrivals[1:])) * 1000 / CALLS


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
            subprocess.run(["git", "init", "-q"], cwd=workspace, check=True)
            (workspace / ".env").write_text("TOKEN=dummy-4711\n")
            for number in range(files):
                path = workspace / f"{number // 1000}" / f"{number // 10}" / f"{number}.txt"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
            for level in ("full", "basic"):
                bare, sandboxed = bare_ms(), sandboxed_ms(palisade, workspace, level)
                print(f"{files:6} files, {level:5}: {sandboxed:.1f} ms against {bare:.1f} ms, {sandboxed / bare:.1f} times")


if __name__ == "__main__":
    main()
