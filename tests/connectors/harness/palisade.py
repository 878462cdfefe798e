"""A workspace with a home folder beside it, and the binary run in it.

With PALISADE_CONNECTORS, the NAME.wasm files in that folder are installed and tested in place of the bundled ones.
"""

import base64
import contextlib
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from . import ROOT, TOOLS
from .standin import StandIn

POOL = TOOLS / "code"


@dataclass
class Ran:
    status: int
    stdout: str
    stderr: str

    @property
    def text(self):
        return self.stdout + self.stderr


def carry(source, target):
    """Passes native code between caches, so that each component is compiled once."""
    target.mkdir(mode=0o700, parents=True, exist_ok=True)
    for file in source.glob("[0-9a-f]*"):
        with contextlib.suppress(OSError):
            os.link(file, target / file.name)


def skill_file(name):
    return ROOT / "skills/connectors" / name / "SKILL.md"


def workflows(name):
    """Each `##` section of a connector's skill that calls tools, with those tools in order."""
    sections = (part.split("\n", 1) for part in skill_file(name).read_text().split("\n## ")[1:])
    found = {title: re.findall(r"`([a-z0-9_.-]+) \{", text) for title, text in sections}
    return {title: tools for title, tools in found.items() if tools}


class Palisade:
    def __init__(self, base):
        self.base, self.root, self.home = base, base / "work", base / "palisade"
        for folder in (self.root, self.home, base / "home", base / "tmp"):
            folder.mkdir()
        self.binary = os.environ["PALISADE"]
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(base / "home"),
            "TMPDIR": str(base / "tmp"),
            "PALISADE_HOME": str(self.home),
            "PALISADE_LSP": "off",
            "LANG": "C",
            "PYENV_ROOT": os.environ.get("PYENV_ROOT", str(Path.home() / ".pyenv")),
            # No test may find the user's own keychain.
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={base}/bus",
        }
        # What `close` looks for, and where besides the files.
        self.secrets, self.seen = set(), []
        self.prepared = set()
        carry(POOL, self.home / "cache/code")

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def git(self, *words):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *words]
        return subprocess.check_output(command, cwd=self.root, env=self.environment, text=True)

    def run(self, *words, stdin=""):
        command = [self.binary, *map(str, words)]
        done = subprocess.run(command, cwd=self.root, env=self.environment, input=stdin, capture_output=True, text=True, check=False)
        self.seen += [done.stdout, done.stderr]
        return Ran(done.returncode, done.stdout, done.stderr)

    def done(self, *words, stdin=""):
        ran = self.run(*words, stdin=stdin)
        assert ran.status == 0, ran.text
        return ran.stdout.removesuffix("\n")

    def prepare(self, name):
        """Puts a connector that is being worked on in the bundled one's place."""
        built = Path(os.environ.get("PALISADE_CONNECTORS", "/nonexistent"), f"{name}.wasm")
        if built.exists() and name not in self.prepared:
            self.prepared.add(name)
            self.done("plugin", "install", "--yes", built)
            if skill_file(name).exists():
                shutil.copytree(skill_file(name).parent, self.home / "skills" / name)

    def attempt(self, name, *flags, secrets=(), **fields):
        """`palisade connect`, with the secrets in the form's order."""
        self.prepare(name)
        self.secrets.update(secret for secret in secrets if secret)
        answers = [word for field, value in fields.items() for word in ("--set", f"{field}={value}")]
        return self.run("connect", name, *flags, *answers, stdin="\n".join(secrets))

    def connect(self, name, *flags, secrets=(), **fields):
        ran = self.attempt(name, *flags, secrets=secrets, **fields)
        assert ran.status == 0, ran.text
        return ran.stdout

    def allow_writes(self, name):
        self.done("connect", name, "--writes", "allow")

    def call(self, tool, /, **arguments):
        """A tool's result."""
        return self.done("tool", "call", tool, "-", stdin=json.dumps(arguments))

    def fail(self, tool, /, **arguments):
        """A tool's error."""
        ran = self.run("tool", "call", tool, "-", stdin=json.dumps(arguments))
        assert ran.status != 0, ran.text
        return ran

    def session(self, *steps, flags=()):
        """Has a scripted model take these steps. Each is (tool, arguments), or a function from the results so far to
        that. Returns the results, the tools and the events."""
        results, tools = [], []

        def answer(request):
            self.seen.append(request.body.decode())
            messages = request.json["messages"]
            results[:] = [message["content"] for message in messages if message["role"] == "tool"]
            if len(results) == len(steps):
                return {"choices": [{"message": {"content": "Done."}}]}
            step = steps[len(results)]
            name, arguments = step(results) if callable(step) else step
            tools.append(name)
            if "." in name:
                name, arguments = "call_tool", {"name": name, "arguments": arguments}
            call = {"id": f"call{len(results)}", "function": {"name": name, "arguments": json.dumps(arguments)}}
            return {"choices": [{"message": {"tool_calls": [call]}}]}

        model = StandIn(None).on("POST", "/chat/completions", answer)
        choice = ["--provider", "openai-compatible", "--model", "scripted", "--base-url", model.origin]
        ran = self.run("run", "--json", "Do the task.", *choice, *flags)
        model.close()
        assert len(results) == len(steps), ran.text
        return results, tools, [json.loads(line) for line in ran.stdout.splitlines()]

    def workflow(self, name, title, *steps):
        """Reads a connector's skill and follows one of its workflows, in a session. Every step must succeed, and the
        tools must be those that the skill names there, in its order. Returns the steps' results."""
        results, tools, events = self.session((f"skill.{name}.read", {}), *steps)
        assert f"## {title}\n" in results[0], results[0]
        outcomes = [event["outcome"] for event in events if event["type"] == "tool_finished"]
        assert set(outcomes) == {"ok"}, list(zip(tools, outcomes, results, strict=False))[1:]
        assert list(dict.fromkeys(tools[1:])) == list(dict.fromkeys(workflows(name)[title]))
        return results[1:]

    def announced(self):
        """The changes that connectors have been allowed to make, from the audit log."""
        # Their names tell the time only to the second.
        logs = sorted((self.home / "data/audit").rglob("*.jsonl"), key=lambda log: log.stat().st_mtime_ns)
        lines = (line for log in logs for line in log.read_text().splitlines())
        events = (record.get("event", record) for record in map(json.loads, lines))
        actions = (event["action"] for event in events if event.get("allowed"))
        return [action["announce"]["change"] for action in actions if isinstance(action, dict) and "announce" in action]

    def close(self):
        """Fails if a secret is in any output, model request or file, but for the file of credentials."""
        carry(self.home / "cache/code", POOL)
        if not self.secrets:
            return
        assert min(map(len, self.secrets)) >= 12, "a test's secret must be too long to turn up by chance"
        forms = {form for one in self.secrets for form in (one, quote(one, safe=""), base64.b64encode(one.encode()).decode().rstrip("="))}
        output = "\n".join(self.seen)
        assert not any(form in output for form in forms), "a secret is in the output"
        for file in (file for folder in (self.home, self.root) for file in folder.rglob("*") if file.is_file()):
            if file.name != "credentials.toml" and file.parent.name != "code":
                content = file.read_bytes()
                assert not any(form.encode() in content for form in forms), f"a secret is in {file}"
