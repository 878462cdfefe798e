"""What the desktop's tools do to real windows."""

import base64
import json
import signal
import subprocess

import pytest
from desk import BLACK, BLUE, RED, Desk, Picture, turn_on
from fixtures import configure
from scripted import PATIENCE_S, call, until

CAPS_LOCK, NUM_LOCK = 2, 16
# More characters that no layout has than there are spare keys, even with Shift.
TEXT = "Hi, zy @#{}[]|\\~^`<>\"'\tÉé ßẞ ñ €\nПривет Ẹ káàárọ̀ 😀 " + "".join(map(chr, range(0x4E00, 0x4E30))) + " End\n"


@pytest.fixture
def desk(palisade, tmp_path):
    with Desk(tmp_path, "800x600x24") as desk:
        turn_on(palisade, desk, "control")
        yield desk


def pictures(asked):
    parts = (part for message in asked.body["messages"] if isinstance(message.get("content"), list) for part in message["content"])
    urls = (part["image_url"]["url"] for part in parts if "image_url" in part)
    return [Picture(base64.b64decode(url.removeprefix("data:image/png;base64,"))) for url in urls]


def test_a_model_sees_a_large_screen_smaller_and_hits_what_it_sees(palisade, model, tmp_path):
    with Desk(tmp_path, "1600x1200x16") as desk:
        turn_on(palisade, desk, "control")
        page = desk.terminal(place="+1250+1000")
        desk.terminal("other", "+0+0", "#0000ff")
        look = [call("desktop.screenshot"), call("desktop.screenshot", area=[768, 608, 64, 64])]
        model.say(look, [call("desktop.click", x=801, y=700), call("desktop.type", text="found\n")], "Done.")
        palisade.done("run", "Type in the red window.")
        whole, part = pictures(model.asked[-1])
        assert (whole.size, part.size) == ((1024, 768), (100, 100))
        assert [whole.at(*point) for point in [(799, 700), (800, 700), (100, 50), (500, 400)]] == [BLACK, RED, BLUE, BLACK]
        assert [part.at(49, 90), part.at(50, 90)] == [BLACK, RED]
        assert "1024 by 768" in model.asked[-1].results[0]
        assert desk.pointer() == (1252, 1094)
        page.shows("found\n")


def test_the_mouse_moves_clicks_scrolls_and_drags(palisade, desk):
    window = desk.recorder()
    palisade.call("desktop.move", x=799, y=599)
    assert desk.pointer() == (799, 599)
    palisade.call("desktop.click", x=500, y=400, count=2)
    palisade.call("desktop.click", x=501, y=401, button="right")
    palisade.call("desktop.scroll", x=502, y=402, down=-2, right=1)
    palisade.call("desktop.drag", x=503, y=403, to_x=650, to_y=450)
    clicks = ["1@500,400"] * 2 + ["3@501,401"] + ["4@502,402"] * 2 + ["7@502,402"]
    assert window.events(14) == [way + click for click in clicks for way in "+-"] + ["+1@503,403", "-1@650,450"]


@pytest.mark.parametrize(("layout", "locks"), [("us", (0, CAPS_LOCK)), ("de", (0, NUM_LOCK)), ("fr,ru", (1, CAPS_LOCK))])
def test_any_text_arrives_on_any_layout_and_the_keyboard_is_left_as_it_was(palisade, desk, layout, locks):
    page = desk.terminal()
    desk.point(200, 150)
    desk.run("setxkbmap", "-layout", layout)
    assert desk.locks(locks) == locks
    before = desk.keymap()
    palisade.call("desktop.type", text=TEXT)
    page.shows(TEXT)
    assert (desk.keymap(), desk.locks()) == (before, locks)


