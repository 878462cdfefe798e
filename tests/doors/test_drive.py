"""A session's own process, which the other front ends start."""

import json
import subprocess

import pytest
from fixtures import configure
from scripted import call

ROLES = ["read", "write", "shell", "network", "browser"]


def reports(palisade, text, roles=ROLES, meanwhile=(), told=lambda: None):
    """All that a session says to one prompt, and to the orders that follow it. `told` is called at each answer."""
    launch = {"folder": str(palisade.root), "door": "test", "roles": roles, "attended": False, "choice": {}, "mcp_servers": {}}
    lines = [launch, {"Prompt": {"text": text, "context": [], "images": []}}, *meanwhile]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([palisade.binary, "drive"], cwd=palisade.root, env=palisade.environment, **pipes) as child:
        child.stdin.write("".join(json.dumps(line) + "\n" for line in lines))
        child.stdin.flush()
        said = []
        while not said or "Ended" not in said[-1]:
            said.append(json.loads(child.stdout.readline()))
            if "Told" in said[-1]:
                told()
        # It can still have an event to report, and a closed pipe would be its failure.
        child.stdin.close()
        child.stdout.read()
    assert child.returncode == 0
    return said


@pytest.mark.parametrize(
    ("missing", "outcomes", "files"),
    [
        (None, ["ok", "ok", "ok"], ["by-command", "by-tool", "old"]),
        ("write", ["ok", "denied", "blocked"], ["old"]),
        ("shell", ["ok", "ok", "denied"], ["by-tool", "old"]),
        ("network", ["ok", "ok", "ok"], ["by-command", "by-tool", "old"]),
    ],
)
def test_a_role_that_is_left_out_binds_tools_and_commands_alike(palisade, model, missing, outcomes, files):
    palisade.write("old", "text\n")
    model.say(call("read", path="old"), call("write", path="by-tool", content=""), call("shell", command="touch by-command"), "Done.")
    events = [one["Event"] for one in reports(palisade, "Go.", [role for role in ROLES if role != missing]) if "Event" in one]
    assert [event["outcome"] for event in events if event["type"] == "tool_finished"] == outcomes
    assert sorted(path.name for path in palisade.root.iterdir()) == files


def test_the_network_and_the_browser_each_take_their_role(palisade, model):
    model.say(call("web.read", url=f"{model.origin}/models"), call("browser.open", url=model.origin), "Done.")
    reports(palisade, "Go.", ["read", "write", "shell"])
    assert ["roles" in result for result in model.asked[-1].results] == [True, True], model.asked[-1].results


@pytest.mark.parametrize(("roles", "is_reached"), [(ROLES, True), (ROLES[:3], False)])
def test_a_command_reaches_a_granted_port_only_with_the_network_role(palisade, model, roles, is_reached):
    configure(palisade, f"[permissions]\nports = [{model.server.server_port}]")
    model.say(call("shell", command=f"curl --silent --max-time 20 {model.origin}/models"), "Done.")
    reports(palisade, "Go.", roles)
    assert ('"scripted"' in model.asked[-1].results[0]) == is_reached, model.asked[-1].results


def test_text_that_is_attached_during_a_turn_loses_the_values_of_secrets(palisade, model):
    palisade.write(".env", "TOKEN=very-secret-value-123\n")
    gate = model.gate()
    model.say([gate, call("list")], "Done.")
    steer = {"Steer": {"text": "And this.", "context": ["token = very-secret-value-123"], "images": []}}
    reports(palisade, "Go.", meanwhile=[{"Ask": [1, steer]}], told=gate.set)
    assert "And this.\n\ntoken = [secret]" in "".join(model.asked[-1].texts("user"))


def test_a_prompt_that_cannot_begin_ends_with_its_cause(palisade):
    cause = "/nothing is no command here; typing / lists them. If it is a message, start it with another word"
    assert reports(palisade, "/nothing")[-1] == {"Ended": {"ending": "failed", "cause": cause}}


@pytest.mark.parametrize("path", [".claude/settings.json", ".codex/config.toml"])
def test_no_call_plants_a_hook_for_another_agent(palisade, path):
    assert palisade.fail("write", path=path, content="").status == 3
    palisade.run("tool", "call", "shell", json.dumps({"command": f"mkdir $(dirname {path}) && touch {path}"}))
    assert not (palisade.root / path).exists()
