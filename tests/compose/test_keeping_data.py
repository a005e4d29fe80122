"""What pods have written outlives a restore, the loss of the store, and `down` and `up`."""

import json
import time

import pytest
from compose_cluster import CONTROL_PLANE, NODES, ComposeCluster, docker, pod, wait_for
from harness import is_ready, name_of

ORPHANS = "/api/v1/nodes/node-1/proxy/orphans"


@pytest.fixture(scope="module")
def own_cluster(tmp_path_factory):
    cluster = ComposeCluster(tmp_path_factory.mktemp("data"))
    try:
        cluster.up()
        cluster.run("snapshot", "save", cluster.work / "empty")
        yield cluster
    finally:
        print(cluster.compose("logs", "--tail", "40"))
        cluster.down()


@pytest.fixture
def cluster(own_cluster):
    """A cluster that these tests may restore and stop. Each finds it empty."""
    own_cluster.up()
    restore(own_cluster, "empty")
    wait_for(lambda: own_cluster.attempt("orphans", "remove", "--all").returncode, 0)
    yield own_cluster
    print(own_cluster.attempt("get", "pods", "-o", "wide").stdout)
    print(own_cluster.attempt("get", "events").stdout)


def restore(cluster, snapshot):
    cluster.run("snapshot", "restore", cluster.work / snapshot)
    cluster.wait_for_nodes()


def orphans(cluster, node="node-1"):
    """The kind and the owner of each orphan, or None while the node cannot tell."""
    listed = cluster.attempt("orphans", "list", "--node", node)
    rows = [line.split() for line in listed.stdout.splitlines()[1:]]
    return sorted((row[2], row[3]) for row in rows) if listed.returncode == 0 else None


def start_database(cluster, name):
    """A pod on node-1 with a file on its claim and in its emptyDir. Returns the claim's uid."""
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    cluster.apply(
        {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"name": name},
            "spec": spec,
        }
    )
    volumes = [
        {"name": "data", "persistentVolumeClaim": {"claimName": name}},
        {"name": "cache", "emptyDir": {}},
    ]
    mounts = [{"name": each, "mountPath": f"/{each}"} for each in ("data", "cache")]
    cluster.apply(pod(name, spec={"nodeName": "node-1", "volumes": volumes}, volumeMounts=mounts))
    cluster.wait_until_ready(name)
    cluster.in_pod(name, "echo rows >/data/table; echo warm >/cache/page")
    return cluster.get("pvc", name)["metadata"]["uid"]


def await_orphaning(cluster, name):
    """Waits until the agent has removed the pod's containers, and so could have erased files."""
    owner = f"default/{name}"
    wait_for(
        lambda: {("PersistentVolumeClaim", owner), ("Pod", owner)} <= set(orphans(cluster) or ())
    )
    wait_for(lambda: cluster.on_node("node-1", "ctr -n k8s.io containers list -q"), "")


def await_files(cluster, name):
    read = ("exec", name, "--", "cat", "/data/table", "/cache/page")
    wait_for(lambda: cluster.attempt(*read).stdout, "rows\nwarm\n")


def on_disk(cluster, uid):
    return uid in cluster.on_node("node-1", "ls /var/lib/pinnace/claims /var/lib/pinnace/pods")


def test_files_outlive_a_restore_of_an_older_snapshot_and_then_a_newer(cluster):
    cluster.run("snapshot", "save", cluster.work / "monday")
    start_database(cluster, "db")
    cluster.run("snapshot", "save", cluster.work / "tuesday")

    restore(cluster, "monday")
    await_orphaning(cluster, "db")
    restore(cluster, "tuesday")
    await_files(cluster, "db")
    wait_for(lambda: ("PersistentVolumeClaim", "default/db") in orphans(cluster), False)


def test_files_outlive_the_loss_of_the_store_and_a_restore(cluster):
    start_database(cluster, "db")
    cluster.run("snapshot", "save", cluster.work / "last")
    cluster.compose("down")
    docker("volume", "rm", f"{cluster.project}_data")

    cluster.compose("up", "--detach", "--no-build")
    assert docker("wait", cluster.container_of("api-server")) == "1\n"
    assert "start-afresh" in cluster.compose("logs", "api-server")

    # The agents are left running against the manual's advice, so they do see the empty cluster.
    cluster.compose("run", "--rm", "--no-deps", "api-server", "touch", "/credentials/start-afresh")
    cluster.up()
    await_orphaning(cluster, "db")
    restore(cluster, "last")
    await_files(cluster, "db")


