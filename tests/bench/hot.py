"""Writes host/cli/hot.txt, the functions that an ordinary session runs. docs/performance.md says why.

Usage: python3 tests/bench/hot.py, on x86-64 Linux with the linker that comes with Rust.

It builds the release binary with a map, gives a copy a breakpoint at the start of each function, and traces
that through a few sessions.
"""

import ctypes
import json
import os
import pty
import re
import select
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from rig import Call, repository, serving

ROOT = Path(__file__).parents[2]
# A line of the map that places a function of Rust's: its address, its file and its section.
PLACED = re.compile(r"^ *(\w+) +\w+ +\w+ +\d+ +(\S+):\((\.text\.(?:unlikely\.)?_(?:ZN|R)\S+)\)$", re.MULTILINE)
TRACE_ME, PEEK_USER, POKE_USER, CONTINUE, SET_OPTIONS = 0, 3, 6, 7, 0x4200
# Follow forks, vforks, threads and execs, and kill them all if the tracer dies.
OPTIONS = 0x2 | 0x4 | 0x8 | 0x10 | 0x100000
INSTRUCTION_POINTER, BREAKPOINT, ALL_CHILDREN = 16 * 8, b"\xcc", 0x40000000
CALLS: list[Call] = [
    ("list", {}),
    ("search", {"pattern": "line [0-9]", "glob": "*.txt"}),
    ("read", {"path": "0/0/0.txt"}),
    ("edit", {"path": "0/0/0.txt", "old": "line 0", "new": "row 0"}),
    ("write", {"path": "new/notes.txt", "content": "A note.\n"}),
    ("shell", {"command": "true && printf '%s' one"}),
    ("shell", {"command": "git status --short | sort > status.txt; cat status.txt"}),
]

ptrace = ctypes.CDLL(None).ptrace
ptrace.argtypes, ptrace.restype = [ctypes.c_long] * 4, ctypes.c_long


def file_offset(image: bytes, address: int) -> int:
    (table,), (size, count) = struct.unpack_from("<Q", image, 32), struct.unpack_from("<HH", image, 54)
    segments = (struct.unpack_from("<IIQQQQ", image, table + size * at) for at in range(count))
    return int(next(address - start + offset for kind, _, offset, start, _, length in segments if kind == 1 and 0 <= address - start < length))


class Tracer:
    def __init__(self, binary: Path, layout: str, copy: Path) -> None:
        self.image, self.copy = binary.read_bytes(), copy
        self.names = {int(address, 16): (crate(file), pattern(section)) for address, file, section in PLACED.findall(layout)}
        self.shift = file_offset(self.image, first := min(self.names)) - first
        marked = bytearray(self.image)
        for address in self.names:
            marked[address + self.shift] = BREAKPOINT[0]
        copy.write_bytes(marked)
        shutil.copymode(binary, copy)
        self.seen: set[int] = set()

    def clear(self, pid: int) -> bool:
        """Notes and removes the breakpoint that has stopped a thread, if it is one of these."""
        at = ptrace(PEEK_USER, pid, INSTRUCTION_POINTER, 0) - 1
        with open(f"/proc/{pid}/maps") as maps:
            base = next((int(line.split("-")[0], 16) for line in maps if line.rstrip().endswith(str(self.copy))), at)
        if at - base not in self.names:
            return False
        self.seen.add(at - base)
        with open(f"/proc/{pid}/mem", "wb", buffering=0) as memory:
            os.pwrite(memory.fileno(), bytes([self.image[at - base + self.shift]]), at)
        ptrace(POKE_USER, pid, INSTRUCTION_POINTER, at)
        return True

    def run(self, words: list[str], work: Path, terminal: int | None) -> None:
        environment = {"PATH": os.environ["PATH"], "HOME": str(work.with_name("home")), "LANG": "C.UTF-8", "TERM": "xterm"}

        def prepare() -> None:
            if terminal is not None:
                os.login_tty(os.dup(terminal))
            ptrace(TRACE_ME, 0, 0, 0)

        none = subprocess.DEVNULL
        command = [str(self.copy), *words]
        child = subprocess.Popen(command, cwd=work, env=environment, stdin=none, stdout=none, stderr=none, preexec_fn=prepare)  # noqa: PLW1509
        root, _ = os.waitpid(child.pid, 0)
        ptrace(SET_OPTIONS, root, 0, OPTIONS)
        ptrace(CONTINUE, root, 0, 0)
        while True:
            pid, status = os.waitpid(-1, ALL_CHILDREN)
            if not os.WIFSTOPPED(status):
                if pid == root:
                    return sys.exit(f"a session ended with status {status}") if status else None
                continue
            cause = os.WSTOPSIG(status)
            # Another thread can have ended the process meanwhile.
            with suppress(ProcessLookupError):
                is_ours = status >> 16 or cause == signal.SIGSTOP or cause == signal.SIGTRAP and self.clear(pid)
                ptrace(CONTINUE, pid, 0, 0 if is_ours else cause)


