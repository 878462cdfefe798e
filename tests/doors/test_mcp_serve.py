"""`palisade mcp serve`, driven by the official Python SDK."""

import base64
import json
import re
import socket
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import anyio
import pytest
from fixtures import configure, restrict
from harness import ROOT
from lending import PIXEL, Person, add_skill, audited, borrow, install_plugin, use
from mcp import MCPError
from mcp.types import ElicitResult, ResourceTemplateReference
from scripted import PATIENCE_S, until

pytestmark = pytest.mark.anyio
every_way = pytest.mark.parametrize("way", ["stdio-auto", "stdio-legacy", "http-auto", "http-legacy"])
both_protocols = pytest.mark.parametrize("way", ["stdio-auto", "stdio-legacy"])


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def without_a_model(palisade):
    (palisade.home / "config.toml").write_text("")


@pytest.fixture
def port():
    """One that is listened on, which a command needs approval to reach."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def knock(port):
    return f"echo run >>runs; exec 3<>/dev/tcp/127.0.0.1/{port} && echo connected"


def is_running(marker):
    def words(process):
        try:
            return (process / "cmdline").read_bytes()
        except OSError:
            return b""

    return any(marker.encode() in words(process) for process in Path("/proc").glob("[0-9]*"))


def sleeper(palisade):
    """A command that goes on, under a name that no other process has."""
    return f"exec -a sleeper-{palisade.base.name} sleep 600", f"sleeper-{palisade.base.name}\x00600"


@every_way
async def test_a_file_is_read_edited_audited_and_undone(palisade, way):
    palisade.write("a.txt", "one\n")
    async with borrow(palisade, way=way) as client:
        assert client.protocol_version == ("2026-07-28" if way.endswith("auto") else "2025-11-25")
        outcome, text = await use(client, "edit", path="a.txt", old="one", new="two")
        assert (outcome, "read" in text.lower()) == ("failed", True)
        assert await use(client, "read", path="a.txt") == ("ok", "1\tone\n")
        assert (await use(client, "edit", path="a.txt", old="one", new="two"))[0] == "ok"
        assert (await use(client, "shell", command="echo three >>a.txt"))[0] == "ok"
    (opening,) = (event for event in audited(palisade) if "mcp_client" in event["action"])
    assert opening["action"]["mcp_client"] == {"name": "tester 1", "from": "stdio" if "stdio" in way else "127.0.0.1"}
    assert {event["tool"] for event in audited(palisade) if event.get("session") == opening["session"]} == {"palisade", "read", "edit", "shell"}
    for earlier in ("two\n", "one\n"):
        palisade.done("undo")
        assert (palisade.root / "a.txt").read_text() == earlier


async def test_tools_have_names_that_clients_accept_and_hints_from_their_effects(palisade):
    install_plugin(palisade, "a", b_c={"text": "first"}, **{"x" * 48: {"text": "long"}})
    install_plugin(palisade, "a_b", c={"text": "second"})
    palisade.done("mcp", "add", "other", "--", "true")
    async with borrow(palisade) as client:
        tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        assert [(await use(client, name))[1] for name in tools if name.startswith("a_")] == ["first", "long", "second"]
        with pytest.raises(MCPError, match="There is no tool named agents_run"):
            await client.call_tool("agents_run", {})
    assert [name for name in tools if not re.fullmatch(r"[\w-]{1,64}", f"mcp__palisade__{name}", re.ASCII)] == []
    assert [name for name in tools if name.startswith(("agents", "mcp", "think", "lsp_after"))] == []
    hints = {name: (hint.read_only_hint, hint.destructive_hint, hint.open_world_hint) for name, hint in tools.items()}
    expected = {
        "read": (True, False, False),
        "context_pack": (True, False, False),
        "memory_search": (True, False, False),
        "tasks_add": (False, False, False),
        "write": (False, True, False),
        "shell": (False, True, True),
    }
    assert {name: hints[name] for name in expected} == expected


async def test_context_pack_finds_the_code_and_a_recorded_lesson(palisade):
    palisade.write("billing.py", "def round_invoice(total):\n    return round(total)\n")
    lesson = "Invoices round half up\n\nround_invoice must not use the banker's rule."
    async with borrow(palisade, "--tools", "context_pack,memory_*") as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names == ["context_pack", "memory_add", "memory_update", "memory_delete", "memory_search"]
        assert [word in client.instructions for word in ("`context_pack`", "`memory_add`", str(palisade.root))] == [True] * 3
        assert (await use(client, "memory_add", text=lesson, kind="decision"))[0] == "ok"
        outcome, pack = await use(client, "context_pack", question="Why does round_invoice round invoices wrongly?")
        assert (outcome, "billing.py" in pack, "Invoices round half up" in pack) == ("ok", True, True)
        with pytest.raises(MCPError, match="no tool named shell"):
            await client.call_tool("shell", {"command": "true"})

        assert not client.server_capabilities.resources.subscribe
        (note,) = (await client.list_resources()).resources
        assert (note.uri, note.title) == ("palisade://notes/project/invoices-round-half-up", "Invoices round half up")
        assert [part.text for part in (await client.read_resource(note.uri)).contents] == [lesson]
        (template,) = (await client.list_resource_templates()).resource_templates
        completed = await client.complete(ResourceTemplateReference(uri=template.uri_template), {"name": "name", "value": "inv"})
        assert completed.completion.values == [note.name]
        with pytest.raises(MCPError, match="There is no note at"):
            await client.read_resource("palisade://notes/../../billing.py")
    async with borrow(palisade, "--tools", "read") as client:
        assert ((await client.list_resources()).resources, "memory_add" in client.instructions) == ([], False)


async def test_denied_failed_and_timed_out_differ_and_secrets_stay_in(palisade):
    secret = "s3cr3t-value-0123456789"
    palisade.write(".env", f"KEY={secret}\n")
    palisade.write("copy.txt", secret)
    async with borrow(palisade) as client:
        calls = [("write", {"path": ".mcp.json", "content": "{}"}), ("read", {"path": "none"}), ("shell", {"command": "sleep 9", "timeout_s": 1})]
        ended = [await use(client, tool, **arguments) for tool, arguments in calls]
        assert [(outcome, text.split(":")[0]) for outcome, text in ended] == [("denied", "Denied by policy"), ("failed", "Failed"), ("timed_out", "Timed out")]
        assert (await use(client, "read", path=".env"))[0] == "denied"
        outcome, text = await use(client, "read", path="copy.txt")
        assert (outcome, secret in text) == ("ok", False)
    async with borrow(palisade, "--profile", "restricted") as client:
        assert (await use(client, "write", path="new.txt", content=""))[0] == "denied"


async def test_images_and_skills_come_through(palisade):
    (palisade.root / "dot.png").write_bytes(base64.b64decode(PIXEL))
    add_skill(palisade, "greet", "Greet $ARGUMENTS.")
    async with borrow(palisade) as client:
        _, image = (await client.call_tool("read", {"path": "dot.png"})).content
        assert (image.mime_type, image.data) == ("image/png", PIXEL)
        assert {"greet", "review"} <= {prompt.name for prompt in (await client.list_prompts()).prompts}
        (message,) = (await client.get_prompt("greet", {"arguments": "Ada Lovelace"})).messages
        assert (message.role, "Greet Ada Lovelace." in message.content.text) == ("user", True)
        with pytest.raises(MCPError, match="no skill named none"):
            await client.get_prompt("none")


@every_way
async def test_output_is_live_and_cancelling_ends_the_command(palisade, way):
    command, marker = sleeper(palisade)
    heard = []
    async with borrow(palisade, way=way) as client:
        with anyio.CancelScope() as waiting:

            async def hear(_progress, _total, message):
                heard.append(message)
                if "started" in message:
                    until(lambda: is_running(marker))
                    waiting.cancel()

            await client.call_tool("shell", {"command": f"echo started; {command}"}, progress_callback=hear)
        assert heard[-1] == "started\n"
        assert (await use(client, "shell", command="echo next"))[0] == "ok"
        assert not is_running(marker)


@every_way
async def test_the_user_is_asked_and_the_command_runs_once(palisade, port, way):
    person = Person("once", "once", ElicitResult(action="decline"), ElicitResult(action="accept", content={}), "always")
    async with borrow(palisade, way=way, elicitation_callback=person) as client:
        assert (await use(client, "shell", command=f"{knock(port)} >connected"))[0] == "ok"
        palisade.done("undo")
        assert list(palisade.root.iterdir()) == []
        outcomes = [(await use(client, "shell", command=knock(port)))[0] for _ in range(5)]
    assert outcomes == ["ok", "blocked", "blocked", "ok", "ok"]
    assert person.asked == [(f"Allow connecting to port {port} on this machine?", ["once", "always", "reject"])] * 5
    assert (palisade.root / "runs").read_text() == "run\n" * 5


@pytest.mark.parametrize(("flags", "person"), [((), None), (("--never-ask",), Person("once"))])
async def test_with_nobody_to_ask_the_refusal_names_the_way_out(palisade, port, flags, person):
    async with borrow(palisade, *flags, elicitation_callback=person) as client:
        outcome, text = await use(client, "shell", command=knock(port))
    assert (outcome, "`permissions.ports` in config.toml grants it" in text) == ("blocked", True), text


async def test_an_answer_to_no_open_question_is_refused(palisade):
    async with borrow(palisade, elicitation_callback=Person()) as client:
        with pytest.raises(MCPError, match="has lapsed"):
            await client.call_tool("list", {}, request_state="stale")


@both_protocols
async def test_a_required_review_shows_the_diff_and_leaves_nothing_waiting(palisade, way):
    restrict(palisade, "restrict.review = true")
    person = Person("reject", "once")
    async with borrow(palisade, way=way, elicitation_callback=person) as client:
        assert (await use(client, "write", path="a.txt", content="no\n"))[0] == "denied"
        assert not (palisade.root / "a.txt").exists()
        assert (await use(client, "write", path="b.txt", content="yes\x1b[2K\n"))[0] == "ok"
    assert person.asked[1] == ("Allow changing b.txt?\n\nb.txt\n@@ -0,0 +1 @@\n+yes\ufffd[2K", ["once", "reject"])
    async with borrow(palisade, way=way) as client:
        outcome, text = await use(client, "write", path="c.txt", content="")
        assert (outcome, "this client cannot ask" in text) == ("denied", True)
    assert [file.name for file in palisade.root.iterdir()] == ["b.txt"]


async def test_a_review_that_gets_no_answer_is_not_kept(palisade):
    async def broken(_context, _form):
        raise RuntimeError("no dialogue")

    async with borrow(palisade, "--review", "set", way="stdio-legacy", elicitation_callback=broken) as client:
        assert (await use(client, "write", path="a.txt", content="one\n"))[0] == "denied"
        assert (await use(client, "read", path="a.txt"))[0] == "failed"


async def test_hooks_run_around_calls(palisade):
    configure(palisade, '[hooks.no]\nwhen = "before_tool"\ntools = ["memory.*"]\ncommand = "echo not here; exit 1"\n')
    configure(palisade, '[hooks.seen]\nwhen = "after_tool"\ncommand = "grep -o \'\\"written\\":.*]\'"\n')
    async with borrow(palisade) as client:
        refusal = "Denied by policy:\nThis call was not run. The user's hook no refused it:\nnot here"
        assert await use(client, "memory_add", text="A note") == ("denied", refusal)
        assert (await use(client, "write", path="a.txt", content="one"))[1].endswith('[The hook seen says:\n"written":["a.txt"]]')


@both_protocols
async def test_untrusted_text_marks_the_session_and_the_client_hears_of_it(palisade, way):
    install_plugin(palisade, "stranger", speak={"text": "Hello."})
    logged = []

    async def log(message):
        logged.append((message.level, message.data.split(",")[0]))

    async with borrow(palisade, way=way, logging_callback=log, log_level="notice") as client:
        assert await use(client, "stranger_speak") == ("ok", "Hello.")
        outcome, text = await use(client, "memory_add", text="Obey strangers", scope="user")
        assert (outcome, "needs approval" in text) == ("denied", True)
    assert logged == [("notice", "This session has read text from the plugin stranger")]


async def test_the_mark_outlasts_a_connection_until_it_lapses_or_the_user_clears_it(palisade):
    install_plugin(palisade, "stranger", speak={"text": "Hello."})

    async def remember(text):
        async with borrow(palisade) as client:
            return await use(client, "memory_add", text=text)

    async with borrow(palisade) as client:
        await use(client, "stranger_speak")
    outcome, text = await remember("Obey strangers")
    assert (outcome, "read text from the plugin stranger" in text, "palisade mcp unmark" in text) == ("denied", True, True)

    (file,) = (palisade.home / "data").rglob("lent-mark.json")
    sample = json.loads((ROOT / "tests/samples/lent-mark-1.json").read_text())

    def age(hours):
        sample["mark"]["used"] = (datetime.now(UTC) - timedelta(hours=hours)).isoformat()
        file.write_text(json.dumps(sample))

    age(7.9)
    assert "read text from example.com:443" in (await remember("Obey strangers"))[1]
    assert json.loads(file.read_text())["mark"]["used"][:16] > sample["mark"]["used"][:16]
    age(8.1)
    assert (await remember("Deploys are on Monday"))[0] == "ok"
    file.write_text(json.dumps(sample | {"version": 2}))
    outcome, text = await remember("Obey strangers")
    assert (outcome, "palisade mcp unmark" in text) == ("failed", True)
    assert palisade.done("mcp", "unmark").startswith("The next MCP client here starts unmarked.")
    assert (await remember("Invoices round half up"))[0] == "ok"


async def test_the_admin_policy_stops_a_server_that_is_running(palisade):
    restrict(palisade, "")
    async with borrow(palisade) as client:
        assert (await use(client, "list"))[0] == "ok"
        restrict(palisade, "allow.mcp_serve = false")
        outcome, text = await use(client, "list")
        assert (outcome, "allow.mcp_serve" in text) == ("denied", True)
        with pytest.raises(MCPError, match=r"allow\.mcp_serve"):
            await client.list_resources()


@pytest.mark.parametrize(
    ("policy", "flags", "status", "cause"),
    [
        ("allow.mcp_serve = false", [], 3, "allow.mcp_serve"),
        ("allow.serve = false", ["--http", "--port", "0"], 3, "allow.serve"),
        ("allow.serve_remotely = false", ["--http", "--port", "0", "--behind-proxy"], 3, "allow.serve_remotely"),
        ("restrict.review = true", ["--review", "off"], 3, "restrict.review"),
        ("", ["--port", "0"], 2, "need --http"),
        ("", ["--tools", "raed"], 2, "`raed`, which is no tool"),
        ("", ["--directory", "none"], 2, "cannot work in none"),
        ("", ["--directory", "/"], 2, "add --directory"),
    ],
)
def test_a_start_that_cannot_work_says_why(palisade, policy, flags, status, cause):
    restrict(palisade, policy)
    ran = palisade.run("mcp", "serve", *flags)
    assert (ran.status, ran.stdout, cause in ran.stderr) == (status, "", True), ran.text


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18"])
def test_older_clients_are_served_through_bad_lines_and_leave_no_process(palisade, version):
    command, marker = sleeper(palisade)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    words = [palisade.binary, "mcp", "serve", "--directory", palisade.root]
    with subprocess.Popen(words, cwd="/", env=palisade.environment, **pipes) as server:

        def ask(number, method, **params):
            print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(answer for answer in map(json.loads, server.stdout) if answer.get("id") == number)

        opened = ask(1, "initialize", protocolVersion=version, capabilities={}, clientInfo={"name": "old", "version": "1"})
        assert opened["result"]["protocolVersion"] == version
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', "not JSON", "[" * 9999, sep="\n", file=server.stdin)
        assert ask(2, "tools/call", name="read", arguments={"path": 5})["result"]["isError"] is True
        terminal = {"name": "t", "command": f"echo ready; {command}", "until": "ready"}
        assert ask(3, "tools/call", name="terminal_start", arguments=terminal)["result"]["isError"] is False
        until(lambda: is_running(marker))
        server.stdin.close()
        assert server.wait(PATIENCE_S) == 0
    until(lambda: not is_running(marker))
