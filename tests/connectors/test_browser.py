"""The browser preview, in a real Chromium."""

import os
import struct

import pytest
from harness import installed
from harness.servers import free_port
from harness.standin import Reply

PAGE = """<!doctype html><meta charset="utf-8"><title>Shop</title><body style="height: 1500px">
<h1>Basket</h1><p id="state">Empty</p>
<form onsubmit="event.preventDefault(); state.textContent = `${item.value} in ${size.value}`">
<label>Item <input id="item" value="old"></label>
<label>Size <select id="size"><option>Small<option>Large</select></label></form>
<button onclick="if (event.isTrusted && confirm('Sure?')) state.textContent = 'Paid'">Pay</button>
<button onclick="missing()">Break</button><button disabled>Later</button><a href="/next.html" target="_blank">Next</a>
<img src="/absent.png"><script>console.log("ready", 3, {a: 1})</script>"""


@pytest.fixture(autouse=True)
def chromium():
    installed("chromium")


def serving(palisade):
    palisade.write("index.html", PAGE)
    palisade.write("next.html", "<title>Next</title>The second page")
    port = free_port()
    command = f"python3 -m http.server --bind 127.0.0.1 {port}"
    return f"http://localhost:{port}", ("terminal.start", {"name": "web", "command": command, "until": "Serving"})


def size(jpeg):
    height, width = struct.unpack_from(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5)
    return width, height


@pytest.mark.parametrize("level", ["full", "basic"])
def test_it_reads_types_and_clicks_in_a_dev_server_that_the_session_has_started(palisade, level):
    url, start = serving(palisade)
    results, _, _ = palisade.session(
        start,
        ("browser.open", {"url": url, "width": 640, "height": 480}),
        ("browser.type", {"target": "Size", "text": "large"}),
        ("browser.type", {"target": "1", "text": 'Tea "é" </script>', "enter": True}),
        ("browser.click", {"target": "pay"}),
        ("browser.click", {"target": "Break"}),
        ("browser.console", {}),
        ("browser.click", {"target": "button"}),
        ("browser.click", {"target": "Later"}),
        ("browser.screenshot", {}),
        ("browser.save", {"path": "page.jpg", "whole": True}),
        ("browser.click", {"target": "a"}),
        ("browser.close", {}),
        ("browser.look", {}),
        flags=["--sandbox", level],
    )
    _, opened, _, typed, paid, broken, console, several, disabled, shot, _, followed, _, closed = results
    assert opened.startswith(f"Shop ({url}/)\nBasket\nEmpty\n"), opened
    assert '1. text input "Item" = "old"\n2. select "Size" = "Small"\n3. button "Pay"\n' in opened
    assert f"status of 404 (File not found) ({url}/absent.png)" in opened
    assert '\nTea "é" </script> in Large\n' in typed
    assert "\nPaid\n" in paid and paid.endswith('dialog: confirm "Sure?" was accepted')
    assert "error: Uncaught ReferenceError: missing is not defined" in broken
    assert f"log: ready 3 {{a: 1}} ({url}/:8)" in console and "missing is not defined" in console
    assert "3 elements fit" in several and 'It is the button "Later" disabled' in disabled
    assert shot.startswith("640 by 480 pixels."), shot
    width, height = size((palisade.root / "page.jpg").read_bytes())
    assert width == 640 and height > 1500
    assert followed.endswith(f"Next ({url}/next.html)\nThe second page")
    assert "No page is open" in closed


def test_a_page_reaches_no_server_and_a_screenshot_no_path_that_was_not_granted(palisade, stand_in):
    other, home = stand_in(None), palisade.base / "home"
    (palisade.root / "away").symlink_to(home)
    url, start = serving(palisade)
    palisade.write("index.html", f'Here<img src="{other.origin}/a.png"><img src="https://cdn.invalid/a.png">')
    (_, opened, *_, file, absent), _, events = palisade.session(
        start,
        ("browser.open", {"url": url}),
        *(("browser.save", {"path": path}) for path in ("../home/a.jpg", "away/a.jpg", ".palisade/a.jpg", "a.jpg")),
        ("browser.open", {"url": f"file://localhost{palisade.root}/index.html"}),
        ("browser.open", {"url": url, "hosts": ["cdn.invalid"]}),
    )
    assert f"port {other.server.server_port} on this machine needs approval" in opened and other.exchanges == []
    assert "name its host in `hosts`" in opened and "cdn.invalid:443" not in opened
    assert "opens http and https" in file
    # It has got past the proxy's login, and to the question.
    assert "connecting to cdn.invalid:443 needs approval" in absent
    assert [event["outcome"] for event in events if event["type"] == "tool_finished"][2:6] == ["denied"] * 3 + ["ok"]
    assert [*home.rglob("*.jpg"), *palisade.root.rglob("*.jpg")] == [palisade.root / "a.jpg"]


def test_typing_presses_keys_and_sets_a_date(palisade):
    url, start = serving(palisade)
    palisade.write("index.html", '<p id="keys"></p><input name="q" onkeydown="keys.append(event.key)"><input type="date" name="day">')
    steps = (("browser.type", {"target": target, "text": text}) for target, text in [("q", "aB"), ("day", "2026-03-01"), ("day", "soon")])
    (*_, dated, refused), _, _ = palisade.session(start, ("browser.open", {"url": url}), *steps)
    assert dated.endswith('\naB\nControls:\n1. text input "q" = "aB"\n2. date input "day" = "2026-03-01"')
    assert "such as 2026-03-01" in refused


def test_the_users_own_server_can_be_granted(palisade, stand_in):
    server = stand_in(None).on("GET", "/", Reply("<link rel=icon href=data:,>Mine", headers={"content-type": "text/html"}))
    (palisade.home / "config.toml").write_text(f"[permissions]\nports = [{server.server.server_port}]\n")
    assert palisade.call("browser.open", url=server.origin).endswith("\nMine")


def test_with_no_chromium_it_says_what_to_install(palisade):
    (palisade.base / "bin").mkdir()
    os.symlink("/bin/bash", palisade.base / "bin/bash")
    palisade.environment["PATH"] = str(palisade.base / "bin")
    assert "there is no chromium or google-chrome on PATH" in palisade.fail("browser.open", url="localhost:1").text
