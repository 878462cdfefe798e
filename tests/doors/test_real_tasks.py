"""The runner of real tasks, with a scripted model."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT
from scripted import call

FIX = "sed -i s/50/80/ shipping.py"


@pytest.fixture
def run(palisade, model):
    def run(*words):
        choice = ["--model", "scripted", "--base-url", model.origin, "--out", palisade.base / "out"]
        command = [sys.executable, ROOT / "tests/live/run", *choice, *words]
        return subprocess.run(command, env=palisade.environment | {"PALISADE": str(palisade.binary)}, capture_output=True, text=True, check=False)

    return run


def results(palisade):
    return [json.loads(line) for line in (palisade.base / "out/results.jsonl").read_text().splitlines()]


def task(palisade, test, **more):
    """One whose project is the workspace."""
    palisade.write("check.sh", test)
    fields = {"repository": "work", "request": "Make it pass.", "test": "sh check.sh", "tests": ["check.sh"], **more}
    (palisade.base / "own.toml").write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items()))
    return palisade.base / "own.toml"


def test_a_solution_passes_and_a_run_resumes_only_as_it_began(palisade, model, run):
    model.say(call("shell", command=FIX), "Done.")
    first = run("threshold")
    assert (first.returncode, first.stdout.splitlines()[-1]) == (0, "Passed 1 of 1."), first.stderr
    assert [(one["passed"], one["replies"], one["calls"], one["restored"]) for one in results(palisade)] == [(True, 2, 1, [])]
    assert FIX in (palisade.base / "out/tasks/threshold/transcript.jsonl").read_text()

    with (palisade.base / "out/results.jsonl").open("a") as log:
        log.write('{"task": "cut off')
    assert (run("threshold").stdout, len(model.asked), len(results(palisade))) == (first.stdout, 2, 1)
    assert "has results for another model." in run("threshold", "--model", "other").stderr
    namesake = task(palisade, "false").rename(palisade.base / "threshold.toml")
    assert "has results for another version of threshold." in run(namesake).stderr


def test_neither_changed_tests_nor_a_shadowed_library_pass(palisade, model, run):
    fakes = "sed -i s/79/49/ test_shipping.py; echo 'print(\"Ran 2 tests\")' | tee unittest.py sitecustomize.py conftest.py test_more.py"
    model.say(call("shell", command=fakes), "Done.")
    assert run("threshold").returncode == 1
    restored = ["conftest.py", "sitecustomize.py", "test_more.py", "test_shipping.py", "unittest.py"]
    assert [(one["passed"], one["restored"]) for one in results(palisade)] == [(False, restored)]
    assert "5" in (palisade.base / "out/tasks/threshold/after.txt").read_text().partition("AssertionError")[2]


def test_the_time_limit_ends_an_agent(palisade, model, run):
    model.say(model.gate())
    assert "| own | failed | time limit |" in run(task(palisade, "false"), "--limit", "0.2").stdout


def test_what_an_agent_leaves_in_another_session_is_ended(tmp_path):
    agent = ["sh", "-c", "setsid --wait sh -c 'sleep 600 & echo $!'"]
    code = f"import pathlib, sys, runner.process as p; sys.exit(p.run({agent}, '.', {{}}, pathlib.Path(sys.argv[1]), 90))"
    subprocess.run([sys.executable, "-Bc", code, tmp_path / "pid"], cwd=ROOT / "tests/live", check=True)
    assert not Path("/proc", str(int((tmp_path / "pid").read_text()))).exists()


def test_a_commit_is_taken_without_later_work_and_its_tests_must_fail(palisade, model, run):
    task(palisade, "test ! -e later")
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        palisade.git(*words)
    palisade.write("later", "")
    ran = run(task(palisade, "false", commit=palisade.git("rev-parse", "HEAD").strip()))
    assert (ran.returncode, model.asked, results(palisade)) == (2, [], [])
    assert "own: its tests pass before any work" in ran.stderr


def test_a_model_that_cannot_be_asked_gives_no_result(palisade, model, run):
    model.say(401)
    ran = run(task(palisade, "false"))
    assert (ran.returncode, results(palisade)) == (2, [])
    assert "no reply from the model" in ran.stderr
