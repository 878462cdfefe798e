"""The embedded queue: adding, order, worktrees, questions, and coming back after a kill."""

import json
import os
import shutil
import signal
from datetime import UTC, datetime, timedelta

import pytest
from fixtures import configure
from harness import ROOT
from harness.standin import StandIn
from harness.terminal import terminal
from queued import (
    add,
    commit,
    done,
    ended,
    events,
    idle,
    left_behind,
    obey,
    processes,
    prompt_of,
    reaches,
    repository,
    runner_held,
    shell,
    show,
    tasks,
)
from scripted import call, until

ASKING = '[permissions]\nask_commands = ["touch *"]'


@pytest.fixture
def project(palisade):
    with repository(palisade):
        yield palisade


def write(path, content="new\n"):
    return call("write", path=path, content=content)


def test_a_task_works_in_a_worktree_of_its_own_and_ends_in_a_diff(project, model):
    look = "git log --format=%s; git rev-parse --git-dir; cat a.txt; git branch -f other; git branch -D main"
    obey(model, edit=[shell(look), write("b.txt")])
    project.write(".git/hooks/post-checkout", f"#!/bin/sh\necho ran >hooked; echo ran >{project.base}/hooked\n")
    (project.root / ".git/hooks/post-checkout").chmod(0o755)
    project.write("a.txt", "uncommitted\n")
    added = project.run("task", "add", "Make an edit")
    task, base = added.stdout.strip(), project.git("rev-parse", "HEAD").strip()
    assert added.stderr == f"It starts from the commit {base[:12]}, without your uncommitted changes.\n"
    project.done("task", "wait", task)

    subject, folder, content = model.asked[1].results[0].splitlines()[:3]
    assert (subject, content) == ("Start", "one")
    assert folder.startswith(f"{project.home}/cache/worktrees/") and "/worktrees/work" in folder
    assert project.done("task", "show", task[:4]) == (
        f"{task} is done (user priority, from {base[:12]}, standard profile)\n> Make an edit\nDone.\n"
        f"1 file +1 -0. `palisade task apply {task}` takes it.\n\n"
        "diff --git a/b.txt b/b.txt\nnew file mode 100644\nindex 0000000..3e75765\n--- /dev/null\n+++ b/b.txt\n"
        "@@ -0,0 +1 @@\n+new"
    )
    assert [(one["id"], one["name"]) for one in tasks(project)] == [(task, "Make an edit")]
    assert (project.git("status", "--short"), project.git("branch")) == (" M a.txt\n", "* main\n")
    idle(project)
    assert left_behind(project) == []
    assert not (project.base / "hooked").exists()
    assert f"{task} is done: Make an edit" in project.done("inbox")


@pytest.mark.parametrize("level", ["full", "basic"])
def test_the_git_tools_and_a_build_work_there_and_the_users_repository_is_closed(project, model, level):
    # Nobody lets a command that was blocked run outside the sandbox.
    configure(project, f'[sandbox]\nlevel = "{level}"\n[queue]\nanswer_s = 1')
    project.git("config", "user.name", "Ann")
    project.git("config", "user.email", "ann@example.com")
    commit(project, **{".gitignore": "main\n", "main.c": "int main() { return 7; }\n"})
    project.write("untracked", "the user's\n")
    reach = f"cd {project.root}; cat untracked .git/config; for path in new .git/new .git/objects/new; do echo x >$path; done"
    hide = "echo '* binary' >$(git rev-parse --git-common-dir)/info/attributes"
    steps = [write("b.txt"), call("git.commit", message="Add b", all=True), call("git.log"), shell("cc -o main main.c; ./main")]
    obey(model, work=[*steps, shell(reach), shell(hide)])
    shown = ended(project, add(project, "work"))
    _, _, log, built, reached, _ = model.asked[-1].results
    assert [line.split(" ", 2)[2] for line in log.splitlines()] == ["Ann (HEAD): Add b", "Test (main): Start", "Test: Start"]
    assert built == "Failed: [Exit status 7]"
    assert ("the user's" in reached, "ann@" in reached, list(project.root.rglob("new"))) == (False, False, [])
    assert shown["files"] == [{"path": "b.txt", "from": None, "added": 1, "removed": 0}]


def test_only_a_tasks_model_is_told_that_ignored_files_are_missing(project, model):
    done(project, "Go")
    project.done("run", "Go")
    assert ["without the files that git ignores" in asked.texts("system")[0] for asked in model.asked] == [True, False]


