"""The web console in other languages than English."""

import re

import browsed
import pytest
from browsed import Console
from playwright.sync_api import expect
from scripted import call, thought, until
from served import Served

browser, server = browsed.browser, browsed.server

PHONE = {"width": 360, "height": 1400}
# All that can be read or spoken, but for code, keys, and what is marked as being in another language.
TEXTS = """() => [document.title, ...[...document.body.querySelectorAll(":not(noscript)")].flatMap((element) => [
    ...["aria-label", "title", "placeholder", "alt"].map((name) => element.getAttribute(name)),
    ...(element.closest("code, kbd, .output, .report, .lines, [translate=no], body [lang]") ? [] : [...element.childNodes].map((node) => node.data)),
])].filter(Boolean)"""
# What reaches past its box or the window. Only the user's own texts may be cut, and only tables, code and the row of choices may scroll.
CUT = """() => [...document.body.querySelectorAll("*")].filter((element) => {
    if (!element.checkVisibility() || element.closest(".unseen, .records, .terms, pre, svg, .skip, .clip:not(h1), h1:has(span), input")) return false;
    const { left, right } = element.getBoundingClientRect();
    const spills = element.matches("h1, button, a, .badge, dialog, li, .card, .page, .dock, .tabs") && element.scrollWidth > element.clientWidth + 1;
    return left < 0 || right > innerWidth || (spills && element.clientWidth > 0);
}).map((element) => element.outerHTML.slice(0, 200))"""
# Names, and what the user types.
KEPT = """Palisade palisade MCP UTC TOML Esc AGENTS md README API Markdown HTML Mermaid mermaid PlantUML ASCII TODO RSS Atom compact init undo waiting keep redo
readme api architecture components automation automations set plugin install config toml limits tool_calls providers base_url mcp https example com VARIABLE
owner standard read write shell network browser desktop serve path command content touch stdio js openai compatible scripted other"""


def opened(browser, server, locale, **options):
    return Console(browser.new_context(locale=locale, **options), server)


def logged_in(console):
    console.box = console.page.locator(".composer textarea")
    return console.log_in()


@pytest.fixture
def busy(palisade, model, server):
    """A server with something on each page: a session that waits for an approval, a task, a letter, a grant, a key and an MCP server."""
    owner, answer = server.owner, "```js\n1\n```\n\n```mermaid\nflowchart LR\n 1 --> 2\n```\n\n- [x] 済"
    steps = [[thought("考"), answer, call("write", path="文", content="字\n"), call("read", path="無")], call("shell", command="touch 一")]
    model.say(call("write", path="務", content="字\n"), "済")
    task = owner.post("/api/tasks", {"prompt": "任務"})["id"]
    until(lambda: owner.get(f"/api/tasks/{task}")["state"] == "done")
    model.say(*steps, "済", call("shell", command="touch 二"))
    session = owner.session()
    after = owner.send(session, "会話")
    owner.post(f"/api/approvals/{until(lambda: owner.get('/api/approvals'))[0]['id']}", {"answer": "always"})
    owner.follow(session, after)
    owner.follow(session, owner.send(session, "次"), "approval_needed")
    for verb in ("enable", "run"):
        owner.post(f"/api/automations/standup/{verb}")
    owner.put("/api/keys/https%3A%2F%2Fexample.com", {"value": "a-key-for-the-walk"})
    owner.post("/api/mcp-servers", {"name": "example", "command": ["true"]})
    return session, task


def walk(console, session, task):
    """Opens every page and dialog in turn, and yields its name."""
    page = console.page
    places = {
        "": (".fresh", [".icon-search", ".icon-keyboard", ".icon-language"]),
        f"sessions/{session}": (".approval", [".heading .icon-timeline", ".heading .icon-edit", ".heading .icon-trash", ".approval button >> nth=1"]),
        "sessions": (".entries", []),
        "tasks": (".entries", [".heading .primary"]),
        f"tasks/{task}": (".diff", [".heading .icon-trash", ".heading .actions button >> nth=1"]),
        "approvals": (".approval", []),
        "inbox": (".entries", []),
        "automations": (".entries", []),
        "plugins": (".none:has-text('install')", []),
        "plugins/skills": (".entries", []),
        "plugins/grants": (".entries", []),
        "costs": (".chart", []),
        "audit": ("td", []),
        "settings": (".entries", [".entries button >> nth=0", ".entries button >> nth=1"]),
        "settings/keys": (".entries", [".lead button", ".entries .icon-trash"]),
        "settings/mcp": (".entries", [".lead button >> nth=0", ".lead button >> nth=1", ".entries .icon-trash"]),
        "settings/config": (".entries", [".lead button"]),
        "nowhere": (".empty", []),
    }
    for place, (drawn, openers) in places.items():
        page.locator("main > .view").evaluate("view => view.classList.add('left')")
        console.go(place)
        expect(page.locator("main").locator(f".view:not(.left){' ' * (drawn != '.fresh')}{drawn}").first).to_be_visible()
        yield place
        for opener in openers:
            expect(page.locator(opener)).to_be_enabled()
            page.locator(opener).dispatch_event("click")
            expect(console.dialog).to_be_visible()
            yield f"{place} {opener}"
            page.keyboard.press("Escape")
            expect(console.dialog).to_be_hidden()
    console.go(f"sessions/{session}")
    expect(page.locator(".diagram img")).to_be_visible()
    console.box.fill("/")
    expect(page.get_by_role("listbox")).to_be_visible()
    yield "commands"
    page.locator(".icon-leave").dispatch_event("click")
    expect(page.locator(".login")).to_be_visible()
    yield "login"


