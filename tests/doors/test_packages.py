"""The .deb and the .rpm, as `cargo packages` makes them of the binary under test, with dpkg, rpm and AppArmor's parser."""

import gzip
import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
APPARMOR = Path(os.environ["PALISADE_TOOLS"]) / "apparmor/bin"
SYSTEM = "/usr/sbin:/usr/bin:/sbin:/bin"
PROFILE = "usr/share/palisade/apparmor/palisade"
LINKED = "touch /etc/apparmor.d/palisade"
DISABLED = f"{LINKED}; mkdir /etc/apparmor.d/disable; ln -s ../palisade /etc/apparmor.d/disable"
IN_BOTH = {
    "usr/bin/palisade",
    "usr/share/bash-completion/completions/palisade",
    "usr/share/doc/palisade/LICENSE",
    "usr/share/doc/palisade/README.md",
    "usr/share/doc/palisade/examples/policy.toml",
    "usr/share/doc/palisade/sbom.cdx.json",
    "usr/share/doc/palisade/third-party-licences.txt",
    "usr/share/fish/vendor_completions.d/palisade.fish",
    "usr/share/man/man1/palisade.1.gz",
} | {f"usr/share/doc/palisade/{page.relative_to(ROOT)}" for page in (ROOT / "docs").rglob("*") if page.is_file()}


