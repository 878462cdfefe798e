"""A language server and a debug adapter in one. Each list that it gives is as long as its argument says."""

import json
import sys

COUNT = int(sys.argv[1])


def send(message):
    body = json.dumps(message)
    print(f"Content-Length: {len(body)}\r\n\r\n{body}", end="", flush=True)


def serve(method, params):
    places = [{"range": {"start": {"line": n, "character": 0}}, "message": "bad", **params.get("textDocument", {})} for n in range(COUNT)]
    return {
        "initialize": {"capabilities": {"diagnosticProvider": {}}},
        "textDocument/diagnostic": {"items": places},
        "textDocument/references": places,
        "textDocument/hover": {"contents": ("a " * COUNT)[: COUNT - 1] + "z"},
    }.get(method)


def debug(command):
    event = {"launch": "initialized", "setExceptionBreakpoints": "stopped"}.get(command)
    if event:
        send({"type": "event", "event": event})
    items = [{"id": n, "name": "item", "value": "1", "variablesReference": 1, "verified": True} for n in range(COUNT)]
    lists = {"stackTrace": "stackFrames", "scopes": "scopes", "variables": "variables", "setBreakpoints": "breakpoints"}
    return {lists.get(command, "threads"): items[:1] if command == "scopes" else items, "exceptionBreakpointFilters": [], "result": "1"}


while header := sys.stdin.buffer.readline():
    sys.stdin.buffer.readline()
    asked = json.loads(sys.stdin.buffer.read(int(header.split()[1])))
    if "command" in asked:
        send({"type": "response", "request_seq": asked["seq"], "success": True, "body": debug(asked["command"])})
    elif "id" in asked:
        send({"id": asked["id"], "result": serve(asked["method"], asked["params"])})
