"""A team's queue on a real nats-server, and `palisade worker`."""

import asyncio
import base64
import binascii
import contextlib
import json
import signal

import nats
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from fixtures import configure
from harness import ROOT, servers
from queued import (
    Team,
    add,
    commit,
    done,
    ended,
    events,
    left_behind,
    obey,
    prompt_of,
    reaches,
    shell,
    show,
    tasks,
)
from scripted import call, until

ASKING = 'permissions.ask_commands = ["touch *"]\n'


@pytest.fixture
def team(palisade):
    commit(palisade, **{"a.txt": "one\n"})
    with contextlib.closing(Team(palisade, settings="lease_s = 2")) as team:
        yield team


def on_server(team, work):
    """As any other client of the server can."""

    async def run():
        client = await nats.connect(team.server.url)
        try:
            return await work(client.jetstream())
        finally:
            await client.close()

    return asyncio.run(run())


def publish(team, name, record):
    content = json.dumps(record, separators=(",", ":")).encode()
    on_server(team, lambda stream: stream.publish(f"palisade.default.tasks.{name}", content))


def stored(team, task):
    message = on_server(team, lambda stream: stream.get_last_msg("palisade_default_tasks", f"palisade.default.tasks.{task}"))
    return json.loads(message.data)


def test_a_task_goes_on_at_another_worker_with_a_diff_larger_than_a_message(palisade, model, team):
    obey(model, start=[shell("seq 400000 >big.txt")], more=[shell("tail -n 1 big.txt >>a.txt")])
    first, second = team.worker("first").start(), team.worker("second")
    task = done(palisade, "start")
    assert first.stop() == 0
    second.start()
    palisade.done("task", "continue", task, "more")
    shown = ended(palisade, task)
    assert (shown["state"], shown["worker"], shown["diff_bytes"] > 3_000_000) == ("done", "second", True)
    assert [text.split()[-1] for text in model.asked[-1].texts("user")] == ["start", "more"]
    assert [event["prompt"] for event in events(palisade, task) if event["type"] == "turn_started"] == ["start", "more"]

    palisade.done("task", "apply", task)
    assert (palisade.root / "a.txt").read_text() == "one\n400000\n"
    assert (palisade.root / "big.txt").read_text() == "".join(f"{n}\n" for n in range(1, 400001))
    assert "--again" in first.run("task", "apply", task).stderr
    assert (second.git("status", "--short"), left_behind(first), left_behind(second)) == ("", [], [])
    palisade.done("task", "delete", task)
    for kind in ("tasks", "parts"):
        assert on_server(team, lambda stream, kind=kind: stream.stream_info(f"palisade_default_{kind}")).state.messages == 0


def test_priorities_cancel_and_a_worker_that_hands_its_task_back(palisade, model, team):
    obey(model, held=[[model.gate(), "Done."]])
    added = [add(palisade, name, "--priority", name) for name in ("background", "scheduled", "user")]
    worker = team.worker("only", "--slots", "1").start()
    palisade.done("task", "wait", *added)
    assert [prompt_of(asked)[0].split()[-1] for asked in model.asked] == ["user", "scheduled", "background"]

    task = add(palisade, "held")
    until(lambda: len(model.asked) == 4)
    assert "tasks are running" in worker.run("clear", "cache").stderr
    assert worker.stop() == 0
    assert [show(palisade, task)[field] for field in ("state", "attempts")] == ["queued", 0]
    worker.start()
    until(lambda: len(model.asked) == 5)
    palisade.done("task", "cancel", task)
    assert ended(palisade, task)["state"] == "cancelled"


def test_a_worker_that_seemed_dead_cannot_commit_its_result(palisade, model, team):
    gate, names = model.gate(), iter(["late.txt", "kept.txt"])
    obey(model, go=[lambda _: call("write", path=next(names), content="x"), [gate, "Done."]])
    sleeper = team.worker("sleeper").start()
    task = add(palisade, "go")
    until(lambda: len(model.asked) == 2)
    sleeper.process.send_signal(signal.SIGSTOP)
    gate.set()
    team.worker("awake").start()
    result = ended(palisade, task)
    assert (result["worker"], result["attempts"], [file["path"] for file in result["files"]]) == ("awake", 2, ["kept.txt"])
    sleeper.process.send_signal(signal.SIGCONT)
    until(lambda: not left_behind(sleeper))
    assert sleeper.stop() == 0
    assert show(palisade, task) == result


