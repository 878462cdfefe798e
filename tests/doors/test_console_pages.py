"""The web console's other pages, its login, and what holds on all of them."""

import gzip
import json
import re

import browsed
from browsed import LAUNCH, Console
from harness import ROOT
from playwright.sync_api import expect
from scripted import call, thought, until

browser, server, console = browsed.browser, browsed.server, browsed.console

# The texts whose contrast with what is behind them is under WCAG's 4.5.
FAINT = """() => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
    const light = (colour) => channels(colour).slice(0, 3).map((value) => value / 255)
        .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4))
        .reduce((sum, value, index) => sum + value * [0.2126, 0.7152, 0.0722][index], 0.05);
    const ground = (element) => {
        const colour = getComputedStyle(element).backgroundColor;
        return channels(colour)[3] === 0 ? ground(element.parentElement) : colour;
    };
    const hasText = (element) => [...element.childNodes].some((node) => node.data?.trim());
    return [...document.body.querySelectorAll("*")].filter((element) => hasText(element) && element.checkVisibility()).filter((element) => {
        const [one, other] = [light(getComputedStyle(element).color), light(ground(element))];
        return Math.max(one / other, other / one) < 4.5;
    }).map((element) => element.textContent);
}"""
CONTROLS = {"button", "checkbox", "combobox", "link", "searchbox", "switch", "textbox"}


def test_a_task_is_added_approved_continued_reviewed_applied_and_deleted(palisade, model, console):
    page = console.page
    model.say(call("shell", command="touch 'né e'"), "One.", call("shell", command="echo bye > greeting.txt"), "Two.")
    page.get_by_role("link", name="Tasks").click()
    console.button("New task").click()
    console.submit("Add to the queue", prompt="Make a file.")
    expect(console.approval).to_contain_text("touch 'né e'")
    page.get_by_role("link", name="Approvals").click()
    console.button("Allow once").click()
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    page.go_back()
    console.button("Continue").click()
    console.submit("Add to the queue", prompt="Say goodbye.")
    expect(page.locator(".summary")).to_contain_text("2 files")
    console.button("Activity").click()
    expect(page.locator(".markdown")).to_have_text(["One.", "Two."])
    console.button("Changes").click()
    expect(page.locator(".changes .path")).to_have_text(["greeting.txt", "né e"])
    expect(page.locator(".changes .line:not(.remark)")).to_have_text(["-hello", "+bye"])
    assert (palisade.root / "greeting.txt").read_text() == "hello\n"
    console.button("Apply").click()
    expect(page.locator(".summary .badge")).to_have_text("Applied")
    expect(console.button("Apply")).to_be_hidden()
    assert (palisade.root / "greeting.txt").read_text() == "bye\n"

    console.go("costs")
    expect(page.locator(".tiles > div").first).to_have_text("Cost$0.80")
    page.get_by_role("region", name="By task").get_by_role("link", name="Make a file.").click()

    # The dialog closes as its page is left, which is before the answer comes.
    console.expected.append("ERR_CONNECTION_REFUSED")
    held = []
    page.route("**/api/tasks/*", lambda route: held.append(route) if route.request.method == "DELETE" and not held else route.fallback())
    console.button("Delete").click()
    console.submit("Delete")
    until(lambda: page.evaluate("true") and held)[0].abort("connectionrefused")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.get_by_role("link", name="Make a file.").click()
    console.button("Delete").click()
    console.submit("Delete")
    expect(page.get_by_text("There is no task yet")).to_be_visible()


def test_an_automation_is_switched_on_and_reports_to_the_inbox(console):
    page = console.page
    console.go("automations")
    page.get_by_role("switch", name="standup").click()
    expect(page.get_by_role("switch", checked=True)).to_have_accessible_name("standup")
    console.button("Run now", console.entry("standup")).click()
    page.get_by_role("link", name="Inbox 1").click()
    page.locator(".letters summary").click()
    expect(page.locator(".report")).to_contain_text("Begin")
    expect(page.get_by_role("link", name="Inbox", exact=True)).to_be_visible()
    console.button("Delete").click()
    expect(page.get_by_text("The inbox is empty")).to_be_visible()


