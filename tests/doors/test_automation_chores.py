"""What each bundled automation finds, in real git repositories."""

import json
import re
import shutil

import pytest
from automated import SAMPLES, age, commit, inbox, project
from fixtures import configure
from harness.standin import HANG_UP, Reply, StandIn
from scripted import call

CHECKPOINT = "refs/palisade/checkpoints/work"


@pytest.fixture
def serve():
    servers = []
    yield lambda: servers.append(StandIn(None)) or servers[-1]
    for server in servers:
        server.close()


def run(palisade, name, *options):
    if options:
        palisade.done("automation", "set", name, *options)
    return palisade.done("automation", "run", name)


def test_the_standup_has_commits_uncommitted_files_errors_and_tickets_and_asks_no_model(palisade, model, serve):
    commit(palisade, "Long ago", {"a.py": "a\n", "gone.py": "g\n"}, hours_ago=30)
    recent = commit(palisade, "Mend \x1b[31mtotals", {"b.py": "b\n"}, hours_ago=3)
    (palisade.root / "gone.py").unlink()
    model.say(call("write", path="new file.py", content="n\n"), "Done.", 400)
    assert palisade.run("run", "--verify", "false", "Write it.").status == 1
    (session,) = (path.stem for path in project(palisade).glob("sessions/*.jsonl"))
    palisade.call("tasks.add", title="Ship it")
    github = serve().on("GET", "/api/v3/user", {"login": "ada"})
    issue = {"number": 12, "state": "open", "title": "Totals", "repository_url": f"{github.origin}/api/v3/repos/acme/shop"}
    github.on("GET", "/api/v3/issues", [issue], Reply({"message": "Gone"}, 404))
    palisade.connect("github", secrets=["github-dummy-token-0123456789"], address=github.origin)
    asked = len(model.asked)

    assert re.sub(r'(a turn of \S+ )".*400.*', r"\1CAUSE", run(palisade, "standup")).split("\n\n") == [
        "1 commit, 2 uncommitted files; 2 errors; 1 ticket, 1 to-do",
        f"Commits in the last 24 hours:\n  {recent} Mend \\u{{1b}}[31mtotals (Test)",
        "Not committed:\n  gone.py (removed)\n  new file.py (untracked)",
        f'Failed:\n  a turn of {session}: CAUSE\n  a check in {session}: "false"',
        "Your tickets:\n  github:acme/shop#12 [open] Totals",
        "To do:\n  #1 [pending, medium] Ship it",
    ]
    again = run(palisade, "standup", "hours=48")
    assert again.startswith("2 commits, 2 uncommitted files; 2 errors; 0 tickets, 1 to-do, and some not read") and "Not read:\n  github.assigned: " in again
    assert len(model.asked) == asked


def test_the_daily_summary_counts_what_was_spent_that_day_and_a_fork_only_once(palisade):
    configure(palisade, "[prices.scripted]\ninput = 1000\noutput = 10000")
    palisade.done("run", "One.")
    palisade.done("run", "--continue", "Two.")
    (session,) = project(palisade).glob("sessions/*.jsonl")
    palisade.done("session", "fork", session.stem)
    shutil.copy(SAMPLES / "session-1.jsonl", session.with_name("20260101-000000-00000000.jsonl"))
    assert run(palisade, "daily-summary").split("\n\n") == [
        "No git repository; 1 session, 2 turns, 0 queued tasks, $0.4000; 0 errors",
        f"Sessions:\n  {session.stem}: 2 turns, 200 tokens in, 20 out, $0.4000",
    ]


def test_code_health_goes_by_its_thresholds_and_leaves_out_what_is_not_the_projects_source(palisade):
    others = {"vendor/x.js": "// TODO\n" * 9, "notes.md": "TODO\n" * 9, ".gitignore": "built\n"}
    commit(palisade, "Start", {"big.rs": "x\n" * 6, "edge.go": "x\n" * 5, "a.py": "# TODO: one\nMASTODON = 'TODO: no'  # Not a TODO\n# So. FIXME(ada) two\n", **others})
    palisade.write("built/y.js", "// TODO\n" * 9)
    for count in range(3):
        commit(palisade, "Again", {"hot.ts": f"{count}\n"})
    assert run(palisade, "code-health", "large_lines=5", "hot_commits=3", "shown=1").split("\n\n") == [
        "2 TODOs, 1 large file, 1 hot spot",
        "TODO, FIXME, HACK and XXX, in 1 file:\n  a.py:1: # TODO: one\n  and 1 more",
        "Files of more than 5 lines:\n  big.rs: 6 lines",
        "Changed by 3 or more of the last 4 commits:\n  hot.ts: 3 commits, 1 author",
    ]


