"""`palisade mcp setup`, on the clients' files in a home folder of the test's own."""

import json
import os
import sys
import tomllib

import pytest
from fixtures import restrict
from lending import client, use
from mcp import StdioServerParameters

DESKTOP = "Library/Application Support" if sys.platform == "darwin" else ".config"
FILES = {
    "claude": (".claude.json", ".claude/CLAUDE.md"),
    "claude-desktop": (f"{DESKTOP}/Claude/claude_desktop_config.json",),
    "codex": (".codex/config.toml", ".codex/AGENTS.md"),
}
JSON = '{\n\t// mine\n\t"z": 1.50,\n\t"mcpServers": {\n\t\t"other": {"command": "x"} /* kept */\n\t},\n\t"a": "\\u00e9"\n}\n'
TOML = "# mine\nmodel   = 'x' # kept\n\n[mcp_servers.other]\ncommand = \"x\"\n\n[tui]\ntext = '''\n  é\n'''\n"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def home(palisade):
    return palisade.base / "home"


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def tree(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def entry(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text)["mcp_servers"]["palisade"] if path.suffix == ".toml" else json.loads(text)["mcpServers"]["palisade"]


@pytest.mark.anyio
@pytest.mark.parametrize("name", FILES)
async def test_the_entry_starts_a_server_for_the_project(palisade, home, name):
    palisade.write("a.txt", "one\n")
    palisade.done("mcp", "setup", name)
    config, *instructions = (home / file for file in FILES[name])
    assert (sorted(tree(home)), config.stat().st_mode & 0o777) == (sorted(FILES[name]), 0o600)
    assert [word in file.read_text() for file in instructions for word in ("`context_pack`", "`memory_add`")] == [True] * 2 * len(instructions)
    found = entry(config)
    assert found["env"] == {"PALISADE_HOME": str(palisade.home)}
    folder = "/" if name == "claude-desktop" else palisade.root
    async with client(StdioServerParameters(command=found["command"], args=found["args"], env={"HOME": str(home), **found["env"]}, cwd=folder)) as started:
        assert (await use(started, "read", path="a.txt"), "`context_pack`" in started.instructions) == (("ok", "1\tone\n"), True)


FORMS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "mixed": lambda text: text.replace("\n", "\r\n", 2),
    "packed": lambda text: text.replace("\t// mine", "").replace("\n", "") if text.startswith("{") else text.replace("\n\n", "\n"),
    "unended": lambda text: text.rstrip("\n"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("name", ["claude", "codex"])
def test_the_rest_of_each_file_stays_byte_for_byte(palisade, home, name, form):
    config, instructions = (home / file for file in FILES[name])
    put(config, form(TOML if name == "codex" else JSON)).chmod(0o640)
    instructions.parent.mkdir(exist_ok=True)
    instructions.symlink_to(put(home / "dotfiles/rules.md", form("# Mine\n\nBe brief.\n")))
    before = tree(home)
    assert "Would change" in palisade.done("mcp", "setup", name, "--dry-run")
    assert tree(home) == before

    palisade.done("mcp", "setup", name)
    after = tree(home)
    for file in FILES[name]:
        rest = iter(after[file])
        assert (all(byte in rest for byte in before[file]), b"palisade" in after[file]) == (True, True)
        assert before[file].count(b"\n") != before[file].count(b"\r\n") or after[file].count(b"\n") == after[file].count(b"\r\n")
    assert (config.stat().st_mode & 0o777, instructions.is_symlink()) == (0o640, True)
    assert (palisade.done("mcp", "setup", name).endswith("is set up already."), tree(home)) == (True, after)

    palisade.done("mcp", "setup", name, "--remove")
    assert tree(home) == before
    assert palisade.done("mcp", "setup", name, "--remove").startswith("There is nothing")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("claude", '{"mcpServers":{"palisade":{"command":"old","args":["mcp","serve","--tools","read"],"timeout":5}}}'),
        ("codex", '[mcp_servers.palisade]\ncommand = "old"\nargs = ["mcp", "serve", "--tools", "read"]\ntimeout = 5\n'),
        ("codex", 'mcp_servers = { palisade = { command = "old", args = ["mcp", "serve", "--tools", "read"], timeout = 5 } }\n'),
    ],
)
def test_setting_up_again_keeps_what_the_user_has_added(palisade, home, name, text):
    config = put(home / FILES[name][0], text)
    for _ in range(2):
        palisade.done("mcp", "setup", name, "--profile", "restricted", "--offline")
    arguments = ["mcp", "serve", "--tools", "read", "--profile", "restricted", "--offline"]
    assert entry(config) == {"command": os.path.realpath(palisade.binary), "args": arguments, "timeout": 5, "env": {"PALISADE_HOME": str(palisade.home)}}


