"""The code actions of `palisade lsp`, driven by pygls's client."""

import json
from pathlib import Path

import pytest
from fixtures import configure
from harness import ROOT
from lsp_editor import FULL, Editor, span
from pygls.exceptions import JsonRpcException
from scripted import call, until

CODE = "import os\n\ndef half(n):\n    return n / 0\n\nprint(half(4))\n"
ON_DEF = span((2, 1))
SECRET = "s3cr3t-0123456789abcdef"


@pytest.fixture
def start(palisade):
    editors = []

    def start(*flags, text=CODE, capabilities=FULL):
        editors.append(Editor(palisade, *flags))
        editors[-1].initialize(capabilities)
        editors[-1].open("a.py", text)
        return editors[-1]

    yield start
    for editor in editors:
        editor.close()


def replacement(text):
    return f"<replacement>\n{text}\n</replacement>"


def selected(model):
    return model.asked[-1].texts("user")[0].split("<selected>\n")[1].split("\n</selected>")[0]


def follows_skill(model, name):
    first_line = (ROOT / "skills" / name / "SKILL.md").read_text().split("---\n\n")[1].splitlines()[0]
    return first_line in model.asked[-1].texts("user")[0]


def pages(palisade):
    return sorted(palisade.home.glob("data/**/editor/*.md"))


def test_what_is_offered_depends_on_the_comment_and_on_the_kinds_asked_for(start):
    editor = start(text="# ai: use a loop\nx = 1\ny = 2\n")
    assert list(editor.actions("a.py", span((2, 0)))) == ["Explain", "Comment", "Refactor", "Review"]
    assert list(editor.actions("a.py", span((1, 0)), only=["refactor"])) == ["use a loop", "Comment", "Refactor"]
    assert editor.actions("a.py", span((1, 0)), only=["source.fixAll"]) == editor.actions("unopened.py", span((0, 0))) == {}


def test_an_explanation_opens_as_a_page_and_its_agent_can_read_but_not_write_or_run(palisade, start, model):
    palisade.write("other.py", "half(2)\n")
    palisade.write("a.py", "The saved text.\n")
    calls = [call("read", path="other.py"), call("write", path="new", content=""), call("shell", command="touch new")]
    model.say(calls, "It \x1b[2Jdivides.")
    editor = start()
    editor.choose("Explain", "a.py", ON_DEF)
    shown = editor.next("window/showDocument")
    (page,) = pages(palisade)
    assert (shown["uri"], page.read_text()) == (page.as_uri(), "# a.py, lines 3 to 4\n\nIt [2Jdivides.\n")
    assert (follows_skill(model, "explain"), selected(model)) == (True, "3\tdef half(n):\n4\t    return n / 0")
    assert ("half(2)" in model.asked[-1].results[0], sorted(path.name for path in palisade.root.iterdir())) == (True, ["a.py", "other.py"])
    assert [one["value"]["kind"] for one in editor.all("$/progress")] == ["begin", "report", "report", "report", "end"]


def test_an_editor_that_declares_nothing_gets_commands_messages_and_plain_edits(palisade, start, model):
    editor = start(capabilities={})
    model.say("It divides.")
    editor.choose("Explain", "a.py", ON_DEF)
    editor.settle("a.py")
    (page,) = pages(palisade)
    assert editor.messages() == ["Explain: a.py…", f"The answer is in {page}\n\nIt divides."]
    hint = {"range": span((2, 0), (2, 12)), "severity": 4, "source": "palisade", "message": "It divides."}
    assert editor.next("textDocument/publishDiagnostics")["diagnostics"] == [hint]
    model.say(replacement("import sys"))
    editor.choose("Refactor", "a.py", span((0, 0), (1, 0)))
    edit = {"range": span((0, 0), (0, 9)), "newText": "import sys"}
    assert editor.next("workspace/applyEdit")["edit"] == {"changes": {editor.uri("a.py"): [edit]}}


