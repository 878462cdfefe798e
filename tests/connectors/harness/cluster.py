"""A real Kubernetes API server with etcd, and a stand-in for one node's kubelet. No controller runs."""

import contextlib
import json
import ssl
import threading
import urllib.request
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from . import installed, servers

# `admin` may do anything, and `viewer` nothing until a test binds a role.
TOKENS = {"admin": "kubernetes-dummy-admin-token", "viewer": "kubernetes-dummy-viewer-token"}


@dataclass
class Cluster:
    place: Path
    port: int
    tls: ssl.SSLContext
    logs: dict  # By (pod, container, whether it is the previous run).

    @property
    def address(self):
        return f"https://127.0.0.1:{self.port}"

    def ask(self, method, path, body=None):
        media_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"authorization": f"Bearer {TOKENS['admin']}", "content-type": media_type}
        request = urllib.request.Request(self.address + path, body and json.dumps(body).encode(), headers, method=method)
        with urllib.request.urlopen(request, context=self.tls) as answer:
            return json.load(answer)

    def is_ready(self):
        with contextlib.suppress(OSError):
            urllib.request.urlopen(f"{self.address}/readyz", context=self.tls).close()
            return self.ask("GET", "/api/v1/namespaces/default")


def kubelet(place, logs):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            (*_, pod, container), query = address.path.split("/"), parse_qs(address.query)
            lines = logs.get((pod, container, "previous" in query), [])[-int(query["tailLines"][0]) :]
            self.send_response(200)
            self.end_headers()
            self.wfile.write("".join(f"{line}\n" for line in lines).encode())

        def log_message(self, *_):
            pass

    server, tls = ThreadingHTTPServer(("127.0.0.1", 0), Handler), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(place / "server.pem")
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    return server


@contextlib.contextmanager
def running():
    programs, (store, peer, port) = installed("kubernetes") / "conda/bin", (servers.free_port() for _ in range(3))
    store_url, peer_url = f"http://127.0.0.1:{store}", f"http://127.0.0.1:{peer}"
    etcd = f"""--listen-client-urls={store_url} --advertise-client-urls={store_url} --listen-peer-urls={peer_url}
        --initial-advertise-peer-urls={peer_url} --initial-cluster=default={peer_url} --unsafe-no-fsync"""
    api = f"""--etcd-servers={store_url} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port}
        --endpoint-reconciler-type=none --tls-cert-file=server.crt --tls-private-key-file=server.key --client-ca-file=ca.crt
        --token-auth-file=tokens --authorization-mode=RBAC --service-account-issuer=https://cluster.test
        --service-account-key-file=client.key --service-account-signing-key-file=client.key --service-cluster-ip-range=10.0.0.0/24
        --disable-admission-plugins=ServiceAccount --kubelet-preferred-address-types=InternalIP"""
    with servers.folder() as place:
        (place / "tokens").write_text(f"{TOKENS['admin']},admin,1,system:masters\n{TOKENS['viewer']},viewer,2\n")
        cluster = Cluster(place, port, ssl.create_default_context(cafile=place / "ca.crt"), {})
        with (
            servers.running([programs / "etcd", *etcd.split()], place, lambda: servers.listens(store), user={}),
            servers.running([programs / "kube-apiserver", *api.split()], place, cluster.is_ready, user={}),
            kubelet(place, cluster.logs) as node,
        ):
            addresses = [{"type": "InternalIP", "address": "127.0.0.1"}]
            status = {"addresses": addresses, "daemonEndpoints": {"kubeletEndpoint": {"Port": node.server_port}}}
            cluster.ask("POST", "/api/v1/nodes", {"metadata": {"name": "node-1"}, "status": status})
            yield cluster
            node.shutdown()
