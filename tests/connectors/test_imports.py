"""`palisade connect` from a kubeconfig, and from AWS's profiles."""

import base64
import gzip
import json
import os
import shutil
import time
from pathlib import Path

import pexpect
import pytest
import yaml
from harness import ROOT, aws
from harness import cluster as real
from harness.cluster import TOKENS
from harness.standin import Reply

SECRET, SESSION = "aws-dummy-secret-key", "aws-dummy-session-token"
IDENTITY = "<Response><GetCallerIdentityResult><Arn>arn:me</Arn></GetCallerIdentityResult></Response>"


@pytest.fixture(scope="module")
def cluster():
    with real.running() as cluster:
        yield cluster


@pytest.fixture
def home(palisade):
    palisade.secrets |= {*TOKENS.values(), SECRET, SESSION}
    return palisade.base / "home"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def program(path, prints, life="1 hour"):
    """It notes each run in PATH.runs, and prints JSON in which $END is when that expires."""
    note = f'echo "$* $MORE$AWS_EC2_METADATA_DISABLED$KUBERNETES_EXEC_INFO" >>"{path}.runs"'
    put(path, f'#!/bin/sh\n{note}\nEND=$(date -u -d "{life}" +%FT%TZ)\ncat <<DONE\n{json.dumps(prints)}\nDONE\n').chmod(0o755)
    return path


def runs(path):
    log = Path(f"{path}.runs")
    return log.read_text().splitlines() if log.exists() else []


def attempt(palisade, name, *flags, **fields):
    """Only an installed plugin, as one that is being worked on is, needs --yes."""
    palisade.prepare(name)
    return palisade.attempt(name, *flags, *(["--yes"] if name in palisade.prepared else []), **fields)


def connect(palisade, name, *flags, **fields):
    ran = attempt(palisade, name, *flags, **fields)
    assert ran.status == 0, ran.text
    return ran.stdout


def refusal(palisade, name, *flags, **fields):
    ran = attempt(palisade, name, *flags, **fields)
    assert ran.status == 2, ran.text
    return ran.stderr


def settings(palisade, name):
    (own,) = (one for one in json.loads(palisade.done("connect", "list", "--json")) if one["name"] == name)
    return own["connections"][0]["settings"]


def data(path):
    return base64.b64encode(path.read_bytes()).decode()


def kubeconfig(cluster, user, server=(), context=(), name="dev"):
    server = {"server": cluster.address, "certificate-authority-data": data(cluster.place / "ca.crt"), **dict(server)}
    return {
        "current-context": name,
        "contexts": [{"name": name, "context": {"cluster": name, "user": name, **dict(context)}}],
        "clusters": [{"name": name, "cluster": server}],
        "users": [{"name": name, "user": user}],
    }


def usual(home, config):
    return put(home / ".kube/config", yaml.dump(config))


def exec_user(path, life="1 hour", **more):
    program(path, {"kind": "ExecCredential", "status": {"token": TOKENS["admin"], "expirationTimestamp": "$END"}}, life)
    return {"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": str(path), **more}}


def test_the_usual_kubeconfig_connects_with_a_bom_and_crlf(palisade, home, cluster):
    config = yaml.dump(kubeconfig(cluster, {"token": TOKENS["admin"]}, context={"namespace": "kube-public"}))
    file = put(home / ".kube/config", "\ufeff" + config.replace("\n", "\r\n"))
    said = connect(palisade, "kubernetes")
    assert f"The credential of the context dev of {file} goes to 127.0.0.1:{cluster.port}.\nSigned in to" in said and " as admin." in said
    assert settings(palisade, "kubernetes") == {"address": cluster.address, "context": "dev", "namespace": "kube-public"}
    assert palisade.call("kubernetes.get", kind="pods") == "There are no such pods in the namespace kube-public."


def test_a_list_is_merged_and_each_path_starts_at_its_own_file(palisade, home, cluster):
    shutil.copytree(cluster.place, home / "b/keys", ignore=shutil.ignore_patterns("*.etcd"))
    palisade.secrets.add((cluster.place / "client.key").read_text().splitlines()[3])
    first = kubeconfig(cluster, {"client-certificate-data": data(cluster.place / "client.crt"), "client-key-data": data(cluster.place / "client.key")})
    files = {"client-certificate": "keys/client.crt", "client-key": "./keys/client.key"}
    second = kubeconfig(cluster, files, {"certificate-authority-data": "", "certificate-authority": "keys/ca.crt"}, name="qa")
    second["users"].append({"name": "dev", "user": {"token": TOKENS["viewer"]}})
    paths = [home / "absent", put(home / "empty", ""), put(home / "a.json", json.dumps(first)), put(home / "b/config", yaml.dump(second))]
    palisade.environment["KUBECONFIG"] = ":" + ":".join(map(str, paths))
    assert " as client." in connect(palisade, "kubernetes") and settings(palisade, "kubernetes")["context"] == "dev"
    assert " as client." in connect(palisade, "kubernetes", context="qa", namespace="mine")
    # To renew it does not move it to the current context.
    connect(palisade, "kubernetes")
    assert settings(palisade, "kubernetes") == {"address": cluster.address, "context": "qa", "namespace": "mine"}
    assert 'no context "prod"; --set context=NAME chooses among dev, qa' in refusal(palisade, "kubernetes", context="prod")