def run(*words, **options):
    ran = subprocess.run(words, capture_output=True, text=True, timeout=600, check=False, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def files(root):
    return {str(path.relative_to(root)) for path in (root / "usr").rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """By suffix. The umask is a careful maintainer's, and must not reach the packages."""
    flags = ["--binary", os.environ["PALISADE"], "--out", tmp_path_factory.mktemp("dist"), "--uncompressed"]
    paths = [Path(line) for line in run("cargo", "packages", *flags, cwd=ROOT, umask=0o077).splitlines()]
    yield {path.suffix: path for path in paths}
    for path in paths:
        path.unlink()


def dpkg(root, *words, path=f"{APPARMOR}:{SYSTEM}"):
    flags = [f"--root={root}", "--force-not-root", "--force-script-chrootless", "--log=/dev/null"]
    # Whatever this machine's own dpkg is told to leave out.
    return run("dpkg", *flags, "--path-include=*", *words, env={"PATH": path})


@pytest.fixture(scope="module")
def installed(made, tmp_path_factory):
    root = tmp_path_factory.mktemp("deb")
    dpkg(root, "--install", made[".deb"])
    yield root
    dpkg(root, "--purge", "palisade")


def test_the_deb_installs_what_a_user_and_an_administrator_need(installed, palisade):
    debians = {PROFILE, "usr/libexec/palisade/launcher", "usr/share/doc/palisade/copyright", "usr/share/zsh/vendor-completions/_palisade"}
    assert files(installed) == IN_BOTH | debians
    assert {path.stat().st_mode & 0o777 for path in (installed / "usr").rglob("*")} == {0o644, 0o755}
    assert dpkg(installed, "--verify", "palisade") == ""
    assert run(installed / "usr/bin/palisade", "--version") == f"palisade {dpkg(installed, '--status', 'palisade').split('Version: ')[1].split()[0]}\n"

    share = installed / "usr/share"
    assert gzip.decompress((share / "man/man1/palisade.1.gz").read_bytes()).decode() == run(os.environ["PALISADE"], "man")
    assert "palisade transcribe" in run("man", "--manpath", share / "man", "palisade")
    complete = f"source {share}/bash-completion/completions/palisade; COMP_WORDS=(palisade doc) COMP_CWORD=1; _palisade palisade doc palisade; echo $COMPREPLY"
    assert run("bash", "-c", complete) == "doctor\n"
    checked = palisade.run("policy", "check", str(share / "doc/palisade/examples/policy.toml"))
    assert (checked.status, checked.stderr) == (0, "")


def test_the_licences_are_those_of_the_crates_that_are_shipped(made, installed):
    text = (installed / "usr/share/doc/palisade/third-party-licences.txt").read_text()
    assert text == made[".txt"].read_text()
    parts = json.loads((installed / "usr/share/doc/palisade/sbom.cdx.json").read_text())["components"]
    shipped = {f"{part['name']} {part['version']}" for part in parts if part.get("scope") == "required" and part["hashes"]}
    assert {line.split(":")[0] for line in text.split("\n\n")[1].splitlines()} == shipped
    names = {one.split()[0] for one in shipped}
    assert {"wasmtime", "mermaid-svg", "mail-parser"} <= names and "vt100" not in names
    assert "Mozilla Public License Version 2.0" in text


def test_the_rpm_installs_the_same_but_for_apparmor(made, installed, tmp_path):
    assert set(run("rpm", "--query", "--package", "--queryformat", "[%{FILEUSERNAME}:%{FILEGROUPNAME}\n]", made[".rpm"]).split()) == {"root:root"}
    rpm = ["unshare", "--map-root-user", "rpm", "--root", tmp_path, "--dbpath", "/var/lib/rpm"]
    run(*rpm, "--install", "--nodeps", made[".rpm"])
    assert files(tmp_path) == IN_BOTH | {"usr/share/zsh/site-functions/_palisade"}
    for name in IN_BOTH:
        run("cmp", tmp_path / name, installed / name)
    run(*rpm, "--erase", "palisade")
    assert files(tmp_path) == set()


def test_apparmor_4_compiles_the_profile_and_only_the_launcher_has_namespaces(installed):
    parser = [APPARMOR / "apparmor_parser", "--skip-kernel-load", "--skip-cache"]
    run(*parser, installed / PROFILE)
    assert sorted(run(*parser, "--names", installed / PROFILE).split()) == ["palisade-command", "palisade-launcher"]
    _, launcher, command = run(*parser, "--preprocess", installed / PROFILE).split("\nprofile ")
    assert launcher.startswith("palisade-launcher /usr/libexec/palisade/launcher ")
    assert [[line.strip() for line in part.splitlines() if "userns" in line] for part in (launcher, command)] == [["userns,"], ["audit deny userns,"]]


def test_the_profile_is_on_only_while_the_parser_knows_its_rules_and_an_administrators_own_is_kept(made, tmp_path):
    root, old = tmp_path / "root", tmp_path / "old"
    link = root / "etc/apparmor.d/palisade"
    root.mkdir()
    old.mkdir()
    (old / "apparmor_parser").symlink_to("/bin/false")
    dpkg(root, "--install", made[".deb"], path=f"{old}:{SYSTEM}")
    assert not link.is_symlink()

    # AppArmor is upgraded.
    (tmp_path / "newer/etc/apparmor.d/abi").mkdir(parents=True)
    (tmp_path / "newer/etc/apparmor.d/abi/4.0").touch()
    (tmp_path / "newer/DEBIAN").mkdir(mode=0o755)
    (tmp_path / "newer/DEBIAN/control").write_text("Package: newer\nVersion: 4\nArchitecture: all\nMaintainer: none\nDescription: none\n")
    run("dpkg-deb", "--build", tmp_path / "newer")
    dpkg(root, "--install", tmp_path / "newer.deb")
    assert link.readlink() == Path("/", PROFILE)
    dpkg(root, "--remove", "palisade")
    assert not link.is_symlink() and files(root) == set()

    link.write_text("their own")
    dpkg(root, "--install", made[".deb"])
    dpkg(root, "--purge", "palisade")
    assert link.read_text() == "their own"


def inside(palisade, steps, *words):
    """Runs a program in a mount namespace, once the steps have changed what it sees."""
    script = "; ".join(["set -e", *steps, 'exec $through "$@"'])
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *words]
    return subprocess.run(command, cwd=palisade.root, env=palisade.environment, capture_output=True, text=True, timeout=90, check=False)


def with_launcher(installed):
    return f"mount --bind {shlex.quote(str(installed))}/usr/libexec /usr/libexec"


def test_the_launcher_runs_under_its_own_name_only_for_the_full_level_and_if_that_is_the_same_file(installed, palisade):
    # The command waits until the launcher has been looked at.
    arguments = json.dumps({"command": "touch started; until [ -e seen ]; do sleep 0.05; done"})
    look = '"$0" tool call shell "$1" --sandbox $2 >&2 & until [ -e started ]; do sleep 0.05; done; for child in $(pgrep --parent $!); do readlink /proc/$child/exe; done; touch seen; wait $!; rm started seen'
    packaged, copy = installed / "usr/bin/palisade", Path(os.environ["PALISADE"]).resolve()
    for binary, level, launcher in [(packaged, "full", "/usr/libexec/palisade/launcher"), (packaged, "basic", packaged), (copy, "full", copy)]:
        ran = inside(palisade, [with_launcher(installed)], "sh", "-c", look, binary, arguments, level)
        assert (ran.returncode, ran.stdout) == (0, f"{launcher}\n"), ran.stderr


@pytest.mark.parametrize(
    ("restricted", "packaged", "copy", "profile", "advice"),
    [
        (1, False, True, ":", "Palisade's .deb has one"),
        (1, True, True, LINKED, "this is another copy"),
        (1, True, False, ":", "dpkg-reconfigure palisade"),
        (1, True, False, DISABLED, "aa-enforce /etc/apparmor.d/palisade"),
        (1, True, False, LINKED, "apparmor_parser --replace /etc/apparmor.d/palisade"),
        (0, True, False, LINKED, None),
    ],
)
def test_doctor_says_what_would_give_the_full_level(installed, palisade, restricted, packaged, copy, profile, advice):
    """The kernel's switch is a stand-in here; `tests/apparmor/run` loads the profile into a real one."""
    steps = [
        with_launcher(installed) if packaged else "mount -t tmpfs none /usr/libexec",
        "mount -t tmpfs none /etc/apparmor.d",
        profile,
        "echo 0 >/proc/sys/user/max_user_namespaces",
        "mount -t tmpfs none /proc/sys/kernel",
        f"echo {restricted} >/proc/sys/kernel/apparmor_restrict_unprivileged_userns",
        "through='setpriv --bounding-set -all'",
    ]
    ran = inside(palisade, steps, os.environ["PALISADE"] if copy else installed / "usr/bin/palisade", "doctor", "--json")
    assert ran.stdout, ran.stderr
    report = json.loads(ran.stdout)
    said = [check["detail"] for check in report["checks"] if check["name"] == "apparmor"]
    assert report["level"] == "basic"
    assert [advice in one for one in said] == [True] if advice else said == []
