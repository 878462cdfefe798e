"""The limits on how many of a project's files and folders the fence and the automations look at."""

import json
import os

import pytest
from edges import MIB, edges
from fixtures import configure


@pytest.fixture(autouse=True)
def workspace(palisade, in_memory):
    palisade.root = in_memory


def fill(palisade, numbers, name, text=""):
    """Hard links, a thousand to a file, as they cost far less than files do."""
    for number in numbers:
        path = palisade.root / name.format(number)
        if number % 1000 == 0 or number == numbers[0]:
            palisade.write(first := path, text)
        else:
            if path.parent != first.parent:
                path.parent.mkdir()
            os.link(first, path)


def test_a_secret_file_is_found_in_the_last_of_100_000_folders_and_more_are_told_of(palisade):
    configure(palisade, "[undo]\ncommands = false")
    palisade.write("last/deepest/.env", "KEY=hidden")
    for number in range(100_000 - 4):
        os.mkdir(f"{palisade.root}/{number}")
    for count in (99_999, 100_000, 100_001):
        ran = palisade.run("tool", "call", "shell", json.dumps({"command": "cat last/deepest/.env; echo ran"}))
        found = ("ran" in ran.stdout, "KEY=hidden" in ran.stdout, "only in the first 100000 folders" in ran.text)
        assert found == (True, count > 100_000, count >= 100_000), (count, ran.text)
        (palisade.root / f"more{count}").mkdir()


@pytest.mark.parametrize(
    ("automation", "name", "text", "counts", "remark"),
    [
        ("code-health", "{}.py", "", (100_000, 100_001), "the files after the first 100000"),
        ("dependency-check", "{}/package.json", "{}", (2000, 2001, 20_000), "the manifests after the first 2000"),
        ("git-watchdog", "{}.txt", "", (5000, 5001, 50_000), "at most 5000 are watched"),
    ],
    ids=["sources", "manifests", "uncommitted"],
)
def test_an_automation_says_when_there_are_more_files(palisade, automation, name, text, counts, remark):
    palisade.git("init", "--quiet")
    for made, count in zip((0, *counts), counts, strict=False):
        fill(palisade, range(made, count), name, text)
        ran = palisade.run("automation", "run", automation)
        assert ran.status == 0 and remark not in ran.text if count == counts[0] else remark in ran.text, ran.text


@edges(MIB)
def test_the_dependency_check_reads_a_manifest_of_a_mebibyte(palisade, size, fits):
    palisade.write("package.json", '{"dependencies": {"a": "*"}}'.ljust(size))
    text = palisade.done("automation", "run", "dependency-check")
    assert (text.startswith("1 risky range"), "has more than 1 MiB" in text) == (fits, not fits), text
