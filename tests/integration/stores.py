"""What the tests of the store share: objects to lose, and an etcd to keep them in."""

import base64
import contextlib
import json
import os
import socket
import subprocess

from harness import ROOT, name_of, wait_for

TOOLS = os.environ | {"PATH": f"{ROOT}/.cache/tools/bin:{os.environ['PATH']}"}


def config_map(name, value="a", namespace="default"):
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"k": value}}


def map_names(cluster):
    return sorted(map(name_of, cluster.get("configmaps")))


def first_line(text):
    return text.partition("\n")[0]


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


class Etcd:
    """One member on loopback. With `credentials`, it has TLS and knows clients by certificate."""

    def __init__(self, folder, *flags, credentials=None):
        client_port, peer_port = free_ports(2)
        self.url = f"etcd://127.0.0.1:{client_port}"
        endpoint = f"{'https' if credentials else 'http'}://127.0.0.1:{client_port}"
        self.client = ["etcdctl", f"--endpoints={endpoint}"]
        command = [
            "etcd",
            f"--data-dir={folder}",
            f"--listen-client-urls={endpoint}",
            f"--advertise-client-urls={endpoint}",
            f"--listen-peer-urls=http://127.0.0.1:{peer_port}",
            "--heartbeat-interval=20",
            "--election-timeout=200",
            *flags,
        ]
        if credentials:
            ca, cert, key = (credentials / name for name in ["ca.crt", "tls.crt", "tls.key"])
            command += [f"--trusted-ca-file={ca}", f"--cert-file={cert}", f"--key-file={key}"]
            command += ["--client-cert-auth"]
            self.client += [f"--cacert={ca}", f"--cert={cert}", f"--key={key}"]
        self.process = subprocess.Popen(command, env=TOOLS, stderr=subprocess.DEVNULL)

    def __enter__(self):
        wait_for(lambda: self.attempt("get", "/").returncode, 0)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def attempt(self, *words, stdin=None):
        return subprocess.run([*self.client, *words], input=stdin, env=TOOLS, capture_output=True)

    def run(self, *words, stdin=None):
        done = self.attempt(*words, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def keys(self):
        found = json.loads(self.run("get", "--prefix", "/pinnace/", "-w", "json"))["kvs"]
        decode = base64.b64decode
        return {decode(each["key"]).decode(): decode(each.get("value", "")) for each in found}

    def set_keys(self, keys):
        self.run("del", "--prefix", "/pinnace/")
        for key, value in keys.items():
            self.run("put", key, stdin=value)
