"""`pinnace plan`, on a live cluster and on its dump."""

import json

import pytest
from harness import replica_set, wait_for

FATES = ["created", "moved", "preempted", "deleted", "pending", "stuck"]


def workload(kind, name, replicas, cpu="1", **pod):
    item = replica_set(name, replicas) | {"kind": kind}
    spec = item["spec"]["template"]["spec"]
    spec["containers"][0]["resources"] = {"requests": {"cpu": cpu}}
    spec.update(pod)
    return item


def start(cluster, *items):
    for item in items:
        cluster.apply(item)
        name, replicas = item["metadata"]["name"], item["spec"]["replicas"]
        wait_for(lambda name=name: len(cluster.running_on(name)), replicas)


@pytest.fixture(params=["live", "dump"])
def plan(request, cluster, tmp_path):
    def run(*words, stdin=None):
        if request.param == "dump":
            kinds = "nodes,ns,all,pc,pdb,pvc,controllerrevisions"
            (tmp_path / "dump").write_text(cluster.kubectl("get", kinds, "-A", "-o", "yaml"))
            words = (*words, "--dump", tmp_path / "dump")
        before = cluster.get("pods"), cluster.get("nodes")
        done = cluster.attempt("plan", *words, "-o", "json", stdin=stdin and json.dumps(stdin))
        assert (cluster.get("pods"), cluster.get("nodes")) == before
        assert done.stderr == ""
        said = json.loads(done.stdout)
        assert done.returncode == (0 if said["ok"] else 1)
        return said

    return run


def tally(said):
    return {fate: len(said[fate]) for fate in FATES if said[fate]}


def test_an_apply_creates_preempts_and_leaves_pending(cluster, plan):
    start(cluster, workload("Deployment", "low", 3, cpu="5"))
    assert tally(plan("-f", "-", stdin=workload("Deployment", "low", 3, cpu="5"))) == {}

    urgent = workload("Deployment", "high", 1, cpu="5", priorityClassName="system-node-critical")
    said = plan("-f", "-", stdin=urgent)
    assert tally(said) == {"created": 1, "preempted": 1, "pending": 1}
    assert said["created"][0]["to"] == said["preempted"][0]["from"]
    assert "3 Insufficient cpu" in said["pending"][0]["reason"]
    assert [harm["workload"] for harm in said["harmed"]] == ["deployment/low"]


def test_a_drain_moves_pods_unless_a_budget_holds_them(cluster, plan):
    start(cluster, workload("Deployment", "web", 3))
    said = plan("--drain", "node-1")
    assert said["ok"]
    assert [(pod["from"], pod["reason"]) for pod in said["moved"]] == [
        ("node-1", "its node is drained")
    ]

    cluster.kubectl("create", "pdb", "all", "--selector", "app=web", "--min-available", "3")
    said = plan("--drain", "node-1")
    assert tally(said) == {"stuck": 1}
    assert "budget all needs 3" in said["stuck"][0]["reason"]


def test_a_lost_zone_strands_a_stateful_pod(cluster, plan):
    start(cluster, workload("Deployment", "web", 3), workload("StatefulSet", "db", 3))
    said = plan("--lose", "zone/zone-b")
    assert tally(said) == {"moved": 1, "stuck": 1}
    assert said["stuck"][0]["workload"] == "statefulset/db"


def test_survive_names_each_loss_that_harms_a_workload(cluster, plan):
    start(cluster, workload("Deployment", "web", 3))
    assert plan("--survive", "zone")["ok"]

    start(cluster, workload("Deployment", "lone", 1))
    losses = plan("--survive", "node")["losses"]
    harmed = {loss["lost"]: [each["workload"] for each in loss["harmed"]] for loss in losses}
    home = "node/" + cluster.running_on("lone")[0]
    assert harmed == {f"node/node-{n}": [] for n in (1, 2, 3)} | {home: ["deployment/lone"]}


def test_an_error_is_told_apart_from_bad_news(cluster):
    for words in (["--drain", "node-9"], ["-f", "missing.yaml"], []):
        assert cluster.attempt("plan", *words).returncode == 2


@pytest.mark.parametrize("tool", ["pinnace", "kubectl"])
def test_a_field_that_the_file_has_lost_is_removed(cluster, tool):
    pinned = workload("Deployment", "web", 2, nodeSelector={"kubernetes.io/hostname": "node-1"})
    assert cluster.execute(tool, "apply", "-f", "-", stdin=json.dumps(pinned)).returncode == 0
    wait_for(lambda: len(cluster.running_on("web")), 2)
    for item, expected in [
        (pinned, {}),
        (workload("Deployment", "web", 2), {"created": 2, "deleted": 2}),
    ]:
        said = cluster.run("plan", "-f", "-", "-o", "json", stdin=json.dumps(item))
        assert tally(json.loads(said)) == expected


def test_what_the_file_makes_can_be_harmed_too(plan):
    said = plan("-f", "-", "--lose", "node-1", stdin=workload("StatefulSet", "db", 3))
    assert tally(said) == {"created": 2, "stuck": 1}
    assert "2 of 3 ready" in said["harmed"][0]["reason"]


def job(cpu="1", **pod):
    template = workload("Job", "job", 1, cpu, restartPolicy="Never", **pod)["spec"]["template"]
    spec = {"template": template, "activeDeadlineSeconds": 60}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "job"}, "spec": spec}


def test_pods_that_are_refused_or_never_ready_are_trouble(plan):
    for item in [
        workload("Deployment", "web", 2, priorityClassName="nope"),
        workload("StatefulSet", "db", 2, priorityClassName="nope"),
        job(priorityClassName="nope"),
    ]:
        assert "nope" in plan("-f", "-", stdin=item)["harmed"][0]["reason"]

    unready = workload("Deployment", "web", 1)
    unready["spec"]["template"]["metadata"]["annotations"] = {"pinnace.dev/ready": "false"}
    assert "does not roll out" in plan("-f", "-", stdin=unready)["harmed"][0]["reason"]
    spec = workload("Pod", "big", 1, "100", nodeName="node-1")["spec"]["template"]["spec"]
    too_big = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "big"}, "spec": spec}
    assert "rejected" in plan("-f", "-", stdin=too_big)["stuck"][0]["reason"]


def test_neither_gates_nor_deadlines_hold_in_the_copy(plan):
    gated = workload("Deployment", "web", 3, readinessGates=[{"conditionType": "a.b/c"}])
    assert plan("-f", "-", "--survive", "zone", stdin=gated)["ok"]
    assert plan("-f", "-", stdin=job())["ok"]
    assert tally(plan("-f", "-", stdin=job(cpu="100"))) == {"pending": 1}


def test_a_claim_holds_its_pod_to_a_node_and_is_no_doubt(cluster, plan):
    cluster.run("apply", "-f", "examples/stateful-set.yaml")
    wait_for(lambda: len(cluster.running_on("db")), 3)
    said = plan("--drain", cluster.node_of_ready_pod("db-2"))
    assert "node affinity" in said["pending"][0]["reason"]
    assert said["doubts"] == []
