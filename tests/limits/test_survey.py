"""The limits of `palisade map` and `palisade report`."""

import json
import re
import shutil

import pytest


def files(pattern, text=""):
    return lambda count: {pattern.format(n): text for n in range(count)}


def padded(path, head):
    return lambda size: {path: (head + (" " * 99 + "\n") * (size // 100 + 1))[:size]}


def lines(path, head, line):
    return lambda count: {path: head + "".join(line.format(n) for n in range(count))}


FLASK = "from flask import Flask\napp = Flask('a')\n@app.get('/a')\ndef a(): pass\n"
REPORT = ["report", "--base", "HEAD"]
# The limit, the files of a project of that measure, the command, and what it says only beyond the limit.
CASES = {
    "modules": (500, files("m{}/a.py"), ["map", "--depth", 1], "a map has at most 500"),
    "manifests": (300, files("m{}/requirements.txt", "flask"), ["map"], "Only 300 of"),
    "a manifest's size": (1 << 20, padded("requirements.txt", "flask\n"), ["map"], "more than 1 MiB"),
    "a source's size": (1 << 20, padded("a.py", FLASK), ["map"], "a.py has more than 1 MiB|not known: too large"),
    "boxes": (120, lines("a.py", "", "class A{}: pass\n"), ["map", "--diagram", "classes"], "More is left out"),
    "rows in a box": (24, lines("a.py", "class A:\n", " def m{}(self): pass\n"), ["map", "--diagram", "classes"], " more"),
    "changed files": (5000, files("d/{}.txt"), REPORT, "at most 5000 are compared"),
    "compared files": (1000, files("d/{}.py"), REPORT, "past the first 1000|at most 5000"),
    "traced symbols": (1000, lines("a.py", "", "x{} = 1\n"), REPORT, "only the first 1000 symbols"),
    "a changed file's size": (1 << 20, padded("a.txt", ""), REPORT, "too large"),
    "rows of a list": (25, files("{}.txt"), REPORT, "more, which the JSON lists"),
    "a plan's size": (256 << 10, padded("PLAN.md", ""), [*REPORT, "--plan", "PLAN.md"], "at most 256 KiB"),
    "a plan's names": (2000, lines("PLAN.md", "", "`a{}`\n"), [*REPORT, "--plan", "PLAN.md"], "at most 2000 paths"),
}


@pytest.fixture
def repository(palisade):
    palisade.git("init", "-q")
    palisade.git("commit", "-q", "--allow-empty", "-m", "Start")
    yield palisade
    # Or `palisade` would read each of thousands of files.
    shutil.rmtree(palisade.root)


@pytest.mark.parametrize("name", CASES)
def test_a_project_past_a_limit_is_told_so(repository, name):
    limit, project, command, remark = CASES[name]
    for measure in (limit, limit + 1, limit * 10):
        for path, text in project(measure).items():
            if not (text == "" and (repository.root / path).exists()):
                repository.write(path, text)
        ran = repository.run(*command)
        assert ran.status in ((0, 4) if measure > limit else (0,)), ran.text[-500:]
        assert bool(re.search(remark, ran.text)) == (measure > limit), (measure, ran.text[-500:])


def test_a_piped_plan_the_checks_and_the_depth_are_bounded(repository):
    for limit, attempt, refusal in [
        (256 << 10, lambda size: repository.run(*REPORT, "--plan", "-", stdin="a" * size), "256 KiB"),
        (20, lambda count: repository.run(*REPORT, *["--check=true"] * count), "at most 20 checks"),
        (8, lambda depth: repository.run("map", "--depth", depth), "1..=8"),
    ]:
        assert attempt(limit).status == 0
        for ran in (attempt(limit + 1), attempt(limit * 10)):
            assert ran.status == 2 and refusal in ran.stderr, ran


def test_endpoints_are_read_from_the_first_8_mib(palisade):
    for count in (8, 10, 80):
        for n in range(count):
            palisade.write(f"a{n}.py", padded("", FLASK)(1 << 20)[""])
        found = json.loads(palisade.call("api.endpoints", format="json"))
        assert (len(found["endpoints"]) >= 8, "first 8 MiB" in str(found["notes"])) == (True, count > 8)


def test_the_packages_of_a_manifest_of_1_mib_are_compared(repository):
    repository.write("requirements.txt", "".join(f"p{n}\n" for n in range(140_000)))
    assert "and 139975 more" in repository.done(*REPORT)
