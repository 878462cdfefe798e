"""The client that the official conformance suite runs: a user of `palisade`, and their browser.

    conformance client --suite all --command 'python3 tests/mcp/conformance.py PATH/TO/palisade'

It writes the server's entry, calls each of its tools, and logs in whenever Palisade says to.
"""

import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from typing import Any

BINARY, URL = str(Path(sys.argv[1]).resolve()), sys.argv[2]
SCENARIO = os.environ["MCP_CONFORMANCE_SCENARIO"]
GIVEN = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
# More than the suite allows, so that it is Palisade that stops asking.
MAX_LOGINS = 5


def entry() -> dict[str, Any]:
    keys = {"client_id": "clientId", "client_secret": "clientSecret", "private_key_pem": "privateKey", "signing_algorithm": "algorithm"}
    oauth = {own: GIVEN[theirs] for theirs, own in keys.items() if theirs in GIVEN}
    if "client-credentials" in SCENARIO:
        oauth["grant"] = "client_credentials"
    if "cimd" in SCENARIO:
        oauth["clientMetadataUrl"] = "https://conformance-test.local/client-metadata.json"
    if "idp_issuer" in GIVEN:
        keys = {"issuer": "issuer", "token_endpoint": "tokenEndpoint", "client_id": "clientId", "id_token": "idToken"}
        oauth["grant"] = "token_exchange"
        oauth["identityProvider"] = {own: GIVEN[f"idp_{theirs}"] for theirs, own in keys.items()}
    return {"type": "http", "url": URL, "oauth": oauth, "acceptDefaults": "elicitation" in SCENARIO}


def log_in() -> None:
    with subprocess.Popen([BINARY, "mcp", "login", "suite", "--file"], stdout=subprocess.PIPE, text=True) as login:
        for line in login.stdout or []:
            if line.strip().startswith("http://localhost:"):
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(line.strip()).close()
    if login.returncode:
        sys.exit("the login failed")


def palisade(*words: str) -> str:
    for _ in range(MAX_LOGINS):
        ran = subprocess.run([BINARY, *words], capture_output=True, text=True, check=False)
        if ran.returncode == 0:
            return ran.stdout
        if "`palisade mcp login suite`" not in ran.stdout + ran.stderr:
            break
        log_in()
    sys.exit(ran.stdout + ran.stderr)


with tempfile.TemporaryDirectory() as folder:
    home, work = Path(folder, "home"), Path(folder, "work")
    home.mkdir()
    work.mkdir()
    os.environ["PALISADE_HOME"] = str(home)
    os.chdir(work)
    (home / "mcp.json").write_text(json.dumps({"mcpServers": {"suite": entry()}}))
    for tool in json.loads(palisade("mcp", "inspect", "suite", "--json"))["tools"]:
        numbers = {name: 2 for name in tool["schema"].get("required", [])}
        print(palisade("tool", "call", f"mcp.suite.{tool['name']}", json.dumps(numbers)))
