"""The OpenAPI document, and the routes for settings, plugins, costs and the audit log."""

import gzip
import json
import os
from urllib.parse import quote

import pytest
from fixtures import configure
from harness import ROOT
from openapi_spec_validator import validate
from served import DOCUMENT, Served


@pytest.fixture
def server(palisade):
    with Served(palisade) as server:
        yield server


def named(rows, name):
    (row,) = (row for row in rows if row["name"] == name)
    return row


def test_the_openapi_document_is_valid_and_is_the_one_in_the_docs(server):
    """With UPDATE_OPENAPI set, it writes that one."""
    validate(server.contract.document)
    if "UPDATE_OPENAPI" in os.environ:
        DOCUMENT.write_text(json.dumps(server.contract.document, indent=1) + "\n")
    assert server.contract.document == json.loads(DOCUMENT.read_text())


def test_a_changed_default_model_and_a_stored_key_reach_the_next_session(palisade, model, server):
    owner, key = server.owner, "a-key-for-the-scripted-model"
    palisade.secrets.add(key)
    assert named(owner.get("/api/models"), "openai-compatible/scripted")["used_as"] == ["main"]
    provider = named(owner.get("/api/providers"), "openai-compatible")
    assert (provider["default"], provider["has_key"]) == (True, False)
    route = f"/api/keys/{quote(provider['address'], safe='')}"
    palisade.seen.append(owner.put(route, {"value": key})["message"])
    assert owner.get("/api/keys") == [{"name": provider["address"], "source": "file", "origin": None}]
    assert named(owner.get("/api/providers"), "openai-compatible")["has_key"]

    owner.put("/api/settings/model", {"value": "other"})
    owner.turn(owner.session(), "Go.")
    assert model.asked[0].body["model"] == named(owner.get("/api/settings"), "model")["value"] == "other"
    owner.delete(route)
    owner.delete("/api/settings/retries")
    assert (owner.get("/api/keys"), "retries" in (palisade.home / "config.toml").read_text()) == ([], False)


def test_a_users_text_is_never_a_flag_and_bad_settings_change_nothing(palisade, server):
    before, owner = (palisade.home / "config.toml").read_text(), server.owner
    for name, value in [("retries", "many"), ("--help", "x"), ("model", "a\0"), ("model", "x" * 70_000)]:
        owner.put(f"/api/settings/{name}", {"value": value}, 400)
    for route in ("plugins/--help/enable", "skills/--help/disable", "mcp-servers/--help/enable", "automations/--help/run"):
        owner.post(f"/api/{route}", status=400)
    assert (palisade.home / "config.toml").read_text() == before
    owner.put("/api/settings/extra_prompt", {"value": "--help"})
    assert named(owner.get("/api/settings"), "extra_prompt")["value"] == "--help"


def test_plugins_and_skills_are_switched_and_their_grants_changed(palisade, server):
    skill = "---\nname: deploy\ndescription: Deploys.\nmetadata:\n  hosts: deploy.example.com\n---\nDeploy.\n"
    palisade.write("deploy/SKILL.md", skill)
    (palisade.base / "keeper.wasm").write_bytes(gzip.decompress((ROOT / "tests/plugins/built/keeper.wasm.gz").read_bytes()))
    palisade.done("plugin", "install", "--yes", palisade.base / "keeper.wasm")
    palisade.done("skill", "install", "--yes", "./deploy")
    for kind, name in [("plugin", "keeper"), ("skill", "deploy")]:
        owner, route = server.owner, f"/api/{kind}s"
        before = named(owner.get(route), name)
        assert before == named(json.loads(palisade.done(kind, "list", "--json")), name)
        *rest, last = before["granted"]
        owner.post(f"{route}/{name}/revoke", {"permissions": [last]})
        owner.post(f"{route}/{name}/disable")
        assert [named(owner.get(route), name)[key] for key in ("granted", "enabled")] == [rest, False]
        owner.post(f"{route}/{name}/grant", {"permissions": ["host:other.example"]}, 400)
        owner.post(f"{route}/{name}/grant", {"permissions": [last]})
        owner.post(f"{route}/{name}/enable")
        assert named(owner.get(route), name) == before


def test_mcp_servers_are_added_switched_and_removed(palisade, server):
    owner, new = server.owner, {"name": "local", "command": ["program", "--host=x"], "env": {"LEVEL": "2"}, "hosts": ["example.com"]}
    for bad in ({"env": {"API_KEY": "plain"}}, {"url": "https://example.com"}, {"files": "all"}):
        owner.post("/api/mcp-servers", {**new, **bad}, 400)
    owner.post("/api/mcp-servers", new)
    stored = json.loads((palisade.home / "mcp.json").read_text())["mcpServers"]
    assert stored == {"local": {"command": "program", "args": ["--host=x"], "env": {"LEVEL": "2"}, "grants": {"hosts": ["example.com"]}}}
    for verb in ("disable", "enable"):
        owner.post(f"/api/mcp-servers/local/{verb}")
        assert [row["state"] for row in owner.get("/api/mcp-servers")] == [f"{verb}d"]
    owner.delete("/api/mcp-servers/local")
    assert owner.get("/api/mcp-servers") == []


def test_costs_are_summed_by_day_model_and_session(palisade, server):
    configure(palisade, "[prices.scripted]\ninput = 10000\noutput = 0\n[prices.other]\ninput = 40000\noutput = 0")
    palisade.done("run", "From a terminal.")
    (older,) = (palisade.home / "data").rglob("sessions/*.jsonl")
    session = server.owner.session(model="other")
    day = server.owner.turn(session, "Go.")[-1]["time"][:10]
    costs = server.owner.get("/api/costs")
    shares = {part: [(row["name"], row["usage"]["cost_usd"]) for row in costs[part]] for part in ("models", "sessions")}
    assert shares == {
        "models": [("openai-compatible/other", 4), ("openai-compatible/scripted", 1)],
        "sessions": [(session, 4), (older.stem, 1)],
    }
    assert (costs["total"]["cost_usd"], costs["days"][-1]["name"]) == (5, day)
    server.owner.get("/api/costs?days=0", 400)


def test_the_audit_log_comes_in_pages_by_time_and_shows_tampering(palisade, server):
    owner = server.owner
    for name in "abc":
        server.user(name, "read").post("/api/auth/logout", status=400)
    page = owner.get("/api/audit?limit=2")
    stored = [json.loads(line) for line in palisade.done("audit", "show", "--json").splitlines()]
    records = page["records"]
    while page["next"]:
        page = owner.get(f"/api/audit?limit=2&before={page['next']}")
        records += page["records"]
    assert sorted(records, key=lambda record: record["time"]) == sorted(stored, key=lambda record: record["time"])
    assert [record.get("user") for record in records] == ["owner", "c", None, "b", None, "a", None, None]
    owner.get("/api/audit?before=x", 400)

    assert owner.get("/api/audit/verification") == {"whole": True, "chains": 5, "problems": []}
    (log,) = (log for log in (palisade.home / "data/audit").iterdir() if "adding the user b" in log.read_text())
    log.write_text(log.read_text().replace("user b", "user d"))
    verdict = owner.get("/api/audit/verification")
    assert (verdict["whole"], [str(log) in problem for problem in verdict["problems"]]) == (False, [True])
