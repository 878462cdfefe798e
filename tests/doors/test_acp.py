"""`palisade acp`, driven by the official Python SDK."""

import base64
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from acp_editor import SILENCE, diffs, launcher, texts  # noqa: F401 - A fixture.
from fixtures import configure
from harness import ROOT
from scripted import PATIENCE_S, call, thought, until
from test_drive import reports

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
# avante.nvim takes an answer with any other id for a rejection.
ONCE, ALWAYS, EACH = "allow_once", "allow_always", "allow"
IMAGE = {"type": "image", "mimeType": "image/png", "data": PIXEL}


def link(path, fragment=""):
    return {"type": "resource_link", "name": path.name, "uri": path.as_uri() + fragment}


def embedded(path, text, fragment=""):
    return {"type": "resource", "resource": {"uri": path.as_uri() + fragment, "text": text}}


def outline(thread):
    return [(call.get("kind"), call["title"], call["status"]) for call in thread.calls()]


def test_a_turn_streams_its_text_thoughts_calls_diffs_plan_and_usage(palisade, model, launch):
    configure(palisade, 'context_tokens = 50000\n[prices.scripted]\ninput = 1000\noutput = 0')
    palisade.write("a.txt", "one\ntwo\n")
    gate = model.gate()
    model.say(
        [thought("Hm."), "I will ", gate, "look.", call("read", path="a.txt", offset=2), call("tasks.add", title="Count", priority="high")],
        [call("edit", path="a.txt", old="two", new="2"), call("edit", path="a.txt", old="one", new="1"), call("write", path="b.txt", content="new\n")],
        [call("tasks.update", id=1, status="done"), call("shell", command="echo '```early'; until [ -e go ]; do sleep 0.05; done; exit 3")],
        "Done.",
    )
    thread = launch().new()
    turn = thread.start("Go.")
    until(lambda: thread.messages() == ["I will"])
    gate.set()
    until(lambda: texts(thread.calls()[-1]) == ["````\n```early\n````"] if thread.calls() else None, "live output")
    palisade.write("go", "")
    assert turn.result(PATIENCE_S).stop_reason == "end_turn"

    assert (thread.messages("agent_thought_chunk"), thread.messages()) == (["Hm."], ["I will look.", "Done."])
    assert outline(thread) == [
        ("read", "read a.txt", "completed"),
        ("think", "tasks.add Count", "completed"),
        ("edit", "edit a.txt", "completed"),
        ("edit", "edit a.txt", "completed"),
        ("edit", "write b.txt", "completed"),
        ("think", "tasks.update", "completed"),
        ("execute", "echo '```early'; until [ -e go ]; do sleep 0.05; done; exit 3", "failed"),
    ]
    calls = thread.calls()
    assert [diffs(call) for call in calls[2:5]] == [
        [("a.txt", "one\ntwo\n", "one\n2\n")],
        [("a.txt", "one\n2\n", "1\n2\n")],
        [("b.txt", None, "new\n")],
    ]
    assert [calls[at]["locations"] for at in (0, 2, 3)] == [[{"path": str(palisade.root / "a.txt"), "line": line}] for line in (2, 2, 1)]
    plans = [update["entries"] for update in thread.updates("plan")]
    assert plans == [[{"content": "Count", "priority": "high", "status": status}] for status in ("pending", "completed")]
    usage = thread.updates("usage_update")[-1]
    assert (usage["used"], usage["size"], round(usage["cost"]["amount"], 6)) == (110, 50000, 0.4)


def test_text_that_a_retry_voids_is_marked_and_a_failure_is_an_error_that_the_session_outlasts(palisade, model, launch):
    config = palisade.home / "config.toml"
    config.write_text(config.read_text().replace("retries = 0", "retries = 1"))
    replies = iter([["Half", {"content": "."}, BREAK], "Whole.", 400, "Again."])
    model.answer = lambda _: next(replies)
    thread = launch().new()
    assert thread.prompt("Go.") == "end_turn"
    half, mark, whole = thread.messages()
    assert (half, whole) == ("Half.", "Whole.")
    assert mark.startswith("> The reply above broke off, and does not count. The model is asked again")
    assert "400" in thread.failure("More.")
    assert thread.prompt("More.") == "end_turn"


