"""How many connections, requests, streams, sessions and calls the servers take, and how long a served session gets."""

import contextlib
import http.client
import json
import resource
import select
import socket
import subprocess
import time
from urllib.parse import urlsplit

import pytest
from edges import KIB, MIB
from fixtures import configure
from lending import listening
from lsp_editor import Editor, span
from pygls.exceptions import JsonRpcException
from scripted import PATIENCE_S, until
from served import Served, fields, project

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "crowd", "version": "1"}}


class Line(http.client.HTTPConnection):
    """One connection, which costs less for each request than httpx."""

    def __init__(self, port, token, path):
        super().__init__("127.0.0.1", port, timeout=PATIENCE_S)
        self.path, self.usual = path, {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}

    def begin(self, message=None, session=None):
        headers = {**self.usual, "Content-Type": "application/json", **({"Mcp-Session-Id": session} if session else {})}
        self.request("POST" if message else "GET", self.path, message and json.dumps({"jsonrpc": "2.0", "id": 1, **message}), headers)

    def end(self):
        response = self.getresponse()
        response.text = response.read().decode()
        return response

    def ask(self, *message):
        self.begin(*message)
        return self.end()


@contextlib.contextmanager
def door(palisade, name):
    """Gives a function that makes a `Line`, and the status of a GET that is let in."""
    with contextlib.ExitStack() as stack:
        if name == "serve":
            server = stack.enter_context(Served(palisade))
            port, token, path, status = server.port, server.token, "/api/auth/me", 200
        else:
            url, token = stack.enter_context(listening(palisade))
            # The GET names no session.
            port, path, status = urlsplit(url).port, "/mcp", 400
        yield (lambda token=token: stack.enter_context(contextlib.closing(Line(port, token, path)))), status


@pytest.fixture
def descriptors():
    usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, 6000), most))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, (usual, most))


@pytest.mark.usefixtures("descriptors")
@pytest.mark.parametrize("name", ["serve", "mcp"])
def test_connections_past_512_wait_for_one_to_close(palisade, name):
    with door(palisade, name) as (line, status), contextlib.ExitStack() as crowd:
        held, late, waiting = [line() for _ in range(512)], line(), select.poll()
        assert {one.ask().status for one in held} == {status}
        late.begin()
        waiting.register(late.sock, select.POLLIN)
        for _ in range(5120 - 513):
            other = crowd.enter_context(socket.socket())
            other.setblocking(False)
            other.connect_ex(("127.0.0.1", late.port))
        assert (waiting.poll(300), held[-1].ask().status) == ([], status)
        held[0].close()
        assert late.end().status == status
        crowd.close()
        held[1].close()
        assert line().ask().status == status


@pytest.mark.parametrize(
    ("name", "settings", "is_wrong", "most", "excess"),
    [
        ("serve", "", False, 3000, 1),
        ("mcp", "", False, 6000, 1),
        ("serve", "[serve]\nrequests_per_minute = 30", False, 30, 270),
        ("serve", "", True, 10, 90),
        ("mcp", "", True, 10, 90),
    ],
)
def test_a_minutes_requests_can_come_at_once_and_then_only_as_time_passes(palisade, name, settings, is_wrong, most, excess):
    configure(palisade, settings)
    with door(palisade, name) as (line, status):
        one, began = line("wrong") if is_wrong else line(), time.monotonic()
        admitted, refused = [], []
        while len(refused) < excess and len(admitted) < 10 * most:
            answer = one.ask()
            (refused if answer.status == 429 else admitted).append(answer)
        earned = (time.monotonic() - began) * most / 60
        assert {answer.status for answer in admitted} == {401 if is_wrong else status}
        assert most <= len(admitted) <= most + earned
        assert (f"The limit of {most} " in refused[0].text, "retry-after" in refused[0].headers) == (True, True)
        if is_wrong:
            assert line().ask().status == status


@pytest.mark.usefixtures("descriptors")
def test_a_user_has_128_streams_however_many_they_ask_for(palisade):
    with Served(palisade) as server, contextlib.ExitStack() as stack:
        token = server.user("ann", "read").token
        *held, extra = (stack.enter_context(contextlib.closing(Line(server.port, token, "/api/events"))) for _ in range(129))
        for line in held:
            line.begin()
            assert stack.enter_context(line.getresponse()).status == 200
        assert {(answer.status, "128 streams open" in answer.text) for answer in (extra.ask() for _ in range(1280 - 128))} == {(429, True)}


