"""An editor made of the official Python SDK, with blocking calls. All that the agent sends is held to the schema."""

import asyncio
import functools
import json
import threading
from pathlib import Path

import acp
import jsonschema
import pytest
from acp import schema
from acp.connection import StreamDirection
from harness import installed
from scripted import PATIENCE_S

SILENCE = object()


@functools.cache
def definitions():
    file = installed("acp-schema", "doors") / "node_modules/@agentclientprotocol/sdk/schema/v1/schema.json"
    return json.loads(file.read_text())["$defs"]


@functools.cache
def validator(method, is_response):
    """By the stable protocol's JSON Schema."""
    (name,) = (name for name, it in definitions().items() if it.get("x-method") == method and name.endswith("Response") == is_response)
    return jsonschema.Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": definitions()})


def plain(answer):
    return answer.model_dump(mode="json", by_alias=True, exclude_unset=True) if answer else {}


class Client:
    """The editor's side of the protocol. As real ones do, it gives text with no BOM and no CR, and puts them back."""

    def __init__(self):
        # By path: text, an error or SILENCE. Any other file is as it is on disk.
        self.buffers = {}
        # True, False, an error, or SILENCE to write just what is given and never answer, as avante.nvim does.
        self.saves = True
        # The ids of the options to select, in order. None is the cancelled outcome.
        self.answers = []

    async def session_update(self, **_):
        pass

    async def request_permission(self, **_):
        if (answer := self.answers.pop(0)) is SILENCE:
            await asyncio.Future()
        outcome = {"outcome": "selected", "optionId": answer} if answer else {"outcome": "cancelled"}
        return schema.RequestPermissionResponse(outcome=outcome)

    async def read_text_file(self, path, **_):
        text = self.buffers[path] if path in self.buffers else Path(path).read_text(encoding="utf-8-sig")
        if text is SILENCE:
            await asyncio.Future()
        if isinstance(text, Exception):
            raise text
        return schema.ReadTextFileResponse(content=text)

    async def write_text_file(self, path, content, **_):
        if isinstance(self.saves, Exception):
            raise self.saves
        if self.saves is SILENCE:
            Path(path).write_bytes(content.encode())
            await asyncio.Future()
        if self.saves:
            old = Path(path).read_bytes()
            encoding = "utf-8-sig" if old.startswith(b"\xef\xbb\xbf") else "utf-8"
            Path(path).write_text(content, encoding=encoding, newline="\r\n" if b"\r\n" in old else "\n")
            del self.buffers[path]
        return schema.WriteTextFileResponse()


class Editor(Client):
    def __init__(self, palisade, flags, capabilities):
        super().__init__()
        self.root, self.heard, self.methods = palisade.root, [], {}
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        # It starts in another folder than its sessions, as an editor's agent does.
        self.spawned = acp.spawn_agent_process(
            self, palisade.binary, "acp", *flags, env=palisade.environment, cwd=palisade.base / "home",
            transport_kwargs={"shutdown_timeout": PATIENCE_S}, observers=[self.observe],
        )  # fmt: skip
        self.agent, self.process = self.wait(self.spawned.__aenter__())
        self.introduction = self.ask("initialize", protocol_version=1, client_capabilities=schema.ClientCapabilities(**capabilities))

    def observe(self, event):
        if event.direction == StreamDirection.INCOMING:
            self.heard.append(event.message)
        elif "method" in event.message:
            self.methods[event.message.get("id")] = event.message["method"]

    def wait(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(PATIENCE_S)

    def ask(self, method, **arguments):
        return plain(self.wait(getattr(self.agent, method)(**arguments)))

    def refusal(self, method, **arguments):
        with pytest.raises(acp.RequestError) as raised:
            self.ask(method, **arguments)
        return str(raised.value)

    def new(self, folder=None, **arguments):
        return Thread(self, None, self.ask("new_session", cwd=str(folder or self.root), **{"mcp_servers": [], **arguments}))

    def load(self, name, method="load_session"):
        return Thread(self, name, self.ask(method, cwd=str(self.root), session_id=name, mcp_servers=[]))

    def type(self, name, text):
        self.buffers[str(self.root / name)] = text

    def sent(self, method):
        return [message["params"] for message in self.heard if message.get("method") == method]

    def close(self):
        if self.process.returncode == 0:
            return
        self.wait(self.spawned.__aexit__(None, None, None))
        self.loop.call_soon_threadsafe(self.loop.stop)
        assert self.process.returncode == 0
        for message in self.heard:
            if "method" in message:
                validator(message["method"], False).validate(message["params"])
            elif "result" in message:
                validator(self.methods[message["id"]], True).validate(message["result"])


class Thread:
    """One session, as the editor sees it."""

    def __init__(self, editor, name, opened):
        self.editor, self.id, self.opened = editor, name or opened["sessionId"], opened

    def start(self, *blocks):
        """A future of the prompt's response."""
        blocks = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
        return asyncio.run_coroutine_threadsafe(self.editor.agent.prompt(session_id=self.id, prompt=blocks), self.editor.loop)

    def prompt(self, *blocks):
        return self.start(*blocks).result(PATIENCE_S).stop_reason

    def failure(self, *blocks):
        with pytest.raises(acp.RequestError) as raised:
            self.prompt(*blocks)
        return str(raised.value)

    def cancel(self):
        self.editor.ask("cancel", session_id=self.id)

    def set(self, option, value):
        """Each option's value afterwards."""
        options = self.editor.ask("set_config_option", session_id=self.id, config_id=option, value=value)["configOptions"]
        return {option["id"]: option["currentValue"] for option in options}

    def updates(self, *kinds):
        updates = (sent["update"] for sent in self.editor.sent("session/update") if sent["sessionId"] == self.id)
        return [update for update in updates if update["sessionUpdate"] in kinds]

    def messages(self, kind="agent_message_chunk"):
        texts = {}
        for update in self.updates(kind):
            texts[update["messageId"]] = texts.get(update["messageId"], "") + update["content"].get("text", "[image]")
        return [text.strip() for text in texts.values()]

    def calls(self):
        """Each as it stands after its updates."""
        calls = {}
        for update in self.updates("tool_call", "tool_call_update"):
            assert (update["toolCallId"] in calls) == (update["sessionUpdate"] == "tool_call_update")
            calls.setdefault(update["toolCallId"], {}).update(update)
        return list(calls.values())

    def questions(self):
        """Each one's title, and its options' ids."""
        asked = self.editor.sent("session/request_permission")
        return [(it["toolCall"]["title"], [option["optionId"] for option in it["options"]]) for it in asked]


def diffs(call):
    return [(Path(it["path"]).name, it.get("oldText"), it["newText"]) for it in call["content"] if it["type"] == "diff"]


def texts(call):
    return [it["content"]["text"] for it in call.get("content", []) if it["type"] == "content"]


@pytest.fixture(name="launch")
def launcher(palisade):
    """Starts `palisade acp` with these flags, for an editor with these capabilities."""
    editors = []

    def launch(*flags, **capabilities):
        editors.append(Editor(palisade, flags, capabilities))
        return editors[-1]

    yield launch
    for editor in editors:
        editor.close()
