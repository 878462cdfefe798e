"""The limits of the plugins for tasks, memory, terminals, reviews, pages and the web: at the edge, one past it, and at ten times."""

import json

import pytest
from fixtures import configure
from harness.standin import Reply, StandIn

KIB, MIB = 2**10, 2**20
NO_MEMORY = "needed more than its 256 MiB of memory"


def sizes(edge):
    return pytest.mark.parametrize(("size", "fits"), [(edge, True), (edge + 1, False), (edge * 10, False)])


def said(palisade, tool, **arguments):
    return palisade.run("tool", "call", tool, "-", stdin=json.dumps(arguments)).text


def finding(quote="a"):
    return {"path": "f", "line": 1, "quote": quote, "severity": "low", "problem": "Wrong."}


ARGUMENTS = {
    "a task's title": ("tasks.add", 400, lambda size: {"title": "x" * size}, "A title has 1 to 400 bytes"),
    "a task's notes": ("tasks.add", 1500, lambda size: {"title": "x", "notes": "x" * size}, "Notes have at most 1500 bytes"),
    "a note": ("memory.add", 8 * KIB, lambda size: {"text": "x" * size}, "A note has 1 to 8192 bytes"),
    "a note's tags": ("memory.add", 300, lambda size: {"text": f"Note {size}", "tags": ["x" * size]}, "Tags have at most 300 bytes"),
    "a terminal's name": ("terminal.start", 40, lambda size: {"name": "é" * size, "command": "true"}, "A name has 1 to 40"),
    "a wait": ("terminal.start", 3600, lambda size: {"name": "a", "command": "true", "wait_s": size}, "at most 3600"),
    "a pattern": ("terminal.start", 1000, lambda size: {"name": "a", "command": "true", "until": "x" * size}, "at most 1000 bytes"),
    "findings": ("review.findings", 50, lambda size: {"findings": [finding()] * size}, "at most 50 findings"),
    "a quote": ("review.findings", 20, lambda size: {"findings": [finding("a\n" * size)]}, "Quote at most 20 lines"),
    "pages": ("docs.html", 100, lambda size: {"paths": [f"{n}.md" for n in range(size)]}, "Name from 1 to 100 Markdown files"),
}


@pytest.mark.parametrize(("tool", "edge", "arguments", "refusal"), ARGUMENTS.values(), ids=ARGUMENTS)
def test_an_argument(palisade, tool, edge, arguments, refusal):
    palisade.write("f", "a\n" * 20)
    for number in range(100):
        palisade.write(f"{number}.md", "# A")
    assert refusal not in palisade.call(tool, **arguments(edge))
    for size in (edge + 1, edge * 10):
        assert refusal in said(palisade, tool, **arguments(size))


@pytest.mark.parametrize("status", ["pending", "done"])
@pytest.mark.parametrize("count", [499, 500, 5000])
def test_at_500_tasks_only_a_finished_one_makes_room(palisade, count, status):
    palisade.call("tasks.add", title="First")
    (file,) = palisade.home.glob("data/projects/*/state/tasks.json")
    tasks = [{"id": number + 1, "title": "x" * 400, "status": status, "priority": "low", "notes": "x" * 1500} for number in range(count)]
    file.write_text(json.dumps({"version": 1, "keys": {"tasks": json.dumps({"version": 1, "last_id": count, "tasks": tasks})}}))
    text = said(palisade, "tasks.add", title="Last")
    found = ("Added #" in text, "Removed to make room: #1 " in text, "500 open tasks already" in text)
    assert found == (count < 500 or status == "done", count >= 500 and status == "done", count >= 500 and status == "pending"), text


def test_terminals_and_what_is_typed_into_one(palisade):
    starts = [("terminal.start", {"name": f"t{number}", "command": "cat >/dev/null", "wait_s": 0}) for number in range(17)]
    lines = "x" * 1023 + "\n"
    texts = ["x" * 4000, lines * 16, "x" * 4001, lines * 16 + "x", lines * 160]
    results, _, _ = palisade.session(*starts, *(("terminal.send", {"name": "t0", "text": text, "wait_s": 0}) for text in texts))
    assert ["16 terminals are running" in result for result in results[:17]] == [False] * 16 + [True]
    assert ["Put the text in a file" in result for result in results[17:]] == [False, False, True, True, True]


@pytest.mark.parametrize(("line", "words"), [("- [a](#b) *c* |\n", "Wrote a.html."), ("# a heading ##\n\n", "Wrote a.html."), (">" * 16, NO_MEMORY)])
def test_bytes_of_a_markdown_file(palisade, line, words):
    palisade.write("a.md", line * (2 * MIB // 16))
    assert words in said(palisade, "docs.html", paths=["a.md"])
    for size in (2 * MIB + 1, 20 * MIB):
        palisade.write("a.md", "x" * size)
        assert "a.md is larger than 2 MiB" in said(palisade, "docs.html", paths=["a.md"])


@sizes(4 * MIB)
def test_bytes_of_the_pictures_of_a_page(palisade, size, fits):
    (palisade.root / "a.png").write_bytes(bytes(size))
    palisade.write("a.md", "![a](a.png)")
    assert ("A page has 4 MiB of pictures at most" in palisade.call("docs.html", paths=["a.md"])) != fits
    assert ((palisade.root / "a.html").stat().st_size > size) == fits


def test_the_most_pages_with_the_most_pictures(palisade):
    (palisade.root / "a.png").write_bytes(bytes(4 * MIB))
    for number in range(100):
        palisade.write(f"{number}.md", "![a](a.png)")
    assert NO_MEMORY in said(palisade, "docs.html", paths=[f"{number}.md" for number in range(100)])
    assert list(palisade.root.glob("*.html")) == []


@pytest.fixture
def read(palisade):
    """Serves a page, and gives what the reader says of it."""
    server = StandIn(None)
    configure(palisade, f"[permissions]\nports = [{server.server.server_port}]")

    def read(body, kind="text/html", length=0, **arguments):
        server.on("GET", "/", Reply(body, headers={"content-type": kind}))
        return said(palisade, "web.read", url=f"{server.origin}/?".ljust(length, "x"), **arguments)

    yield read
    server.close()


@sizes(4 * KIB)
def test_bytes_of_an_address(read, size, fits):
    assert ("Hello" if fits else "of up to 4096 bytes") in read("Hello", length=size)


@sizes(5 * MIB)
def test_bytes_of_a_web_page(read, size, fits):
    text = read("x" * size, "text/plain", offset=299_990)
    assert (f"[{size - 300_000} more bytes are cut.]" if fits else f"at most {5 if size < 32 * MIB else 32} MiB") in text


@pytest.mark.parametrize("piece", ["<p>Some words, and a <a href=/a>link</a> in them.</p>", "<tr><td>Hi<td colspan=50>", "<li>Hi"])
def test_the_largest_page_of_html(read, piece):
    text = read("<table>" * piece.startswith("<tr") + piece * ((5 * MIB - 7) // len(piece)))
    assert len(text) < 25_000 and "offset" in text, text[-500:]


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("tag", ["<div>", "<blockquote>", "<b>"])
@sizes(1000)
def test_depth_of_a_page(read, size, fits, tag, whole):
    assert ("Hello" if fits else "nest over 1000 deep") in read(tag * size + "Hello", whole=whole)
