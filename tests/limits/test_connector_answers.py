"""The limits that single connectors set on what they show and send, and that of a plugin's connection."""

import contextlib
import json
import socket
import threading

import pytest
from edges import KIB, MIB, edges
from harness.standin import StandIn

KEY = "a-dummy-key-value"
HEADING = "Create the Google Doc a in My Drive\n\n"


@pytest.fixture
def server():
    server = StandIn(None)
    yield server
    server.close()


def said(palisade, tool, **arguments):
    return palisade.run("tool", "call", tool, "-", stdin=json.dumps(arguments)).text


def jira(palisade, server, description, comment):
    palisade.connect("jira", "--no-check", "--login", "datacenter", address=server.origin, secrets=[KEY])
    server.on("GET", "/rest/api/2/issue/A-1", {"key": "A-1", "fields": {"description": description}})
    server.on("GET", "/rest/api/2/issue/A-1/comment", {"comments": [{"body": comment}], "total": 1})
    return palisade.call("jira.issue", id="A-1")


def linear(palisade, server, description, comment):
    palisade.connect("linear", "--no-check", address=server.origin, secrets=[KEY])
    server.on("POST", "/graphql", {"data": {"issue": {"description": description, "comments": {"nodes": [{"body": comment}]}}}})
    return palisade.call("linear.issue", id="A-1")


@pytest.mark.parametrize("tracker", [jira, linear])
@pytest.mark.parametrize(("description", "comment"), [(16_000, 4000), (16_001, 4001), (160_000, 40_000)])
def test_an_issue_shows_so_much_of_its_description_and_of_a_comment(palisade, server, tracker, description, comment):
    lines = tracker(palisade, server, "x" * description, "y" * comment).splitlines()
    assert {"x" * 16_000, "y" * 4000} <= set(lines)
    assert [line for line in lines if "are cut" in line] == [f"[{more} more bytes are cut.]" for more in (description - 16_000, comment - 4000) if more]


@edges(10 * MIB)
def test_drive_reads_a_file_of_10_mebibytes_24_000_bytes_at_a_time(palisade, server, size, fits):
    palisade.connect("drive", "--no-check", "--login", "token", address=server.origin, secrets=[KEY])
    server.on("GET", "/drive/v3/files/a", {"id": "a", "mimeType": "text/plain", "size": str(size)}, lambda _: "x" * size)
    text = palisade.call("drive.read", id="a")
    assert text.endswith(f"\n{'x' * 24_000}\n[It has {size} bytes. Go on with the offset 24000.]" if fits else "larger than 10 MiB, and so is not read.")


@edges(20)
def test_a_web_search_has_20_results_with_500_bytes_of_each(palisade, server, size, fits):
    palisade.connect("websearch", "--no-check", "--login", "searxng", address=server.origin)
    server.on("GET", "/search", {"results": [{"url": f"https://a.test/{number}", "content": "x" * (25 * size)} for number in range(size)]})
    text = palisade.call("websearch.search", query="a", limit=size)
    assert (text.count("https://a.test/"), text.count("x" * 500), "x" * 501 in text, text.count("x…")) == (20, 20, False, 0 if fits else 20), text[:700]


def aws(palisade, server):
    palisade.connect("aws", "--no-check", "--login", "key", "--writes", "allow", region="eu-west-1", address=server.origin, secrets=[f"ID:{KEY}"])
    server.on("GET", "/", "<r/>")


def google(name):
    def connect(palisade, server):
        palisade.connect(name, "--no-check", "--login", "token", "--writes", "allow", address=server.origin, secrets=[KEY])
        server.on("POST", "/calendar/v3/freeBusy", {}).on("POST", "/upload/drive/v3/files", {"id": "a"})

    return connect


@pytest.mark.parametrize(
    ("connect", "tool", "most", "arguments", "refusal"),
    [
        (aws, "aws.power", 20, lambda count: {"action": "stop", "ids": [f"i-{number}" for number in range(count)]}, "Give 1 to 20 ids"),
        (google("calendar"), "calendar.free", 49, lambda count: {"people": [f"{number}@a.test" for number in range(count)], "zone": "UTC"}, "at most 49 people"),
        (google("drive"), "drive.create", 16 * KIB, lambda size: {"name": "a", "content": "x" * (size - len(HEADING))}, "in at most 16384 bytes"),
    ],
    ids=["instances", "people", "a change"],
)
def test_a_call_past_its_limit_sends_nothing(palisade, server, connect, tool, most, arguments, refusal):
    connect(palisade, server)
    for count in (10 * most, most + 1, most):
        assert (refusal in said(palisade, tool, **arguments(count)), bool(server.requests())) == (count > most, count == most)


@contextlib.contextmanager
def redis(palisade, answer):
    """Serves one connection. `answer` gets each command's words, and how many bytes have gone both ways."""

    def serve():
        with listener.accept()[0] as peer, contextlib.suppress(ConnectionError):
            carried = 0
            while command := peer.recv(MIB):
                carried += len(command)
                peer.sendall(reply := answer(command.split(b"\r\n")[2::2], carried))
                carried += len(reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        palisade.connect("redis", "--no-check", address=f"127.0.0.1:{listener.getsockname()[1]}")
        threading.Thread(target=serve, daemon=True).start()
        yield


@pytest.mark.parametrize(
    ("items", "shown"),
    [
        (["x"] * 1000, "x\n" * 1000 + "[1000 rows]"),
        (["x"] * 1001, "x\n" * 1000 + "[The first 1000 rows; there are more.]"),
        (["x"] * 10_000, "x\n" * 1000 + "[The first 1000 rows; there are more.]"),
        (["x" * 1000, "x" * 1001, "x" * 10_000], "".join(f"{'x' * 1000}{more}\n" for more in ("", "[1 more bytes]", "[9000 more bytes]")) + "[3 rows]"),
        (["x" * 999] * 40, ("x" * 999 + "\n") * 40 + "[40 rows]"),
        (["x" * 999] * 41, ("x" * 999 + "\n") * 40 + "[The first 40 rows; there are more.]"),
        (["x" * 999] * 400, ("x" * 999 + "\n") * 40 + "[The first 40 rows; there are more.]"),
    ],
    ids=["rows", "a row more", "tenfold rows", "cells", "bytes", "bytes past", "tenfold bytes"],
)
def test_the_table_that_databases_share(palisade, items, shown):
    listed = f"*{len(items)}\r\n" + "".join(f"+{item}\r\n" for item in items)
    replies = {b"TYPE": "+list\r\n", b"TTL": ":-1\r\n", b"LLEN": f":{len(items)}\r\n", b"LRANGE": listed}
    with redis(palisade, lambda words, _: replies[words[0]].encode()):
        assert palisade.call("redis.get", key="a", limit=len(items)).endswith(f"\nitem\n{shown}")


@edges(256 * MIB)
def test_a_connection_carries_256_mebibytes(palisade, size, fits):
    def answer(_, carried):
        """A step of a scan that finds nothing, with padding."""
        is_last = size - carried < 7 * MIB
        frame = b"*3\r\n+%d\r\n*0\r\n$%07d\r\n%b\r\n"
        length = size - carried - len(frame % (0, 0, b"")) if is_last else 6 * MIB
        return frame % (not is_last, length, bytes(length))

    with redis(palisade, answer):
        assert ("[0 rows]" if fits else "A connection carries at most 256 MiB") in said(palisade, "redis.scan")
