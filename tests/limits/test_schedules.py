"""The limits of automations and their inbox."""

import pytest
from automated import inbox, listed, project, skill
from edges import MIB, edges
from harness.standin import StandIn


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


@pytest.fixture
def news(palisade):
    """Serves a feed of so many entries and bytes, and gives what `tech-news` says of it."""
    server = StandIn(None)

    def news(entries, size=0):
        items = "".join(f"<item><title>News {number}</title></item>" for number in range(entries))
        server.on("GET", "/", f'<rss version="2.0"><channel><title>Daily</title>{items}</channel></rss>'.ljust(size))
        palisade.done("automation", "set", "tech-news", f"feeds={server.origin}/")
        return palisade.run("automation", "run", "tech-news").text

    yield news
    server.close()


@edges(8 * MIB)
def test_a_feed_has_8_mebibytes(news, size, fits):
    assert ("1 new item" if fits else f"{8 if size < 32 * MIB else 32} MiB") in news(1, size)


@pytest.mark.parametrize("entries", [500, 501, 5000])
def test_a_feeds_first_500_entries_are_read(news, entries):
    assert news(entries).startswith("500 new items in 1 feed")
