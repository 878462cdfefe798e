"""Many sessions on one server."""

import socket
from concurrent.futures import ThreadPoolExecutor

from scripted import call, until
from served import Served, fields

SESSIONS = 50
# More than the sockets between a client and the server can hold.
FLOOD = ["x" * (64 << 10)] * 96


def test_fifty_sessions_overlap_and_complete_while_a_client_has_stopped_reading(palisade, model):
    gate = model.gate()

    def answer(asked):
        name = asked.texts("user")[0]
        if name == "flood":
            return FLOOD
        return [f"Read {asked.results[0].split()[-1]}."] if asked.results else [gate, call("read", path=name)]

    model.answer = answer
    names = [f"file{number}" for number in range(SESSIONS)]
    for name in names:
        palisade.write(name, f"{name}-content\n")
    with Served(palisade) as server, socket.socket() as stalled, ThreadPoolExecutor(SESSIONS) as pool:
        owner, flooded = server.owner, server.owner.session()
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.connect(("127.0.0.1", server.port))
        head = f"GET /api/sessions/{flooded}/events HTTP/1.0\r\nHost: 127.0.0.1:{server.port}\r\nAuthorization: Bearer {server.token}\r\n\r\n"
        stalled.sendall(head.encode())
        assert "".join(fields(owner.turn(flooded, "flood"), "text", "text")) == "".join(FLOOD)

        turns = [pool.submit(lambda name: owner.turn(owner.session(), name), name) for name in names]
        try:
            until(lambda: len(model.asked) == 1 + SESSIONS or [turn.result() for turn in turns if turn.done()])
            assert sorted(row["state"] for row in owner.get("/api/sessions")) == ["idle"] + ["running"] * SESSIONS
        finally:
            gate.set()
        for name, turn in zip(names, turns, strict=True):
            events = turn.result()
            assert (fields(events, "reply", "text")[-1], events[-1]["outcome"]) == (f"Read {name}-content.", "done")
            assert [event["seq"] for event in events] == list(range(events[0]["seq"], events[-1]["seq"] + 1))

        # It has lost nothing.
        ids = []
        for line in stalled.makefile("rb"):
            ids += [int(line[4:])] if line.startswith(b"id: ") else []
            if b'"prompt_ended"' in line:
                break
        assert ids == list(range(1, owner.history(flooded)[-1]["seq"] + 1))