def test_a_task_runs_under_its_workers_policy_and_can_only_narrow_it(palisade, model, team):
    obey(model, writes=[call("write", path="b.txt", content="x")], asks=[shell("touch b.txt")])

    def result(*words):
        assert ended(palisade, add(palisade, *words))["files"] == []
        return model.asked[-1].results[0]

    strict = team.worker("strict", "--profile", "restricted").start()
    assert "restricted" in result("writes", "--profile", "trusted")
    strict.stop()
    usual = team.worker("usual", config=ASKING).start()
    assert "restricted" in result("writes", "--profile", "restricted")
    assert "started without --take-answers" in result("asks")
    assert "queue.models does not list" in ended(palisade, add(palisade, "Go", "--model", "other"))["cause"]
    usual.stop()

    team.worker("open", "--take-answers", config=ASKING).start()
    task = add(palisade, "asks")
    reaches(palisade, task, "waiting")
    palisade.done("task", "approve", task)
    assert [file["path"] for file in ended(palisade, task)["files"]] == ["b.txt"]
    limited = palisade.run("task", "add", "Go", "--spending-limit", "1")
    assert (limited.status, "cannot be held to --spending-limit" in limited.stderr) == (3, True)


def test_a_worker_fetches_a_commit_that_it_lacks_once_its_config_allows_that(palisade, team):
    worker = team.worker("behind")
    configure(palisade, f'projects."{palisade.root}" = "app"')
    configure(worker, 'name = "app"')
    worker.start()
    commit(palisade, **{"later.txt": "x\n"})
    task = add(palisade, "Go")
    shown = ended(palisade, task)
    assert (shown["state"], shown["cause"].split(";")[0]) == ("failed", f"this clone has no commit {shown['base']}")
    configure(worker, f'[permissions]\nremotes = ["{palisade.root}/.git"]')
    palisade.done("task", "continue", task, "now")
    assert (ended(palisade, task)["cause"], worker.git("rev-parse", "origin/main").strip()) == (None, shown["base"])


def test_what_the_server_holds_is_not_trusted(palisade, model, team):
    obey(model, writes=[call("write", path="b.txt", content="x")])
    task = add(palisade, "writes")
    good = stored(team, task)
    forged = {
        "0000000001": {"base": "--output=x"},
        "0000000002": {"folder": "../.."},
        "0000000003": {"id": "../../../x"},
        "0000000004": {"id": task},
    }
    for name, fields in forged.items():
        publish(team, name, {**good, "task": {**good["task"], "id": name, **fields}})
    publish(team, "0000000005", {"version": 2})
    # It fits in a message only until a worker adds its claim.
    brimful = {**good, "task": {**good["task"], "id": "0000000006"}, "unheard": ""}
    compact = len(json.dumps(brimful, separators=(",", ":")))
    publish(team, "0000000006", {**brimful, "unheard": "a" * (2**20 - compact)})
    terminal = {"flags": ["--profile=trusted"], "policy": None, "variables": {}, "inherited": []}
    publish(team, task, {**good, "terminal": terminal, "task": {**good["task"], "choice": {"profile": "trusted"}}})
    sample = json.loads((ROOT / "tests/samples/queue-1.jsonl").read_text().splitlines()[-1])["record"]
    publish(team, sample["task"]["id"], sample)

    worker = team.worker("wary", config='profile = "restricted"\n').start()
    assert (ended(palisade, task)["files"], len(model.asked)) == ([], 2)
    assert {one["id"] for one in tasks(palisade)} == {task, sample["task"]["id"], "0000000006"}
    assert worker.log.read_text().count("cannot be used") == 5
    assert worker.log.read_text().count("The task 0000000006 is passed over") == 1
    assert "needs a newer Palisade" in palisade.run("task", "show", "0000000005").stderr


def test_the_admin_policy_can_forbid_it_even_while_a_worker_runs(palisade, team):
    policy = palisade.base / "policy.toml"
    policy.write_text("version = 1\n")
    worker = team.worker("ruled")
    worker.environment["PALISADE_EXTRA_POLICY"] = palisade.environment["PALISADE_EXTRA_POLICY"] = str(policy)
    worker.start()
    assert "cannot be held to PALISADE_EXTRA_POLICY" in palisade.run("task", "add", "Go").stderr
    policy.write_text("version = 1\n[allow]\nteam_queue = false\n")
    assert worker.process.wait(60) == 3
    refused = palisade.run("task", "list")
    assert (refused.status, "allow.team_queue" in refused.stderr) == (3, True)


