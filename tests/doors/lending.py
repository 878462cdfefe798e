"""`palisade mcp serve` on either transport, with the official SDK as its client, and a plugin made on the spot."""

import base64
import contextlib
import json
import struct
import subprocess

import httpx2
from harness import installed
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult, Implementation
from scripted import PATIENCE_S

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


@contextlib.contextmanager
def listening(palisade, *flags):
    """Gives the URL and the token. The server has to end cleanly when it is told to."""
    command = [palisade.binary, "mcp", "serve", "--http", "--port", "0", *map(str, flags)]
    with subprocess.Popen(command, cwd=palisade.root, env=palisade.environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url, token = (server.stdout.readline().split(maxsplit=1)[1].strip() for _ in range(2))
            token = palisade.environment.get("PALISADE_MCP_TOKEN", token)
            palisade.secrets.add(token)
            yield url, token
        finally:
            server.terminate()
        assert server.wait(PATIENCE_S) == 0


def client(transport, **options):
    return Client(transport, client_info=Implementation(name="tester", version="1"), read_timeout_seconds=PATIENCE_S, **options)


@contextlib.asynccontextmanager
async def over_http(url, token, headers=(), verify=True, **options):
    headers = {"Authorization": f"Bearer {token}", **dict(headers)}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=PATIENCE_S, trust_env=False, verify=verify) as http,
        client(streamable_http_client(url, http_client=http), **options) as connected,
    ):
        yield connected


@contextlib.asynccontextmanager
async def borrow(palisade, *flags, way="stdio-auto", **options):
    """`way` is the transport, and then `auto` for the protocol with no handshake or `legacy` for the one before."""
    transport, mode = way.split("-")
    if transport == "http":
        with listening(palisade, *flags) as (url, token):
            async with over_http(url, token, mode=mode, **options) as connected:
                yield connected
    else:
        server = StdioServerParameters(command=palisade.binary, args=["mcp", "serve", *flags], env=palisade.environment, cwd=palisade.root)
        async with client(server, mode=mode, **options) as connected:
            yield connected


async def use(connected, tool, /, **arguments):
    """How a call ended, and its text."""
    result = await connected.call_tool(tool, arguments)
    outcome = result.meta["palisade/outcome"]
    assert result.is_error == (outcome != "ok")
    return outcome, result.content[0].text


class Person:
    """Gives these answers in turn: a choice from the form, or a whole result."""

    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    async def __call__(self, _, form):
        self.asked.append((form.message, form.requested_schema["properties"]["answer"]["enum"]))
        answer = self.answers.pop(0)
        return ElicitResult(action="accept", content={"answer": answer}) if isinstance(answer, str) else answer


