"""What the user gives the command line and the REPL: config, piped input, pastes, attachments and recordings."""

import json
from pathlib import Path

import pexpect
import pytest
from scripted import call, until

KIB, MIB = 2**10, 2**20
PNG = Path(__file__).parent.parent / "samples/images/small.png"
# From a limit, the size to try, and whether that is within it.
SIZES = pytest.mark.parametrize(
    ("sized", "fits"),
    [(lambda most: most, True), (lambda most: most + 1, False), (lambda most: 10 * most, False)],
    ids=["edge", "past", "tenfold"],
)


def check(ran, fits, cause):
    assert (ran.status, cause in ran.stderr) == ((0, False) if fits else (2, True)), ran.text[-2000:]


@pytest.fixture
def repl(palisade):
    environment = palisade.environment | {"TERM": "xterm", "NO_COLOR": "1"}
    children = []

    def start():
        child = pexpect.spawn(palisade.binary, cwd=palisade.root, env=environment, dimensions=(50, 160), encoding="utf-8", timeout=60)
        children.append(child)
        child.expect_exact("> ")
        return child

    yield start
    for child in children:
        child.close(force=True)


@SIZES
@pytest.mark.parametrize(
    ("path", "start"),
    [
        ("../palisade/config.toml", 'profile = "restricted"\n#'),
        (".palisade/config.toml", 'profile = "restricted"\n#'),
        (".codebuddy/permissions.json", '{"profile": "restricted"}\n//'),
    ],
    ids=["user", "project", "codebuddy"],
)
def test_a_config_has_a_mebibyte(palisade, sized, fits, path, start):
    palisade.write(path, start.ljust(sized(MIB), "x"))
    ran = palisade.run("config", "get", "profile")
    check(ran, fits, "larger than 1 MiB")
    assert ("restricted" in ran.stdout) == fits


def test_a_config_that_is_full_of_keys_is_listed_whole(palisade):
    palisade.write("../palisade/config.toml", "[skills.a]\n" + "".join(f'k{number:05}=""\n' for number in range(100_000)))
    assert len(palisade.done("config", "get", "skills").splitlines()) == 100_000


@SIZES
def test_piped_input_has_a_mebibyte(palisade, model, sized, fits):
    text = "x" * sized(MIB)
    check(palisade.run("run", stdin=text), fits, "larger than 1 MiB")
    assert [text in asked.texts("user")[0] for asked in model.asked] == [True] * fits


@SIZES
@pytest.mark.parametrize(
    ("words", "most", "text", "cause"),
    [
        (["tool", "call", "list", "-"], 24 * MIB, "{}", "larger than 24 MiB"),
        (["memory", "add", "-"], 64 * KIB, "A note.", "larger than 64 KiB"),
        (["secret", "set", "a", "--file"], MIB, "0123456789abcdef", "larger than 1 MiB"),
    ],
    ids=["tool", "memory", "secret"],
)
def test_other_commands_bound_their_input(palisade, sized, fits, words, most, text, cause):
    check(palisade.run(*words, stdin=text.ljust(sized(most))), fits, cause)


@SIZES
def test_a_message_has_eight_images(palisade, model, sized, fits):
    check(palisade.run("run", "Look.", *["--image", PNG] * sized(8)), fits, "can have 8 images")
    assert [json.dumps(asked.body).count("data:image/png") for asked in model.asked] == [8] * fits


@SIZES
def test_a_check_has_16_kibibytes(palisade, sized, fits):
    check(palisade.run("config", "get", "verify.command", "--verify", "x" * min(sized(16 * KIB), 120 * KIB)), fits, "at most 16 KiB")


@SIZES
def test_a_name_has_80_characters(palisade, sized, fits):
    palisade.done("run", "Hello.")
    [session], name = json.loads(palisade.done("session", "list", "--json")), "é" * sized(80)
    check(palisade.run("session", "rename", session["id"], name), fits, "up to 80 characters")
    assert json.loads(palisade.done("session", "list", "--json"))[0]["name"] == (name if fits else session["id"])


