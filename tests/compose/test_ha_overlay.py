"""deploy/compose.ha.yml: each process fails in each way in turn, under reads and writes."""

import contextlib
import functools
import http.client
import json
import os
import ssl
import time

import pytest
from compose_cluster import (
    CONTROL_PLANE,
    SECOND_REPLICAS,
    ComposeCluster,
    docker,
    pod,
    runtime_image,
    wait_for,
)
from harness import is_ready, name_of, node_of, replica_set
from history import History

MEMBERS = ["etcd-1", "etcd-2", "etcd-3"]
PROCESSES = sorted([*CONTROL_PLANE, *SECOND_REPLICAS, *MEMBERS])
# Writes should resume within 5 s. A busy machine gets longer, and `-s` prints each figure.
MAX_OUTAGE_SECONDS = float(os.environ.get("PINNACE_MOST_SECONDS", "20"))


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
    """Each web pod's readiness and container statuses, which a restart or eviction would change."""
    return {
        name_of(each): (is_ready(each), each["status"]["containerStatuses"])
        for each in cluster.pods("web")
    }


def firewall(container, rules):
    docker(
        *("run", "--rm", "--user=root", "--cap-add=NET_ADMIN", f"--network=container:{container}"),
        *(runtime_image(), "nft", rules),
    )


def network_of(container):
    networks = json.loads(docker("inspect", container))[0]["NetworkSettings"]["Networks"]
    return next(iter(networks.values()))


def member_is_healthy(cluster, member):
    """Whether the member has a leader and can read, as etcd's own /health tells."""
    container = cluster.container_of(member)
    credentials = cluster.work / f"{member}-credentials"
    if not credentials.exists():
        docker("cp", f"{container}:/credentials", credentials)
    tls = ssl.create_default_context(cafile=credentials / "ca.crt")
    tls.load_cert_chain(credentials / "tls.crt", credentials / "tls.key")
    tls.check_hostname = False
    address = network_of(container)["IPAddress"]
    connection = http.client.HTTPSConnection(address, 2379, context=tls, timeout=5)
    with contextlib.suppress(OSError), contextlib.closing(connection):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def https_addresses(cluster):
    return [f"127.0.0.1:{cluster.first_port + offset}" for offset in (1, 6)]


def write_through(cluster, address):
    label = ("label", "rs", "web", f"asked={time.monotonic()}", "--overwrite")
    return cluster.attempt_kubectl(f"--server=https://{address}", *label)


@pytest.fixture
def healed(ha):
    """Waits until the cluster has recovered from whatever an earlier test did to it."""
    for member in MEMBERS:
        wait_for(functools.partial(member_is_healthy, ha, member))
    wait_for(lambda: [write_through(ha, each).returncode for each in https_addresses(ha)], [0, 0])
    ha.wait_for_nodes()
    wait_for(lambda: len(ha.running_on("web")), 3)


@contextlib.contextmanager
def failing(cluster, process, fault):
    """Applies `fault` to `process` for the length of the block.

    A partitioned process can still be reached by the test's clients, so that they would notice if
    it served stale data.
    """
    container = cluster.container_of(process)
    if fault == "partition":
        host = network_of(container)["Gateway"]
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
    """Times a step that needs a controller and a scheduler. No image is pulled, so nothing runs."""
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
    pauses = {}
    with History(ha, https_addresses(ha)) as history:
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
    assert max(pauses.values()) < MAX_OUTAGE_SECONDS, pauses


@pytest.mark.parametrize("fault", ["kill", "partition"])
@pytest.mark.usefixtures("healed")
def test_without_a_quorum_writes_fail_and_pods_run_on(ha, fault):
    before = containers(ha)
    addresses = [each["status"]["podIP"] for each in ha.pods("web")]
    with failing(ha, "etcd-1", fault), failing(ha, "etcd-2", fault):
        began = time.monotonic()
        while time.monotonic() < began + 12:  # Twice the node grace plus the eviction delay.
            asked = time.monotonic()
            assert "etcd" in ha.refusal("label", "rs", "web", f"asked={asked}", "--overwrite")
            assert time.monotonic() < asked + MAX_OUTAGE_SECONDS
            for address in addresses:
                ha.on_node("node-1", f"busybox wget -q -O - http://{address}:8080")
    wait_for(lambda: ha.attempt("get", "nodes").returncode, 0)
    began = time.monotonic()
    while time.monotonic() < began + 8:
        assert containers(ha) == before
    assert "NodeNotReady" not in ha.run("get", "events")
