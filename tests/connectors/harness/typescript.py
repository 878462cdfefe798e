"""Holds JSON to the TypeScript types of a vendor's SDK. A field that they do not declare is a fault.

    types = Types("slack", api="@slack/web-api")  # From the folder that needs/slack.sh has filled.
    types.faults("api.ChatPostMessageArguments", request.json)
    types.filled("api.ChatPostMessageResponse", {"ts": "1.2"})

A type is any TypeScript expression over the imports, such as `Parameters<api.Client["send"]>[0]`. The compiler starts at
the first question and stays, so make one `Types` for a module.
"""

import atexit
import json
import subprocess
import threading
from pathlib import Path

from . import installed


class Types:
    def __init__(self, need, **imports):
        self.need, self.imports, self.compiler, self.lock = need, imports, None, threading.Lock()

    def ask(self, **question):
        with self.lock:
            if not self.compiler:
                script = Path(__file__).with_suffix(".cjs")
                # It does not run for long enough to earn back what the optimizer costs.
                command = ["node", "--no-opt", script, installed("typescript"), installed(self.need), json.dumps(self.imports)]
                self.compiler = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
                atexit.register(self.compiler.communicate)
            print(json.dumps(question), file=self.compiler.stdin, flush=True)
            answer = json.loads(self.compiler.stdout.readline())
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def faults(self, kind, value, textual=False):
        """What keeps the value from being of that type, as a list.

        With `textual`, as for a query or a form, a string may also stand for the number, boolean or JSON that it spells.
        """
        return [f"{kind}: {fault}" for fault in self.ask(do="faults", type=kind, value=value, textual=textual)]

    def filled(self, kind, value):
        """The value, with a blank for each required field that it lacks, at any depth. Of a union's members, it becomes
        the fullest of those that it fits best."""
        return self.ask(do="filled", type=kind, value=value)