def test_no_page_has_english_left_in_japanese(palisade, browser, server, busy):
    lists = [server.owner.get(f"/api/{kind}") for kind in ("providers", "skills", "settings", "automations", "inbox")]
    names = [str(item.get(field) or "") for items in lists for item in items for field in ("name", "address", "version")]
    # A letter has its sender's name and words.
    names += [palisade.home, palisade.root, *busy, *(letter[field] for letter in lists[-1] for field in ("title", "source"))]
    data = re.compile("|".join(re.escape(name) for name in sorted(filter(None, map(str, names)), key=len, reverse=True)))
    kept, left = {*KEPT.split(), palisade.root.name}, set()
    with opened(browser, server, "ja-JP", viewport=PHONE) as console:
        for place in walk(logged_in(console), *busy):
            texts = console.page.evaluate(TEXTS)
            left |= {text for text in texts if set(re.findall(r"[A-Za-z_]{2,}", data.sub(" ", re.sub("`.*?`", " ", text)))) - kept}
            assert (place, len(texts) > 5, console.page.evaluate(CUT)) == (place, True, [])
    assert not left, "\n".join(sorted(left))


def test_nothing_is_cut_on_a_phone_in_german_or_french(browser, server, busy):
    for locale in ("de", "fr"):
        with opened(browser, server, locale, viewport=PHONE) as console:
            cut = {place: found for place in walk(logged_in(console), *busy) if (found := console.page.evaluate(CUT))}
            assert (locale, cut) == (locale, {})


def test_a_turn_with_an_approval_is_in_german_and_the_model_follows_a_change_of_language(palisade, model, browser, server):
    command = "touch '<b>{ $command }'"
    model.say(call("shell", command=command), "Fertig.", "Bien.")
    with opened(browser, server, "de-DE") as console:
        page = logged_in(console).page
        console.say("Los.")
        expect(console.approval).to_have_accessible_name("Dies erlauben?")
        expect(console.approval.locator("pre")).to_contain_text(f"`{command}`")
        expect(console.approval.locator("pre")).to_contain_text(re.compile("ausführ", re.IGNORECASE))
        assert [(one["text"], one["need"]) for one in server.owner.get("/api/approvals")] == [(f"running `{command}`", {"command": command})]
        console.button("Einmal erlauben").click()
        expect(console.rows("ending")).to_have_text(re.compile(r"^(\d+ ms|\d+,\d s) · 220 Token · 0,40\s\$$"))
        expect(console.rows("note")).to_contain_text("Einmal erlaubt")
        assert (palisade.root / "<b>{ $command }").exists()

        console.box.fill("Un brouillon")
        console.button("Sprache").click()
        console.button("Français").click()
        expect(page.get_by_role("button", name="Envoyer")).to_be_visible()
        expect(console.box).to_have_value("Un brouillon")
        console.box.press("Enter")
        expect(console.rows("ending")).to_have_count(2)
        console.go("sessions")
        expect(page.locator(".entries .about")).to_contain_text("2 tours")

        console.button("Langue").click()
        console.button("Español").click()
        page.get_by_role("link", name="Tareas").click()
        console.button("Nueva tarea").click()
        model.answer = lambda _: "Listo."
        console.submit("Añadir a la cola", prompt="Hazlo.")
        expect(page.locator(".summary .badge")).to_have_text("Hecho")

        console.button("Idioma").click()
        console.button("English").click()
        expect(console.button("Language")).to_be_visible()
        page.locator(".recent a").click()
        console.say("Again.")
        console.wait(3)
    told = [re.findall(r"language is (\w+)", asked.texts("system")[0]) for asked in model.asked]
    assert told == [["German"], ["German"], ["French"], ["Spanish"], []]
    assert "the languages are en, " in server.owner.post("/api/sessions", {"language": "tlh"}, 400)["error"]["message"]