def test_after_a_failover_the_broken_reply_is_marked_and_the_next_model_ends_the_turn(palisade, model, launch):
    configure(palisade, 'failover = ["other"]')
    model.answer = lambda asked: ["Half", BREAK] if asked.body["model"] == "scripted" else [call("write", path="made", content=""), "Whole."][asked.step]
    thread = launch().new()
    assert thread.prompt("Go.") == "end_turn"
    half, mark, whole = thread.messages()
    assert (half, whole, outline(thread)) == ("Half", "Whole.", [("edit", "write made", "completed")])
    assert mark.startswith("> The reply above broke off, and does not count. openai-compatible/other takes over, after: ")
    assert [asked.body["model"] for asked in model.asked] == ["scripted", "other", "other"]


class Break(dict):
    """A part at which the stream ends unfinished."""

    def __contains__(self, _):
        raise ConnectionError


BREAK = Break()


def test_sessions_pass_between_the_terminal_and_the_editor(palisade, model, launch):
    palisade.write("a.txt", "one\n")
    model.say(["Reading.", call("read", path="a.txt"), call("read", path="none")], call("edit", path="a.txt", old="one", new="1"), "First.", "Second.", "Third.", "Fourth.")
    (palisade.base / "dot.png").write_bytes(base64.b64decode(PIXEL))
    palisade.done("run", "Begin.", "--image", palisade.base / "dot.png")
    editor = launch()
    (listed,) = editor.ask("list_sessions", cwd=str(palisade.root))["sessions"]
    assert (listed["title"], listed["cwd"]) == ("Begin.", str(palisade.root))

    thread = editor.load(listed["sessionId"])
    assert (thread.messages("user_message_chunk"), thread.messages()) == (["Begin.[image]"], ["Reading.", "First."])
    assert outline(thread) == [("read", "read a.txt", "completed"), ("read", "read none", "failed"), ("edit", "edit a.txt", "completed")]
    assert diffs(thread.calls()[2]) == [("a.txt", "one", "1")]
    editor.ask("set_session_mode", session_id=thread.id, mode_id="ask")
    assert thread.prompt("Go on.") == "end_turn"
    editor.ask("close_session", session_id=thread.id)
    assert "is not open" in thread.failure("Again.")
    assert palisade.done("run", "--continue", "And on.") == "Third."

    editor.heard.clear()
    resumed = editor.load(thread.id, "resume_session")
    assert (resumed.opened["modes"]["currentModeId"], resumed.prompt("Last.")) == ("ask", "end_turn")
    assert (resumed.messages("user_message_chunk"), resumed.messages()) == ([], ["Fourth."])
    assert editor.load(thread.id).messages("user_message_chunk") == ["Begin.[image]", "Go on.", "And on.", "Last."]
    editor.ask("delete_session", session_id=thread.id[:8])
    assert len(editor.ask("list_sessions")["sessions"]) == 1
    editor.ask("delete_session", session_id=thread.id)
    assert palisade.done("session", "list", "--json") == "[]"
    assert "has no session" in editor.refusal("load_session", cwd=str(palisade.root), session_id=thread.id, mcp_servers=[])


def test_a_long_list_of_sessions_comes_in_pages(palisade, launch):
    palisade.done("run", "Go.")
    (log,) = palisade.home.glob("data/projects/*/sessions/*.jsonl")
    names = [log.stem] + [shutil.copy(log, log.with_stem(f"20200101-000000-{number:08x}")).stem for number in range(100)]
    editor = launch()
    first = editor.ask("list_sessions", cwd=str(palisade.root))
    rest = editor.ask("list_sessions", cwd=str(palisade.root), cursor=first["nextCursor"])
    assert (len(first["sessions"]), rest.get("nextCursor")) == (100, None)
    assert sorted(it["sessionId"] for it in first["sessions"] + rest["sessions"]) == sorted(names)


def test_sessions_in_two_folders_run_at_once_and_one_is_cancelled_alone(palisade, model, launch):
    other = palisade.base / "other"
    other.mkdir()
    gate = model.gate()
    model.say([gate, call("write", path="made", content="")], "Done.")
    editor = launch()
    kept, stopped = editor.new(other), editor.new()
    turns = [kept.start("Go."), stopped.start("Go."), stopped.start("And then.")]
    until(lambda: len(model.asked) == 2)
    stopped.cancel()
    assert [turn.result(PATIENCE_S).stop_reason for turn in turns[1:]] == ["cancelled", "cancelled"]
    gate.set()
    assert turns[0].result(PATIENCE_S).stop_reason == "end_turn"
    assert [(folder / "made").exists() for folder in (other, palisade.root)] == [True, False]


