"""The limits of the tools that the bundled commands use."""

import json
import subprocess

import pytest
from edges import KIB, MIB, edges


@edges(50)
def test_a_review_has_fifty_findings(palisade, size, fits):
    palisade.write("a.py", "x = 1\n")
    findings = [{"path": "a.py", "line": 1, "quote": "x = 1", "severity": "low", "problem": str(n)} for n in range(size)]
    ran = palisade.run("tool", "call", "review.findings", "-", stdin=json.dumps({"findings": findings}))
    assert ("50 findings, each checked" if fits else "at most 50 findings") in ran.text


@edges(100)
def test_a_hundred_pages_are_made_at_once(palisade, size, fits):
    for number in range(size):
        palisade.write(f"{number}.md", "# A")
    ran = palisade.run("tool", "call", "docs.html", json.dumps({"paths": [f"{number}.md" for number in range(size)]}))
    assert (len(list(palisade.root.glob("*.html"))), "from 1 to 100" in ran.text) == (100 * fits, not fits)


@edges(2 * MIB)
def test_a_pages_source_has_2_mebibytes(palisade, size, fits):
    palisade.write("a.md", ("A *b*.\n\n" * size)[:size])
    ran = palisade.run("tool", "call", "docs.html", '{"paths": ["a.md"]}')
    assert ((palisade.root / "a.html").exists(), "2 MiB" in ran.text) == (fits, not fits), ran.text


@pytest.mark.parametrize("lines", [2_700, 2_800, 28_000])
def test_a_diff_over_30_kibibytes_is_cut_to_its_counts_and_its_start(palisade, lines):
    palisade.git("init", "-q")
    palisade.git("commit", "-qm", "First", "--allow-empty")
    palisade.write("a.txt", "abcdefghi\n" * lines)
    palisade.git("add", "a.txt")
    diff = palisade.call("git.diff")
    assert len(diff) < 31 * KIB and str(lines) in diff[:300], diff[:300]
    assert (diff.count("+abcdefghi") == lines) == (lines * 11 < 30 * KIB)


@pytest.mark.parametrize("limit", [200, 201, 2000])
def test_a_log_has_two_hundred_commits(palisade, limit):
    palisade.git("init", "-qb", "main")
    commit = "commit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 4\nWork\n"
    subprocess.run(["git", "fast-import", "--quiet"], cwd=palisade.root, input=commit * 300, text=True, check=True)
    assert palisade.call("git.log", limit=limit).count("Work") == 200