COMPONENT = """(component
  (import "palisade:plugin/report@1.0.0" (instance $report (export "progress" (func (param "text" string)))))
  (core module $data (memory (export "memory") 8) (data (i32.const 0) "{data}"))
  (core instance $data (instantiate $data))
  (alias core export $data "memory" (core memory $memory))
  (core func $progress (canon lower (func $report "progress") (memory $memory)))
  (core module $code
    (import "data" "memory" (memory 8))
    (import "host" "progress" (func $progress (param i32 i32)))
    (global $free (mut i32) (i32.const 65536))
    (func (export "realloc") (param i32 i32 i32 i32) (result i32)
      (global.get $free) (global.set $free (i32.add (global.get $free) (local.get 3))))
    (func $is (param $a i32) (param $length i32) (param $b i32) (param $wanted i32) (result i32)
      (if (i32.ne (local.get $length) (local.get $wanted)) (then (return (i32.const 0))))
      (loop $next
        (local.set $length (i32.sub (local.get $length) (i32.const 1)))
        (if (i32.ne (i32.load8_u (i32.add (local.get $a) (local.get $length))) (i32.load8_u (i32.add (local.get $b) (local.get $length))))
          (then (return (i32.const 0))))
        (br_if $next (local.get $length)))
      (i32.const 1))
    (func (export "describe") (result i32) unreachable)
    (func (export "call") (param i32 i32 i32 i32) (result i32) {cases} unreachable))
  (core instance $code (instantiate $code (with "data" (instance $data)) (with "host" (instance (export "progress" (func $progress))))))

  (type $kind (enum "denied" "not-found" "invalid" "conflict" "limit" "timed-out" "cancelled" "unauthenticated" "rate-limited" "failed"))
  (type $error (record (field "kind" $kind) (field "message" string) (field "code" (option string))))
  (type $part (record (field "media-type" string) (field "data" (list u8))))
  (func $call (param "tool" string) (param "arguments" string) (result (result (list $part) (error $error)))
    (canon lift (core func $code "call") (memory $memory) (realloc (func $code "realloc"))))
  (instance $tools (export "error-kind" (type $kind)) (export "error" (type $error)) (export "part" (type $part)) (export "call" (func $call)))
  (export "palisade:plugin/tools@1.0.0" (instance $tools))

  (type $effects (flags "read" "write" "execute" "external"))
  (type $pairs (list (tuple string string)))
  (type $tool (record (field "name" string) (field "description" string) (field "schema" string) (field "effects" $effects) (field "attributes" $pairs)))
  (type $request (record (field "capability" string) (field "attributes" $pairs)))
  (type $whole (record (field "name" string) (field "version" string) (field "summary" string)
    (field "tools" (list $tool)) (field "requests" (list $request)) (field "attributes" $pairs)))
  (func $describe (result $whole) (canon lift (core func $code "describe") (memory $memory)))
  (instance $about (export "effects" (type $effects)) (export "tool" (type $tool)) (export "request" (type $request))
    (export "description" (type $whole)) (export "describe" (func $describe)))
  (export "palisade:plugin/about@1.0.0" (instance $about))
  (@custom "palisade-manifest" "{manifest}"))"""


def install_plugin(palisade, name, **tools):
    """Installs a component with fixed answers. A tool can have `progress`, `text`, `image`, `error` and `schema`."""
    data, cases = bytearray(), []

    def put(content):
        data.extend(bytes(-len(data) % 4))
        data.extend(content)
        return len(data) - len(content), len(content)

    def words(*numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers)

    def constants(*numbers):
        return " ".join(f"(i32.const {number})" for number in numbers)

    def escaped(content):
        return "".join(f"\\{byte:02x}" for byte in content)

    for tool, answer in tools.items():
        parts = [(b"text/plain", answer.get("text", "Done.").encode())]
        parts += [(b"image/png", base64.b64decode(answer["image"]))] if "image" in answer else []
        listed, _ = put(b"".join(words(*put(kind), *put(content)) for kind, content in parts))
        result = words(1, 9, *put(answer["error"].encode()), 0, 0, 0) if "error" in answer else words(0, listed, len(parts), 0, 0, 0, 0)
        steps = "".join(f"(call $progress {constants(*put(line.encode()))})" for line in answer.get("progress", ()))
        named = f"(call $is (local.get 0) (local.get 1) {constants(*put(tool.encode()))})"
        cases.append(f"(if {named} (then {steps} (return {constants(put(result)[0])})))")
    described = [
        {"name": tool, "description": "Gives a fixed answer.", "schema": answer.get("schema", {"type": "object"}), "effects": []}
        for tool, answer in tools.items()
    ]
    manifest = {"format": 1, "name": name, "version": "1.0.0", "summary": "Fixed answers.", "tools": described, "requests": []}
    text = COMPONENT.format(data=escaped(data), cases="\n".join(cases), manifest=escaped(json.dumps(manifest).encode()))
    assemble = "import sys, wasmtime; sys.stdout.buffer.write(wasmtime.wat2wasm(sys.stdin.read()))"
    file = palisade.base / f"{name}.wasm"
    file.write_bytes(subprocess.check_output([installed("wat", "doors") / "bin/python", "-c", assemble], input=text.encode()))
    palisade.done("plugin", "install", "--yes", file)


def add_skill(palisade, name, text):
    (palisade.home / "skills" / name).mkdir(parents=True)
    (palisade.home / "skills" / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: Says a thing.\n---\n{text}\n")


def audited(palisade):
    lines = (line for log in (palisade.home / "data/audit").rglob("*.jsonl") for line in log.read_text().splitlines())
    return [event for record in map(json.loads, lines) if "action" in (event := record.get("event", record))]
