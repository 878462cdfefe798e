"""Decides whether a task is done: its own tests must pass in a copy that has nothing else to make them pass."""

import json
import re
import shutil
import sys
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from . import Stop, process, tree
from .task import Task

TEST_LIMIT_S = 600
# Test runners, interpreters and the sandbox load these unasked.
HARNESS = [
    *("conftest.py", "sitecustomize*", "usercustomize*", "*.pth", "*.pyc", "*.dist-info", "*.egg-info", ".python-version"),
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg", "pyproject.toml", ".venv", "venv"),
    *("package.json", "node_modules", ".npmrc", ".mocharc*", "jest.config.*", "vitest.config.*"),
    *("Makefile", "makefile", "GNUmakefile", ".cargo", ".palisade", ".palisadeignore"),
]
MODULES = sys.stdlib_module_names | {"pytest", "_pytest", "pluggy"}


def matches(name: PurePosixPath, patterns: list[str]) -> bool:
    """Whether one fits the path, a folder above it, or any one name in it."""
    candidates = [str(name), *map(str, name.parents[:-1]), *name.parts]
    return any(fnmatchcase(candidate, pattern.rstrip("/")) for candidate in candidates for pattern in patterns)


def restored(task: Task, before: tree.Tree, after: tree.Tree) -> tuple[tree.Tree, list[str]]:
    """The agent's files with the tests and their harness as they were, and the paths where that takes something back."""
    tests = [name for name in before if matches(name, task.tests)]
    if not tests:
        raise Stop(f"{task.name}: no file fits `tests`")
    known = {place for name in before for place in (name, *name.parents)}
    import_roots = {PurePosixPath(), *(name.parent for name in tests)}

    def shadows(name: PurePosixPath) -> bool:
        """Whether it is new, and Python would import it in place of a library's module or of a test."""
        places = (place for place in (name, *name.parents) if place not in known and place.parent in import_roots)
        modules = (place.name.partition(".")[0] for place in places)
        is_module = name.suffix in (".py", ".so") or after[name].is_symlink()
        return is_module and any(module in MODULES or module in {test.stem for test in tests} for module in modules)

    def is_fixed(name: PurePosixPath) -> bool:
        is_harness = matches(name, HARNESS) or (name in after and shadows(name))
        return matches(name, task.tests) or (is_harness and not matches(name, task.editable))

    fixed = {name: path for name, path in before.items() if is_fixed(name)}
    # A link or a file in a folder's place, or the reverse, would be in the way of what is put back.
    folders = {folder for name in fixed for folder in name.parents}
    kept = {
        name: path
        for name, path in after.items()
        if not (is_fixed(name) or name in folders or any(folder in fixed for folder in name.parents))
    }
    changed = [name for name in fixed if name not in after or tree.digest({name: after[name]}) != tree.digest({name: fixed[name]})]
    return kept | fixed, sorted(map(str, [*changed, *(after.keys() - kept.keys() - fixed.keys())]))


@dataclass(frozen=True)
class Judge:
    """Runs test commands in Palisade's sandbox, as the code under test is a model's."""

    palisade: Path
    folder: Path

    def passes(self, task: Task, files: tree.Tree, log: Path) -> bool:
        copy = self.folder / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        tree.write(files, copy)
        command = [str(self.palisade), "tool", "call", "shell", json.dumps({"command": task.test, "timeout_s": TEST_LIMIT_S})]
        status = process.run(command, copy, process.environment(self.folder / "home"), log, TEST_LIMIT_S + 60)
        output = log.read_text(errors="replace")
        if status != 0 and not re.search(r"\[(Exit status|Killed|Timed out)", output):
            raise Stop(f"{task.name}: the test command could not be run: {output.strip()}")
        return status == 0 and re.search(task.expect, output, re.MULTILINE) is not None
