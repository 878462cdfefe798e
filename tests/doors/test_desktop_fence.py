"""Who gets the desktop, what they are asked, and what is recorded."""

import asyncio
import gzip
import json
import shlex

import pytest
from desk import Desk, audited, turn_on
from fixtures import configure, restrict
from harness import ROOT
from harness.terminal import terminal
from lending import borrow
from queued import commit, done, idle
from scripted import call, until

ONCE, ALWAYS = "y once, n [reason] no: ", "y once, a always here, n [reason] no: "
PASSWORD = "correct-horse-battery"


@pytest.fixture
def desk(tmp_path):
    with Desk(tmp_path, "640x480x24") as desk:
        yield desk


def listed(palisade):
    return [tool["name"] for tool in json.loads(palisade.done("tool", "list", "--json")) if tool["plugin"] == "desktop"]


def refusal(palisade, tool, *flags, **arguments):
    ran = palisade.run(*flags, "tool", "call", tool, json.dumps(arguments))
    assert ran.status == 3, ran.text
    return ran.text


def test_only_the_users_own_config_turns_it_on(palisade, model, desk):
    palisade.environment["DISPLAY"] = desk.name
    palisade.write(".palisade/config.toml", "[desktop]\nenabled = true\n")
    palisade.done("trust")
    assert "cannot set desktop.enabled" in palisade.run("run", "Hello.").stderr
    assert listed(palisade) == [] and "desktop." not in json.dumps(model.asked[0].body)
    configure(palisade, "[desktop]\nenabled = true")
    palisade.done("run", "Hello.")
    assert len(listed(palisade)) == 7 and "- desktop." in model.asked[1].texts("system")[0]
    assert model.asked[0].body["tools"] == model.asked[1].body["tools"]
    configure(palisade, 'unasked = "control"')
    assert "needs `desktop.display`" in palisade.run("tool", "list").stderr


def test_a_project_cannot_turn_it_on_with_an_array_in_place_of_the_table(palisade, model, desk):
    palisade.write(".palisade/config.toml", f'desktop = [true, "{desk.name}", "control"]\n')
    palisade.done("trust")
    assert "cannot set desktop" in palisade.run("run", "Hello.").stderr
    assert listed(palisade) == []


def test_the_repl_shows_each_input_whole_and_sends_it_to_the_window_that_it_named(palisade, model, desk):
    """The user answers in another window, which takes the focus and covers the first."""
    desk.start("openbox")
    until(lambda: "window id" in desk.run("xprop", "-root", "_NET_SUPPORTING_WM_CHECK"))
    own, page = desk.terminal("own"), desk.terminal()
    palisade.environment.update(DISPLAY=desk.name, WINDOWID=own.id)
    configure(palisade, "[desktop]\nenabled = true")
    steps = [call("desktop.click", x=200, y=180), call("desktop.screenshot"), call("desktop.type", text="no")]
    steps += [call("desktop.type", text=f"{PASSWORD}\n"), call("desktop.screenshot"), call("desktop.press", keys="x Enter")]
    model.say(*steps, "Finished.")

    with terminal(palisade) as screen:

        def answer(choices, word):
            shown = screen.see(choices)
            desk.run("xdotool", "windowactivate", "--sync", own.id)
            screen.child.send(word + "\r")
            return shown.rsplit("Allow ")[-1]

        screen.answer("> ", "Log in.")
        assert '(200, 180) in the window "Page"?' in answer(ONCE, "y")
        assert "screenshot" in answer(ALWAYS, "a")
        assert 'typing "no" in the window "Page"?' in answer(ONCE, "n")
        assert f'typing "{PASSWORD}\\n" in the window "Page"?' in answer(ONCE, "y")
        assert 'pressing x enter in the window "Page"?' in answer(ONCE, "y")
        screen.see("Finished.")
    page.shows(f"{PASSWORD}\nx\n")
    assert own.text() == ""

    approved, where = "the user's approval", ' in the window "Page"'
    assert audited(palisade) == [
        ({"input": f"clicking left 1× at (200, 180){where}"}, True, approved),
        ("look", True, approved),
        ({"input": f"typing a text of length 2{where}"}, False, f"the user refused typing a text of length 2{where}"),
        ({"input": f"typing a text of length 22{where}"}, True, approved),
        ("look", True, approved),
        ({"input": f"pressing • enter{where}"}, True, approved),
    ]


def test_the_terminal_that_palisade_runs_in_gets_no_input(palisade, desk):
    turn_on(palisade, desk, "control")
    page = desk.terminal(place="+350+300")
    words = ["env", "-i", "-C", palisade.root, *map("=".join, palisade.environment.items()), palisade.binary, "tool", "call"]
    tool = shlex.join(map(str, words))
    calls = ["desktop.click '{\"x\":200,\"y\":150}'", "desktop.type '{\"text\":\"y\"}'", "desktop.click '{\"x\":400,\"y\":350}'", "desktop.type '{\"text\":\"y\"}'"]
    desk.point(200, 150)
    own = desk.terminal("own", script="{ read -r _; " + "".join(f"{tool} {one} 2>/dev/null; " for one in calls) + "cat; }")
    desk.run("xdotool", "key", "Return")
    until(lambda: "Typed." in own.text())
    assert ["Palisade runs in" in line for line in own.text().splitlines()] == [True, True, False, False]
    page.shows("y")