def test_a_token_file_is_read_again(palisade, home, cluster):
    token = put(home / "other/token", TOKENS["admin"] + "\n")
    put(home / "other/config", yaml.dump(kubeconfig(cluster, {"tokenFile": "token"})))
    assert " as admin." in connect(palisade, "kubernetes", kubeconfig="~/other/config")
    put(token, TOKENS["viewer"])
    assert palisade.done("connect", "check", "kubernetes").endswith(" as viewer.")


def test_a_token_that_is_not_text_is_not_stored_changed(palisade, cluster):
    (palisade.root / "token").write_bytes(b"caf\xe9")
    put(palisade.root / "kubeconfig", yaml.dump(kubeconfig(cluster, {"tokenFile": "token"})))
    assert "token: it is not text" in refusal(palisade, "kubernetes", kubeconfig="kubeconfig")


def test_an_exec_program_is_shown_and_runs_once_for_as_long_as_its_token_lasts(palisade, home, cluster):
    path = home / ".kube/bin/sign"
    more = {"command": "./bin/sign", "args": ["get token"], "env": [{"name": "MORE", "value": "x "}], "provideClusterInfo": True}
    usual(home, kubeconfig(cluster, exec_user(path, **more)))
    said = connect(palisade, "kubernetes")
    assert f"outside the sandbox:\n  MORE='x ' {path} 'get token'\nSigned in to" in said
    (run,) = runs(path)
    server = {"server": cluster.address, "certificate-authority-data": data(cluster.place / "ca.crt"), "config": None}
    info = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "spec": {"interactive": False, "cluster": server}}
    assert json.loads(run.removeprefix("get token x ")) == info
    assert not (palisade.home / "credentials.toml").exists()


def test_a_token_that_expires_in_a_session_is_fetched_again(palisade, home, cluster):
    path = home / "sign"
    usual(home, kubeconfig(cluster, exec_user(path, "4 seconds")))
    connect(palisade, "kubernetes", "--no-check")
    step = ("kubernetes.get", {"kind": "pods"})

    def later(_):
        # The program is now another user's, whose token shows which one is sent.
        path.write_text(path.read_text().replace(TOKENS["admin"], TOKENS["viewer"]))
        time.sleep(2.1)
        return step

    (before, after), _, _ = palisade.session(step, later)
    assert before == "There are no such pods in the namespace default." and 'User "viewer" cannot list' in after
    exec_user(path, "-1 minute")
    assert "has given one that expired at" in palisade.fail("kubernetes.get", kind="pods").text
    put(path, f"#!/bin/sh\necho {TOKENS['admin']}\n")
    assert "has not printed JSON" in palisade.fail("kubernetes.get", kind="pods").text


def test_what_a_connection_would_do_otherwise_than_kubectl_is_refused_with_the_way_out(palisade, home, cluster):
    assert "there is no context in ~/.kube/config" in refusal(palisade, "kubernetes")
    token = {"token": TOKENS["admin"]}
    for user, server, words in [
        (token | {"as": "viewer"}, {}, "acts `as` another"),
        (token, {"proxy-url": "http://proxy.test"}, "set HTTPS_PROXY"),
        (token, {"tls-server-name": "other.test"}, "has a tls-server-name"),
        (token, {"server": f"http://127.0.0.1:{cluster.port}"}, "has no TLS"),
        (token, {"certificate-authority-data": "?"}, "is not PEM in base64"),
        ({"auth-provider": {"name": "oidc"}}, {}, "takes no auth-provider"),
        ({"client-key-data": data(cluster.place / "client.key")}, {}, "needs both"),
        (exec_user(home / "sign", interactiveMode="Always"), {}, "needs a terminal"),
        (token, {"insecure-skip-tls-verify": True, "certificate-authority-data": ""}, "give the cluster's CA with --ca FILE"),
    ]:
        usual(home, kubeconfig(cluster, user, server))
        assert words in refusal(palisade, "kubernetes")
    assert " as admin." in connect(palisade, "kubernetes", "--ca", cluster.place / "ca.crt")
    put(home / ".kube/config", f"users:\n- token: [{TOKENS['admin']}\n  : }}")
    assert "is not YAML, at line" in refusal(palisade, "kubernetes")