def test_the_language_is_the_users_choice_then_the_configs_then_the_browsers(palisade, browser):
    def shows(console, tag, heading):
        expect(console.page.get_by_role("heading", level=1)).to_have_text(heading)
        expect(console.page.locator("html")).to_have_attribute("lang", tag)

    # The server's own locale counts for nothing.
    palisade.environment["LANG"] = palisade.environment["LC_ALL"] = "de_DE.UTF-8"
    with Served(palisade) as server:
        for locale, tag, heading in [("es-MX", "es", "Iniciar sesión en Palisade"), ("zh-CN", "zh-CN", "登录 Palisade"), ("it", "en", "Log in to Palisade")]:
            with opened(browser, server, locale) as console:
                console.page.goto(server.origin)
                shows(console, tag, heading)

    config = palisade.home / "config.toml"
    config.write_text(f'language = "fr"\n{config.read_text()}')
    with Served(palisade) as server, opened(browser, server, "es-MX") as console:
        page = console.page
        assert "La console a besoin de JavaScript." in server.client().http.get("/").text
        page.add_init_script("new MutationObserver(() => (window.first ??= document.querySelector('h1')?.textContent)).observe(document, { childList: true, subtree: true })")
        page.goto(server.origin)
        shows(console, "fr", "Se connecter à Palisade")
        console.button("Langue").click()
        console.button("Yorùbá").click()
        shows(console, "yo", "Wọlé sí Palisade")
        assert page.evaluate("first") == "Wọlé sí Palisade"

        console.expected.append("status of 401")
        page.keyboard.type("wrong\n")
        expect(page.get_by_role("alert")).to_contain_text("tún wọlé")
        console.button("Èdè").click()
        console.button("Aládàáṣe").click()
        shows(console, "fr", "Se connecter à Palisade")
        page.evaluate("localStorage.setItem('palisade.language', '../main')")
        page.reload()
        shows(console, "fr", "Se connecter à Palisade")


def test_times_are_in_yoruba_though_the_browser_has_no_formats_for_it(browser, server):
    server.owner.turn(server.owner.session(), "Ẹ káàárọ̀")
    with opened(browser, server, "yo-NG") as console:
        page = logged_in(console).page
        page.clock.set_fixed_time(page.evaluate("Date.now() / 1000") + 3.5 * 3600)
        console.go("sessions")
        page.get_by_role("searchbox").fill("e kaaaro")
        expect(page.locator(".entries time")).to_have_text("wákàtí 3 sẹ́yìn")
        expect(page.locator(".entries time")).to_have_attribute("title", re.compile(r"^[\d/, :]+$"))


def test_keys_that_belong_to_an_input_method_send_and_stop_nothing(model, browser, server):
    gate = model.gate()
    model.say(["はい", gate])
    with opened(browser, server, "ja") as console:
        page, tools = logged_in(console).page, console.context.new_cdp_session(console.page)

        def compose(text, key):
            tools.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})
            tools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key})
            tools.send("Input.insertText", {"text": text})
            # Safari's order: the composition has ended, and the key has the code 229.
            tools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229})

        compose("日本語", "Enter")
        expect(console.box).to_have_value("日本語")
        console.box.press("Enter")
        expect(console.rows("reply")).to_contain_text("はい")
        compose("設定", "Escape")
        page.keyboard.press("Control+k")
        compose("設定", "Enter")
        expect(console.dialog.get_by_role("option")).to_have_text(["設定"])
        gate.set()
        expect(console.rows("ending")).to_have_count(1)
        assert ([asked.texts("user")[-1] for asked in model.asked], console.rows("ending").locator(".badge").count()) == (["日本語"], 0)


def test_each_kind_of_approval_and_a_cause_within_a_cause_are_worded_with_all_their_fields(browser, server):
    gestures = [{"move": [1, 2]}, {"click": {"at": [1, 2], "button": "left", "count": 1}}, {"scroll": {"at": [1, 2], "right": 3, "down": 4}}]
    gestures += [{"drag": {"from": [1, 2], "to": [3, 4]}}, {"type": "①\n"}, {"press": "①"}]
    risks = "forced: it overwrites 7; ③ is protected; it adds the secret file 8"
    needs = [
        "look",
        *({kind: "①"} for kind in ["host", "private_host", "new_host", "exposed_host", "socket", "secret", "read", "command", "unreviewed", "outside", "onward"]),
        *({"transfer": {"address": "①", "refs": refs, "risk": risk}} for refs, risk in [([], None), (["②"], None), (["②"], risks)]),
        *({"input": {"gesture": gesture, "window": "②"}} for gesture in gestures),
        {"port": 8080},
        {"destruction": {"command": "①", "loss": "undo has no copy of ②"}},
        {"change": {"host": "①", "request": "②"}},
        {"announced": {"service": "①", "change": "②\n③"}},
        {"disclosure": {"secret": "①", "plugin": "②"}},
        {"note": "deleting the note ①, for your team"},
        {"own": {"plugin": "①", "need": {"host": "②"}}},
    ]
    with opened(browser, server, "ja") as console:
        console.page.goto(server.origin)
        *worded, unknown = console.page.evaluate("async (needs) => needs.map((await import('/session/need.js')).inWords)", [*needs, {"later": 1}])
    for need, text in zip(needs, worded, strict=True):
        fields = set(re.findall(r"[①②③]|\d+", str(need))) - {"1"}
        assert (text, re.findall("[a-z]{2,}", text), [field for field in fields if field not in text]) == (text, [], [])
    assert (len(set(worded)), unknown) == (len(needs), None)
