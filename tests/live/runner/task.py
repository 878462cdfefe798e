"""A task file, and the project that it names."""

import hashlib
import os
import re
import shutil
import subprocess
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from . import Stop, tree

BUNDLED = Path(__file__).resolve().parent.parent / "tasks"
REQUIRED = {"repository", "request", "test", "tests"}
TEXTS = {"repository", "commit", "request", "test", "expect", "solution"}
LISTS = {"tests", "editable"}


def git(folder: Path, *words: str, as_user: bool = False) -> None:
    """Only fetching needs the user's config. Elsewhere it could change line endings, or run hooks."""
    plain = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-c", "user.name=Developer", "-c", "user.email=developer@example.com", *words]
    done = subprocess.run(command, cwd=folder, env=None if as_user else plain, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Stop(f"git {' '.join(words)}: {done.stderr.strip()}")


@dataclass(frozen=True)
class Task:
    name: str
    folder: Path
    repository: str
    request: str
    test: str
    tests: list[str]
    commit: str = ""
    expect: str = ""
    solution: str = ""
    editable: list[str] = field(default_factory=list)

    def fetch(self, target: Path) -> None:
        """The project as it is before any work. It has no history, which could hold the answer."""
        local = self.folder / self.repository
        if not self.commit:
            if not local.is_dir():
                raise Stop(f"{self.name}: {local} is not a folder. A git URL needs a `commit`.")
            return tree.write(tree.read(local), target)
        source = str(local) if local.exists() else self.repository
        git(target.parent, "clone", "--quiet", "--no-checkout", "--", source, target.name, as_user=True)
        git(target, "checkout", "--quiet", "--detach", self.commit, "--")
        shutil.rmtree(target / ".git")

    def digest(self) -> str:
        """Changes with anything that can change a score."""
        project = self.commit or tree.digest(tree.read(self.folder / self.repository))
        facts = (project, self.request, self.test, self.tests, self.expect, self.editable)
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def load(word: str) -> Task:
    """From a file, a folder with a task.toml, or a bundled task's name."""
    places = (Path(word), Path(word, "task.toml"), BUNDLED / word / "task.toml")
    file = next((place.resolve() for place in places if place.is_file()), None)
    if file is None:
        raise Stop(f"{word} is neither a task file nor one of {', '.join(bundled())}")
    try:
        fields = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        for key, value in fields.items():
            if key not in TEXTS | LISTS:
                raise ValueError(f"`{key}` is not one of {', '.join(sorted(TEXTS | LISTS))}")
            is_list = isinstance(value, list) and all(isinstance(item, str) for item in value)
            if not (is_list if key in LISTS else isinstance(value, str)):
                raise ValueError(f"`{key}` must be {'a list of strings' if key in LISTS else 'a string'}")
        if missing := sorted(key for key in REQUIRED if not fields.get(key)):
            raise ValueError(f"it needs {', '.join(missing)}")
        if "commit" in fields and not re.fullmatch("[0-9a-f]{7,64}", fields["commit"]):
            raise ValueError("`commit` must be a hash, as a branch or a tag can move")
        re.compile(fields.get("expect", ""))
    except (ValueError, re.error) as error:
        raise Stop(f"{file}: {error}") from error
    return Task(name=file.parent.name if file.name == "task.toml" else file.stem, folder=file.parent, **fields)


def bundled() -> list[str]:
    return sorted(file.parent.name for file in BUNDLED.glob("*/task.toml"))
