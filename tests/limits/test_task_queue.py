"""The limits of the embedded task queue."""

import pytest
from queued import (
    add,
    done,
    ended,
    events,
    idle,
    obey,
    repository,
    runner_held,
    shell,
    tasks,
)

KIB, MIB = 1 << 10, 1 << 20


@pytest.fixture
def repo(palisade):
    with repository(palisade):
        yield palisade


def test_a_prompt_has_64_kib(repo, model):
    for size in (64 * KIB + 1, 640 * KIB):
        ran = repo.run("task", "add", stdin="a" * size)
        assert (ran.status, "at most 64 KiB" in ran.stderr) == (2, True)
    assert ended(repo, repo.done("task", "add", stdin="a" * 64 * KIB))["state"] == "done"
    assert "a" * 64 * KIB in model.asked[0].texts("user")[0]


def test_ten_tasks_wait_for_each_slot(repo):
    done(repo, "First")
    with runner_held(repo):
        ran = repo.run("task", "add", "--each-line", stdin="Job\n" * 300)
        assert (ran.status, len(ran.stdout.split()), len(tasks(repo))) == (4, 30, 31)
    repo.done("task", "wait", *ran.stdout.split())


def test_a_diff_has_32_mib_and_a_larger_ones_files_are_kept(repo, model):
    # A line of 1,023 letters has 1,025 bytes in a diff.
    lines = {"fits": 32 * MIB // 1025 - 1, "over": 32 * MIB // 1025 + 1, "huge": 320 * MIB // 1025}
    obey(model, **{name: [shell(f"yes {'x' * 1023} | head -n {count} >big")] for name, count in lines.items()})
    shown = {name: ended(repo, add(repo, name)) for name in lines}
    repo.done("task", "apply", shown["fits"]["id"])
    assert (repo.root / "big").stat().st_size == lines["fits"] * KIB
    for name in ("over", "huge"):
        assert (shown[name]["state"], "larger than 32 MiB" in shown[name]["cause"]) == ("failed", True)
    assert sorted(path.stat().st_size // KIB for path in repo.home.glob("cache/worktrees/**/big")) == [lines["over"], lines["huge"]]
    repo.done("task", "delete", "--yes", *(task["id"] for task in shown.values()))


def test_a_huge_event_is_left_out_and_the_task_goes_on(repo, model):
    obey(model, fits=["a" * 250 * KIB], over=["a" * 257 * KIB], huge=["a" * 2560 * KIB])
    for name, replies in [("fits", 1), ("over", 0), ("huge", 0)]:
        kinds = [event["type"] for event in events(repo, done(repo, name))]
        assert (kinds.count("reply"), kinds[-1]) == (replies, "turn_finished"), kinds


def test_a_task_has_a_hundred_rounds(repo):
    task = done(repo, "First")
    idle(repo)
    # As 98 more would leave it.
    (log,) = repo.home.glob("data/projects/*/tasks/queue.jsonl")
    log.write_text(log.read_text().replace('"round":1,', '"round":99,'))
    repo.done("task", "continue", task, "Again")
    assert ended(repo, task)["round"] == 100
    ran = repo.run("task", "continue", task, "Again")
    assert (ran.status, "has gone on too long" in ran.stderr, ended(repo, task)["state"]) == (4, True, "done")