def test_plugins_keys_providers_servers_and_the_config_are_changed(palisade, model, console):
    page, owner, key = console.page, console.server.owner, "a-key-typed-into-the-console"
    (palisade.base / "keeper.wasm").write_bytes(gzip.decompress((ROOT / "tests/plugins/built/keeper.wasm.gz").read_bytes()))
    palisade.done("plugin", "install", "--yes", palisade.base / "keeper.wasm")
    *rest, last = owner.get("/api/plugins")[0]["granted"]
    console.go("plugins")
    for name in (f"Grant {last}", "keeper"):
        page.get_by_role("switch", name=name, exact=True).click()
        expect(page.get_by_role("switch", name=name, exact=True)).not_to_be_checked()
    assert [(plugin["granted"], plugin["enabled"]) for plugin in owner.get("/api/plugins")] == [(rest, False)]

    palisade.secrets.add(key)
    console.go("settings")
    provider = console.entry("openai-compatible")
    console.button("Set key", provider).click()
    console.submit("Store", value=key)
    expect(provider).to_contain_text("Has a key")
    console.button("Change", provider).click()
    console.submit("Save", model="other")
    console.go("settings/keys")
    expect(console.entry(model.origin)).to_be_visible()
    palisade.seen += [page.content(), page.evaluate("JSON.stringify([localStorage, sessionStorage])")]
    console.button(f"Remove {model.origin}").click()
    console.submit("Remove")

    console.go("settings/mcp")
    console.button("Add a program").click()
    console.submit("Add", name="local", program="serve-it", words="--name\ntwo words", env="LEVEL=a=b")
    stored = json.loads((palisade.home / "mcp.json").read_text())["mcpServers"]["local"]
    assert [stored[name] for name in ("command", "args", "env")] == ["serve-it", ["--name", "two words"], {"LEVEL": "a=b"}]
    page.get_by_role("switch", name="local").click()
    expect(page.get_by_role("switch", name="local")).not_to_be_checked()

    console.go("settings/config")
    console.button("Change limits.tool_calls").click()
    console.expected.append("status of 400.*limits.tool_calls")
    console.dialog.get_by_label("Value").fill("many")
    console.button("Save").click()
    expect(console.dialog.get_by_role("alert")).to_contain_text("many")
    console.submit("Save", value="7")
    expect(console.entry("limits.tool_calls").locator("code")).to_have_text("7")

    console.go("")
    page.get_by_label("Model").select_option("openai-compatible/other")
    console.say("Go.")
    console.wait()
    assert (model.asked[0].body["model"], owner.get("/api/keys")) == ("other", [])


def test_sessions_costs_and_the_audit_log_are_reached_by_keyboard(model, console):
    page, owner, keys = console.page, console.server.owner, console.page.keyboard
    model.say(call("read", path="/etc/shadow"), "Done.")
    for text in ("First errand", "Second errand"):
        owner.turn(owner.session(profile="restricted"), text)
    expect(page.locator(".recent a")).to_have_text(["Second errand", "First errand"])
    keys.press("Control+k")
    keys.type("errand")
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("First errand")
    console.button("Rename").press("Enter")
    keys.type("chore\n")
    expect(page).to_have_title("chore · Palisade")
    expect(console.button("Rename")).to_be_focused()
    expect(console.button("Rename")).to_have_css("outline-style", "solid")

    keys.type("?")
    expect(console.dialog).to_have_accessible_name("Keyboard shortcuts")
    keys.press("Escape")
    keys.type("gc")
    expect(page.locator(".tiles dd")).to_have_text(["$0.80", "400", "0%", "40"])
    expect(page.locator(".chart li:has(.bar)").last).to_have_text(re.compile(r": \$0\.[48]0$"))
    expect(page.get_by_role("region", name="By model").get_by_role("listitem")).to_have_text(["openai-compatible/scripted$0.80"])

    keys.type("gl")
    page.get_by_label("Search this page").fill("/messages")
    expect(page.locator("tbody tr")).to_contain_text(["POST /api/sessions/"] * 2)
    expect(page.locator("tbody tr")).to_have_count(2)
    console.button("Verify").press("Enter")
    expect(page.locator(".verdict")).to_contain_text("The log is whole")

    keys.type("gs")
    console.button("Delete chore").press("Enter")
    keys.press("Tab")
    keys.press("Enter")
    expect(page.locator(".entries a")).to_have_text(["Second errand"])


