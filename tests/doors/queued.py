"""What the tests of tasks share: a repository, a model that goes by each prompt, NATS, and workers."""

import contextlib
import fcntl
import json
import os
import signal
import subprocess
from pathlib import Path

from fixtures import configure
from harness.palisade import Palisade
from harness.servers import free_port, listens
from scripted import call, until


def commit(palisade, **files):
    """Makes the workspace a repository if it is none, and commits all that is in it."""
    for name, text in files.items():
        palisade.write(name, text)
    if not (palisade.root / ".git").exists():
        palisade.git("init", "-q", "-b", "main")
    palisade.git("add", "-A")
    palisade.git("commit", "-q", "--allow-empty", "-m", "Start")


def prompt_of(asked):
    """The last message, and the replies since."""
    messages = asked.body["messages"]
    last = max(index for index, message in enumerate(messages) if message["role"] == "user")
    return asked.texts("user")[-1], sum(message["role"] == "assistant" for message in messages[last:])


def obey(model, **scripts):
    """A prompt's last word names its replies. Each can be a function from the request. The last is "Done."."""

    def answer(asked):
        prompt, step = prompt_of(asked)
        # Palisade can add lines of its own.
        names = [word for line in prompt.splitlines() for word in line.split()[-1:] if word in scripts]
        reply = [*(scripts[names[0]] if names else []), "Done."][step]
        return reply(asked) if callable(reply) else reply

    model.answer = answer


def shell(command):
    return call("shell", command=command)


def add(palisade, *words):
    return palisade.done("task", "add", *words)


def show(palisade, task):
    return json.loads(palisade.done("task", "show", task, "--json"))


def tasks(palisade):
    return json.loads(palisade.done("task", "list", "--json"))


def reaches(palisade, task, *states):
    return until(lambda: (shown := show(palisade, task))["state"] in states and shown, f"{task} being {states}")


def ended(palisade, task):
    palisade.run("task", "wait", task, "--timeout", "90")
    return show(palisade, task)


def done(palisade, *words):
    """Adds a task, and returns its id once it is done."""
    task = add(palisade, *words)
    palisade.done("task", "wait", task, "--timeout", "90")
    return task


def events(palisade, task, *flags):
    return [json.loads(line) for line in palisade.run("task", "follow", task, "--json", *flags).stdout.splitlines()]


def processes(palisade, *words):
    """The ids of the Palisades with this home folder whose arguments end so."""
    found, home = [], f"PALISADE_HOME={palisade.home}".encode()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            arguments = (process / "cmdline").read_bytes().decode(errors="replace").split("\0")[:-1]
            if tuple(arguments[-len(words) :]) == words and home in (process / "environ").read_bytes().split(b"\0"):
                found.append(int(process.name))
    return found


def idle(palisade):
    until(lambda: not processes(palisade, "task", "runner") and not processes(palisade, "drive"), "the runner's exit")


def left_behind(palisade):
    """The worktrees, indexes and sessions that tasks have left."""
    patterns = ["cache/worktrees/*/*", "cache/index/*", "data/projects/*/sessions"]
    return [path for pattern in patterns for path in palisade.home.glob(pattern)]


