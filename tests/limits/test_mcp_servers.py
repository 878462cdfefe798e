"""The limits on what an MCP server can send."""

import json

import pytest
from edges import KIB, MIB, edges

# Its argument is an expression for the tools on page `n`, and then whether there is another page.
SERVER = """
import json, sys
tool = lambda name, pad=0: {"name": f"t{name}", "description": "a" * pad, "inputSchema": {}}
for request in map(json.loads, sys.stdin):
    method, params = request["method"], request.get("params", {})
    if method == "initialize":
        result = {"capabilities": {"tools": {}}, "protocolVersion": "2025-06-18", "serverInfo": {"name": "a", "version": "1"}}
    elif method == "tools/list":
        n = int(params.get("cursor", 1))
        tools, more = eval(sys.argv[1])
        result = {"tools": tools, "nextCursor": str(n + 1) if more else None}
    elif method == "tools/call":
        result = {"content": [{"type": "text", "text": "a" * params["arguments"]["size"]}]}
    else:
        continue
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}, separators=(",", ":")), flush=True)
"""
BARE_TOOL = len('{"name":"t1","description":"","inputSchema":{}}')


def listed(palisade, pages):
    """Returns how many of a server's tools are offered, and what is said of the others."""
    (palisade.home / "mcp.json").write_text(json.dumps({"a": {"command": "python3", "args": ["-c", SERVER, pages]}}))
    found = json.loads(palisade.done("mcp", "inspect", "a", "--json"))
    return len(found["tools"]), "\n".join(found["left_out"])


@edges(100)
def test_a_servers_list_has_a_hundred_pages(palisade, size, fits):
    count, left_out = listed(palisade, f"[tool(n)], n < {size}")
    assert (count, "longer than is read" in left_out) == (100, not fits)


@pytest.mark.parametrize("size", [1000, 1001, 10_000])
def test_a_server_has_a_thousand_tools(palisade, size):
    count, left_out = listed(palisade, f"[tool(i) for i in range({size})], False")
    assert (count, "the list is full" in left_out) == (1000, size > 1000)
    assert len(left_out) < 64 * KIB


@edges(64 * KIB)
def test_a_servers_tool_has_64_kibibytes(palisade, size, fits):
    count, left_out = listed(palisade, f"[tool(1, {size - BARE_TOOL})], False")
    assert (count, "more than 64 KiB" in left_out) == (fits, not fits)


@pytest.mark.parametrize(("size", "fits"), [(16 * MIB - 100, True), (16 * MIB, False), (160 * MIB, False)])
def test_a_servers_message_has_16_mebibytes(palisade, size, fits):
    listed(palisade, "[tool(1)], False")
    ran = palisade.run("tool", "call", "mcp.a.t1", json.dumps({"size": size}))
    assert (ran.status, "more than 16 MiB" in ran.text) == (0 if fits else 4, not fits), ran.text[-300:]