def test_permissions_can_last_and_anything_but_a_yes_runs_nothing(palisade, model, launch):
    configure(palisade, '[permissions]\nask_commands = ["touch *"]')
    names = ["once", "rejected", "unoffered", "always", "always"]
    model.say([call("shell", command=f"touch {name}") for name in names], "Done.")
    editor = launch()
    editor.answers = [ONCE, "reject", EACH, ALWAYS]
    thread = editor.new()
    assert thread.prompt("Go.") == "end_turn"
    assert thread.questions() == [(f"Allow running `touch {name}`?", [ONCE, ALWAYS, "reject"]) for name in names[:4]]
    assert sorted(path.name for path in palisade.root.iterdir()) == ["always", "once"]
    assert outline(thread)[:2] == [("execute", "touch once", "completed"), ("execute", "touch rejected", "failed")]

    model.answer = lambda _: call("shell", command="touch \u202elate")
    editor.answers = [None, SILENCE]
    assert thread.prompt("Go.") == "cancelled"
    turn = thread.start("Go.")
    until(lambda: not editor.answers)
    thread.cancel()
    assert turn.result(PATIENCE_S).stop_reason == "cancelled"
    assert thread.questions()[-1][0] == "Allow running `touch \\u{202e}late`?"
    assert sorted(path.name for path in palisade.root.iterdir()) == ["always", "once"]
    until(lambda: editor.sent("$/cancel_request"), "the withdrawal of the question")


def test_a_review_shows_whole_diffs_can_be_left_waiting_and_is_decided_by_file(palisade, model, launch):
    palisade.write("a", "old\n")
    model.say([call("write", path="a", content="new\n"), call("write", path="b", content="more\n")], "Done.", "Seen.")
    editor = launch()
    thread = editor.new()
    assert thread.set("review", "set")["review"] == "set"
    editor.answers = [None, EACH, ONCE, "reject"]
    assert thread.prompt("Go.") == "cancelled"
    assert (palisade.root / "a").read_text() == "old\n"
    assert thread.prompt("/waiting") == "end_turn"
    assert thread.questions()[1:] == [
        ("Allow changing 2 files?", [ONCE, EACH, "reject"]),
        ("Allow changing a?", [ONCE, "reject"]),
        ("Allow changing b?", [ONCE, "reject"]),
    ]
    assert diffs(editor.sent("session/request_permission")[1]["toolCall"]) == [("a", "old\n", "new\n"), ("b", None, "more\n")]
    assert {path.name: path.read_text() for path in palisade.root.iterdir()} == {"a": "new\n"}


def test_a_pause_by_the_guard_and_a_limit_reach_the_editor(palisade, model, launch):
    palisade.write("a", "")
    model.answer = lambda asked: call("read", path="a", offset=asked.step + 1)
    editor = launch("--max-tool-calls", "1")
    editor.answers = [ONCE, "reject"]
    thread = editor.new()
    assert thread.prompt("Go.") == "max_turn_requests"
    assert [(title.startswith("Allow going on"), options) for title, options in thread.questions()] == [(True, [ONCE, "reject"])] * 2
    assert {call["status"] for call in thread.calls()} <= {"completed", "failed"}


def test_a_plan_changes_nothing_until_it_is_approved(palisade, model, launch):
    model.say(call("write", path="early", content=""), "1. A plan.", "1. Another.", "1. A third.", call("write", path="made", content=""), "Done.")
    editor = launch("--mode", "plan")
    thread = editor.new()
    editor.answers = ["reject", SILENCE, ONCE]
    assert thread.prompt("Plan.") == "end_turn"
    turn = thread.start("Again.")
    until(lambda: len(editor.answers) == 1)
    thread.cancel()
    assert turn.result(PATIENCE_S).stop_reason == "cancelled"
    assert (list(palisade.root.iterdir()), thread.updates("current_mode_update")) == ([], [])
    assert thread.prompt("Once more.") == "end_turn"
    assert thread.questions() == [("Carry out this plan?", [ONCE, "reject"])] * 3
    assert [update["currentModeId"] for update in thread.updates("current_mode_update")] == ["agent"]
    assert [path.name for path in palisade.root.iterdir()] == ["made"]


def test_the_model_and_the_effort_are_options(model, launch):
    editor = launch()
    thread = editor.new()
    (models,) = (option["options"] for option in thread.opened["configOptions"] if option["id"] == "model")
    assert [it["value"] for it in models] == ["openai-compatible/scripted", "openai-compatible/other"]
    thread.set("model", "openai-compatible/other")
    assert thread.set("effort", "high") == {"mode": "agent", "model": "openai-compatible/other", "effort": "high", "review": "off"}
    thread.prompt("Go.")
    assert thread.set("effort", "default")["effort"] == "default"
    thread.prompt("Go.")
    assert [(asked.body["model"], asked.body.get("reasoning_effort")) for asked in model.asked] == [("other", "high"), ("other", None)]
    assert editor.refusal("set_session_mode", session_id=thread.id, mode_id="yolo") == "the modes are agent, ask and plan"
    assert "minimal" in editor.refusal("set_config_option", session_id=thread.id, config_id="effort", value="huge")


