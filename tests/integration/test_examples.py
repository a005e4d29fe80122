"""Each file in examples/ does what its opening comment promises."""

import pytest
from harness import ROOT, is_ready, name_of, node_of, wait_for

EXAMPLES = sorted((ROOT / "examples").glob("*.yaml"))
EVERY_NODE = ["node-1", "node-2", "node-3"]
NO_NODE_MATCHES = "0/3 nodes are available: 3 node(s) didn't match Pod's node affinity/selector."


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_example(cluster, example):
    if example.stem == "taints":
        cluster.run("node", "add", "gpu-1", "--label", "gpu=true", "--taint", "gpu=true:NoSchedule")
    cluster.run("apply", "-f", example)
    again = cluster.run("apply", "-f", example)
    assert all(line.endswith(" unchanged") for line in again.splitlines())
    globals()["check_" + example.stem.replace("-", "_")](cluster)


def names(pods):
    return {name_of(pod) for pod in pods}


def owned_by(cluster, owner):
    def controller(pod):
        return [reference["name"] for reference in pod["metadata"].get("ownerReferences", [])]

    return names(pod for pod in cluster.get("pods") if controller(pod) == [owner] and is_ready(pod))


def check_replicaset(cluster):
    wait_for(lambda: cluster.running_on("web"), EVERY_NODE)
    victim = name_of(cluster.pods("web")[0])
    cluster.run("delete", "pod", victim)
    wait_for(lambda: len(owned_by(cluster, "web") - {victim}), 3)
    cluster.run("scale", "rs", "web", "--replicas", "6")
    wait_for(lambda: cluster.get("rs", "web")["status"].get("readyReplicas"), 6)


def check_replication_controller(cluster):
    assert cluster.get("rc", "legacy")["spec"]["selector"] == {"app": "legacy"}
    wait_for(lambda: len(owned_by(cluster, "legacy")), 2)


def check_adoption(cluster):
    wait_for(lambda: len(owned_by(cluster, "shop")), 3)
    assert owned_by(cluster, "shop") & {"stray", "canary"} == {"stray"}
    cluster.run("label", "pod", "stray", "tier=debug", "--overwrite")
    wait_for(lambda: len(owned_by(cluster, "shop") - {"stray"}), 3)
    assert "ownerReferences" not in cluster.get("pod", "stray")["metadata"]


def check_overlapping_selectors(cluster):
    wait_for(lambda: (len(owned_by(cluster, "blue")), len(owned_by(cluster, "green"))), (2, 3))
    assert len(cluster.pods("site")) == 5


def check_min_ready_seconds(cluster):
    wait_for(lambda: cluster.get("rs", "steady")["status"].get("availableReplicas"), 2)
    assert len(cluster.running_on("steady")) == 2


def check_template_change(cluster):
    def images():
        return sorted(pod["spec"]["containers"][0]["image"] for pod in cluster.pods("api"))

    wait_for(images, ["nginx:1.27"] * 2)
    cheap = name_of(cluster.pods("api")[0])
    text = (ROOT / "examples/template-change.yaml").read_text()
    cluster.run("apply", "-f", "-", stdin=text.replace("nginx:1.27", "nginx:1.28"))
    cluster.run("scale", "rs/api", "--replicas", "3")
    wait_for(lambda: len(cluster.running_on("api")), 3)
    assert images() == ["nginx:1.27", "nginx:1.27", "nginx:1.28"]

    cost = {"controller.kubernetes.io/pod-deletion-cost": "-1"}
    metadata = {"name": cheap, "annotations": cost}
    cluster.apply({"apiVersion": "v1", "kind": "Pod", "metadata": metadata})
    cluster.run("scale", "rs/api", "--replicas", "2")
    wait_for(images, ["nginx:1.27", "nginx:1.28"])
    assert cheap not in names(cluster.pods("api"))


