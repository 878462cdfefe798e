"""Where the REPL cuts what it shows: diffs, highlighting, jobs and reviews."""

import re

import pexpect
import pytest
from edges import KIB, edges
from scripted import call

STYLE = re.compile(r"\x1b\[[\d;]*m")


@pytest.fixture
def repl(palisade):
    children = []

    def start(*flags, **variables):
        environment = palisade.environment | {"TERM": "xterm"} | variables
        child = pexpect.spawn(palisade.binary, list(flags), cwd=palisade.root, env=environment, dimensions=(50, 160), encoding="utf-8", timeout=60)
        children.append(child)
        child.expect_exact("> ")
        child.send("Go.\r")
        return child

    yield start
    for child in children:
        child.close(force=True)


def before(child, text):
    child.expect_exact(text, searchwindowsize=64 * KIB)
    return child.before


@edges(500)
def test_a_line_of_a_diff_shows_500_characters(palisade, model, size, fits):
    # One of them is the sign.
    model.say(call("write", path="f.txt", content="é" * (size - 1) + "\n"), "Done.")
    assert f"  +{'é' * 499}{'' if fits else '…'}\n" in palisade.run("run", "Go.").stderr
    assert (palisade.root / "f.txt").read_text() == "é" * (size - 1) + "\n"


@pytest.mark.parametrize(
    ("most", "code"),
    [(500, lambda size: "return ".ljust(size, "x")), (64 * KIB, lambda size: ("#" * 256 + "\n") * (size // 256 - 1) + "return ".ljust(256 + size % 256, "x"))],
    ids=["line", "block"],
)
def test_so_much_code_is_highlighted_and_the_rest_is_plain(repl, model, most, code):
    for size in (most, most + 1, 10 * most):
        model.say(f"```python\n{code(size)}\n```")
        shown = before(repl(), "tokens in")
        assert ("\x1b[35mreturn" in shown, code(size).splitlines()[-1] in STYLE.sub("", shown)) == (size == most, True), size


@edges(40)
def test_a_job_shows_its_last_40_lines(repl, model, size, fits):
    model.say(call("terminal.start", name="a", command=f"seq -f n%g. {size}; cat", until=f"n{size}"), "Done.")
    child = repl(NO_COLOR="1")
    before(child, "tokens in")
    before(child, "> ")
    child.send("/jobs a\r")
    assert re.findall(r"n(\d+)\.", before(child, f"n{size}.")) == [str(number) for number in range(size - 39, size)]


@pytest.mark.parametrize(
    ("content", "remark"),
    # The hunk's heading is one of the lines.
    [(lambda count: "é\n" * (count - 1), "{} more lines"), (lambda count: "x" * count + "\n", "{} more bytes")],
    ids=["lines", "characters"],
)
@edges(2000)
def test_a_review_shows_2000_lines_of_2000_characters_and_all_is_written(palisade, repl, model, size, fits, content, remark):
    model.say(call("write", path="f.txt", content=content(size)), "Done.")
    child = repl("--review", "each", NO_COLOR="1")
    assert (remark.format(size - 2000) in before(child, "Accept the change")) != fits
    before(child, "reject")
    child.send("y\r")
    before(child, "tokens in")
    assert (palisade.root / "f.txt").read_text() == content(size)


@edges(32 * KIB)
def test_the_model_is_told_32_kibibytes_of_the_users_edits(palisade, repl, model, size, fits):
    frame = "\nFrom your f.txt to what is there now:\n@@ -1 +1 @@\n-a\n+\n"
    edited = "x" * (size - len(frame)) + "\n"
    (palisade.base / "edited").write_text(edited)
    model.say(call("write", path="f.txt", content="a\n"), "Done.")
    child = repl("--review", "each", NO_COLOR="1", EDITOR=f"cp {palisade.base}/edited")
    before(child, "reject")
    child.send("e\r")
    before(child, "tokens in")
    told = "\n".join(model.asked[-1].results + model.asked[-1].texts("user"))
    assert ("with the user's edits" in told, "xxx" in told, (palisade.root / "f.txt").read_text() == edited) == (True, fits, True)
