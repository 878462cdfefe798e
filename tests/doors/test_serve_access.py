"""Who can reach the server, what each user can do there, and what is recorded of it."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess

import httpx
import pytest
from fixtures import configure, restrict
from harness.servers import folder
from scripted import PATIENCE_S, call, until
from served import Served, fields, project, up_to

EVERY_ROLE = "read,write,shell,network,browser"
PUBLIC = ("/api/health", "/api/auth/login")
OF_USERS = re.compile("/api/(health|auth|sessions|tasks|approvals|events|models|costs|recognize)")


@pytest.fixture
def server(palisade):
    with Served(palisade) as server:
        yield server


def operations(server):
    for route, item in server.contract.document["paths"].items():
        yield from ((method.upper(), re.sub("{.*?}", "x", route)) for method in item if method != "parameters")


def audited(palisade):
    records = map(json.loads, palisade.done("audit", "show", "--json").splitlines())
    return [(record["user"], record["action"]["request"], record["allowed"]) for record in records if record["tool"] == "serve"]


def test_every_route_needs_a_token_and_administration_needs_the_owners(palisade, server):
    stranger, ann = server.client(), server.user("ann", EVERY_ROLE)
    assert server.origin.startswith("http://127.0.0.1:")
    assert stranger.get("/api/health")["status"] == "ok"
    for method, path in operations(server):
        if path not in PUBLIC:
            stranger.request(method, f"{path}?token={server.token}", status=401)
    owners = [(method, path) for method, path in operations(server) if not OF_USERS.match(path)]
    for method, path in owners:
        ann.request(method, path, status=403)
    assert [record[1:] for record in audited(palisade) if record[0] == "ann"] == [(f"{method} {path}", False) for method, path in owners]


def test_a_login_sets_no_cookie_and_ends_at_logout_and_with_the_server(palisade, server):
    response = server.client().http.post("/api/auth/login", json={"token": server.token})
    assert "set-cookie" not in response.headers
    first = server.client(response.json()["token"])
    second = server.client(server.client().post("/api/auth/login", {"token": server.token})["token"])
    palisade.secrets.update([first.token, second.token])
    assert first.get("/api/auth/me") == {"name": "owner", "owner": True, "roles": [*EVERY_ROLE.split(","), "desktop"], "folder": str(palisade.root)}
    server.client().post("/api/auth/login", {"token": first.token}, 401)
    with first.events("/api/events") as changes:
        first.post("/api/auth/logout", status=204)
        assert fields(changes, "changed", "type")
    first.get("/api/auth/me", 401)
    second.get("/api/auth/me")
    old = server.token
    server.stop()
    server.start()
    for token in (old, second.token):
        server.client(token).get("/api/auth/me", 401)


def test_other_hosts_origins_large_bodies_and_floods_are_refused(palisade):
    configure(palisade, "[serve]\nrequests_per_minute = 20")
    with Served(palisade) as server:
        owner, ann = server.owner, server.user("ann", "read")
        for header, value, code in [("Host", "other.example", "unknown_host"), ("Origin", "http://127.0.0.1:1", "foreign_origin")]:
            assert owner.http.post("/api/sessions", headers={header: value}).json()["error"]["code"] == code
        for path, size in [("/api/auth/login", 4 << 10), ("/api/sessions", 4 << 20), ("/api/sessions/x/messages", 32 << 20)]:
            with socket.create_connection(("127.0.0.1", server.port), PATIENCE_S) as raw:
                head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {owner.token}\r\nContent-Length: {size + 1}\r\n\r\n"
                raw.sendall(head.encode())
                assert raw.recv(12) == b"HTTP/1.1 413"
        assert owner.http.post("/api/sessions", content="[" * 100_000).status_code == 400
        assert [owner.http.request(*asked).json()["error"]["code"] for asked in [("GET", "/api/x"), ("PUT", "/api/health")]] == ["not_found", "invalid"]

        for _ in range(10):
            server.client().post("/api/auth/login", {"token": "a wrong token"}, 401)
        until(lambda: owner.http.post("/api/auth/login", json={"token": "a wrong token"}).status_code == 429)
        limited = until(lambda: [response for response in [ann.http.get("/api/auth/me")] if response.status_code == 429])
        assert int(limited[0].headers["retry-after"]) > 0
        assert (owner.get("/api/sessions"), ann.http.get("/").status_code) == ([], 200)
    palisade.secrets.add("a wrong token")
    assert audited(palisade)[:10] == [(None, "POST /api/auth/login", False)] * 10


def test_with_a_certificate_it_speaks_only_https(palisade):
    with folder() as keys:
        for certificate, key, named in [("server.key", "server.key", "server.key"), ("server.crt", "client.key", "client.key")]:
            refused = palisade.run("serve", "--port", "0", "--certificate", keys / certificate, "--key", keys / key)
            assert (refused.status, f"cannot use {keys / named} for TLS" in refused.stderr) == (2, True)
        # As Windows saves them.
        for file, encoding in [(keys / "server.crt", "utf-8-sig"), (keys / "server.key", "utf-16")]:
            file.write_text(file.read_text(), encoding=encoding, newline="\r\n")
        with Served(palisade, "--certificate", keys / "server.crt", "--key", keys / "server.key", authority=keys / "ca.crt") as server:
            owner, plain = server.owner, f"http://127.0.0.1:{server.port}"
            assert server.origin == f"https://127.0.0.1:{server.port}"
            with pytest.raises(httpx.TransportError):
                owner.http.get(f"{plain}/api/health")
            assert fields(owner.turn(owner.session(), "Go."), "reply", "text") == ["Done."]
            assert [owner.http.get("/api/health", headers={"Origin": page}).status_code for page in (server.origin, plain)] == [200, 403]


def test_one_user_cannot_take_every_stream_and_a_closed_one_makes_room(server):
    def stream(client, sockets):
        raw = sockets.enter_context(socket.create_connection(("127.0.0.1", server.port), PATIENCE_S))
        raw.sendall(f"GET /api/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {client.token}\r\n\r\n".encode())
        return int(raw.recv(12)[-3:])

    ann = server.user("ann", "read")
    with contextlib.ExitStack() as owners:
        with contextlib.ExitStack() as anns:
            assert [stream(ann, anns) for _ in range(129)] == [200] * 128 + [429]
            assert [stream(server.owner, owners) for _ in range(257)] == [200] * 256 + [429]
            assert ann.get("/api/sessions") == []
        until(lambda: stream(ann, owners) == 200)


def test_a_models_name_cannot_read_the_owners_environment(palisade):
    palisade.environment["OWNERS"] = "the-owners-value"
    with Served(palisade) as server:
        ann, choice = server.user("ann", "read"), {"model": "${OWNERS}"}
        session = ann.session(model="other")
        for refusal in (
            ann.post("/api/sessions", choice, 400),
            ann.patch(f"/api/sessions/{session}", choice, 400),
            ann.post("/api/tasks", {"prompt": "Go.", "choice": choice}, 400),
            ann.post("/api/sessions", {"model": "x" * 257}, 400),
        ):
            assert refusal["error"]["message"] == "a model, an effort or a review has at most 256 bytes, and no `$`"
        records = server.owner.get("/api/audit")["records"]
        assert [record["action"]["choice"]["model"] for record in records if record["tool"] == "serve" and record["user"] == "ann"] == ["other"]


def test_no_token_is_written_to_a_file_that_sessions_can_read(palisade):
    def run(path, *words):
        with path.open("w") as output:
            command = [palisade.binary, "serve", *words]
            return subprocess.run(command, cwd=palisade.root, env=palisade.environment, stdout=output, timeout=PATIENCE_S, check=False).returncode

    for words in (["--port", "0"], ["user", "add", "ann"]):
        assert (run(palisade.root / "nohup.out", *words), (palisade.root / "nohup.out").read_text()) == (2, "")
    assert run(palisade.base / "token", "user", "add", "ann") == 0


def test_a_sessions_command_cannot_reach_the_server_or_its_files(palisade, model, server):
    attempts = {
        "port": f"exec 3<>/dev/tcp/127.0.0.1/{server.port}",
        "signal": f"kill -0 {server.process.pid}",
        "memory": f"cat /proc/{server.process.pid}/environ",
        "users": f"cat {project(palisade)}/users.json",
        "workspace": "ls",
    }
    model.say(call("shell", command="; ".join(f"({command}) >/dev/null 2>&1 && echo reached:{name}" for name, command in attempts.items())), "Done.")
    ann = server.user("ann", EVERY_ROLE)
    session = ann.session()
    needed = ann.follow(session, ann.send(session, "Go."), "approval_needed")[-1]
    assert needed["approval"]["text"] == f"connecting to port {server.port} on this machine"
    for answer, status in [("once", 403), ("reject", 204)]:
        ann.post(f"/api/approvals/{needed['approval']['id']}", {"answer": answer}, status)
    (result,) = fields(ann.follow(session, needed["seq"]), "tool_finished", "text")
    assert re.findall(r"reached:(\w+)", result) == ["workspace"]


def test_the_consoles_files_have_a_strict_policy_and_tags(server):
    http = server.client().http
    page = http.get("/")
    policy = page.headers["content-security-policy"]
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert "unsafe-inline" not in policy
    assert (page.headers["content-type"].split(";")[0], page.headers["x-content-type-options"]) == ("text/html", "nosniff")
    again = http.get("/index.html", headers={"If-None-Match": page.headers["etag"]})
    assert (again.status_code, again.content) == (304, b"")


def test_roles_bind_a_session_whoever_drives_it_and_users_see_their_own(palisade, model, server):
    ann, bob, owner = server.user("ann", "read"), server.user("bob", EVERY_ROLE), server.owner
    palisade.write("there", "text")
    model.say(*[[call("read", path="there"), call("write", path="a", content="x"), call("shell", command="touch b")], "Done."] * 2)
    session, owners = ann.session(), owner.session()
    for client in (ann, owner):
        outcomes = fields(client.turn(session, "Go."), "tool_finished", "outcome")
        assert [outcome == "ok" for outcome in outcomes] == [True, False, False]
    assert [file.name for file in palisade.root.iterdir()] == ["there"]
    assert fields(ann.history(session), "turn_started", "user") == ["ann", "owner"]

    assert [{row["id"] for row in client.get("/api/sessions")} for client in (ann, bob, owner)] == [{session}, set(), {session, owners}]
    assert [client.get("/api/costs")["total"]["input"] for client in (ann, bob)] == [400, 0]
    for method, path in operations(server):
        if path.startswith("/api/sessions/x"):
            body = {"text": "Go."} if method == "POST" else {} if method == "PATCH" else None
            bob.request(method, path.replace("/x", f"/{session}"), body, 404)

    # A name that is another session's id leads to neither the wrong one's opening nor its deletion.
    ann.patch(f"/api/sessions/{session}", {"name": owners})
    owner.delete(f"/api/sessions/{owners}")
    assert [row["id"] for row in owner.get("/api/sessions")] == [session]


def test_a_mention_an_undo_and_a_hook_are_held_to_the_roles_too(palisade, model):
    configure(palisade, '[hooks.check]\nwhen = "before_tool"\ntools = ["list"]\ncommand = "touch hooked"')
    palisade.write("there", "in-the-file")
    model.say(call("list"), "Done.")
    with Served(palisade) as server:
        for name, role, is_read in [("ann", "read", True), ("bob", "network", False)]:
            user = server.user(name, role)
            session = user.session()
            assert fields(user.turn(session, "See @there"), "tool_finished", "outcome")[-1] == "denied"
            assert ("in-the-file" in json.dumps(model.asked[-1].body)) == is_read
            assert user.turn(session, "/undo")[-1]["cause"] == "/undo takes the write role"
    assert [file.name for file in palisade.root.iterdir()] == ["there"]


def test_only_the_owner_allows_for_good_or_opens_a_secret_file(palisade, model):
    configure(palisade, '[permissions]\nask_commands = ["touch *"]')
    palisade.write(".env", "WORD=hidden-in-the-file\n")
    model.say(call("shell", command="touch a"), call("read", path=".env"), "Done.")
    with Served(palisade) as server:
        ann, bob = server.user("ann", EVERY_ROLE), server.user("bob", EVERY_ROLE)
        session = ann.session()
        with ann.events(f"/api/sessions/{session}/events?after={ann.send(session, 'Go.')}") as events:
            command = up_to(events, "approval_needed")[-1]["approval"]
            assert bob.get("/api/approvals") == []
            for client, answer, status in [(bob, "once", 404), (ann, "always", 403), (ann, "once", 204)]:
                client.post(f"/api/approvals/{command['id']}", {"answer": answer}, status)
            secret = up_to(events, "approval_needed")[-1]["approval"]
            assert (command["owner_only"], secret["owner_only"]) == (False, True)
            ann.post(f"/api/approvals/{secret['id']}", {"answer": "once"}, 403)
            server.owner.post(f"/api/approvals/{secret['id']}", {"answer": "once"}, 204)
            assert fields(up_to(events, "prompt_ended"), "tool_finished", "outcome") == ["ok"]
    answers = [(user, allowed) for user, request, allowed in audited(palisade) if "/api/approvals/" in request]
    assert answers == [("bob", False), ("ann", False), ("ann", True), ("ann", False), ("owner", True)]
    assert "(by ann) (from 127.0.0.1) (only the owner can allow that" in palisade.done("audit", "show")


def test_removing_a_user_ends_their_token_login_stream_and_turn(palisade, model, server):
    model.say(["Working.", model.gate()])
    ann = server.user("Ann", "read,write")
    login = server.client(ann.post("/api/auth/login", {"token": ann.token})["token"])
    assert [(row["name"], row["roles"]) for row in json.loads(palisade.done("serve", "user", "list", "--json"))] == [("ann", ["read", "write"])]
    session = login.session()
    with login.events(f"/api/sessions/{session}/events?after={login.send(session, 'Go.')}") as events:
        up_to(events, "text")
        palisade.done("serve", "user", "remove", "ann")
        assert list(events) == []
    for client in (ann, login):
        client.get("/api/sessions", 401)
    assert server.owner.follow(session, 0)[-1]["outcome"] == "interrupted"
    server.owner.post(f"/api/sessions/{session}/messages", {"text": "Go."}, 409)

    narrower = server.user("ann", "read")
    assert narrower.post(f"/api/sessions/{session}/messages", {"text": "Go."}, 403)["error"]["message"].endswith("lacks: write")
    for words in (["add", "ann"], ["add", "owner"], ["add", "a b"], ["add", "bob", "--roles", "root"], ["remove", "bob"]):
        assert palisade.run("serve", "user", *words).status == 2


def test_nothing_happens_unless_syslog_has_taken_its_record(palisade):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as syslog:
        syslog.bind(str(palisade.base / "log"))
        syslog.settimeout(PATIENCE_S)
        restrict(palisade, f'[audit]\nsyslog = "{palisade.base}/log"')
        with Served(palisade) as server:
            server.owner.put("/api/settings/retries", {"value": "3"})
            assert "serving the console" in syslog.recv(9000).decode()
            assert '"user":"owner","from":"127.0.0.1","action":{"request":"PUT /api/settings/retries"}' in syslog.recv(9000).decode()
            syslog.close()
            server.owner.put("/api/settings/retries", {"value": "4"}, 500)
    assert "retries = 3" in (palisade.home / "config.toml").read_text()


def test_the_policy_refuses_a_server_and_stops_a_running_one(palisade):
    restrict(palisade, "[allow]\nserve_remotely = false")
    refused = palisade.run("serve", "--port", "0", "--behind-proxy")
    assert (refused.status, "allow.serve_remotely" in refused.stderr) == (3, True)
    with Served(palisade) as server:
        assert palisade.run("serve", "--port", server.port).status == 2
        restrict(palisade, "[allow]\nserve = false")
        assert (server.process.wait(PATIENCE_S), "allow.serve" in server.errors()) == (3, True)
    assert palisade.run("serve", "--port", "0").status == 3


def test_open_logs_chromium_in_with_a_ticket_that_works_once(palisade):
    browser, opened = palisade.base / "bin/chromium", palisade.base / "opened"
    flags = f"--headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking --user-data-dir={palisade.base}/profile"
    flags += " --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --remote-debugging-port=0"
    browser.parent.mkdir()
    browser.write_text(f'#!/bin/sh\necho $$ "$@" > {opened}\nexec {shutil.which("chromium")} {flags} "$@"\n')
    browser.chmod(0o700)
    palisade.environment.update(PATH=f"{browser.parent}:{palisade.environment['PATH']}", DISPLAY="none")
    with Served(palisade, "--open") as server:
        group, argument = until(lambda: opened.exists() and opened.read_text()).split()
        try:
            assert until(lambda: audited(palisade)) == [("owner", "POST /api/auth/login", True)]
        finally:
            os.killpg(int(group), signal.SIGKILL)
        address, ticket = argument.split("#token=")
        assert address == f"--app={server.origin}/"
        server.client(ticket).get("/api/auth/me", 401)
        server.client().post("/api/auth/login", {"token": ticket}, 401)