def test_the_dependency_check_reads_each_kind_of_manifest_and_names_one_that_it_cannot(palisade):
    assert (run(palisade, "dependency-check"), inbox(palisade)) == ("Nothing risky in 0 manifests", [])
    for path, text in {
        "Cargo.toml": '[dependencies]\nfine = "1"\nany = "*"\nhead = { git = "https://a.test/b" }\nown = { path = "own" }\n',
        "bad/package.json": "{",
        "go.mod": "module m\nrequire a.test/a v0.0.0-20240101120000-0123456789ab\nrequire a.test/b v1.0.0\n",
        "node_modules/x/package.json": '{"dependencies": {"theirs": "*"}}',
        "pom.xml": "<dependency><groupId>g</groupId><artifactId>a</artifactId><version>LATEST</version></dependency>",
        "pyproject.toml": '[dependency-groups]\ntests = ["pytest"]\ntyping = ["pytest"]\n',
        "requirements.txt": "\ufeffflask>=2\r\nrequests\r\nfine==1.0\r\n",
        "web/package.json": json.dumps({"dependencies": {"a": "1.x", "b": "^1.0.0", "c": "git+https://me:hunter2@a.test/c.git"}}),
    }.items():
        palisade.write(path, text)
    *found, unread = run(palisade, "dependency-check").split("\n\n")
    assert found == [
        "9 risky ranges in 7 manifests",
        "A git branch, and no fixed commit:\n  Cargo.toml: head\n  web/package.json: c git+https://a.test/c.git",
        "A name that moves to new versions:\n  pom.xml: g:a LATEST",
        "Any version will do:\n  Cargo.toml: any *\n  pyproject.toml: pytest\n  requirements.txt: requests",
        "A wildcard:\n  web/package.json: a 1.x",
        "No upper bound:\n  requirements.txt: flask >=2",
        "A commit that is no release:\n  go.mod: a.test/a v0.0.0-20240101120000-0123456789ab",
    ]
    assert unread.startswith("Not read:\n  bad/package.json was not read")
    assert run(palisade, "dependency-check", "open_ended=no", "ignore=any,head").startswith("6 risky ranges")


def test_the_watchdog_reports_what_was_written_or_first_seen_long_enough_ago(palisade):
    commit(palisade, "Start", {"old.py": "1\n", ".env": "KEY=1\n"})
    palisade.write("old.py", "2\n")
    palisade.write("fresh.py", "1\n")
    assert (run(palisade, "git-watchdog"), inbox(palisade)) == ("Nothing has been left uncommitted for 2 hours", [])
    age(palisade.root / "old.py", hours=3)
    assert run(palisade, "git-watchdog") == "1 file left uncommitted for 2 hours or more on main\n\nNot committed:\n  old.py (changed)"
    shutil.copy(SAMPLES / "chores-1.json", project(palisade) / "state/chores.json")
    assert run(palisade, "git-watchdog", "hours=4").endswith("Not committed:\n  fresh.py (untracked)")
    assert palisade.git("for-each-ref", "--format=%(refname)") == "refs/heads/main\n"


def test_a_checkpoint_spares_protected_branches_secrets_and_all_of_the_users_own_state(palisade):
    commit(palisade, "Start", {"a.py": "1\n", "gone.py": "1\n"})
    (palisade.root / "gone.py").unlink()
    palisade.write("a.py", "staged\n")
    palisade.git("add", "a.py")
    for path, text in {"a.py": "latest\n", "-odd *.py": "new\n", ".env": "KEY=1\n"}.items():
        palisade.write(path, text)
    palisade.call("write", path="mine.txt", content="The last turn's.\n")
    assert run(palisade, "git-watchdog", "hours=0", "checkpoint=true").endswith("No checkpoint is saved, as main is protected.")
    configure(palisade, '[git]\nprotected_branches = ["release/*"]')
    palisade.git("switch", "--quiet", "--create", "Release/1/2")
    assert run(palisade, "git-watchdog").endswith("as Release/1/2 is protected.")
    assert palisade.git("for-each-ref", "refs/palisade") == ""

    palisade.git("switch", "--quiet", "--create", "work")
    hook = palisade.root / ".git/hooks/reference-transaction"
    hook.write_text("#!/bin/sh\ntouch hooked\n")
    hook.chmod(0o755)
    state = lambda: (palisade.git("--no-optional-locks", "status", "--porcelain=v2", "--branch"), (palisade.root / ".git/index").read_bytes())
    before = state()
    for level in ([], ["--sandbox", "basic"]):
        assert palisade.done("automation", "run", "git-watchdog", *level).endswith("Left out of it:\n  .env")
    assert state() == before
    assert palisade.git("ls-tree", "--name-only", CHECKPOINT).splitlines() == ["-odd *.py", "a.py", "mine.txt"]
    assert (palisade.git("show", f"{CHECKPOINT}:a.py"), len(palisade.git("reflog", CHECKPOINT).splitlines())) == ("latest\n", 1)
    palisade.done("undo")
    assert not (palisade.root / "mine.txt").exists() and palisade.git("for-each-ref", "refs/palisade")


