"""The first process in the namespaces that `confine` makes: sets them up, gives up its powers, and starts the agent."""

import ctypes
import fcntl
import json
import os
import socket
import struct
import sys
from pathlib import Path

MS_BIND, MS_REC = 0x1000, 0x4000
SYS_MOUNT_SETATTR, AT_FDCWD, AT_RECURSIVE, MOUNT_ATTR_RDONLY = 442, -100, 0x8000, 1
PR_CAPBSET_DROP, PR_SET_NO_NEW_PRIVS = 24, 38
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
DEVICES = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"]
# A read-only mount closes neither sockets nor devices, so the places that have those are replaced.
EMPTIED = ["/dev", "/run", "/tmp", "/var/tmp"]

libc = ctypes.CDLL(None, use_errno=True)


def check(result: int, what: str) -> None:
    if result < 0:
        sys.exit(f"cannot confine the agent: {what}: {os.strerror(ctypes.get_errno())}")


def mount(source: str, target: str, kind: bytes | None, flags: int) -> None:
    check(libc.mount(os.fsencode(source), os.fsencode(target), kind, ctypes.c_ulong(flags), None), f"mounting {target}")


def set_read_only(path: str, is_read_only: bool) -> None:
    change = (MOUNT_ATTR_RDONLY, 0) if is_read_only else (0, MOUNT_ATTR_RDONLY)
    attributes, flags = struct.pack("4Q", *change, 0, 0), AT_RECURSIVE if is_read_only else 0
    check(libc.syscall(SYS_MOUNT_SETATTR, AT_FDCWD, os.fsencode(path), flags, attributes, ctypes.c_size_t(len(attributes))), path)


def arrange_files(writable: list[str], readable: list[str], hidden: list[str], host: str) -> None:
    kept = {path: os.open(path, os.O_PATH) for path in DEVICES + readable + writable}
    set_read_only("/", True)
    for path in EMPTIED + hidden:
        if os.path.isdir(path):
            mount("tmpfs", path, b"tmpfs", 0)
    for path, descriptor in kept.items():
        if path in DEVICES:
            Path(path).touch()
        else:
            os.makedirs(path, exist_ok=True)
        mount(f"/proc/self/fd/{descriptor}", path, None, MS_BIND | MS_REC)
        if path in writable:
            set_read_only(path, False)
    os.mkdir("/dev/shm")
    os.symlink("/proc/self/fd", "/dev/fd")
    for number, name in enumerate(["stdin", "stdout", "stderr"]):
        os.symlink(f"fd/{number}", f"/dev/{name}")
    # The server's name leads to the relay, so TLS still runs from end to end.
    Path("/run/hosts").write_text(f"127.0.0.1 localhost {host}\n")
    mount("/run/hosts", "/etc/hosts", None, MS_BIND)


def main() -> None:
    plan, command = json.loads(sys.argv[1]), sys.argv[2:]
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    with socket.socket(fileno=plan["channel"]) as channel, socket.create_server(("127.0.0.1", plan["port"])) as listener:
        socket.send_fds(channel, [b"."], [listener.fileno()])
    folder = os.getcwd()
    arrange_files(plan["writable"], plan["readable"], plan["hidden"], plan["host"])
    os.chdir(folder)
    for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_text()) + 1):
        check(libc.prctl(PR_CAPBSET_DROP, capability, 0, 0, 0), "dropping capabilities")
    check(libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "no_new_privs")
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