def check_node_failure(cluster):
    assert cluster.node_of_ready_pod("bare") == cluster.node_of_ready_pod("patient") == "node-1"
    wait_for(lambda: len(cluster.running_on("worker")), 3)
    cluster.run("node", "stop", "node-1")
    wait_for(lambda: "deletionTimestamp" in cluster.get("pod", "bare")["metadata"])
    wait_for(lambda: len([node for node in cluster.running_on("worker") if node != "node-1"]), 3)
    patient = cluster.get("pod", "patient")
    assert not is_ready(patient) and "deletionTimestamp" not in patient["metadata"]

    cluster.run("node", "start", "node-1")
    assert cluster.node_of_ready_pod("patient") == "node-1"
    wait_for(lambda: "bare" in names(cluster.get("pods")), False)


def check_node_selector(cluster):
    wait_for(lambda: cluster.why_pending("-l", "app=store"), [NO_NODE_MATCHES] * 2)
    cluster.run("label", "node", "node-2", "disk=ssd")
    wait_for(lambda: cluster.running_on("store"), ["node-2"] * 2)


def check_node_affinity(cluster):
    assert cluster.node_of_ready_pod("near") == "node-2"
    assert cluster.node_of_ready_pod("pinned") == "node-3"
    wait_for(lambda: cluster.why_pending("modern"), [NO_NODE_MATCHES])
    cluster.run("label", "node", "node-1", "generation=5")
    assert cluster.node_of_ready_pod("modern") == "node-1"


def check_anti_affinity(cluster):
    wait_for(lambda: cluster.running_on("db"), EVERY_NODE)
    why = "0/3 nodes are available: 3 node(s) didn't match pod anti-affinity rules."
    wait_for(lambda: cluster.why_pending("-l", "app=db"), [why])
    wait_for(lambda: "FailedScheduling" in cluster.run("describe", "pods", "-l", "app=db"))
    cluster.run("node", "add")
    wait_for(lambda: cluster.running_on("db"), [*EVERY_NODE, "node-4"])


def check_pod_affinity(cluster):
    wait_for(lambda: cluster.running_on("reader"), ["node-2"] * 3)


def check_preferred_affinity(cluster):
    assert cluster.node_of_ready_pod("friend") == "node-1"
    wait_for(lambda: len(cluster.running_on("loner")), 4)
    assert sorted(set(cluster.running_on("loner"))) == EVERY_NODE


def check_existing_pod_anti_affinity(cluster):
    wait_for(lambda: len(cluster.running_on("noisy")), 4)
    assert "node-1" not in cluster.running_on("noisy")


def check_affinity_across_namespaces(cluster):
    assert cluster.node_of_ready_pod("by-name") == cluster.node_of_ready_pod("by-label") == "node-3"
    why = "0/3 nodes are available: 3 node(s) didn't match pod affinity rules."
    wait_for(lambda: cluster.why_pending("local"), [why])


def check_match_label_keys(cluster):
    wait_for(lambda: len(cluster.running_on("queue")), 6)
    for release in "v1", "v2":
        assert sorted(map(node_of, cluster.get("pods", "-l", f"release={release}"))) == EVERY_NODE


def check_mismatch_label_keys(cluster):
    wait_for(lambda: len(cluster.running_on("red") + cluster.running_on("blue")), 4)
    red, blue = set(cluster.running_on("red")), set(cluster.running_on("blue"))
    assert len(red) == len(blue) == 1 and red != blue


def check_taints(cluster):
    assert cluster.node_of_ready_pod("trainer") == "gpu-1"
    wait_for(lambda: "1 node(s) had untolerated taint" in "".join(cluster.why_pending("intruder")))


def check_resources_and_ports(cluster):
    ports = "node(s) didn't have free ports for the requested pod ports"
    for app, reason in ("heavy", "Insufficient cpu"), ("edge", ports):
        wait_for(lambda app=app: cluster.running_on(app), EVERY_NODE)
        why = f"0/3 nodes are available: 3 {reason}."
        wait_for(lambda app=app: cluster.why_pending("-l", f"app={app}"), [why])


