"""A task's diff, and `palisade task apply`."""

import hashlib
import json
import os
import shutil
import subprocess

import pytest
from fixtures import configure
from harness import ROOT
from queued import (
    add,
    commit,
    done,
    ended,
    idle,
    left_behind,
    obey,
    repository,
    shell,
    show,
)
from scripted import until

LINES = "".join(f"line {number}\n" for number in range(30))


@pytest.fixture
def project(palisade):
    with repository(palisade):
        yield palisade


def tree(root):
    """All but git's own, with modes and links."""

    def entry(path):
        if path.is_symlink():
            return os.readlink(path)
        return path.is_dir() or (path.read_bytes(), path.stat().st_mode & 0o777)

    paths = (path for path in root.rglob("*") if ".git" not in path.relative_to(root).parts)
    return {str(path.relative_to(root)): entry(path) for path in paths}


def changing(project, model, command):
    obey(model, change=[shell(command)])
    return done(project, "change")


def test_every_kind_of_change_is_applied_and_undone(project, model):
    files = {"old/name.txt": LINES, "gone.txt": "x\n", "run.sh": "true\n", "swap": "file\n", "dos.txt": "a\r\n"}
    commit(project, **files, **{".gitignore": "built\n", "folder/inner": "x\n"})
    (project.root / "a.txt").chmod(0o600)
    command = r"""set -e
        mkdir -p new/deep; mv old/name.txt new/deep/name.txt; rmdir old; rm gone.txt swap; chmod +x run.sh
        git add -A; git -c user.name=A -c user.email=a@example.com commit -q -m Half
        mkdir swap; echo in >swap/in; rm -r folder; echo flat >folder; printf '\0\1\377' >image.bin; ln -s a.txt link
        printf 'b \r\n' >>dos.txt; printf 'caf\351' >>a.txt; echo x >"odd	'é *.txt"; touch empty
        git init -q nested; echo kept >nested/file"""
    copy = project.base / "copy"
    subprocess.run(["cp", "-a", project.root, copy], check=True)
    subprocess.run(["bash", "-c", command], cwd=copy, env=project.environment, check=True)
    before, head = tree(project.root), project.git("rev-parse", "HEAD")
    task = changing(project, model, command + "; echo x >built")

    files = {file["path"]: file for file in show(project, task)["files"]}
    assert files["new/deep/name.txt"] == {"path": "new/deep/name.txt", "from": "old/name.txt", "added": 0, "removed": 0}
    assert files["image.bin"] == {"path": "image.bin", "from": None, "added": None, "removed": None}
    assert "GIT binary patch\ndiff --git a/link" in project.done("task", "show", task)
    project.done("task", "apply", task)
    assert tree(project.root) == tree(copy)
    assert (project.git("rev-parse", "HEAD"), project.git("diff", "--cached")) == (head, "")

    again = project.run("task", "apply", task)
    assert (again.status, "--again" in again.stderr) == (1, True)
    project.done("undo")
    assert tree(project.root) == before
    project.done("task", "apply", task, "--again")
    assert tree(project.root) == tree(copy)
    records = map(json.loads, project.done("audit", "show", "--json").splitlines())
    actions = [record["action"]["task"] for record in records if "task" in record.get("action", "")]
    assert sorted((action["id"], action["verb"]) for action in actions) == [(task, "add"), (task, "apply"), (task, "apply")]


def test_the_users_edits_are_merged_and_a_conflict_changes_nothing(project, model):
    commit(project, **{"long.txt": LINES})
    task = changing(project, model, "sed -i 's/line 10$/by the task/' long.txt; echo new >b.txt")
    project.write("long.txt", LINES.replace("line 10", "by the user"))
    before, refused = tree(project.root), project.run("task", "apply", task)
    assert (refused.status, tree(project.root), show(project, task)["state"]) == (1, before, "done")
    assert "long.txt has changed in the same place" in refused.stderr
    assert f"`palisade task diff {task} | git apply --3way`" in refused.stderr

    project.write("long.txt", LINES.replace("line 12", "by the user"))
    project.done("task", "apply", task)
    assert (project.root / "long.txt").read_text() == LINES.replace("line 12", "by the user").replace("line 10", "by the task")


