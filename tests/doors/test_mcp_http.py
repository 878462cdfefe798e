"""Who reaches `palisade mcp serve --http`, its sessions, and the MCP conformance suite."""

import contextlib
import json
import re
import socket
import socketserver
import ssl
import subprocess
import threading
from urllib.parse import urlsplit

import anyio
import httpx
import pytest
from fixtures import configure
from harness import ROOT, installed, servers
from lending import (
    PIXEL,
    Person,
    add_skill,
    audited,
    install_plugin,
    listening,
    over_http,
    use,
)
from scripted import PATIENCE_S

OPENING = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "tester", "version": "1"}}


@pytest.fixture
def anyio_backend():
    return "asyncio"


def post(http, url, method="initialize", params=OPENING, **headers):
    headers = {"Accept": "application/json, text/event-stream", **{name.replace("_", "-"): value for name, value in headers.items()}}
    return http.post(url, json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers=headers)


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


def test_strangers_pages_and_large_bodies_are_refused(palisade):
    with listening(palisade, "--server-name", "agent.example") as (url, token), httpx.Client(trust_env=False) as http:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/mcp", url)
        assert refusal(post(http, url)) == (401, "unauthorized")
        guesses = [post(http, url, Authorization=f"Bearer {token[:-1]}") for _ in range(15)]
        assert (refusal(guesses[0]), refusal(guesses[-1]), "retry-after" in guesses[-1].headers) == ((401, "unauthorized"), (429, "rate_limited"), True)
        http.headers["Authorization"] = f"Bearer {token}"
        assert post(http, url).status_code == 200
        assert post(http, url, Host="agent.example", Origin="https://agent.example").status_code == 200
        assert refusal(post(http, url, Host="other.example")) == (403, "unknown_host")
        assert refusal(post(http, url, Origin="https://other.example")) == (403, "foreign_origin")
        assert refusal(post(http, url + "/more")) == (404, "not_found")
        assert refusal(http.post(url, content=bytes(25 << 20), timeout=PATIENCE_S)) == (413, "too_large")
    refused = [event for event in audited(palisade) if not event["allowed"]]
    assert len(refused) == 1 + sum(guess.status_code == 401 for guess in guesses)


@pytest.mark.anyio
async def test_tls_and_a_chosen_token(palisade):
    palisade.environment["PALISADE_MCP_TOKEN"] = "short"
    ran = palisade.run("mcp", "serve", "--http", "--port", "0")
    assert (ran.status, "32 or more" in ran.stderr) == (2, True)
    palisade.environment["PALISADE_MCP_TOKEN"] = "a-token-of-the-users-own-0123456789"
    with servers.folder() as keys:
        ran = palisade.run("mcp", "serve", "--http", "--port", "0", "--certificate", keys / "server.crt", "--key", keys / "client.key")
        assert (ran.status, "client.key for TLS" in ran.stderr) == (2, True)
        with listening(palisade, "--certificate", keys / "server.crt", "--key", keys / "server.key") as (url, token):
            async with over_http(url, token, verify=ssl.create_default_context(cafile=keys / "ca.crt")) as client:
                outcome, text = await use(client, "shell", command="env")
            assert (url.startswith("https://"), outcome, "PALISADE_MCP_TOKEN" in text) == (True, "ok", False)
            ran = palisade.run("mcp", "serve", "--http", "--port", urlsplit(url).port)
            assert (ran.status, "--port and --bind choose another" in ran.stderr) == (2, True)


@pytest.mark.anyio
@pytest.mark.parametrize(("mode", "label"), [("legacy", {}), ("auto", {"Palisade-Session": "other"})])
async def test_each_client_has_read_its_own_files(palisade, mode, label):
    palisade.write("a.txt", "one\n")
    with listening(palisade) as (url, token):
        async with over_http(url, token, mode=mode) as one, over_http(url, token, label, mode=mode) as other:
            await use(one, "read", path="a.txt")
            assert [(await use(client, "edit", path="a.txt", old="one", new="two"))[0] for client in (other, one)] == ["failed", "ok"]


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_question_holds_up_no_other_client_and_undo_tells_their_changes_apart(palisade, mode):
    asked, written, person = anyio.Event(), anyio.Event(), Person("once")

    async def slowly(context, form):
        asked.set()
        await written.wait()
        return await person(context, form)

    async def meanwhile(other):
        await asked.wait()
        assert (await use(other, "shell", command="echo >other"))[0] == "ok"
        written.set()

    with socket.create_server(("127.0.0.1", 0)) as guarded, listening(palisade) as (url, token):
        command = f"echo >before; exec 3<>/dev/tcp/127.0.0.1/{guarded.getsockname()[1]} && echo >after"
        async with (
            over_http(url, token, mode=mode, elicitation_callback=slowly) as one,
            over_http(url, token, {"Palisade-Session": "other"}, mode=mode) as other,
            anyio.create_task_group() as group,
        ):
            group.start_soon(meanwhile, other)
            assert (await use(one, "shell", command=command))[0] == "ok"
    assert sorted(file.name for file in palisade.root.iterdir()) == ["after", "before", "other"]
    assert "was at work here at the same time" in palisade.run("undo").stderr
    palisade.done("undo", "--force")
    assert [file.name for file in palisade.root.iterdir()] == ["other"]


