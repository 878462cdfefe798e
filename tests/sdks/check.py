"""Checks recorded requests and stream events against the vendors' own SDKs.

Reads `{"<vendor>": {"requests": [...], "events": [...], "bodies": [[<byte>, ...], ...]}}` from the
file that it is given. It then misspells each field in turn, and fails unless the SDK notices.

`fim.json` gets the same. tests/doors checks that the binary sends its requests, and understands its replies.
"""

import copy
import functools
import importlib
import importlib.util
import json
import re
import sys
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from strict import Mismatch, check, is_base64, require

Check = Callable[[Any], None]
# What these hold is the tool's or the model's own business, so no SDK has types for it.
OPEN = re.compile(
    r"\.(parameters|input_schema|parametersJsonSchema|json|args|arguments|functionResponse\.response|"
    r"(content|content_block|toolUse)\.input|placeholder_values|additionalModelRequestFields)\."
)


@functools.cache
def sdk(name: str) -> Any:
    module, _, attribute = name.partition(":")
    if module.startswith("gen_ai_hub") and "gen_ai_hub" not in sys.modules:
        # Its packages import every client that it has. The types need none of them.
        found = importlib.util.find_spec("gen_ai_hub")
        assert found and found.origin, "sap-ai-sdk-gen is not installed"
        for package in ("gen_ai_hub", "gen_ai_hub.orchestration_v2"):
            sys.modules[package] = types.ModuleType(package)
            sys.modules[package].__path__ = [str(Path(found.origin).parents[1].joinpath(*package.split(".")))]
    return getattr(importlib.import_module(module), attribute)


def typed(name: str) -> Check:
    return lambda value: check(value, sdk(name))


def without(value: Any, *names: str) -> Any:
    return {name: part for name, part in value.items() if name not in names}


chat_request = typed("openai.types.chat.completion_create_params:CompletionCreateParamsStreaming")
chat_event = typed("openai.types.chat:ChatCompletionChunk")
anthropic_request = typed("anthropic.types.message_create_params:MessageCreateParamsStreaming")
anthropic_event = typed("anthropic.types:RawMessageStreamEvent")


def compatible(*own: str) -> tuple[Check, Check]:
    """A vendor that has people use OpenAI's SDK, and pass its own few fields around the types."""

    def strip(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: strip(part) for name, part in without(value, *own).items()}
        return [strip(part) for part in value] if isinstance(value, list) else value

    def request(body: Any) -> None:
        require(body.get("thinking") in (None, {"type": "enabled"}, {"type": "disabled"}), body, "switch", ".thinking")
        chat_request(strip(body))

    return request, lambda event: chat_event(strip(event))


def vertex_claude_request(body: Any) -> None:
    """The SDK's Vertex client moves the model to the URL, and adds a version.

    This one is an old model, and the types no longer have the `temperature` that it takes.
    """
    require(body.get("anthropic_version") == sdk("anthropic.lib.vertex._client:DEFAULT_VERSION"), body, "version", "")
    require("model" not in body, body, "body without a model", "")
    anthropic_request({**without(body, "anthropic_version", "temperature"), "model": "claude"})


def gemini_request(body: Any) -> None:
    """The SDK has a type for each part of the body, and none for the whole."""
    parts = {"contents": "Content", "tools": "Tool", "systemInstruction": "Content", "generationConfig": "GenerationConfig"}
    for name, part in body.items():
        require(name in parts, name, "field of a request", "")
        for one in part if name in ("contents", "tools") else [part]:
            check(one, sdk(f"google.genai.types:{parts[name]}"), f".{name}")


def ollama_request(body: Any) -> None:
    """The SDK takes any mapping for a message or the options, and lacks the server's `truncate`."""
    body = copy.deepcopy(without(body, "truncate"))
    for tool in body.get("tools", []):
        # It drops a schema's other keywords, as the server does.
        sdk("ollama:Tool").model_validate(tool)
        tool.get("function", {}).pop("parameters", None)
    check(body, sdk("ollama._types:ChatRequest"))
    check(body.get("options", {}), sdk("ollama:Options"), ".options")
    for message in body["messages"]:
        require(all(map(is_base64, message.get("images", []))), message, "message with base64 images", ".messages")
        check(without(message, "images"), sdk("ollama:Message"), ".messages")


def ollama_fim_request(body: Any) -> None:
    check(body, sdk("ollama._types:GenerateRequest"))
    check(body.get("options", {}), sdk("ollama:Options"), ".options")


def sap_request(body: Any) -> None:
    """The SDK takes any mapping for a tool, and passes the model's parameters on as OpenAI's."""
    check(body, sdk("gen_ai_hub.orchestration_v2.models.orchestration_request:CompletionPostRequest"))
    templating = body["config"]["modules"]["prompt_templating"]
    for tool in templating["prompt"].get("tools", []):
        check(tool, sdk("gen_ai_hub.orchestration_v2.models.tools:FunctionTool"), ".tools")
    chat_request({**templating["model"].get("params", {}), "model": "", "messages": [], "stream": True})


@functools.cache
def converse() -> Any:
    return sdk("botocore.session:get_session")().get_service_model("bedrock-runtime").operation_model("ConverseStream")


def check_shape(value: Any, shape: Any) -> None:
    report = sdk("botocore.validate:ParamValidator")().validate(value, shape)
    if report.has_errors():
        raise Mismatch("", report.generate_report())
    check_strings(value, shape)


