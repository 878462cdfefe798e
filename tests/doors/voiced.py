"""Speech that is synthesised for the tests, and openai/whisper-tiny to hear it."""

import contextlib
import functools
import http.server
import re
import shutil
import subprocess
import threading
from pathlib import Path

from harness import installed

WHISPER = installed("whisper", "doors")
SENTENCE = "Please add a test for the new function."


def words(text):
    return re.findall(r"\w+", text.lower())


def speak(path, text=SENTENCE):
    subprocess.run(["flite", "-voice", "rms", "-t", text, "-o", path], check=True)
    return path


def ffmpeg(*arguments):
    """What it writes to `-`. On a pipe it cannot go back to fill in lengths, and nor can a browser."""
    return subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout


def noise(source, seconds):
    return ffmpeg("-f", "lavfi", "-i", source, "-t", seconds, "-f", "wav", "-")


def processes(palisade, word):
    """The ids of this test's processes that have the word in their command line."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if word.encode() in (folder / "cmdline").read_bytes().split(b"\0") and bytes(palisade.base) in (folder / "environ").read_bytes():
                found.append(int(folder.name))
    return found


def workers(palisade):
    return processes(palisade, "--speech-worker")


class Files(http.server.BaseHTTPRequestHandler):
    def __init__(self, models, asked, *arguments):
        self.models, self.asked = models, asked
        super().__init__(*arguments)

    def do_GET(self):
        self.asked.append(self.path)
        name, _, file = self.path[1:].partition("/resolve/main/")
        if name not in self.models:
            return self.send_error(401)
        if not (self.models[name] / file).is_file():
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str((self.models[name] / file).stat().st_size))
        self.end_headers()
        with (self.models[name] / file).open("rb") as content:
            shutil.copyfileobj(content, self.wfile)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def hub(palisade, models):
    """A mirror with these folders, by name. Gives the paths that it is asked for."""
    asked = []
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, models, asked)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        palisade.environment["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        try:
            yield asked
        finally:
            server.shutdown()
