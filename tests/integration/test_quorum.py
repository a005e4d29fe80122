"""While etcd has no quorum, every call fails with an error that names etcd."""

import contextlib
import http.client
import json
import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import TIMEOUT_SECONDS, Cluster, Reply, replica_set, wait_for

WEB = "/apis/apps/v1/namespaces/default/replicasets/web"
# Longer than any of the api-servers' timeouts, each of which changes where connections lead.
OUTAGE_SECONDS = 9


@pytest.fixture
def cluster(new_cluster):
    cluster = new_cluster("--ha", "--nodes", "0")
    cluster.apply(replica_set("web", 0))
    return cluster


def ports_of(cluster, protocol):
    settings = json.loads((cluster.folder / "pinnace.json").read_text())
    return [settings[f"{protocol}Port"], settings["secondApiServer"][f"{protocol}Port"]]


def command_through(cluster, port):
    """Returns a function that writes with the pinnace command via `port`, and returns the error."""
    client = Cluster(cluster.folder.parent / f"client-{port}")
    client.folder.mkdir()
    for file in "ca.crt", "token":
        shutil.copy(cluster.folder / file, client.folder)
    (client.folder / "address").write_text(f"127.0.0.1:{port}")
    return lambda: client.refusal("label", "rs", "web", f"at={time.monotonic()}", "--overwrite")


def https_through(cluster, port, stack):
    """Opens a connection now, and returns a function that writes on it and returns the error."""
    connection = http.client.HTTPSConnection(
        "127.0.0.1", port, context=cluster.tls(), timeout=TIMEOUT_SECONDS
    )
    stack.enter_context(contextlib.closing(connection)).connect()
    headers = {
        "Authorization": f"Bearer {cluster.token()}",
        "Content-Type": "application/merge-patch+json",
    }

    def write():
        patch = {"metadata": {"labels": {"at": str(time.monotonic())}}}
        connection.request("PATCH", WEB, json.dumps(patch), headers)
        reply = Reply.read(connection.getresponse())
        assert reply.code == 503
        return reply.json()["message"]

    return write


def errors_during_outage(write):
    began = time.monotonic()
    errors = set()
    while time.monotonic() < began + OUTAGE_SECONDS:
        errors.add(write())
    return errors


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_every_write_through_each_api_server_names_etcd(cluster, fault):
    cluster.run("status")
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        writers = [command_through(cluster, port) for port in ports_of(cluster, "grpc")]
        writers += [https_through(cluster, port, stack) for port in ports_of(cluster, "https")]
        for member in "etcd-1", "etcd-2":
            os.kill(cluster.pid(member), fault)
        errors = set().union(*pool.map(errors_during_outage, writers))
    assert [error for error in errors if "etcd" not in error] == []
    assert [error for error in errors if "does not answer" in error or " up`" in error] == []

    status = cluster.attempt("status")
    assert status.returncode == 1
    assert "api-server does not serve: this api-server is not active: no quorum" in status.stdout
    assert "etcd-3 does not serve" in status.stdout
    cluster.run("up")
    wait_for(lambda: cluster.attempt("status").returncode, 0)
