"""Real servers on loopback, and certificates for them."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

# Most servers refuse to run as root.
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def give(path):
    """To the user that servers run as."""
    if NOBODY:
        for one in [path, *path.rglob("*")]:
            os.chown(one, NOBODY["user"], NOBODY["group"])


@contextlib.contextmanager
def folder():
    """A server's own, with ca.crt, and server and client certificates: NAME.crt, NAME.key, and both in NAME.pem."""
    path = Path(tempfile.mkdtemp(prefix="palisade-server-"))
    new = "openssl req -x509 -nodes -days 2 -newkey"
    # Only one is RSA, whose keys are slow to make.
    curve = "ec -pkeyopt ec_paramgen_curve:P-256"
    leaf = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost,IP:127.0.0.1"
    script = f"{new} {curve} -subj /CN=ca -keyout ca.key -out ca.crt"
    for name, key in [("server", curve), ("client", "rsa:2048")]:
        script += f" && {new} {key} -subj /CN={name} -keyout {name}.key -out {name}.crt {leaf} && cat {name}.crt {name}.key >{name}.pem"
    subprocess.run(["sh", "-c", script], cwd=path, check=True, capture_output=True)
    path.chmod(0o755)
    give(path)
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(command, place, is_ready, user=NOBODY, seconds=120, gently=False, **options):
    """Starts a server in a folder and waits for it. It is killed with all that it has started.

    With `gently` it is asked to end first, as one must be whose children leave its process group.
    """
    log = place / f"{Path(command[0]).name}.out"
    with log.open("w") as output:
        words = list(map(str, command))
        server = subprocess.Popen(
            words, cwd=place, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True, **user, **options
        )
    try:
        deadline = time.monotonic() + seconds
        while not is_ready():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-4000:]
            time.sleep(0.05)
        yield server
    finally:
        for ending in [signal.SIGTERM] * gently + [signal.SIGKILL]:
            with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(server.pid, ending)
                server.wait(5)
