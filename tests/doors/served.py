"""`palisade serve` on a free port, and a client that checks each of its answers against the OpenAPI document."""

import contextlib
import hashlib
import json
import re
import signal
import ssl
import subprocess
from urllib.parse import urlsplit

import httpx
from harness import ROOT
from jsonschema import Draft202012Validator
from scripted import PATIENCE_S

DOCUMENT = ROOT / "docs/openapi.json"


class Contract:
    def __init__(self, document):
        self.document = document

    def validate(self, value, schema):
        Draft202012Validator({**schema, "components": self.document["components"]}).validate(value)

    def check(self, response):
        """Fails unless the document has this route, status, media type and shape."""
        method, path = response.request.method.lower(), response.request.url.raw_path.decode().split("?")[0]
        routes = self.document["paths"].items()
        found = [ways[method] for route, ways in routes if method in ways and re.fullmatch(re.sub("{.*?}", "[^/]+", route), path)]
        assert found, f"the document has no {method} {path}"
        responses, status = found[0]["responses"], str(response.status_code)
        content = responses[status if response.is_success else f"{status[0]}XX"].get("content")
        if not content:
            assert response.read() == b""
            return
        media_type = response.headers["content-type"]
        schema = content[media_type]["schema"]
        if media_type == "application/json":
            self.validate(json.loads(response.read()), schema)


class Client:
    def __init__(self, server, token):
        self.contract, self.token = server.contract, token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        limits = httpx.Limits(max_connections=None)
        self.http = httpx.Client(base_url=server.origin, headers=headers, timeout=PATIENCE_S, limits=limits, trust_env=False, verify=server.trust)
        server.clients.append(self.http)

    def request(self, method, path, body=None, status=None):
        """Its JSON. It must have this status, or else succeed."""
        response = self.http.request(method, path, json=body)
        assert response.status_code == status if status else response.is_success, (response.status_code, response.text)
        self.contract.check(response)
        return response.json() if response.content else None

    def get(self, path, status=None):
        return self.request("GET", path, status=status)

    def post(self, path, body=None, status=None):
        return self.request("POST", path, body, status)

    def put(self, path, body, status=None):
        return self.request("PUT", path, body, status)

    def patch(self, path, body, status=None):
        return self.request("PATCH", path, body, status)

    def delete(self, path, status=None):
        return self.request("DELETE", path, status=status)

    @contextlib.contextmanager
    def events(self, path, **headers):
        """Opens a stream, and gives an iterator of its events. A `changed` frame comes with that as its type."""
        with self.http.stream("GET", path, headers=headers) as response:
            assert response.status_code == 200, response.read()
            self.contract.check(response)
            yield self.frames(response)

    def frames(self, response):
        fields = {}
        for line in response.iter_lines():
            if line:
                name, _, value = line.partition(": ")
                fields[name] = value
                continue
            frame, fields = fields, {}
            if "event" in frame:
                yield {"type": frame["event"], **json.loads(frame["data"])}
            elif "data" in frame:
                event = json.loads(frame["data"])
                self.contract.validate(event, {"$ref": "#/components/schemas/Event"})
                assert frame["id"] == str(event["seq"])
                yield event

    def session(self, **choice):
        return self.post("/api/sessions", choice, 201)["id"]

    def send(self, session, text, **attached):
        """Returns the number that its events come after."""
        return self.post(f"/api/sessions/{session}/messages", {"text": text, **attached}, 202)["after"]

    def follow(self, session, after, last="prompt_ended"):
        with self.events(f"/api/sessions/{session}/events?after={after}") as events:
            return up_to(events, last)

    def history(self, session):
        return self.get(f"/api/sessions/{session}/history?limit=1000")["events"]

    def turn(self, session, text, **attached):
        return self.follow(session, self.send(session, text, **attached))


def up_to(events, last):
    """The events as far as the first of this type."""
    taken = []
    for event in events:
        taken.append(event)
        if event["type"] == last:
            return taken
    raise AssertionError(f"the stream ended with no {last}: {taken}")


def fields(events, kind, field):
    return [event[field] for event in events if event["type"] == kind]


def project(palisade):
    """The workspace's folder in the store."""
    return palisade.home / "data/projects" / hashlib.sha256(bytes(palisade.root)).hexdigest()[:32]


class Served:
    def __init__(self, palisade, *flags, authority=None):
        self.trust = ssl.create_default_context(cafile=authority) if authority else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.palisade, self.flags, self.port, self.clients = palisade, flags, 0, []

    def start(self):
        """After a `stop`, it has the same port and another token."""
        palisade = self.palisade
        command = [palisade.binary, "serve", "--port", str(self.port), *map(str, self.flags)]
        with (palisade.base / "serve.err").open("a") as errors:
            self.process = subprocess.Popen(
                command, cwd=palisade.root, env=palisade.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, text=True
            )
        line = self.process.stdout.readline()
        found = re.search(r"(https?://\S+)/#token=(\S+)", line)
        assert found, line + self.errors()
        self.link, self.origin, self.token = found[0], found[1], found[2]
        self.port = urlsplit(self.origin).port
        palisade.secrets.add(self.token)
        self.contract = Contract(httpx.get(f"{self.origin}/api/openapi.json", timeout=PATIENCE_S, trust_env=False, verify=self.trust).json())
        self.owner = self.client(self.token)
        return self

    def errors(self):
        return (self.palisade.base / "serve.err").read_text()

    def client(self, token=None):
        return Client(self, token)

    def user(self, name, roles):
        token = self.palisade.done("serve", "user", "add", name, "--roles", roles)
        # That is the one place where it may be.
        self.palisade.seen.remove(token + "\n")
        self.palisade.secrets.add(token)
        return self.client(token)

    def stop(self, sent=signal.SIGTERM):
        """Returns its exit status."""
        self.process.send_signal(sent)
        self.process.stdout.close()
        return self.process.wait(PATIENCE_S)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        for client in self.clients:
            client.close()
