"""The limits of the core tools, of context packs' start, and of the guard: at the edge, one past it, and at ten times."""

import json
import struct
import zlib

import pytest
from scripted import call

KIB, MIB = 2**10, 2**20


def sizes(edge):
    return pytest.mark.parametrize(("size", "fits"), [(edge, True), (edge + 1, False), (edge * 10, False)])


def attempt(palisade, model, *calls, flags=()):
    """The results of one reply's calls."""
    model.say(list(calls), "Done.")
    palisade.run("run", "Go.", *flags)
    return model.asked[-1].results


def png(width, size=0):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    head = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", width, 1, 8, 0, 0, 0, 0))
    tail = chunk(b"IDAT", zlib.compress(bytes(width + 1))) + chunk(b"IEND", b"")
    return head + chunk(b"paDd", bytes(max(size - len(head + tail) - 12, 0))) + tail


@sizes(2000)
def test_lines_of_a_page(palisade, size, fits):
    palisade.write("f", "x\n" * size)
    last = palisade.call("read", path="f").splitlines()[-1]
    assert last == ("2000\tx" if fits else f"[Lines 1-2000 of {size}. Continue with offset 2001.]")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@sizes(2000)
def test_bytes_of_a_line(palisade, size, fits, ending):
    palisade.write("f", "x" * size + ending)
    note = "" if fits else f" [cut: the line has {size} bytes; search finds more]"
    assert palisade.call("read", path="f").rstrip() == f"1\t{'x' * 2000}{note}"


@pytest.mark.parametrize("byte", [b"x", b"\xff"])
def test_pages_of_48_kib_leave_no_line_out(palisade, byte):
    (palisade.root / "f").write_bytes((byte * 1999 + b"\n") * (240 if byte == b"x" else 30))
    numbers, page = [], ""
    while not page or "Continue with offset" in page:
        page = palisade.call("read", path="f", offset=len(numbers) + 1, limit=10**9)
        assert len(page.encode()) < 55 * KIB
        numbers += [int(line.partition("\t")[0]) for line in page.splitlines() if line[0] != "["]
    assert numbers == list(range(1, 241 if byte == b"x" else 31))


