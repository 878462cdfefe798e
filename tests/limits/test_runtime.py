"""The limits that the host sets on every tool, and those of the policy and of secrets."""

import gzip
import json

import pytest
from fixtures import configure, restrict
from harness import ROOT
from harness.standin import Reply, StandIn
from scripted import call

KIB, MIB = 2**10, 2**20
VALUE = "a-long-enough-value"


def sizes(edge):
    return pytest.mark.parametrize(("size", "fits"), [(edge, True), (edge + 1, False), (edge * 10, False)])


def install(palisade, name):
    component = palisade.base / f"{name}.wasm"
    component.write_bytes(gzip.decompress((ROOT / f"tests/plugins/built/{name}.wasm.gz").read_bytes()))
    palisade.done("plugin", "install", "--yes", component)


def check(palisade, fits, refusal, tool, /, **arguments):
    """A call either works or gives that refusal. Returns its output."""
    ran = palisade.run("tool", "call", tool, "-", stdin=json.dumps(arguments))
    assert (ran.status == 0, refusal in ran.text) == (fits, not fits), ran.text[:500]
    return ran.stdout


@pytest.fixture
def service(palisade):
    """A server on loopback, which is the origin of the secret `service`."""
    service = StandIn(None)
    palisade.environment["SERVICE_KEY"] = VALUE
    secret = f'origin = "{service.origin}"\nenv = "SERVICE_KEY"\nvariable = "SERVICE_URL"\nper_minute = 3'
    port = service.server.server_port
    configure(palisade, f"[permissions]\nports = [{port}]\n[secrets.service]\n{secret}")
    yield service
    service.close()


@sizes(4096)
def test_bytes_of_a_path(palisade, size, fits):
    palisade.write("f", "text")
    check(palisade, fits, "A path has at most 4096 bytes", "read", path="." + "/" * (size - 2) + "f")


@sizes(40)
def test_symlinks_in_a_row(palisade, size, fits):
    palisade.write("0", "text")
    for number in range(size):
        (palisade.root / str(number + 1)).symlink_to(str(number))
    check(palisade, fits, "Too many levels of symbolic links", "read", path=str(size))


@sizes(16 * KIB)
def test_bytes_of_a_pattern(palisade, size, fits):
    check(palisade, fits, "A pattern has between 1 and 16384 bytes", "search", pattern="x" * size)


@sizes(KIB)
def test_bytes_of_a_glob(palisade, size, fits):
    check(palisade, fits, "of at most 1024 bytes each", "list", glob="x" * size)


@sizes(32 * KIB)
def test_characters_of_a_result(palisade, size, fits):
    install(palisade, "unruly")
    cut = "" if fits else f"\n[Cut: the result has {2 * size} bytes, and the limit is {64 * KIB}.]"
    assert palisade.call("unruly.flood", characters=size) == "é" * 32 * KIB + cut


@pytest.mark.parametrize(
    ("tool", "cause"),
    [
        ("hoard", "needed more than its 256 MiB of memory"),
        ("spin", "computed for more than its 1s"),
        ("chatter", "reported more than 8 MiB"),
        ("leak", "held more than 64 open handles"),
    ],
)
def test_a_tool_that_never_stops_is_stopped(palisade, tool, cause):
    install(palisade, "unruly")
    palisade.write("f", "")
    configure(palisade, "[limits]\ncompute_s = 1" if tool == "spin" else "")
    assert cause in palisade.fail(f"unruly.{tool}", **({"path": "f"} if tool == "leak" else {})).text[-500:]


@sizes(128)
def test_bytes_of_a_kept_name(palisade, size, fits):
    install(palisade, "unruly")
    check(palisade, fits, "a name has at most 128 bytes", "unruly.start", name="n" * size, command="cat")


def test_16_processes_are_kept(palisade, model):
    install(palisade, "unruly")
    model.say([call("unruly.start", name=f"n{number}", command="cat") for number in range(18)], "Done.")
    palisade.run("run", "Go.")
    full = "Stopped by a limit: 16 processes are kept already; stop one first"
    assert [result.splitlines()[0] for result in model.asked[-1].results] == ["kept"] * 16 + [full] * 2


@sizes(MIB)
def test_bytes_of_a_plugins_keys(palisade, size, fits):
    install(palisade, "keeper")
    palisade.call("keeper.put", key="k", text="old")
    check(palisade, fits, "It holds at most 1 MiB", "keeper.put", key="k", text="x", times=size - 1)
    kept = json.loads(next((palisade.home / "data/state").glob("keeper*.json")).read_text())
    assert kept["keys"] == {"k": "x" * (size - 1) if fits else "old"}