def test_line_endings_follow_the_repositorys_attributes(project, model):
    commit(project, **{".gitattributes": "*.bat eol=crlf\n", "go.bat": "a\r\n"})
    project.done("task", "apply", changing(project, model, r"printf 'b\r\n' >>go.bat"))
    assert (project.root / "go.bat").read_bytes() == b"a\r\nb\r\n"


def test_in_a_subfolder_a_task_works_there(project, model):
    commit(project, **{"part/c.txt": "c\n"})
    project.root /= "part"
    task = changing(project, model, "echo more >>c.txt")
    assert [file["path"] for file in show(project, task)["files"]] == ["part/c.txt"]
    project.done("task", "apply", task)
    assert tree(project.root.parent) == {"a.txt": (b"one\n", 0o644), "part": True, "part/c.txt": (b"c\nmore\n", 0o644)}


@pytest.mark.parametrize(
    "making",
    [
        "git -C work worktree add -q ../other",
        "git -C work commit -q --allow-empty -m More && git clone -q --depth 1 file://$PWD/work other",
        "git init -q --object-format=sha256 other && cd other && echo one >a.txt && git add . && git commit -q -m Start",
    ],
)
def test_a_linked_worktree_a_shallow_clone_and_sha256_will_do_in_the_basic_sandbox(project, model, making):
    (project.base / "home/.gitconfig").write_text("[user]\nname = A\nemail = a@example.com\n[diff]\nnoprefix = true\n")
    subprocess.run(["sh", "-c", making], cwd=project.base, env=project.environment, check=True)
    configure(project, '[sandbox]\nlevel = "basic"')
    project.root = project.base / "other"
    project.done("task", "apply", changing(project, model, "git log --oneline | wc -l >>a.txt; git commit -qam Mine"))
    assert (project.root / "a.txt").read_text() == "one\n1\n"


def creating(*paths):
    return "".join(
        f"diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n" for path in paths
    )


def forging(project, task):
    """A function that puts another patch in a task's place, as a worker could."""
    idle(project)
    [log] = project.home.glob("data/projects/*/tasks/queue.jsonl")
    stored = log.read_text()

    def forge(patch):
        forged = hashlib.sha256(patch.encode()).hexdigest()
        (log.parent / task / forged).write_text(patch)
        log.write_text(stored.replace(json.loads(stored.splitlines()[-1])["record"]["diff"], forged))

    return forge


def test_apply_names_the_files_that_it_writes_whatever_the_record_lists(project, model):
    task = changing(project, model, "touch b.txt")
    forging(project, task)(creating("c.txt", "d.txt"))
    assert project.done("task", "apply", task) == f"Applied {task}: c.txt, d.txt"


def test_no_diff_writes_a_protected_file_or_through_a_link(project, model):
    """A task's own session cannot write these, but another machine's worker can send any diff."""
    task = changing(project, model, "touch b.txt")
    forge, outside = forging(project, task), project.base / "outside"
    outside.mkdir()
    (project.root / "away").symlink_to(outside)
    (project.root / "near").symlink_to(".git/hooks")
    project.git("config", "core.hooksPath", "scripts/hooks")
    (project.root / ".mcp.json").symlink_to("servers.json")
    project.write("servers.json", "{}")
    project.write(".env", "A=1\n")
    before = tree(project.root)
    triggers = [".envrc", "sub/.MCP.json", ".palisade/config.toml", ".git/hooks/pre-commit", "scripts/hooks/pre-commit"]
    cases = [([path], "would run outside the sandbox") for path in [*triggers, "servers.json"]]
    cases += [([path], "it is a link or a file, where a folder is needed") for path in ("away/x", "near/pre-commit")]
    cases += [([".env"], "is closed to tools")]
    cases += [(["../x"], "is outside this folder"), (["r/HEAD", "r/objects/x", "r/config"], "could run outside the sandbox")]
    for paths, cause in cases:
        forge(creating("0-first.txt", *paths))
        refused = project.run("task", "apply", task)
        assert (refused.status != 0, cause in refused.stderr) == (True, True), refused.text
        assert (tree(project.root), show(project, task)["state"]) == (before, "done")
    assert [*outside.iterdir(), *project.root.glob(".git/hooks/pre-commit")] == []
    assert project.run("task", "apply", task, "--profile", "restricted").status == 3