def test_orphans_are_listed_and_removed_through_every_interface(cluster):
    lost = [start_database(cluster, name) for name in ("one", "two", "three")]
    restore(cluster, "empty")
    await_orphaning(cluster, "three")
    in_use = start_database(cluster, "live")

    listed = json.loads(cluster.kubectl("get", "--raw", ORPHANS))["orphans"]
    first = next(each for each in listed if each["uid"] == lost[0])
    assert (first["name"], int(first["sizeBytes"]) > 0) == ("one", True)
    assert cluster.on_node("node-1", f"cat {first['path']}/table") == "rows\n"

    assert cluster.request("DELETE", f"{ORPHANS}/{in_use}").code == 409
    assert cluster.request("DELETE", f"{ORPHANS}/..").code == 404
    assert cluster.request("DELETE", f"{ORPHANS}/{lost[0]}?dryRun=All").code == 400
    assert "not among the orphans" in cluster.refusal("orphans", "remove", in_use)

    assert cluster.request("DELETE", f"{ORPHANS}/{lost[0]}").code == 200
    assert cluster.run("orphans", "remove", lost[1]) == f"node-1: {lost[1]} removed\n"
    wait_for(lambda: [on_disk(cluster, uid) for uid in lost], [False, False, True])

    cluster.run("orphans", "remove", "--all")
    assert cluster.run("orphans", "list") == "No orphans found.\n"
    wait_for(lambda: any(on_disk(cluster, each["uid"]) for each in listed), False)
    await_files(cluster, "live")


def test_a_claim_that_is_deleted_while_its_node_is_down_is_erased_on_its_return(cluster):
    uids = [start_database(cluster, "brief"), cluster.get("pod", "brief")["metadata"]["uid"]]
    cluster.compose("kill", "node-1")
    cluster.kubectl("delete", "pod", "brief", "--force", "--grace-period=0")
    cluster.kubectl("delete", "pvc", "brief")
    cluster.up()
    wait_for(lambda: any(on_disk(cluster, uid) for uid in uids), False)


def bare_pod(node, policy):
    """A pod that logs each start, hook and signal to a hostPath, and exits with 0 at SIGTERM."""
    script = """
        trap 'echo term >>/mnt/story; exit 0' TERM
        echo start | tee -a /mnt/story /data/starts
        sleep 1000 & wait
    """
    volumes = [{"name": each, "hostPath": {"path": f"/{each}/app"}} for each in ("mnt", "data")]
    spec = {"nodeName": node, "restartPolicy": policy, "volumes": volumes}
    return pod(
        node,
        script,
        spec | {"terminationGracePeriodSeconds": 30},
        {"app": "bare"},
        volumeMounts=[{"name": each, "mountPath": f"/{each}"} for each in ("mnt", "data")],
        lifecycle={"preStop": {"exec": {"command": ["sh", "-c", "echo hook >>/mnt/story"]}}},
    )


def test_bare_pods_outlive_down_and_up_while_a_node_boots_late(cluster):
    for node, policy in zip(NODES, ["Never", "OnFailure", "Always"], strict=True):
        cluster.apply(bare_pod(node, policy))
    cluster.apply(pod("finished", "echo done", {"nodeName": "node-3", "restartPolicy": "Never"}))
    for node in NODES:
        wait_for(lambda node=node: cluster.attempt("logs", node).stdout, "start\n")
    wait_for(lambda: cluster.get("pod", "finished")["status"]["phase"], "Succeeded")

    def living():
        return {
            name_of(each): (each["metadata"]["uid"], each["status"]["phase"])
            for each in cluster.get("pods")
            if "deletionTimestamp" not in each["metadata"]
        }

    before = living()
    cluster.compose("down")
    cluster.compose("up", "--detach", "--no-build", *CONTROL_PLANE, "node-1", "node-2")
    wait_for(lambda: cluster.attempt("logs", "node-1", "--previous").stdout, "start\n")
    late = time.monotonic() + 20
    wait_for(lambda: living() != before or time.monotonic() > late)
    assert living() == before
    assert not is_ready(cluster.get("node", "node-3"))
    assert "NodeAwaited" in cluster.run("get", "events")

    cluster.up()
    for node in NODES:
        read = ("exec", node, "--", "cat", "/mnt/story", "/data/starts")
        story = ["start", "hook", "term", "start", "start", "start"]
        wait_for(lambda read=read: cluster.attempt(*read).stdout.split(), story)
    wait_for(lambda: cluster.running_on("bare"), NODES)
    assert living() == before
    assert cluster.run("logs", "finished") == "done\n"
