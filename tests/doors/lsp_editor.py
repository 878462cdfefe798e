"""An editor made of pygls's client, with pygls's own idea of each buffer, and a model that fills in the middle."""

import asyncio
import json
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.workspace import PositionCodec, TextDocument
from scripted import PATIENCE_S, until

FULL = {
    "textDocument": {"inlineCompletion": {}, "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}},
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
    "window": {"showDocument": {"support": True}, "workDoneProgress": True},
}


def at(line, character):
    return {"line": line, "character": character}


def span(start, end=None):
    return {"start": at(*start), "end": at(*(end or start))}


class Editor:
    """Its methods take and give JSON's shapes. Each message passes through lsprotocol's types."""

    def __init__(self, palisade, *flags):
        self.root, self.buffers, self.heard, self.faults = palisade.root, {}, [], []
        self.refusal, self.client = None, LanguageClient("test", "1")
        self.client.report_server_error = lambda error, _: self.faults.append(error)
        self.converter = self.client.protocol._converter
        # lsprotocol takes a code action that has a command for a bare command.
        self.converter.register_structure_hook(
            types.Command | types.CodeAction,
            lambda one, _: self.converter.structure(one, types.Command if "arguments" in one else types.CodeAction),
        )
        for method in ("showMessage", "logMessage", "workDoneProgress/create"):
            self.listen(f"window/{method}", lambda _: None)
        self.listen("$/progress", lambda _: None)
        self.listen("textDocument/publishDiagnostics", lambda _: None)
        self.listen("window/showDocument", lambda _: types.ShowDocumentResult(success=True))
        self.listen("workspace/applyEdit", self.apply)
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        # Not in the workspace, which only `initialize` names.
        start = self.client.start_io(palisade.binary, "lsp", "--stdio", *flags, cwd=palisade.base / "tmp", env=palisade.environment)
        self.later(start).result(PATIENCE_S)
        self.process = self.client._server

    def listen(self, method, answer):
        @self.client.feature(method)
        def hear(params):
            result = answer(params)
            self.heard.append((method, self.converter.unstructure(params)))
            return result

    def later(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    def typed(self, method, params):
        kind = types.METHOD_TO_TYPES[method][2]
        return kind and self.converter.structure(params, kind)

    def send(self, method, params=None, number=None):
        """A future for a request's result."""

        async def request():
            return self.converter.unstructure(await self.client.protocol.send_request_async(method, self.typed(method, params), number))

        return self.later(request())

    def ask(self, method, params=None):
        return self.send(method, params).result(PATIENCE_S)

    def notify(self, method, params=None):
        async def notification():
            self.client.protocol.notify(method, self.typed(method, params))

        self.later(notification()).result(PATIENCE_S)

    def initialize(self, capabilities=FULL, root=None):
        params = {"capabilities": capabilities, "rootUri": (root or self.root).as_uri()}
        self.offered = self.ask("initialize", params)["capabilities"]
        self.notify("initialized", {})

    def uri(self, name):
        return name if ":" in name else f"{self.root.as_uri()}/{name}"

    def open(self, name, text):
        self.buffers[self.uri(name)] = TextDocument(self.uri(name), text, 1, position_codec=PositionCodec(self.offered["positionEncoding"]))
        self.notify("textDocument/didOpen", {"textDocument": {"uri": self.uri(name), "languageId": "x", "version": 1, "text": text}})

    def text(self, name):
        return self.buffers[self.uri(name)].source

    def change(self, buffer, where, text):
        change = {"range": where, "text": text}
        buffer.apply_change(self.converter.structure(change, types.TextDocumentContentChangePartial))
        buffer.version += 1
        return {"textDocument": {"uri": buffer.uri, "version": buffer.version}, "contentChanges": [change]}

    def type(self, name, where, text):
        self.notify("textDocument/didChange", self.change(self.buffers[self.uri(name)], where, text))

    def apply(self, params):
        if self.refusal:
            return types.ApplyWorkspaceEditResult(applied=False, failure_reason=self.refusal)
        changes = params.edit.changes or {one.text_document.uri: one.edits for one in params.edit.document_changes}
        for uri, (edit,) in changes.items():
            changed = self.change(self.buffers[uri], self.converter.unstructure(edit.range), edit.new_text)
            self.client.protocol.notify("textDocument/didChange", self.typed("textDocument/didChange", changed))
        return types.ApplyWorkspaceEditResult(applied=True)

    def request_completion(self, name, line, character, number=None):
        params = {"textDocument": {"uri": self.uri(name)}, "position": at(line, character), "context": {"triggerKind": 2}}
        return self.send("textDocument/inlineCompletion", params, number)

    def complete(self, name, line, character):
        """The suggestion, or None."""
        found = self.request_completion(name, line, character).result(PATIENCE_S)
        return found["items"][0]["insertText"] if found and found["items"] else None

    def actions(self, name, where, **context):
        params = {"textDocument": {"uri": self.uri(name)}, "range": where, "context": {"diagnostics": [], **context}}
        return {action["title"].removeprefix("Palisade: "): action for action in self.ask("textDocument/codeAction", params)}

    def choose(self, title, name, where):
        action = self.actions(name, where)[title]
        command = action if "arguments" in action else action["command"]
        self.execute(command["command"], *command["arguments"])

    def execute(self, command, argument):
        self.ask("workspace/executeCommand", {"command": command, "arguments": [argument]})

    def all(self, method):
        return [params for name, params in self.heard if name == method]

    def next(self, method, count=1):
        """Waits for the message with that number among its kind."""
        return until(lambda: self.all(method)[count - 1 :], f"{method}, among {self.heard},")[0]

    def messages(self, kind="show"):
        return [params["message"].removeprefix("Palisade: ") for params in self.all(f"window/{kind}Message")]

    def settle(self, name):
        until(lambda: "Stop" not in self.actions(name, span((0, 0))), "the action's end")

    def close(self):
        if self.process.returncode is None:
            self.loop.call_soon_threadsafe(self.process.stdin.close)
        self.later(self.client.stop()).result(PATIENCE_S)
        self.loop.call_soon_threadsafe(self.loop.stop)
        assert not self.faults


class Filler:
    """Answers with `reply`: text, a whole body, or a status and a body. With None it waits for the caller to hang up."""

    def __init__(self):
        self.asked, self.reply, self.hang_ups = [], "filled", 0
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                reply = outer.reply
                outer.asked.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
                reply = reply(self.path) if callable(reply) else reply
                if reply is None:
                    outer.hang_ups += bool(select.select([self.connection], [], [], PATIENCE_S)[0])
                    return
                if isinstance(reply, str):
                    reply = {"choices": [{"text": reply, "finish_reason": "stop"}], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
                status, body = reply if isinstance(reply, tuple) else (200, reply)
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def gaps(self):
        return [(body["prompt"], body["suffix"]) for _, body in self.asked]

    def close(self):
        self.server.shutdown()
        self.server.server_close()
