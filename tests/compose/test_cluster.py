"""The compose cluster as a whole: how clients reach it, and what it survives."""

import contextlib
import http.client
import re
import stat
import time
from pathlib import Path

import pytest
from compose_cluster import CONTROL_PLANE, NODES, ComposeCluster, docker, pod, wait_for
from harness import ROOT, is_ready, name_of, node_of

DEBIAN_COMPOSE = Path("/usr/bin/docker-compose")
WEB_EXAMPLE = ROOT / "examples/compose/web.yaml"


def responding_pod(cluster):
    """The pod that answers at the published node port, or None."""
    port = cluster.host_port(30080)
    with (
        contextlib.suppress(OSError, http.client.HTTPException),
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection,
    ):
        connection.request("GET", "/")
        return connection.getresponse().read().decode().strip()


def responding_pods(cluster):
    return {responding_pod(cluster) for _ in range(30)}


def ready_pods(cluster):
    return {name_of(each) for each in cluster.pods("web") if is_ready(each)}


def start_web(cluster):
    cluster.run("apply", "-f", WEB_EXAMPLE)
    wait_for(lambda: cluster.running_on("web"), NODES)
    wait_for(lambda: responding_pods(cluster), ready_pods(cluster))


def container_runs(cluster):
    """Each pod's container, and how often it has been restarted."""
    statuses = {name_of(p): p["status"]["containerStatuses"][0] for p in cluster.pods("web")}
    return {name: (s["containerID"], s["restartCount"]) for name, s in statuses.items()}


def uids(cluster):
    kinds = "nodes,namespaces,pods,replicasets,services,configmaps"
    found = cluster.kubectl("get", kinds, "-o", "jsonpath={.items[?(@.kind)].metadata.uid}")
    return set(found.split())


def test_the_clients_files_are_the_users_alone(cluster):
    for name in ("token", "kubeconfig"):
        found = (cluster.folder / name).stat()
        assert (found.st_uid, stat.S_IMODE(found.st_mode)) == (cluster.work.stat().st_uid, 0o600)


def test_grpcurl_and_a_merged_context_reach_the_api(cluster, tmp_path):
    listed = cluster.execute(
        *("grpcurl", "-cacert", cluster.folder / "ca.crt"),
        *("-H", f"authorization: Bearer {cluster.token()}"),
        *((cluster.folder / "address").read_text().strip(), "list"),
    )
    assert "pinnace.v1.Cluster" in listed.stdout

    merge = "pinnace kubeconfig --merge --context compose --use && kubectl get nodes -o name"
    merged = cluster.execute("env", f"KUBECONFIG={tmp_path}/config", "sh", "-c", merge)
    assert "node/node-1" in merged.stdout, merged.stderr


def test_no_container_is_privileged_and_only_loopback_is_published(cluster):
    for service in [*CONTROL_PLANE, *NODES, "node-ports"]:
        container = cluster.container_of(service)
        assert docker("inspect", "--format={{.HostConfig.Privileged}}", container) == "false\n"
        for line in docker("port", container).splitlines():
            assert "-> 127.0.0.1:" in line


def test_a_killed_nodes_replicas_serve_from_other_nodes(cluster):
    start_web(cluster)
    try:
        cluster.compose("kill", "node-1")
        killed = time.monotonic()
        assert responding_pod(cluster) in {name_of(each) for each in cluster.pods("web")}

        def recovered():
            nodes = cluster.running_on("web")
            return (
                len(nodes) == 3
                and "node-1" not in nodes
                and responding_pods(cluster) == ready_pods(cluster)
            )

        wait_for(recovered, within=15 - (time.monotonic() - killed))
    finally:
        cluster.compose("start", "node-1")
        cluster.wait_for_nodes()

    wait_for(lambda: [p for p in cluster.pods("web") if node_of(p) == "node-1"], [])
    ours = f"'labels.\"io.kubernetes.pod.namespace\"=={cluster.namespace}'"
    wait_for(lambda: cluster.on_node("node-1", f"ctr -n k8s.io containers list -q {ours}"), "")


