"""The limits of the index, and of the `code` and `context` tools."""

import json

import pytest
from fixtures import configure


def sized(size, head="def f(): pass\n"):
    return (head + "'''" + ("x" * 99 + "\n") * (size // 100 + 1))[: size - 4] + "'''\n"


# Each gives a file of that measure, which is parsed up to the limit and has the flaw beyond it.
FLAWS = {
    "too large": (2 << 20, sized),
    "minified": (300, lambda width: ("x = 1 #" + "x" * (width - 8) + "\n") * 20),
    # The module, the statement, the assignment and the number are four of the 200 levels.
    "nested too deeply": (196, lambda depth: "x = " + "(\n" * depth + "1" + ")" * depth),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_file_past_a_limit_is_named_with_its_flaw(palisade, flaw):
    limit, make = FLAWS[flaw]
    for name, measure in [("edge", limit), ("past", limit + 1), ("tenfold", limit * 10)]:
        palisade.write(f"{name}.py", make(measure))
    summary = json.loads(palisade.done("index", "--json"))
    assert (summary["files"], summary["flaws"]) == (3, {flaw: ["past.py", "tenfold.py"]})


def test_a_generated_file_is_parsed_up_to_256_kib(palisade):
    for size in (256 << 10, (256 << 10) + 1, 2 << 20):
        palisade.write(f"g{size}.py", sized(size, "# @generated\ndef f(): pass\n"))
    summary = json.loads(palisade.done("index", "--json"))
    assert (summary["symbols"], len(summary["flaws"]["generated"])) == (1, 3)


def words(size):
    return ("total " * size)[: size - 1] + "x"


@pytest.mark.parametrize(
    ("tool", "key", "limit", "make", "refusal"),
    [
        ("code.search", "query", 16 << 10, words, "at most 16384 bytes"),
        ("code.symbols", "name", 16 << 10, words, "at most 16384 bytes"),
        ("code.callers", "symbol", 1000, lambda size: "total".ljust(size), "at most 1000 bytes"),
        ("context.pack", "question", 256 << 10, words, "at most 262144 bytes"),
        ("context.pack", "budget", 20_000, int, "from 200 to 20000 tokens"),
    ],
)
def test_an_argument_past_its_limit_is_refused(palisade, tool, key, limit, make, refusal):
    palisade.write("cart.py", "def total(): pass\n")
    others = {"question": "total"} if key == "budget" else {}
    assert palisade.call(tool, **others, **{key: make(limit)})
    for measure in (limit + 1, limit * 10):
        assert refusal in palisade.fail(tool, **others, **{key: make(measure)}).text


@pytest.mark.parametrize(
    ("tool", "arguments", "limit", "row", "remark"),
    [
        ("code.symbols", {"name": "user"}, 200, "function user", "[The best 200."),
        ("code.callers", {"symbol": "total"}, 500, " user", " more (tests: 0"),
        ("code.impact", {"symbol": "total"}, 30, "-> total", " more. code.callers"),
    ],
)
def test_a_long_answer_is_cut_and_says_so(palisade, tool, arguments, limit, row, remark):
    asked = arguments if tool == "code.impact" else {**arguments, "limit": limit * 10}
    for count in (limit, limit + 1, limit * 10):
        palisade.write("a.py", "def total(): pass\n" + "".join(f"def user{n}(): total()\n" for n in range(count)))
        answer = palisade.call(tool, **asked)
        assert (answer.count(row), remark in answer) == (limit, count > limit)


@pytest.mark.parametrize("value", [101, 1000])
def test_a_search_has_at_most_100_results_by_default(palisade, value):
    palisade.write("a.py", "".join(f"def total{n}(): 'total'\n" for n in range(200)))
    configure(palisade, "[index]\nresults = 100")
    assert palisade.call("code.search", query="total").count(" function ") == 100
    config = palisade.home / "config.toml"
    config.write_text(config.read_text().replace("results = 100", f"results = {value}"))
    assert "from 1 to 100" in palisade.run("index").stderr


def test_graphify_s_graph_is_read_up_to_256_mib(palisade):
    palisade.write("a.py", "def total(): pass\n")
    palisade.write("graphify-out/graph.json", "")
    configure(palisade, '[index]\ngraph = "graphify"')
    for size, said in [(256 << 20, "is not a graph"), ((256 << 20) + 1, "at most 256 MiB"), (2560 << 20, "at most 256 MiB")]:
        with (palisade.root / "graphify-out/graph.json").open("w") as graph:
            graph.truncate(size)
        ran = palisade.run("index")
        # The fixture reads each file that is left.
        (palisade.root / "graphify-out/graph.json").unlink()
        assert said in ran.stderr
