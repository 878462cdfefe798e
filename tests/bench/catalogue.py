"""Times the start with 200 plugins and skills against that with none, in one run.

Usage: python3 tests/bench/catalogue.py PALISADE [FOLDER]
With a FOLDER, the crowded PALISADE_HOME is left there as `installed`.
"""

import gzip
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path
from statistics import median

TESTS = Path(__file__).parent.parent
ROUNDS = 60
PROPERTIES = {f"field_{n}": {"type": "string", "description": "What this argument is for."} for n in range(4)}


def plugin(component: bytes, name: str, rows: list[list[str]]) -> bytes:
    """One component under another manifest: the last one in a file counts."""
    schema = {"type": "object", "properties": PROPERTIES}
    tools = [{"name": row[2], "description": row[3], "schema": schema, "effects": []} for row in rows]
    requests = [{"capability": "state"}]
    manifest = {"format": 1, "name": name, "version": "1", "summary": "", "tools": tools, "requests": requests}
    section = b"\x11palisade-manifest" + json.dumps(manifest).encode()
    return component + bytes([0, len(section) & 0x7F | 0x80, len(section) >> 7]) + section


def environment(base: Path, home: str) -> dict[str, str]:
    return {**os.environ, "HOME": str(base / "user"), "PALISADE_HOME": str(base / home)}


def fill(palisade: Path, base: Path) -> None:
    """In `installed` all are installed, and in `found` the skills are in a folder."""

    def install(home: str, *words: str) -> None:
        subprocess.run([palisade, *words, "--yes"], env=environment(base, home), cwd=base, check=True, capture_output=True)

    component = gzip.decompress((TESTS / "plugins/built/keeper.wasm.gz").read_bytes())
    table = [line.split("\t") for line in (TESTS / "catalogue/packages.tsv").read_text().splitlines()]
    for name, group in groupby(table, lambda row: row[1]):
        rows = list(group)
        if rows[0][0] == "skill":
            (folder := base / "found/skills" / name).mkdir(parents=True)
            (folder / "SKILL.md").write_text(f"---\nname: {name}\ndescription: {rows[0][3]}\n---\n" + "A step.\n" * 500)
        else:
            (base / "next.wasm").write_bytes(plugin(component, name, rows))
            for home in ("installed", "found"):
                install(home, "plugin", "install", "next.wasm")
    install("installed", "skill", "install", "--all", "found/skills")


def start_ms(palisade: Path, base: Path, home: str) -> float:
    """To the first byte of the first request."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        command = [str(palisade), "run", "task", "--model", "m", "--base-url", f"http://127.0.0.1:{server.getsockname()[1]}"]
        start, none = time.perf_counter(), subprocess.DEVNULL
        run = subprocess.Popen(command, env=environment(base, home), cwd=base / "work", stdin=none, stderr=none)
        with run, server.accept()[0] as connection:
            connection.recv(1)
            elapsed = time.perf_counter() - start
            run.terminate()
    return elapsed * 1000


def main() -> None:
    palisade = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        base = Path(sys.argv[2] if len(sys.argv) > 2 else folder).resolve()
        (base / "work").mkdir(parents=True)
        fill(palisade, base)
        homes = ("empty", "installed", "found")
        rounds = [[start_ms(palisade, base, home) for home in homes] for _ in range(ROUNDS)]
        medians = [median(times) for times in zip(*rounds, strict=True)]
        for home, taken in zip(homes, medians, strict=True):
            print(f"{home:9} {taken:.1f} ms, {taken / medians[0]:.2f} times")


if __name__ == "__main__":
    main()
