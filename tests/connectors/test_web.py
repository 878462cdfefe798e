"""The page reader, for the model and as /read."""

import json

from harness import ROOT
from harness.standin import Reply
from harness.terminal import repl

PROSE = "A queue holds at most 10 jobs, and a full one refuses the next, which its sender then tries again. " * 4
ARTICLE = f"""<!doctype html><title>Queues</title><meta charset="windows-1252">
<nav><a href="/">Home</a><a href="/pricing">Pricing</a></nav><script>alert("unseen")</script>
<article><h2>Limits</h2><p>{PROSE}</p><p>Café: see <a href="../api">the API</a>, and <code>max_jobs</code>.</p>
<pre><code class="language-python">queue.put(job, wait=False)</code></pre>
<table><tr><th>Name</th><th>Most</th></tr><tr><td>jobs</td><td>10</td></tr></table><p>{PROSE}</p></article>""".encode("cp1252")
HTML = {"content-type": "text/html"}


def site(palisade, stand_in):
    server = stand_in(None).on("GET", "/docs/queues/", Reply(ARTICLE, headers=HTML))
    (palisade.home / "config.toml").write_text(f"[permissions]\nports = [{server.server.server_port}]\n")
    return server


def test_a_page_becomes_the_markdown_of_its_article(palisade, stand_in):
    server = site(palisade, stand_in).on("GET", "/old", Reply(status=301, headers={"location": "/docs/queues/"}))
    page = palisade.call("web.read", url=f"{server.origin}/old#limits")
    assert page.startswith(f"# Queues\n{server.origin}/docs/queues/\n\n## Limits\n\n{PROSE.strip()}\n"), page
    assert f"Café: see [the API]({server.origin}/docs/api), and `max_jobs`." in page
    assert "```python\nqueue.put(job, wait=False)\n```" in page
    assert "| Name | Most |\n| ---- | ---- |\n| jobs | 10 |" in page
    assert "Pricing" not in page and "unseen" not in page
    whole = palisade.call("web.read", url=f"{server.origin}/docs/queues/", whole=True)
    assert "[Pricing](/pricing)" in whole and "unseen" not in whole


def test_a_host_needs_approval_and_so_does_where_it_redirects(palisade, stand_in):
    other = stand_in(None)
    server = site(palisade, stand_in).on("GET", "/away", Reply(status=302, headers={"location": other.origin}))
    for url in (other.origin, f"{server.origin}/away"):
        refused = palisade.fail("web.read", url=url)
        assert refused.status == 3 and "needs approval" in refused.text
    assert other.exchanges == []
    assert "not an http or https address" in palisade.fail("web.read", url="file:///etc/hostname").text
    server.on("GET", "/gone", Reply(status=404))
    assert palisade.fail("web.read", url=f"{server.origin}/gone").stdout.endswith("status 404. There is no such page.\n")


def test_a_cached_page_needs_no_request_and_still_marks_the_session(palisade, stand_in):
    # Another name for this machine, as the usual ones are never cached.
    server = site(palisade, stand_in)
    url = f"http://127.1:{server.server.server_port}/docs/queues/"
    palisade.call("web.read", url=url)
    (page,), _, events = palisade.session(("web.read", {"url": url}))
    assert "(fetched 0 min ago)" in page and len(server.exchanges) == 1
    assert "This session has read text from the plugin web" in json.dumps(events)
    palisade.call("web.read", url=url, fresh=True)
    assert len(server.exchanges) == 2


def test_read_shows_a_typed_address_unasked_and_keeps_a_history(palisade, stand_in):
    long = Reply("".join(f"line {number}\n\n" for number in range(4000)), headers={"content-type": "text/plain"})
    server = stand_in(None).on("GET", "/a", Reply(ARTICLE, headers=HTML)).on("GET", "/b", long)
    model = stand_in(None).on("POST", "/chat/completions", {"choices": [{"message": {"content": "Understood."}}]})
    with repl(palisade, model) as screen:
        screen.answer("> ", f"/read {server.origin}/a")
        screen.see("Café")
        screen.answer("> ", f"/read {server.origin}/b")
        assert "offset" not in screen.see("line 3999")
        screen.answer("> ", "/read")
        screen.see(f"2. {server.origin}/a Queues (0 min ago)")
        screen.answer("> ", "/read 2")
        screen.see("Café")
        screen.answer("> ", "/read 3")
        screen.see("The history has no page 3.")
        screen.answer("> ", "hello")
        screen.see("Understood.")
    sent = model.requests()[-1].body.decode()
    assert f"has been reading {server.origin}/a" in sent and "Caf" not in sent


def test_history_1_is_read(palisade):
    palisade.call("tasks.add", title="Make the folder")
    (state,) = palisade.home.glob("data/projects/*/state")
    (state / "web@363046290189251a.json").write_bytes((ROOT / "tests/samples/web-history-1.json").read_bytes())
    assert palisade.call("web.history").startswith("1. http://127.0.0.1:8765/ Größe (")
