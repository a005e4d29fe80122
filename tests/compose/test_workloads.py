"""Deployments and StatefulSets, with real containers."""

import json

from compose_cluster import NODES, pod, wait_for
from harness import ROOT, is_ready

CLIENT = """
until [ -f /tmp/stop ]; do timeout 2 wget -qO- http://web 2>&1 || echo DROPPED; sleep 0.02; done
"""


def workload(kind, name, replicas, template, **spec):
    usual = {
        "replicas": replicas,
        "selector": {"matchLabels": {"app": name}},
        "template": {"metadata": {"labels": {"app": name}}, "spec": template["spec"]},
    }
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name}, "spec": usual | spec}


def test_a_rolling_update_drops_no_request(cluster):
    cluster.run("apply", "-f", ROOT / "examples/compose/rolling.yaml")
    cluster.kubectl("rollout", "status", "deployment/web")
    cluster.apply(
        pod("client", "until wget -qO- http://web 2>/dev/null; do sleep 0.1; done;" + CLIENT)
    )
    wait_for(lambda: len(set(cluster.attempt("logs", "client").stdout.split())) >= 3)

    cluster.kubectl("rollout", "restart", "deployment/web")
    cluster.kubectl("rollout", "status", "deployment/web")
    wait_for(lambda: len(cluster.pods("web")), 3)
    wait_for(lambda: len(set(cluster.run("logs", "client").splitlines())) >= 6)
    answers = cluster.run("logs", "client").splitlines()
    assert [answer for answer in answers if not answer.startswith("web-")] == []
    assert len(set(answers)) == 6


def test_a_stateful_pod_finds_its_file_and_its_name_again(cluster):
    claim = {
        "metadata": {"name": "data"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
    }
    template = pod("db", volumeMounts=[{"name": "data", "mountPath": "/data"}])
    cluster.apply(
        workload("StatefulSet", "db", 2, template, serviceName="db", volumeClaimTemplates=[claim])
    )
    cluster.kubectl("create", "service", "clusterip", "db", "--clusterip=None")
    cluster.kubectl("rollout", "status", "statefulset/db")
    cluster.in_pod("db-1", "echo kept >/data/note")
    first = cluster.get("pod", "db-1")["metadata"]["uid"]

    cluster.run("delete", "pod", "db-1")
    wait_for(
        lambda: sum(
            is_ready(each) and each["metadata"]["uid"] != first for each in cluster.pods("db")
        ),
        2,
    )
    assert cluster.in_pod("db-1", "cat /data/note") == "kept\n"
    assert cluster.in_pod("db-0", "ls /data") == ""
    wait_for(
        lambda: cluster.in_pod("db-0", "timeout 2 wget -qO- http://db-1.db:8080 || true"), "db-1\n"
    )

    uid = cluster.get("pvc", "data-db-1")["metadata"]["uid"]

    def folders():
        search = f"find /var/lib/pinnace -maxdepth 3 -name {uid}"
        return sum(bool(cluster.on_node(node, search)) for node in NODES)

    assert folders() == 1
    cluster.run("delete", "statefulset/db", "pvc/data-db-1")
    wait_for(folders, 0)


def test_explain_reaches_the_scheduler_and_names_a_missing_image(cluster):
    template = pod("web", image="pinnace.local/missing:1", imagePullPolicy="Never")
    cluster.apply(workload("Deployment", "web", 1, template))
    cluster.apply(
        workload("Deployment", "large", 1, pod("large", resources={"requests": {"cpu": "999"}}))
    )

    def reasons(name):
        explanation = json.loads(cluster.run("explain", f"deployment/{name}", "-o", "json"))
        return [cause["reason"] for cause in explanation["causes"]]

    wait_for(lambda: reasons("web"), ["ImageUnavailable"])
    wait_for(lambda: reasons("large"), ["Unschedulable"])