def test_a_user_logs_in_and_is_offered_only_what_their_roles_allow(model, browser, server):
    ann = server.user("ann", "read,shell")
    model.say(call("shell", command="touch a"), "Done.")
    with Console(browser.new_context(), server) as console:
        page = console.page
        console.expected.append("status of 401")
        page.goto(server.origin)
        page.keyboard.type("wrong\n")
        expect(page.get_by_role("alert")).to_contain_text("token")
        page.get_by_label("Token").fill(f" {server.origin}/#token={ann.token} ")
        console.button("Log in").click()
        expect(page.get_by_role("navigation", name="Pages").get_by_role("link")).to_have_text(["Sessions", "Tasks", "Approvals", "Costs"])
        expect(page.get_by_role("combobox")).to_have_count(3)
        assert ann.token not in page.evaluate("JSON.stringify([localStorage, location.href, document.cookie])")
        console.say("Go.")
        expect(console.approval.get_by_role("button")).to_have_text(["Reject", "Edit", "Allow once"])
        console.go("settings")
        expect(page.get_by_text("There is no such page")).to_be_visible()
        console.button("Log out").click()
        expect(page.get_by_label("Token")).to_be_focused()

        console.log_in()
        assert page.url == f"{server.origin}/"
        console.expected.append("ERR_")
        server.stop()
        server.start()
        expect(page.get_by_label("Token")).to_be_focused()


def test_a_users_link_logs_the_browser_in_only_once_that_is_confirmed(console, server):
    page, link = console.page, f"{server.origin}/#token={server.user('ann', 'read').token}"
    console.box.fill("The owner's draft")
    for answer, settings, draft in [("Cancel", 1, "The owner's draft"), ("Log in", 0, "")]:
        page.goto(link)
        expect(console.dialog).to_have_accessible_name("Log in as ann?")
        console.button(answer, console.dialog).click()
        expect(console.box).to_have_value(draft)
        expect(page.get_by_role("link", name="Settings")).to_have_count(settings)


def test_every_page_has_names_contrast_and_no_overflow_in_both_themes(model, console):
    page, tools = console.page, console.context.new_cdp_session(console.page)
    answer = "## Title\n\n> `a` [b](https://example.com)\n\n```js\nconst c = ['d', 1]; // e\n```"
    model.say([thought("Hm."), answer, call("write", path="f", content="g\u200b"), call("read", path="none"), call("shell", command="touch h")])
    console.say("Go.")
    expect(console.button("Allow once")).to_be_enabled()
    session = page.url.split("#/")[1]
    page.set_viewport_size({"width": 360, "height": 1400})
    for place in (session, "sessions", "tasks", "approvals", "inbox", "automations", "plugins/skills", "costs", "audit", "settings", "nowhere", ""):
        console.go(place)
        expect(page.locator("main :is(.approval, .entries, .empty, .tiles, td, .fresh):visible").first).to_be_visible()
        nodes = tools.send("Accessibility.getFullAXTree")["nodes"]
        unnamed = [node["role"]["value"] for node in nodes if node["role"].get("value") in CONTROLS and not node["name"]["value"]]
        overflows = page.evaluate("[...document.querySelectorAll('.heading, .page, .dock')].some((one) => one.scrollWidth > one.clientWidth)")
        assert (place, unnamed, overflows) == (place, [], False)
        console.button("Menu").click()
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            expect(page.locator("html")).to_have_css("color-scheme", scheme)
            assert (place, page.evaluate(FAINT)) == (place, [])

    page.keyboard.press("Escape")
    expect(console.button("Menu")).to_be_focused()
    page.keyboard.press("Enter")
    console.button("Switch theme").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_chromium_can_install_it_as_an_app(palisade, browser, server):
    # A private window installs nothing.
    context = browser.browser_type.launch_persistent_context(palisade.base / "profile", **LAUNCH)
    with Console(context, server) as console:
        tools = context.new_cdp_session(console.log_in().page)
        manifest = until(lambda: (found := tools.send("Page.getAppManifest")).get("data") and found)
        assert (manifest["errors"], json.loads(manifest["data"])["display"]) == ([], "standalone")
        assert tools.send("Page.getInstallabilityErrors") == {"installabilityErrors": []}


def test_a_switch_of_provider_that_fails_leaves_the_new_address_with_no_other_key(palisade, console):
    console.expected.append("/api/settings/provider")
    console.page.route("**/api/settings/provider", lambda route: route.fulfill(status=500, json={"error": {"code": "failed", "message": "No room."}}))
    console.go("settings")
    console.button("Use", console.entry("anthropic")).click()
    console.dialog.locator("[name=model]").fill("any")
    console.dialog.locator("[name=address]").fill("https://gateway.test")
    console.button("Save", console.dialog).click()
    expect(console.dialog).to_contain_text("No room.")
    assert "gateway.test" not in (palisade.home / "config.toml").read_text()