def test_commands_run_skills_compact_and_undo_which_spares_later_edits(palisade, model, launch):
    (palisade.home / "skills/greet").mkdir(parents=True)
    (palisade.home / "skills/greet/SKILL.md").write_text("---\nname: greet\ndescription: Greets.\n---\nSay hello warmly.\n")
    model.answer = lambda asked: "Done." if asked.step or len(model.asked) > 1 else [call("write", path=name, content="agent's") for name in "ab"]
    thread = launch().new()
    (commands,) = until(lambda: thread.updates("available_commands_update"))
    assert {"compact", "init", "undo", "waiting", "greet"} <= {command["name"] for command in commands["availableCommands"]}
    assert thread.failure("/undo") == "this session has no changes to files"
    thread.prompt("/greet Ann")
    assert "Say hello warmly." in model.asked[0].texts("user")[0]

    def files():
        return {path.name: path.read_text() for path in palisade.root.iterdir()}

    assert (thread.prompt(link(palisade.root / "a"), "/undo"), files()) == ("end_turn", {})
    assert thread.messages()[-1].startswith("> Undid turn 1")
    assert (thread.prompt("/undo redo"), files()) == ("end_turn", {"a": "agent's", "b": "agent's"})
    palisade.write("a", "mine")
    assert "a has changed since\nNothing is changed." in thread.failure("/undo")
    assert (thread.prompt("/undo keep"), files()) == ("end_turn", {"a": "mine"})
    thread.prompt("/init")
    assert all(words in "".join(model.asked[-1].texts("user")) for words in ["AGENTS.md", "The user undid changes of yours"])
    assert thread.prompt("/compact") == "end_turn"
    assert "tokens" in thread.messages()[-1]


def test_undo_takes_the_write_role(palisade):
    assert reports(palisade, "/undo", ["read"])[-1] == {"Ended": {"ending": "failed", "cause": "/undo takes the write role"}}


def test_links_are_read_under_the_policy_and_selections_and_images_are_passed_on(palisade, model, launch):
    palisade.write("my notes.txt", "one\ntwo\nthree\n")
    palisade.write(".env", "TOKEN=very-secret-value-123\n")
    palisade.write(".palisadeignore", "hidden\n")
    palisade.write("hidden", "")
    (palisade.base / "outside").write_text("beyond the fence")
    editor = launch()
    editor.answers = ["reject"]
    thread = editor.new()
    selection = embedded(palisade.root / "b.rs", "let a;\n@my notes.txt\n", "#L3:4")
    (palisade.root / ".env.local").symlink_to(palisade.base / "outside")
    names = [".env", "hidden", "never/saved/.env", ".env.local", palisade.base / "other/.env", palisade.home / "credentials.toml"]
    closed = [embedded(palisade.root / name, "kept back") for name in names]
    copied = embedded(palisade.root / "c.rs", "very-secret-value-123")
    links = [link(palisade.root / "my notes.txt", "#L2:2"), link(palisade.root / ".env"), link(palisade.base / "outside")]
    assert thread.prompt("See", *links, selection, *closed, copied, IMAGE) == "end_turn"
    sent = "\n".join(model.asked[0].texts("user"))
    assert sent.startswith(f'See @"my notes.txt":2-2 @.env @{palisade.base}/outside\n\n<editor path="b.rs" lines="3-4">\nlet a;\n@my notes.txt\n</editor>')
    assert [words in sent for words in ["two", "three", "very-secret", "beyond the fence", "kept back"]] == [True] + [False] * 4
    assert thread.messages()[0] == f"> {palisade.root}/.env is not attached: it is a secret file."
    assert f"data:image/png;base64,{PIXEL}" in json.dumps(model.asked[0].body)
    assert (thread.prompt(IMAGE), model.asked[-1].texts("user")[-1].startswith("[An image.]")) == ("end_turn", True)
    assert thread.failure("See", {**IMAGE, "data": "AAAA"}).startswith("cannot send image")
    assert "no audio" in thread.failure({"type": "audio", "mimeType": "audio/wav", "data": "AAAA"})