def test_in_a_part_of_a_repository_only_that_part_is_watched_and_a_worktree_gets_its_checkpoint(palisade):
    commit(palisade, "Start", {"a.py": "1\n", "part/b.py": "1\n"})
    palisade.git("worktree", "add", "--quiet", "-b", "work", palisade.base / "tree")
    palisade.root = palisade.base / "tree"
    for path in ("a.py", "part/b.py"):
        palisade.write(path, "2\n")
    palisade.git("init", "--quiet", "nested")
    assert run(palisade, "git-watchdog", "hours=0", "checkpoint=true").endswith("Left out of it:\n  nested/")
    assert palisade.git("diff", "--name-only", "HEAD", CHECKPOINT) == "a.py\npart/b.py\n"
    palisade.root /= "part"
    assert run(palisade, "git-watchdog", "hours=0", "checkpoint=true").split("\n\n")[1:] == [
        "Not committed:\n  b.py (changed)",
        "No checkpoint is saved, as this folder is not the top of its repository.",
    ]


def rss(*titles):
    items = "".join(f"<item><title>{title}</title><link>https://a.test/{len(title)}</link></item>" for title in titles)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>Daily</title>{items}</channel></rss>'


def test_tech_news_tells_only_what_is_new_and_titles_stay_text(palisade, serve):
    atom = '<feed xmlns="http://www.w3.org/2005/Atom"><title>Weekly</title><entry><id>1</id><title>&lt;b&gt;Bold\u202e</title></entry></feed>'
    server = serve().on("GET", "/rss", rss("One"), rss("One"), rss("Three", "One")).on("GET", "/atom", atom)
    assert run(palisade, "tech-news", f"feeds={server.origin}/rss,{server.origin}/atom").split("\n\n") == [
        "2 new items in 2 feeds",
        "Daily:\n  One  https://a.test/3",
        "Weekly:\n  <b>Bold\\u{202e}",
    ]
    assert run(palisade, "tech-news") == "Nothing new in 2 feeds"
    assert run(palisade, "tech-news") == "1 new item in 2 feeds\n\nDaily:\n  Three  https://a.test/5"
    assert len(inbox(palisade)) == 2


def test_tech_news_reaches_the_feeds_hosts_alone_under_the_policy_and_a_bad_feed_hides_no_other(palisade, serve):
    other = serve()
    server = serve().on("GET", "/good", rss("One")).on("GET", "/page", "<html><br></html>")
    server.on("GET", "/moved", Reply(status=302, headers={"location": f"{other.origin}/feed"}))
    server.on("GET", "/broken", HANG_UP).on("GET", "/deep", rss("<i>" * 200_000 + "Caf&eacute;&nbsp;R&D" + "</i>" * 200_000))
    feeds = ",".join(f"{server.origin}/{path}" for path in ("moved", "page?token=hunter2", "broken?token=hunter2", "deep", "good"))
    result = run(palisade, "tech-news", f"feeds={feeds}")
    assert result.startswith("2 new items in 2 feeds, and 3 feeds not read\n\nDaily:\n  Café R&D  ")
    assert f"{server.origin}/page: it is neither RSS nor Atom" in result
    assert "hunter2" not in result and (other.exchanges, other.faults) == ([], [])

    policy = palisade.base / "policy.toml"
    policy.write_text("version = 1\nallow.local_ports = false")
    palisade.environment["PALISADE_EXTRA_POLICY"] = str(policy)
    ran = palisade.run("automation", "run", "tech-news")
    assert (ran.status, len(server.exchanges)) == (1, 5) and "allow.local_ports" in ran.stdout
