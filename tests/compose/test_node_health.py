"""A node that cannot set up its network or start a sandbox says so, until it is mended."""

import contextlib

from compose_cluster import pod, wait_for
from harness import condition, is_ready
from pod_facts import wait_for_event

NODE = "node-3"
PINNED = {"nodeName": NODE, "tolerations": [{"operator": "Exists"}]}


@contextlib.contextmanager
def missing(cluster, path):
    cluster.on_node(NODE, f"mv {path} {path}.away")
    try:
        yield
    finally:
        cluster.on_node(NODE, f"mv {path}.away {path}")
        cluster.wait_for_nodes()


def health(cluster):
    return cluster.on_node(NODE, "pinnace health --dir /credentials 127.0.0.1:21051 2>&1; echo $?")


def wait_for_not_ready(cluster, cause):
    def readiness():
        return condition(cluster.get("node", NODE), "Ready")

    wait_for(lambda: readiness()["status"], "False")
    assert cause in readiness()["message"]
    wait_for(lambda: cause in cluster.run("get", "events", "-n", "default"))
    assert cause in health(cluster) and health(cluster).endswith("\n1\n")


def test_a_node_whose_rules_cannot_load_is_not_ready(cluster):
    with missing(cluster, "/usr/sbin/nft"):
        cluster.on_node(NODE, "ip address add 192.0.2.3/32 dev lo")  # This changes the rules.
        try:
            wait_for_not_ready(cluster, "install nftables")
        finally:
            cluster.on_node(NODE, "ip address delete 192.0.2.3/32 dev lo")
    assert health(cluster).endswith("0\n")


def test_a_node_that_cannot_start_a_sandbox_is_not_ready(cluster):
    with missing(cluster, "/usr/lib/cni/ptp"):
        cluster.apply(pod("web", spec=PINNED))
        wait_for_not_ready(cluster, 'failed to find plugin "ptp"')
    assert cluster.node_of_ready_pod("web") == NODE
    trials = """ctr --namespace k8s.io containers list --quiet 'labels."pinnace-trial"==true'"""
    wait_for(lambda: cluster.on_node(NODE, trials), "")


def test_a_pod_whose_own_sandbox_cannot_start_leaves_its_node_ready(cluster):
    sysctls = [{"name": "net.ipv4.ip_local_port_range", "value": "nonsense"}]
    cluster.apply(pod("odd", spec=PINNED | {"securityContext": {"sysctls": sysctls}}))
    wait_for_event(cluster, "odd", "FailedCreatePodSandBox")

    def failures():
        assert is_ready(cluster.get("node", NODE))
        return sum(e["count"] for e in cluster.get("events") if "SandBox" in e["reason"])

    wait_for(lambda: failures() >= 6)  # The back-off spreads these over more than ten seconds.
