"""Completion through `palisade lsp`, driven by pygls's client."""

import json
import subprocess
import time

import pytest
from fixtures import configure
from harness import ROOT
from lsp_editor import FULL, Editor, Filler, at, span
from pygls.exceptions import JsonRpcException
from scripted import PATIENCE_S, until

SECRET = "s3cr3t-0123456789abcdef"
CANCELLED, MODIFIED = -32800, -32801


@pytest.fixture
def filler():
    filler = Filler()
    yield filler
    filler.close()


@pytest.fixture
def start(palisade, filler):
    editors = []

    def start(*flags, settings='model = "own/coder"\ndebounce_ms = 0', capabilities=FULL):
        configure(palisade, f'[providers.own]\nbase_url = "{filler.origin}/v1"\nfim = "completions"\n[completion]\n{settings}')
        editors.append(Editor(palisade, *flags))
        editors[-1].initialize(capabilities)
        return editors[-1]

    yield start
    for editor in editors:
        editor.close()


def code(future):
    return future.exception(PATIENCE_S).code


# tests/sdks/check.py holds these to the vendors' types.
FIM = {vendor: (it["request"], it["reply"]) for vendor, it in json.loads((ROOT / "tests/sdks/fim.json").read_text()).items()}
INFILL = {"model": "coder", "input_prefix": "f(", "input_suffix": ")", "n_predict": 128, "temperature": 0, "cache_prompt": True}


@pytest.mark.parametrize(
    ("provider", "base", "route", "body", "reply"),
    [
        ("deepseek", "", "/beta/completions", *FIM["deepseek"]),
        ("deepseek", "/v1", "/beta/completions", FIM["deepseek"][0], {"choices": [{"text": "a"}]}),
        ("mistral", "/v1", "/v1/fim/completions", *FIM["mistral"]),
        ("ollama", "", "/api/generate", *FIM["ollama"]),
        ("llama.cpp", "/v1", "/infill", INFILL, {"content": "a\ncut", "stop_type": "limit"}),
    ],
)
def test_each_provider_is_asked_in_its_own_format(palisade, start, filler, provider, base, route, body, reply):
    palisade.environment |= {"DEEPSEEK_API_KEY": "key", "MISTRAL_API_KEY": "key"}
    configure(palisade, f'[providers."{provider}"]\nbase_url = "{filler.origin}{base}"')
    editor, filler.reply = start(settings=f'model = "{provider}/coder"\ndebounce_ms = 0'), reply
    editor.open("a.py", "f()")
    assert editor.request_completion("a.py", 0, 2).result(PATIENCE_S) == {"items": [{"insertText": "a", "range": span((0, 2))}]}
    assert filler.asked == [(route, body)]


def test_a_model_that_cannot_fill_in_the_middle_is_asked_by_chat_from_then_on(start, filler):
    chat = {"choices": [{"message": {"content": "<fill> 1</fill>"}, "finish_reason": "stop"}]}
    filler.reply = lambda path: chat if "chat" in path else (400, {"error": "suffix is not currently supported"})
    editor = start()
    editor.open("a.py", "x =\ny =")
    assert [editor.complete("a.py", line, 3) for line in (0, 1)] == [" 1", " 1"]
    assert [path for path, _ in filler.asked] == ["/v1/completions", "/v1/chat/completions", "/v1/chat/completions"]
    assert filler.asked[1][1]["messages"][1:] == [{"role": "user", "content": "a.py\n\nx =<cursor/>\ny ="}]
    assert editor.messages() == ["own/coder cannot fill in the middle, so it is asked by chat, which is slower."]


def test_a_burst_of_typing_asks_the_model_once(start, filler):
    editor, requests = start(settings='model = "own/coder"\ndebounce_ms = 1500'), []
    editor.open("a.py", "")
    for column, letter in enumerate("print"):
        editor.type("a.py", span((0, column)), letter)
        requests.append(editor.request_completion("a.py", 0, column + 1))
    assert requests.pop().result(PATIENCE_S)["items"][0]["insertText"] == "filled"
    assert [code(request) for request in requests] == [MODIFIED] * 4
    assert filler.gaps == [("print", "")]


def test_by_default_a_request_waits_300_ms_for_a_newer_one(start):
    editor = start(settings='model = "own/coder"')
    editor.open("a.py", "one two")
    editor.complete("a.py", 0, 1)
    began = time.monotonic()
    assert editor.complete("a.py", 0, 2) == "filled"
    assert time.monotonic() - began >= 0.3


