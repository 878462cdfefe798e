"""Sessions in the web console, in Chromium."""

import base64
import json

import browsed
from browsed import Console, long_session
from harness import ROOT
from playwright.sync_api import expect
from scripted import call, thought, until
from served import Served

browser, server, console = browsed.browser, browsed.server, browsed.console

PICTURE = (ROOT / "host/console/web/icon.png").read_bytes()
HTML = "<script>alert(1)</script><img src=x onerror=alert(2)>"
FILES = """([name, kind]) => {
    const files = new DataTransfer();
    files.items.add(new File([`text of ${name}`], name));
    const event = kind === "paste" ? new ClipboardEvent(kind, { clipboardData: files }) : new DragEvent(kind, { dataTransfer: files, bubbles: true });
    document.querySelector(".composer textarea").dispatchEvent(event);
}"""


def fenced(language, text):
    return f"\n\n```{language}\n{text}\n```\n\n"


def test_a_whole_task_with_an_approval_and_a_reload_mid_stream(palisade, model, console):
    page, first, second = console.page, model.gate(), model.gate()
    table = "\n\n| File | Lines |\n|---|--:|\n| greeting.txt | 1 |"
    model.say(
        [thought("Read it first."), call("read", path="greeting.txt")],
        call("edit", path="greeting.txt", old="hello", new="hello, world"),
        call("shell", command="touch made"),
        call("shell", command="printf '\\033[31mso far\\033[0m\\n'; until [ -e go ]; do sleep 0.05; done"),
        ["One **two", "** three", first, " four", second, " five." + table + fenced("python", "print('six')")],
    )
    console.say("Greet the world.")
    expect(console.approval).to_contain_text("touch made")
    expect(page).to_have_title("(1) Greet the world. · Palisade")
    page.reload()
    console.button("Allow once").click()
    expect(console.rows("call").last.locator(".output")).to_have_text("so far")
    palisade.write("go", "")

    reply = console.rows("reply").last
    expect(reply).to_have_text("ReasoningOne two three")
    console.box.fill("A draft")
    page.reload()
    expect(reply.locator(".markdown")).to_have_text("One two three")
    expect(reply.locator("strong")).to_have_text("two")
    expect(console.box).to_have_value("A draft")
    first.set()
    expect(reply.locator(".markdown")).to_have_text("One two three four")
    second.set()
    console.wait()

    expect(reply.locator("p:visible")).to_have_text("One two three four five.")
    expect(reply.get_by_role("cell")).to_have_text(["greeting.txt", "1"])
    console.button("Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == "print('six')"
    expect(console.rows("prompt")).to_have_text(["Greet the world."])
    expect(page.locator(".call .tool")).to_have_text(["read", "edit", "shell", "shell"])
    expect(page.locator(".line:not(.remark)")).to_have_text(["-hello", "+hello, world"])
    page.get_by_text("Reasoning", exact=True).first.click()
    expect(page.get_by_text("Read it first.")).to_be_visible()
    assert ((palisade.root / "greeting.txt").read_text(), (palisade.root / "made").exists()) == ("hello, world\n", True)

    console.rows("ending").get_by_role("button").click()
    steps = console.dialog.get_by_role("rowheader").all_inner_texts
    expect(console.dialog).to_contain_text("550 tokens · $1.00")
    assert [step.split()[0] for step in steps()] == ["Model", "read", "Model", "edit", "Model", "shell", "Approval", "Model", "shell", "Model"]


def test_markup_stays_text_wherever_it_comes_from(palisade, model, console):
    page, name = console.page, "<img src=x onerror=alert(3)>.txt"
    links = f"[a](javascript:alert(4)) [b](data:text/html,x) [c]({console.server.origin}/#token=x) [d](https://example.com/) ![e](https://example.com/e.png)"
    drawing = f'flowchart LR\n  A["{HTML}"] --> B["<a href=\'javascript:alert(5)\'>x</a>"]\n  click A "javascript:alert(6)"'
    model.say(
        [thought(HTML), call("write", path=name, content=HTML), call("shell", command="cat ./*.txt")],
        f"{HTML}\n\nInline <b onclick=alert(7)>bold</b> {links}{fenced(HTML, HTML)}{fenced('mermaid', drawing)}{'> ' * 5000}deep",
    )
    console.say(HTML)
    console.wait()
    for summary in page.locator(".reasoning:visible > summary, .box > details > summary").all():
        summary.click()
    for place in (".bubble p", ".reasoning:visible p", ".verbatim", ".block:not(.diagram) code", ".recent a", "h1"):
        expect(page.locator(place)).to_have_text(HTML)
    expect(page.locator(".diff .path")).to_have_text(name)
    expect(page.locator(".output").last).to_contain_text(HTML)
    expect(page.get_by_text("Inline")).to_have_text("Inline <b onclick=alert(7)>bold</b> a b c d Image: e")
    expect(page.get_by_text("deep")).to_be_attached()
    found = page.locator(".conversation a").evaluate_all("links => links.map(({ href, rel }) => [href, rel])")
    assert found == [["https://example.com/", "noopener noreferrer"], ["https://example.com/e.png", "noopener noreferrer"]]
    page.get_by_role("img", name="Diagram").click()
    assert page.locator(".conversation :is(img, script, b, svg:not(.icon))").evaluate_all("all => all.map(({ src }) => src.split(',')[0])") == ["data:image/svg+xml"]

    # Were a string ever to reach the parser of HTML, the browser would refuse it.
    console.expected += ["TrustedHTML", "breach of require-trusted-types-for"]
    assert page.evaluate("() => { try { document.body.innerHTML = '<b>'; } catch (error) { return error.name; } }") == "TypeError"


def test_diagrams_are_drawn_and_a_faulty_one_stays_code(palisade, model, console):
    palisade.write("shop/base.py", "class Base:\n    def total(self, items: list[int]):\n        return sum(items)\n")
    palisade.write("shop/cart.py", "from shop.base import Base\n\nclass Cart(Base):\n    def pay(self):\n        return self.total([])\n")
    good = [
        *(palisade.done("map", "--diagram", kind, "--format", "mermaid") for kind in ("modules", "classes")),
        "sequenceDiagram\n  Cart->>Bank: pay\n  Bank-->>Cart: paid",
        "stateDiagram-v2\n  [*] --> Cart\n  Cart --> [*]",
        "erDiagram\n  Cart ||--o{ Item : holds",
        "gantt\n  dateFormat YYYY-MM-DD\n  Cart : 2026-01-01, 3d",
    ]
    bad = ["sketch\n  a -> b", "sequenceDiagram\n  what?", "flowchart LR\n" + "  a --> b\n" * 5000]
    model.say("".join(fenced("mermaid", text) for text in good + bad) + fenced("plantuml", "@startuml\n@enduml"))
    console.say("Draw.")
    page = console.page
    expect(page.locator(".remark:visible")).to_have_text([
        "This diagram is not drawn: unknown diagram type: sketch",
        "This diagram is not drawn: parse error at line 2: not a recognized statement: 'what?'",
        "This diagram is not drawn: it has more than 50000 characters",
    ])
    assert page.locator("pre:visible").all_text_contents() == [bad[0], bad[1], bad[2], "@startuml\n@enduml"]
    images = page.get_by_role("img", name="Diagram")
    drawn = "all => Promise.all(all.map(async (one) => (await one.decode(), one.naturalWidth > 50 && /cart/i.test(one.src))))"
    assert images.evaluate_all(drawn) == [True] * len(good)
    light = images.first.get_attribute("src")
    console.button("Switch theme").click()
    expect(images.first).not_to_have_attribute("src", light)


def test_a_diagram_that_takes_too_long_is_given_up(model, console):
    page = console.page
    # No diagram within the limit of size is known to be this slow, so a worker that never answers stands in.
    console.context.route("**/markup/worker.js", lambda route: route.fulfill(content_type="text/javascript", body=""))
    page.clock.install()
    model.say(fenced("mermaid", "flowchart LR\n  a --> b"))
    with page.expect_worker():
        console.say("Draw.")
    page.clock.fast_forward(10_000)
    expect(page.locator(".remark")).to_have_text("This diagram is not drawn: it took more than 10 seconds")
    until(lambda: page.evaluate("true") and page.workers == [], "the worker's end")


def test_typing_never_answers_an_approval_and_nothing_in_it_is_hidden(palisade, model, console):
    page, gate = console.page, model.gate()
    model.say([gate, call("shell", command="touch a\u202eb\u200b")], *(call("shell", command=f"touch {name}") for name in "cd"), "Done.")
    console.say("Go.")
    page.evaluate("""() => new MutationObserver((_, observer) => {
        const allow = document.querySelector(".approval .primary");
        if (allow) observer.disconnect(), allow.click();
    }).observe(document.body, { childList: true, subtree: true })""")
    gate.set()
    expect(console.button("Allow once")).to_be_enabled()
    page.keyboard.type("y a 1 ")
    expect(console.box).to_have_value("y a 1 ")
    expect(console.approval.locator("pre")).to_have_text("running `touch aU+202EbU+200B`")
    assert len(console.server.owner.get("/api/approvals")) == 1

    for key in ("Alt+a", "Enter", "Tab", "Tab", *"No", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(console.approval).to_contain_text("touch c")
    expect(console.box).to_be_focused()
    console.button("Edit").click()
    console.submit("Run", command="echo > edited")
    expect(console.approval).to_contain_text("touch d")
    console.button("Always allow").click()
    console.wait()
    assert (sorted(file.name for file in palisade.root.glob("[!.]*")), "No" in model.asked[1].results[0]) == (["d", "edited", "greeting.txt"], True)

    console.go("plugins/grants")
    console.button("Revoke", console.entry("running `touch d`")).click()
    expect(page.get_by_text("Nothing has been allowed for good.")).to_be_visible()


def test_a_review_accepts_one_file_and_rejects_another(palisade, model, console):
    model.say([call("write", path=name, content="new\n") for name in ("kept", "dropped")], "Done.", "Very well.")
    console.page.get_by_label("Review", exact=True).select_option("set")
    console.say("Write two files.")
    expect(console.approval.locator(".line.added")).to_have_text(["+new", "+new"])
    console.page.get_by_label("Accept dropped").uncheck()
    console.button("Accept 1 of 2").click()
    console.wait()
    assert [(palisade.root / name).exists() for name in ("kept", "dropped")] == [True, False]


def test_attachments_choices_and_commands_reach_the_model(model, console):
    page = console.page
    files = [("notes.txt", "text/plain", "née\r\n".encode("utf-16")), ("icon.png", "image/png", PICTURE), ("a.out", "", b"\0\1"), ("big", "", b"x" * (2**20 + 1))]
    page.locator("input[type=file]").set_input_files([{"name": name, "mimeType": kind or "application/x-any", "buffer": data} for name, kind, data in files])
    expect(page.get_by_role("alert")).to_contain_text(["a.out is not attached", "big is not attached: a text has at most 1 MiB"])
    for name, kind in [("pasted", "paste"), ("dropped", "drop"), ("unwanted", "drop")]:
        page.evaluate(FILES, [name, kind])
        expect(console.button(f"Remove {name}")).to_be_visible()
    console.button("Remove unwanted").click()
    page.get_by_label("Effort").select_option("high")
    console.say("Look.")
    console.wait()
    expect(console.rows("prompt").get_by_role("listitem")).to_have_text(["notes.txt", "pasted", "dropped", "icon.png"])
    expect(console.rows("prompt").locator("p")).to_have_text("Look.")
    (asked,) = model.asked
    sent = asked.texts("user")[-1]
    assert [text in sent for text in ("née\r\n", "text of pasted", "text of dropped", "unwanted")] == [True, True, True, False]
    assert (base64.b64encode(PICTURE).decode() in json.dumps(asked.body), asked.body["reasoning_effort"]) == (True, "high")

    page.get_by_label("Mode", exact=True).select_option("ask")
    console.box.press_sequentially("/diag")
    expect(page.get_by_role("listbox").get_by_role("option")).to_contain_text(["/diagram"])
    console.box.press("Enter")
    console.box.press_sequentially("the cart\n")
    console.wait(2)
    assert "What to draw: the cart" in model.asked[-1].texts("user")[-1]
    assert console.server.owner.get("/api/sessions")[0]["terms"]["mode"] == "ask"

    console.say("/nonsense here")
    expect(page.locator(".note.is-bad")).to_contain_text("/nonsense")
    expect(console.box).to_have_value("/nonsense here")


def test_a_turn_is_steered_followed_up_stopped_and_outlives_a_lost_connection(model, console):
    page, first, second = console.page, model.gate(), model.gate()
    model.say(["Looking.", first, call("list")], "Steered.", ["Before", second, " after", model.gate()])
    console.say("Go.")
    expect(console.rows("reply")).to_contain_text("Looking.")
    console.say("Only the top folder.")
    console.box.fill("Then this.")
    with page.expect_response("**/messages"):
        console.box.press("Alt+Enter")
    expect(page.locator(".activity .badge")).to_have_text(["Steering", "Next"])
    first.set()
    last = page.locator(".markdown").last
    expect(last).to_have_text("Before")
    assert ["Only the top folder." in model.asked[1].texts("user")[-1], model.asked[2].texts("user")[-1]] == [True, "Then this."]
    expect(page.locator(".activity .badge")).to_have_count(0)

    console.expected.append("ERR_CONNECTION_REFUSED")
    page.route("**/api/**", lambda route: route.abort("connectionrefused"))
    page.evaluate("stop()")
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    second.set()
    console.say("Kept for later.")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    expect(console.box).to_have_value("Kept for later.")
    page.unroute("**/api/**")
    expect(last).to_have_text("Before after")
    expect(page.get_by_text("The connection is lost")).to_be_hidden()

    console.box.press("Escape")
    console.wait(2)
    expect(console.rows("ending").last).to_contain_text("Stopped")
    console.button("Timeline").click()
    expect(console.dialog).to_contain_text("Then this.")
    console.button("Earlier turn").click()
    expect(console.dialog).to_contain_text("Turn 1")


def test_messages_that_wait_outlive_a_reload_and_a_stop_gives_them_back(model, console):
    page, waiting = console.page, console.page.locator(".activity .clip")
    model.say(["Use `a\u202eb`.", model.gate()])
    console.say("Go.")
    expect(console.rows("reply").locator("code")).to_have_text("aU+202Eb")
    console.box.fill("First.")
    console.box.press("Alt+Enter")
    expect(waiting).to_have_text(["First."])
    page.reload()
    expect(waiting).to_have_text(["First."])
    page.evaluate(FILES, ["notes", "drop"])
    expect(console.button("Remove notes")).to_be_visible()
    console.box.fill("Second.")
    console.box.press("Alt+Enter")
    expect(waiting).to_have_text(["First.", "Second."])

    console.box.press("Escape")
    console.wait()
    expect(console.rows("note")).to_have_text([f"Stopped before this could run: {text}" for text in ("First.", "Second.")])
    expect(waiting).to_have_count(0)
    expect(console.box).to_have_value("Second.")
    expect(console.button("Remove notes")).to_be_visible()

    summary = model.gate()
    model.answer = lambda _: [summary, "Notes."]
    console.say("/compact")
    expect(page.locator(".activity")).to_have_text("Summarising the history…")
    summary.set()
    expect(console.rows("note").last).to_contain_text("The history")
    expect(console.button("Stop")).to_be_hidden()
    expect(console.box).to_have_value("")


def test_a_timeline_tells_a_summary_from_a_reply(palisade, console):
    config = palisade.home / "config.toml"
    config.write_text(f"context_tokens = 16000\n{config.read_text()}")
    for turn in (1, 2, 3):
        console.say(f"word{turn} " * 5000)
        console.wait(turn)
    console.button("Timeline").click()
    expect(console.dialog).to_contain_text("Turn 3")
    *summaries, last = console.dialog.get_by_role("rowheader").all_inner_texts()
    assert (set(summaries), last) == ({"Summary 110 tokens · $0.20"}, "Model 110 tokens · $0.20")


def test_a_check_that_passes_after_its_tests_were_changed_is_a_warning(palisade, model, browser):
    palisade.write("tests/test_it.py", "assert False\n")
    model.say([call("read", path="tests/test_it.py"), call("edit", path="tests/test_it.py", old="False", new="True")], "Done.")
    with Served(palisade, "--verify", "true") as server, Console(browser.new_context(), server) as console:
        console.log_in().say("Make it pass.")
        console.wait()
        console.page.get_by_text("Check passed, but after its tests were changed or removed: true").click()
        expect(console.page.locator(".note.is-warning .output")).to_have_text("Changed tests/test_it.py")


def test_ten_thousand_messages_take_a_bounded_page(palisade, console):
    page, session = console.page, long_session(palisade, 10_000)
    page.set_viewport_size({"width": 1280, "height": 800})
    console.go(f"sessions/{session}")
    expect(page.get_by_text("Answer 5000", exact=True)).to_be_in_viewport()
    sizes = []

    def is_at_top():
        page.locator(".conversation").press("Home")
        sizes.append(page.evaluate("document.querySelectorAll('*').length"))
        return page.get_by_text("Question 1", exact=True).and_(page.locator(".bubble p")).count()

    until(is_at_top, "reaching the first message")
    scroll = """async (move) => {
        const list = document.querySelector(".conversation");
        list.scrollTop += move;
        for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
        return Object.fromEntries([...list.querySelectorAll(".prompt")].map((row) => [row.textContent, row.getBoundingClientRect().top]));
    }"""
    before = page.evaluate(scroll, 500_000)
    numbers = [int(text.split()[1]) for text in before]
    assert (numbers, 1000 < numbers[0] < 4000) == (list(range(numbers[0], numbers[0] + len(numbers))), True)
    # Rows of unknown height come into being above, and what is in view moves only as far as it was scrolled.
    after = page.evaluate(scroll, -500)
    assert {abs(after[text] - before[text] - 500) <= 1 for text in before.keys() & after.keys()} == {True}

    console.say("One more.")
    expect(page.get_by_text("Done.", exact=True)).to_be_in_viewport()
    assert max(*sizes, page.evaluate("document.querySelectorAll('*').length")) < 1000
