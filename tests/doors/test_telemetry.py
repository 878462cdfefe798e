"""OpenTelemetry export, to a collector that decodes it with the official protobuf definitions."""

import json
import ssl
import subprocess
import threading

import pytest
import scripted
from fixtures import configure, restrict
from harness.servers import folder, free_port
from harness.standin import HANG_UP, Reply, StandIn
from harness.terminal import terminal
from lending import Person, borrow, use
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import (
    ExportLogsServiceRequest,
)
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import (
    ExportMetricsServiceRequest,
)
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes
from opentelemetry.semconv._incubating.metrics import gen_ai_metrics
from scripted import PATIENCE_S, call, until

SIGNALS = {"traces": ExportTraceServiceRequest, "metrics": ExportMetricsServiceRequest, "logs": ExportLogsServiceRequest}
PATHS = {f"/v1/{signal}" for signal in SIGNALS}
KEY = "a-key-for-the-collector"
PRICE = "[prices.scripted]\ninput = 1000\noutput = 10000\n"
INTERNAL, CLIENT, ERROR = 1, 3, 2


def plain(value):
    kind = value.WhichOneof("value")
    return [plain(one) for one in value.array_value.values] if kind == "array_value" else getattr(value, kind)


def facts(item):
    return {pair.key: plain(pair.value) for pair in item.attributes}


class Collector(StandIn):
    def __init__(self):
        super().__init__(None)
        self.answer(b"")

    def answer(self, *replies):
        for path in PATHS:
            self.on("POST", path, *replies)

    def groups(self, signal, field):
        taken = [request for request, reply in self.exchanges if request.path == f"/v1/{signal}" and reply.status == 200]
        assert {request.headers["content-type"] for request in taken} <= {"application/x-protobuf"}
        return [group for request in taken for group in getattr(SIGNALS[signal].FromString(request.body), field)]

    def resource(self):
        return facts(self.groups("traces", "resource_spans")[0].resource)

    def spans(self, start=""):
        spans = (span for group in self.groups("traces", "resource_spans") for scope in group.scope_spans for span in scope.spans)
        return sorted((span for span in spans if span.name.startswith(start)), key=lambda span: span.start_time_unix_nano)

    def tree(self, parent=b""):
        return [(span.name, self.tree(span.span_id)) for span in self.spans() if span.parent_span_id == parent]

    def logs(self, name=None):
        records = (one for group in self.groups("logs", "resource_logs") for scope in group.scope_logs for one in scope.log_records)
        return [record for record in records if name in (None, record.event_name)]

    def metrics(self):
        groups = self.groups("metrics", "resource_metrics")
        return {metric.name: metric for group in groups for scope in group.scope_metrics for metric in scope.metrics}

    def points(self, name, *labels):
        """By these labels' values."""
        metric = self.metrics()[name]
        points = getattr(metric, metric.WhichOneof("data")).data_points
        return {tuple(facts(point).get(label) for label in labels): point for point in points}

    def paths(self):
        return {request.path for request in self.requests()}

    def sent(self):
        return b"".join(request.body for request in self.requests())


@pytest.fixture
def collector():
    collector = Collector()
    yield collector
    collector.close()


def switch_on(palisade, collector, more=""):
    configure(palisade, f'[telemetry]\nendpoint = "{collector.origin}"\n{more}')


def notices(ran):
    return [line for line in ran.stderr.splitlines() if "Telemetry" in line]


def diagnosis(palisade):
    checks = json.loads(palisade.run("doctor", "--json").stdout)["checks"]
    return next((check["ok"], check["detail"]) for check in checks if check["name"] == "telemetry")


