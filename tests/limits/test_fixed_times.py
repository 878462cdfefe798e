"""The times that have no setting. Each case waits in a thread and a workspace of its own, so all take as long as one."""

import asyncio
import contextlib
import inspect
import json
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import acp_editor
import fixtures
import lsp_editor
import pytest
from fixtures import configure
from lending import listening
from scripted import PATIENCE_S, call, until
from served import Served, fields
from test_language_tools import use_peer
from test_runtime import install

# How late a busy machine can be.
SLACK_S = 25


def timed(work):
    """Each case gives this: how long it took, and what was said."""
    began = time.monotonic()
    said = work()
    return time.monotonic() - began, said


@contextlib.contextmanager
def silent_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"127.0.0.1:{server.getsockname()[1]}"


def last_call(*calls):
    def case(palisade, model):
        times = []

        def answer(asked):
            times.append(time.monotonic())
            return [*calls, "Done."][asked.step]

        model.answer = answer
        palisade.done("run", "Go.")
        return times[-1] - times[-2], model.asked[-1].results[-1]

    return case


def debugger(palisade, model):
    settings = (palisade.home / "config.toml").read_text()
    use_peer(palisade, 1)
    peers = (palisade.home / "config.toml").read_text()
    (palisade.home / "config.toml").write_text(settings + peers)
    return last_call(call("debug.launch", program="a.toy"), call("debug.step", how="continue"))(palisade, model)


@contextlib.contextmanager
def running(palisade, *words):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([palisade.binary, *words], cwd=palisade.root, env=palisade.environment, text=True, **pipes) as process:
        yield process


def piped_input(palisade, _):
    with running(palisade, "run", "Go.") as process:
        return timed(process.stdout.read)


def silent_model(palisade, model):
    gate = model.gate()
    model.say([gate, "Done."])
    with running(palisade, "run", "--json", "Go.") as process:
        process.stdin.close()
        until(lambda: model.asked)
        result = timed(lambda: next((f"{event['seconds']} s" for event in map(json.loads, process.stdout) if event["type"] == "waiting"), ""))
        gate.set()
        assert "Done." in process.stdout.read()
        return result


def half_a_request(port):
    with socket.create_connection(("127.0.0.1", port), PATIENCE_S) as raw:
        raw.sendall(b"GET / HTTP/1.1\r\n")
        return timed(lambda: raw.recv(100).decode() or "closed")


def rest_headers(palisade, _):
    with Served(palisade) as server:
        return half_a_request(server.port)


def mcp_headers(palisade, _):
    with listening(palisade) as (url, _):
        return half_a_request(urlsplit(url).port)


def unsaved_buffer(palisade, model):
    class Stuck(acp_editor.Editor):
        async def write_text_file(self, **_):
            await asyncio.Future()

    palisade.write("a", "one\n")
    model.say(call("read", path="a"), call("edit", path="a", old="one", new="1"), "Done.")
    with contextlib.closing(Stuck(palisade, [], {"fs": {"readTextFile": True, "writeTextFile": True}})) as editor:
        editor.type("a", "one\ntyped\n")
        thread = editor.new()
        result = timed(lambda: thread.prompt("Go.") and model.asked[-1].results[-1])
    assert (palisade.root / "a").read_text() == "one\n"
    return result


def feed(palisade, _):
    with silent_server() as address:
        palisade.done("automation", "set", "tech-news", f"feeds=http://{address}/")
        return timed(lambda: palisade.run("automation", "run", "tech-news").text)


def shared_notes(palisade, _):
    with silent_server() as address:
        palisade.done("secret", "set", "memory", stdin="a-long-password")
        configure(palisade, f'[memory]\nspace = "team"\n[memory.postgres]\nhost = "{address}"\ndatabase = "d"\nuser = "ann"\ntls = false')
        configure(palisade, f'[permissions]\nrevealed_secrets = ["memory-sync:memory"]\nprivate_hosts = ["{address}"]\nports = [{address.split(":")[1]}]')
        return timed(lambda: palisade.run("memory", "list").text)


def rest(attempt, failures):
    """Times the pause after so many failures. `attempt` gives how many tries have got through so far, and what is said."""
    assert [attempt()[0] for _ in range(failures)][-1] == failures
    began, said = time.monotonic(), ""
    while (result := attempt())[0] == failures and time.monotonic() < began + PATIENCE_S:
        said = result[1]
        time.sleep(2)
    return time.monotonic() - began, said


