"""`palisade acp`, and the text that an editor has not saved."""

import acp
import pytest
from acp_editor import SILENCE, diffs, launcher  # noqa: F401 - A fixture.
from fixtures import configure
from scripted import call

FILES = {"readTextFile": True, "writeTextFile": True}
READ, EDIT = call("read", path="a"), call("edit", path="a", old="one", new="1")
PATCH = call("patch", patch="--- a/a\n+++ b/a\n@@\n-one\n+1\n")


def test_reads_and_mentions_get_the_buffer_and_save_nothing(palisade, model, launch):
    palisade.write("a", "saved\n")
    palisade.write(".env", "TOKEN=very-secret-value-123\n")
    model.say("Seen.", [READ, call("read", path=".env")], "Seen.", READ, "Seen.")
    editor = launch(fs=FILES)
    editor.answers = ["reject"]
    thread = editor.new()
    editor.type("a", "typed\n")
    thread.prompt({"type": "resource_link", "name": "a", "uri": (palisade.root / "a").as_uri()})
    assert "typed" in model.asked[-1].texts("user")[-1]
    editor.type("a", "retyped\n")
    thread.prompt("Read.")
    assert "retyped" in model.asked[-1].results[0]
    editor.buffers.clear()
    thread.prompt("Read.")
    assert "saved" in model.asked[-1].results[-1]
    assert {sent["path"] for sent in editor.sent("fs/read_text_file")} == {str(palisade.root / "a")}
    assert (editor.sent("fs/write_text_file"), (palisade.root / "a").read_text()) == ([], "saved\n")
    assert list(palisade.home.rglob("unsaved/*")) == []


@pytest.mark.parametrize("change", [EDIT, PATCH, call("write", path="a", content="\ufeff1\r\ntyped\r\n")], ids=lambda change: change["tool"])
def test_a_change_goes_on_top_of_the_users_text_and_undo_returns_to_that(palisade, model, launch, change):
    file = palisade.root / "a"
    file.write_bytes(b"\xef\xbb\xbfone\r\n")
    model.say(READ, "Seen.", change, "Done.")
    editor = launch(fs=FILES)
    editor.type("a", "one\ntyped\n")
    thread = editor.new()
    thread.prompt("Read.")
    thread.prompt("Change.")
    assert diffs(thread.calls()[-1]) == [("a", "\ufeffone\r\ntyped\r\n", "\ufeff1\r\ntyped\r\n")], model.asked[-1].results
    assert file.read_bytes() == b"\xef\xbb\xbf1\r\ntyped\r\n"
    thread.prompt("/undo")
    assert file.read_bytes() == b"\xef\xbb\xbfone\r\ntyped\r\n"


def test_a_buffer_that_is_only_normalised_or_not_reloaded_is_never_saved(palisade, model, launch):
    file = palisade.root / "a"
    file.write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\nthree\r\n")
    palisade.write("b", "old\n")
    model.say(
        [READ, EDIT, call("edit", path="a", old="two", new="2"), call("shell", command="echo new > b")],
        [call("read", path="b"), call("edit", path="b", old="new", new="newer")],
        "Done.",
        [READ, call("edit", path="a", old="three", new="3"), call("edit", path="b", old="newer", new="newest")],
        "Done.",
    )
    editor = launch(fs=FILES)
    editor.type("a", "one\ntwo\nthree")
    editor.type("b", "old\n")
    thread = editor.new()
    thread.prompt("Go.")
    thread.prompt("Go on.")
    assert (file.read_bytes(), (palisade.root / "b").read_text()) == (b"\xef\xbb\xbf1\r\n2\r\n3\r\n", "newest\n")
    assert editor.sent("fs/write_text_file") == []


def test_a_file_that_changes_under_an_unsaved_buffer_is_not_saved_over(palisade, model, launch):
    palisade.write("a", "one\n")
    model.say(READ, "Seen.", [READ, EDIT], "Done.")
    editor = launch(fs=FILES)
    editor.type("a", "one\ntyped\n")
    thread = editor.new()
    thread.prompt("Read.")
    palisade.write("a", "one\npulled\n")
    thread.prompt("Change.")
    assert ((palisade.root / "a").read_text(), editor.sent("fs/write_text_file")) == ("1\npulled\n", [])
    assert thread.messages()[1] == "> a has changed on disk, and the editor holds other text. The file on disk is used."


def test_what_a_buffer_that_was_never_reloaded_is_saved_over_is_kept_and_the_user_is_told_where(palisade, model, launch):
    palisade.write("a", "one\n")
    model.say(call("shell", command="echo generated >> a"), "Done.", [READ, EDIT], "Done.")
    editor = launch(fs=FILES)
    editor.type("a", "one\n")
    thread = editor.new()
    thread.prompt("Generate.")
    thread.prompt("Change.")
    (kept,) = palisade.home.glob("data/projects/*/overwritten/*-a")
    assert (kept.read_text(), (palisade.root / "a").read_text()) == ("one\ngenerated\n", "1\n")
    assert thread.messages()[1] == f"> The editor is asked to save a. What that held on disk is kept in {kept}"


