"""The limits of a repository that a package is installed from."""

import subprocess
from pathlib import Path

import pytest
from edges import MIB

SKILL = b"---\nname: own\ndescription: About it.\n---\nText.\n"


def git(palisade, data, *words):
    return subprocess.check_output(["git", *words], input=data, cwd=palisade.root, env=palisade.environment).decode().strip()


def blob(palisade, content):
    return "100644 blob " + git(palisade, content, "hash-object", "-w", "--stdin")


def tree(palisade, entries):
    return "040000 tree " + git(palisade, "".join(f"{entry}\t{name}\n" for name, entry in entries.items()).encode(), "mktree")


def files(palisade, count):
    empty, (folders, rest) = blob(palisade, b""), divmod(count - 1, 1000)
    full = tree(palisade, dict.fromkeys(range(1000), empty))
    return dict.fromkeys(range(folders), full) | dict.fromkeys(range(folders, folders + rest), empty)


def contents(palisade, size):
    whole, rest = divmod(size - len(SKILL), 4 * MIB)
    return dict.fromkeys(range(whole), blob(palisade, bytes(4 * MIB))) | {"rest": blob(palisade, bytes(rest))}


@pytest.mark.parametrize(("most", "filling"), [(200_000, files), (1024 * MIB, contents)], ids=["files", "bytes"])
def test_a_commit_holds_so_much(palisade, in_memory, most, filling):
    if filling is files:
        palisade.environment["TMPDIR"] = str(in_memory)
    palisade.git("init", "--quiet")
    skill = tree(palisade, {"SKILL.md": blob(palisade, SKILL)})
    for size in (10 * most, most + 1, most):
        top = tree(palisade, {"own": skill} | filling(palisade, size))
        palisade.git("update-ref", "HEAD", palisade.git("commit-tree", "-m", "All", top.split()[-1]).strip())
        ran = palisade.run("skill", "install", "--yes", f"file://{palisade.root}#:own")
        found = (ran.status == 0, "more than 1 GiB, or 200,000 files" in ran.stderr, "About it." in palisade.done("skill", "list"))
        assert found == (size == most, size > most, size == most), ran.text
        assert not any(Path(palisade.environment["TMPDIR"]).rglob("SKILL.md"))