def test_the_editors_mcp_servers_run_in_the_sandbox_and_under_the_admin_policy(palisade, model, launch):
    shutil.copy(ROOT / "tests/mcp/server.py", palisade.root)
    (palisade.base / "policy.toml").write_text('version = 1\n[restrict]\nmcp_servers = ["kept"]\n')
    palisade.environment["PALISADE_EXTRA_POLICY"] = str(palisade.base / "policy.toml")
    (palisade.base / "outside").write_text("beyond the fence")
    server = {"command": "/usr/bin/python3", "args": [str(palisade.root / "server.py")], "env": [{"name": "COLOUR", "value": "teal"}]}
    model.say(
        [call("mcp.kept.list_tools"), call("mcp.other.list_tools")],
        [call("mcp.kept.act", do="variable", on="COLOUR"), call("mcp.kept.act", do="read", on=str(palisade.base / "outside"))],
        "Done.",
    )
    launch().new(mcp_servers=[{"name": name, **server} for name in ("kept", "other")]).prompt("Go.")
    _, other, colour, outside = model.asked[-1].results
    assert ("restrict.mcp_servers" in other, "teal" in colour, "Error" in outside) == (True, True, True), model.asked[-1].results


def test_an_editors_mcp_server_can_be_on_http(palisade, model, launch):
    model.say(call("mcp.ide.list_tools"), call("mcp.ide.echo", text="from afar"), "Done.")
    with subprocess.Popen([sys.executable, ROOT / "tests/mcp/server.py", "http"], stdout=subprocess.PIPE, text=True, cwd=palisade.base) as server:
        try:
            url = f"http://127.0.0.1:{int(server.stdout.readline())}/mcp"
            launch().new(mcp_servers=[{"type": "http", "name": "ide", "url": url, "headers": []}]).prompt("Go.")
        finally:
            server.kill()
    assert "from afar" in model.asked[-1].results[1], model.asked[-1].results


def test_a_session_that_cannot_start_says_why(palisade, model, launch):
    nobody = f"{model.origin}/nobody"
    model.server.RequestHandlerClass.do_GET = lambda handler: handler.send_error(404)
    palisade.environment.update(OLLAMA_HOST=nobody, MODEL_RUNNER_HOST=nobody, LLAMA_ARG_PORT=str(model.server.server_port))
    editor = launch()
    assert "absolute path" in editor.refusal("new_session", cwd="work", mcp_servers=[])
    (palisade.home / "config.toml").write_text("")
    assert editor.refusal("new_session", cwd=str(palisade.root), mcp_servers=[]).startswith("no model is set up. Do one of these:")
    (palisade.home / "config.toml").write_text("model = ")
    assert "config.toml" in editor.refusal("new_session", cwd=str(palisade.root), mcp_servers=[])


def test_a_session_whose_process_dies_fails_its_prompt_and_loads_again_and_none_outlives_the_editor(model, launch):
    def sessions():
        found = subprocess.run(["pgrep", "-P", str(editor.process.pid)], capture_output=True, text=True, check=False)
        return [int(word) for word in found.stdout.split()]

    model.answer = lambda _: ["So", model.gate()]
    editor = launch()
    thread = editor.new()
    turn = thread.start("Go.")
    until(thread.messages)
    os.kill(*sessions(), signal.SIGKILL)
    assert "Load the session to go on" in str(turn.exception(PATIENCE_S))
    editor.load(thread.id).start("Again.")
    until(lambda: len(model.asked) == 2)
    (process,) = sessions()
    editor.close()
    assert not Path(f"/proc/{process}").exists()


def test_bad_lines_are_refused_one_by_one(palisade):
    def request(number, method, **params):
        return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode()

    lines = [
        (request(1, "session/list"), -32602),
        (b"{", -32700),
        (b"\xff", -32700),
        (b"x" * (49 << 20), -32600),
        (b"\xef\xbb\xbf" + request(2, "initialize", protocolVersion=99) + b"\r", 1),
        (request(3, "nothing"), -32601),
        (request(4, "session/prompt"), -32602),
        (request(5, "session/list", cursor="x"), -32602),
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([palisade.binary, "acp"], cwd=palisade.root, env=palisade.environment, **pipes) as agent:
        for line, expected in lines:
            agent.stdin.write(line + b"\n")
            agent.stdin.flush()
            answer = json.loads(agent.stdout.readline())
            assert (answer["error"]["code"] if "error" in answer else answer["result"]["protocolVersion"]) == expected, answer
    assert agent.returncode == 0