def check_strings(value: Any, shape: Any) -> None:
    """botocore leaves enums, patterns and lengths to the server."""
    if shape.type_name == "structure" and not shape.is_document_type:
        for name, part in value.items():
            check_strings(part, shape.members[name])
    elif shape.type_name == "list":
        for part in value:
            check_strings(part, shape.member)
    elif shape.type_name == "string":
        fits = re.fullmatch(shape.metadata.get("pattern", "(?s).*"), value) and len(value) <= shape.metadata.get("max", len(value))
        require(bool(fits) and value in (shape.enum or [value]), value, shape.name, "")


def unframed(body: list[int]) -> Iterator[Any]:
    frames = sdk("botocore.eventstream:EventStreamBuffer")()
    frames.add_data(bytes(body))
    return ({frame.headers[":event-type"]: json.loads(frame.payload)} for frame in frames)


VENDORS: dict[str, tuple[Check, Check]] = {
    "anthropic": (anthropic_request, anthropic_event),
    "vertex-claude": (vertex_claude_request, anthropic_event),
    "openai": (
        typed("openai.types.responses.response_create_params:ResponseCreateParamsStreaming"),
        typed("openai.types.responses:ResponseStreamEvent"),
    ),
    "openai-chat": (chat_request, chat_event),
    "gemini": (gemini_request, typed("google.genai.types:GenerateContentResponse")),
    "ollama": (ollama_request, typed("ollama:ChatResponse")),
    "bedrock": (
        lambda body: check_shape({**body, "modelId": "model"}, converse().input_shape),
        lambda event: check_shape(event, converse().output_shape.members["stream"]),
    ),
    "sap": (sap_request, typed("gen_ai_hub.orchestration_v2.models.response:StreamCompletionPostResponse")),
    "mistral": (
        typed("mistralai.client.models:ChatCompletionStreamRequest"),
        typed("mistralai.client.models:CompletionChunk"),
    ),
    "groq": (
        typed("groq.types.chat:CompletionCreateParams"),
        typed("groq.types.chat:ChatCompletionChunk"),
    ),
    "cerebras": (
        typed("cerebras.cloud.sdk.types.chat:CompletionCreateParams"),
        typed("cerebras.cloud.sdk.types.chat.chat_completion:ChatChunkResponse"),
    ),
    "openrouter": (typed("openrouter.components:ChatRequest"), typed("openrouter.components:ChatStreamChunk")),
    "deepseek": compatible("thinking", "reasoning_content", "prompt_cache_hit_tokens"),
    "qwen": compatible("enable_thinking", "thinking_budget", "reasoning_content"),
    "glm": compatible("thinking", "reasoning_content"),
    "xai": compatible("reasoning_content"),
}
FILLERS: dict[str, tuple[Check, Check]] = {
    "deepseek": (
        typed("openai.types.completion_create_params:CompletionCreateParamsNonStreaming"),
        typed("openai.types:Completion"),
    ),
    "mistral": (typed("mistralai.client.models:FIMCompletionRequest"), typed("mistralai.client.models:FIMCompletionResponse")),
    "ollama": (ollama_fim_request, typed("ollama:GenerateResponse")),
}


def misspelt(value: Any, path: str, seen: set[str]) -> Iterator[tuple[str, Any]]:
    """Copies of a value, each with one field renamed that has not been renamed before."""
    if isinstance(value, list):
        for index, part in enumerate(value):
            for where, wrong in misspelt(part, path, seen):
                yield where, [*value[:index], wrong, *value[index + 1 :]]
    elif isinstance(value, dict) and not OPEN.search(f"{path}."):
        for name, part in value.items():
            if f"{path}.{name}" not in seen:
                seen.add(f"{path}.{name}")
                yield f"{path}.{name}", {**without(value, name), f"{name}_": part}
            for where, wrong in misspelt(part, f"{path}.{name}", seen):
                yield where, {**value, name: wrong}


def fault(checker: Check, value: Any) -> str | None:
    try:
        checker(value)
    except Mismatch as mismatch:
        return str(mismatch)
    return None


def examined(checker: Check, value: Any, seen: set[str]) -> list[str]:
    """Why a value does not fit, or else each misspelling of it that does."""
    if found := fault(checker, value):
        return [found]
    return [f"a misspelt {where} passes" for where, wrong in misspelt(value, "", seen) if not fault(checker, wrong)]


def filling_faults() -> Iterator[str]:
    exchanges = json.loads(Path(__file__).with_name("fim.json").read_text(encoding="utf-8"))
    for vendor, checkers in FILLERS.items():
        for kind, checker in zip(("request", "reply"), checkers, strict=True):
            yield from (f"{vendor} FIM {kind}: {found}" for found in examined(checker, exchanges[vendor][kind], set()))


def main() -> None:
    recorded = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    faults = list(filling_faults())
    for vendor, checkers in VENDORS.items():
        record = recorded[vendor]
        if vendor == "bedrock":
            assert [event for body in record["bodies"] for event in unframed(body)] == record["events"]
        for kind, checker in zip(("requests", "events"), checkers, strict=True):
            seen: set[str] = set()
            faults += [f"{vendor} {kind}: {found}" for value in record[kind] for found in examined(checker, value, seen)]
            assert seen or faults, f"{vendor} has no {kind}"
            print(f"{vendor}: {len(record[kind])} {kind}, {len(seen)} fields")
    if faults:
        sys.exit("\n".join(dict.fromkeys(faults)))


if __name__ == "__main__":
    main()
