"""Sessions and their events, over HTTP."""

import base64
import json
import os
import shutil
import signal

import pytest
from fixtures import configure
from harness import ROOT
from scripted import call, thought, until
from served import Served, fields, project, up_to

SAMPLES = ROOT / "tests/samples"
ASKS = '[permissions]\nask_commands = ["touch *"]'


@pytest.fixture
def server(palisade):
    with Served(palisade) as server:
        yield server


def kinds(events):
    return [event["type"] for event in events if event["type"] not in ("prompt_queued", "session_started", "notice", "calling", "waiting")]


def is_closed(client, session):
    return client.get(f"/api/sessions/{session}")["verbs"] == []


def test_a_session_is_created_used_renamed_and_deleted(palisade, model, server):
    model.say([thought("Hm."), call("write", path="a.txt", content="one\n")], "Written.")
    owner = server.owner
    session = owner.session()
    events = owner.turn(session, "Write a file.")
    assert kinds(events) == [
        *("turn_started", "reasoning", "reply", "tool_started", "file_changed", "tool_finished"),
        *("text", "reply", "turn_finished", "prompt_ended"),
    ]
    assert (palisade.root / "a.txt").read_text() == "one\n"
    assert [event.get("reasoning") for event in events if event["type"] == "reply"] == ["Hm.", None]
    assert kinds(owner.history(session)) == [kind for kind in kinds(events) if kind not in ("text", "reasoning")]

    shown = owner.patch(f"/api/sessions/{session}", {"name": "--help"})
    assert [shown[key] for key in ("name", "about", "user", "turns", "state")] == ["--help", "Write a file.", "owner", 1, "idle"]
    assert owner.get("/api/sessions") == [shown]
    assert [row["name"] for row in json.loads(palisade.done("session", "list", "--json"))] == ["--help"]
    owner.delete(f"/api/sessions/{session}", 204)
    owner.get(f"/api/sessions/{session}", 404)
    assert [*project(palisade).glob("served/*"), *project(palisade).glob("sessions/*")] == []


def test_attachments_reach_the_model_and_bad_ones_are_named(model, server):
    owner, image = server.owner, base64.b64encode((SAMPLES / "images/small.png").read_bytes()).decode()
    session = owner.session()
    events = owner.turn(session, "Look.", files=[{"name": "a.txt", "text": "words"}], images=[{"name": "b.png", "data": image}])
    assert fields(events, "turn_started", "attachments") == [[{"name": "a.txt", "kind": "file"}, {"name": "b.png", "kind": "image"}]]
    assert fields(events, "turn_started", "prompt") == ['Look.\n\n<attachment name="a.txt">\nwords\n</attachment>']
    assert image in json.dumps(model.asked[0].body)

    ended = owner.turn(session, "Look.", images=[{"name": "c.png", "data": "?"}])[-1]
    assert (ended["outcome"], ended["began"], ended["cause"]) == ("failed", False, "cannot send c.png: it is not base64")
    for body in ({"text": " "}, {"text": "x" * (1 << 20) + "x"}, {"text": "x", "file": []}, []):
        owner.post(f"/api/sessions/{session}/messages", body, 400)
    assert len(model.asked) == 1


def test_a_turn_is_steered_and_cancelled_and_few_messages_wait(model, server):
    first, owner = model.gate(), server.owner
    model.say(["One.", first], ["Two.", model.gate()])
    session = owner.session()
    route = f"/api/sessions/{session}"
    owner.post(f"{route}/steer", {"text": "Early."}, 409)
    with owner.events(f"{route}/events?after={owner.send(session, 'Begin.')}") as events:
        up_to(events, "text")
        owner.post(f"{route}/steer", {"text": "Also this."}, 204)
        first.set()
        assert fields(up_to(events, "text"), "steered", "text") == ["Also this."]
        for _ in range(10):
            owner.send(session, "Later.")
            owner.post(f"{route}/steer", {"text": "Unread."}, 204)
        owner.post(f"{route}/steer", {"text": "Too many."}, 429)
        owner.post(f"{route}/messages", {"text": "Too many."}, 429)
        assert owner.get(route)["state"] == "running"
        owner.post(f"{route}/cancel", status=204)
        ended = [up_to(events, "prompt_ended")[-1] for _ in range(11)]
    assert [(one["outcome"], one["waiting"]) for one in ended] == [("interrupted", left) for left in range(10, -1, -1)]
    assert (owner.get(route)["state"], model.asked[-1].texts("user")[-1]) == ("idle", "Also this.")


