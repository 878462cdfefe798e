"""`/api/computer`, and the desktop in the server's sessions."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from desk import BLACK, RED, Desk, Picture, audited, turn_on
from scripted import call, until
from served import Served, fields

EVERY_OTHER_ROLE = "read,write,shell,network,browser"
PASSWORD = "correct-horse-battery"


@pytest.fixture
def desk(tmp_path):
    with Desk(tmp_path, "900x800x24") as desk:
        yield desk


@pytest.fixture
def server(palisade):
    with Served(palisade) as server:
        yield server


def test_the_routes_see_and_drive_a_window_in_the_screens_own_pixels(palisade, desk, server):
    page, ann = desk.terminal(place="+600+660"), server.user("ann", "desktop")
    assert "the desktop is off" in ann.get("/api/computer/screenshot", 403)["error"]["message"]
    turn_on(palisade, desk)
    # It must be in no log and no file.
    palisade.secrets.add(PASSWORD)

    shot = ann.get("/api/computer/screenshot")
    whole = Picture(base64.b64decode(shot["data"]))
    assert whole.size == (shot["width"], shot["height"]) == (900, 800)
    assert [whole.at(599, 780), whole.at(600, 780)] == [BLACK, RED]
    part = Picture(base64.b64decode(ann.post("/api/computer/screenshot", {"area": [599, 780, 2, 1]})["data"]))
    assert [part.size, part.at(0, 0), part.at(1, 0)] == [(2, 1), BLACK, RED]
    ann.post("/api/computer/mouse/move", {"x": 899, "y": 799}, 204)
    assert desk.pointer() == (899, 799)
    server.owner.post("/api/computer/mouse/click", {"x": 700, "y": 780}, 204)
    ann.post("/api/computer/keyboard/type", {"text": PASSWORD}, 204)
    ann.post("/api/computer/keyboard/press", {"keys": "ctrl+a enter"}, 204)
    page.shows(f"{PASSWORD}\x01\n")

    inputs = ["clicking left 1× at (700, 780)", "typing a text of length 21", "pressing ctrl+a enter"]
    actions = ["look", "look", {"input": "moving the mouse to (899, 799)"}, *({"input": f'{one} in the window "Page"'} for one in inputs)]
    assert sorted(map(str, audited(palisade))) == sorted(str((action, True, "the user's approval")) for action in actions)
    records = map(json.loads, palisade.done("audit", "show", "--json").splitlines())
    assert ("ann", {"request": "POST /api/computer/keyboard/type"}) in [(record.get("user"), record["action"]) for record in records]


def test_requests_at_once_do_not_mix_their_keys(palisade, desk, server):
    turn_on(palisade, desk)
    page, texts = desk.terminal(), ["aé中" * 40, "BÖ文" * 40]
    desk.point(200, 150)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda text: server.owner.post("/api/computer/keyboard/type", {"text": text}, 204), texts))
    until(lambda: len(page.text()) >= 240)
    assert page.text() in (texts[0] + texts[1], texts[1] + texts[0])


def test_each_kind_of_refusal_has_its_status(palisade, desk):
    turn_on(palisade, desk)
    policy = palisade.base / "policy.toml"
    policy.write_text("version = 1\n")
    palisade.environment["PALISADE_EXTRA_POLICY"] = str(policy)
    with Served(palisade) as server:

        def cause(client, route, body, status):
            return client.post(f"/api/computer/{route}", body, status)["error"]["message"]

        owner, place = server.owner, {"x": 1, "y": 1}
        assert "lacks: desktop" in cause(server.user("bob", EVERY_OTHER_ROLE), "mouse/move", place, 403)
        assert "x from 0 to 899" in cause(owner, "mouse/move", {"x": 900, "y": 1}, 400)
        assert "missing field `y`" in cause(owner, "mouse/click", {"x": 1}, 400)
        assert "no key `nope`" in cause(owner, "keyboard/press", {"keys": "nope"}, 400)
        assert "1 to 2000" in cause(owner, "keyboard/type", {"text": "x" * 100_000}, 400)
        policy.write_text("version = 1\nallow.desktop = false\n")
        assert "allow.desktop" in cause(owner, "mouse/move", place, 403)
        assert desk.pointer() == (450, 400)
        policy.write_text("version = 1\n")
        owner.post("/api/computer/mouse/move", place, 204)
        config = palisade.home / "config.toml"
        config.write_text(config.read_text().replace(f'"{desk.name}"', '"nonsense"'))
        assert "Cannot open the display" in cause(owner, "mouse/move", place, 409)


def test_a_session_needs_the_role_and_only_the_owner_approves_its_input(palisade, model, desk, server):
    turn_on(palisade, desk)
    page = desk.terminal()
    desk.point(200, 150)
    model.say(call("desktop.type", text="hello\n"), "Done.")
    bob, ann = server.user("bob", EVERY_OTHER_ROLE), server.user("ann", f"{EVERY_OTHER_ROLE},desktop")
    assert fields(bob.turn(bob.session(), "Type."), "tool_finished", "outcome") == ["failed"]
    assert "- desktop." not in model.asked[0].texts("system")[0]

    session = ann.session()
    after = ann.send(session, "Type.")
    (approval,) = until(lambda: ann.get("/api/approvals"))
    assert (approval["text"], approval["can_last"]) == ('typing "hello\\n" in the window "Page"', False)
    ann.post(f"/api/approvals/{approval['id']}", {"answer": "once"}, 403)
    server.owner.post(f"/api/approvals/{approval['id']}", {"answer": "once"})
    assert fields(ann.follow(session, after), "tool_finished", "outcome") == ["ok"]
    page.shows("hello\n")