@SIZES
def test_a_recording_has_256_mebibytes(palisade, model, sized, fits):
    model.say(call("think", thought="Hm."), "Done.")
    palisade.done("run", "Hello.")
    recording, file = json.loads(palisade.done("session", "export", "--json")), palisade.base / "recording.json"
    asking, result = recording["items"][-3:-1]
    filler = f', {json.dumps(asking)}, {json.dumps(result | {"text": "x" * 60 * KIB})}'
    with file.open("w") as out:
        out.write(json.dumps(recording).removesuffix("]}"))
        if fits:
            out.writelines([filler] * (256 * MIB // len(filler) - 1))
            out.write("]}".ljust(256 * MIB - out.tell()))
        out.truncate(sized(256 * MIB))
    ran = palisade.run("session", "replay", file)
    check(ran, fits, "larger than 256 MiB")
    assert ("> Hello." in ran.stdout) == fits


@SIZES
@pytest.mark.parametrize(
    ("most", "files", "notice"),
    [
        (20, lambda count: {f"f{number}.txt": f"line {number}\n" for number in range(count)}, "attaches 20 files"),
        (2000, lambda count: {"f.txt": "".join(f"line {number}\n" for number in range(count))}, "up to line 2000"),
    ],
    ids=["files", "lines"],
)
def test_a_message_attaches_so_much(palisade, model, sized, fits, most, files, notice):
    files = files(sized(most))
    for path, text in files.items():
        palisade.write(path, text)
    ran = palisade.run("run", " ".join(f"@{path}" for path in files))
    sent = "\n".join(model.asked[0].texts("user"))
    assert (ran.status, notice in ran.stderr, sent.count("\tline ")) == (0, not fits, most), ran.text


@pytest.mark.parametrize("count", [220, 221, 2200])
def test_a_command_shows_its_first_200_lines_and_its_last_20(palisade, model, count):
    model.say(call("shell", command=f"seq {count}"), "Done.")
    shown = [line.strip() for line in palisade.run("run", "Count.").stderr.splitlines()]
    left_out = [f"… {count - 220} more"] * (count > 220)
    assert shown[1:-1] == [*map(str, range(1, 201)), *left_out, *map(str, range(count - 19, count + 1))]


@SIZES
def test_a_pasted_message_has_a_mebibyte(repl, model, sized, fits):
    child, text = repl(), ("x" * 63 + "\n") * (sized(MIB) // 64 - 1)
    text = text.ljust(sized(MIB), "y")
    child.send("\x1b[200~" + text.replace("\n", "\r") + "\x1b[201~")
    child.expect(r"\[text 1: \d+ lines\]")
    child.send("\r")
    child.expect_exact("tokens in" if fits else "A message has at most 1 MiB")
    assert [text in asked.texts("user")[0] for asked in model.asked] == [True] * fits


@SIZES
def test_the_model_gets_both_ends_of_a_shared_command(repl, model, sized, fits):
    child, count = repl(), sized(32 * KIB // 8)
    child.send(f"!!seq -f %07g {count}\r")
    child.expect_exact("next message")
    child.expect_exact("> ")
    child.send("Why?\r")
    sent = "\n".join(until(lambda: model.asked)[0].texts("user"))
    assert (":\n0000001\n" in sent, f"{count:07}" in sent, "bytes are left out" in sent) == (True, True, not fits)
    assert len(sent) < 34 * KIB


@SIZES
def test_a_diff_shows_200_lines(palisade, model, sized, fits):
    # One of them is the hunk's heading.
    model.say(call("write", path="f.txt", content="new\n" * (sized(200) - 1)), "Done.")
    shown = palisade.run("run", "Write.").stderr
    assert (shown.count("  +new\n"), f"… {sized(200) - 200} more" in shown) == (199, not fits), shown[-500:]


@SIZES
def test_no_file_is_attached_after_128_kibibytes(palisade, model, sized, fits):
    for number in range(sized(4)):
        palisade.write(f"f{number}.txt", ("x" * 99 + "\n") * 400)
    ran = palisade.run("run", " ".join(f"@f{number}.txt" for number in range(sized(4))))
    sent = "\n".join(model.asked[0].texts("user"))
    assert (sent.count("x" * 99), "128 KiB at most" in ran.stderr) == (4 * 400, not fits), ran.text


@SIZES
@pytest.mark.parametrize(("most", "text"), [(12, lambda count: "\r".join("x" * count)), (1000, lambda count: "x" * count)], ids=["lines", "bytes"])
def test_a_long_paste_has_a_label_and_is_sent_whole(repl, model, sized, fits, most, text):
    child = repl()
    child.send(f"\x1b[200~{text(sized(most))}\x1b[201~?")
    child.expect(r"(?<!\[)\?")
    assert ("[text 1: " in child.before) != fits
    child.send("\r")
    assert text(sized(most)).replace("\r", "\n") + "?" in until(lambda: model.asked)[0].texts("user")[0]


@SIZES
def test_the_history_keeps_messages_of_8_kibibytes(palisade, repl, sized, fits):
    child, text = repl(), "x" * sized(8 * KIB)
    child.send(f"\x1b[200~{text}\x1b[201~")
    child.expect_exact("characters]")
    child.send("\r")
    child.expect_exact("tokens in")
    assert any(text in file.read_text() for file in palisade.home.rglob("history")) == fits