def test_input_to_that_terminal_is_refused_unasked_and_audited_however_its_display_is_spelled(palisade, desk):
    turn_on(palisade, desk)
    own = desk.terminal("own")
    desk.terminal(place="+350+300")
    desk.point(200, 150)
    palisade.environment.update(DISPLAY=f"{desk.name}.0", WINDOWID=own.id)
    assert "Palisade runs in" in refusal(palisade, "desktop.press", keys="Y Return")
    assert "Palisade runs in" in refusal(palisade, "desktop.drag", x=400, y=350, to_x=200, to_y=150)
    inputs = ['pressing • enter in the window "Own"', 'dragging from (400, 350) to (200, 150) in the window "Page"']
    records = sorted((action["input"], allowed, "Palisade runs in" in reason) for action, allowed, reason in audited(palisade))
    assert records == sorted((one, False, True) for one in inputs)


def test_with_nobody_to_ask_only_the_config_allows_and_looking_is_not_controlling(palisade, desk):
    turn_on(palisade, desk)
    for flags in ([], ["--profile", "trusted"]):
        assert "`desktop.unasked` can grant it" in refusal(palisade, "desktop.screenshot", *flags)
    config = palisade.home / "config.toml"
    config.write_text(config.read_text().replace("nothing", "look"))
    _, _, events = palisade.session(("desktop.screenshot", {}))
    assert any("has read text from the screen" in event.get("text", "") for event in events)
    assert "nobody to ask" in refusal(palisade, "desktop.move", "--profile", "trusted", x=1, y=1)
    assert palisade.run("policy", "explain", "tool", "desktop.click").stdout.startswith("ask: ")
    config.write_text(config.read_text().replace("look", "control"))
    assert "restricted" in refusal(palisade, "desktop.screenshot", "--profile", "restricted")
    assert "offline" in refusal(palisade, "desktop.move", "--offline", x=1, y=1)
    results, _, _ = palisade.session(("desktop.move", {"x": 1, "y": 1}), flags=["--mode", "plan"])
    assert "read-only" in results[0] and desk.pointer() == (320, 240)
    palisade.call("desktop.move", x=1, y=1)
    assert desk.pointer() == (1, 1) and audited(palisade).count(({"input": "moving the mouse to (1, 1)"}, True, "desktop.unasked")) == 1


def test_the_admin_can_forbid_it_and_input_goes_with_running_outside(palisade, model, desk):
    turn_on(palisade, desk, "control")
    restrict(palisade, "restrict.review = true")
    model.say(call("desktop.move", x=1, y=1), "Done.")
    assert "needs approval" in palisade.run("run", "Move.").text and desk.pointer() == (320, 240)
    restrict(palisade, "allow.run_outside = false")
    palisade.call("desktop.screenshot")
    assert "allow.run_outside" in refusal(palisade, "desktop.move", x=1, y=1)
    restrict(palisade, "allow.desktop = false")
    assert listed(palisade) == []
    assert "allow.desktop" in palisade.run("policy", "explain", "tool", "desktop.screenshot").stdout


def test_subagents_tasks_and_mcp_clients_get_none(palisade, model, desk):
    turn_on(palisade, desk, "control")
    commit(palisade, readme="text")
    move = call("desktop.move", x=1, y=1)
    delegate = call("agents.run", tasks=[{"role": "tester", "prompt": "Move."}])
    model.answer = lambda asked: "Done." if asked.step else delegate if "Delegate." in asked.texts("user")[0] else move
    palisade.run("run", "Delegate.")
    done(palisade, "Move.")
    idle(palisade)

    async def lent():
        async with borrow(palisade) as client:
            return [tool.name for tool in (await client.list_tools()).tools]

    names = asyncio.run(lent())
    assert "read" in names and not [name for name in names if "desktop" in name]
    assert len([asked for asked in model.asked if asked.step]) == 3 and desk.pointer() == (320, 240)
    palisade.done("run", "Move.")
    assert desk.pointer() == (1, 1)


def test_an_installed_plugin_needs_a_grant_by_name_and_the_desktop_on(palisade, desk):
    component = gzip.decompress((ROOT / "plugins/built/desktop.wasm.gz").read_bytes())
    (palisade.base / "desktop.wasm").write_bytes(component)
    assert "a bundled plugin is named desktop" in palisade.run("plugin", "install", "--yes", palisade.base / "desktop.wasm").text
    (palisade.base / "deskpal.wasm").write_bytes(component.replace(b'"name":"desktop"', b'"name":"deskpal"'))
    shown = palisade.done("plugin", "install", "--yes", palisade.base / "deskpal.wasm")
    assert "no  desktop" in shown and "outside the sandbox" in shown and "palisade plugin grant deskpal desktop" in shown
    assert "not been granted the `desktop`" in refusal(palisade, "deskpal.move", x=1, y=1)
    palisade.done("plugin", "grant", "deskpal", "desktop")
    assert "the desktop is off" in refusal(palisade, "deskpal.move", x=1, y=1)
    turn_on(palisade, desk, "control")
    palisade.call("deskpal.move", x=1, y=1)
    palisade.done("plugin", "revoke", "deskpal", "write")
    assert "`write`" in refusal(palisade, "deskpal.move", x=2, y=2)
    assert desk.pointer() == (1, 1)


@pytest.mark.parametrize("level", ["full", "basic"])
def test_a_sandboxed_command_does_not_reach_the_server(palisade, desk, level):
    turn_on(palisade, desk, "control")
    palisade.environment["DISPLAY"] = desk.name
    # Xlib tries the abstract socket, and then the one in /tmp.
    command = f"echo display=$DISPLAY.; DISPLAY={desk.name} xdotool mousemove 1 1 && echo moved"
    ran = palisade.run("--sandbox", level, "--profile", "trusted", "tool", "call", "shell", json.dumps({"command": command}))
    assert "display=." in ran.text and "open display" in ran.text and desk.pointer() == (320, 240)
    assert "moved" in desk.run("sh", "-c", command) and desk.pointer() == (1, 1)
