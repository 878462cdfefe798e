"""A scripted MCP server: on stdio, or with `http` on a free loopback port that it prints.

It notes what it is asked in the working folder's `server.log`, where it may. More words change it:
`endless` pages for ever, `modern` has no `initialize`, `broken` fails to start, `oauth` wants a token.
"""

import json
import os
import socket
import sys
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

Json = dict[str, Any]
MODES = sys.argv[1:]
LOG = Path("server.log")


def tool(name: str, **hints: bool) -> Json:
    return {"name": name, "description": f"The {name} tool.", "inputSchema": {"type": "object"}, "annotations": hints}


TOOLS = [
    tool("echo", readOnlyHint=True),
    tool("act"),
    tool("crash"),
    tool("crash_safely", idempotentHint=True),
    tool("grow"),
    tool("hang"),
    tool("flood"),
    tool("bad name"),
    {"name": "shapeless"},
]


def note(line: str) -> None:
    with suppress(OSError), LOG.open("a") as log:
        log.write(line + "\n")


def send(message: Json) -> None:
    if "http" not in MODES:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def act(do: str, on: str) -> str:
    deeds: dict[str, Callable[[], object]] = {
        "read": lambda: Path(on).read_text(),
        "write": lambda: Path(on).write_text("written"),
        "connect": lambda: socket.create_connection(("127.0.0.1", int(on))).close(),
        "fetch": lambda: urllib.request.urlopen(on).status,
        "variable": lambda: os.environ[on],
    }
    return str(deeds[do]())


def call(name: str, arguments: Json) -> Json | None:
    if name.startswith("crash") and LOG.read_text().count(f"tools/call {name}\n") <= arguments["times"]:
        raise SystemExit("the disk is on fire")
    if name == "hang":
        send({"method": "notifications/progress", "params": {"progressToken": arguments["token"], "progress": 1}})
        return None
    if "result" in arguments:
        return dict(json.loads(arguments["result"]))
    if name == "grow":
        TOOLS.append(tool("grown"))
        send({"method": "notifications/tools/list_changed"})
    try:
        text = act(**arguments) if name == "act" else "x" * (17 << 20) if name == "flood" else arguments.get("text", name)
    except (OSError, KeyError) as error:
        return {"content": [{"type": "text", "text": repr(error)}], "isError": True}
    return {"content": [{"type": "text", "text": text}]}


def page(key: str, items: list[Json], params: Json) -> Json:
    start = int(params.get("cursor", 0))
    more = start + 2 < len(items) or "endless" in MODES
    return {key: items[start : start + 2], **({"nextCursor": str(start + 2)} if more else {})}


def answer(request: Json) -> Json | None:
    method, params = request["method"], request.get("params", {})
    note(f"{method} {params.get('name', '')}".strip())
    offers: Json = {"capabilities": {"tools": {"listChanged": True}, "resources": {}, "prompts": {}}}
    result: Json | None
    if "id" not in request:
        return None
    if method == "initialize" and "modern" not in MODES:
        result = {**offers, "protocolVersion": "2025-06-18", "serverInfo": {"name": "scripted", "version": "1"}}
    elif method == "server/discover":
        result = {**offers, "supportedVersions": ["2026-07-28"], "ttlMs": 0, "cacheScope": "private"}
    elif method == "tools/list":
        result = page("tools", TOOLS, params)
    elif method == "resources/list":
        result = page("resources", [{"uri": f"note:{n}", "name": str(n)} for n in range(3)], params)
    elif method == "resources/read" and params["uri"] == "note:1":
        result = {"contents": [{"uri": "note:1", "text": "The first note."}]}
    elif method == "prompts/list":
        result = {"prompts": [{"name": "greet", "arguments": [{"name": "who", "required": True}]}]}
    elif method == "prompts/get":
        result = {"messages": [{"role": "user", "content": {"type": "text", "text": "Hello " + params["arguments"]["who"]}}]}
    elif method == "tools/call":
        extra = {"token": params["_meta"]["progressToken"]} if params["name"] == "hang" else {}
        result = call(params["name"], {**params["arguments"], **extra})
    else:
        return {"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "There is no such thing", "data": "Try another"}}
    if result is not None and "modern" in MODES:
        result["resultType"] = "complete"
    return result and {"jsonrpc": "2.0", "id": request["id"], "result": result}


class Web(BaseHTTPRequestHandler):
    """The server, and its own authorization server. Removing the file `valid` makes a token run out."""

    issued = 0

    def reply(self, status: int, body: object = "", **headers: str) -> None:
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content_type": "application/json", "content_length": str(len(content)), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self) -> None:
        origin, url = f"http://{self.headers['host']}", urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path == "/.well-known/oauth-protected-resource/mcp":
            elsewhere = [mode for mode in MODES if "://" in mode]
            self.reply(200, {"resource": f"{origin}/mcp", "authorization_servers": elsewhere or [origin]})
        elif url.path == "/.well-known/oauth-authorization-server":
            endpoints = {f"{name}_endpoint": f"{origin}/{name}" for name in ["authorization", "token", "registration"]}
            self.reply(200, {"issuer": origin, **endpoints})
        elif url.path == "/authorization":
            self.reply(302, location=f"{query['redirect_uri']}?code=code&state={query['state']}")
        else:
            self.reply(404)

    def do_POST(self) -> None:
        body, valid = self.rfile.read(int(self.headers["content-length"])).decode(), Path("valid")
        token = self.headers.get("authorization", "none")
        if self.path == "/registration":
            self.reply(201, {"client_id": "client", "client_secret": "client-secret", "redirect_uris": []})
        elif self.path == "/token":
            form = dict(parse_qsl(body))
            note(f"{form['grant_type']} {token} {urlsplit(form['resource']).path}")
            if form.get("refresh_token", f"refresh-token-{Web.issued}") != f"refresh-token-{Web.issued}":
                return self.reply(400, {"error": "invalid_grant"})
            Web.issued += 1
            valid.write_text(f"Bearer access-token-{Web.issued}")
            tokens = {f"{kind}_token": f"{kind}-token-{Web.issued}" for kind in ["access", "refresh"]}
            self.reply(200, {"token_type": "Bearer", **tokens})
        elif "oauth" in MODES and not (valid.exists() and valid.read_text() == token):
            self.reply(401, www_authenticate="Bearer")
        else:
            try:
                found = answer(json.loads(body.replace("$TOKEN", token)))
                self.reply(200 if found else 202, found)
            except SystemExit:
                self.reply(503)

    def log_message(self, format: str, *args: object) -> None:
        pass


if __name__ == "__main__":
    note("start")
    if "broken" in MODES:
        raise SystemExit(f"no such database: {MODES}")
    if "http" in MODES:
        web = ThreadingHTTPServer(("127.0.0.1", 0), Web)
        print(web.server_port, flush=True)
        web.serve_forever()
    print("Listening, and this line is no message.", flush=True)
    for line in sys.stdin:
        if reply := answer(json.loads(line)):
            send(reply)
    note("stop")