def type_in(terminal: int, answered: threading.Event) -> None:
    """One request, and then the end. Each waits until the screen has been still for a while."""
    for keys in (b"Take the steps.\r", b"\x04"):
        while select.select([terminal], [], [], 3)[0] or keys == b"\x04" and not answered.is_set():
            if select.select([terminal], [], [], 0)[0]:
                os.read(terminal, 65536)
        os.write(terminal, keys)


def session(tracer: Tracer, base: Path, in_terminal: bool) -> None:
    shutil.rmtree(work := base / "work", ignore_errors=True)
    repository(work, 30, lambda number: f"line {number}\n")
    (base / "home").mkdir(exist_ok=True)
    answered = threading.Event()

    def script(number: int, _: bytes) -> list[Call]:
        if number == len(CALLS):
            answered.set()
        return CALLS[number : number + 1]

    with serving(script) as model:
        if in_terminal:
            ours, theirs = pty.openpty()
            threading.Thread(target=type_in, args=(ours, answered), daemon=True).start()
            tracer.run(model.flags, work, theirs)
        else:
            tracer.run(["run", "Take the steps.", *model.flags], work, None)


def crate(file: str) -> str:
    """From PATH/libCRATE-HASH.rlib(OBJECT), or the binary's own PATH/CRATE-HASH.OBJECT."""
    return ("" if ".rlib(" in file else "deps/") + re.split("[-.]", Path(file).name)[0]


def pattern(section: str) -> str:
    """Without the hashes, which differ from one build to the next."""
    name = section.removeprefix(".text.").split(".llvm.")[0]
    if "_ZN" in name:
        return re.sub(r"17h[0-9a-f]{16}E.*", "17h", name)
    return re.sub(r"(Cs|B)[0-9A-Za-z]*?_", r"\1*_", name)


def write_list(binary: Path, layout: Path, base: Path) -> None:
    tracer = Tracer(binary, layout.read_text(), base / "palisade")
    # The first has a new home.
    for in_terminal in (False, False, True):
        session(tracer, base, in_terminal)
    lines = ["# Written by tests/bench/hot.py: each crate's file, and the functions in it that a session runs."]
    for file, functions in groupby(sorted({tracer.names[address] for address in tracer.seen}), lambda pair: pair[0]):
        lines += [file, *(f" {name}" for _, name in functions)]
    (ROOT / "host/cli/hot.txt").write_text("\n".join(lines) + "\n")
    print(f"{len(tracer.seen)} of {len(tracer.names)} functions ran")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        base = Path(folder).resolve()
        build = ["cargo", "rustc", "--locked", "--release", "--package=palisade", "--bin=palisade", "--message-format=json-render-diagnostics"]
        said = subprocess.check_output([*build, "--", f"-Clink-arg=-Wl,-Map={base}/map"], cwd=ROOT)
        binaries = (json.loads(line).get("executable") for line in said.splitlines())
        write_list(Path(next(filter(None, binaries))), base / "map", base)


if __name__ == "__main__":
    main()
