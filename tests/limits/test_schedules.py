"""The limits of automations and their inbox."""

from automated import inbox, listed, project, skill


def test_an_option_or_a_schedule_that_is_too_large_changes_nothing(palisade):
    skill(palisade.home / "skills", "own", {"schedule": "daily", "options": {"number": 1, "text": "a", "items": ["a"]}})
    for setting, most, refusal in [
        (lambda count: f"number={count}", 100_000, "from 0 to 100000"),
        (lambda count: "text=" + "a" * count, 2000, "up to 2000 bytes"),
        (lambda count: "items=" + "a," * count, 50, "up to 50 texts"),
        (lambda count: "schedule=" + "mon".ljust(count - 4) + "9:30", 200, "200"),
    ]:
        palisade.done("automation", "set", "own", setting(most))
        before = listed(palisade)["own"]
        for count in (most + 1, 10 * most):
            ran = palisade.run("automation", "set", "own", setting(count))
            assert (ran.status, refusal in ran.stderr, listed(palisade)["own"]) == (2, True, before), ran.text


def test_the_inbox_keeps_the_newest_500_results(palisade):
    skill(palisade.home / "skills", "own", {"schedule": "daily", "tools": ["shell"], "options": {"command": "echo $RANDOM $RANDOM"}})
    palisade.done("automation", "run", "own")
    (first,) = (project(palisade) / "inbox/unread").iterdir()
    stored = first.read_bytes()
    for count in (499, 500, 5000):
        for number in range(count - len(inbox(palisade))):
            first.with_name(f"0-{count}-{number}.json").write_bytes(stored)
        printed = palisade.done("automation", "run", "own")
        titles = [title for (title,) in inbox(palisade, "title")]
        assert (len(titles), titles[-1] in printed) == (500, True)