def test_a_kubeconfig_in_the_workspace_names_no_program_and_steers_no_outside_credential(palisade, home, cluster):
    local, outside = palisade.root / "kubeconfig", usual(home, kubeconfig(cluster, {"token": TOKENS["admin"]}))
    (palisade.root / "link").symlink_to(put(home / "token", TOKENS["admin"]))
    palisade.environment["KUBECONFIG"] = f"kubeconfig:{outside}"
    for config, words in [
        (kubeconfig(cluster, exec_user(home / "sign")), "names a program"),
        (kubeconfig(cluster, {"tokenFile": str(home / "token")}), "its tokenFile is no file there"),
        (kubeconfig(cluster, {"tokenFile": "link"}), "its tokenFile is no file there"),
        (kubeconfig(cluster, {}) | {"users": []}, "says where a credential from another file goes"),
    ]:
        put(local, yaml.dump(config))
        assert f"{local} is in the workspace, where the agent can change it, and {words}" in refusal(palisade, "kubernetes")
    put(local, yaml.dump(kubeconfig(cluster, {"token": TOKENS["viewer"]})))
    assert " as viewer." in connect(palisade, "kubernetes")
    local.unlink()
    (palisade.root / "link").unlink()
    usual(home, kubeconfig(cluster, exec_user(palisade.root / "sign")))
    assert "sign is in the workspace" in attempt(palisade, "kubernetes").stderr
    assert runs(home / "sign") == runs(palisade.root / "sign") == []
    (palisade.root / "sign").unlink()


def test_an_administrator_can_forbid_the_programs(palisade, home, cluster):
    usual(home, kubeconfig(cluster, exec_user(home / "sign")))
    connect(palisade, "kubernetes", "--no-check")
    palisade.environment["PALISADE_EXTRA_POLICY"] = str(put(home / "policy.toml", "version = 1\n[allow]\nsecret_commands = false\n"))
    assert "allow.secret_commands" in palisade.fail("kubernetes.get", kind="pods").text and runs(home / "sign") == []


def test_an_installed_plugin_gets_nothing_until_the_user_has_seen_its_hosts_and_agreed(palisade, home, cluster):
    file = usual(home, kubeconfig(cluster, exec_user(home / "sign")))
    palisade.prepare("kubernetes")
    if not palisade.prepared:
        (home / "own.wasm").write_bytes(gzip.decompress((ROOT / "plugins/built/connectors/kubernetes.wasm.gz").read_bytes()))
        palisade.done("plugin", "install", "--yes", home / "own.wasm")
    ran = palisade.run("connect", "kubernetes")
    assert ran.status == 2 and "nothing is imported until you agree to that; --yes does" in ran.stderr
    assert ran.stdout.splitlines()[:2] == [
        "This connector is an installed plugin, and not Palisade's own. Its form chooses the hosts.",
        f"The credential of the context dev of {file} goes to 127.0.0.1:{cluster.port}.",
    ]
    for answer, count in (("n", 0), ("y", 1)):
        terminal = pexpect.spawn(palisade.binary, ["connect", "kubernetes"], cwd=palisade.root, env=palisade.environment, timeout=60)
        for prompt, typed in [("Sign in with", ""), ("Which context [dev]", ""), ("Usual namespace [default]", ""), ("Go on? y/N", answer)]:
            terminal.expect_exact(prompt)
            terminal.send(typed + "\r")
        assert (b"as admin" in terminal.read()) == (answer == "y") and len(runs(home / "sign")) == count


@pytest.fixture
def sts(palisade, stand_in):
    """It checks each signature. The key's id tells which one has been used."""
    keys = {"FILED": (SECRET, None), "OTHER": (SECRET, SESSION), "VARIABLE": (SECRET, SESSION), "ISSUED": (SECRET, SESSION)}
    server = stand_in(aws.Aws("eu-west-1", keys)).on("GET", "/", Reply(IDENTITY))
    server.used = lambda: [aws.SIGNED.match(request.headers["authorization"])[1] for request in server.requests()]
    palisade.environment["AWS_ENDPOINT_URL"] = server.origin
    return server


ISSUED = {"Version": 1, "AccessKeyId": "ISSUED", "SecretAccessKey": SECRET, "SessionToken": SESSION, "Expiration": "$END"}