@pytest.mark.parametrize(("sent", "cause"), [(signal.SIGTERM, "the session's process has ended"), (signal.SIGKILL, "the server has ended")])
def test_messages_that_wait_when_the_server_stops_are_given_back(model, server, sent, cause):
    model.say(["Working.", model.gate()])
    session = server.owner.session()
    first = server.owner.send(session, "Begin.")
    server.owner.follow(session, first, "text")
    numbers = [first + 1] + [server.owner.send(session, text) + 1 for text in ("Second.", "Third.")]
    server.stop(sent)
    events = server.start().owner.history(session)
    assert [(one["seq"], one["text"]) for one in events if one["type"] == "prompt_queued"] == list(zip(numbers, ["Begin.", "Second.", "Third."], strict=True))
    assert [(one["queued"], one["began"], one["waiting"], one["cause"]) for one in events if one["type"] == "prompt_ended"] == [
        (numbers[0], True, 2, cause),
        (numbers[1], False, 1, f"{cause} before this message could run; send it again: Second."),
        (numbers[2], False, 0, f"{cause} before this message could run; send it again: Third."),
    ]
    server.stop()
    assert server.start().owner.history(session) == events


def test_a_long_file_of_events_takes_no_deltas_and_then_no_messages(palisade, server):
    session = server.owner.session()
    assert "text" in kinds(server.owner.turn(session, "Go."))

    def grow(size):
        server.stop()
        with (project(palisade) / f"served/{session}/events.jsonl").open("ab") as file:
            file.truncate(size - 1)
            file.write(b"\n")
        return server.start().owner

    events = grow(128 << 20).turn(session, "Go.")
    assert kinds(events) == ["turn_started", "reply", "turn_finished", "prompt_ended"]
    assert "This session is so long that each reply is shown only once it is whole." in fields(events, "notice", "text")
    refusal = grow(256 << 20).post(f"/api/sessions/{session}/messages", {"text": "Go."}, 409)
    assert "palisade session fork" in refusal["error"]["message"]
    assert fields(server.owner.history(session), "reply", "text") == ["Done."] * 2


def test_a_huge_line_among_the_events_is_named_and_the_session_opens_without_the_file(palisade, server):
    session = server.owner.session()
    server.owner.turn(session, "Go.")
    server.stop()
    log = project(palisade) / f"served/{session}/events.jsonl"
    with log.open("ab") as file:
        file.truncate(257 << 20)
    refusal = server.start().owner.get(f"/api/sessions/{session}/history", 409)
    assert refusal["error"]["message"] == f"{log} has a line of more than 256 MiB; remove that line, or the file"
    log.unlink()
    assert fields(server.owner.history(session), "reply", "text") == ["Done."]


def test_deletion_retention_and_clearing_remove_the_servers_files(palisade, server):
    deleted, expired, cleared = (server.owner.session() for _ in range(3))
    server.stop()

    def left():
        return {folder.name for folder in project(palisade).glob("served/*")}

    palisade.done("session", "delete", "--yes", deleted)
    assert left() == {expired, cleared}
    configure(palisade, "retention_days = 1")
    os.utime(project(palisade) / f"sessions/{expired}.jsonl", (0, 0))
    palisade.done("run", "Go.")
    assert left() == {cleared}
    palisade.done("clear", "all", "--yes")
    assert left() == set()


def test_approvals_are_answered_once_and_lapse_with_their_turn(palisade, model):
    configure(palisade, ASKS)
    model.say(*(call("shell", command=f"touch {name}") for name in "abcd"))
    with Served(palisade) as server:
        owner, session = server.owner, server.owner.session()
        with owner.events(f"/api/sessions/{session}/events?after={owner.send(session, 'Go.')}") as events:
            for answer in ({"answer": "always"}, {"answer": "reject", "reason": "Not b."}, {"answer": "edit", "command": "echo > e"}):
                approval = up_to(events, "approval_needed")[-1]["approval"]
                assert (owner.get("/api/approvals"), owner.get(f"/api/sessions/{session}")["state"]) == ([approval], "waiting")
                owner.post(f"/api/approvals/{approval['id']}", {"answer": "files", "accept": []}, 400)
                owner.post(f"/api/approvals/{approval['id']}", answer, 204)
                owner.post(f"/api/approvals/{approval['id']}", answer, 404)
            up_to(events, "approval_needed")
            owner.post(f"/api/sessions/{session}/cancel")
            up_to(events, "prompt_ended")
        assert fields(owner.history(session), "approval_settled", "answer") == ["always", "reject", "edit", "lapsed"]
        assert (sorted(file.name for file in palisade.root.iterdir()), owner.get("/api/approvals")) == (["a", "e"], [])
        assert "Not b." in model.asked[-1].results[1]
        assert owner.get("/api/grants") == [{"name": "running `touch a`", "need": {"command": "touch a"}}]
        owner.delete("/api/grants/touch", 404)
        owner.delete("/api/grants/running `touch a`")
        assert palisade.done("policy", "grants") == ""


