"""Chromium on the console, watched for errors, breaches of its Content-Security-Policy and requests to other origins."""

import contextlib
import fcntl
import json
import re
import shutil

import pytest
from fixtures import configure
from playwright.sync_api import expect, sync_playwright
from scripted import PATIENCE_S
from served import Served, project

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
LAUNCH = {"executable_path": shutil.which("chromium"), "args": FLAGS}
WATCH_POLICY = "addEventListener('securitypolicyviolation', (event) => console.error('breach of', event.violatedDirective))"

expect.set_options(timeout=PATIENCE_S * 1000 / 3)


@contextlib.contextmanager
def chromium():
    assert LAUNCH["executable_path"], "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**LAUNCH)


class Console:
    """One tab. On leaving, it fails for each complaint that no pattern in `expected` matches."""

    def __init__(self, context, server):
        self.context, self.server, self.complaints, self.expected = context, server, [], []
        context.set_default_timeout(PATIENCE_S * 1000 / 3)
        context.add_init_script(WATCH_POLICY)
        context.on("console", lambda said: said.type in ("error", "warning") and self.complaints.append(f"{said.text} {said.location['url']}"))
        context.on("weberror", lambda error: self.complaints.append(str(error.error)))
        context.on("dialog", lambda dialog: (self.complaints.append(f"a script has opened a {dialog.type}"), dialog.dismiss()))
        context.on("request", lambda sent: sent.url.startswith(f"{server.origin}/") or self.complaints.append(f"a request to {sent.url}"))
        self.page = context.new_page()
        self.box = self.page.get_by_label("Message", exact=True)
        self.approval = self.page.locator(".approval")
        self.dialog = self.page.get_by_role("dialog")

    def log_in(self, token=None):
        self.page.goto(f"{self.server.origin}/#token={token or self.server.token}")
        expect(self.box).to_be_focused()
        return self

    def go(self, place):
        self.page.goto(f"{self.server.origin}/#/{place}")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def rows(self, kind):
        return self.page.locator(f".row.{kind}")

    def entry(self, name):
        return self.page.locator(f'.entries > [data-key="{name}"]')

    def say(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def wait(self, turns=1):
        """Until this many turns have ended."""
        expect(self.rows("ending")).to_have_count(turns)
        expect(self.button("Stop")).to_be_hidden()

    def submit(self, verb, **fields):
        """Fills the open dialog in, by its controls' names."""
        for name, value in fields.items():
            self.dialog.locator(f"[name={name}]").fill(value)
        self.button(verb, self.dialog).click()
        expect(self.dialog).to_be_hidden()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        complaints = [text for text in self.complaints if not any(re.search(pattern, text) for pattern in self.expected)]
        self.context.close()
        assert complaints == []


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def server(palisade):
    """In a repository with one commit. `touch` needs approval, and the model has a price."""
    configure(palisade, '[permissions]\nask_commands = ["touch *"]\n[prices.scripted]\ninput = 1000\noutput = 10000')
    palisade.write("greeting.txt", "hello\n")
    for words in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Begin"]):
        palisade.git(*words)
    with Served(palisade) as server:
        yield server
    # The queue's runner outlasts the server.
    for path in project(palisade).glob("tasks/runner.lock"):
        with path.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)


@pytest.fixture
def console(browser, server):
    """Logged in as the owner. The window is so tall that every row of a short session is drawn."""
    context = browser.new_context(viewport={"width": 1280, "height": 1600}, permissions=["clipboard-read", "clipboard-write"])
    with Console(context, server) as console:
        yield console.log_in()


def long_session(palisade, messages):
    """Has the terminal begin a session, and lengthens its log to this many messages of mixed kinds. Gives its id."""
    events = map(json.loads, palisade.done("run", "--json", "Question 1").splitlines())
    name = next(event["session"] for event in events if event["type"] == "session_started")
    (log,) = project(palisade).rglob(f"sessions/{name}.jsonl")
    time = json.loads(log.read_text().splitlines()[-1])["time"]
    extras = ["", "\n\n- one\n- **two**", "\n\n```python\nprint('x')  # y\n```", "\n\n| a | b |\n|---|---|\n| 1 | 2 |", "\n\n" + "More words. " * 40]
    reply = {"role": "assistant", "origin": "openai-compatible/scripted"}
    with log.open("a") as lines:
        for turn in range(2, messages // 2 + 1):
            items = [{"role": "user", "text": f"Question {turn}"}]
            if turn % 7 == 0:
                items.append({**reply, "blocks": [{"type": "call", "id": f"c{turn}", "name": "list", "arguments": "{}"}]})
                items.append({"role": "tool", "id": f"c{turn}", "text": "greeting.txt", "failed": False})
            items.append({**reply, "blocks": [{"type": "text", "text": f"Answer {turn}{extras[turn % len(extras)]}"}]})
            lines.writelines(json.dumps({"time": time, "type": "item", "turn": turn, "item": item}) + "\n" for item in items)
    return name