def test_restarting_the_control_plane_restarts_no_pod_and_loses_no_object(cluster):
    start_web(cluster)
    cluster.kubectl("create", "configmap", "settings", "--from-literal=a=b")
    wait_for(lambda: "Terminating" in cluster.kubectl("get", "namespaces"), False)
    runs_before, uids_before = container_runs(cluster), uids(cluster)

    cluster.compose("restart", *CONTROL_PLANE)
    cluster.wait_for_nodes()
    # A new replica needs every process, so once it is Ready they have all caught up.
    cluster.run("scale", "replicaset", "web", "--replicas", "4")
    wait_for(lambda: len(ready_pods(cluster)), 4)

    assert runs_before.items() < container_runs(cluster).items()
    assert uids_before < uids(cluster)


def test_pods_keep_serving_through_an_outage_longer_than_eviction_takes(cluster):
    start_web(cluster)
    before = container_runs(cluster)
    try:
        cluster.compose("kill", "api-server")
        over = time.monotonic() + 10
        while time.monotonic() < over:
            assert responding_pod(cluster) in before
    finally:
        cluster.compose("start", "api-server")
        cluster.wait_for_nodes()
    cluster.run("scale", "replicaset", "web", "--replicas", "4")
    wait_for(lambda: len(ready_pods(cluster)), 4)
    assert before.items() < container_runs(cluster).items()


def test_real_and_simulated_nodes_share_the_cluster(cluster):
    start_web(cluster)
    real = ready_pods(cluster)
    try:
        cluster.compose("up", "--detach", "--no-build", "--no-deps", "simulated-1")
        only_there = {"nodeSelector": {"kubernetes.io/hostname": "simulated-1"}}
        port = [{"name": "http", "containerPort": 8080}]
        pretend = pod("pretend", spec=only_there, labels={"app": "web"}, ports=port)
        # The pod has a controller, so the ReplicaSet leaves it alone.
        owner = {"apiVersion": "example.com/v1", "kind": "Hand", "name": "a", "uid": "a"}
        pretend["metadata"]["ownerReferences"] = [owner | {"controller": True}]
        cluster.apply(pretend)
        assert cluster.node_of_ready_pod("pretend") == "simulated-1"
        assert "simulated" in cluster.kubectl_refusal("logs", "pretend")
        assert responding_pods(cluster) <= real
    finally:
        cluster.compose("rm", "--stop", "--force", "simulated-1")
        cluster.attempt_kubectl("delete", "node", "simulated-1")


@pytest.mark.parametrize("program", [None, DEBIAN_COMPOSE], ids=["current", "debian"])
def test_the_readmes_tour_and_then_down_and_up(tmp_path, program):
    if program and not program.exists():
        pytest.skip("Debian's docker-compose is not installed")
    cluster = ComposeCluster(tmp_path, program) if program else ComposeCluster(tmp_path)
    section = (ROOT / "README.md").read_text().partition("## Real containers")[2]
    tour = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
    tour = tour.replace("docker compose", str(cluster.program))
    tour = tour.replace(":30080", f":{cluster.host_port(30080)}")
    tour = tour.replace("$PWD/.pinnace", str(cluster.folder))
    try:
        cluster.compose("up", "--detach", "--no-build")
        done = cluster.execute("bash", "-euo", "pipefail", "-c", tour)
        assert done.returncode == 0, done.stdout + done.stderr
        assert len(re.findall(r"^web-\w+$", done.stdout, re.MULTILINE)) == 3
        assert re.search(r"Terminating.*node-1", done.stdout), "node-1 had no pod to lose"

        wait_for(lambda: len(ready_pods(cluster)), 3)
        before = ready_pods(cluster)
        cluster.compose("down", "--timeout", "1")
        cluster.up()
        wait_for(lambda: responding_pods(cluster), before)
    finally:
        cluster.down()
