"""Signed webhooks, as the Standard Webhooks library verifies them."""

import base64
import os
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from fixtures import configure
from queued import (
    add,
    done,
    idle,
    obey,
    processes,
    reaches,
    repository,
    shell,
    show,
    tasks,
)
from scripted import until
from standardwebhooks import Webhook, WebhookVerificationError

SECRET = "whsec_" + base64.b64encode(b"a key of thirty-two bytes, just.").decode()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.heard.append((self.path, body, dict(self.headers)))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(palisade):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
    server.heard, server.status = [], 204
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    palisade.secrets.add(SECRET)
    palisade.done("secret", "set", "hook", "--file", stdin=SECRET)
    configure(palisade, f'[queue.webhooks.ci]\nurl = "http://127.0.0.1:{server.server_port}/ci"\nsecret_from = "hook"')
    with repository(palisade):
        yield server
    server.shutdown()
    server.server_close()


def test_a_webhook_hears_that_a_task_waits_and_ends(palisade, model, receiver):
    configure(palisade, '[permissions]\nask_commands = ["touch *"]')
    obey(model, asks=[shell("touch b.txt")])
    done(palisade, "unheard")
    task = add(palisade, "asks", "--webhook", "ci")
    base = reaches(palisade, task, "waiting")["base"]
    palisade.done("task", "approve", task)
    idle(palisade)
    news = [Webhook(SECRET).verify(body, headers) for _, body, headers in receiver.heard]
    assert [(one["type"], one["data"]) for one in news] == [
        (f"task.{state}", {"id": task, "state": state, "round": 1, "user": None, "base": base}) for state in ("waiting", "done")
    ]
    _, body, headers = receiver.heard[0]
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(body + b" ", headers)


def test_a_redirect_is_not_followed_and_the_tries_end(palisade, receiver):
    configure(palisade, "retry_ms = 1\nevery_task = true")
    receiver.status = 307
    task = done(palisade, "Go")
    idle(palisade)
    assert [path for path, _, _ in receiver.heard] == ["/ci"] * 5
    assert show(palisade, task)["webhook_failure"] == "ci, try 5: it has answered 307 Temporary Redirect"


def test_a_retry_outlasts_the_runner_and_has_the_same_id(palisade, receiver):
    receiver.status = 503
    task = done(palisade, "Go", "--webhook", "ci")
    until(lambda: show(palisade, task)["webhook_failure"])
    [runner] = processes(palisade, "task", "runner")
    os.kill(runner, signal.SIGKILL)
    receiver.status, before = 200, len(receiver.heard)
    until(lambda: not show(palisade, task)["webhook_failure"])
    assert len(receiver.heard) == before + 1
    assert len({headers["webhook-id"] for _, _, headers in receiver.heard}) == 1
    assert Webhook(SECRET).verify(*receiver.heard[-1][1:])["type"] == "task.done"


def test_only_a_listed_and_permitted_address_with_a_good_key_can_be_named(palisade, receiver):
    configure(palisade, '[queue.webhooks.far]\nurl = "https://hooks.invalid/"\nsecret_from = "hook"')
    unlisted = palisade.run("task", "add", "Go", "--webhook", f"http://127.0.0.1:{receiver.server_port}/ci")
    assert (unlisted.status, "the config lists no webhook" in unlisted.stderr) == (2, True)
    offline = palisade.run("task", "add", "Go", "--webhook", "far", "--offline")
    assert (offline.status, "hooks.invalid" in offline.stderr) == (3, True)
    palisade.done("secret", "set", "hook", "--file", stdin="not base64")
    weak = palisade.run("task", "add", "Go", "--webhook", "ci")
    assert (weak.status, "openssl rand -base64 32" in weak.stderr) == (2, True)
    assert tasks(palisade) == []
