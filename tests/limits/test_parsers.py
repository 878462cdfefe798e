"""The limits of replies, servers' lists, patches, command lines and front matter."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness.standin import StandIn
from scripted import call

MIB = 2**20
END = b'data: {"choices":[{"finish_reason":"stop"}]}\n\n'


def around(limit):
    return pytest.mark.parametrize(("size", "fits"), [(limit, True), (limit + 1, False), (10 * limit, False)])


def event(**delta):
    return f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n".encode()


def hear(palisade, *replies):
    """Runs a task against a server that streams these bodies, each given in pieces."""
    bodies = iter(replies)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.writelines(next(bodies))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        ran = palisade.run("run", "Go.", "--model", "scripted", "--base-url", f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
    return ran


@around(64 * MIB)
def test_bytes_of_a_reply(palisade, size, fits):
    piece = event(content="word " * 100 + "\n") + b":" * 3500 + b"\n"
    count, rest = divmod(size - len(END), len(piece))
    ran = hear(palisade, [*[piece] * count, b"\n" * rest, END])
    if fits:
        assert (ran.status, ran.stdout.count("word")) == (0, 100 * count)
    else:
        assert ran.status == 1 and "the reply is larger than 64 MiB" in ran.stderr


@pytest.mark.parametrize(("size", "fits"), [(16 * MIB - 100, True), (16 * MIB + 1, False), (60 * MIB, False)])
@pytest.mark.parametrize("step", [MIB, 64 * MIB])
def test_bytes_of_text(palisade, size, fits, step):
    ran = hear(palisade, [*(event(content="w" * min(step, size - at)) for at in range(0, size, step)), END])
    assert (ran.status, len(ran.stdout)) == (0, size + 1) if fits else "larger than 16 MiB" in ran.stderr, ran.stderr


@around(2**18)
def test_values_of_an_event(palisade, size, fits):
    ran = hear(palisade, [b'data: {"a":[', b"0," * (size - 2), b"0]}\n\n", event(content="Done."), END])
    assert ran.stdout == "Done.\n" if fits else ran.status == 1 and "more than 262144 values" in ran.stderr, ran.stderr


@pytest.mark.parametrize(("size", "fits"), [(2**18, True), (2**18 + 1, False), (40 * 2**18, False)])
def test_values_that_are_kept_of_many_events(palisade, size, fits):
    # The list that they are joined in is one.
    pieces = (event(reasoning_details=[0] * min(2**16, size - at)) for at in range(1, size, 2**16))
    ran = hear(palisade, [*pieces, event(content="Done."), END])
    assert ran.stdout == "Done.\n" if fits else ran.status == 1 and "more than 262144 values" in ran.stderr, ran.stderr


@pytest.mark.parametrize(("size", "fits"), [(2**18, True), (2**18 + 1, False), (30 * 2**18, False)])
def test_values_of_a_call_that_comes_in_many_events(palisade, size, fits):
    arguments = '{"thought":"a","more":[' + "0," * (size - 4) + "0]}"
    pieces = ({"name": "think", "arguments": arguments[at : at + 2**16]} for at in range(0, len(arguments), 2**16))
    ran = hear(palisade, [*(event(tool_calls=[{"function": piece}]) for piece in pieces), END], [event(content="Done."), END])
    assert (ran.stdout, "262144 JSON values" not in ran.stderr) == ("Done.\n", fits), ran.stderr[-500:]


def test_an_event_of_many_lines_is_read_once(palisade):
    ran = hear(palisade, [b'data: {"a":[\n', b"data: {},\n" * 100_000, b"data: {}]}\n\n", event(content="Done."), END])
    assert (ran.status, ran.stdout) == (0, "Done.\n")


def test_a_large_call_whose_every_piece_repeats_its_name(palisade):
    arguments = json.dumps({"path": "a", "content": "x" * MIB})
    pieces = ({"name": "write", "arguments": arguments[at : at + 16]} for at in range(0, len(arguments), 16))
    body = b"".join(event(tool_calls=[{"function": piece}]) for piece in pieces)
    assert hear(palisade, [body, END], [event(content="Done."), END]).status == 0
    assert (palisade.root / "a").stat().st_size == MIB


@around(1024)
def test_parts_of_a_reply(palisade, model, size, fits):
    model.say([call("think", thought=str(number)) for number in range(size)], "Done.")
    ran = palisade.run("run", "Go.", "--max-tool-calls", 2000)
    if fits:
        assert (ran.status, len(model.asked[1].results)) == (0, size), ran.stderr[-500:]
    else:
        assert ran.status == 1 and "more than 1024 parts" in ran.stderr


@around(8 * MIB)
def test_bytes_of_a_list_of_models(palisade, size, fits):
    server = StandIn(None).on("GET", "/models", '{"data": [{"id": "listed"}]}'.ljust(size))
    # It hangs up on a list that is too long.
    server.server.handle_error = lambda *_: None
    ran = palisade.run("models", "--provider", "openai-compatible", "--base-url", server.origin)
    server.close()
    assert ("listed" if fits else "larger than 8 MiB") in ran.text


@around(256)
def test_models_of_a_local_server(palisade, size, fits):
    names = [{"id": f"chat-{number}", "status": {"value": "unloaded"}} for number in range(size)]
    server = StandIn(None).on("GET", "/v1/models", {"data": names})
    listed = palisade.done("models", "--provider", "llama.cpp", "--base-url", f"{server.origin}/v1")
    server.close()
    assert "chat-255" in listed and "chat-256" not in listed


@around(8)
def test_defaults_within_defaults(palisade, model, size, fits):
    config = palisade.home / "config.toml"
    config.write_text(config.read_text().replace("scripted", "${UNSET:-" * size + "scripted" + "}" * size))
    ran = palisade.run("run", "Go.")
    assert ran.stdout == "Done.\n" if fits else ran.status == 2 and "8 deep" in ran.stderr, ran.text


@around(4 * MIB)
def test_bytes_of_a_patch(palisade, size, fits):
    ran = palisade.run("tool", "call", "patch", "-", stdin=json.dumps({"patch": "*** Add File: a\n+".ljust(size, "x")}))
    if fits:
        assert (palisade.root / "a").stat().st_size == size - 16
    else:
        # At ten times, the call itself is too large.
        assert ("Split it." if size < 24 * MIB else "larger than 24 MiB") in ran.text
        assert not (palisade.root / "a").exists()


@around(200)
def test_files_of_a_patch(palisade, size, fits):
    patch = "".join(f"*** Add File: {number}\n+a\n" for number in range(size))
    said = palisade.call("patch", patch=patch) if fits else palisade.fail("patch", patch=patch).text
    assert len(list(palisade.root.iterdir())) == (size if fits else 0)
    assert ("added 199." if fits else "200 files. Split it.") in said


def test_a_diff_of_many_hunks(palisade):
    palisade.write("a", "".join(f"{number}\n" for number in range(100_000)))
    hunks = "".join(f"@@ -{number + 1} +{number + 1} @@\n-{number}\n" for number in range(0, 100_000, 2))
    palisade.call("patch", patch=f"--- a\n+++ a\n{hunks}")
    assert (palisade.root / "a").read_text().split() == [str(number) for number in range(1, 100_000, 2)]


def test_a_patch_on_the_largest_file(palisade):
    palisade.write("a", "b\n" + "a\n" * (8 * MIB - 1))
    assert "does not match the file" in palisade.fail("patch", patch="--- a\n+++ a\n@@\n-c\n").text
    palisade.call("patch", patch="--- a\n+++ a\n@@\n-b\n+c\n")
    assert (palisade.root / "a").read_text() == "c\n" + "a\n" * (8 * MIB - 1)


@around(31)
def test_depth_of_a_command(palisade, size, fits):
    ran = palisade.run("tool", "call", "shell", json.dumps({"command": "( " * size + "echo ran" + " )" * size}))
    assert "ran\n" in ran.stdout if fits else ran.status == 3 and "put it in a script" in ran.text, ran.text


@pytest.mark.parametrize(("size", "fits"), [(20_000, True), (20_001, False), (60_000, False)])
def test_programs_of_a_command(palisade, size, fits):
    ran = palisade.run("tool", "call", "shell", "-", stdin=json.dumps({"command": ";".join(":" * size)}))
    assert ran.status == 0 if fits else ran.status == 3 and "put it in a script" in ran.text, ran.text[-300:]


@around(64 * 1024)
def test_bytes_of_front_matter(palisade, size, fits):
    front = "---\nname: large\ndescription: Large.\nother: ".ljust(size - 1, "x")
    palisade.write(".palisade/skills/large/SKILL.md", f"{front}\n---\nText.\n")
    ran = palisade.run("skill", "list")
    assert ("Large." in ran.stdout, "no closing `---` in the first 64 KiB" in ran.text) == (fits, not fits), ran.text