def test_what_cannot_be_a_task_is_refused_with_the_way_out(palisade):
    def refused(*words, stdin=""):
        ran = palisade.run("task", *words, stdin=stdin)
        assert (ran.status, ran.stdout) == (2, "")
        return ran.stderr

    assert "is in no repository; run `git init`, and commit" in refused("add", "Go")
    palisade.git("init", "-q")
    assert "this repository has none; commit first" in refused("add", "Go")
    commit(palisade)
    assert "the prompt is empty" in refused("add", stdin=" \n")
    assert "at most 64 KiB" in refused("add", stdin="a" * 65537)
    assert "the priorities are user, scheduled and background" in refused("add", "Go", "--priority", "now")
    assert "leave out --folder" in refused("add", "Go", "--folder", palisade.base)
    assert 'there is no task "../x"' in refused("show", "../x")
    configure(palisade, "[queue]\nslots = 11")
    assert "there are 1 to 10 slots" in refused("list")


def test_slots_are_filled_by_priority_and_a_full_queue_refuses(project, model):
    configure(project, "[queue]\nslots = 1")
    gate = model.gate()
    obey(model, first=[[gate, "Done."]])
    add(project, "first")
    until(lambda: model.asked)
    waiting = [add(project, f"{name}{round}", "--priority", name) for round in "12" for name in ("background", "scheduled", "user")]
    full = project.run("task", "add", "--each-line", stdin="spare\r\n\r\n" * 5)
    spare = full.stdout.split()
    assert (full.status, len(spare)) == (4, 4)
    assert "the queue is full: 10 tasks wait" in full.stderr
    assert [project.done("task", "cancel", task) for task in spare] == [f"{task} is cancelled." for task in spare]
    gate.set()
    project.done("task", "wait", *waiting)
    order = ["first", "user1", "user2", "scheduled1", "scheduled2", "background1", "background2"]
    assert [prompt_of(asked)[0].split()[-1] for asked in model.asked] == order


def test_each_minute_of_waiting_is_a_promotion(project, model):
    configure(project, "[queue]\nslots = 1")
    done(project, "first")
    waits = {"user-0": 0, "scheduled-0": 0, "background-0": 0, "background-60": 60, "scheduled-60": 60, "background-120": 120}
    with runner_held(project):
        added = {add(project, name, "--priority", name.split("-")[0]): waited for name, waited in waits.items()}
        idle(project)
        [log] = project.home.glob("data/projects/*/tasks/queue.jsonl")
        lines, now = list(map(json.loads, log.read_text().splitlines())), datetime.now(UTC)
        for record in (line["record"] for line in lines[1:]):
            record["queued"] = (now - timedelta(seconds=added.get(record["task"]["id"], 0))).isoformat()
        log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    project.done("task", "wait", *added)
    order = ["first", "background-120", "scheduled-60", "user-0", "background-60", "scheduled-0", "background-0"]
    assert [prompt_of(asked)[0].split()[-1] for asked in model.asked] == order


def test_three_run_at_once_and_a_cancelled_one_keeps_its_changes(project, model):
    gate = model.gate()
    obey(model, held=[write("b.txt"), [gate, "Done."]])
    added = [add(project, "held") for _ in range(4)]
    until(lambda: len(model.asked) == 6)
    assert [task["state"] for task in tasks(project)] == ["queued", "running", "running", "running"]
    assert "cancel it first" in project.run("task", "delete", added[0]).stderr
    assert "tasks are running" in project.run("clear", "all", "--yes").stderr
    assert project.run("task", "wait", added[0], "--timeout", "0").status == 4

    project.done("task", "cancel", added[0])
    assert project.run("task", "wait", added[0]).status == 130
    assert [file["path"] for file in show(project, added[0])["files"]] == ["b.txt"]
    gate.set()
    project.done("task", "wait", *added[1:])
    assert project.done("task", "prune", "--days", "0") == "Deleted 1."
    assert project.run("task", "delete", added[1]).status == 3
    project.done("task", "delete", added[1], "--yes")
    assert sorted(path.name for path in project.home.glob("data/projects/*/tasks/*/")) == sorted(added[2:])
    idle(project)
    project.done("clear", "all", "--yes")
    assert (tasks(project), left_behind(project)) == ([], [])


def test_a_continued_task_has_its_conversation_and_its_changes_even_once_applied(project, model):
    obey(model, start=[write("b.txt", "1\n")], more=[shell("echo 2 >>b.txt")], last=[shell("echo 3 >>b.txt")])
    task = done(project, "start")
    project.done("task", "continue", task, "more")
    assert ended(project, task)["diff"].endswith("@@ -0,0 +1,2 @@\n+1\n+2\n")
    project.done("task", "apply", task)
    project.done("task", "continue", task, stdin="last")
    assert ended(project, task)["diff"].endswith("@@ -1,2 +1,3 @@\n 1\n 2\n+3\n")
    project.done("task", "apply", task)
    assert (project.root / "b.txt").read_text() == "1\n2\n3\n"
    assert [text.split()[-1] for text in model.asked[-1].texts("user")] == ["start", "more", "last"]

    logged = events(project, task)
    assert [event["seq"] for event in logged] == list(range(1, len(logged) + 1))
    assert [event["prompt"] for event in logged if event["type"] == "turn_started"] == ["start", "more", "last"]
    assert events(project, task, "--after", "5") == logged[5:]