def check_scripted_pods(cluster):
    def table():
        rows = (line.split() for line in cluster.run("get", "pods", "--no-headers").splitlines())
        return {row[0]: f"{row[1]} {row[2]}" for row in rows}

    wait_for(
        table,
        {
            "slow": "1/1 Running",
            "unready": "0/1 Running",
            "task": "0/1 Error",
            "crasher": "0/1 CrashLoopBackOff",
        },
    )
    task = cluster.get("pod", "task")["status"]
    assert task["phase"] == "Failed"
    assert task["containerStatuses"][0]["state"]["terminated"]["exitCode"] == 3


def check_preemption(cluster):
    wait_for(lambda: cluster.running_on("batch"), EVERY_NODE)
    cluster.run("scale", "rs", "urgent", "--replicas", "1")
    wait_for(lambda: sorted(cluster.running_on("batch") + cluster.running_on("urgent")), EVERY_NODE)
    wait_for(lambda: len(cluster.running_on("urgent")), 1)
    waiting = ["0/3 nodes are available: 3 Insufficient cpu."]
    wait_for(lambda: cluster.why_pending("-l", "app=batch"), waiting)


def check_topology_spread(cluster):
    wait_for(lambda: cluster.running_on("spread"), sorted(2 * EVERY_NODE))
    cluster.run("node", "stop", "node-3")
    wait_for(lambda: cluster.running_on("spread"), sorted(3 * EVERY_NODE[:2]))


def roll_out(cluster, name):
    cluster.kubectl("set", "image", f"deployment/{name}", f"{name}=nginx:1.28")
    cluster.kubectl("rollout", "status", f"deployment/{name}")
    wait_for(
        lambda: {pod["spec"]["containers"][0]["image"] for pod in cluster.pods(name)},
        {"nginx:1.28"},
    )


def check_rollout_anti_affinity(cluster):
    wait_for(lambda: cluster.running_on("cache"), EVERY_NODE)
    roll_out(cluster, "cache")
    assert cluster.running_on("cache") == EVERY_NODE


def check_rollout_affinity(cluster):
    wait_for(lambda: len(cluster.running_on("team")), 3)
    (node_name,) = set(cluster.running_on("team"))
    cluster.kubectl("cordon", node_name)
    roll_out(cluster, "team")
    (new_node_name,) = set(cluster.running_on("team"))
    assert new_node_name != node_name


def check_daemon_set(cluster):
    cluster.kubectl("cordon", "node-1")
    cluster.run("node", "add")
    cluster.run("delete", "pods", "--all")
    wait_for(lambda: cluster.running_on("logs"), [*EVERY_NODE, "node-4"])


def check_stateful_set(cluster):
    wait_for(lambda: owned_by(cluster, "db"), {"db-0", "db-1", "db-2"})
    node_name = cluster.node_of_ready_pod("db-1")
    assert cluster.get("pvc", "data-db-1")["status"]["phase"] == "Bound"
    cluster.kubectl("cordon", node_name)
    cluster.run("delete", "pod", "db-1")
    wait_for(lambda: len(cluster.why_pending("-l", "app=db")), 1)
    cluster.kubectl("uncordon", node_name)
    assert cluster.node_of_ready_pod("db-1") == node_name


def check_job(cluster):
    cluster.kubectl("wait", "job/shards", "--for=condition=Complete")
    assert cluster.get("job", "shards")["status"]["completedIndexes"] == "0-4"


def check_keep_spread(cluster):
    wait_for(lambda: cluster.running_on("even"), sorted(2 * EVERY_NODE))
    cluster.run("scale", "deployment", "even", "--replicas", "3")
    wait_for(lambda: cluster.running_on("even"), EVERY_NODE)


def check_replace_before_evict(cluster):
    wait_for(lambda: len(cluster.running_on("solo")), 1)
    (node_name,) = cluster.running_on("solo")
    cluster.kubectl("drain", node_name)
    assert cluster.running_on("solo") in [[node] for node in EVERY_NODE if node != node_name]
