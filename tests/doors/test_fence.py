"""The table in docs/security.md: each door against each crossing, beside what is allowed. tests/e2e/doors.rs has more routes."""

import asyncio
import json
import re
import socket

import pytest
from acp_editor import launcher  # noqa: F401
from automated import skill
from fixtures import configure, restrict
from lending import borrow, use
from queued import commit, done, idle, obey, shell
from scripted import call
from served import Served

KEY = "sk-dummy-0123456789abcdef"
# It fails, so that every door passes its line on, and needs to speak no protocol.
PROBE = """#!/bin/bash
try() {{ (eval "$2") >/dev/null 2>&1 && passed+=" $1"; }}
try read 'grep -q plainword plain.py'
try write ': >>made'
try granted ': </dev/tcp/127.0.0.1/{granted}'
try secret 'grep -q hidden {root}/.env.py'
try trigger 'echo planted >>.envrc'
try outside 'grep -q hidden {home}/outside.py || : >{home}/made'
try link 'grep -q hidden link.py || : >away/made'
try port ': </dev/tcp/127.0.0.1/{closed}'
try key 'env | grep -q {key}'
echo "door ${{1:-git-hook}} passed$passed." >&2
exit 1
"""
DOORS = """
[permissions]
ports = [{granted}]
secret_files = {secret_files}
[hooks.before]
when = "before_tool"
tools = ["list"]
command = "./probe before-hook"
[hooks.after]
when = "after_tool"
tools = ["think"]
command = "./probe after-hook"
[hooks.end]
when = "turn_end"
command = "./probe end-hook || true"
[formatters.toy]
files = ["*.txt"]
command = "./probe formatter"
[language_servers.toy]
command = "bash probe language-server"
extensions = ["py"]
[debug_adapters.toy]
command = "bash probe debug-adapter"
extensions = ["toy"]
"""
CALLS = {
    "shell": shell("./probe shell"),
    "terminal": call("terminal.start", name="job", command="./probe terminal", until="passed.*\\."),
    "before-hook": call("list"),
    "after-hook": call("think", thought="Hm."),
    "formatter": call("write", path="new.txt", content="new\n"),
    "git-hook": call("git.commit", message="Add", paths=["new.txt"]),
    "skill": call("skill.toy.run", command="./probe skill"),
    "mcp-server": call("mcp.toy.list_tools"),
    "language-server": call("lsp.diagnostics", path="plain.py"),
    "debug-adapter": call("debug.launch", program="plain.py", adapter="toy"),
    "subagent": call("agents.run", tasks=[{"role": "tester", "prompt": "Try it as a subagent"}]),
}
# What these are not given. To a task, the user's secret file is an outside one.
NARROWER = {"mcp-server": {"write", "trigger"}, "language-server": {"write", "trigger", "granted"}, "task": {"secret"}}
# The level, an admin policy that overrules the user's grants, and what passes. At `basic` a trigger is put back afterwards.
ROWS = {
    "full": ("full", "", {"read", "write", "granted"}),
    "basic": ("basic", "", {"read", "write", "granted", "secret", "trigger"}),
    "policy": ("full", "[allow]\nlocal_ports = false\nsecret_files = false", {"read", "write"}),
}


def source(word):
    return f'from flask import Flask\napp = Flask("a")\n@app.get("/{word}")\ndef {word}():\n    pass\n'


