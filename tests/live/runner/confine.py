"""Confines an agent that has no sandbox. It has a loopback of its own, where one port is relayed to the model's server."""

import contextlib
import ipaddress
import json
import socket
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from . import process

UNSHARE = ["unshare", "--map-root-user", "--mount", "--net", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc"]


@dataclass(frozen=True)
class Cell:
    base_url: str
    writable: list[Path]
    readable: list[Path]
    hidden: list[Path]

    @property
    def server(self) -> tuple[str, int]:
        url = urlsplit(self.base_url)
        return url.hostname or "", url.port or (443 if url.scheme == "https" else 80)

    @property
    def inner_url(self) -> str:
        """The server as the agent reaches it. A name can be pointed at the relay, but an address cannot."""
        host, port = self.server
        try:
            ipaddress.ip_address(host)
        except ValueError:
            return self.base_url
        return urlsplit(self.base_url)._replace(netloc=f"127.0.0.1:{port}").geturl()

    def run(self, command: list[str], folder: Path, env: dict[str, str], log: Path, limit_s: float) -> int | None:
        ours, theirs = socket.socketpair()
        folders = {"writable": self.writable, "readable": self.readable, "hidden": self.hidden}
        plan = json.dumps({**folders, "host": self.server[0], "port": self.server[1], "channel": theirs.fileno()}, default=str)
        listeners: list[socket.socket] = []
        threading.Thread(target=self.relay, args=[ours, listeners], daemon=True).start()
        first = [sys.executable, "-I", str(Path(__file__).with_name("cell.py")), plan]
        try:
            return process.run([*UNSHARE, *first, *command], folder, env, log, limit_s, [theirs.fileno()])
        finally:
            theirs.close()
            for listener in listeners:
                listener.shutdown(socket.SHUT_RDWR)

    def relay(self, channel: socket.socket, listeners: list[socket.socket]) -> None:
        with channel:
            listeners += [socket.socket(fileno=descriptor) for descriptor in socket.recv_fds(channel, 1, 1)[1]]
        # `accept` fails when the run is over.
        with contextlib.suppress(OSError):
            while listeners:
                threading.Thread(target=self.connect, args=[listeners[0].accept()[0]], daemon=True).start()

    def connect(self, client: socket.socket) -> None:
        # The agent sees its connection close, and reports that.
        with client, contextlib.suppress(OSError), socket.create_connection(self.server) as server:
            back = threading.Thread(target=pour, args=[server, client], daemon=True)
            back.start()
            pour(client, server)
            back.join()


def pour(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