@sizes(16 * KIB)
def test_bytes_of_an_address(palisade, service, size, fits):
    install(palisade, "traveller")
    service.on("GET", "/", "fine")
    url = f"{service.origin}/?".ljust(size, "x")
    check(palisade, fits, "An address has at most 16384 bytes", "traveller.get", url=url)


@sizes(32 * MIB)
def test_bytes_of_a_body_through_the_credential_proxy(palisade, service, size, fits):
    service.on("GET", "/down", Reply(bytes(size)))
    service.on("PUT", "/up", "fine")
    with (palisade.root / "body").open("wb") as body:
        body.truncate(size)
    curl = "curl -s -o /dev/null -w '%{http_code} '"
    command = f'{curl} -T body "$SERVICE_URL/up"; {curl} "$SERVICE_URL/down"'
    configure(palisade, "[undo]\ncommands = false")
    ran = palisade.run("tool", "call", "shell", json.dumps({"command": command}), "--profile", "trusted")
    assert ("200 200" if fits else "413 502") in ran.text
    assert [len(request.body) for request in service.requests("PUT")] == ([size] if fits else [])


@sizes(5)
def test_redirects_of_a_request(palisade, service, size, fits):
    install(palisade, "traveller")
    for number in range(size):
        service.on("GET", f"/{number}", Reply(status=302, headers={"location": f"/{number + 1}"}))
    service.on("GET", f"/{size}", "fine")
    assert palisade.call("traveller.get", url=f"{service.origin}/0")[:3] == ("200" if fits else "302")
    assert len(service.requests()) == 6


@sizes(3)
def test_requests_of_a_minute(palisade, service, size, fits):
    service.on("GET", "/", "fine")
    command = "curl -s -w '\\n%{http_code}\\n' " + '"$SERVICE_URL/" ' * size
    lines = palisade.run("tool", "call", "shell", json.dumps({"command": command})).text.splitlines()
    assert (lines.count("200"), lines.count("429"), len(service.requests())) == (3, size - 3, 3)
    assert ("`service` can be used 3 times a minute (`per_minute`)" in lines) != fits


@sizes(16 * KIB)
def test_bytes_that_a_secrets_program_prints(palisade, size, fits):
    install(palisade, "traveller")
    secret = f"command = ['sh', '-c', 'head -c {size} /dev/zero | tr -c x x']"
    configure(palisade, f'[permissions]\nrevealed_secrets = ["database"]\n[secrets.database]\n{secret}')
    shown = check(palisade, fits, "a value of up to 16384 bytes", "traveller.reveal", name="database")
    assert (f"[secret] {size}" in shown) == fits


@pytest.mark.parametrize(("value", "shown"), [("Abc4567", "Abc4567"), ("Abc45678", "[secret]")])
def test_a_value_is_scrubbed_from_8_bytes(palisade, value, shown):
    palisade.environment["SERVICE_KEY"] = value
    configure(palisade, '[secrets.service]\nenv = "SERVICE_KEY"')
    palisade.write("f", value)
    assert palisade.call("read", path="f") == f"1\t{shown}"


@sizes(32)
def test_levels_of_a_command(palisade, size, fits):
    # The shell that is given the line is the first.
    command = "( " * (size - 1) + "true" + " )" * (size - 1)
    check(palisade, fits, "nests too deeply to be checked", "shell", command=command)


@sizes(MIB)
def test_bytes_of_the_admin_policy(palisade, size, fits):
    restrict(palisade, "#" * (size - len("version = 1\n\n")))
    check(palisade, fits, "is not valid", "list")


def test_the_audit_log_goes_on_in_a_new_file_past_16_mib(palisade, model):
    configure(palisade, '[permissions]\ndenied_commands = ["true"]\n[guard]\nrepeats = 0')
    script = [call("shell", command=f"true {number} " + "x" * 120 * KIB) for number in range(145)]
    # One reply may not hold them all.
    model.say(script[:70], script[70:], "Done.")
    palisade.run("run", "Go.")
    first, second = sorted((palisade.home / "data/audit").iterdir())
    assert 16 * MIB <= first.stat().st_size < 17 * MIB
    assert (first.read_text() + second.read_text()).count('"allowed":false') == 145
    assert palisade.done("audit", "verify") == "All 1 chains are whole."
