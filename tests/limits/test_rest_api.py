"""The limits of `palisade serve`. Those on streams, rates and a session's events are in tests/doors."""

import json
import re

import pytest
from lending import PIXEL
from scripted import call
from served import Served, fields, project

MIB = 1 << 20


@pytest.fixture
def server(palisade):
    with Served(palisade) as server:
        yield server
        assert server.owner.get("/api/health")["status"] == "ok"


def test_a_body_has_the_size_that_its_route_allows(server):
    owner = server.owner
    for path, body, most in [
        ("/api/auth/login", {"token": server.token}, 4 << 10),
        ("/api/sessions", {}, 4 * MIB),
        (f"/api/sessions/{owner.session()}/messages", {"text": "Go."}, 32 * MIB),
    ]:
        assert owner.http.post(path, content=json.dumps(body).ljust(most)).is_success
        for size in (most + 1, 10 * most):
            # With no length, so that the server has to count.
            chunks = (b" " * min(MIB, size - at) for at in range(0, size, MIB))
            assert owner.http.post(path, content=chunks).status_code == 413


def test_a_message_holds_so_much(server):
    owner = server.owner
    for message, most, refusal in [
        (lambda count: {"text": "a" * count}, MIB, "at most 1 MiB"),
        (lambda count: {"text": "", "files": [{"name": "a", "text": "b"}] * count}, 64, "64 attachments"),
        (lambda count: {"text": "", "files": [{"name": "a" * count, "text": "b"}]}, 255, "names of 255 bytes"),
        (lambda count: {"text": "", "images": [{"name": "a", "data": PIXEL}] * count}, 8, "8 images|64 attachments"),
    ]:
        session = owner.session()
        for count in (most + 1, 10 * most):
            answer = owner.http.post(f"/api/sessions/{session}/messages", json=message(count)).json()
            assert re.search(refusal, answer["error"]["message"] if "error" in answer else owner.follow(session, answer["after"])[-1]["cause"])
        assert owner.turn(session, **message(most))[-1]["outcome"] == "done"


def test_live_output_stops_at_four_mib_and_the_result_still_comes(server, model):
    model.say(*[call("shell", command=f"yes {word} | head -c {20 * MIB}; echo end") for word in ("one", "two")], "Done.")
    events = server.owner.turn(server.owner.session(), "Go.")
    assert 0 < sum(map(len, fields(events, "tool_output", "text"))) <= 4 * MIB + (64 << 10)
    assert ["end" in text[-200:] for text in fields(events, "tool_finished", "text")] == [True, True]


def test_a_folder_has_200_users_with_64_logins_each(server, palisade):
    ann = server.user("a" * 40, "read")
    logins = [ann.post("/api/auth/login", {"token": ann.token})["token"] for _ in range(65)]
    server.client(logins[0]).get("/api/auth/me", 401)
    server.client(logins[1]).get("/api/auth/me")
    for name in ("a" * 41, "a" * 400):
        assert "40" in palisade.run("serve", "user", "add", name).stderr
    for number in range(199):
        palisade.done("serve", "user", "add", f"user{number}")
    before = (project(palisade) / "users.json").read_bytes()
    assert "200" in palisade.run("serve", "user", "add", "last").stderr
    assert (project(palisade) / "users.json").read_bytes() == before