def test_modifiers_go_down_first_and_come_up_last(palisade, desk):
    window = desk.recorder()
    desk.point(600, 400)
    palisade.call("desktop.press", keys="Shift+Control+T alt+F4 PageDown f20")
    chord = ["+Control_L/0", "+Shift_L/4", "+T/5", "-T/5", "-Shift_L/5", "-Control_L/4"]
    assert window.events(14) == [*chord, "+Alt_L/0", "+F4/8", "-F4/8", "-Alt_L/8", "+Next/0", "-Next/0", "+F20/0", "-F20/0"]
    desk.run("xdotool", "keydown", "Control_L")
    assert "is being held" in palisade.fail("desktop.type", text="q").text


def test_an_interrupt_stops_the_typing_and_puts_the_keyboard_back(palisade, desk):
    page = desk.terminal()
    desk.point(200, 150)
    before, text = desk.keymap(), "".join(map(chr, range(0x4E00, 0x4E00 + 2000)))
    command = [palisade.binary, "tool", "call", "desktop.type", json.dumps({"text": text})]
    with subprocess.Popen(command, cwd=palisade.root, env=palisade.environment, stdout=subprocess.DEVNULL) as typing:
        until(page.text)
        typing.send_signal(signal.SIGINT)
        assert typing.wait(PATIENCE_S) == 130
    assert desk.keymap() == before
    palisade.call("desktop.type", text="end")
    until(lambda: page.text().endswith("end"))
    assert len(page.text()) < 2000 and text.startswith(page.text().removesuffix("end"))


def test_typing_stops_when_its_window_has_gone(palisade, desk):
    below = desk.terminal("below")
    desk.terminal("above", script="head -n 1")
    assert "No window has the focus" in palisade.fail("desktop.type", text="x").text
    desk.point(200, 150)
    assert "The focus left the window after" in palisade.fail("desktop.type", text="bye\n" + "x" * 1990).text
    palisade.call("desktop.type", text="end")
    until(lambda: below.text().endswith("end"))
    # A key can be on its way as the window closes.
    assert below.text() in ("end", "xend")


def test_bad_requests_say_what_is_wrong_and_do_nothing(palisade, desk):
    window = desk.recorder()
    desk.point(600, 400)
    refused = {
        "x from 0 to 799": ("desktop.click", {"x": 800, "y": 0}),
        "Wrong arguments": ("desktop.move", {"x": -1, "y": 0}),
        "left, middle or right": ("desktop.click", {"x": 600, "y": 400, "button": "side"}),
        "1 to 3": ("desktop.click", {"x": 600, "y": 400, "count": 0}),
        "1 to 100": ("desktop.scroll", {"x": 600, "y": 400, "down": -(2**31)}),
        "inside 800 by 600": ("desktop.screenshot", {"area": [700, 0, 101, 1]}),
        "1 to 2000": ("desktop.type", {"text": "x" * 2001}),
        "U+001B": ("desktop.type", {"text": "a\x1b"}),
        "no key `hello`": ("desktop.press", {"keys": "a ctrl+hello"}),
    }
    results, _, _ = palisade.session(*refused.values(), ("desktop.press", {"keys": "z"}))
    assert [cause for cause, result in zip(refused, results, strict=False) if cause not in result] == [], results
    assert window.events(2) == ["+z/0", "-z/0"]


def test_a_display_that_cannot_be_driven_is_named_with_the_way_out(palisade, tmp_path):
    configure(palisade, '[desktop]\nenabled = true\nunasked = "look"')
    assert "DISPLAY is not set" in palisade.fail("desktop.screenshot").text
    palisade.environment["WAYLAND_DISPLAY"] = "wayland-0"
    assert "Wayland session, and desktop control drives X11 only" in palisade.fail("desktop.screenshot").text
    palisade.environment["DISPLAY"] = "nonsense"
    assert "Cannot open the display nonsense" in palisade.fail("desktop.screenshot").text
    with Desk(tmp_path, "64x48x24", "-extension", "XTEST") as desk:
        palisade.environment["DISPLAY"] = desk.name
        assert "64 by 48" in palisade.call("desktop.screenshot")
        assert "lacks the XTEST extension" in palisade.fail("desktop.move", x=1, y=1).text