@pytest.mark.parametrize(
    ("flags", "settings"), [(["--user", "ann", "--pass"], 'user = "ann"\npassword_from = "nats"'), (["--auth"], 'token_from = "nats"')]
)
def test_a_login_comes_from_a_secret_and_goes_over_tls(palisade, flags, settings):
    secret = "the-servers-own-secret"
    palisade.secrets.add(secret)
    with servers.folder() as keys:
        tls = ["--tlsverify", "--tlscert", keys / "server.crt", "--tlskey", keys / "server.key", "--tlscacert", keys / "ca.crt"]
        identity = f'client_certificate = "{keys}/client.crt"\nclient_key = "{keys}/client.key"'
        with contextlib.closing(Team(palisade, *tls, *flags, secret, settings=f"{settings}\n{identity}")):
            config = palisade.home / "config.toml"
            config.write_text(config.read_text().replace("nats://", "tls://"))
            assert "`palisade secret set nats` stores one" in palisade.run("task", "list").stderr
            palisade.done("secret", "set", "nats", "--file", stdin="another-secret")
            assert "certificate" in palisade.run("task", "list").stderr
            configure(palisade, f'ca = "{keys}/ca.crt"')
            assert "check the login under [queue]" in palisade.run("task", "list").stderr
            palisade.done("secret", "set", "nats", "--file", stdin=secret)
            assert tasks(palisade) == []
            (keys / "ca.crt").write_text((keys / "ca.crt").read_text(), encoding="utf-8-sig")
            assert "ca.crt starts with a byte order mark" in palisade.run("task", "list").stderr


def signed(issuer, subject, claims):
    """A NATS JWT."""
    body = {"jti": "0", "iat": 1, "iss": issuer.public, "sub": subject.public, "nats": {**claims, "version": 2}}

    def encoded(data):
        return base64.urlsafe_b64encode(data).decode().rstrip("=")

    text = ".".join(encoded(json.dumps(part).encode()) for part in ({"typ": "JWT", "alg": "ed25519-nkey"}, body))
    return f"{text}.{encoded(issuer.key.sign(text.encode()))}"


class Nkey:
    def __init__(self, letter):
        def encoded(data):
            return base64.b32encode(data + binascii.crc_hqx(data, 0).to_bytes(2, "little")).decode().rstrip("=")

        self.key, kind = Ed25519PrivateKey.generate(), (ord(letter) - ord("A")) << 3
        self.public = encoded(bytes([kind]) + self.key.public_key().public_bytes_raw())
        self.seed = encoded(bytes([0x90 | kind >> 5, (kind & 31) << 3]) + self.key.private_bytes_raw())


def test_a_creds_file_logs_in(palisade):
    operator, system, account, user = map(Nkey, "OAAU")
    free = dict.fromkeys(["subs", "data", "payload"], -1)
    limits = free | dict.fromkeys(["conn", "disk_storage", "streams"], -1) | {"wildcards": True}
    (palisade.base / "nats.conf").write_text(
        f'operator: "{signed(operator, operator, {"type": "operator"})}"\nsystem_account: {system.public}\nresolver: MEMORY\n'
        f'resolver_preload: {{\n{system.public}: "{signed(operator, system, {"type": "account"})}"\n'
        f'{account.public}: "{signed(operator, account, {"type": "account", "limits": limits})}"\n}}\n'
    )
    parts = {"NATS USER JWT": signed(account, user, {"type": "user", **free}), "USER NKEY SEED": user.seed}
    creds = "".join(f"-----BEGIN {name}-----\n{text}\n------END {name}------\n" for name, text in parts.items())
    palisade.secrets.add(user.seed)
    with contextlib.closing(Team(palisade, "-c", palisade.base / "nats.conf")):
        assert "check the login under [queue]" in palisade.run("task", "list").stderr
        configure(palisade, 'credentials_from = "nats"')
        palisade.done("secret", "set", "nats", "--file", stdin=creds.replace("\n", "\r\n"))
        assert tasks(palisade) == []


def test_settings_that_cannot_work_are_named(palisade):
    config = palisade.home / "config.toml"
    usual = config.read_text()
    for settings, status, cause in [
        ("", 2, "set `server` under [queue]"),
        ('server = "nats://ann:hidden@nats.invalid"', 2, "it must hold no login"),
        ('server = "nats://nats.invalid"\ntoken_from = "x"', 2, "must start with tls://"),
        ('server = "tls://nats.invalid"\nname = "a.>"', 2, "a queue's name has up to 64 letters"),
        ('server = "tls://nats.invalid"\nprojects."/nonexistent" = "app"', 2, "this folder has none"),
    ]:
        config.write_text(f"{usual}[queue]\n{settings}\n")
        ran = palisade.run("worker")
        assert (ran.status, cause in ran.stderr, "hidden" in ran.stderr) == (status, True, False), ran.stderr
    config.write_text(f'{usual}[queue]\nserver = "tls://nats.invalid"\n')
    assert palisade.run("task", "list", "--offline").status == 3