def drive(palisade):
    """An attended session, as a front end with many has them."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    child = subprocess.Popen([palisade.binary, "drive"], cwd=palisade.root, env=palisade.environment, **pipes)
    launch = {"folder": str(palisade.root), "door": "web", "user": "ada", "roles": ["read"], "attended": True}
    print(json.dumps({**launch, "choice": {}, "mcp_servers": {}}), file=child.stdin)
    return child


def prompt(child):
    print(json.dumps({"Prompt": {"text": "Go.", "context": [], "images": []}}), file=child.stdin)


def turn(child):
    """Returns its notices."""
    prompt(child)
    said = []
    while not said or "Ended" not in said[-1]:
        said.append(json.loads(child.stdout.readline()))
    return [one["Event"]["text"] for one in said if one.get("Event", {}).get("type") == "notice"]


def test_a_turn_is_a_trace_with_metrics_and_logs_in_the_genai_conventions(palisade, model, collector, monkeypatch):
    monkeypatch.setitem(scripted.USAGE, "prompt_tokens_details", {"cached_tokens": 40})
    switch_on(palisade, collector, PRICE)
    palisade.write("notes", "text\n")
    model.say([call("read", path="notes"), call("read", path="missing")], "Done.")
    events = [json.loads(line) for line in palisade.done("run", "--json", "Go.").splitlines()]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))

    inner = ["chat scripted", "execute_tool read", "execute_tool read", "chat scripted"]
    assert collector.tree() == [("invoke_agent palisade", [(name, []) for name in inner])]
    whole, first, read, missing, last = spans = collector.spans()
    assert [(span.kind, span.status.code) for span in spans] == [(INTERNAL, 0), (CLIENT, 0), (INTERNAL, 0), (INTERNAL, ERROR), (CLIENT, 0)]
    starts, ends = ([getattr(span, f"{edge}_time_unix_nano") for span in spans] for edge in ("start", "end"))
    assert starts[0] < starts[1] < ends[1] < starts[2] < ends[2] < starts[4] < ends[4] < ends[0]

    session = {"gen_ai.conversation.id": events[0]["session"]}
    asked = {"gen_ai.provider.name": "openai-compatible", "gen_ai.request.model": "scripted"}

    def used(requests):
        tokens = {"input": 100, "output": 10, "cache_read.input": 40, "cache_creation.input": 0}
        cost = {"palisade.cost": pytest.approx(0.2 * requests)}
        return {f"gen_ai.usage.{kind}_tokens": count * requests for kind, count in tokens.items()} | cost

    assert facts(whole) == session | asked | used(2) | {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": "palisade",
        "palisade.turn": 1,
        "palisade.outcome": "done",
    }
    chat = facts(first)
    assert 0 < chat.pop("gen_ai.response.time_to_first_chunk") <= (ends[1] - starts[1]) / 1e9
    assert chat == session | asked | used(1) | {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.stream": True,
        "gen_ai.response.finish_reasons": ["tool_call"],
        "server.address": "127.0.0.1",
        "server.port": model.server.server_port,
    }
    assert facts(missing) == session | {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "read",
        "gen_ai.tool.type": "function",
        "gen_ai.tool.call.id": "call0x1",
        "palisade.outcome": "failed",
        "error.type": "failed",
    }
    assert [collector.resource()[name] for name in ("service.name", "palisade.door")] == ["palisade", "run"]

    tokens = collector.points("gen_ai.client.token.usage", "gen_ai.token.type")
    assert {kind: (point.count, point.sum) for kind, point in tokens.items()} == {("input",): (2, 200), ("output",): (2, 20)}
    assert tokens["input",].explicit_bounds == [4**power for power in range(14)]
    advised = [0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28, 2.56, 5.12, 10.24, 20.48, 40.96, 81.92]
    for name in ("gen_ai.client.operation.duration", "gen_ai.client.operation.time_to_first_chunk"):
        point = collector.points(name)[()]
        assert (collector.metrics()[name].unit, point.count, point.explicit_bounds) == ("s", 2, advised)
    assert collector.points("palisade.cost", "gen_ai.request.model")["scripted",].as_double == pytest.approx(0.4)
    calls = collector.points("palisade.tool.duration", "gen_ai.tool.name", "palisade.outcome")
    assert {labels: point.count for labels, point in calls.items()} == {("read", "ok"): 1, ("read", "failed"): 1}

    records = [("request", first), ("tool", read), ("tool", missing), ("request", last), ("turn", whole)]
    assert [(record.event_name, record.trace_id, record.span_id) for record in collector.logs()] == [
        ("palisade.session.started", b"", b""),
        *((f"palisade.{what}.finished", whole.trace_id, span.span_id) for what, span in records),
    ]

    official = {value for module in (gen_ai_attributes, gen_ai_metrics) for value in vars(module).values() if isinstance(value, str)}
    names = {name for item in [*spans, *collector.logs()] for name in facts(item)} | set(collector.metrics())
    assert {name for name in names if name.startswith("gen_ai.")} <= official


@pytest.mark.parametrize(("provider", "known"), [("xai", "X_AI"), ("mistral", "MISTRAL_AI"), ("groq", "GROQ")])
def test_a_provider_has_its_well_known_name(palisade, model, collector, provider, known):
    switch_on(palisade, collector, f'[providers.{provider}]\napi_key = "none"\nwire = "chat"\n')
    palisade.done("run", "--provider", provider, "--model", "scripted", "--base-url", model.origin, "Go.")
    assert {facts(span)["gen_ai.provider.name"] for span in collector.spans()} == {gen_ai_attributes.GenAiProviderNameValues[known].value}


def test_a_retry_is_within_its_request_and_a_failover_starts_another(palisade, model, collector):
    config = palisade.home / "config.toml"
    config.write_text(config.read_text().replace("retries = 0", 'retries = 1\nfailover = ["openai-compatible/other"]'))
    switch_on(palisade, collector)
    replies = [429, 503, "Done."]
    model.answer = lambda _: replies.pop(0)
    palisade.done("run", "Go.")
    chats = [
        (span.name, span.status.code, facts(span).get("error.type"), [facts(event) for event in span.events])
        for span in collector.spans("chat")
    ]
    assert chats == [("chat scripted", ERROR, "429", []), ("chat other", 0, None, [{"error.type": "503", "palisade.attempt": 1}])]
    assert set(collector.points("gen_ai.client.operation.duration", "gen_ai.request.model", "error.type")) == {
        ("scripted", "429"),
        ("other", None),
    }


def test_a_model_that_cannot_be_reached_fails_its_request_and_the_turn(palisade, collector):
    switch_on(palisade, collector)
    assert palisade.run("run", "--base-url", f"http://127.0.0.1:{free_port()}", "Go.").status == 1
    failures = [(span.name, span.status.code, span.status.message, facts(span)["error.type"]) for span in collector.spans()]
    assert failures == [("invoke_agent palisade", ERROR, "", "failed"), ("chat scripted", ERROR, "", "unreachable")]


def test_a_subagent_is_under_the_call_that_starts_it_and_is_paid_for_once(palisade, model, collector):
    switch_on(palisade, collector, PRICE)
    scripts = {False: [call("agents.run", tasks=[{"role": "debugger", "prompt": "Look around"}]), "Done."], True: [call("list"), "Seen."]}
    model.answer = lambda asked: scripts["Look around" in asked.texts("user")[0]][asked.step]
    palisade.done("run", "Go.")
    chat = ("chat scripted", [])
    subagent = ("invoke_agent debugger", [chat, ("execute_tool list", []), chat])
    assert collector.tree() == [("invoke_agent palisade", [chat, ("execute_tool agents.run", [subagent]), chat])]
    assert len({facts(span)["gen_ai.conversation.id"] for span in collector.spans()}) == 1
    assert collector.points("palisade.cost")[()].as_double == pytest.approx(0.8)


def test_a_compaction_has_a_span_for_each_request_and_its_cost_is_counted(palisade, model, collector, monkeypatch):
    configure(palisade, "context_tokens = 8000\n")
    switch_on(palisade, collector, PRICE)
    replies = [["Some words. " * 700, call("list")]] * 2 + ["Done."]
    model.answer = lambda asked: replies.pop(0) if asked.body.get("tools") else "A summary."
    monkeypatch.setitem(scripted.USAGE, "prompt_tokens", 7000)
    palisade.done("run", "Go.")
    purposes = [facts(span).get("palisade.purpose") for span in collector.spans("chat")]
    assert purposes == [None if asked.body.get("tools") else "compaction" for asked in model.asked]
    assert "compaction" in purposes
    assert collector.points("gen_ai.client.token.usage", "gen_ai.token.type")["input",].sum == 7000 * len(model.asked)
    assert collector.logs("palisade.compacted")
    assert collector.points("palisade.cost")[()].as_double == pytest.approx(7.1 * len(model.asked))


def test_a_compaction_that_the_user_asks_for_is_paid_for_too(palisade, model, collector):
    switch_on(palisade, collector, PRICE)
    model.answer = lambda asked: "Some words. " * 300 + f"End {len(model.asked)}." if asked.body.get("tools") else "A summary."
    with terminal(palisade) as repl:
        for number in (1, 2, 3):
            repl.answer("> ", "Go.")
            repl.see(f"End {number}.")
        repl.answer("> ", "/compact")
        repl.see("Compacted from")
        repl.answer("> ", "/exit")
        assert repl.status() == 0
    assert collector.tree()[3:] == [("chat scripted", [])]
    assert collector.points("palisade.cost")[()].as_double == pytest.approx(0.8)


@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
@pytest.mark.parametrize("content", ["false", "true"])
async def test_a_call_that_is_lent_over_mcp_is_a_trace(palisade, collector, anyio_backend, content):
    switch_on(palisade, collector, f"content = {content}\n")
    palisade.write("zebra", "text\n")
    palisade.write(".env", "A=1\n")
    async with borrow(palisade, elicitation_callback=Person("reject")) as client:
        assert [(await use(client, "read", path=path))[0] for path in ("zebra", ".env")] == ["ok", "denied"]
    assert (collector.tree(), collector.resource()["palisade.door"]) == ([("execute_tool read", [])] * 2, "mcp")
    assert [facts(span)["palisade.outcome"] for span in collector.spans()] == ["ok", "denied"]
    assert set(collector.points("palisade.approvals", "palisade.approval.need", "palisade.approval.decision")) == {("secret", "rejected")}
    assert (b"zebra" in collector.sent()) == (content == "true")


def test_no_text_of_the_session_is_sent_unless_it_is_asked_for(palisade, model, collector):
    switch_on(palisade, collector)
    palisade.environment["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "true"
    palisade.write("zebra-file", "zebra-text\n")
    palisade.write(".env", "ZEBRA=1\n")
    calls = [call("read", path=path) for path in ("zebra-file", "zebra-missing", ".env")]
    model.say([scripted.thought("zebra-thought"), "zebra-reply", *calls, call("zebra-tool"), call("shell", command="echo zebra; false")], 400)
    assert palisade.run("run", "zebra-prompt").status == 1
    assert [facts(span)["gen_ai.tool.name"] for span in collector.spans("execute_tool")] == ["read", "read", "read", "unknown", "shell"]
    assert set(collector.points("palisade.approvals", "palisade.approval.need", "palisade.approval.decision")) == {("secret", "unattended")}
    assert collector.paths() == PATHS
    assert [word for word in ("zebra", ".env", str(palisade.base), "Bad Request") if word.encode() in collector.sent()] == []


def test_content_has_the_conventions_shapes_and_is_scrubbed_and_cut(palisade, model, collector):
    switch_on(palisade, collector, 'content = true\nheaders = { authorization = "Bearer ${COLLECTOR_TOKEN}" }\n')
    key = palisade.environment["COLLECTOR_TOKEN"] = 'key"with\\escapes-0123'
    palisade.write("notes", "text\n")
    model.say(["Reading.", call("read", path="notes")], call("write", content=key + "é" * 9000, path="long"), f"It is {key}.")
    palisade.done("run", "Go.")

    def messages(span):
        return [json.loads(facts(span)[f"gen_ai.{way}.messages"]) for way in ("input", "output")]

    (first, second, last), (read, write) = collector.spans("chat"), collector.spans("execute_tool")
    asked = [{"role": "user", "parts": [{"type": "text", "content": "Go."}]}]
    parts = [{"type": "text", "content": "Reading."}, {"type": "tool_call", "id": "call0x0", "name": "read", "arguments": {"path": "notes"}}]
    assert messages(first) == [asked, [{"role": "assistant", "parts": parts, "finish_reason": "tool_call"}]]
    result = model.asked[1].results[0]
    assert messages(second)[0] == [{"role": "tool", "parts": [{"type": "tool_call_response", "id": "call0x0", "response": result}]}]
    assert messages(collector.spans()[0]) == [asked, messages(last)[1]]
    assert [facts(read)[f"gen_ai.tool.call.{what}"] for what in ("arguments", "result")] == ['{"path":"notes"}', result]
    written = facts(write)["gen_ai.tool.call.arguments"]
    assert len(written.encode()) <= 8192
    assert (json.loads(written)["path"], json.loads(written)["content"][-6:]) == ("long", "é[cut]")
    assert b"escapes-0123" not in collector.sent()


def test_an_approval_in_the_repl_is_counted_with_its_answer(palisade, model, collector):
    switch_on(palisade, collector)
    palisade.environment["TRACEPARENT"] = f"00-{'ab' * 16}-{'cd' * 8}-01"
    palisade.write(".env", "A=1\n")
    model.say(call("read", path=".env"), "All done.")
    with terminal(palisade) as repl:
        repl.answer("> ", "Go.")
        repl.answer("n [reason] no: ", "y")
        repl.see("All done.")
        repl.answer("> ", "/exit")
        assert repl.status() == 0
    points = collector.points("palisade.approvals", "palisade.approval.need", "palisade.approval.decision")
    assert {labels: point.as_int for labels, point in points.items()} == {("secret", "once"): 1}
    assert [record.span_id for record in collector.logs("palisade.approval")] == [span.span_id for span in collector.spans("execute_tool")]
    assert (collector.resource()["palisade.door"], collector.spans()[0].parent_span_id) == ("repl", b"")


def test_a_driven_session_that_is_closed_in_a_turn_still_sends_it_with_its_door_and_user(palisade, model, collector):
    switch_on(palisade, collector)
    model.say([model.gate()])
    with drive(palisade) as child:
        prompt(child)
        until(lambda: model.asked)
        child.communicate()
    whole, chat = map(facts, collector.spans())
    assert (collector.resource()["palisade.door"], whole["user.name"]) == ("web", "ada")
    assert (whole["palisade.outcome"], chat["error.type"]) == ("interrupted", "interrupted")


def test_a_turn_is_sent_while_nobody_reads_its_events(palisade, model, collector):
    switch_on(palisade, collector)
    palisade.environment["OTEL_BSP_SCHEDULE_DELAY"] = "20"
    model.say("More than a pipe holds. " * 10000)
    command = [palisade.binary, "run", "--json", "Go."]
    with subprocess.Popen(command, cwd=palisade.root, env=palisade.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child:
        until(lambda: collector.spans("invoke_agent"))
        assert child.poll() is None
        assert json.loads(child.communicate()[0].splitlines()[-1])["outcome"] == "done"


@pytest.mark.parametrize(
    ("settings", "variables"),
    [
        ("", {}),
        ("enabled = true", {"OTEL_SDK_DISABLED": "TRUE"}),
        ("enabled = true", {"PALISADE_TELEMETRY": "off"}),
        ("enabled = false", {"PALISADE_TELEMETRY": "on"}),
    ],
)
def test_it_is_off_unless_switched_on_and_any_switch_turns_it_off(palisade, collector, settings, variables):
    configure(palisade, f"[telemetry]\n{settings}\n")
    palisade.environment |= {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.origin, **variables}
    ran = palisade.run("run", "Go.")
    assert (ran.status, notices(ran), collector.requests(), diagnosis(palisade)) == (0, [], [], (True, "off"))


def test_a_trusted_project_cannot_switch_it_on(palisade, collector):
    palisade.write(".palisade/config.toml", f'extra_prompt = "Be brief."\n[telemetry]\nendpoint = "{collector.origin}"\n')
    palisade.done("trust")
    palisade.done("run", "Go.")
    assert collector.requests() == []


def test_once_it_is_on_the_standard_variables_hold(palisade, collector):
    collector.on("POST", "/elsewhere", b"")
    palisade.environment |= {
        "PALISADE_TELEMETRY": "on",
        "OTEL_EXPORTER_OTLP_ENDPOINT": collector.origin + "/",
        "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT": collector.origin + "/elsewhere",
        "OTEL_LOGS_EXPORTER": "none",
        "OTEL_EXPORTER_OTLP_HEADERS": "x-team=a%20b, x-other=c",
        "OTEL_EXPORTER_OTLP_METRICS_HEADERS": "x-team=d",
        "OTEL_RESOURCE_ATTRIBUTES": "team=x%2Cy,service.name=overruled",
        "OTEL_SERVICE_NAME": "nightly",
        "TRACEPARENT": f"00-{'ab' * 16}-{'cd' * 8}-01",
    }
    palisade.done("run", "Go.")
    assert {request.path: request.headers["x-team"] for request in collector.requests()} == {"/v1/traces": "a b", "/elsewhere": "d"}
    assert [collector.resource()[name] for name in ("service.name", "team")] == ["nightly", "x,y"]
    assert (collector.spans()[0].trace_id.hex(), collector.spans()[0].parent_span_id.hex()) == ("ab" * 16, "cd" * 8)


def test_the_config_has_its_secret_sent_and_no_key_that_is_meant_for_another_collector(palisade, model, collector):
    switch_on(palisade, collector, 'signals = ["logs"]\nheaders = { authorization = "Bearer ${secret:collector}" }\n')
    palisade.secrets.add(KEY)
    palisade.done("secret", "set", "--file", "collector", stdin=KEY)
    palisade.environment |= {"OTEL_EXPORTER_OTLP_ENDPOINT": model.origin, "OTEL_EXPORTER_OTLP_HEADERS": "x-own=other"}
    palisade.done("run", "--verbose", "Go.")
    sent = {(request.path, request.headers["authorization"], request.headers.get("x-own")) for request in collector.requests()}
    assert sent == {("/v1/logs", f"Bearer {KEY}", None)}
    assert {record.trace_id for record in collector.logs()} == {b""}
    assert diagnosis(palisade) == (True, f"on, without content: logs to {collector.origin}/v1/logs")


def test_two_variables_are_enough_for_an_administrator(palisade, collector):
    palisade.environment |= {"PALISADE_TELEMETRY_ENDPOINT": collector.origin, "PALISADE_TELEMETRY_HEADERS": "x-team=core"}
    palisade.done("run", "Go.")
    assert {(request.path, request.headers["x-team"]) for request in collector.requests()} == {(path, "core") for path in PATHS}


@pytest.mark.parametrize(
    ("settings", "variables", "cause"),
    [
        ('endpoint = "localhost:4318"', {}, "telemetry.endpoint is not an http:// or https:// address, such as http://localhost:4318"),
        ('headers = { a = "${UNSET}" }', {}, "cannot fill in telemetry.headers: set UNSET"),
        ('headers = { "a b" = "c" }', {}, "telemetry.headers has a header that cannot be sent"),
        ("", {"OTEL_EXPORTER_OTLP_HEADERS": KEY}, "OTEL_EXPORTER_OTLP_HEADERS is not a list such as name=value,name=value"),
        ("", {"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, "OTEL_EXPORTER_OTLP_PROTOCOL asks for gRPC"),
    ],
)
def test_a_bad_setting_is_named_and_the_session_goes_on(palisade, collector, settings, variables, cause):
    configure(palisade, f"[telemetry]\nenabled = true\n{settings}\n")
    palisade.secrets.add(KEY)
    palisade.environment |= {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.origin, **variables}
    ran, (ok, detail) = palisade.run("run", "Go."), diagnosis(palisade)
    assert (ran.status, notices(ran), ok, collector.requests()) == (0, [f"Telemetry is off: {detail}"], False, [])
    assert detail.startswith(cause)


@pytest.mark.parametrize(
    ("settings", "policy", "rule"), [("", '[restrict]\nhosts = ["*.example.com"]', "restrict.hosts"), ("offline = true\n", "", "offline")]
)
def test_the_policy_judges_the_endpoint_that_a_variable_names(palisade, collector, settings, policy, rule):
    """Only `doctor` runs, which connects to no collector."""
    configure(palisade, f"{settings}[telemetry]\nenabled = true\n")
    restrict(palisade, policy)
    palisade.environment |= {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.origin, "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT": "https://otel.invalid"}
    ok, detail = diagnosis(palisade)
    assert (ok, detail.split(": ")[0], rule in detail) == (False, "otel.invalid:443", True), detail


def test_a_policy_can_forbid_it(palisade, collector):
    switch_on(palisade, collector)
    restrict(palisade, "[allow]\ntelemetry = false")
    ran = palisade.run("run", "Go.")
    assert (ran.status, ["allow.telemetry" in line for line in notices(ran)], collector.requests()) == (0, [True], [])


def test_a_policy_that_changes_stops_it_at_once_which_is_said_once(palisade, collector):
    switch_on(palisade, collector, 'signals = ["traces"]\n')
    palisade.environment["OTEL_BSP_SCHEDULE_DELAY"] = "20"
    restrict(palisade, "")
    with drive(palisade) as child:
        assert turn(child) == []
        until(lambda: collector.spans("invoke_agent"))
        restrict(palisade, "[allow]\ntelemetry = false")
        assert ["allow.telemetry" in text for text in until(lambda: turn(child))] == [True]
        assert turn(child) == []
    assert len(collector.spans("invoke_agent")) == 1


@pytest.mark.parametrize("fault", ["dead", "silent", "refusing", "redirecting", "choosy"])
def test_a_collector_that_fails_is_reported_once_and_fails_no_turn(palisade, collector, fault):
    released = threading.Event()
    reply, cause = {
        "dead": (b"", "Connection refused"),
        "silent": (lambda _: released.wait(PATIENCE_S) and HANG_UP, "it did not answer in 2s"),
        "refusing": (Reply(status=401), "it answered 401 Unauthorized"),
        "choosy": (ExportTraceServiceResponse(partial_success={"rejected_spans": 2}).SerializeToString(), "it rejected 2 of"),
        "redirecting": (Reply(status=307, headers={"location": f"{collector.origin}/moved"}), "it answered 307 Temporary Redirect"),
    }[fault]
    collector.answer(reply)
    if fault == "dead":
        collector.origin = f"http://127.0.0.1:{free_port()}"
    switch_on(palisade, collector)
    ran = palisade.run("run", "Go.")
    released.set()
    assert (ran.status, ran.stdout.strip(), [cause in line for line in notices(ran)]) == (0, "Done.", [True]), ran.text


def test_what_a_full_queue_drops_is_counted(palisade, model, collector):
    switch_on(palisade, collector, 'signals = ["traces"]\n')
    palisade.environment["OTEL_BSP_MAX_QUEUE_SIZE"] = "1"
    model.say([call("list", path=f"folder-{number}") for number in range(4)], "Done.")
    # The first batch is held up until all the calls have ended.
    collector.answer(lambda _: until(lambda: len(model.asked) == 2) and b"")
    said = notices(palisade.run("run", "Go."))
    cause = f"{7 - len(collector.spans())} of 7 items were dropped, as their queue was full"
    assert said == [f"Telemetry has not reached {collector.origin}/v1/traces: {cause}."]


def test_a_batch_that_gets_through_on_a_second_try_is_no_loss(palisade, collector):
    collector.answer(Reply(status=503), b"")
    switch_on(palisade, collector, 'signals = ["traces"]\n')
    assert (notices(palisade.run("run", "Go.")), len(collector.spans())) == ([], 2)


def test_a_collector_behind_tls_needs_its_authority_trusted(palisade, collector):
    with folder() as certificates:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificates / "server.pem")
        collector.server.socket = context.wrap_socket(collector.server.socket, server_side=True)
        collector.origin = collector.origin.replace("http:", "https:")
        switch_on(palisade, collector, 'signals = ["traces"]\n')
        assert (["certificate" in line for line in notices(palisade.run("run", "Go."))], collector.requests()) == ([True], [])
        palisade.environment["PALISADE_EXTRA_CAS"] = str(certificates / "ca.crt")
        assert (notices(palisade.run("run", "Go.")), len(collector.spans())) == ([], 2)
