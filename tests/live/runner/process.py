"""Runs a program for a limited time, and ends all that it has started."""

import contextlib
import ctypes
import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
GRACE_S = 2
# These say where toolchains are, which a fresh home would otherwise hide.
TOOLCHAINS = {"PYENV_ROOT": ".pyenv", "RUSTUP_HOME": ".rustup"}


def environment(home: Path) -> dict[str, str]:
    """With this home folder, and none of the user's settings or keys."""
    home.mkdir(parents=True, exist_ok=True)
    toolchains = {name: os.environ.get(name, str(Path.home() / folder)) for name, folder in TOOLCHAINS.items()}
    return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(home), **toolchains}


def run(command: Sequence[str], folder: Path, env: dict[str, str], log: Path, limit_s: float, fds: Sequence[int] = ()) -> int | None:
    """The exit status, or None if the time ran out. Both outputs go to `log`."""
    # Orphans then become this process's children, whichever session they have moved to.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with log.open("ab") as output:
        child = subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True, pass_fds=fds
        )
    try:
        return child.wait(limit_s)
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(GRACE_S)
        return None
    finally:
        child.kill()
        child.wait()
        while orphans := children():
            for orphan in orphans:
                os.kill(orphan, signal.SIGKILL)
                os.waitpid(orphan, 0)


def children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            if int(Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found