def test_a_cancel_a_newer_request_and_an_edit_each_hang_up_on_the_model(start, filler):
    editor, filler.reply = start(), None
    editor.open("a.py", "one two")
    endings = [
        (lambda: editor.notify("$/cancelRequest", {"id": "request 0"}), CANCELLED),
        (lambda: editor.type("a.py", span((0, 0)), "x"), MODIFIED),
        (lambda: editor.complete("unopened.py", 0, 0), CANCELLED),
    ]
    for count, (end, expected) in enumerate(endings):
        request = editor.request_completion("a.py", 0, 3, f"request {count}")
        until(lambda count=count: len(filler.asked) > count)
        assert filler.hang_ups == count
        end()
        assert code(request) == expected
        until(lambda count=count: filler.hang_ups > count)


def test_the_cache_keeps_the_fifty_last_used(start, filler):
    editor = start()
    editor.open("a.py", "x\n" * 60)
    for line in [*range(50), 0, 50, 0, *range(2, 51)]:
        assert editor.complete("a.py", line, 1) == "filled"
    assert len(filler.asked) == 51
    editor.complete("a.py", 1, 1)
    assert len(filler.asked) == 52


def test_typing_along_a_suggestion_asks_nothing_until_it_is_left_or_used_up(start, filler):
    editor, filler.reply = start(), "é + b"
    editor.open("a.py", "# More than is sent.\n" * 500 + "x = \ny")
    assert editor.complete("a.py", 500, 4) == "é + b"
    editor.type("a.py", span((500, 4)), "é +")
    assert (editor.complete("a.py", 500, 7), len(filler.asked)) == (" b", 1)
    editor.type("a.py", span((500, 7)), " b")
    assert (editor.complete("a.py", 500, 9), len(filler.asked)) == ("é + b", 2)
    editor.type("a.py", span((500, 4), (500, 9)), "é -")
    assert (editor.complete("a.py", 500, 7), len(filler.asked)) == ("é + b", 3)


@pytest.mark.parametrize(("offered", "width"), [([], 2), (["utf-8", "utf-16"], 4), (["utf-32"], 1)])
def test_positions_count_in_the_agreed_encoding_and_line_breaks_are_the_files(start, filler, offered, width):
    editor, filler.reply = start(capabilities={**FULL, "general": {"positionEncodings": offered}}), "a\nb"
    editor.open("a.py", "gone\r\n😀x😀;\r\nend")
    editor.type("a.py", span((0, 0), (1, 0)), "new\r\n\r\n")
    editor.type("a.py", span((2, width), (2, width + 1)), "yz")
    cursor = (2, 2 * width + 2)
    assert editor.request_completion("a.py", *cursor).result(PATIENCE_S) == {"items": [{"insertText": "a\r\nb", "range": span(cursor)}]}
    assert filler.gaps == [("new\n\n😀yz😀", ";\nend")]


def test_only_a_window_of_a_large_file_is_sent_and_nothing_of_a_huge_one(start, filler):
    editor, line = start(), "x" * 1023 + "\n"
    editor.open("large.py", line * 2000)
    editor.open("huge.py", line * (16 << 10) + "x")
    assert [editor.complete(name, 1000, 0) for name in ("large.py", "huge.py")] == ["filled", None]
    assert filler.gaps == [(line * 5, line * 2)]
    assert editor.messages("log") == [f"{editor.uri('huge.py')} is not open, or is larger than 16 MiB."]


def test_an_editor_with_no_inline_completion_gets_it_in_its_menu(start, filler):
    editor, filler.reply = start(capabilities={}), "nt(1)\nmore"
    assert "completionProvider" in editor.offered
    editor.open("a.py", "  pri")
    (item,) = editor.ask("textDocument/completion", {"textDocument": {"uri": editor.uri("a.py")}, "position": at(0, 5)})["items"]
    assert (item["label"], item["textEdit"]) == ("print(1)", {"range": span((0, 2), (0, 5)), "newText": "print(1)\nmore"})


@pytest.mark.parametrize(
    ("settings", "offered"),
    [("", ["inlineCompletionProvider"]), ("menu = true", ["completionProvider", "inlineCompletionProvider"]), ('model = "off"', [])],
)
def test_the_config_says_which_kinds_are_offered(start, settings, offered):
    assert sorted(name for name in start(settings=settings).offered if "ompletion" in name) == offered


