"""The limits of `acp`, `lsp` and `mcp serve`, on their standard input and output."""

import contextlib
import json
import subprocess

import pytest
from acp_editor import launcher  # noqa: F401
from lending import PIXEL
from scripted import until

MIB = 1 << 20


@contextlib.contextmanager
def piped(palisade, *words):
    options = {"cwd": palisade.root, "env": palisade.environment, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([palisade.binary, *words], stderr=subprocess.PIPE, **options) as process:
        yield process


def send_padded(process, message, size, end=b""):
    """Sends a message whose PAD has been lengthened to give it this size."""
    before, after = json.dumps({"jsonrpc": "2.0", **message}).encode().split(b"PAD")
    whole, rest = divmod(size - len(before + after + end), MIB)
    for part in (before, *[b"x" * MIB] * whole, b"x" * rest + after + end):
        process.stdin.write(part)


@pytest.mark.parametrize(
    ("words", "most", "method", "params"),
    [
        (["acp"], 48 * MIB, "initialize", {"protocolVersion": 1}),
        (["mcp", "serve"], 24 * MIB, "ping", {}),
    ],
)
def test_a_line_that_is_too_long_is_refused_and_the_next_is_answered(palisade, words, most, method, params):
    with piped(palisade, *words) as process:
        for size, key in [(most, "result"), (most + 2, "error"), (10 * most, "error"), (200, "result")]:
            send_padded(process, {"id": size, "method": method, "params": {**params, "_meta": {"pad": "PAD"}}}, size, b"\n")
            assert key in json.loads(process.stdout.readline() or b"{}"), size


def test_a_prompt_and_a_session_hold_so_much(launch, model):
    editor = launch()
    thread, image = editor.new(), {"type": "image", "mimeType": "image/png", "data": PIXEL}
    for blocks, most, refusal in [
        (lambda count: ["a"] * count, 256, "256 blocks"),
        (lambda count: ["a" * count], MIB, "1 MiB"),
        (lambda count: [image] * count, 8, "8 images"),
    ]:
        for count in (most + 1, 10 * most):
            assert refusal in thread.failure(*blocks(count))
        assert editor.new().prompt(*blocks(most)) == "end_turn"

    def servers(count):
        return [{"name": f"s{number}", "command": "true", "args": [], "env": []} for number in range(count)]

    editor.new(mcp_servers=servers(64))
    for count in (65, 640):
        assert "at most 64 MCP servers" in editor.refusal("new_session", cwd=str(editor.root), mcp_servers=servers(count))

    gate, before = model.gate(), len(model.asked)
    model.answer = lambda _: [gate, "Done."]
    prompts = [thread.start("Go.")]
    until(lambda: len(model.asked) > before)
    prompts += [thread.start("Go.") for _ in range(160)]
    until(lambda: sum(prompt.done() for prompt in prompts) >= 144)
    gate.set()
    refusals = [str(prompt.exception()) for prompt in prompts if prompt.exception()]
    assert (len(refusals), {"16 prompts wait" in text for text in refusals}) == (144, {True})


def test_the_sixty_fifth_session_is_refused_until_one_is_closed(launch):
    editor = launch()
    threads = [editor.new() for _ in range(64)]
    assert "64 sessions are open" in editor.refusal("new_session", cwd=str(editor.root), mcp_servers=[])
    editor.ask("close_session", session_id=threads[0].id)
    assert editor.new().prompt("Go.") == "end_turn"


class LanguageServer:
    def __init__(self, process, root):
        self.process, self.root = process, root
        self.ask("initialize", capabilities={}, rootUri=root.as_uri())
        self.send({"method": "initialized", "params": {}})

    def send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def ask(self, method, **params):
        self.send({"id": 1, "method": method, "params": params})
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            if (message := json.loads(self.process.stdout.read(int(header.split()[1])))).get("id") == 1:
                return message
        raise AssertionError(self.process.stderr.read())

    def opening(self, name, text):
        document = {"uri": (self.root / name).as_uri(), "languageId": "x", "version": 1, "text": text}
        return {"method": "textDocument/didOpen", "params": {"textDocument": document}}

    def serves(self, name):
        start = {"line": 0, "character": 0}
        where = {"textDocument": {"uri": (self.root / name).as_uri()}, "range": {"start": start, "end": start}}
        return bool(self.ask("textDocument/codeAction", **where, context={"diagnostics": []}).get("result"))


def test_buffers_are_served_up_to_sixteen_mib_each_and_256_in_all(palisade):
    line = "x" * 63 + "\n"
    with piped(palisade, "lsp") as process:
        server, full = LanguageServer(process, palisade.root), line * (MIB // 4)
        texts = {"over": full + "x", **{f"full{number}": full for number in range(16)}, "one-more": line}
        for name, text in texts.items():
            server.send(server.opening(name, text))
        assert [name for name in texts if not server.serves(name)] == ["over", "one-more"]


def test_a_message_of_128_mib_is_read_and_a_larger_one_ends_the_server(palisade):
    for size in (128 * MIB + 1, 1280 * MIB):
        with piped(palisade, "lsp") as process:
            server = LanguageServer(process, palisade.root)
            server.send(server.opening("small", "x\n"))
            process.stdin.write(b"Content-Length: %d\r\n\r\n" % (128 * MIB))
            send_padded(process, server.opening("huge", "PAD"), 128 * MIB)
            assert (server.serves("small"), server.serves("huge")) == (True, False)
            process.stdin.write(b"Content-Length: %d\r\n\r\n" % size)
            assert (b"more than 128 MiB" in process.stderr.read(), process.wait()) == (True, 2)
