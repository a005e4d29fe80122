"""`pinnace explain` on dumps of Kubernetes: templates, resizes, and what it cannot know."""

import json

import pytest
from dumps import as_list, container, controller, deployment, new, nodes, resize, template
from harness import Cluster

CLAIMED = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
REPAIR = [{"key": "repair", "effect": "NoExecute"}]


@pytest.fixture
def explain(tmp_path):
    def run(objects, subject):
        (tmp_path / "dump.json").write_text(as_list(objects))
        words = [subject]
        if isinstance(subject, dict):
            pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "new"}}
            (tmp_path / "pod.json").write_text(json.dumps(pod | {"spec": subject["spec"]}))
            words = ["--pod-file", tmp_path / "pod.json"]
        words += ["-f", tmp_path / "dump.json", "-o", "json"]
        return Cluster(tmp_path / "none").attempt("explain", *words)

    return run


@pytest.mark.parametrize("kind", ["Deployment", "ReplicaSet", "StatefulSet"])
@pytest.mark.parametrize(
    ("spec", "reason", "words"),
    [
        ({"nodeName": "n1"}, "RemovedByTaint", "repair:NoExecute removes each at once"),
        ({"nodeName": "n9"}, "NodeMissing", "n9"),
        ({"nodeName": "n2", "nodeSelector": {"a": "b"}}, "RefusedByNode", "selector"),
        ({"nodeName": "n2", "cpu": 5}, "RefusedByNode", "not enough cpu"),
        ({"cpu": 5}, "Unschedulable", "Insufficient cpu"),
        (
            {
                "nodeSelector": {"kubernetes.io/hostname": "n1"},
                "tolerations": [REPAIR[0] | {"operator": "Exists", "tolerationSeconds": 5}],
            },
            "RemovedByTaint",
            "after 5 seconds",
        ),
        ({}, "InProgress", "Nothing is in its way"),
    ],
)
def test_a_workload_with_no_pod_is_explained_by_its_template(explain, kind, spec, reason, words):
    cluster = nodes(2)
    cluster[0]["spec"]["taints"] = REPAIR
    done = explain([*cluster, controller(kind, "web", 1, template("web", **spec))], f"{kind}/web")
    assert done.returncode == 0, done.stderr
    (cause,) = json.loads(done.stdout)["causes"]
    assert cause["reason"] == reason
    assert words in cause["message"]


def test_a_pod_holds_its_room_during_a_resize(explain):
    pods = [deployment(f"web{n}", f"n{n}", cpu)[-1] for n, cpu in [(1, 3), (2, 1), (3, 1)]]
    resize(pods[0], 1)
    resize(pods[1], 6, "Infeasible")
    resize(pods[2], 3, "Deferred")
    said = json.loads(explain([*nodes(3), *pods], template("new", 2)).stdout)
    assert [node["name"] for node in said["nodes"] if node["feasible"]] == ["n2"]


def test_what_is_not_modelled_is_an_error_only_where_it_bears(explain):
    one = {"pods": "1"}
    quota = new("ResourceQuota", "share", spec={"hard": one}, status={"used": one})
    limits = [{"type": "Container", "max": {"cpu": "2"}}]
    ceiling = new("LimitRange", "ceiling", spec={"limits": limits})
    db = controller("StatefulSet", "db", 1, template("db"))
    injected = deployment("web", "n1")
    injected[-1]["spec"]["containers"].append(container("proxy"))
    for objects, subject, named in [
        ([], template("new", volumes=CLAIMED), "the claim data"),
        ([], template("new", 5, volumes=CLAIMED), None),
        ([], template("new", runtimeClassName="box"), "RuntimeClass box"),
        ([], template("new", schedulerName="other"), "scheduler other"),
        ([ceiling], template("new", 3), "LimitRange ceiling"),
        ([ceiling], template("new", 1), None),
        (injected, template("new"), "webhook"),
        ([quota], template("new"), "ResourceQuota share"),
        ([quota, db], "statefulset/db", "ResourceQuota share"),
        ([quota, *injected], "web-v1-0", None),
    ]:
        done = explain([*nodes(1), *objects], subject)
        assert done.returncode == (1 if named else 0), done.stderr
        assert (named or "") in done.stderr
        assert "Nothing is in its way" not in done.stdout
