"""`palisade connect`, and what holds for every connector. GitHub stands for them."""

import json

from harness.standin import Reply
from harness.terminal import repl, terminal
from test_github import BASE, REPO, TOKEN, github, vendor  # noqa: F401 - One is a fixture.

COMMENTS = f"{REPO}/issues/12/comments"


def connections(palisade, name="github"):
    (own,) = (one for one in json.loads(palisade.done("connect", "list", "--json")) if one["name"] == name)
    return {one["environment"]: (one["hosts"], one["writes"]) for one in own["connections"]}


def tools(palisade, *flags):
    names = (tool["name"] for tool in json.loads(palisade.done("tool", "list", "--json", *flags)))
    return [name for name in names if name.startswith("github.")]


def serving(stand_in, login):
    server = stand_in(vendor("api.github.com"))
    server.host = server.origin.removeprefix("http://")
    return server.on("GET", f"{BASE}/user", server.vendor.reply("GET", "/user", {"login": login}))


def test_it_asks_at_a_terminal_hides_the_token_and_says_what_it_has_granted(palisade, stand_in):
    server = serving(stand_in, "ada")
    palisade.prepare("github")
    palisade.secrets.add(TOKEN)
    with terminal(palisade, "connect", "GitHub") as screen:
        screen.answer("[https://api.github.com]: ", "ftp://wrong")
        screen.see("It must be like https://example.com/path")
        screen.answer("[https://api.github.com]: ", server.origin + "/")
        screen.answer("oken: ", TOKEN)
        screen.see("Signed in as ada.")
        screen.see(f"The connector can reach {server.host}, and none of your files.")
        screen.see("It never sees the token")
        screen.see("It only reads.")
        assert screen.status() == 0
    assert connections(palisade) == {"local": ([server.host], "off")}


def test_nothing_is_stored_or_lost_unless_the_test_passes(palisade, stand_in):
    good, bad = serving(stand_in, "ada"), stand_in(None).on("GET", f"{BASE}/user", Reply({"message": "Bad credentials"}, 401))
    palisade.connect("github", address=good.origin, secrets=[TOKEN])
    ran = palisade.attempt("github", address=bad.origin, secrets=["another-dummy-token"])
    assert ran.status == 1 and "does not accept the credential" in ran.stderr and "Nothing is stored." in ran.stderr
    assert palisade.done("connect", "check", "github") == "Signed in as ada."
    assert good.requests()[-1].headers["authorization"] == f"Bearer {TOKEN}"
    for words, said in [
        (["nothing"], "there is no connector called"),
        (["github", "--set", "adress=x"], '--set has no "adress"'),
        (["github", "--set", f"address=https://ada:{TOKEN}@example.com"], "with no login or query in it"),
        (["github", "--secret", f"token={TOKEN}"], "never a value"),
        (["github", "--set", f"address={bad.origin}"], "the token is empty"),
        (["remove", "gitlab"], "gitlab is not connected"),
    ]:
        ran = palisade.run("connect", *words)
        assert ran.status == 2 and said in ran.stderr, ran.text


def test_each_environment_has_its_own_address_secret_and_leave_to_write(palisade, stand_in):
    local, prod = serving(stand_in, "ada"), serving(stand_in, "bot")
    palisade.connect("github", "--writes", "allow", address=local.origin, secrets=[TOKEN])
    palisade.environment["PROD_TOKEN"] = "prod-dummy-token-0123"
    palisade.secrets.add("prod-dummy-token-0123")
    said = palisade.connect("github", "--environment", "prod", "--secret", "token=env:PROD_TOKEN", address=prod.origin)
    assert "`palisade connect github --environment prod --writes ask`" in said
    assert connections(palisade) == {"local": ([local.host], "allow"), "prod": ([prod.host], "off")}
    assert palisade.done("tool", "call", "github.check", "{}", "--environment", "prod") == "Signed in as bot."
    assert {one.headers["authorization"] for one in prod.requests()} == {"Bearer prod-dummy-token-0123"}
    assert tools(palisade) and not tools(palisade, "--environment", "qa")

    palisade.connect("github", address=prod.origin, secrets=[TOKEN])
    assert connections(palisade)["local"] == ([prod.host], "off")
    palisade.done("connect", "remove", "github")
    assert list(connections(palisade)) == ["prod"] and TOKEN not in (palisade.home / "credentials.toml").read_text()


def test_one_that_is_not_connected_is_not_in_the_prompt(palisade, stand_in):
    def prompt():
        palisade.session()
        return next(text for text in reversed(palisade.seen) if text.startswith('{"model"') or '"messages"' in text)

    before = prompt()
    assert "github" not in before.lower()
    palisade.connect("github", address=serving(stand_in, "ada").origin, secrets=[TOKEN])
    assert "github" in prompt() and "gitlab" not in prompt().lower()
    palisade.done("connect", "remove", "github")
    assert tools(palisade) == []


