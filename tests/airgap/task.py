"""Has a binary fix a script and run it, with a scripted model on loopback.

Usage: python3 tests/airgap/task.py PALISADE
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

STEPS = [
    ("read", {"path": "answer.sh"}),
    ("edit", {"path": "answer.sh", "old": "6 + 7", "new": "6 * 7"}),
    ("shell", {"command": "sh answer.sh"}),
]


class Model(BaseHTTPRequestHandler):
    """Makes each call in turn, and then answers with the last result."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results = [message["content"] for message in request["messages"] if message["role"] == "tool"]
        calls = [{"function": {"name": name, "arguments": json.dumps(arguments)}} for name, arguments in STEPS]
        message = {"tool_calls": [calls[len(results)]]} if len(results) < len(STEPS) else {"content": results[-1]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    with HTTPServer(("127.0.0.1", 0), Model) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        workspace = Path(folder, "work")
        workspace.mkdir()
        (workspace / "answer.sh").write_text("echo $((6 + 7))\n")
        # By name, as a static binary has to resolve names with no help from shared libraries.
        flags = ["--offline", "--model", "scripted", "--base-url", f"http://localhost:{server.server_port}"]
        answer = subprocess.check_output(
            [Path(sys.argv[1]).resolve(), "run", "fix answer.sh", *flags],
            cwd=workspace,
            env={**os.environ, "PALISADE_HOME": f"{folder}/home"},
            stdin=subprocess.DEVNULL,
            text=True,
        )
        server.shutdown()
    if answer != "42\n[Exit status 0]\n":
        sys.exit(f"the task ended with {answer!r}")


if __name__ == "__main__":
    main()
