"""The limits of `palisade connect`, of secrets, and of what connectors share: at the edge, one past it, and at ten times."""

import json
import socket
import threading

import pytest
from harness.standin import Reply, StandIn

KIB, MIB = 2**10, 2**20
KEY = "n8n-dummy-key-value"
LONG = f'"{"x" * 1021}",'


def sizes(edge):
    return pytest.mark.parametrize(("size", "fits"), [(edge, True), (edge + 1, False), (edge * 10, False)])


def put(palisade, name, text, size=0):
    (palisade.base / name).write_text(text.ljust(size))
    return palisade.base / name


@pytest.fixture
def server():
    server = StandIn(None).on("GET", "/api/v1/workflows", {"data": []})
    yield server
    server.close()


@pytest.fixture
def n8n(palisade, server):
    palisade.connect("n8n", address=server.origin, secrets=[KEY])
    return server


def check(ran, fits, refusal):
    assert ran.status == 0 if fits else ran.status != 0 and refusal in ran.text, ran.text[:500]


@sizes(2 * KIB)
def test_bytes_of_an_answer(palisade, server, size, fits):
    ran = palisade.attempt("n8n", "--no-check", address=f"{server.origin}/".ljust(size, "x"), secrets=[KEY])
    check(ran, fits, "must be one line of up to 2048 bytes")


@sizes(MIB)
def test_bytes_of_a_secret_that_is_piped_or_in_a_file(palisade, server, size, fits):
    words = ["connect", "n8n", "--set", f"address={server.origin}"]
    check(palisade.run(*words, stdin=KEY.ljust(size)), fits, "larger than 1 MiB")
    check(palisade.run(*words, "--secret", f"key=file:{put(palisade, 'key', KEY, size)}"), fits, "larger than 1 MiB")


@sizes(16 * KIB)
def test_bytes_that_a_program_prints_for_a_secret(palisade, server, size, fits):
    ran = palisade.attempt("n8n", "--secret", f"key=command:cat {put(palisade, 'key', KEY, size)}", address=server.origin)
    check(ran, fits, "it must print a value of up to 16384 bytes")


def kubeconfig(user):
    return json.dumps({
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": {"server": "https://127.0.0.1:1"}}],
        "users": [{"name": "a", "user": user}],
    })


@sizes(8 * MIB)
def test_bytes_of_a_file_that_is_imported(palisade, size, fits):
    file = put(palisade, "kubeconfig", kubeconfig({"token": KEY}), size)
    check(palisade.attempt("kubernetes", "--no-check", kubeconfig=file), fits, "larger than 8 MiB")
    profile = f"[default]\nregion = eu-west-1\naws_access_key_id = ID\naws_secret_access_key = {KEY}\n"
    palisade.environment["AWS_CONFIG_FILE"] = str(put(palisade, "config", profile, size))
    check(palisade.attempt("aws", "--no-check"), fits, "larger than 8 MiB")


@pytest.mark.parametrize(("count", "fits"), [(9000, True), (20_000, False)])
def test_entries_of_a_kubeconfig(palisade, count, fits):
    config = json.loads(kubeconfig({"token": KEY}))
    for number in range(count):
        config["contexts"].append({"name": f"c{number}", "context": {"cluster": f"c{number}", "user": f"c{number}"}})
        config["clusters"].append({"name": f"c{number}", "cluster": {"server": f"https://c{number}.invalid"}})
        config["users"].append({"name": f"c{number}", "user": {"token": KEY}})
    file = put(palisade, "kubeconfig", json.dumps(config))
    check(palisade.attempt("kubernetes", "--no-check", kubeconfig=file), fits, "has too many entries")


@sizes(64 * KIB)
def test_bytes_of_a_token_file(palisade, server, size, fits):
    config = kubeconfig({"tokenFile": str(put(palisade, "token", KEY, size))})
    # It has no TLS, so the request ends just after the token is read.
    file = put(palisade, "kubeconfig", config.replace("127.0.0.1:1", f"127.0.0.1:{server.server.server_port}"))
    assert ("larger than 64 KiB" in palisade.attempt("kubernetes", kubeconfig=file).text) != fits


@pytest.mark.parametrize("limit", [200, 201, 2000])
def test_items_of_a_list(palisade, n8n, limit):
    n8n.on("GET", "/api/v1/workflows", {"data": [{"id": "w"}] * 100, "nextCursor": "next"})
    assert palisade.call("n8n.workflows", limit=limit).endswith("[These are the first 200, and there are more workflows.]")


def test_pages_of_a_list_that_has_no_end(palisade, n8n):
    n8n.on("GET", "/api/v1/workflows", {"data": [{"id": "w"}], "nextCursor": "next"}).exchanges.clear()
    assert palisade.call("n8n.workflows", limit=200).endswith("[These are the first 25, and there are more workflows.]")
    assert len(n8n.exchanges) == 25


@sizes(24_000)
def test_bytes_that_a_general_request_shows(palisade, n8n, size, fits):
    n8n.on("GET", "/api/v1/tags", "x" * size)
    text = palisade.call("n8n.request", path="/tags")
    assert text.count("x" * 24_000) == 1 and (f"[{size - 24_000} more bytes are cut.]" in text) != fits


@pytest.mark.parametrize(
    ("size", "item", "words"),
    [
        (32 * MIB, LONG, "These are the first 20"),
        (32 * MIB, '{"id":"abcdef"},', "more than its 256 MiB of memory"),
        (32 * MIB + 1, LONG, "at most 32 MiB"),
        (320 * MIB, LONG, "at most 32 MiB"),
    ],
    ids=["edge", "many items", "past", "ten times"],
)
def test_bytes_of_a_reply(palisade, n8n, size, item, words):
    body = ('{"data":[' + item * (32 * MIB // len(item) - 2) + "1]}").encode().ljust(size)
    n8n.on("GET", "/api/v1/workflows", Reply(body, headers={"content-type": "application/json"}))
    text = palisade.run("tool", "call", "n8n.workflows", "{}").text
    assert words in text, text[:500]


@pytest.mark.parametrize("status", [400, 401, 500])
def test_bytes_of_a_refusal(palisade, n8n, status):
    n8n.on("GET", "/api/v1/workflows", Reply({"message": "x" * MIB}, status))
    assert len(palisade.fail("n8n.workflows").text) < 1200


@pytest.mark.parametrize(
    ("start", "piece", "words"),
    [(b"+", b"x", "32 MiB"), (b"", b"*1\r\n", "its answer is not Redis's"), (b"$999999999999\r\n", b"x", ""), (b"*999999999999\r\n", b":1\r\n", "")],
    ids=["line", "depth", "string", "list"],
)
def test_a_reply_on_a_socket_that_has_no_end(palisade, start, piece, words):
    def serve():
        with listener.accept()[0] as peer, pytest.raises(OSError):
            peer.recv(KIB)
            peer.sendall(start)
            while True:
                peer.sendall(piece * 64 * KIB)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        palisade.connect("redis", "--no-check", address=f"127.0.0.1:{listener.getsockname()[1]}")
        threading.Thread(target=serve, daemon=True).start()
        text = palisade.run("tool", "call", "redis.get", '{"key": "a"}').text
    assert words in text and len(text) < 30_000, text[:500]
