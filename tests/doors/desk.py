"""An Xvfb of the test's own, with real windows that write down what they receive."""

import ctypes
import json
import os
import re
import struct
import subprocess
import zlib

from fixtures import configure
from scripted import PATIENCE_S, until

RED, BLUE, BLACK = (255, 0, 0), (0, 0, 255), (0, 0, 0)
EVENT = re.compile(r"(Key|Button)(Press|Release) event.*?root:\((\d+),(\d+)\).*?state (0x\w+), (?:button (\d+)|keycode \d+ \(keysym \w+, (\w+))", re.DOTALL)


class Picture:
    """A PNG of 8-bit RGB, whose rows are each the difference from the one above."""

    def __init__(self, data):
        assert data[:8] == b"\x89PNG\r\n\x1a\n" and data[24:26] == b"\x08\x02"
        self.size, at, packed = struct.unpack(">II", data[16:24]), 8, b""
        while at < len(data):
            length, kind = struct.unpack(">I4s", data[at : at + 8])
            packed += data[at + 8 : at + 8 + length] * (kind == b"IDAT")
            at += length + 12
        self.rows, self.stride = zlib.decompress(packed), 1 + 3 * self.size[0]
        assert self.rows[:: self.stride] == b"\x02" * self.size[1]

    def at(self, x, y):
        return tuple(sum(self.rows[1 + 3 * x + channel :: self.stride][: y + 1]) % 256 for channel in range(3))


class Window:
    def __init__(self, desk, name, *command):
        self.desk, self.file = desk, desk.folder / name
        with self.file.open("w") as output:
            self.process = desk.start(*command, stdout=output)
        self.id = until(lambda: desk.run("xdotool", "search", "--onlyvisible", "--name", f"^{name}$", check=False).strip(), name)

    def text(self):
        return self.file.read_bytes().decode(errors="replace")

    def shows(self, text):
        """Waits for as much as this, which must be all that has been typed."""
        until(lambda: len(self.text()) >= len(text), f"typing {text!r}")
        assert self.text() == text

    def events(self, count):
        """xev's: `+` for down or `-` for up, then a key's name and its modifiers' mask, or a button and its place."""

        def seen():
            found = (EVENT.match(block) for block in self.text().split("\n\n"))
            events = [match.groups() for match in found if match]
            return [f"{'-+'[way == 'Press']}" + (f"{key}/{int(mask, 16)}" if key else f"{button}@{x},{y}") for _, way, x, y, mask, button, key in events]

        until(lambda: len(seen()) >= count, f"{count} events")
        return seen()


class Desk:
    def __init__(self, folder, screen, *flags):
        self.folder, self.processes = folder, []
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LC_ALL": "C.UTF-8"}
        server = self.start("Xvfb", "-displayfd", 1, "-noreset", "-nolisten", "tcp", "-screen", 0, screen, *flags, stdout=subprocess.PIPE)
        with server.stdout:
            self.name = self.environment["DISPLAY"] = f":{int(server.stdout.readline())}"

    def start(self, *command, stdout=subprocess.DEVNULL):
        self.processes.append(subprocess.Popen(list(map(str, command)), env=self.environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def run(self, *command, check=True):
        return subprocess.run(list(map(str, command)), env=self.environment, capture_output=True, text=True, check=check).stdout

    def terminal(self, name="page", place="+100+100", colour="#ff0000", script="cat"):
        """An xterm of 240 by 130 pixels."""
        file = self.folder / name
        script = f"stty -icanon -echo; touch {file}.ready; {script} >>{file}"
        looks = ["-fn", "fixed", "-geometry", f"40x10{place}", "-b", 0, "-bw", 0, "-bg", colour]
        window = Window(self, name, "xterm", "-T", name, "-class", name.title(), *looks, "-e", "sh", "-c", script)
        until(file.with_suffix(".ready").exists, "the terminal's start")
        return window

    def recorder(self, geometry="300x200+400+300"):
        return Window(self, "events", "stdbuf", "-oL", "xev", "-name", "events", "-geometry", geometry, "-event", "button", "-event", "keyboard")

    def point(self, x, y):
        self.run("xdotool", "mousemove", x, y)

    def pointer(self):
        return tuple(map(int, re.match(r"x:(\d+) y:(\d+)", self.run("xdotool", "getmouselocation")).groups()))

    def locks(self, wanted=None):
        """Which layout is on, and the mask of the locked modifiers. xdotool would undo a change of layout."""
        xlib, state, keyboard = ctypes.CDLL("libX11.so.6"), ctypes.create_string_buffer(32), 0x100
        xlib.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(xlib.XOpenDisplay(self.name.encode()))
        assert display
        if wanted:
            xlib.XkbLockGroup(display, keyboard, wanted[0])
            xlib.XkbLockModifiers(display, keyboard, 0xFF, wanted[1])
        xlib.XkbGetState(display, keyboard, state)
        xlib.XCloseDisplay(display)
        return state.raw[1], state.raw[9]

    def keymap(self):
        """What each key gives."""
        return re.findall(r"\[ +\w[^]]*\]", self.run("xkbcomp", self.name, "-").split("xkb_symbols")[1].split("xkb_geometry")[0])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self.processes):
            process.terminate()
            process.wait(PATIENCE_S)


def turn_on(palisade, desk, unasked="nothing"):
    configure(palisade, f'[desktop]\nenabled = true\ndisplay = "{desk.name}"\nunasked = "{unasked}"')


def audited(palisade):
    """Each use of the desktop: the action, whether it was allowed, and why."""
    records = map(json.loads, palisade.done("audit", "show", "--json").splitlines())
    return [(record["action"], record["allowed"], record.get("reason")) for record in records if record["tool"].startswith("desk")]
