"""The limits of what is kept on disk: a project's keys, changes that wait for review, undo's history, compiled code and the log."""

import gzip
import json
import os
import shutil

import pytest
from automated import age
from edges import KIB, MIB, edges
from fixtures import configure
from harness import ROOT
from scripted import call, until


@pytest.mark.parametrize(("title", "fits"), [("ab", True), ("abc", False)])
def test_a_plugin_has_32_mebibytes_of_keys_for_a_project(palisade, title, fits):
    palisade.call("tasks.add", title="a")
    (file,) = palisade.home.glob("data/projects/*/state/tasks.json")
    stored = json.loads(file.read_text())
    # That leaves room for one more byte.
    stored["keys"]["x"] = "x" * (32 * MIB - len("x" + "tasks" + stored["keys"]["tasks"]) - 1)
    file.write_text(json.dumps(stored))
    ran = palisade.run("tool", "call", "tasks.update", json.dumps({"id": 1, "title": title}))
    kept = json.loads(file.read_text())["keys"]
    assert (ran.status == 0, "at most 32 MiB" in ran.text) == (fits, not fits), ran.text
    assert (kept["x"] == stored["keys"]["x"], json.loads(kept["tasks"])["tasks"][0]["title"]) == (True, "ab" if fits else "a")


def test_64_mebibytes_can_wait_for_review(palisade, model):
    for number in range(5):
        # It is text by its first 8,000 bytes.
        palisade.write(f"{number}.txt", "old" + "\n" * 8000)
        os.truncate(palisade.root / f"{number}.txt", 16 * MIB)
    edits = [call("edit", path=f"{number}.txt", old="old", new="new") for number in range(5)]
    reads = [call("read", path=f"{number}.txt", limit=1) for number in range(5)]
    model.say(reads, [*edits[:4], call("write", path="byte.txt", content="a")], edits[4], "Done.")
    ran = palisade.run("run", "Go.", "--review", "set", "--json")
    assert ["and 64 MiB wait for review" in result for result in model.asked[-1].results[5:]] == [False] * 4 + [True] * 2, model.asked[-1].results
    assert '"waiting":4' in ran.stdout
    assert [file.read_bytes()[:3] for file in palisade.root.iterdir()] == [b"old"] * 5


def swept(palisade):
    """The file whose time is that of the last trimming."""
    (marker,) = until(lambda: list(palisade.home.glob("data/projects/*/*/swept")))
    return marker


def trim(palisade, model, marker, command):
    """Runs a command, in a session that lasts until the history has been trimmed."""
    before = marker.stat().st_mtime_ns
    model.say(call("shell", command=command), lambda _: until(lambda: marker.stat().st_mtime_ns != before) and "Done.")
    palisade.done("run", "Go.")


def versions(palisade, model, count):
    """Replaces a file of 256 KiB so many times, with a history of 1 MiB."""
    configure(palisade, "[undo]\nmax_history_mb = 1\n[guard]\nrepeats = 0")
    palisade.write("f", "0".ljust(256 * KIB))
    model.say([call("shell", command=f"printf %-{256 * KIB}s {number + 1} >f") for number in range(count)], lambda _: swept(palisade) and "Done.")
    palisade.done("run", "Go.")
    return swept(palisade)


def kept(marker):
    return sorted(int(file.read_text()) for file in (marker.parent / "objects").iterdir() if file.stat().st_size == 256 * KIB)


@pytest.mark.parametrize("count", [4, 5, 40])
def test_after_a_day_the_oldest_versions_go(palisade, model, count):
    marker = versions(palisade, model, count)
    assert kept(marker) == list(range(count + 1))
    age(marker, hours=25)
    trim(palisade, model, marker, "true")
    assert kept(marker) == list(range(count - 4, count + 1))


def test_they_also_go_once_256_mebibytes_are_saved(palisade, model):
    marker = versions(palisade, model, 5)
    trim(palisade, model, marker, "for n in $(seq 16); do echo $n >$n; truncate -s 16M $n; done; echo >17")
    assert kept(marker) == [1, 2, 3, 4, 5]


@edges(512 * MIB)
def test_the_oldest_compiled_code_goes_past_512_mebibytes(palisade, size, fits):
    folder, component = palisade.home / "cache/code", palisade.base / "keeper.wasm"
    component.write_bytes(gzip.decompress((ROOT / "tests/plugins/built/keeper.wasm.gz").read_bytes()))
    shutil.rmtree(folder)
    palisade.done("plugin", "install", "--yes", component)
    palisade.call("keeper.show")
    (entry,) = folder.iterdir()
    for name, hours, length in [("older", 1, 511 * MIB - entry.stat().st_size), ("oldest", 2, size - 511 * MIB)]:
        with (folder / name).open("wb") as file:
            file.truncate(length)
        age(folder / name, hours)
    entry.unlink()
    palisade.call("keeper.show")
    assert {file.name for file in folder.iterdir()} == {entry.name, "older", *["oldest"] * fits}


@pytest.mark.parametrize(("size", "moves"), [(4 * MIB - 16 * KIB, False), (4 * MIB - 1, True), (40 * MIB, True)])
def test_the_log_moves_aside_at_4_mebibytes(palisade, size, moves):
    palisade.done("run", "-v", "Go.")
    log, earlier = palisade.home / "data/palisade.log", palisade.home / "data/palisade.log.1"
    os.truncate(log, size)
    earlier.write_text("Earlier.")
    palisade.done("run", "-v", "Go.")
    assert (earlier.stat().st_size > size, log.exists() and log.stat().st_size > size) == (moves, not moves)