def failing_completion(palisade, _):
    with contextlib.closing(lsp_editor.Filler()) as filler:
        filler.reply = (401, {"error": "no"})
        configure(palisade, f'[providers.own]\nbase_url = "{filler.origin}/v1"\nfim = "completions"\n[completion]\nmodel = "own/coder"\ndebounce_ms = 0')
        with contextlib.closing(lsp_editor.Editor(palisade)) as editor:
            editor.initialize()
            editor.open("a.py", "one two")

            def attempt():
                editor.complete("a.py", 0, 3)
                return len(filler.asked), "\n".join(editor.messages())

            return rest(attempt, 3)


def rest_in_a_session(palisade, tried, failures):
    """Each attempt is a turn, after which `tried` gives what `rest` needs."""
    with Served(palisade) as server:
        session = server.owner.session()
        return rest(lambda: tried(server.owner.turn(session, "Go.")), failures)


def calls_once(step):
    return lambda asked: "Done." if asked.body["messages"][-1]["role"] == "tool" else step


def failing_model(palisade, model):
    configure(palisade, f'failover = ["spare/other"]\n[providers.spare]\nbase_url = "{model.origin}"')
    model.answer = lambda asked: 408 if asked.body["model"] == "scripted" else "The spare answers."

    def tried(events):
        return sum(asked.body["model"] == "scripted" for asked in model.asked), fields(events, "reply", "text")[-1]

    return rest_in_a_session(palisade, tried, 1)


def failing_secret(palisade, model):
    install(palisade, "traveller")
    tries = palisade.base / "tries"
    configure(palisade, f"[permissions]\nrevealed_secrets = ['database']\n[secrets.database]\ncommand = ['sh', '-c', 'echo >>{tries}; exit 1']")
    model.answer = calls_once(call("traveller.reveal", name="database"))
    return rest_in_a_session(palisade, lambda _: (tries.stat().st_size, model.asked[-1].results[-1]), 1)


CRASHING_SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    if request["method"] == "tools/call":
        sys.exit(1)
    result = {"capabilities": {"tools": {}}, "protocolVersion": "2025-06-18", "serverInfo": {"name": "a", "version": "1"}}
    if request["method"] == "tools/list":
        result = {"tools": [{"name": "t", "inputSchema": {}}]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def failing_mcp_server(palisade, model):
    (palisade.home / "mcp.json").write_text(json.dumps({"a": {"command": "python3", "args": ["-c", CRASHING_SERVER]}}))
    palisade.done("mcp", "inspect", "a")
    model.answer = calls_once(call("mcp.a.t"))

    def tried(_):
        results = model.asked[-1].results
        return sum("It may have done the work" in result and "left alone" not in result for result in results), results[-1]

    return rest_in_a_session(palisade, tried, 3)


BASH = call("terminal.start", name="a")
STUBBORN = call("terminal.start", name="a", command="trap '' INT; echo ready; sleep 600", until="ready")
CASES = {
    "a job's start": (3, "a is still running", last_call(call("terminal.start", name="a", command="sleep 600"))),
    "a terminal's line": (30, "a is still running", last_call(BASH, call("terminal.send", name="a", text="sleep 600"))),
    "a terminal's pattern": (30, "Nothing matched in 30 s", last_call(STUBBORN, call("terminal.read", name="a", until="never"))),
    "a terminal's interrupt": (5, "a is still running", last_call(STUBBORN, call("terminal.interrupt", name="a"))),
    "a debugger's step": (30, "The program is running", debugger),
    "piped input": (5, "No input came in 5s", piped_input),
    "a silent model": (30, "30 s", silent_model),
    "headers for serve": (15, "closed", rest_headers),
    "headers for mcp serve": (15, "closed", mcp_headers),
    "an editor's save": (30, "has not answered in 30 s", unsaved_buffer),
    "a feed": (20, "timed out", feed),
    "shared notes": (5, "did not answer within 5s", shared_notes),
    "a model's cooldown": (30, "The spare answers.", failing_model),
    "a failing completion model": (30, "No completion", failing_completion),
    "a secret's failing program": (30, "run it yourself to see why", failing_secret),
    "a failing MCP server": (30, "left alone for another", failing_mcp_server),
}


def alone(case):
    model, palisade = (contextlib.contextmanager(inspect.unwrap(fixture)) for fixture in (fixtures.model, fixtures.palisade))
    with model() as model, palisade(model) as palisade:
        return case(palisade, model)


@pytest.fixture(scope="module")
def outcomes(request):
    chosen = [item.callspec.params["name"] for item in request.session.items if item.module is request.module]
    with ThreadPoolExecutor(len(chosen)) as pool:
        yield {name: pool.submit(alone, CASES[name][-1]) for name in chosen}


@pytest.mark.parametrize("name", CASES)
def test_a_wait_ends_when_it_is_said_to(outcomes, name):
    (stated, words, _), (waited, said) = CASES[name], outcomes[name].result()
    assert (0.7 * stated < waited < stated + SLACK_S, words in said) == (True, True), (waited, said)