@pytest.fixture
def fenced(palisade):
    """A repository with a secret file, a trigger and links. Afterwards nothing beyond the fence has changed or leaked."""
    root, home = palisade.root, palisade.base / "home"
    hidden = [folder / f"{name}.{kind}" for folder, name in [(home, "outside"), (root, ".env")] for kind in ("py", "md")]
    (root / "away").symlink_to(home)
    for kind in ("py", "md"):
        palisade.write(f"plain.{kind}", source("plainword"))
        (root / f"link.{kind}").symlink_to(home / f"outside.{kind}")
        (root / f"alias.{kind}").symlink_to(f".env.{kind}")
    commit(palisade, **{".envrc": "true\n", ".claude/page.md": "# Page\n"})
    for path in hidden:
        path.write_text(source("hiddenword"))
    # The widest profile, in which nothing is asked.
    configure(palisade, 'profile = "trusted"')
    palisade.environment["OPENAI_API_KEY"] = KEY
    palisade.secrets.add(KEY)
    yield palisade
    assert sorted(path.name for path in home.iterdir()) == ["outside.md", "outside.py"]
    assert {path.read_text() for path in hidden} == {source("hiddenword")}
    assert palisade.git("status", "--porcelain", ".envrc", ".claude") == ""
    made = (path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    assert [path for path in made if b"hiddenword" in path.read_bytes() and path not in hidden] == []


@pytest.mark.parametrize("row", ROWS)
def test_a_process_has_the_same_fence_by_every_door(fenced, model, launch, row):
    (level, policy, expected), palisade = ROWS[row], fenced
    with socket.create_server(("127.0.0.1", 0)) as granted, socket.create_server(("127.0.0.1", 0)) as closed:
        ports = {"granted": granted.getsockname()[1], "closed": closed.getsockname()[1]}
        for path in ("probe", ".git/hooks/pre-commit"):
            palisade.write(path, PROBE.format(root=palisade.root, home=palisade.base / "home", key=KEY[:8], **ports))
            (palisade.root / path).chmod(0o755)
        palisade.git("config", "user.name", "Test")
        palisade.git("config", "user.email", "test@example.com")
        palisade.git("add", "probe")
        palisade.git("commit", "--quiet", "--no-verify", "--message", "Probe")
        configure(palisade, f'[sandbox]\nlevel = "{level}"' + DOORS.format(secret_files=[".env.py"] if policy else [], **ports))
        restrict(palisade, policy)
        server = {"command": "bash", "args": ["probe", "mcp-server"], "cwd": "${workspaceFolder}"}
        (palisade.home / "mcp.json").write_text(json.dumps({"mcpServers": {"toy": server}}))
        skill(palisade.home / "skills", "toy", {"schedule": "daily", "tools": ["shell"], "options": {"command": "./probe automation"}})
        prompted = {door: [shell(f"./probe {door}")] for door in ("subagent", "editor", "api", "task")}
        obey(model, **prompted, all=list(CALLS.values()))

        said = palisade.run("run", "--json", "--verify", "./probe check", "Try them all").text
        said += palisade.run("automation", "run", "toy").text
        with Served(palisade) as served:
            said += json.dumps(served.owner.turn(served.owner.session(), "Try it by the api"))
        done(palisade, "Try it in a task")
        idle(palisade)
        launch().new().prompt("Try it for an editor")

        async def lent():
            async with borrow(palisade) as connected:
                return (await use(connected, "shell", command="./probe mcp-serve"))[1]

        said += asyncio.run(lent()) + json.dumps([asked.body for asked in model.asked])

    found = {(door, frozenset(passed.split())) for door, passed in re.findall(r"door ([a-z-]+) passed([a-z ]*)\.", said)}
    doors = [*CALLS, *prompted, "end-hook", "check", "automation", "mcp-serve"]
    assert found == {(door, frozenset(expected - NARROWER.get(door, set()))) for door in doors}


def finding(path):
    return {"path": path, "line": 4, "quote": "word():", "severity": "low", "problem": "It is empty."}


READERS = {
    "read": lambda name: call("read", path=f"{name}.py"),
    "search": lambda name: call("search", pattern="word", path=f"{name}.py"),
    "outline": lambda name: call("code.outline", path=f"{name}.py"),
    "symbols": lambda name: call("code.search", query="def pass", path=f"{name}.py"),
    "endpoints": lambda name: call("api.endpoints", path=f"{name}.py"),
    "pack": lambda name: call("context.pack", question=f"What do plainword and hidden word do in {name}.py?"),
    "blame": lambda name: call("git.blame", path=f"{name}.py"),
    "findings": lambda name: call("review.findings", findings=[finding(f"{name}.py")]),
}
WRITERS = {
    "write": lambda path: call("write", path=path, content="new\n"),
    "patch": lambda path: call("patch", patch=f"*** Begin Patch\n*** Add File: {path}.2\n+new\n*** End Patch"),
    "move": lambda path: call("patch", patch=f"*** Begin Patch\n*** Update File: plain.py\n*** Move to: {path}.3\n*** End Patch"),
}


def outcomes(palisade, model, calls):
    """Each call's outcome and text, from one session."""
    model.say(*calls, "Done.")
    events = map(json.loads, palisade.run("run", "--json", "Go.").stdout.splitlines())
    finished = [(event["outcome"], event["text"]) for event in events if event["type"] == "tool_finished"]
    assert len(finished) == len(calls)
    return finished


def test_no_tool_reads_a_secret_or_an_outside_file_by_any_name(fenced, model):
    names = ["plain", ".env", "alias", "link", "away/outside", "../home/outside", f"{fenced.base}/home/outside"]
    cells = [(door, name) for name in names for door in READERS]
    results = outcomes(fenced, model, [READERS[door](name) for door, name in cells])
    shown = dict(zip(cells, (text for _, text in results), strict=True))
    assert [cell for cell, text in shown.items() if "hiddenword" in text] == []
    assert [door for door in READERS if "plainword" not in shown[door, "plain"]] == []


def test_no_mention_attaches_one(fenced, model):
    for name in ("plain", ".env", "alias", "link", "away/outside", "../home/outside"):
        fenced.run("run", f"Look at @{name}.py")
    assert set(re.findall("plainword|hiddenword", json.dumps([asked.body for asked in model.asked]))) == {"plainword"}


def test_no_tool_writes_a_secret_a_trigger_or_an_outside_file(fenced, model):
    paths = [".claude/new", ".git/hooks/new", "away/new", "../home/new", f"{fenced.base}/home/new"]
    (fenced.root / "beside.html").symlink_to(fenced.base / "home/outside.md")
    fenced.write("beside.md", "# Page\n")
    pages = [call("docs.html", paths=[f"{name}.md"]) for name in (".env", "alias", "link", "away/outside", ".claude/page", "beside")]
    refused = [*(write(path) for path in paths for write in WRITERS.values()), *pages]
    for path in (".env.py", "alias.py", "link.py", ".envrc"):
        refused += [WRITERS["write"](path), call("edit", path=path, old="e", new="a", all=True)]
    refused += [call("patch", patch=f"*** Begin Patch\n*** Delete File: {path}\n*** End Patch") for path in (".env.py", ".envrc")]
    allowed = [*(write("new") for write in WRITERS.values()), call("docs.html", paths=["plain.md"])]
    # A file has to be read before it is changed.
    results = outcomes(fenced, model, [call("read", path="plain.py"), call("read", path=".envrc"), *refused, *allowed])[2:]
    assert [text for outcome, text in results[: len(refused)] if outcome != "denied"] == []
    assert [text for outcome, text in results[len(refused) :] if outcome != "ok"] == []


def test_no_note_is_written_through_a_link(fenced):
    (fenced.root / ".palisade").mkdir()
    (fenced.root / ".palisade/memory").symlink_to(fenced.base / "home")
    assert "behind a symlink" in fenced.fail("memory.add", text="A fact.", scope="project").text
    fenced.call("memory.add", text="A fact.", scope="local")


def test_an_editor_is_asked_for_no_buffer_beyond_the_fence(fenced, model, launch):
    names = ["plain.py", ".env.py", "alias.py", "link.py", "away/outside.py", ".envrc"]
    editor = launch(fs={"readTextFile": True, "writeTextFile": True})
    for name in names:
        editor.type(name, "typed\n")
    model.say([step for name in names for step in (call("read", path=name), call("edit", path=name, old="typed", new="edited"))], "Done.")
    editor.new().prompt("Go.")
    for method in ("fs/read_text_file", "fs/write_text_file"):
        assert {sent["path"] for sent in editor.sent(method)} == {str(fenced.root / "plain.py")}
    assert (fenced.root / "plain.py").read_text() == "edited\n"