@pytest.mark.parametrize("title", ["Comment", "Refactor"])
def test_an_edit_has_the_buffers_version_line_breaks_and_encoding(start, model, title):
    model.say("Mind the zero.\n" + replacement("```python\n# Halves.\ndef half(n):\n    return '😀'\n```"))
    editor = start(text="a\r\ndef half(n):\r\n    return '😀😀'\r\nb")
    editor.type("a.py", span((0, 0)), "é")
    editor.choose(title, "a.py", span((1, 3), (2, 2)))
    editor.settle("a.py")
    edit = {"range": span((1, 0), (2, 17)), "newText": "# Halves.\r\ndef half(n):\r\n    return '😀'"}
    changes = [{"textDocument": {"uri": editor.uri("a.py"), "version": 2}, "edits": [edit]}]
    assert editor.next("workspace/applyEdit")["edit"] == {"documentChanges": changes}
    assert (follows_skill(model, title.lower()), editor.messages()) == (True, ["Mind the zero."])


@pytest.mark.parametrize(
    ("text", "line", "sent", "left"),
    [
        ("a\n// ai: use @b\nif x {\n  y\n}\nz", 1, "if x {\n  y\n}", "a\nnew\nz"),
        ("a\n# ai: use @b\nx\nz", 2, "x", "a\nnew\nz"),
        ("a\nx = 1  -- ai: use @b\nz", 1, "x = 1", "a\nnew\nz"),
    ],
)
def test_an_instruction_in_a_comment_is_followed_and_the_comment_goes(start, model, text, line, sent, left):
    model.say(replacement("new"))
    editor = start(text=text)
    editor.choose("use @b", "a.py", span((line, 0)))
    editor.next("workspace/applyEdit")
    assert (selected(model), editor.text("a.py")) == (sent, left)
    assert "The user's instruction: use @b\n" in model.asked[-1].texts("user")[0]


def test_an_instruction_can_be_an_argument_and_an_answer_that_is_cut_off_changes_nothing(palisade, start, model):
    model.say("<replacement>\ndef half(")
    editor = start()
    editor.execute("palisade.instruct", {"uri": editor.uri("a.py"), "range": ON_DEF, "instruction": "add types"})
    editor.settle("a.py")
    assert "The user's instruction: add types\n" in model.asked[-1].texts("user")[0]
    assert (editor.text("a.py"), "Nothing is changed." in pages(palisade)[0].read_text()) == (CODE, True)


def test_a_buffer_that_has_changed_is_left_alone_and_the_new_lines_are_kept(palisade, start, model):
    gate = model.gate()
    model.say([gate, replacement("the new lines")])
    editor = start()
    editor.choose("Refactor", "a.py", ON_DEF)
    editor.type("a.py", span((3, 0)), "    mine()\n")
    assert "Stop" in editor.actions("a.py", ON_DEF)
    gate.set()
    editor.settle("a.py")
    (page,) = pages(palisade)
    assert editor.messages() == [f"a.py has changed meanwhile, so it is left as it is. The new lines are in {page}"]
    assert (editor.all("workspace/applyEdit"), "the new lines" in page.read_text()) == ([], True)

    for number in range(25):
        page.with_name(f"0-{number:02}.md").touch()
    editor.refusal = "it is read-only"
    editor.choose("Refactor", "a.py", ON_DEF)
    editor.settle("a.py")
    assert editor.messages()[1].startswith("The editor has not taken the edit (it is read-only), so it is left as it is.")
    assert (len(pages(palisade)), pages(palisade)[0].name) == (20, "0-07.md")