def test_with_no_model_the_user_is_told_once_and_the_main_one_is_not_asked(start, model):
    editor = start(settings="")
    editor.open("a.py", "one two")
    assert [editor.complete("a.py", 0, column) for column in (1, 2)] == [None, None]
    (message,) = editor.messages()
    assert "palisade config set completion.model" in message
    assert model.asked == []


def test_a_failing_model_is_reported_once_and_then_left_alone(start, filler):
    editor, filler.reply = start(), (401, {"error": "no"})
    editor.open("a.py", "one two")
    assert [editor.complete("a.py", 0, column) for column in range(6)] == [None] * 6
    assert editor.messages() == [f"No completion: {filler.origin}/v1 answered 401 Unauthorized: no (check the API key)"]
    assert len(filler.asked) == 3


def test_secret_ignored_and_outside_files_are_never_sent(palisade, start, filler):
    for name, text in {".env": "A=1", ".palisadeignore": "private/", "sub/.codebuddyignore": "*.csv", "private/real.py": "x"}.items():
        palisade.write(name, text)
    (palisade.base / "outside.py").write_text("x")
    for link, target in {"env.py": ".env", "veiled.py": "private/real.py", "out.py": "../outside.py", "private/in.py": "../a.py"}.items():
        (palisade.root / link).symlink_to(target)
    (palisade.root / "hard.py").hardlink_to(palisade.root / ".env")
    palisade.write("a.py", "x")
    editor = start()
    secret = [".env", "new/.env.local", "id_rsa", "env.py", "hard.py", ".git/config"]
    ignored = ["private/real.py", "private/new/new.py", "sub/a.csv", "veiled.py", "private/in.py"]
    for name in [*secret, *ignored, "out.py", "../outside.py", "new/..%2F..%2Foutside.py", "untitled:Untitled-1"]:
        editor.open(name, "some text")
        assert editor.complete(name, 0, 4) is None, name
    assert filler.asked == []
    assert f"{palisade.root}/sub/a.csv is not sent: What sub/.codebuddyignore names is left out." in editor.messages("log")
    for name in ["a.py", ".env.example", "not%20saved/%C3%A9.py"]:
        editor.open(name, "some text")
        assert editor.complete(name, 0, 4) == "filled", name
    events = (json.loads(line) for log in (palisade.home / "data/audit").rglob("*.jsonl") for line in log.read_text().splitlines())
    actions = (record.get("event", record).get("action", {}) for record in events)
    assert [action["complete"]["path"] for action in actions if "complete" in action] == ["a.py", ".env.example", "not saved/é.py"]


def test_a_workspace_that_is_the_home_folder_sends_nothing(palisade, start, filler):
    palisade.environment["HOME"] = str(palisade.root)
    editor = start()
    editor.open(".aws/credentials", "some text")
    assert (editor.complete(".aws/credentials", 0, 4), filler.asked) == (None, [])


def test_the_values_of_secrets_are_taken_out_even_with_the_cursor_in_one(palisade, start, filler):
    palisade.write(".env", f"API_TOKEN={SECRET}")
    palisade.environment["GROQ_API_KEY"] = "gsk-0123456789"
    editor = start()
    editor.open("a.py", f"a = '{SECRET}'\n\nb = 'gsk-0123456789'")
    assert [editor.complete("a.py", 0, 15), editor.complete("a.py", 1, 0)] == [None, "filled"]
    assert filler.gaps == [("a = '[secret]'\n", "\nb = '[secret]'")]


def test_the_policy_is_read_again_for_each_request(palisade, start, filler):
    policy = palisade.base / "policy.toml"
    policy.write_text("version = 1")
    palisade.environment["PALISADE_EXTRA_POLICY"] = str(policy)
    editor = start()
    editor.open("a.py", "one two")
    assert editor.complete("a.py", 0, 1) == "filled"
    for column, rule in enumerate(['providers = ["ollama"]', 'endpoints = ["llm.test"]'], 2):
        policy.write_text(f"version = 1\n[restrict]\n{rule}")
        assert editor.complete("a.py", 0, column) is None
    assert ("restrict.providers" in editor.messages()[0], "restrict.endpoints" in editor.messages("log")[0]) == (True, True)
    assert len(filler.asked) == 1


def test_offline_a_provider_that_runs_a_program_is_refused(palisade, start, filler):
    configure(palisade, f'[providers.gate]\nbase_url = "{filler.origin}"\ntoken_command = ["echo", "token"]')
    editor = start("--offline", settings='model = "gate/coder"')
    editor.open("a.py", "one two")
    assert (editor.complete("a.py", 0, 1), filler.asked) == (None, [])
    assert "offline" in editor.messages()[0]