def test_a_review_writes_only_the_files_that_are_accepted(palisade, model, server):
    model.say([call("write", path=name, content="new\n") for name in "ab"], "Done.", "Very well.")
    owner, session = server.owner, server.owner.session(review="set")
    needed = owner.follow(session, owner.send(session, "Go."), "approval_needed")[-1]
    assert [(file["path"], file["change"], file["diff"].splitlines()[-1]) for file in needed["approval"]["files"]] == [
        (name, "added", "+new") for name in "ab"
    ]
    owner.post(f"/api/approvals/{needed['approval']['id']}", {"answer": "files", "accept": ["b"]})
    owner.follow(session, needed["seq"])
    assert [file.name for file in palisade.root.iterdir()] == ["b"]


def test_choices_outlast_the_process_and_bad_ones_leave_nothing(palisade, model):
    configure(palisade, "[serve]\nmax_sessions = 1")
    with Served(palisade) as server:
        owner = server.owner
        for choice, status in [({"effort": "much"}, 400), ({"mode": "fast"}, 400), ({"profile": "trusted"}, 403)]:
            owner.post("/api/sessions", choice, status)
        assert owner.get("/api/sessions") == []
        session = owner.session(mode="ask")
        terms = owner.patch(f"/api/sessions/{session}", {"model": "other", "effort": "high"})["terms"]
        assert terms == {"model": "openai-compatible/other", "effort": "high", "mode": "ask", "review": "off", "profile": "standard"}
        other = owner.session()
        assert is_closed(owner, session)
        model.say(gate := model.gate(), "Done.")
        after = owner.send(session, "Go.")
        assert "serve.max_sessions" in owner.post(f"/api/sessions/{other}/messages", {"text": "Go."}, 429)["error"]["message"]
        gate.set()
        owner.follow(session, after)
        assert (owner.get(f"/api/sessions/{session}")["terms"], model.asked[0].body["model"]) == (terms, "other")


def test_a_reload_in_the_middle_of_a_reply_loses_and_repeats_nothing(model, server):
    gate, owner = model.gate(), server.owner
    model.say(["First half. ", gate, "Second half."])
    session = owner.session()
    route = f"/api/sessions/{session}"
    seen = owner.follow(session, owner.send(session, "Go."), "text")
    page = owner.get(f"{route}/history")
    assert kinds(page["events"]) == ["turn_started"]
    with (
        owner.events(f"{route}/events?after={page['after']}") as reloaded,
        owner.events(f"{route}/events?after=0", **{"Last-Event-ID": str(seen[-1]["seq"])}) as resumed,
    ):
        gate.set()
        for events in (up_to(reloaded, "prompt_ended"), seen + up_to(resumed, "prompt_ended")):
            assert "".join(fields(events, "text", "text")) == "First half. Second half."
    for query in ("events?after=99999", "events?after=x", "history?limit=0", "history?before=-1"):
        owner.get(f"{route}/{query}", 400)


def test_numbers_go_on_through_idleness_the_repl_and_restarts(palisade, model):
    configure(palisade, "[serve]\nidle_s = 1\n" + ASKS)
    model.say("One.", call("list"), "Two.", ["Thr", model.gate()], call("shell", command="touch a"))
    with Served(palisade) as server:
        session = server.owner.session()
        with server.owner.events(f"/api/sessions/{session}/events") as events:
            server.owner.send(session, "1")
            seen = up_to(events, "prompt_ended")
            until(lambda: palisade.run("run", "--continue", "2").status == 0)
            seen += up_to(events, "turn_finished")
            server.owner.send(session, "3")
            seen += up_to(events, "text")
            assert server.stop() == 0
            seen += events
        assert kinds(seen)[-2:] == ["turn_finished", "prompt_ended"]
        assert palisade.done("audit", "verify").startswith("All ")

        server.start().owner.send(session, "4")
        seen += server.owner.follow(session, seen[-1]["seq"], "approval_needed")
        server.stop(signal.SIGKILL)
        seen += server.start().owner.follow(session, seen[-1]["seq"])
        # The killed server's session holds its log until it has ended.
        until(lambda: server.owner.http.patch(f"/api/sessions/{session}", json={}).is_success)
        model.answer = lambda _: "Five."
        server.owner.send(session, "5")
        seen += server.owner.follow(session, seen[-1]["seq"])

        assert [event["seq"] for event in seen] == list(range(1, len(seen) + 1))
        assert [prompt[0] for prompt in fields(seen, "turn_started", "prompt")] == list("12345")
        assert fields(seen, "turn_finished", "outcome")[:4] == ["done", "done", "interrupted", "interrupted"]
        assert (fields(seen, "tool_finished", "tool"), fields(seen, "approval_settled", "answer")) == (["list"], ["lapsed"])
        with server.owner.events(f"/api/sessions/{session}/events") as events:
            assert [next(events) for _ in seen] == seen


