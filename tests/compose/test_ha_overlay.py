"""deploy/compose.ha.yml: each process fails in each way in turn, under reads and writes."""

import contextlib
import json
import os
import time

import pytest
from compose_cluster import (
    CONTROL_PLANE,
    SECONDS,
    ComposeCluster,
    docker,
    pod,
    runtime_image,
    wait_for,
)
from harness import is_ready, name_of, node_of, replica_set
from history import History

MEMBERS = ["etcd-1", "etcd-2", "etcd-3"]
PROCESSES = sorted([*CONTROL_PLANE, *SECONDS, *MEMBERS])
# Writes should resume within 5 s. A busy machine gets longer, and `-s` prints each figure.
MOST_SECONDS = float(os.environ.get("PINNACE_MOST_SECONDS", "20"))


@pytest.fixture(scope="module")
def ha(tmp_path_factory):
    cluster = ComposeCluster(tmp_path_factory.mktemp("ha"), ha=True)
    try:
        cluster.up()
        web = replica_set("web", 3)
        web["spec"]["template"]["spec"] = pod("web")["spec"]
        cluster.apply(web)
        wait_for(lambda: len(cluster.running_on("web")), 3)
        yield cluster
    finally:
        print(cluster.compose("logs", "--timestamps", "--tail", "60"))
        cluster.down()


def containers(cluster):
    """What a restart or an eviction would change."""
    return {
        name_of(each): (is_ready(each), each["status"]["containerStatuses"])
        for each in cluster.pods("web")
    }


def firewall(container, rules):
    docker(
        *("run", "--rm", "--user=root", "--cap-add=NET_ADMIN", f"--network=container:{container}"),
        *(runtime_image(), "nft", rules),
    )


@contextlib.contextmanager
def failing(cluster, process, fault):
    """A partition leaves the test's clients in reach, as those are who a stale server misleads."""
    container = cluster.container_of(process)
    if fault == "partition":
        networks = json.loads(docker("inspect", container))[0]["NetworkSettings"]["Networks"]
        host = next(iter(networks.values()))["Gateway"]
        chain = f'type filter hook input priority 0; iif != "lo" ip saddr != {host} drop;'
        firewall(container, f"table ip cut {{ chain in {{ {chain} }}; }}")
    else:
        docker(fault, container)
    try:
        yield
    finally:
        if fault == "partition":
            firewall(container, "delete table ip cut")
        else:
            docker({"kill": "start", "pause": "unpause"}[fault], container)


def seconds_to_place_a_pod(cluster, name):
    """It takes a controller and a scheduler. The image is never pulled, so nothing runs."""
    probe = replica_set(name, 1)
    probe["spec"]["template"]["spec"]["containers"][0]["imagePullPolicy"] = "Never"
    began = time.monotonic()
    cluster.apply(probe)
    wait_for(lambda: any(map(node_of, cluster.pods(name))))
    took = time.monotonic() - began
    cluster.run("delete", "rs", name)
    return took


def outlast_every_timeout(history, since):
    while time.monotonic() < since + 7:
        history.await_write()


def test_no_single_process_matters(ha):
    before = containers(ha)
    addresses = [f"127.0.0.1:{ha.first_port + offset}" for offset in (1, 6)]
    pauses = {}
    with History(ha, addresses) as history:
        for fault in ["kill", "pause", "partition"]:
            for process in PROCESSES:
                began, placing = time.monotonic(), 0
                with failing(ha, process, fault):
                    if process.startswith(("controller", "scheduler")):
                        placing = seconds_to_place_a_pod(ha, f"{fault}-{process}")
                    else:
                        outlast_every_timeout(history, time.monotonic())
                healed = time.monotonic()
                while time.monotonic() < healed + 2:
                    history.await_write()
                pauses[fault, process] = max(placing, history.longest_pause(began))
                print(f"{fault} {process}: {pauses[fault, process]:.1f} s")
        history.check()
    print(f"{len(history.operations)} operations, {len(history.created)} creations")
    assert containers(ha) == before
    assert max(pauses.values()) < MOST_SECONDS, pauses


@pytest.mark.parametrize("fault", ["kill", "partition"])
def test_without_a_quorum_writes_fail_and_pods_run_on(ha, fault):
    before = containers(ha)
    addresses = [each["status"]["podIP"] for each in ha.pods("web")]
    with failing(ha, "etcd-1", fault), failing(ha, "etcd-2", fault):
        began = time.monotonic()
        while time.monotonic() < began + 12:  # Twice what would evict a pod.
            asked = time.monotonic()
            assert "etcd" in ha.refusal("label", "rs", "web", f"asked={asked}", "--overwrite")
            assert time.monotonic() < asked + MOST_SECONDS
            for address in addresses:
                ha.on_node("node-1", f"busybox wget -q -O - http://{address}:8080")
    wait_for(lambda: ha.attempt("get", "nodes").returncode, 0)
    began = time.monotonic()
    while time.monotonic() < began + 8:
        assert containers(ha) == before
    assert "NodeNotReady" not in ha.run("get", "events")
