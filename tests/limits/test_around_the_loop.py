"""The limits of hooks, formatters, checks, subagents, review mode and undo."""

import pytest
from edges import KIB, MIB, edges
from scripted import call


def configure(palisade, text):
    with open(palisade.home / "config.toml", "a") as config:
        config.write(text + "\n")


def result(palisade, model, *steps):
    model.say(*steps, "Done.")
    palisade.done("run", "Go.")
    return model.asked[-1].results[-1]


WRITE = call("write", path="a.txt", content="a\n")


@edges(3600)
@pytest.mark.parametrize("table", ["[verify]", '[hooks.a]\nwhen = "turn_end"', '[formatters.a]\nfiles = ["*"]'])
def test_a_command_has_an_hour_at_most(palisade, table, size, fits):
    configure(palisade, f'{table}\ncommand = "true"\ntimeout_s = {size}')
    ran = palisade.run("run", "Go.")
    assert (ran.status, "3600" in ran.stderr) == ((0, False) if fits else (2, True))


@pytest.mark.parametrize("size", [8 * KIB, 8 * KIB + 2, 80 * KIB])
def test_a_hooks_output_keeps_its_first_and_last_4_kibibytes(palisade, model, size):
    configure(palisade, f'[hooks.a]\nwhen = "after_tool"\ncommand = "echo start; yes | head -c {size - 10}; echo end"')
    said = result(palisade, model, WRITE)
    assert "start\n" in said and said.endswith("end]") and len(said) < 8 * KIB + 100
    assert ("bytes are left out" in said) == (size > 8 * KIB)


def test_a_hook_that_times_out_denies_its_call(palisade, model):
    configure(palisade, '[hooks.a]\nwhen = "before_tool"\ncommand = "sleep 600"\ntimeout_s = 1')
    model.say(WRITE, "Done.")
    ran = palisade.run("run", "Go.")
    assert (ran.status, "timed out after 1 s" in ran.stderr) == (3, True)
    assert not (palisade.root / "a.txt").exists()


@edges(3)
def test_hooks_send_the_model_back_three_times(palisade, model, size, fits):
    configure(palisade, f'[hooks.a]\nwhen = "turn_end"\ncommand = "echo >>runs; test $(wc -l <runs) -gt {size}"')
    assert (palisade.run("run", "Go.").status, len(model.asked)) == (0 if fits else 1, 4)


@edges(MIB)
def test_a_file_of_a_mebibyte_is_formatted(palisade, model, size, fits):
    configure(palisade, '[formatters.a]\nfiles = ["*.txt"]\ncommand = "sed -i s/b/c/"')
    palisade.write("a.txt", ("a\n" + "-------\n" * (size // 8))[:size])
    said = result(palisade, model, call("read", path="a.txt", limit=1), call("edit", path="a.txt", old="a", new="b"))
    assert ((palisade.root / "a.txt").read_text()[0], "larger than 1 MiB" in said) == ("c" if fits else "b", not fits)


@pytest.mark.parametrize("retries", [0, 3])
def test_a_check_is_retried_as_set_and_the_model_gets_9_kibibytes_of_it(palisade, model, retries):
    configure(palisade, f'[verify]\ncommand = "seq 100000; false"\nretries = {retries}')
    model.answer = lambda asked: "Done." if asked.step % 2 else call("write", path=f"{asked.step}.txt", content="a")
    assert palisade.run("run", "Go.").status == 1
    reports = [text.split("<output>")[1] for text in model.asked[-1].texts("user") if "<output>" in text]
    assert len(reports) == retries and all("100000" in text and len(text) < 9 * KIB + 100 for text in reports)


def delegate(palisade, model, prompts):
    """Returns the call's result. Each subagent reports 10,000 bytes."""
    order = call("agents.run", tasks=[{"role": "analyzer", "prompt": prompt} for prompt in prompts])
    model.answer = lambda asked: "a" * 10_000 if "You are a subagent" in asked.texts("system")[0] else [order, "Done."][asked.step]
    palisade.done("run", "Go.")
    return model.asked[-1].results[-1]


@edges(16)
def test_a_call_has_sixteen_tasks_whose_reports_share_56_kibibytes(palisade, model, size, fits):
    said = delegate(palisade, model, ["Look."] * size)
    assert (said.count("[Cut at 3584 of 10000 bytes.]"), "from 1 to 16 tasks" in said) == (16 * fits, not fits)


@edges(100_000)
def test_a_task_has_a_hundred_thousand_bytes(palisade, model, size, fits):
    said = delegate(palisade, model, ["b" * size])
    assert ("aaaa" in said, "up to 100000 bytes" in said) == (fits, not fits), said[:300]


@edges(16)
def test_a_session_has_sixteen_further_folders(palisade, size, fits):
    folders = [palisade.base / f"further{number}" for number in range(size)]
    for folder in folders:
        folder.mkdir()
    ran = palisade.run("run", "Go.", *(f"--folder={folder}" for folder in folders))
    assert (ran.status == 0, "16 further folders" in ran.stderr) == (fits, not fits), ran.text


@pytest.mark.parametrize(("size", "fits"), [(500, True), (501, False)])
def test_five_hundred_files_can_wait_for_review(palisade, model, size, fits):
    added = [f"*** Add File: {number}.txt\n+a\n" for number in range(size)]
    patches = ["".join(added[start : start + 100]) for start in range(0, size, 100)]
    model.say([call("patch", patch=f"*** Begin Patch\n{files}*** End Patch") for files in patches], "Done.")
    ran = palisade.run("run", "Go.", "--review", "set", "--json")
    assert ("At most 500 files" in ran.stdout, '"waiting":500' in ran.stdout) == (not fits, True), ran.text[-600:]
    assert not list(palisade.root.iterdir())


def undo(palisade, command):
    palisade.call("shell", command=command)
    return palisade.run("undo")


@edges(16 * MIB)
def test_undo_covers_a_file_of_16_mebibytes_and_names_a_larger_one(palisade, size, fits):
    with open(palisade.root / "data", "wb") as data:
        data.truncate(size)
    ran = undo(palisade, "echo >>data")
    assert ((palisade.root / "data").stat().st_size, "over undo.max_file_mb" in ran.text) == (size + (not fits), not fits)


@pytest.mark.parametrize(("setting", "most", "each"), [("max_files = 101", 100, 1), ("max_snapshot_mb = 1", 16, 64 * KIB)])
@pytest.mark.parametrize("times", [1, 1.07, 10])
def test_undo_covers_a_snapshots_worth_and_names_the_rest(palisade, setting, most, each, times):
    configure(palisade, f"[undo]\n{setting}")
    for number in range(int(most * times)):
        palisade.write(f"{number}.txt", "a" * each)
    ran = undo(palisade, "perl -pi -e s/a/b/ *.txt")
    restored = [file for file in palisade.root.iterdir() if file.read_text()[0] == "a"]
    assert (len(restored), "past the snapshot's limits" in ran.text) == (most, times > 1), ran.text