def test_a_terminals_turn_that_is_read_in_pieces_keeps_its_tools_and_its_cost(palisade, model, server):
    model.say(call("list"), "Done.")
    # What is attached is no event.
    palisade.write("a.txt", "one\n")
    palisade.done("run", "Go by @a.txt")
    (log,) = project(palisade).glob("sessions/*.jsonl")
    whole = log.read_bytes()
    log.write_bytes(whole[: whole.rindex(b"\n", 0, whole.index(b'"role":"tool"')) + 1])
    assert kinds(server.owner.history(log.stem)) == ["turn_started", "reply", "tool_started"]
    log.write_bytes(whole)
    events = server.owner.history(log.stem)
    assert (fields(events, "tool_finished", "tool"), events[-1]["usage"]["input"]) == (["list"], 200)


def test_a_terminals_message_is_shown_as_it_was_typed(palisade, model, server):
    model.say("Done.")
    palisade.done("run", "Go.")
    (log,) = project(palisade).glob("sessions/*.jsonl")
    shutil.copy(ROOT / "tests/samples/session-1-typed.jsonl", log)
    assert fields(server.owner.history(log.stem), "turn_started", "prompt")[0] == "/review billing"


def test_ten_thousand_messages_from_a_repl_come_in_pages(palisade, server):
    def lines(turn):
        reply = {"role": "assistant", "origin": "openai-compatible/scripted", "blocks": [{"type": "text", "text": f"A{turn}"}]}
        for item in ({"role": "user", "text": f"Q{turn}"}, reply):
            yield json.dumps({"time": "2026-01-01T00:00:00Z", "type": "item", "turn": turn, "item": item}) + "\n"

    (project(palisade) / "sessions").mkdir(parents=True)
    log = '{"format":"palisade-session","version":1}\n' + "".join(line for turn in range(1, 5001) for line in lines(turn))
    (project(palisade) / "sessions/long.jsonl").write_text(log)
    (project(palisade) / "sessions/newer.jsonl").write_text('{"format":"palisade-session","version":2}\n')
    texts, query = [], ""
    while True:
        page = server.owner.http.get(f"/api/sessions/long/history?limit=1000{query}").json()
        texts[:0] = [event.get("prompt") or event["text"] for event in page["events"] if event["type"] != "turn_finished"]
        query = f"&before={page['events'][0]['seq']}"
        if not page["more"]:
            break
    assert texts == [f"{side}{turn}" for turn in range(1, 5001) for side in "QA"]
    assert {row["id"]: row["turns"] for row in server.owner.get("/api/sessions")} == {"long": 5000, "newer": 0}
    assert "needs a newer Palisade" in server.owner.get("/api/sessions/newer/history", 409)["error"]["message"]


def test_one_stream_also_says_which_lists_have_changed(palisade, server):
    with server.owner.events("/api/events") as changes:
        assert next(changes) == {"type": "changed", "topics": ["sessions", "approvals", "tasks", "inbox"]}
        palisade.done("run", "From a terminal.")
        next(change for change in changes if "sessions" in change["topics"])
    (session,) = server.owner.get("/api/sessions")
    with server.owner.events(f"/api/sessions/{session['id']}/events?changes=true") as events:
        assert kinds(up_to(events, "turn_finished")) == ["changed", "turn_started", "reply", "turn_finished"]


def test_the_first_version_of_each_stored_format_opens(palisade):
    served = project(palisade) / "served/sample"
    served.mkdir(parents=True)
    (project(palisade) / "sessions").mkdir()
    (project(palisade) / "sessions/sample.jsonl").write_text('{"format":"palisade-session","version":1}\n')
    shutil.copy(SAMPLES / "serve-users-1.json", project(palisade) / "users.json")
    shutil.copy(SAMPLES / "serve-session-1.json", served / "session.json")
    shutil.copy(SAMPLES / "serve-events-1.jsonl", served / "events.jsonl")
    with Served(palisade) as server:
        ann = server.client("the sample's token")
        assert [(row["user"], row["roles"], row["terms"]["mode"]) for row in ann.get("/api/sessions")] == [("ann", ["read"], "ask")]
        assert kinds(ann.history("sample")) == ["mode_changed", "turn_started", "reply", "turn_finished", "prompt_ended"]
    (project(palisade) / "users.json").write_text('{"version": 2}')
    assert "needs a newer Palisade" in palisade.run("serve", "--port", "0").stderr