@pytest.mark.parametrize("level", ["full", "basic"])
def test_an_ordinary_user_loses_nothing_to_folders_that_they_cannot_write(project, model, level):
    configure(project, f'[sandbox]\nlevel = "{level}"')
    commit(project, **{"shut/c.txt": "c\n", ".gitignore": "built\n"})
    # Compiled code is shared with the other tests by hard links, and has to be its user's own.
    code = project.home / "cache/code"
    shutil.copytree(code.rename(project.base / "shared"), code)
    shutil.rmtree(project.base / "shared")
    if os.getuid() == 0:
        subprocess.run(["chown", "-R", "65534:65534", project.base], check=True)
        wrapper = project.base / "ordinary"
        wrapper.write_text(f'#!/bin/sh\nexec setpriv --reuid 65534 --regid 65534 --clear-groups /dev/fd/9 "$@" 9<{project.binary}\n')
        wrapper.chmod(0o755)
        project.binary = wrapper
    try:
        task = changing(project, model, "id -u | tee a.txt shut/c.txt; mkdir -p built/a/b/c; chmod 0 built/a/b built/a built")
        idle(project)
        assert left_behind(project) == []
        (project.root / "shut").chmod(0o555)
        if os.getuid() == 0:
            os.chown(project.root / "shut", 0, 0)
            before, refused = tree(project.root), project.run("task", "apply", task)
            assert (refused.status, "Permission denied" in refused.stderr, tree(project.root)) == (1, True, before)
            os.chown(project.root / "shut", 65534, 65534)
        assert project.done("task", "apply", task) == f"Applied {task}: a.txt, shut/c.txt"
        assert (project.root / "shut/c.txt").read_text() == f"{os.getuid() or 65534}\n"
        assert (project.root / "shut").stat().st_mode & 0o777 == 0o555
    finally:
        shutil.rmtree(code)


def test_an_apply_that_is_killed_midway_is_completed_by_the_next_command(project, model):
    task = changing(project, model, "mkdir many; for n in $(seq 1000 1599); do echo $n >many/$n; done")
    assert "(200 files or more)" in project.done("task", "list")
    applying = subprocess.Popen([project.binary, "task", "apply", task], cwd=project.root, env=project.environment)
    while not (project.root / "many/1001").exists() and applying.poll() is None:
        pass
    applying.kill()
    applying.wait()
    assert not (project.root / "many/1599").exists(), "it has ended before the kill"
    listed = project.run("task", "list")
    assert listed.stderr == f"Applying the task {task} was cut off, and is now complete.\n"
    assert tree(project.root / "many") == {str(n): (f"{n}\n".encode(), 0o644) for n in range(1000, 1600)}
    assert project.run("task", "apply", task).status == 1
    project.done("undo")
    assert list(tree(project.root)) == ["a.txt"]


def test_a_stored_intent_is_carried_out_only_if_its_task_says_so(project, model):
    task = changing(project, model, "echo new >b.txt")
    idle(project)
    [log] = project.home.glob("data/projects/*/tasks/queue.jsonl")
    intent = (ROOT / "tests/samples/queue-intent-1.json").read_text().replace("0123456789", task)

    def leave():
        (log.parent / "applying/objects").mkdir(parents=True)
        (log.parent / "applying/objects" / hashlib.sha256(b"new\n").hexdigest()).write_text("new\n")
        (log.parent / "applying/intent.json").write_text(intent)
        project.done("task", "list")
        return list(tree(project.root))

    assert leave() == ["a.txt"]
    log.write_text(log.read_text().replace('"application":null', '"application":["mark","done"]'))
    assert sorted(leave()) == ["a.txt", "b.txt"]


def test_a_diff_past_the_limit_fails_the_task_and_its_files_are_kept(project, model):
    obey(model, huge=[shell("yes 0123456789012345678901234567890123456789 | head -c 34000000 >huge.txt")])
    task = add(project, "huge")
    shown = ended(project, task)
    assert (shown["state"], shown["cause"][:31]) == ("failed", "the diff is larger than 32 MiB;")
    idle(project)
    [kept] = project.home.glob("cache/worktrees/*/*/tree/work/huge.txt")
    assert str(kept.parent) in shown["cause"]
    project.done("task", "delete", task)
    until(lambda: not list(project.home.glob("cache/worktrees/*/*")))
