"""A model on loopback that streams what a test has told it to, as Chat Completions."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE_S = 90
USAGE = {"prompt_tokens": 100, "completion_tokens": 10}


def until(found, what="it"):
    """Waits for a function to give something, and returns that."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := found()):
        assert time.monotonic() < deadline, f"{what} has not happened"
        time.sleep(0.05)
    return value


def call(tool, /, **arguments):
    """A part of a reply that calls a tool."""
    if "." in tool:
        tool, arguments = "call_tool", {"name": tool, "arguments": arguments}
    return {"tool": tool, "arguments": arguments}


def thought(text):
    return {"reasoning_content": text}


@dataclass
class Asked:
    """One request."""

    body: dict

    def texts(self, role):
        contents = (message.get("content") or "" for message in self.body["messages"] if message["role"] == role)
        return [one if isinstance(one, str) else "".join(part.get("text", "") for part in one) for one in contents]

    @property
    def results(self):
        return self.texts("tool")

    @property
    def step(self):
        """How many replies the conversation has had."""
        return len(self.texts("assistant"))


class Model:
    """A reply is a part or a list of them: text, a `call`, a `thought`, or a threading.Event to wait for. A number
    in its place is an HTTP status to fail with."""

    def __init__(self):
        self.asked, self.faults, self.answer, self.gates = [], [], lambda _: "Done.", []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                if not self.path.endswith("/models"):
                    return self.send_error(404)
                self.begin("application/json")
                self.wfile.write(json.dumps({"data": [{"id": "scripted"}, {"id": "other"}]}).encode())

            def do_POST(self):
                asked = Asked(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                if "messages" not in asked.body:
                    return self.send_error(404)
                outer.asked.append(asked)
                try:
                    reply = outer.answer(asked)
                except Exception as error:  # noqa: BLE001 - It is raised in the test's own thread.
                    outer.faults.append(f"no reply for step {asked.step}: {error!r}")
                    reply = 400
                if isinstance(reply, int):
                    return self.send_error(reply)
                try:
                    self.stream(asked, reply if isinstance(reply, list) else [reply])
                except ConnectionError:
                    pass  # The turn has been stopped.

            def begin(self, media_type):
                self.send_response(200)
                self.send_header("Content-Type", media_type)
                self.end_headers()

            def stream(self, asked, parts):
                self.begin("text/event-stream")
                calls = 0
                for part in parts:
                    if isinstance(part, threading.Event):
                        part.wait(PATIENCE_S)
                        continue
                    if isinstance(part, str):
                        part = {"content": part}
                    elif "tool" in part:
                        function = {"name": part["tool"], "arguments": json.dumps(part["arguments"])}
                        part = {"tool_calls": [{"index": calls, "id": f"call{asked.step}x{calls}", "function": function}]}
                        calls += 1
                    self.chunk({"choices": [{"delta": part}]})
                self.chunk({"choices": [{"delta": {}, "finish_reason": "tool_calls" if calls else "stop"}], "usage": USAGE})
                self.wfile.write(b"data: [DONE]\n\n")

            def chunk(self, value):
                self.wfile.write(f"data: {json.dumps(value)}\n\n".encode())

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

        self.server = Server(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def say(self, *replies):
        """Every conversation gets these replies in order, across its turns. Each can be a function from the request."""

        def answer(asked):
            reply = replies[asked.step]
            return reply(asked) if callable(reply) else reply

        self.answer = answer

    def gate(self):
        """A part that holds its reply up until it is set."""
        self.gates.append(threading.Event())
        return self.gates[-1]

    def close(self):
        for gate in self.gates:
            gate.set()
        self.server.shutdown()
        self.server.server_close()
        assert not self.faults, "\n".join(self.faults)