def test_sessions_at_work_and_their_waiting_messages_are_bounded_and_none_is_lost(palisade, model):
    configure(palisade, "[serve]\nmax_sessions = 2")
    gate = model.gate()
    model.answer = lambda _: [gate, "Done."]
    with Served(palisade) as server:
        owner = server.owner
        rested, first, second = (owner.session() for _ in range(3))
        for session in (first, second):
            owner.send(session, "Go.")
        for _ in range(18):
            assert "2 sessions are at work" in owner.post("/api/sessions", {}, 429)["error"]["message"]
        owner.post(f"/api/sessions/{rested}/messages", {"text": "Go."}, 429)
        answers = [owner.http.post(f"/api/sessions/{first}/messages", json={"text": str(number)}) for number in range(100)]
        assert ([answer.status_code for answer in answers], "10 messages wait" in answers[-1].text) == ([202] * 10 + [429] * 90, True)
        gate.set()
        until(lambda: {row["state"] for row in owner.get("/api/sessions")} == {"idle"})
        events = owner.history(first)
        assert fields(events, "turn_started", "prompt") == ["Go.", *map(str, range(10))]
        assert fields(events, "prompt_ended", "outcome") == ["done"] * 11
        assert (owner.turn(rested, "Go.")[-1]["outcome"], len(owner.get("/api/sessions"))) == ("done", 3)


def test_a_sessions_events_have_deltas_up_to_128_mib_and_messages_up_to_256(palisade):
    """tests/doors has those two sizes themselves."""
    with Served(palisade) as server:
        session = server.owner.session()
        server.owner.turn(session, "Go.")
        log = project(palisade) / f"served/{session}/events.jsonl"
        for size, deltas in [(128 * MIB - 4 * KIB, ["Done."]), (256 * MIB - 4 * KIB, [])]:
            server.stop()
            with log.open("ab") as file:
                file.truncate(size - 1)
                file.write(b"\n")
            events = server.start().owner.turn(session, "Go.")
            assert (fields(events, "text", "text"), fields(events, "reply", "text")) == (deltas, ["Done."])
    log.unlink()


def test_the_64_mcp_sessions_that_were_used_last_are_kept(palisade):
    with door(palisade, "mcp") as (line, _):
        one, sessions = line(), []
        # The requests that open them name no session, and so share one more.
        for count in (63, 64, 640):
            sessions += [one.ask({"method": "initialize", "params": HELLO}).headers["mcp-session-id"] for _ in range(count - len(sessions))]
            assert [one.ask({"method": "ping"}, session).status for session in sessions] == [404] * (count - 63) + [200] * 63


def test_an_mcp_session_has_32_calls_under_way(palisade):
    options = {"cwd": palisade.root, "env": palisade.environment, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([palisade.binary, "mcp", "serve"], **options) as server:

        def send(method, **rest):
            print(json.dumps({"jsonrpc": "2.0", "method": method, **rest}), file=server.stdin, flush=True)

        def results(count):
            answers = (message for message in map(json.loads, server.stdout) if "id" in message)
            return {answer["id"]: answer["result"] for _, answer in zip(range(count), answers, strict=False)}

        send("initialize", id="hello", params=HELLO)
        results(1)
        send("notifications/initialized")
        # Every change waits behind this one.
        send("tools/call", id=0, params={"name": "shell", "arguments": {"command": "touch began; until [ -e go ]; do sleep 0.1; done"}})
        until((palisade.root / "began").exists)
        for number in range(1, 320):
            send("tools/call", id=number, params={"name": "write", "arguments": {"path": f"out/{number}", "content": "a"}})
        assert {"32 calls are under way" in result["content"][0]["text"] for result in results(288).values()} == {True}
        palisade.write("go", "")
        done = results(32)
        assert not any(result.get("isError") for result in done.values())
        assert {int(file.name) for file in palisade.root.glob("out/*")} == done.keys() - {0}


def test_an_editor_has_four_actions_at_once(palisade, model):
    gate = model.gate()
    model.answer = lambda _: [gate, "It adds. " * 100]
    with contextlib.closing(Editor(palisade)) as editor:
        editor.initialize()
        for number in range(40):
            editor.open(f"{number}.py", "a = 1 + 1\n")
            with pytest.raises(JsonRpcException, match="4 actions are running") if number >= 4 else contextlib.nullcontext():
                editor.choose("Explain", f"{number}.py", span((0, 0), (0, 9)))
        until(lambda: len(model.asked) == 4)
        gate.set()
        editor.next("window/showDocument", 4)
        assert len(model.asked) == 4
