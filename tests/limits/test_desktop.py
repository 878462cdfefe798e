"""The limits on one gesture."""

import pytest
from desk import Desk, turn_on


@pytest.mark.parametrize(
    ("tool", "limit", "arguments", "refusal"),
    [
        ("click", 3, lambda count: {"x": 1, "y": 1, "count": count}, "1 to 3 clicks"),
        ("scroll", 100, lambda count: {"x": 1, "y": 1, "down": count}, "1 to 100 notches"),
        ("press", 32, lambda count: {"keys": "a " * count}, "1 to 32 keys"),
        ("move", 799, lambda x: {"x": x, "y": 1}, "off the screen"),
        ("type", 2000, lambda count: {"text": "a" * count}, "1 to 2000 characters"),
    ],
)
def test_a_gesture_past_its_limit_is_refused(palisade, tmp_path, tool, limit, arguments, refusal):
    with Desk(tmp_path, "800x600x24") as desk:
        turn_on(palisade, desk, "control")
        page = desk.terminal(place="+0+0")
        desk.point(1, 1)
        for measure in (limit + 1, limit * 10):
            assert refusal in palisade.fail(f"desktop.{tool}", **arguments(measure)).text
        palisade.call(f"desktop.{tool}", **arguments(limit))
        page.shows("a" * limit if tool in ("press", "type") else "")
