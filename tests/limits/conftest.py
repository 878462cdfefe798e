"""The fixtures of `tests/doors`, with a binary whose every process has a cap on its memory."""

import os
import shlex
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "scripted")

from fixtures import model, palisade  # noqa: F401

# On writable private memory, which leaves out the address space that wasmtime only reserves.
CAP = 512 * 2**20


@pytest.fixture(scope="session", autouse=True)
def capped(tmp_path_factory):
    wrapper = tmp_path_factory.mktemp("capped") / "palisade"
    wrapper.write_text(f'#!/bin/sh\nexec prlimit --data={CAP} {shlex.quote(os.environ["PALISADE"])} "$@"\n')
    wrapper.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PALISADE", str(wrapper))
        yield


@pytest.fixture
def in_memory():
    """A folder for very many empty files or folders, which a disk can take minutes to remove."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)
