"""Saving and restoring snapshots. PINNACE_SNAPSHOT_PODS sets the size of the largest test."""

import json
import os

from harness import replica_set, wait_for

PODS = int(os.environ.get("PINNACE_SNAPSHOT_PODS", "2000"))


def contents(cluster):
    """Every object but the Leases, which are written all the time."""
    kinds = cluster.kubectl("api-resources", "--verbs=list", "-o", "name").split()
    kinds.remove("leases.coordination.k8s.io")
    return {kind: cluster.get(kind, "--all-namespaces", "--show-managed-fields") for kind in kinds}


def test_a_cluster_goes_to_etcd_and_back_unchanged(new_cluster, tmp_path):
    flags = ("--nodes", str(PODS // 100), "--timings", "kubernetes")
    origin = new_cluster(*flags)
    origin.kubectl("create", "secret", "generic", "key", "--from-literal=a=b")
    origin.apply(replica_set("web", PODS))
    wait_for(lambda: origin.get("rs", "web")["status"].get("availableReplicas"), PODS)
    expected = contents(origin)
    assert len(expected["pods"]) == PODS

    for hop, target_flags in enumerate([("--ha",), ()]):
        file = tmp_path / f"{hop}.snapshot"
        origin.run("snapshot", "save", file)
        assert file.stat().st_mode & 0o077 == 0
        origin.run("down")
        origin = new_cluster(*flags, *target_flags)
        origin.run("snapshot", "restore", file)
        origin.run("down")
        origin.run("up")
        assert contents(origin) == expected


def test_a_restore_turns_time_back_and_watchers_list_again(cluster, tmp_path):
    cluster.apply(replica_set("web", 2))
    wait_for(lambda: len(cluster.running_on("web")), 2)
    cluster.run("snapshot", "save", tmp_path / "backup")
    cluster.apply(replica_set("later", 1))
    path = "/apis/apps/v1/replicasets"
    revision = cluster.request("GET", path).json()["metadata"]["resourceVersion"]

    cluster.run("snapshot", "restore", tmp_path / "backup")
    assert cluster.run("get", "rs", "-o", "name").split() == ["replicaset.apps/web"]
    resumed = cluster.request("GET", f"{path}?watch=true&resourceVersion={revision}")
    assert json.loads(resumed.body)["object"]["code"] == 410
    cluster.run("scale", "rs/web", "--replicas", "4")
    wait_for(lambda: len(cluster.running_on("web")), 4)
    assert cluster.pods("later") == []


def test_a_bad_file_is_refused_and_changes_nothing(cluster, tmp_path):
    file = tmp_path / "backup"
    cluster.run("snapshot", "save", file)
    whole = file.read_bytes()
    cluster.apply(replica_set("web", 0))
    for bad, reason in [
        (whole[:-1], "cut short"),
        (whole[: len(whole) // 2], "cut short"),
        (b"", "not a snapshot"),
        (b"kind: Pod\n", "not a snapshot"),
        (whole.replace(b"snapshot 1", b"snapshot 2", 1), "newer Pinnace"),
    ]:
        file.write_bytes(bad)
        error = cluster.refusal("snapshot", "restore", file)
        assert reason in error and str(file) in error and "nothing was changed" in error
    assert cluster.get("rs", "web")


def test_a_node_that_starts_late_after_a_restore_keeps_its_pods(new_cluster, tmp_path):
    cluster = new_cluster("--nodes", 2, "--node-grace", "2s", "--eviction-delay", "0s")
    spec = {"nodeName": "node-2", "containers": [{"name": "app", "image": "app:1"}]}
    cluster.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "bare"}, "spec": spec})
    cluster.wait_until_ready("bare")
    cluster.run("snapshot", "save", tmp_path / "saved")
    for node in ("node-1", "node-2"):
        cluster.run("node", "stop", node)

    cluster.run("snapshot", "restore", tmp_path / "saved")
    cluster.run("node", "start", "node-1")
    wait_for(lambda: "NodeAwaited" in cluster.run("get", "events"))
    cluster.run("node", "start", "node-2")
    assert cluster.node_of_ready_pod("bare") == "node-2"
