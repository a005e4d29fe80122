"""Any process may be killed at any instant."""

import collections
import concurrent.futures
import json
import os
import signal
import threading

import pytest
from harness import PINNACE, is_ready, json_objects, name_of, node_of, replica_set, wait_for


def write_until(stop, cluster):
    """Creates one Lease after another, and returns the names of those that were acknowledged."""
    acknowledged, number = [], 0
    while not stop.is_set():
        number += 1
        metadata = {"name": f"write-{number}"}
        lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata}
        if cluster.attempt("apply", "-f", "-", stdin=json.dumps(lease)).returncode == 0:
            acknowledged.append(metadata["name"])
    return acknowledged


def record_nodes(watch, nodes_by_pod, seen):
    """Notes every node that each pod is ever seen on."""
    for pod in json_objects(watch):
        nodes_by_pod[pod["metadata"]["uid"]].update(filter(None, [node_of(pod)]))
        seen.release()


@pytest.mark.parametrize("victim", ["api-server", "controller-manager", "scheduler", "node-1"])
def test_a_kill_in_the_middle_of_scaling_loses_and_doubles_nothing(new_cluster, victim):
    cluster = new_cluster("--nodes", "6", "--timings", "kubernetes")
    cluster.apply(replica_set("web", 1))
    wait_for(lambda: len(cluster.running_on("web")), 1)
    pid, stop, seen = cluster.pid(victim), threading.Event(), threading.Semaphore(0)
    nodes_by_pod = collections.defaultdict(set)

    with (
        concurrent.futures.ThreadPoolExecutor() as pool,
        cluster.stream(PINNACE, "get", "pods", "-w", "-o", "json") as watch,
    ):
        try:
            writes = pool.submit(write_until, stop, cluster)
            pool.submit(record_nodes, watch, nodes_by_pod, seen)
            assert seen.acquire(timeout=60)  # The first pod.
            scaled = pool.submit(cluster.attempt, "scale", "rs", "web", "--replicas", "500")
            assert seen.acquire(timeout=60)  # The second: the scaling has begun.
            os.kill(pid, signal.SIGKILL)
            wait_for(lambda: cluster.attempt("status").returncode, 1)
            scaled.result()
            cluster.run("up")
            wait_for(lambda: sum(map(is_ready, cluster.pods("web"))), 500)
            wait_for(lambda: sum(map(bool, list(nodes_by_pod.values()))), 500)
        finally:
            stop.set()

    assert cluster.pid(victim) != pid
    assert len(cluster.pods("web")) == len(nodes_by_pod) == 500
    assert {len(nodes) for nodes in nodes_by_pod.values()} == {1}
    assert writes.result()
    assert set(writes.result()) <= set(map(name_of, cluster.get("leases")))


def test_a_restart_of_everything_restarts_no_pod(cluster):
    cluster.apply(replica_set("web", 6))
    wait_for(lambda: len(cluster.running_on("web")), 6)
    before = cluster.pods("web")
    cluster.run("down")
    cluster.run("up")
    cluster.apply(replica_set("later", 3))
    wait_for(lambda: len(set(cluster.running_on("later"))), 3)
    assert cluster.pods("web") == before


def test_an_outage_longer_than_the_grace_evicts_nothing(new_cluster):
    """A second cluster is the clock: the outage lasts until that one has evicted a node's pods."""
    cluster, clock = new_cluster(), new_cluster()
    for each in cluster, clock:
        each.apply(replica_set("web", 3))
        wait_for(lambda each=each: len(set(each.running_on("web"))), 3)
    before = cluster.pods("web")

    def wait_for_eviction_from(node):
        clock.run("node", "stop", node)
        wait_for(lambda: len([name for name in clock.running_on("web") if name != node]), 3)

    cluster.kill("api-server")
    wait_for_eviction_from("node-1")
    cluster.run("up")
    wait_for_eviction_from("node-2")
    assert cluster.pods("web") == before
