"""`pinnace up --ha`. tests/compose also tries each fault on each process in turn."""

import json
import math
import os
import shutil
import signal
import socket
import subprocess

import pytest
from harness import PINNACE, Cluster, replica_set, wait_for
from history import History, Operation, violations
from widgets import definition, widget


@pytest.fixture
def cluster(new_cluster):
    return new_cluster("--ha")


def https_addresses(cluster):
    second = json.loads((cluster.folder / "pinnace.json").read_text())["secondApiServer"]
    return [cluster.https_address(), f"127.0.0.1:{second['httpsPort']}"]


def history_of(*operations):
    return list(violations([Operation("a", kind == "w", *rest) for kind, *rest in operations]))


def test_the_checker_tells_good_histories_from_bad():
    first, second = ("w", "1", 0, 1), ("w", "2", 2, 5)
    assert not history_of(first, second, ("r", "2", 3, 4), ("r", "1", 3.5, 6))
    assert not history_of(first, ("w", "2", 2, math.inf), ("r", "1", 8, 9), ("r", "2", 10, 11))
    assert history_of(first, second, ("r", "1", 6, 7))
    assert history_of(first, second, ("r", "2", 3, 3.5), ("r", "1", 4, 4.5))
    assert history_of(first, second, ("r", "2", 6, 7), ("r", "1", 8, 9))
    assert history_of(first, second, ("r", "2", 1.2, 1.5))


def test_it_outlives_each_api_server_killed_or_frozen(cluster):
    cluster.apply(replica_set("web", 3))
    wait_for(lambda: len(cluster.running_on("web")), 3)
    pods = cluster.get("pods")
    with History(cluster, https_addresses(cluster)) as history:
        for server in ["api-server", "api-server-2"]:
            cluster.kill(server)
            history.await_write()
            assert len(cluster.running_on("web")) == 3
            cluster.run("up")
        for server in ["api-server", "api-server-2"]:
            os.kill(cluster.pid(server), signal.SIGSTOP)
            history.await_write()
            os.kill(cluster.pid(server), signal.SIGCONT)
            history.await_write()
        history.check()
    assert cluster.get("pods") == pods
    for address in https_addresses(cluster):
        assert "web" in cluster.kubectl("--server", f"https://{address}", "get", "replicasets")


def test_every_address_serves_as_soon_as_up_has_returned(cluster):
    for address in https_addresses(cluster):
        cluster.kubectl("--server", f"https://{address}", "get", "--raw", "/api/v1/nodes")


@pytest.fixture
def cut_off_api_server(cluster, tmp_path):
    """The gRPC address of a third api-server, which cannot reach etcd."""
    credentials = shutil.copytree(cluster.folder / "processes/api-server", tmp_path / "third")
    announcement = tmp_path / "announcement"
    with socket.socket() as no_etcd:
        no_etcd.bind(("127.0.0.1", 0))
        command = [
            PINNACE.with_name("pinnace-api-server"),
            f"--credentials={credentials}",
            f"--store=etcd://127.0.0.1:{no_etcd.getsockname()[1]}",
            "--grpc-listen=127.0.0.1:0",
            "--https-listen=127.0.0.1:0",
            f"--announce={announcement}",
        ]
        with subprocess.Popen(command) as server:
            try:
                wait_for(announcement.exists)
                yield f"127.0.0.1:{json.loads(announcement.read_text())['grpcPort']}"
            finally:
                server.kill()


def test_a_stream_passes_over_an_api_server_that_does_not_serve(
    cluster, cut_off_api_server, tmp_path
):
    addresses = cluster.folder / "addresses"
    addresses.write_text(f"{cut_off_api_server},{addresses.read_text()}")
    assert "(3 tried)" in cluster.run("plan", "--survive", "node")
    file = tmp_path / "snapshot"
    assert cluster.run("snapshot", "save", file).startswith("Saved")
    assert cluster.run("snapshot", "restore", file).startswith("Restored")


def test_an_api_server_without_its_state_calls_no_custom_kind_unknown(
    cluster, cut_off_api_server, tmp_path
):
    port = json.loads((tmp_path / "announcement").read_text())["httpsPort"]
    for path in ["/apis", "/apis/example.com/v1/namespaces/default/widgets/a"]:
        words = ["--server", f"https://127.0.0.1:{port}", "get", "--raw", path]
        assert "ServiceUnavailable" in cluster.kubectl_refusal(*words)


def test_custom_objects_and_their_rules_outlive_each_api_server(cluster):
    cluster.apply(definition())
    for count, server in enumerate(["api-server", "api-server-2"], start=1):
        cluster.apply(widget(server, replicas=3))
        cluster.kill(server)
        wait_for(lambda: cluster.attempt("get", "widgets").returncode, 0)
        assert [each["spec"] for each in cluster.get("widgets")] == [{"replicas": 3}] * count
        too_many = json.dumps(widget("large", replicas=10))
        assert "nine are enough" in cluster.refusal("apply", "-f", "-", stdin=too_many)
        cluster.run("up")
    cluster.run("delete", "crd", "widgets.example.com")
    cluster.apply(definition())
    assert cluster.get("widgets") == []


def test_a_standby_controller_and_scheduler_take_over(cluster):
    for replicas, suffix in enumerate(["", "-2"], start=1):
        cluster.kill(f"controller-manager{suffix}")
        cluster.kill(f"scheduler{suffix}")
        cluster.apply(replica_set("web", replicas))
        wait_for(lambda: len(cluster.running_on("web")), replicas)
        assert "node-" in cluster.run("explain", cluster.pods("web")[0]["metadata"]["name"])
        cluster.run("up")


def test_without_a_quorum_it_says_so_and_keeps_its_data(cluster):
    cluster.apply(replica_set("web", 3))
    wait_for(lambda: len(cluster.running_on("web")), 3)
    pods = cluster.get("pods")
    cluster.kill("etcd-1")
    cluster.kill("etcd-2")
    wait_for(lambda: "quorum of etcd" in cluster.refusal("label", "rs", "web", "lost=quorum"))
    cluster.run("up")
    assert cluster.get("pods") == pods
    cluster.apply(replica_set("last", 0))
    cluster.run("down")
    cluster.run("up")
    assert cluster.get("pods") == pods
    assert cluster.run("get", "rs", "-o", "name").split() == [
        "replicaset.apps/last",
        "replicaset.apps/web",
    ]


@pytest.mark.parametrize("lost", [0, 1])
def test_the_last_machine_says_that_there_is_no_quorum(cluster, lost):
    for process in ["etcd-1", "etcd-2", ["api-server", "api-server-2"][lost]]:
        cluster.kill(process)
    survivor = f"--server=https://{https_addresses(cluster)[1 - lost]}"
    ask = (survivor, "--request-timeout=1s", "get", "--raw", "/api/v1/nodes")
    wait_for(lambda: "quorum of etcd" in cluster.attempt_kubectl(*ask).stderr)


def test_a_cluster_keeps_its_kind_of_store(new_cluster, tmp_path):
    plain = new_cluster()
    assert "snapshot save" in plain.refusal("up", "--ha")
    assert "snapshot save" in plain.refusal("up", "--store", "etcd://127.0.0.1:1")
    plain.run("status")
    new = Cluster(tmp_path / "new")
    assert "--etcd PROGRAM" in new.refusal("up", "--grpc-port", "0", "--ha", "--etcd", "no-such")
    assert "etcd://HOST:PORT" in new.refusal("up", "--grpc-port", "0", "--store", "127.0.0.1")
