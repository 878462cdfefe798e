"""The limits on what users write for the model: rules, ignore files, skills, roles and notes."""

import json

import pytest
from edges import KIB, MIB, edges
from scripted import call


def padded(start, size):
    return (start + "Keep to this.\n" * (size // 14))[: size - 1].ljust(size - 1) + "."


def turn(palisade, model, *steps):
    """Returns what the user is told, and all the messages in the user's place."""
    model.say(*steps, "Done.")
    ran = palisade.run("run", "Go.")
    assert ran.status == 0, ran.text
    return ran.stderr, "\n".join(model.asked[-1].texts("user"))


@edges(MIB)
def test_a_rules_file_has_a_mebibyte(palisade, model, size, fits):
    palisade.write("AGENTS.md", padded("", size))
    told, sent = turn(palisade, model)
    assert ("Keep to this." in sent, "is larger than 1 MiB" in told) == (fits, not fits)


@edges(36 * KIB)
def test_rules_from_the_start_have_three_quarters_of_the_budget(palisade, model, size, fits):
    palisade.write("AGENTS.md", padded("", size))
    told, sent = turn(palisade, model)
    assert (f"of its {size} bytes" in told, "Read the file for it" in sent) == (not fits, not fits)
    assert 35 * KIB < len(sent) < 37 * KIB


@edges(200)
def test_two_hundred_rules_files_are_used(palisade, model, size, fits):
    for number in range(size):
        palisade.write(f".palisade/rules/{number:04}.md", f"Rule {number}.")
    told, sent = turn(palisade, model)
    assert (sent.count("<rules file="), "only the first 200 files" in told) == (200, not fits)


@edges(4)
def test_imports_nest_four_deep(palisade, model, size, fits):
    palisade.write("AGENTS.md", "@1.md")
    for depth in range(1, size + 1):
        palisade.write(f"{depth}.md", f"Rule {depth}.\n" + (f"@{depth + 1}.md" if depth < size else ""))
    told, sent = turn(palisade, model)
    assert (sent.count("<rules file="), "imports nest only 4 deep" in told) == (4, not fits)


@edges(4)
def test_a_folder_of_rules_is_read_four_levels_deep(palisade, model, size, fits):
    palisade.write(".palisade/rules/" + "a/" * (size - 1) + "rule.md", "Keep to this.")
    told, sent = turn(palisade, model)
    assert ("Keep to this." in sent, "no more folders are entered" in told) == (fits, not fits)


@edges(MIB)
def test_an_ignore_file_has_a_mebibyte_and_a_larger_one_closes_its_folder(palisade, size, fits):
    patterns = "".join(f"/data/{number}.csv\n" for number in range(size // 10))
    palisade.write(".palisadeignore", ("hidden\n" + patterns)[:size])
    palisade.write("hidden", "a")
    palisade.write("open", "b")
    assert (".palisadeignore keeps hidden" if fits else "larger than 1 MiB") in palisade.fail("read", path="hidden").text
    assert (palisade.run("tool", "call", "read", '{"path": "open"}').status == 0) == fits


def skill(palisade, text):
    """Writes one, and returns it as it is listed."""
    palisade.write(".agents/skills/own/SKILL.md", text)
    return next(one for one in json.loads(palisade.done("skill", "list", "--json")) if "skills/own" in json.dumps(one))


@pytest.mark.parametrize(("times", "more"), [(1, 0), (1, 1), (10, 0)])
@pytest.mark.parametrize(
    ("most", "text", "problem"),
    [
        (MIB, lambda size: padded("---\ndescription: Mine.\n---\n", size), "up to 1 MiB"),
        (64, lambda size: f"---\nname: {'a' * size}\n---\nMine.", "up to 64 letters"),
        (50, lambda size: f"---\nsettings: {' '.join(f'A{n}' for n in range(size))}\n---\nMine.", "more than 50 `settings`"),
        (300, lambda size: f"---\nsettings: A={'a' * size}\n---\nMine.", "cannot be among its `settings`"),
    ],
    ids=["file", "name", "items", "value"],
)
def test_a_skill_past_a_limit_is_unreadable_with_the_cause(palisade, most, text, problem, times, more):
    size = most * times + more
    listed = skill(palisade, text(size))
    assert (listed["state"] == "unreadable", problem in str(listed.get("problem"))) == (size > most,) * 2


@edges(1024)
def test_a_skills_description_is_cut(palisade, size, fits):
    skill(palisade, f"---\ndescription: {'é' * size}\n---\nMine.")
    shown = palisade.done("skill", "inspect", "own")
    assert (shown.count("é"), "is cut to 1024 characters" in shown) == (1024, not fits)


@edges(16 * MIB)
def test_a_skills_other_file_is_read_to_its_end_or_refused(palisade, size, fits):
    skill(palisade, "Mine.")
    palisade.write(".agents/skills/own/long.txt", "a" * size)
    ran = palisade.run("tool", "call", "skill.own.read", json.dumps({"file": "long.txt", "page": 342}))
    assert (ran.status == 0, "more than 16 MiB" in ran.text) == (fits, not fits), ran.text[-300:]


def install(palisade):
    palisade.write("own/SKILL.md", "Mine.")
    ran = palisade.run("skill", "install", "--yes", "./own")
    return ran.status == 0, ran.text


@edges(64 * MIB)
def test_an_installed_skill_has_64_mebibytes(palisade, size, fits):
    palisade.write("own/data", "")
    with open(palisade.root / "own/data", "wb") as data:
        data.truncate(size - len("Mine."))
    is_installed, said = install(palisade)
    assert (is_installed, "more than 64 MiB" in said) == (fits, not fits), said


@pytest.mark.parametrize(("size", "fits"), [(10_000, True), (10_001, False)])
def test_an_installed_skill_has_ten_thousand_files(palisade, size, fits):
    palisade.write("own/SKILL.md", "")
    for number in range(size - 1):
        (palisade.root / f"own/{number}").touch()
    is_installed, said = install(palisade)
    assert (is_installed, "10000 files" in said) == (fits, not fits), said


ROLE = "---\ndescription: Mine.\n---\n"


@edges(32 * KIB)
def test_a_role_has_32_kibibytes(palisade, model, size, fits):
    palisade.write(".palisade/roles/own.md", padded(ROLE, size))
    told, _ = turn(palisade, model, call("agents.roles"))
    assert ("own: Mine." in model.asked[-1].results[0], "larger than 32 KiB" in told) == (fits, not fits)


@edges(64)
def test_a_folder_has_64_roles(palisade, model, size, fits):
    for number in range(size):
        palisade.write(f".palisade/roles/own-{number}.md", ROLE + "Look.")
    told, _ = turn(palisade, model, call("agents.roles"))
    assert (model.asked[-1].results[0].count(": Mine."), "a folder can have 64" in told) == (64, not fits)


def notes(palisade):
    ran = palisade.run("memory", "list", "--json")
    return len(json.loads(ran.stdout)), ran.stderr


@edges(8 * KIB)
def test_a_note_that_is_added_has_8_kibibytes(palisade, size, fits):
    ran = palisade.run("memory", "add", "-", stdin=padded("", size))
    assert (notes(palisade)[0], any(most in ran.stderr for most in ("8192 bytes", "64 KiB"))) == (fits, not fits), ran.text


@edges(256 * KIB)
def test_a_notes_file_has_256_kibibytes(palisade, size, fits):
    palisade.write(".palisade/memory/long.md", padded("", size))
    count, told = notes(palisade)
    assert (count, "more than 256 KiB" in told) == (fits, not fits)


@pytest.mark.parametrize(("most", "each"), [(2000, 20), (32, 256 * KIB)], ids=["files", "bytes"])
@pytest.mark.parametrize(("times", "more"), [(1, 0), (1, 1), (10, 0)])
def test_a_scope_has_two_thousand_notes_and_8_mebibytes(palisade, most, each, times, more):
    size = most * times + more
    for number in range(size):
        palisade.write(f".palisade/memory/{number}.md", padded("", each))
    count, told = notes(palisade)
    assert (count, "are left out" in told) == (most, size > most)
    assert "Keep to this." in palisade.call("memory.search", query="keep")


@pytest.mark.parametrize("count", [5, 6, 50])
def test_five_notes_are_recalled_at_once(palisade, model, count):
    for number in range(count * 30):
        palisade.write(f".palisade/memory/{number}.md", "Invoice cents" if number < count else "Other things")
    palisade.done("run", "Invoice cents")
    assert "".join(model.asked[-1].texts("user")).count("<note id=") == 5