def test_keys_come_from_the_files_and_the_variables_in_the_clis_order(palisade, home, sts):
    put(home / ".aws/credentials", f"\ufeff[default]\r\naws_access_key_id=FILED\r\n# A note\r\naws_secret_access_key = {SECRET}\r\n")
    other = f"aws_access_key_id = OTHER\naws_secret_access_key = {SECRET}\naws_session_token = {SESSION}"
    put(home / ".aws/config", f"[default]\nregion = eu-west-1\ns3 =\n  region = no\n[profile other]\nregion = us-east-2\n{other}\n")
    assert f"The credential of the AWS profile default goes to {sts.origin[7:]}.\nSigned in as arn:me, in eu-west-1." in connect(palisade, "aws")
    assert settings(palisade, "aws") == {"address": sts.origin, "profile": "default", "region": "eu-west-1"}
    assert "--set profile=NAME chooses among default, other" in refusal(palisade, "aws", profile="absent")
    keys = {"AWS_ACCESS_KEY_ID": "VARIABLE", "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_SESSION_TOKEN": SESSION}
    for variables in ({"AWS_PROFILE": "other", "AWS_REGION": "eu-west-1"}, keys):
        palisade.done("connect", "remove", "aws")
        palisade.environment |= variables
        connect(palisade, "aws")
    connect(palisade, "aws", profile="default")
    assert sts.used() == ["FILED", "OTHER", "VARIABLE", "FILED"]


def test_a_credential_process_is_shown_and_run_again_when_its_keys_expire(palisade, home, sts):
    path = program(home / "my keys", ISSUED, "4 seconds")
    put(home / ".aws/config", f'[default]\nregion = eu-west-1\ncredential_process = "{path}" --user me\n')
    assert f"outside the sandbox:\n  '{path}' --user me\n" in connect(palisade, "aws", "--no-check")
    step = ("aws.request", {"service": "sts", "action": "GetCallerIdentity"})
    palisade.session(step, lambda _: time.sleep(2.1) or step)
    assert (runs(path), sts.used()) == (["--user me "] * 2, ["ISSUED"] * 2)


def test_sso_and_roles_go_through_the_cli_and_never_to_a_metadata_address(palisade, home, sts):
    cli = program(home / "bin/aws", ISSUED)
    palisade.environment["PATH"] = f"{cli.parent}{os.pathsep}{palisade.environment['PATH']}"
    profiles = {"sso": "sso_session = firm", "role": "role_arn = a\nsource_profile = machine", "machine": "role_arn = b\ncredential_source = Ec2InstanceMetadata"}
    put(home / ".aws/config", "".join(f"[profile {name}]\nregion = eu-west-1\n{lines}\n" for name, lines in profiles.items()))
    assert "asks no metadata address" in refusal(palisade, "aws", profile="role")
    assert "--login key takes typed ones" in refusal(palisade, "aws")
    assert "  AWS_EC2_METADATA_DISABLED=true aws configure export-credentials --profile sso --format process\n" in connect(palisade, "aws", profile="sso")
    assert (runs(cli), sts.used()) == (["configure export-credentials --profile sso --format process true"], ["ISSUED"])


def test_an_aws_config_in_the_workspace_names_no_program_and_no_endpoint(palisade, home, sts):
    del palisade.environment["AWS_ENDPOINT_URL"]
    palisade.environment["AWS_CONFIG_FILE"] = "config"
    put(home / ".aws/credentials", f"[filed]\naws_access_key_id = FILED\naws_secret_access_key = {SECRET}\n")
    palisade.write("config", f"[default]\ncredential_process = {program(home / 'keys', ISSUED)}\n[profile filed]\nendpoint_url = {sts.origin}\n")
    assert "the profile needs a program" in refusal(palisade, "aws", region="eu-west-1", address=sts.origin)
    assert "has the endpoint_url for keys from elsewhere" in refusal(palisade, "aws", "--no-check", profile="filed", region="eu-west-1")
    assert runs(home / "keys") == sts.requests() == []


def test_a_workspace_kubeconfig_takes_no_key_from_outside(palisade, home):
    user = {"client-certificate": str(put(home / "own.crt", "")), "client-key": str(put(home / "own.key", ""))}
    config = {
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": {"server": "https://cluster.invalid"}}],
        "users": [{"name": "a", "user": user}],
    }
    local = put(palisade.root / "kubeconfig", yaml.dump(config))
    assert "its client-key is no file there" in refusal(palisade, "kubernetes", "--no-check", kubeconfig=local)


@pytest.mark.parametrize(("encoding", "ending"), [("utf-16", "\r\n"), ("latin-1", "\n"), ("utf-8", "\r")])
def test_a_profile_is_read_however_it_was_saved(palisade, home, encoding, ending):
    lines = ["# Café", "[default]", "region = eu-west-1", "aws_access_key_id = ID", f"aws_secret_access_key = {SECRET}"]
    put(home / ".aws/config", "").write_bytes(ending.join(lines).encode(encoding))
    connect(palisade, "aws", "--no-check")
    assert settings(palisade, "aws")["region"] == "eu-west-1"


def test_a_profile_with_an_endpoint_for_each_service_is_not_sent_to_aws_itself(palisade, home):
    put(home / ".aws/config", f"[default]\nregion = eu-west-1\nservices = own\naws_access_key_id = ID\naws_secret_access_key = {SECRET}\n")
    assert "has an endpoint for each service" in refusal(palisade, "aws", "--no-check")