def test_a_question_waits_for_its_answer_and_not_for_ever(project, model):
    configure(project, ASKING)
    obey(model, asks=[shell("touch yes"), shell("touch no")], lapses=[shell("touch late")])
    task = add(project, "asks")
    first = reaches(project, task, "waiting")["question"]
    assert first["command"] == "touch yes"
    assert project.run("task", "approve", task, "--question", first["number"] + 1).status == 1
    project.done("task", "approve", task)
    until(lambda: (show(project, task)["question"] or first) != first)
    project.done("task", "deny", task, "Not that one")
    assert [file["path"] for file in ended(project, task)["files"]] == ["yes"]
    assert "Not that one" in model.asked[-1].results[1]
    assert f"{task} is waiting: asks" in project.done("inbox")

    idle(project)
    configure(project, "[queue]\nanswer_s = 1")
    assert ended(project, add(project, "lapses"))["files"] == []
    assert "Nobody has answered in 1 s." in model.asked[-1].results[0]


def test_another_terminals_runner_runs_a_task_no_wider_than_it_was_added(project, model):
    configure(project, '[sandbox]\nenv = ["WIDE"]')
    gate, policy = model.gate(), project.base / "policy.toml"
    policy.write_text('version = 1\n[restrict]\nblocked_tools = ["write"]\n')
    fetch = call("web.read", url="https://unreachable.invalid/")
    obey(model, held=[[gate, "Done."]], writes=[write("b.txt")], fetches=[fetch], looks=[shell('echo "[$WIDE]"')])
    project.environment["WIDE"] = "the runner's"
    add(project, "held", "--profile", "trusted")
    until(lambda: model.asked)
    del project.environment["WIDE"]

    def result(task):
        assert ended(project, task)["files"] == []
        return model.asked[-1].results[-1]

    restricted = add(project, "writes", "--profile", "restricted", "--model", "other")
    assert "restricted" in result(restricted)
    assert model.asked[-1].body["model"] == "other"
    project.done("task", "continue", restricted, "writes", "--profile", "trusted")
    assert "restricted" in result(restricted)
    assert "offline" in result(add(project, "fetches", "--offline", "--profile", "trusted"))
    assert result(add(project, "looks")).startswith("[]")

    project.environment["PALISADE_EXTRA_POLICY"] = "../policy.toml"
    narrowed = add(project, "writes")
    del project.environment["PALISADE_EXTRA_POLICY"]
    assert "policy.toml" in result(narrowed)
    project.done("task", "continue", narrowed, "writes")
    assert "policy.toml" in result(narrowed)

    project.write(".palisade/config.toml", '[permissions]\nblocked_tools = ["write"]\n')
    assert "is a blocked tool" in result(add(project, "writes"))


def test_a_task_keeps_the_provider_that_its_key_chose_and_not_the_key(project):
    done(project, "first")
    key = project.environment["OPENAI_API_KEY"] = "sk-made-up-for-this-test"
    project.secrets.add(key)
    with runner_held(project):
        (project.home / "config.toml").write_text("")
        project.done("task", "cancel", add(project, f"Rotate {key}"))
    [log] = project.home.glob("data/projects/*/tasks/queue.jsonl")
    record = json.loads(log.read_text().splitlines()[-1])["record"]
    assert (record["task"]["prompt"], record["terminal"]["flags"]) == ("Rotate [secret]", ["--provider=openai"])


def test_a_task_has_its_own_terminals_key_under_anothers_runner(project, model):
    obey(model, held=[[model.gate(), "Done."]])
    add(project, "held")
    until(lambda: model.asked)
    keys, sent = ["sk-of-the-second-terminal", "sk-of-the-third-terminal"], []
    project.secrets.update(keys)

    def answer(request):
        sent.append(request.headers["authorization"])
        return {"choices": [{"message": {"content": "Done."}}]}

    keyed = StandIn(None).on("POST", "/chat/completions", answer)
    choice = ["--provider", "deepseek", "--model", "any", "--base-url", keyed.origin]
    project.environment["DEEPSEEK_API_KEY"] = keys[0]
    task = done(project, "Go", *choice)
    project.environment["DEEPSEEK_API_KEY"] = keys[1]
    project.done("task", "continue", task, "More", *choice)
    project.done("task", "wait", task)
    keyed.close()
    assert sent == [f"Bearer {key}" for key in keys]