def test_the_session_idle_for_longest_makes_room_and_a_deleted_one_is_gone(palisade):
    with listening(palisade) as (url, token), httpx.Client(headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http:

        def ping(session):
            return post(http, url, "ping", {}, Mcp_Session_Id=session).status_code

        busy, *others = (post(http, url).headers["mcp-session-id"] for _ in range(60))
        assert ping(busy) == 200
        others += [post(http, url).headers["mcp-session-id"] for _ in range(10)]
        assert [ping(session) for session in (busy, others[0], others[-1])] == [200, 404, 200]
        assert http.delete(url, headers={"Mcp-Session-Id": busy}).status_code == 204
        assert ping(busy) == 404


@contextlib.contextmanager
def with_token(url, token):
    """The suite cannot send a token. This passes its bytes on, with one in each request."""

    def carry(source, target, change):
        with contextlib.suppress(OSError):
            while chunk := source.recv(1 << 16):
                target.sendall(change(chunk))
            target.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as server:
                threading.Thread(target=carry, args=(server, self.request, bytes), daemon=True).start()
                line = b" HTTP/1.1\r\n"
                carry(self.request, server, lambda chunk: chunk.replace(line, line + f"Authorization: Bearer {token}\r\n".encode()))

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_address[1]}/mcp"
        relay.shutdown()


def test_the_conformance_suite_passes_but_for_what_the_manual_says_does_not_apply(palisade):
    steps = {"progress": ["one\n", "two\n", "three\n"]}
    install_plugin(
        palisade,
        "test",
        simple_text={"text": "Simple."},
        image_content={"image": PIXEL},
        error_handling={"error": "It went wrong."},
        tool_with_progress=steps,
        tool_with_logging=steps,
        elicitation={},
        reconnection={},
    )
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {"address": {"type": "object"}},
        "properties": {"address": {"$ref": "#/$defs/address"}},
        "additionalProperties": False,
    }
    install_plugin(palisade, "json_schema", **{"2020_12_tool": {"schema": schema}})
    add_skill(palisade, "test_simple_prompt", "Say hello.")
    add_skill(palisade, "test_prompt_with_arguments", "Say $ARGUMENTS.")
    suite, results = installed("conformance", "doors"), palisade.base / "results"
    with socket.create_server(("127.0.0.1", 0)) as guarded:
        # Reaching a port takes an approval, which is the server's one use of elicitation.
        knock = f"exec 3<>/dev/tcp/127.0.0.1/{guarded.getsockname()[1]}"
        configure(palisade, f'[hooks.knock]\nwhen = "before_tool"\ntools = ["test.elicitation"]\ncommand = "{knock}"\n')
        with listening(palisade) as (url, token), with_token(url, token) as relayed:
            command = [suite / "node", suite / "suite", "server", "--suite", "all"]
            ran = subprocess.run([*command, "--url", relayed, "-o", results], capture_output=True, text=True, check=False)
    checks = {re.fullmatch(r"server-(.*)-\d{4}-\d\d-\d\dT.*", run.name)[1]: json.loads((run / "checks.json").read_text()) for run in results.iterdir()}
    failing = {name for name, found in checks.items() if any(check["status"] == "FAILURE" for check in found)}
    manual = (ROOT / "docs/mcp-server.md").read_text().split("| Does not apply |")[1].split("\n\n")[0]
    exempt = {name for row in manual.splitlines()[2:] for name in re.findall(r"`([\w-]+)`", row.split("|")[1])}
    assert (len(checks), failing) == (32, exempt), ran.stdout
    statuses = {name: {check["status"] for check in found} - {"INFO"} for name, found in checks.items() if name not in exempt}
    assert {name: found for name, found in statuses.items() if found != {"SUCCESS"}} == {}