@pytest.mark.parametrize(
    ("name", "index", "content", "cause"),
    [
        ("claude", 0, '{"a": 1\n "b": 2}', "line 1"),
        ("claude", 0, "[]", "must hold an object"),
        ("claude", 0, '{"mcpServers": []}', "must be an object"),
        ("claude", 0, '{"mcpServers": {"palisade": {"url": "x"}}}', "rename or remove"),
        ("claude", 0, "[" * 99999, "not JSON"),
        ("claude", 0, "{}".encode("utf-16"), "not UTF-8"),
        ("claude", 1, "<!-- palisade:begin -->\nMine.\n", "mend that by hand"),
        ("codex", 0, "a = 1\nb = \n", "line 2"),
        ("codex", 0, "mcp_servers = 1\n", "must be a table"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_is_named_and_nothing_changes(palisade, home, name, index, content, cause):
    file = put(home / FILES[name][index], content)
    before = tree(home)
    ran = palisade.run("mcp", "setup", name)
    assert (ran.status, str(file) in ran.stderr, cause in ran.stderr, tree(home)) == (2, True, True, before), ran.text


def test_the_clients_variables_and_codexs_override_are_followed(palisade, home):
    palisade.environment |= {"CLAUDE_CONFIG_DIR": str(home / "a"), "CODEX_HOME": str(home / "b")}
    override = put(home / "b/AGENTS.override.md", "Mine.\n")
    for name in ("claude", "codex"):
        palisade.done("mcp", "setup", name)
    assert sorted(tree(home)) == ["a/.claude.json", "a/CLAUDE.md", "b/AGENTS.override.md", "b/config.toml"]
    assert "context_pack" in override.read_text()


def test_a_projects_files_are_portable_and_palisade_does_not_serve_itself(palisade, home):
    palisade.write("AGENTS.md", "Ours.\n")
    (palisade.root / "CLAUDE.md").symlink_to("AGENTS.md")
    for name in ("claude", "codex"):
        palisade.done("mcp", "setup", name, "--project")
    portable = {"command": "palisade", "args": ["mcp", "serve"]}
    assert (entry(palisade.root / ".mcp.json"), entry(palisade.root / ".codex/config.toml")) == (portable, {**portable, "tool_timeout_sec": 600})
    assert ((palisade.root / "AGENTS.md").read_text().count("context_pack"), tree(home)) == (1, {})
    assert palisade.done("mcp", "list", "--json") == "[]"
    assert palisade.run("mcp", "setup", "claude-desktop", "--project").status == 2

    (palisade.root / "CLAUDE.md").unlink()
    (palisade.root / "CLAUDE.md").symlink_to(home / "elsewhere")
    ran = palisade.run("mcp", "setup", "claude", "--project")
    assert (ran.status, "leads out of this project" in ran.stderr, tree(home)) == (2, True, {})


def test_the_admin_policy_stops_a_setup_but_not_its_removal(palisade):
    palisade.done("mcp", "setup", "codex")
    restrict(palisade, "allow.mcp_serve = false")
    assert palisade.run("mcp", "setup", "claude").status == 3
    assert "Changed" in palisade.done("mcp", "setup", "codex", "--remove")
