"""What the benchmarks share: a model that answers at once, and a tree of files."""

import json
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

Call = tuple[str, dict[str, object]]
# From a request's number and its body to the calls that answer it. No calls end the turn.
Script = Callable[[int, bytes], list[Call]]


class Request(NamedTuple):
    body: bytes
    arrived: float
    answered: float


class Model(ThreadingHTTPServer):
    """Chat Completions, streamed."""

    def __init__(self, script: Script) -> None:
        super().__init__(("127.0.0.1", 0), Connection)
        self.script = script
        self.requests: list[Request] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.flags = ["--provider", "openai-compatible", "--model", "scripted", "--base-url", self.url]

    def steps_ms(self) -> list[float]:
        """From each answer to the end of the next request."""
        return [(after.arrived - before.answered) * 1000 for before, after in pairwise(self.requests)]


class Connection(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        arrived, number = time.perf_counter(), len(self.server.requests)
        calls = [
            {"index": at, "id": f"c{number}x{at}", "type": "function", "function": {"name": name, "arguments": json.dumps(values)}}
            for at, (name, values) in enumerate(self.server.script(number, body))
        ]
        delta = {"tool_calls": calls} if calls else {"content": "Done."}
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if calls else "stop"}
        chunk = {"choices": [choice], "usage": {"prompt_tokens": len(body) // 4, "completion_tokens": 1}}
        events = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
        answer = f"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: {len(events)}\r\n\r\n{events}".encode()
        self.server.requests.append(Request(body, arrived, time.perf_counter()))
        self.wfile.write(answer)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(script: Script) -> Iterator[Model]:
    with Model(script) as model:
        threading.Thread(target=model.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()


def repository(root: Path, files: int, text: Callable[[int], str]) -> None:
    """Ten files to a folder, and a hundred folders to the one above. The first is 0/0/0.txt."""
    subprocess.run(["git", "init", "-q", str(root)], check=True)
    for number in range(files):
        path = root / f"{number // 1000}" / f"{number // 10}" / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text(number))