def test_findings_are_diagnostics_on_the_lines_that_they_quote_until_those_change(start, model):
    findings = [
        {"line": 1, "quote": "n / 0", "severity": "high", "problem": "It divides by zero.", "fix": "Use 2."},
        {"line": 1, "quote": "import os", "severity": "low", "problem": "Unused."},
        {"line": 2, "quote": "made up", "severity": "medium", "problem": "Imagined."},
    ]
    model.say(f"<findings>\n{json.dumps(findings)}\n</findings>")
    editor = start()
    editor.choose("Review", "a.py", ON_DEF)

    def marks(count):
        return [(one["range"], one["severity"], one["message"]) for one in editor.next("textDocument/publishDiagnostics", count)["diagnostics"]]

    zero = "It divides by zero.\nFix: Use 2."
    assert marks(1) == [(span((3, 4), (3, 16)), 1, zero), (span((0, 0), (0, 9)), 3, "Unused.")]
    assert (follows_skill(model, "review"), len(selected(model).splitlines())) == (True, 6)
    editor.type("a.py", span((0, 7), (0, 9)), "sys\nimport re")
    assert marks(2) == [(span((4, 4), (4, 16)), 1, zero)]
    editor.choose("Dismiss the findings", "a.py", ON_DEF)
    assert marks(3) == []
    assert editor.messages() == ["2 findings in a.py.\nThis one quotes code that is not there: Imagined."]


def sessions(palisade):
    """The processes of the actions that run in this workspace."""

    def is_one(process):
        try:
            return (process / "cwd").resolve() == palisade.root and (process / "cmdline").read_bytes().endswith(b"\0drive\0")
        except OSError:
            return False

    return [process for process in Path("/proc").glob("[0-9]*") if is_one(process)]


def test_each_way_of_stopping_an_action_ends_its_process(palisade, start, model):
    model.say([model.gate(), replacement("late")])
    editor = start()
    endings = [
        lambda: editor.choose("Stop", "a.py", ON_DEF),
        lambda: editor.notify("window/workDoneProgress/cancel", editor.next("window/workDoneProgress/create", 2)),
        lambda: editor.notify("textDocument/didClose", {"textDocument": {"uri": editor.uri("a.py")}}),
        editor.process.kill,
    ]
    for count, end in enumerate(endings):
        editor.open("a.py", CODE)
        editor.choose("Refactor", "a.py", ON_DEF)
        until(lambda count=count: len(model.asked) > count)
        assert len(sessions(palisade)) == 1
        end()
        until(lambda: not sessions(palisade))
    assert editor.all("workspace/applyEdit") == []


def test_an_action_that_cannot_start_says_why_and_sends_nothing(palisade, start, model):
    palisade.write(".env", f"TOKEN={SECRET}")
    palisade.write(".palisadeignore", "*.csv")
    editor = start(text=f"key = '{SECRET}'\n\n" + "x" * 70000)
    for name in (".env", "a.csv", "../outside.py"):
        editor.open(name, "text")
    for command, name, more, cause in [
        ("explain", ".env", {}, "it is a secret file"),
        ("review", "a.csv", {}, ".palisadeignore names"),
        ("explain", "../outside.py", {}, "outside the workspace"),
        ("explain", "unopened.py", {}, "is not open"),
        ("refactor", "a.py", {}, "has a secret's value"),
        ("explain", "a.py", {"version": 0}, "has changed since"),
        ("instruct", "a.py", {}, "// ai:"),
        ("comment", "a.py", {"range": span((1, 0))}, "no code here"),
        ("comment", "a.py", {"range": span((2, 0))}, "at most 64 KiB"),
        ("other", "a.py", {}, "The commands are"),
    ]:
        with pytest.raises(JsonRpcException, match=cause):
            editor.execute(f"palisade.{command}", {"uri": editor.uri(name), **more})
    assert model.asked == []
    editor.choose("Explain", "a.py", span((0, 0)))
    editor.settle("a.py")
    assert selected(model) == "1\tkey = '[secret]'"


def test_a_failure_is_shown_and_actions_share_one_spending_limit(palisade, start, model):
    configure(palisade, "[prices.scripted]\ninput = 10000\noutput = 0")
    editor = start("--spending-limit", "1")
    for reply in (400, "It divides.", "Not asked."):
        model.say(reply)
        editor.choose("Explain", "a.py", ON_DEF)
        editor.settle("a.py")
    failed, limited = editor.messages()
    assert (failed.startswith("The action has failed:"), "400 Bad Request" in failed, len(model.asked)) == (True, True, 2)
    assert limited == "The action has failed: the spending limit of $1 is reached; restart the language server to go on"
