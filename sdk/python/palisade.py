"""Write a Palisade plugin in Python: a tool is a typed, documented function."""

import enum
import importlib
import inspect
import json
import traceback
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

Effect = Literal["read", "write", "execute", "external"]
Span = Literal["session", "project", "user"]
Kind = Literal[
    "denied",
    "not-found",
    "invalid",
    "conflict",
    "limit",
    "timed-out",
    "cancelled",
    "unauthenticated",
    "rate-limited",
    "failed",
]
_Function = TypeVar("_Function", bound=Callable[..., object])
_Schema = dict[str, Any]

_MAX_FILE_BYTES = 16 << 20
_NAMES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_TYPES = {name: (kind,) for kind, name in _NAMES.items()} | {
    "number": (int, float),
    "array": (list,),
    "object": (dict,),
}


class ToolError(Exception):
    """An error for the model to read. It should name the cause and the way out."""

    def __init__(self, kind: Kind, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.kind, self.code = kind, code


@dataclass
class _Tool:
    function: Callable[..., object]
    effects: tuple[Effect, ...]
    description: str
    schema: _Schema


_tools: dict[str, _Tool] = {}
_interfaces: dict[str, Any] = {}


def tool(*effects: Effect) -> Callable[[_Function], _Function]:
    """Make a tool of a function, with these effects at most.

    The model sees its name, its docstring and its parameters, each with the text in
    its `Annotated`. A result that is not a string is sent as JSON.
    """
    if not set(effects) <= set(typing.get_args(Effect)):
        raise TypeError(f"write @tool(...) with any of {typing.get_args(Effect)}")

    def register(function: _Function) -> _Function:
        name, text = function.__name__, inspect.getdoc(function)
        if not text:
            raise TypeError(f"{name} needs a docstring: the model reads it")
        hints = typing.get_type_hints(function, include_extras=True)
        parameters = inspect.signature(function).parameters
        schema = {
            "type": "object",
            "properties": {p: _schema(hints.get(p), p) for p in parameters},
            "required": [p for p, it in parameters.items() if it.default is it.empty],
        }
        description = "\n".join(" ".join(part.split()) for part in text.split("\n\n"))
        _tools[name] = _Tool(function, effects, description, schema)
        return function

    return register


def _schema(hint: Any, name: str) -> _Schema:
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    some = [choice for choice in inner if choice is not types.NoneType]
    if origin is Annotated:
        return _schema(inner[0], name) | {"description": str(inner[1])}
    if origin in (typing.Union, types.UnionType) and len(some) == 1:
        return _schema(some[0], name)
    if origin is Literal and len({type(choice) for choice in inner}) == 1:
        return _schema(type(inner[0]), name) | {"enum": list(inner)}
    if origin is list:
        return {"type": "array", "items": _schema(inner[0], name)}
    if origin is dict and inner[0] is str:
        return {"type": "object", "additionalProperties": _schema(inner[1], name)}
    if hint in _NAMES:
        return {"type": _NAMES[hint]}
    raise TypeError(
        f"annotate `{name}` as str, int, float, bool, Literal[...], list[T], "
        "dict[str, T] or T | None"
    )


def _check(value: Any, schema: _Schema, name: str) -> None:
    if type(value) not in _TYPES[schema["type"]]:
        raise ValueError(f"`{name}` must be of type {schema['type']}")
    if "enum" in schema and value not in schema["enum"]:
        raise ValueError(f"`{name}` must be one of {json.dumps(schema['enum'])}")
    for item in value if isinstance(value, list) else ():
        _check(item, schema["items"], f"{name}[]")
    for key, item in value.items() if isinstance(value, dict) else ():
        wanted = schema.get("properties", {}).get(
            key, schema.get("additionalProperties")
        )
        if wanted is None:
            raise ValueError(f"unknown field `{key}`")
        _check(item, wanted, key)
    for key in schema.get("required", ()):
        if key not in value:
            raise ValueError(f"missing field `{key}`")


def interface(name: str) -> Any:
    """The raw bindings of a WIT interface, such as `processes`."""
    if name not in _interfaces:
        message = f"`{name}` needs Palisade, and its capability in plugin.toml."
        raise ToolError("denied", message)
    return _interfaces[name]


def _ask(function: Callable[..., Any], *arguments: object) -> Any:
    try:
        return function(*arguments)
    except interface("results").Err as refusal:
        error = refusal.value
    raise ToolError(
        error.kind.name.lower().replace("_", "-"), error.message, error.code
    )


def _bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def read_bytes(path: str) -> bytes:
    """A file of the workspace, of up to 16 MiB."""
    with _ask(interface("files").File.open, path) as file:
        if file.size() > _MAX_FILE_BYTES:
            raise ToolError("limit", f"{path} has more than {_MAX_FILE_BYTES} bytes.")
        return bytes(_ask(file.read, 0, _MAX_FILE_BYTES))


def read_text(path: str) -> str:
    """The same as text: UTF-8, or UTF-16 with a byte-order mark."""
    content = read_bytes(path)
    wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = content.decode("utf-16" if wide else "utf-8", "replace")
    return text.removeprefix("\ufeff")


def write(path: str, content: str | bytes) -> None:
    """Create a file and its folders, or replace one."""
    _ask(interface("files").write, path, _bytes(content))


def _selection(path: str, glob: str | None) -> Any:
    selection = interface("tree").Selection(path)
    if glob:
        selection.glob(glob)
    return selection


def walk(path: str = ".", glob: str | None = None) -> list[str]:
    """The files under a folder that are not ignored, up to 100,000 entries."""
    with _selection(path, glob) as selection:
        listing = _ask(selection.walk, 100_000)
    if listing.more:
        raise ToolError("limit", f"{path} has too many files. Name a part of it.")
    return [entry.path for entry in listing.entries if entry.kind.name == "FILE"]


def search(
    pattern: str, path: str = ".", glob: str | None = None, limit: int = 1000
) -> list[tuple[str, int, str]]:
    """The path, number and text of the first lines that match a regular expression."""
    with _selection(path, glob) as selection:
        hits = _ask(selection.search, pattern, limit).hits
    return [(hit.path, hit.line, hit.text) for hit in hits]


@dataclass
class Response:
    """A server's answer, with any status. Headers are named in lower case."""

    status: int
    headers: dict[str, str]
    body: bytes


def request(
    method: str,
    url: str,
    headers: Mapping[str, str] | None = None,
    body: str | bytes = b"",
) -> Response:
    """Send a request to a granted host. The host adds the plugin's secrets."""
    with interface("client").Request(method, url) as outgoing:
        for name, value in (headers or {}).items():
            outgoing.header(name, value)
        outgoing.body(_bytes(body))
        with _ask(outgoing.send) as response:
            content = b"".join(iter(lambda: _ask(response.read, 1 << 20), b""))
            return Response(response.status(), dict(response.headers()), content)


def run(program: str, *arguments: str) -> tuple[int, str]:
    """Run a program in the sandbox. Return its status, or minus its signal, and output."""
    processes = interface("processes")
    with processes.Command(program, list(arguments)) as command:
        command.merge_output()
        with _ask(command.spawn) as child:
            output, cursor = bytearray(), 0
            while True:
                chunk = child.read(processes.Channel.STDOUT, cursor, 1000)
                if chunk.skipped:
                    output += f"\n[{chunk.skipped} bytes are left out.]\n".encode()
                output += chunk.data
                cursor = chunk.next
                if chunk.exit is not None:
                    sign = 1 if isinstance(chunk.exit, processes.Exit_Code) else -1
                    return sign * chunk.exit.value, output.decode(errors="replace")


def origin(secret: str) -> str:
    """Where the user has said that a secret goes."""
    return str(_ask(interface("secrets").origin, secret))


def reveal(secret: str) -> str:
    """A secret's value, if the user agrees."""
    return str(_ask(interface("secrets").reveal, secret))


def _span(span: Span) -> Any:
    return interface("state").Span[span.upper()]


def get_state(span: Span, key: str) -> str | None:
    """One of the plugin's own values."""
    value: str | None = _ask(interface("state").get, _span(span), key)
    return value


def set_state(span: Span, key: str, value: str | None) -> None:
    """Store a value, or with None remove the key."""
    _ask(interface("state").set, _span(span), key, value)


def state_keys(span: Span) -> list[str]:
    """The plugin's keys, sorted."""
    return list(_ask(interface("state").keys, _span(span)))


def progress(text: str) -> None:
    """Show the user text while the call runs."""
    interface("report").progress(text)


def log(message: str) -> None:
    """Add a line to Palisade's log."""
    interface("report").log(message)


def _call(name: str, text: str) -> tuple[str, str]:
    if name not in _tools:
        raise ToolError("not-found", f"There is no tool named {name}.")
    try:
        # Models write null for an argument that they leave out.
        arguments = {k: v for k, v in json.loads(text).items() if v is not None}
        _check(arguments, _tools[name].schema, name)
    except ValueError as error:
        raise ToolError("invalid", f"Wrong arguments for {name}: {error}.") from None
    result = _tools[name].function(**arguments)
    if isinstance(result, str):
        return "text/plain", result
    return "application/json", json.dumps(result, ensure_ascii=False)


def _explain(error: Exception) -> ToolError:
    if isinstance(error, ToolError):
        return error
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    place = f"{frame.f_code.co_filename.rpartition('/')[2]}:{line}"
    return ToolError("failed", f"{type(error).__name__} at {place}: {error}")


def serve(manifest: str, interfaces: list[str]) -> tuple[type, type]:
    """Make the component's exports. Only `palisade plugin build` calls this."""
    # A component holds only the modules that were imported while it was built.
    importlib.import_module("encodings.utf_16")
    for name in [*interfaces, "types"]:
        _interfaces[name] = importlib.import_module(f"wit_world.imports.{name}")
    _interfaces["results"] = importlib.import_module("componentize_py_types")
    about, shared = (
        importlib.import_module("wit_world.exports.about"),
        interface("types"),
    )
    own = json.loads(manifest)

    def flags(effects: tuple[Effect, ...]) -> enum.Flag:
        found: enum.Flag = about.Effects(0)
        for effect in effects:
            found |= about.Effects[effect.upper()]
        return found

    class About:
        def describe(self) -> object:
            tools = [
                about.Tool(
                    name, it.description, json.dumps(it.schema), flags(it.effects), []
                )
                for name, it in _tools.items()
            ]
            requests = [
                about.Request(
                    it["capability"], [tuple(pair) for pair in it["attributes"]]
                )
                for it in own["requests"]
            ]
            return about.Description(
                own["name"], own["version"], own["summary"], tools, requests, []
            )

    class Tools:
        def call(self, name: str, arguments: str) -> list[object]:
            try:
                media_type, text = _call(name, arguments)
                return [shared.Part(media_type, text.encode(errors="replace"))]
            except interface("results").Err:
                raise
            except Exception as error:  # noqa: BLE001 - or else the call traps, with no cause
                failure = _explain(error)
            kind = shared.ErrorKind[failure.kind.upper().replace("-", "_")]
            raise interface("results").Err(
                shared.Error(kind, str(failure), failure.code)
            )

    return About, Tools