@sizes(16 * MIB)
def test_bytes_of_a_file_that_is_changed(palisade, size, fits):
    (palisade.root / "f").write_bytes(b"old\n" + b"y\n" * (size // 2 - 2) + b"\n" * (size % 2))
    assert palisade.call("read", path="f", limit=1).startswith("1\told\n")
    for tool, arguments in [("edit", {"old": "old", "new": "new"}), ("write", {"content": "new\n"})]:
        said = (palisade.call if fits else palisade.fail)(tool, path="f", **arguments)
        assert fits or "at most 16777216" in said.text
        with (palisade.root / "f").open() as file:
            assert file.readline() == ("new\n" if fits else "old\n")


def test_a_miss_and_a_match_on_every_line_of_the_largest_file(palisade):
    palisade.write("f", "a\n" * (8 * MIB))
    assert "is not in the file" in palisade.fail("edit", path="f", old="b", new="c").text
    assert f"in {8 * MIB} places" in palisade.fail("edit", path="f", old="a", new="c").text
    assert f"in {8 * MIB} places" in palisade.call("edit", path="f", old="a", new="c", all=True)
    assert (palisade.root / "f").read_text() == "c\n" * (8 * MIB)


@sizes(3584 * KIB)
def test_bytes_of_an_image(palisade, model, size, fits):
    (palisade.root / "f.png").write_bytes(png(1, size))
    assert ("as image 1" if fits else "Make a smaller copy") in attempt(palisade, model, call("read", path="f.png"))[0]


@sizes(8000)
def test_pixels_of_an_image(palisade, model, size, fits):
    (palisade.root / "f.png").write_bytes(png(size))
    assert ("as image 1" if fits else "An image is left out") in attempt(palisade, model, call("read", path="f.png"))[0]


@sizes(8)
def test_images_of_a_reply(palisade, model, size, fits):
    (palisade.root / "f.png").write_bytes(png(1))
    results = attempt(palisade, model, *[call("read", path="f.png")] * size)
    assert ["8 images at most" in result for result in results] == [False] * 8 + [True] * (size - 8)


@sizes(300)
def test_entries_of_a_list(palisade, size, fits):
    for number in range(size):
        palisade.write(f"{number:04}", "")
    note = [] if fits else ["[Only the first 300. Narrow `path` or `glob`.]"]
    assert palisade.call("list").splitlines() == [f"{number:04}" for number in range(300)] + note


@sizes(100)
def test_lines_of_a_search(palisade, size, fits):
    palisade.write("f", "x\n" * size)
    note = [] if fits else [f"[The first 100 of {size} lines in 1 file. Narrow `pattern`, `path` or `glob`.]"]
    assert palisade.call("search", pattern="x").splitlines() == [f"f:{number}:x" for number in range(1, 101)] + note


@sizes(300)
def test_bytes_of_a_line_that_is_found(palisade, size, fits):
    palisade.write("f", "x" + "." * (size - 1))
    assert palisade.call("search", pattern="x") == "f:1:x" + "." * 299 + ("" if fits else "…")


# The limit is on all the words, and `bash` and `-c` are two of them.
@sizes(128 * KIB - 7)
def test_bytes_of_a_command(palisade, size, fits):
    said = (palisade.call if fits else palisade.fail)("shell", command="touch ran #".ljust(size, "x"))
    assert (palisade.root / "ran").exists() == fits
    assert fits or "at most 131072 bytes" in said.text


@sizes(24 * KIB)
def test_bytes_of_a_commands_output(palisade, model, size, fits):
    palisade.write("f", "a" * (8 * KIB) + "-" * (size - 24 * KIB) + "z" * (16 * KIB))
    (result,) = attempt(palisade, model, call("shell", command="cat f"))
    assert result.startswith("a" * (8 * KIB)) and "z" * (16 * KIB) + "\n" in result
    assert ("-" in result, "left out" in result) == (False, not fits)


@sizes(3600)
def test_seconds_of_a_timeout(palisade, size, fits):
    said = (palisade.call if fits else palisade.fail)("shell", command="true", timeout_s=size)
    assert fits or "at most 3600" in said.text


@sizes(16)
def test_commands_that_leave_something_running(palisade, model, size, fits):
    results = attempt(palisade, model, *(call("shell", command=f"sleep 600 & : {number}") for number in range(size)))
    assert ["was stopped" in result for result in results] == [False] * 16 + [True] * (size - 16)


@sizes(400)
def test_calls_of_a_turn(palisade, model, size, fits):
    calls = [call("think", thought=str(number)) for number in range(size)]
    model.say(*(calls[start : start + 100] for start in range(0, size, 100)), "Done.")
    ran = palisade.run("run", "--json", "Go.")
    events = [json.loads(line) for line in ran.stdout.splitlines()]
    assert sum(event["type"] == "tool_finished" and event["outcome"] == "ok" for event in events) == 400
    assert (ran.status, "400 tool calls" in ran.stdout) == ((0, False) if fits else (4, True))


@sizes(20_000)
def test_tokens_of_a_pack(palisade, size, fits):
    palisade.write("cart.py", "def total(): pass\n")
    ran = palisade.run("context", "total", "--budget", size)
    assert (ran.status == 0, "cart.py" in ran.stdout, "20" in ran.stderr) == (fits, fits, not fits)
    with (palisade.home / "config.toml").open("a") as config:
        config.write(f"[context]\nstart_tokens = {size}\n")
    assert ("from 200 to 20000" in palisade.run("run", "Go.").stderr) != fits


@sizes(256 * KIB)
def test_bytes_of_a_question(palisade, size, fits):
    palisade.write("cart.py", "def total(): pass\n")
    ran = palisade.run("context", "-", stdin="total".ljust(size, "."))
    assert ("cart.py" if fits else "256 KiB" if size < MIB else "larger than 1 MiB") in ran.text
