"""Compares the console's frames in a session of 10,000 messages with those in one of 100, in one run.

Usage: "$PALISADE_TOOLS"/doors/bin/python tests/bench/console.py PALISADE
"""

import os
import sys
import tempfile
import threading
from pathlib import Path
from statistics import median, quantiles
from typing import Any

sys.path[:0] = [str(Path(__file__).parents[1] / suite) for suite in ("doors", "connectors")]

from browsed import Console, chromium, long_session  # type: ignore[import-not-found]
from fixtures import configure  # type: ignore[import-not-found]
from harness.palisade import Palisade  # type: ignore[import-not-found]
from scripted import Model, until  # type: ignore[import-not-found]
from served import Served  # type: ignore[import-not-found]

SHORT, LONG, ROUNDS, FRAMES = 100, 10_000, 3, 120
# Gives the time from each frame to the next, while it scrolls by `step` pixels in each.
WATCH = """async ([frames, step]) => {
    const [list, times] = [document.querySelector(".conversation"), []];
    for (let last = await new Promise(requestAnimationFrame); times.length < frames; ) {
        list.scrollTop += step;
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
    }
    return times;
}"""


class Pace(threading.Event):
    """Holds a reply up for a moment, as a model does between tokens."""

    def wait(self, timeout: float | None = None) -> bool:
        return super().wait(0.01)


def measure(console: Any, step: int) -> tuple[list[float], float]:
    """The frames' times, and the page's own work for each, in ms."""
    tools = console.context.new_cdp_session(console.page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def work() -> float:
        return float(next(one["value"] for one in tools.send("Performance.getMetrics")["metrics"] if one["name"] == "TaskDuration"))

    before = work()
    times = console.page.evaluate(WATCH, [FRAMES, step])
    return times, (work() - before) * 1000 / FRAMES


def visit(console: Any, session: str) -> dict[str, tuple[list[float], float]]:
    """Loads every message, and then scrolls up from the end, and watches a reply stream in."""
    page = console.page
    console.go(f"sessions/{session}")
    first = page.locator(".bubble p").get_by_text("Question 1", exact=True)
    until(lambda: page.locator(".conversation").press("Home") or first.count())
    page.locator(".conversation").press("End")
    measure(console, 0)
    scrolling = measure(console, -60)
    console.say("Go on.")
    page.get_by_text("Streamed").first.wait_for()
    streaming = measure(console, 0)
    console.button("Stop").click()
    console.button("Stop").wait_for(state="hidden")
    return {"scrolling": scrolling, "streaming": streaming}


def main() -> None:
    os.environ["PALISADE"] = str(Path(sys.argv[1]).resolve())
    model = Model()
    with tempfile.TemporaryDirectory() as base, chromium() as browser:
        palisade = Palisade(Path(base).resolve())
        configure(palisade, f'provider = "openai-compatible"\nmodel = "scripted"\nbase_url = "{model.origin}"\ncontext_tokens = 10000000')
        sessions = {size: long_session(palisade, size) for size in (SHORT, LONG)}
        model.answer = lambda _: [part for count in range(2000) for part in ("Streamed **words**" + (". " if count % 20 else ".\n\n"), Pace())]
        results: dict[tuple[str, int], list[tuple[list[float], float]]] = {}
        with Served(palisade) as server, Console(browser.new_context(), server) as console:
            console.log_in()
            for size, session in list(sessions.items()) * ROUNDS:
                for name, result in visit(console, session).items():
                    results.setdefault((name, size), []).append(result)
    model.close()
    for name in ("scrolling", "streaming"):
        figures = []
        for size in (SHORT, LONG):
            times = [time for found, _ in results[name, size] for time in found]
            figures.append((median(times), quantiles(times, n=20)[-1], median(work for _, work in results[name, size])))
        for label, short, long in zip(("median frame", "95th percentile", "work for each frame"), *figures, strict=True):
            print(f"{name}, {label}: {short:.1f} ms at {SHORT}, {long:.1f} ms at {LONG}, ratio {long / short:.2f}")


if __name__ == "__main__":
    main()