@pytest.mark.parametrize("spelled", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_an_editor_that_gives_bare_lines_and_saves_them_unanswered_leaves_a_file_spelled_as_it_was(palisade, model, launch, spelled):
    (palisade.root / "a").write_bytes(spelled("one\n").encode())
    (palisade.root / "b").write_bytes(spelled("one\n\n").encode())
    model.say([READ, EDIT, call("read", path="b"), call("edit", path="b", old="one", new="1")], "Done.")
    editor = launch(fs=FILES)
    editor.saves = SILENCE
    editor.type("a", "one\ntyped")
    editor.type("b", "one\n")
    editor.new().prompt("Go.")
    assert [(palisade.root / name).read_bytes().decode() for name in "ab"] == [spelled("1\ntyped\n"), spelled("1\n\n")]
    assert {sent["path"] for sent in editor.sent("fs/write_text_file")} == {str(palisade.root / "a")}


def test_a_subagent_works_on_the_buffer_too_and_its_diff_is_shown(palisade, model, launch):
    palisade.write("a", "one\n")
    lead = [call("agents.run", tasks=[{"role": "debugger", "prompt": "Delegated."}]), "Done."]
    model.answer = lambda asked: ([[READ, EDIT], "Fixed."] if "Delegated." in asked.texts("user")[0] else lead)[asked.step]
    editor = launch(fs=FILES)
    editor.type("a", "one\ntyped\n")
    thread = editor.new()
    thread.prompt("Go.")
    assert diffs(thread.calls()[0]) == [("a", "one\ntyped\n", "1\ntyped\n")]


def test_a_file_in_a_further_folder_has_its_buffer_and_its_diff(palisade, model, launch):
    file = palisade.base / "more/a"
    file.parent.mkdir()
    file.write_text("one\n")
    model.say([call("read", path=str(file)), call("edit", path=str(file), old="one", new="1")], "Done.")
    editor = launch("--folder", str(file.parent), fs=FILES)
    editor.type(file, "one\ntyped\n")
    thread = editor.new()
    thread.prompt("Go.")
    assert diffs(thread.calls()[1]) == [("a", "one\ntyped\n", "1\ntyped\n")]


def test_in_review_the_diff_is_against_the_users_text_which_a_rejection_leaves(palisade, model, launch):
    palisade.write("a", "one\n")
    model.say([READ, EDIT], "Done.")
    editor = launch("--review", "each", fs=FILES)
    editor.answers = ["reject"]
    editor.type("a", "one\ntyped\n")
    editor.new().prompt("Go.")
    (asked,) = editor.sent("session/request_permission")
    assert diffs(asked["toolCall"]) == [("a", "one\ntyped\n", "1\ntyped\n")]
    assert (palisade.root / "a").read_text() == "one\ntyped\n"
    assert '"action":{"save":"a"}' in "".join(log.read_text() for log in palisade.home.glob("data/audit/**/*.jsonl"))


def test_what_is_typed_after_a_read_has_to_be_read_before_it_is_changed(palisade, model, launch):
    palisade.write("a", "one\n")
    editor = launch(fs=FILES)

    def typing(_):
        editor.type("a", "one\ntyped\n")
        return call("write", path="a", content="blind\n")

    model.say(READ, typing, [READ, EDIT], "Done.")
    editor.new().prompt("Go.")
    assert "a has changed since it was read" in model.asked[-1].results[1]
    assert (palisade.root / "a").read_text() == "1\ntyped\n"


@pytest.mark.parametrize(
    ("obstacle", "words"),
    [
        ("ask mode", "Denied"),
        ("blocked tool", "Denied"),
        ("no capability", "lets no agent save it. Ask the user to save it."),
        ("error", "the editor has failed (The disk is full)"),
        ("no effect", "has left the file as it was"),
        ("no copy", "what it holds on disk cannot be kept"),
    ],
)
def test_where_a_buffer_may_not_or_cannot_be_saved_nothing_changes(palisade, model, launch, obstacle, words):
    palisade.write("a", "one\n")
    configure(palisade, {"ask mode": 'mode = "ask"', "blocked tool": '[permissions]\nblocked_tools = ["edit"]'}.get(obstacle, ""))

    def change(_):
        if obstacle == "no copy":
            (project,) = palisade.home.glob("data/projects/*")
            (project / "overwritten").touch()
        return [READ, EDIT]

    model.say(change, "Done.")
    editor = launch(fs={**FILES, "writeTextFile": obstacle != "no capability"})
    editor.saves = {"error": acp.RequestError(-32603, "The disk is full"), "no effect": False}.get(obstacle, True)
    editor.type("a", "one\ntyped\n")
    editor.new().prompt("Go.")
    assert words in model.asked[-1].results[1]
    assert (palisade.root / "a").read_text() == "one\n"


def test_an_editor_that_fails_or_is_silent_holds_no_turn_up(palisade, model, launch):
    palisade.write("a", "one\n")
    palisade.write("b", "saved\n")
    model.say(call("read", path="b"), READ, EDIT, "Done.")
    editor = launch(fs=FILES, session={"notices": {}})
    editor.type("b", acp.RequestError(-32002, "Not open"))
    editor.type("a", SILENCE)
    thread = editor.new()
    assert thread.prompt("Go.") == "end_turn"
    assert ("saved" in model.asked[-1].results[0], (palisade.root / "a").read_text()) == (True, "1\n")
    assert len(editor.sent("fs/read_text_file")) == 2
    assert [it["title"] for it in thread.updates("notice")] == ["This turn uses files as they are saved, as the editor has not answered in 5 s."]
