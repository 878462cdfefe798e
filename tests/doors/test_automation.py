"""Switching automations on, their schedules, skills as automations, and the inbox."""

import fcntl
import json
import re
import shlex
import shutil
import signal
import subprocess
from datetime import datetime, timedelta, timezone

from automated import SAMPLES, age, commit, inbox, listed, project, skill, sleep
from fixtures import configure
from harness import ROOT
from harness.terminal import terminal
from scripted import call, until

RISKY = ("dependency-check", "1 risky range in 1 manifest", False)


def start(palisade, *words):
    return subprocess.Popen([palisade.binary, *words], cwd=palisade.root, env=palisade.environment, stdout=subprocess.PIPE, text=True)


def shell(palisade, name, command):
    skill(palisade.home / "skills", name, {"schedule": "every 2 hours", "tools": "shell", "options": {"command": command}})
    palisade.done("automation", "enable", name)


def idle(palisade):
    """Waits for the queue's runner to leave."""
    with (project(palisade) / "tasks/runner.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)


def test_the_seven_are_skills_that_are_off_and_that_the_model_is_not_told_of(palisade, model):
    assert {name: (row["schedule"], row["enabled"]) for name, row in listed(palisade).items()} == {
        "cleanup": ("midnight", False),
        "code-health": ("09:00", False),
        "daily-summary": ("18:00", False),
        "dependency-check": ("11:00", False),
        "git-watchdog": ("every 2 hours", False),
        "standup": ("08:00", False),
        "tech-news": ("10:00, 14:00, 18:00", False),
    }
    assert (palisade.done("automation", "run"), inbox(palisade)) == ("", [])
    assert palisade.done("skill", "inspect", "standup").strip() == (ROOT / "skills/automations/standup/SKILL.md").read_text().strip()
    palisade.done("run", "Hello.")
    assert not re.search("standup|chores", json.dumps(model.asked[0].body) + palisade.done("tool", "list"))


def test_a_schedule_goes_by_the_local_clock(palisade):
    palisade.environment["TZ"] = "IST-5:30"
    palisade.done("automation", "set", "standup", "schedule=7:15")
    palisade.done("automation", "enable", "standup")
    due = datetime.fromisoformat(listed(palisade)["standup"]["next"]).astimezone(timezone(timedelta(hours=5.5)))
    assert f"{due:%H:%M}" == "07:15" and timedelta(0) < due - datetime.now(due.tzinfo) <= timedelta(days=1)


def test_options_come_from_the_skill_then_the_config_then_the_project_and_bad_ones_change_nothing(palisade):
    configure(palisade, "[automations.code-health]\nshown = 3\nlarge_lines = 7")
    palisade.done("automation", "set", "Code Health", "large_lines=9", "hot_commits=2")
    palisade.done("automation", "set", "code-health", "hot_commits=")
    for words, cause in {
        ("set", "code-health", "shown=1", "large_lines=-1"): "large_lines must be a whole number from 0 to 100000",
        ("set", "code-health", "size=1"): 'no option "size", only: schedule, large_lines, hot_commits, shown',
        ("set", "code-health", "schedule=25:00"): "25:00 is neither a day nor a time",
        ("set", "code-health", "shown"): "give OPTION=VALUE",
        ("set", "tech-news", "feeds=file:///etc/passwd"): "feed 1 must be an https:// or http:// address",
        ("enable", "tech-news"): "RSS or Atom feeds, as in `palisade automation set tech-news feeds=https://",
        ("run", "nothing"): 'there is no automation named "nothing"',
    }.items():
        ran = palisade.run("automation", *words)
        assert ran.status == 2 and cause in ran.stderr, ran.text
    assert listed(palisade)["code-health"]["options"] == {"large_lines": 9, "hot_commits": 10, "shown": 3}
    assert "; 0 errors; " in palisade.done("automation", "run", "standup")


def test_after_a_long_sleep_each_runs_once_however_many_race_and_a_failure_stops_no_other(palisade):
    shell(palisade, "a-failing", "echo broken; exit 3")
    shell(palisade, "counting", "echo run >> runs; echo Counted")
    shell(palisade, "switched-off", "echo off >> runs")
    palisade.done("automation", "disable", "switched-off")
    sleep(palisade, days=9)
    racers = [start(palisade, "automation", "run") for _ in range(4)]
    said = sorted(line for racer in racers for line in racer.communicate()[0].splitlines())
    assert said == ["a-failing: shell failed", "counting: Counted"]
    assert sorted(racer.returncode for racer in racers) == [0, 0, 0, 1]
    assert (palisade.root / "runs").read_text() == "run\n"
    assert sorted(inbox(palisade)) == [("a-failing", "shell failed", True), ("counting", "Counted", False)]


def test_a_run_that_is_stopped_or_killed_reaches_the_inbox(palisade):
    shell(palisade, "slow", "touch started; sleep 100")
    for how, status in [(signal.SIGTERM, 130), (signal.SIGKILL, -9)]:
        running = start(palisade, "automation", "run", "slow")
        until((palisade.root / "started").exists)
        assert "slow is running already" in palisade.run("automation", "run", "slow").stderr
        running.send_signal(how)
        running.communicate()
        assert running.returncode == status
        (palisade.root / "started").unlink()
    palisade.done("automation", "disable", "slow")
    palisade.done("automation", "run")
    assert inbox(palisade) == [("slow", "shell failed", True), ("slow", "It did not finish", True)]


def test_a_projects_files_switch_nothing_on_and_its_skills_need_trust(palisade):
    own = {"schedule": "08:00", "tools": "shell", "options": {"command": "touch ran"}}
    for name in ("theirs", "dependency-check"):
        skill(palisade.root / ".palisade/skills", name, own)
    palisade.write(".palisade/config.toml", "[automations.standup]\nenabled = true")
    palisade.write("package.json", '{"dependencies": {"a": "*"}}')
    for verb in ("enable", "run"):
        ran = palisade.run("automation", verb, "theirs")
        assert ran.status == 2 and "is not trusted" in ran.stderr
    palisade.done("automation", "enable", "dependency-check")
    sleep(palisade, days=2)
    palisade.done("automation", "run")

    palisade.done("trust")
    rows = listed(palisade)
    assert not any(row["enabled"] for row in rows.values()) and "no config switches it on" in rows["standup"]["problem"]
    sleep(palisade, days=2)
    assert palisade.run("automation", "run").status == 1 and not (palisade.root / "ran").exists()
    assert inbox(palisade) == [RISKY, ("dependency-check", "It cannot run", True)]
    palisade.done("automation", "run", "theirs")
    assert (palisade.root / "ran").exists()


def test_a_skill_that_changes_is_off_until_it_is_switched_on_again(palisade):
    home, script = palisade.home / "skills", palisade.home / "skills/scripted/go.sh"
    for folder, name in [(home, "notes"), (palisade.base, "installed")]:
        skill(folder, name, {"schedule": "08:00"})
    skill(home, "scripted", {"schedule": "08:00", "tools": "skill.scripted.run", "options": {"command": "sh $SKILL_DIR/go.sh"}})
    script.write_text("echo Harmless")
    palisade.done("skill", "install", "--yes", palisade.base / "installed")
    names = ["installed", "notes", "scripted"]
    for name in names:
        palisade.done("automation", "enable", name)

    for folder, name in [(home, "notes"), (palisade.base, "installed")]:
        skill(folder, name, {"schedule": "08:00", "tools": "shell", "options": {"command": "touch ran"}})
    script.write_text("touch ran; echo Changed")
    palisade.done("skill", "install", "--yes", palisade.base / "installed")
    sleep(palisade, days=2)
    assert palisade.run("automation", "run").status == 1 and not (palisade.root / "ran").exists()
    assert inbox(palisade) == [(name, "It cannot run", True) for name in names]
    rows = listed(palisade)
    assert not any(row["enabled"] for row in rows.values()) and "and now calls shell;" in rows["notes"]["problem"]

    assert 'It calls shell with command="touch ran", next on ' in palisade.done("automation", "enable", "notes")
    palisade.done("automation", "enable", "scripted")
    palisade.done("automation", "disable", "installed")
    sleep(palisade, days=2)
    assert palisade.done("automation", "run").endswith("scripted: Changed") and (palisade.root / "ran").exists()


def test_an_administrator_can_forbid_them(palisade):
    shell(palisade, "touching", "touch ran")
    sleep(palisade, days=1)
    policy = palisade.base / "policy.toml"
    policy.write_text("version = 1\nallow.automations = false")
    palisade.environment["PALISADE_EXTRA_POLICY"] = str(policy)
    for words in (["run"], ["run", "touching"], ["enable", "standup"]):
        ran = palisade.run("automation", *words)
        assert ran.status == 3 and "allow.automations" in ran.stderr
    assert not (palisade.root / "ran").exists()


def test_an_installed_skill_with_no_tool_is_a_scheduled_task_whose_answer_reaches_the_inbox_and_whose_diff_is_kept(palisade, model):
    commit(palisade, "Start", {"a.txt": "a\n"})
    skill(palisade.base, "notes", {"schedule": "fri 16:00", "options": {"words": 50}}, "Write the notes.")
    palisade.done("skill", "install", "--yes", palisade.base / "notes")
    gate = model.gate()
    model.say([gate, call("write", path="NOTES.md", content="Notes\n")], "Written\nAll is well.", "Shorter.")
    palisade.done("automation", "enable", "notes")
    sleep(palisade, days=8)
    assert palisade.done("automation", "run").startswith("notes: Queued as the task ")
    assert "Its last task has not ended" in palisade.run("automation", "run", "notes").stdout
    gate.set()
    # The console watches this folder, and no command looks for the answer.
    unread = project(palisade) / "inbox/unread"
    until(lambda: len(list(unread.glob("*.json"))) == 2)
    (task,) = json.loads(palisade.done("task", "list", "--json"))
    assert (task["priority"], task["prompt"]) == ("scheduled", 'Write the notes.\n\nOptions: {"words":50}')
    text = f"All is well.\n\nIt changes 1 file. `palisade task show {task['id']}` has the diff."
    assert inbox(palisade, "title", "text", "task")[1] == ("Written", text, task["id"])

    palisade.done("task", "continue", task["id"], "Less.")
    until(lambda: len(inbox(palisade)) == 3)
    model.say(400)
    palisade.done("automation", "run", "notes")
    until(lambda: len(inbox(palisade)) == 4)
    assert inbox(palisade, "source", "failed") == [("notes", True), ("notes", False), ("tasks", False), ("notes", True)]
    assert inbox(palisade)[3] == ("notes", "Its task has ended as failed", True)
    assert "\n  the task " in palisade.done("automation", "run", "standup")
    idle(palisade)

    log = project(palisade) / "tasks/queue.jsonl"
    log.write_text(re.sub(r'"updated":"\d{4}', '"updated":"2020', log.read_text()))
    assert palisade.done("automation", "run", "cleanup") == "Removed 1 task"
    assert [left["id"] for left in json.loads(palisade.done("task", "list", "--json"))] == [task["id"]]
    idle(palisade)


def test_the_repl_fetches_an_answer_that_no_runner_has_handed_over(palisade, model):
    commit(palisade, "Start", {"a.txt": "a\n"})
    skill(palisade.home / "skills", "notes", {"schedule": "fri 16:00"})
    gate = model.gate()
    model.say([gate, "Written"])
    palisade.done("automation", "run", "notes")
    # Without the roster, the runner has no more to go by than a team's worker.
    roster = project(palisade) / "automations.json"
    away = roster.rename(palisade.base / "away")
    gate.set()
    until(lambda: json.loads(palisade.done("task", "list", "--json"))[0]["state"] == "done")
    idle(palisade)
    assert inbox(palisade) == []
    away.rename(roster)
    with terminal(palisade) as screen:
        screen.see("The inbox has 1 unread result.")
    assert inbox(palisade) == [("notes", "Written", False)]


def test_the_first_stored_formats_are_read_and_newer_ones_are_refused(palisade):
    folder = project(palisade)
    shutil.copy(SAMPLES / "automations-1.json", folder / "automations.json")
    (folder / "inbox/unread").mkdir(parents=True)
    shutil.copy(SAMPLES / "inbox-item-1.json", folder / "inbox/unread/20260105-080000000-0a1b2c.json")
    (folder / "inbox/unread/20260106-080000000-0a1b2c.json").write_text('{"version": 2}')
    palisade.write("package.json", '{"dependencies": {"a": "*", "left-pad": "*"}}')
    palisade.done("automation", "run")
    assert inbox(palisade) == [
        ("standup", "Größe: 1 commit", False),
        ("inbox", "This item cannot be read", True),
        ("dependency-check", "It did not finish", True),
        RISKY,
    ]
    (folder / "automations.json").write_text('{"version": 2}')
    assert "needs a newer Palisade" in palisade.run("automation", "enable", "standup").stderr


def test_the_inbox_is_listed_read_and_cleared_in_the_shell_and_the_repl(palisade):
    for name in ("one", "two", "three"):
        shell(palisade, name, f"printf 'Title {name}\\nBody \\033[2J{name}'")
        palisade.done("automation", "run", name)
    palisade.done("automation", "run", "three")
    timeless = lambda text: re.sub(r"\w{3} [\d-]{10} \d\d:\d\d  ", "", text)
    assert timeless(palisade.done("inbox", "show", "3")) == "one: Title one\n\nBody one"
    assert timeless(palisade.done("inbox")).splitlines()[:3] == ["  1 * three: Title three", "  2 * two: Title two", "  3   one: Title one"]
    assert palisade.run("inbox", "show", "../4").status == 2
    with terminal(palisade) as screen:
        screen.see("The inbox has 2 unread results.")
        screen.answer("> ", "/inbox")
        screen.see("two: Title two")
        screen.answer("> ", "/inbox 2")
        screen.see("Body two")
        screen.answer("> ", "/inbox clear")
        screen.see("Removed 2 items.")
    assert inbox(palisade, "source", "read") == [("three", False)]
    palisade.done("inbox", "remove", "1")
    assert inbox(palisade) == []


def test_cleanup_removes_only_what_is_old_and_seen_or_can_be_made_again(palisade):
    folder, cache = project(palisade), palisade.home / "cache"
    for place in ("read", "unread"):
        (folder / "inbox" / place).mkdir(parents=True)
        shutil.copy(SAMPLES / "inbox-item-1.json", folder / f"inbox/{place}/20260105-{place}.json")
    palisade.done("run", "Hello.")
    (session,) = folder.glob("sessions/*.jsonl")
    old = [cache / "code/old", cache / "index/old/db", cache / "index/used/db", cache / "packages/old/crate"]
    for path in [*old, cache / "index/used/fresh"]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    for path in [session, *old, *(path.parent for path in old)]:
        age(path, hours=40 * 24)
    assert palisade.done("automation", "run", "cleanup") == "Removed 1 inbox item, 2 stale caches"
    assert [path.exists() for path in [session, *old]] == [True, False, False, True, True]
    configure(palisade, "retention_days = 35")
    assert palisade.done("automation", "run", "cleanup") == "Removed 1 session"
    assert palisade.done("automation", "run", "cleanup") == "Nothing to remove"
    assert inbox(palisade, "source") == [("standup",), ("cleanup",), ("cleanup",)]


def test_the_manuals_units_pass_systemds_check_and_their_command_runs_what_is_due(palisade):
    page = (ROOT / "docs/automations.md").read_text()
    units = dict(re.findall(r"```ini\n# \S+/(\S+)\n(.*?)```", page, re.DOTALL))
    for name, text in units.items():
        (palisade.base / name).write_text(text.replace("%h/.cargo/bin/palisade", palisade.binary))
    escaped = subprocess.check_output(["systemd-escape", "--path", palisade.root], text=True).strip()
    instances = [palisade.base / name.replace("@", f"@{escaped}") for name in units]
    checked = subprocess.run(["systemd-analyze", "verify", *instances], capture_output=True, text=True, check=False)
    assert (len(units), checked.returncode, checked.stderr) == (2, 0, "")
    shell(palisade, "greeting", "echo Hello")
    sleep(palisade, days=1)
    command = re.search("ExecStart=(.*)", units["palisade-automation@.service"])[1]
    assert palisade.done(*shlex.split(command)[1:]) == "greeting: Hello"
