"""Faults one at a time, through the commands and the gRPC service."""

import json

import pytest
from harness import is_ready, name_of, replica_set, wait_for


def unready_nodes(cluster):
    return [name_of(node) for node in cluster.get("nodes") if not is_ready(node)]


def test_one_node_of_a_shared_agent_is_cut_off_and_healed(new_cluster):
    cluster = new_cluster("--nodes", "20", "--node-grace", "2s", "--eviction-delay", "0s")
    cluster.apply(replica_set("web", 20))
    wait_for(lambda: len(set(cluster.running_on("web"))), 20)

    assert cluster.run("node", "partition", "node-7") == "node/node-7 is cut off\n"
    wait_for(lambda: unready_nodes(cluster), ["node-7"])
    wait_for(lambda: len(cluster.pods("web")), 21)
    assert "Fault: node/node-7 is cut off." in cluster.run("status")

    cluster.run("node", "heal", "node-7")
    wait_for(lambda: unready_nodes(cluster), [])
    wait_for(lambda: len(cluster.pods("web")), 20)


def test_a_stopped_scheduler_forgets_and_stays_away_until_up(cluster):
    log = cluster.folder / "logs/scheduler.log"
    cluster.run("fault", "stop", "scheduler")
    wait_for(lambda: log.read_text().count("starting, with the api-server"), 2)
    cluster.apply(replica_set("web", 1))
    wait_for(lambda: len(cluster.pods("web")), 1)
    cluster.kill("api-server")
    assert log.read_text().count("watching the api-server") == 1

    cluster.run("up")
    wait_for(lambda: len(cluster.running_on("web")), 1)
    assert json.loads(cluster.run("fault", "list", "-o", "json")) == {"faults": []}


def test_a_client_in_any_language_can_have_its_replies_dropped(cluster):
    def call(method, request):
        done = cluster.execute(
            *("grpcurl", "-cacert", cluster.folder / "ca.crt", "-d", json.dumps(request)),
            *("-H", f"authorization: Bearer {cluster.token()}"),
            *((cluster.folder / "address").read_text().strip(), f"pinnace.v1.Faults/{method}"),
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    fault = {"target": "client", "type": "DROP_REPLIES"}
    assert call("Inject", {"fault": fault}) == call("List", {}) == {"faults": [fault]}
    assert "pinnace fault heal" in cluster.kubectl_refusal("create", "configmap", "landed")
    assert call("Heal", {"target": "all"}) == {}
    assert name_of(cluster.get("configmap", "landed")) == "landed"


def test_a_crashed_container_is_restarted(cluster):
    cluster.apply(replica_set("web", 1))
    wait_for(lambda: len(cluster.running_on("web")), 1)
    pod = name_of(cluster.pods("web")[0])
    assert "no running container" in cluster.refusal("fault", "crash", pod, "-c", "other")

    cluster.run("fault", "crash", pod)

    def container():
        return cluster.get("pod", pod)["status"]["containerStatuses"][0]

    wait_for(lambda: container()["restartCount"], 1)
    assert container()["lastState"]["terminated"]["exitCode"] == 137


def restarts_by_node(cluster):
    """The restarts of each ready pod of web, where there are any, and how many are ready."""
    ready = [pod for pod in cluster.pods("web") if is_ready(pod)]
    counts = {
        p["spec"]["nodeName"]: p["status"]["containerStatuses"][0]["restartCount"] for p in ready
    }
    return {node: count for node, count in counts.items() if count}, len(ready)


@pytest.mark.parametrize("nodes", [2, 17], ids=["own-agent", "shared-agent"])
def test_only_a_stop_of_a_node_restarts_its_containers(new_cluster, nodes):
    cluster = new_cluster("--nodes", str(nodes), "--node-grace", "1m")
    cluster.apply(replica_set("web", nodes))
    wait_for(lambda: len(set(cluster.running_on("web"))), nodes)

    cluster.run("node", "stop", "node-1")
    cluster.run("node", "start", "node-1")
    wait_for(lambda: restarts_by_node(cluster), ({"node-1": 1}, nodes))

    cluster.run("fault", "stop", "node/node-2")
    cluster.run("fault", "heal", "node/node-2")
    wait_for(lambda: restarts_by_node(cluster), ({"node-1": 1, "node-2": 1}, nodes))

    cluster.kill("api-server")
    cluster.run("node", "stop", "node-2")
    cluster.run("down")
    cluster.run("up")
    wait_for(lambda: restarts_by_node(cluster), ({"node-1": 1, "node-2": 2}, nodes))
