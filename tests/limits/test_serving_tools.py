"""The limits of `palisade mcp serve`, and of registering it with a client."""

import json
import subprocess

from edges import MIB, edges
from scripted import PATIENCE_S


def message(method, **fields):
    return json.dumps({"jsonrpc": "2.0", "method": method, **fields})


@edges(24 * MIB)
def test_a_message_on_stdio_has_24_mebibytes(palisade, size, fits):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "large", "version": "1"}}
    lines = [message("initialize", id=1, params=hello), message("notifications/initialized")]
    # The line's end counts.
    lines += [message("ping", id=2).ljust(size - 1), message("ping", id=3)]
    command = [palisade.binary, "mcp", "serve"]
    text = "\n".join(lines) + "\n"
    ran = subprocess.run(command, cwd=palisade.root, env=palisade.environment, input=text, capture_output=True, text=True, timeout=PATIENCE_S, check=False)
    answered = {answer["id"] for answer in map(json.loads, ran.stdout.splitlines()) if "result" in answer}
    assert answered == ({1, 2, 3} if fits else {1, 3}), (ran.returncode, ran.stdout[-300:], ran.stderr)


@edges(64 * MIB)
def test_a_clients_file_has_64_mebibytes(palisade, size, fits):
    file = palisade.base / "home/.claude.json"
    with file.open("w") as settings:
        settings.write('{"history": "'.ljust(64 * MIB - 2, "x") + '"}')
        settings.truncate(size)
    ran = palisade.run("mcp", "setup", "claude")
    assert (file.stat().st_size > size, "larger than 64 MiB" in ran.stderr) == (fits, not fits), ran.text[:500]