def test_once_its_keys_are_lost_a_task_gets_none_that_is_for_another_address(project, model):
    configure(project, '[sandbox]\nenv = ["ACCOUNT"]')
    obey(model, looks=[shell('echo "[$ACCOUNT]"')])
    done(project, "first")
    with runner_held(project):
        project.environment.update(ACCOUNT="lost", SOME_BASE_URL="https://near.invalid")
        alike = add(project, "looks")
        project.environment["SOME_BASE_URL"] = "https://far.invalid"
        unlike = add(project, "looks")
        idle(project)
    project.environment.update(ACCOUNT="near", SOME_BASE_URL="https://near.invalid")
    results = [[event["text"] for event in events(project, task) if event["type"] == "tool_finished"] for task in (alike, unlike)]
    assert [text.splitlines()[0] for [text] in results] == ["[near]", "[]"]


def test_after_a_kill_the_next_command_starts_a_task_afresh_up_to_three_times(project, model):
    gate = model.gate()
    obey(model, once=[shell("echo line >>a.txt"), [gate, "Done."]], doomed=[[model.gate(), "Done."]])

    def kill(*words, requests):
        until(lambda: tasks(project) and len(model.asked) == requests)
        [process] = until(lambda: len(found := processes(project, *words)) == 1 and found)
        os.kill(process, signal.SIGKILL)

    task = add(project, "once")
    kill("task", "runner", requests=2)
    idle(project)
    gate.set()
    shown = ended(project, task)
    assert (shown["state"], shown["attempts"]) == ("done", 2)
    assert shown["diff"].endswith(" one\n+line\n")

    task = add(project, "doomed")
    kill("drive", requests=5)
    kill("task", "runner", requests=6)
    kill("drive", requests=7)
    shown = ended(project, task)
    assert (shown["state"], shown["cause"][:25]) == ("failed", "it was cut off 3 times, a")
    idle(project)
    assert left_behind(project) == []


def test_a_failure_has_its_cause_and_can_be_continued(project, model):
    model.answer = lambda _: 400
    task = add(project, "first")
    waited = project.run("task", "wait", task)
    assert (waited.status, "400" in waited.stdout) == (1, True)
    obey(model)
    project.done("task", "continue", task, "/unknown")
    assert "/unknown is no command here" in ended(project, task)["cause"]
    project.done("task", "continue", task, "again")
    assert (ended(project, task)["state"], show(project, task)["cause"]) == ("done", None)


def test_a_stored_queue_opens_survives_damage_and_refuses_a_newer_version(project):
    done(project, "first")
    with runner_held(project):
        [log] = project.home.glob("data/projects/*/tasks/queue.jsonl")
        sample = ROOT / "tests/samples/queue-1.jsonl"
        shutil.copy(sample, log)
        [task] = tasks(project)
        assert (task["prompt"], task["state"], task["files"][0]["path"]) == ("Add a file", "done", "b.txt")
        (log.parent / task["id"]).mkdir()
        batch = (ROOT / "tests/samples/queue-events-1.json").read_text()
        (log.parent / task["id"] / f"events-{json.loads(batch)['events'][-1]['seq']}").write_text(batch)
        assert project.done("task", "follow", task["id"]) == "> Add a file\n- write b.txt\nDone."

        with log.open("a") as file:
            file.write('{"time":"2026-01-01T00:00:00Z","revis')
        second = add(project, "second")
        listed = project.run("task", "list", "--json")
        assert [one["id"] for one in json.loads(listed.stdout)] == [second, task["id"]]
        assert f"of {log} is left out" in listed.stderr
        log.write_text(sample.read_text().replace('"version":1', '"version":2', 1))
        assert "needs a newer Palisade" in project.run("task", "list").stderr


def test_the_repl_has_the_queue_too(project, model):
    configure(project, ASKING)
    obey(model, it=[shell("touch b.txt")])
    project.done("run", "Begin")
    with terminal(project, "--continue") as repl:
        repl.answer("> ", "/queue add Don't quote it")
        repl.see("Queued.")
        [task] = [task["id"] for task in tasks(project)]
        reaches(project, task, "waiting")
        repl.answer("> ", f"/queue approve {task}")
        repl.see("Allowed")
        ended(project, task)
        repl.answer("> ", "/queue")
        repl.see("Don't quote it  (1 file +0 -0)")
        repl.answer("> ", f"/queue apply {task}")
        repl.see(f"Applied {task}: b.txt")
        repl.answer("> ", "/queue what")
        repl.see("Use /queue,")
    assert (project.root / "b.txt").exists()