@contextlib.contextmanager
def repository(palisade):
    """With a commit. At the end, no runner is left."""
    commit(palisade, **{"a.txt": "one\n"})
    try:
        yield palisade
    finally:
        for runner in processes(palisade, "task", "runner"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(runner, signal.SIGTERM)
        idle(palisade)


@contextlib.contextmanager
def runner_held(palisade):
    """No runner starts meanwhile. The queue must have had a task."""
    idle(palisade)
    [lock] = palisade.home.glob("data/projects/*/tasks/runner.lock")
    with lock.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


class Nats:
    """A nats-server with JetStream, on loopback."""

    def __init__(self, folder, *flags):
        self.folder, self.flags, self.port = folder, flags, free_port()
        self.url = f"nats://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        words = ["nats-server", "-js", "-sd", self.folder, "-a", "127.0.0.1", "-p", self.port, *self.flags]
        self.process = subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        until(lambda: listens(self.port), "nats-server's start")

    def kill(self):
        self.process.kill()
        self.process.wait()


class Worker(Palisade):
    """Another machine: a home folder and a clone of its own."""

    def __init__(self, origin, name, *flags, config=""):
        (origin.base / name).mkdir()
        super().__init__(origin.base / name)
        self.git("clone", "-q", origin.root, ".")
        (self.home / "config.toml").write_text(config + (origin.home / "config.toml").read_text())
        self.name, self.flags, self.log, self.process = name, flags, self.base / "worker.log", None

    def start(self):
        with self.log.open("w") as log:
            words = [self.binary, "worker", "--name", self.name, *self.flags]
            self.process = subprocess.Popen(words, cwd=self.root, env=self.environment, stdin=subprocess.DEVNULL, stderr=log)
        until(lambda: "takes tasks" in self.log.read_text() or self.process.poll() is not None, "the worker's start")
        assert self.process.poll() is None, self.log.read_text()
        return self

    def stop(self, ending=signal.SIGTERM):
        self.process.send_signal(ending)
        return self.process.wait(60)


class Team:
    """A server that the user's config names, and the workers that a test starts."""

    def __init__(self, palisade, *flags, settings=""):
        self.palisade, self.workers = palisade, []
        self.server = Nats(palisade.base / "nats", *flags)
        configure(palisade, f'[queue]\nserver = "{self.server.url}"\n{settings}')

    def worker(self, name, *flags, config=""):
        self.workers.append(Worker(self.palisade, name, *flags, config=config))
        return self.workers[-1]

    def close(self):
        for worker in self.workers:
            if worker.process:
                worker.stop(signal.SIGKILL)
            idle(worker)
            worker.close()
        self.server.kill()


def flood(palisade, model, total, upsets):
    """Adds so many tasks as room comes, and then applies them, by two commands at once. Each upset is for a share of the
    requests: from there on the model holds its replies, until the upset has returned true."""
    added, upsets = [], [(2 * total * share, upset, model.gate()) for share, upset in upsets.items()]

    def answer(asked):
        prompt, step = prompt_of(asked)
        number, gates = prompt.split()[-1], [gate for count, _, gate in upsets if len(model.asked) >= count]
        return [*gates, "Done." if step else call("write", path=f"out/{number}.txt", content=f"{number}\n")]

    def step():
        due = [(upset, gate) for count, upset, gate in upsets if len(model.asked) >= count and not gate.is_set()]
        for upset, gate in due[:1]:
            if upset():
                gate.set()
                return True
        if len(added) == total or len(added) - len(model.asked) // 2 > 10:
            return False
        ran = palisade.run("task", "add", "--each-line", stdin="".join(f"job {n}\n" for n in range(len(added), total)[:40]))
        assert ran.status in (0, 4), ran.text
        added.extend(ran.stdout.split())
        return ran.stdout

    model.answer = answer
    while len(added) < total or not all(gate.is_set() for _, _, gate in upsets):
        until(step, "room in the queue, or an upset")
    palisade.done("task", "wait", *added, "--timeout", "400")
    listed = tasks(palisade)
    assert sorted(task["id"] for task in listed) == sorted(added)

    options = {"cwd": palisade.root, "env": palisade.environment, "text": True, "stdout": subprocess.PIPE}
    rivals = [
        subprocess.Popen([palisade.binary, "task", "apply", *order], stderr=subprocess.STDOUT, **options)
        for order in (added, added[::-1])
    ]
    said = "".join(rival.communicate()[0] for rival in rivals)
    # Each stops where it meets the other.
    assert sorted(line.split()[1][:-1] for line in said.splitlines() if line.startswith("Applied")) == sorted(added), said
    assert said.count("is applied; after an undo") == 2
    made = {path.name: path.read_text() for path in (palisade.root / "out").iterdir()}
    assert made == {f"{number}.txt": f"{number}\n" for number in range(total)}
    assert {task["state"] for task in tasks(palisade)} == {"applied"}
    assert len(list(palisade.home.glob("data/projects/*/journal/steps/task-*"))) == total
    return listed