def test_answered_and_dropped_requests_count_towards_the_spending_limit(palisade, start, filler):
    # A dollar for each hundred tokens that are read.
    configure(palisade, "[prices.coder]\ninput = 10000\noutput = 0")
    editor = start("--spending-limit", "1.5")
    editor.open("a.py", "x" * 300)
    assert editor.complete("a.py", 0, 1) == "filled"
    filler.reply = None
    dropped = editor.request_completion("a.py", 0, 2)
    until(lambda: len(filler.asked) == 2)
    assert (editor.complete("a.py", 0, 3), code(dropped), len(filler.asked)) == (None, CANCELLED, 2)
    assert editor.messages() == ["No completion: the spending limit of $1.5 is reached; restart the language server to go on"]


def test_a_projects_config_names_the_model_only_once_it_is_trusted(palisade, start, filler):
    palisade.write(".palisade/config.toml", '[completion]\nmodel = "own/theirs"')
    before = start()
    palisade.done("trust")
    after = Editor(palisade)
    after.initialize()
    for editor in (before, after):
        editor.open("a.py", "one two")
        editor.complete("a.py", 0, 1)
    after.close()
    assert [body["model"] for _, body in filler.asked] == ["coder", "theirs"]


@pytest.mark.parametrize(("settings", "folder", "cause"), [("[completion]\nmodle = 1", "work", "modle"), ("", "gone", "cannot work in")])
def test_what_keeps_it_from_starting_is_the_answer_to_initialize(palisade, settings, folder, cause):
    configure(palisade, settings)
    editor = Editor(palisade)
    with pytest.raises(JsonRpcException, match=cause):
        editor.initialize(root=palisade.base / folder)
    editor.close()
    assert editor.process.returncode == 2


def framed(*messages):
    bodies = (one if isinstance(one, bytes) else json.dumps({"jsonrpc": "2.0", **one}).encode() for one in messages)
    return b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)


def raw(palisade, sent):
    done = subprocess.run([palisade.binary, "lsp"], cwd=palisade.root, env=palisade.environment, input=sent, capture_output=True, check=False)
    return done.returncode, [json.loads(part.split(b"\r\n\r\n")[1]) for part in done.stdout.split(b"Content-Length")[1:]], done.stderr.decode()


def test_a_bad_message_gets_its_error_and_the_server_goes_on(palisade):
    methods = ["shutdown", "initialize", "initialize", "no/such", "textDocument/inlineCompletion", "shutdown", "shutdown"]
    requests = [{"id": number, "method": method, "params": {}} for number, method in enumerate(methods)]
    status, answers, _ = raw(palisade, framed(*requests[:2], b"{oops\xff", b"[" * 9999, *requests[2:], {"method": "exit"}))
    codes = [(0, -32002), (1, None), (None, -32700), (None, -32700), (2, -32600), (3, -32601), (4, -32602), (5, None), (6, -32600)]
    assert (status, [(one["id"], one.get("error", {}).get("code")) for one in answers]) == (0, codes)


def test_after_an_edit_that_cannot_be_read_no_buffer_is_trusted(palisade):
    file = {"uri": (palisade.root / "a.py").as_uri(), "languageId": "x", "version": 1, "text": "x"}
    opening = [{"id": 0, "method": "initialize"}, {"method": "textDocument/didOpen", "params": {"textDocument": file}}]
    ask = {"id": 1, "method": "textDocument/codeAction", "params": {"textDocument": file, "range": span((0, 0))}}
    edit = {"textDocument": file, "contentChanges": [{"range": span((0, -1)), "text": "y"}]}
    status, answers, _ = raw(palisade, framed(*opening, ask, {"method": "textDocument/didChange", "params": edit}, ask))
    assert (status, [len(one["result"]) for one in answers if one.get("id") == 1]) == (1, [4, 0])


@pytest.mark.parametrize(
    ("sent", "cause"),
    [(b"Content-Length: 99999999999999\r\n\r\n", "more than 128 MiB"), (b'{"id": 1}\n', "start with headers"), (b"a:" * 9999, "does not end")],
    ids=["huge", "unframed", "endless"],
)
def test_input_that_is_not_the_protocol_ends_it_with_the_cause(palisade, sent, cause):
    status, answers, said = raw(palisade, sent)
    assert (status, answers, cause in said) == (2, [], True)
