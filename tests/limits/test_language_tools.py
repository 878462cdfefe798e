"""The limits of the `lsp` and `debug` tools."""

from pathlib import Path

import pytest

PLACE = {"path": "a.toy", "line": 1, "symbol": "a"}
LAUNCH = ("debug.launch", {"program": "a.toy"})


def use_peer(palisade, count):
    palisade.write("peer.py", Path(__file__).with_name("framed_peer.py").read_text())
    palisade.write("a.toy", "a\n" * 1000)
    peer = f'command = "python3 peer.py {count}"\nextensions = ["toy"]\n'
    (palisade.home / "config.toml").write_text(f"[language_servers.toy]\n{peer}[debug_adapters.toy]\n{peer}")


@pytest.mark.parametrize(
    ("steps", "limit", "remark"),
    [
        ([("lsp.diagnostics", {"path": "a.toy"})], 50, " more"),
        ([("lsp.diagnostics", {"path": "a.toy"})], 300, "too many to follow"),
        ([("lsp.references", PLACE)], 100, "[The first 100 of"),
        ([("lsp.hover", PLACE)], 4000, "[The rest is left out.]"),
        ([LAUNCH], 30, "and offset 30.]"),
        ([LAUNCH, ("debug.variables", {})], 100, "and offset 100.]"),
        ([LAUNCH, ("debug.stack", {})], 50, "[The innermost 50 frames.]"),
    ],
)
def test_a_long_answer_is_cut_and_says_so(palisade, steps, limit, remark):
    for count in (limit, limit + 1, limit * 10):
        use_peer(palisade, min(count, 5000) if limit == 4000 else count)
        results, _, events = palisade.session(*steps)
        assert {event["outcome"] for event in events if event["type"] == "tool_finished"} == {"ok"}, results
        assert (remark in results[-1]) == (count > limit), results[-1]


@pytest.mark.parametrize(
    ("tool", "limit", "arguments", "refusal"),
    [
        ("breakpoints", 100, lambda count: {"set": [{"path": "a.toy", "line": n + 1} for n in range(count)]}, "can be 100"),
        ("evaluate", 16 << 10, lambda size: {"expression": "a" * size}, "1 to 16384 bytes"),
        ("state", 3600, lambda seconds: {"wait_s": seconds}, "at most 3600"),
    ],
)
def test_a_debugger_s_argument_past_its_limit_is_refused(palisade, tool, limit, arguments, refusal):
    use_peer(palisade, 1)
    results, *_ = palisade.session(LAUNCH, *((f"debug.{tool}", arguments(n)) for n in (limit, limit + 1, limit * 10)))
    assert [refusal in result for result in results[1:]] == [False, True, True], results


def test_a_server_is_given_a_file_of_at_most_1_mib(palisade):
    use_peer(palisade, 0)
    palisade.write("a.toy", "a" * (1 << 20))
    assert "no errors" in palisade.call("lsp.diagnostics", path="a.toy")
    for size in ((1 << 20) + 1, 10 << 20):
        palisade.write("a.toy", "a" * size)
        assert "larger than 1 MiB" in palisade.fail("lsp.diagnostics", path="a.toy").text
