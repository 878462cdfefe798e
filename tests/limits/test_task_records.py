"""How much of a task's conversation, events and questions is kept."""

import pytest
from edges import KIB, MIB
from fixtures import configure
from queued import add, done, ended, events, reaches, repository
from scripted import call, thought, until


@pytest.fixture
def repo(palisade):
    with repository(palisade):
        yield palisade


@pytest.mark.parametrize(("size", "fits"), [(64 * MIB - 4 * KIB, True), (64 * MIB, False), (640 * MIB, False)])
def test_a_next_round_has_a_conversation_of_64_mib(repo, model, size, fits):
    gate = model.gate()
    model.answer = lambda _: [gate, "Done."]
    task = add(repo, "First")
    until(lambda: model.asked)
    (log,) = repo.home.glob("**/sessions/*.jsonl")
    record = log.read_bytes().splitlines()[-1]
    # The reply is still to come.
    with log.open("ab") as file:
        while fits and (left := size - file.tell()):
            file.write(record.ljust((left if left < 2 * MIB else MIB) - 1) + b"\n")
        file.truncate(size)
    gate.set()
    assert ended(repo, task)["state"] == "done"
    assert any("conversation is larger than 64 MiB" in event.get("text", "") for event in events(repo, task)) != fits
    repo.done("task", "continue", task, "Second")
    assert (ended(repo, task)["state"], model.asked[-1].texts("assistant")) == ("done", ["Done."] * fits)


@pytest.mark.parametrize(("pieces", "fits"), [(163, True), (165, False)])
def test_an_attempt_has_32_mib_of_events_and_always_its_last(repo, model, pieces, fits):
    piece = thought("a" * 200 * KIB)
    model.say([*[piece] * 60, call("list")], [*[piece] * 60, call("read", path="a.txt")], [*[piece] * (pieces - 120), "Done."])
    kept = events(repo, done(repo, "Think"))
    assert any("has too many events" in event.get("text", "") for event in kept if event["type"] == "notice") != fits
    assert (sum(event["type"] == "reasoning" for event in kept), kept[-1]["type"]) == (min(pieces, 164), "turn_finished")
    assert [event["seq"] for event in kept] == list(range(1, len(kept) + 1))


@pytest.mark.parametrize(("size", "fits"), [(255 * KIB, True), (256 * KIB, False)])
def test_a_question_of_256_kib_is_put_to_the_user_and_a_larger_one_is_rejected(repo, model, size, fits):
    configure(repo, '[permissions]\nask_commands = ["true *"]')
    # A question has the command three times, and no command can be long enough for ten times the limit.
    model.say(call("shell", command="true " + "a" * (size // 3)), "Done.")
    task = add(repo, "Run")
    assert reaches(repo, task, "waiting", "done", "failed")["state"] == ("waiting" if fits else "done")
    if not fits:
        assert any("too large to put to the user" in event.get("text", "") for event in events(repo, task))