def test_a_change_is_shown_whole_and_made_only_if_the_user_agrees(palisade, github, stand_in):  # noqa: F811
    github.has("POST", COMMENTS, {"html_url": "https://github.example/1"}, status=201)
    palisade.done("connect", "github", "--writes", "ask")
    arguments = {"path": COMMENTS, "method": "POST", "body": {"body": "Mended"}}
    assert "--writes allow` grants it" in palisade.fail("github.request", **arguments).text

    def answer(request):
        call = {"function": {"name": "call_tool", "arguments": json.dumps({"name": "github.request", "arguments": arguments})}}
        is_over = request.json["messages"][-1]["role"] == "tool"
        return {"choices": [{"message": {"content": "Finished."} if is_over else {"tool_calls": [call]}}]}

    with repl(palisade, stand_in(None).on("POST", "/chat/completions", answer)) as screen:
        for word, sent in [("n", []), ("y", [(COMMENTS, {"body": "Mended"})])]:
            screen.answer("> ", "Say so.")
            screen.see("Allow this change to github?")
            shown = screen.answer("y once, n [reason] no: ", word)
            assert f'{COMMENTS}\n  │ {{\n  │   "body": "Mended"\n  │ }}' in shown
            screen.see("Finished.")
            assert github.written() == sent


def test_withdrawing_a_connection_reaches_a_session_that_is_open(palisade, github):  # noqa: F811
    github.has("POST", COMMENTS, {}, status=201)
    write = ("github.request", {"path": COMMENTS, "method": "POST", "body": {"body": "Mended"}})
    for withdrawal in (["github", "--writes", "off"], ["remove", "github"]):
        palisade.allow_writes("github")
        before = len(github.written())
        (_, refused), _, _ = palisade.session(write, lambda _, words=withdrawal: palisade.done("connect", *words) and write)
        assert "the connection to github has changed" in refused and len(github.written()) == before + 1


def test_connecting_again_keeps_the_secret_for_its_host_and_the_leave_to_write_for_its_answers(palisade, github):  # noqa: F811
    palisade.allow_writes("github")
    assert "makes it without asking" in palisade.connect("github")
    assert "It only reads." in palisade.connect("github", address=github.origin + BASE)
    assert github.requests()[-1].headers["authorization"] == f"Bearer {TOKEN}"
    assert "the token is empty" in palisade.attempt("github", "--no-check", address="http://git.invalid").stderr
    warned = palisade.attempt("github", "--no-check", address="http://git.invalid", secrets=[TOKEN])
    assert warned.stderr == "http://git.invalid is not https, so anyone on the way can read the credential.\n"
    assert "git.invalid:80" in palisade.done("connect", "--environment", "qa", "list")


def test_an_admin_policy_limits_connectors_that_are_connected_already(palisade, github):  # noqa: F811
    palisade.allow_writes("github")
    policy = palisade.base / "policy.toml"
    palisade.environment["PALISADE_EXTRA_POLICY"] = str(policy)
    policy.write_text("version = 1\nallow.connector_writes = false\n")
    assert "allow.connector_writes" in palisade.fail("github.request", path=COMMENTS, method="POST").text
    assert palisade.run("connect", "github", "--writes", "ask").status == 3
    policy.write_text("version = 1\nrestrict.connectors = ['jira']\n")
    assert tools(palisade) == [] and palisade.run("connect", "github").status == 3
    assert github.written() == []


def test_a_damaged_list_of_connections_stops_only_them_and_is_left_alone(palisade, github):  # noqa: F811
    file = palisade.home / "data/connections.json"
    file.write_text(file.read_text()[:40])
    ran = palisade.run("tool", "list")
    assert ran.status == 0 and "No connector is loaded" in ran.stderr and "connections.json" in ran.stderr
    assert palisade.attempt("github", address=github.origin, secrets=[TOKEN]).status != 0
    assert len(file.read_text()) == 40


def test_a_secret_in_a_file_is_decoded_or_refused(palisade, stand_in):
    server, file = serving(stand_in, "ada"), palisade.base / "token"
    for content, words in [
        (b"\r\n", "is empty"),
        (b"caf\xe9", "it is not text"),
        (TOKEN.encode("utf-16-le"), "it is not text"),
        (f"{TOKEN}\r\n".encode("utf-16"), "as ada"),
    ]:
        file.write_bytes(content)
        assert words in palisade.attempt("github", "--secret", f"token=file:{file}", address=server.origin).text
    assert [one.headers["authorization"] for one in server.requests()] == [f"Bearer {TOKEN}"]
