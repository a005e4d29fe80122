"""`pinnace plan` on dumps of Kubernetes: it exits 0 only for what it can derive from them."""

import json

import pytest
import yaml
from dumps import (
    VERSIONS,
    as_list,
    budget,
    container,
    controller,
    custom,
    deployment,
    job,
    make_unready,
    new,
    nodes,
    owned,
    pods_of,
    resize,
    stateful_set,
    template,
)
from harness import Cluster

FATES = ["created", "moved", "preempted", "deleted", "pending", "stuck"]
DRAIN = ("--drain", "n1")
CLAIMED = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]


@pytest.fixture
def pinnace(tmp_path):
    return Cluster(tmp_path / "none").attempt


@pytest.fixture
def plan(pinnace, tmp_path):
    def run(objects, *words, apply=None):
        (tmp_path / "dump.json").write_text(as_list(objects))
        if apply:
            manifest = {key: apply[key] for key in ("apiVersion", "kind", "spec")}
            manifest["metadata"] = {"name": apply["metadata"]["name"]}
            (tmp_path / "change.json").write_text(json.dumps(manifest))
            words = (*words, "-f", tmp_path / "change.json")
        done = pinnace("plan", "--dump", tmp_path / "dump.json", *words, "-o", "json")
        assert done.returncode in (0, 1), done.stderr
        said = json.loads(done.stdout)
        assert said["ok"] == (done.returncode == 0)
        return said

    return run


def outcome(said):
    """The number of pods of each fate, and the names of the harmed and the doubted."""
    named = {key: [each["workload"] for each in said[key]] for key in ("harmed", "doubts")}
    counts = {fate: len(said.get(fate, [])) for fate in FATES}
    return {key: value for key, value in (counts | named).items() if value}


def losses(said):
    return {loss["lost"]: outcome(loss) for loss in said["losses"] if outcome(loss)}


@pytest.mark.parametrize("reason", ["", "CrashLoopBackOff", "ImagePullBackOff"])
@pytest.mark.parametrize("workload", [deployment, stateful_set])
def test_an_unready_pod_uses_a_budget_up(plan, workload, reason):
    web = workload("web", "n1 n2 n3")
    make_unready(web[-1], reason)
    said = plan([*nodes(3), *web, budget("web", maxUnavailable=1)], *DRAIN)
    assert outcome(said) == {"stuck": 1}
    assert "guard" in said["stuck"][0]["reason"]


@pytest.mark.parametrize(
    ("reason", "policy", "want"),
    [
        ("CrashLoopBackOff", "IfHealthyBudget", {"stuck": 1}),
        ("CrashLoopBackOff", "AlwaysAllow", {"moved": 1}),
        ("ImagePullBackOff", "IfHealthyBudget", {"moved": 1}),
    ],
)
def test_a_broken_budget_holds_a_running_pod_unless_it_says_otherwise(plan, reason, policy, want):
    web = deployment("web", "n1 n2")
    for pod in web[2:]:
        make_unready(pod, reason)
    guard = budget("web", minAvailable=1, unhealthyPodEvictionPolicy=policy)
    assert outcome(plan([*nodes(2), *web, guard], *DRAIN)) == want


def test_a_template_that_crashes_goes_on_crashing_until_it_is_changed(plan):
    web = deployment("web", "n1")
    make_unready(web[-1], "CrashLoopBackOff")
    more = controller("Deployment", "web", 2, template("web"))
    said = plan([*nodes(2), *web], apply=more)
    assert outcome(said) == {"created": 1, "harmed": ["deployment/web"]}
    assert said["harmed"][0]["readyAfter"] == 0
    fixed = controller("Deployment", "web", 1, template("web", image="app:2"))
    assert outcome(plan([*nodes(2), *web], apply=fixed)) == {"created": 1, "deleted": 1}


def test_a_drain_waits_for_a_finalizer_and_for_a_node_that_is_down(plan):
    web = deployment("web", "n1")
    cluster = nodes(2)
    web[-1]["metadata"]["finalizers"] = ["example.com/backup"]
    assert "example.com/backup" in plan([*cluster, *web], *DRAIN)["stuck"][0]["reason"]
    cluster[0]["status"]["conditions"][0]["status"] = "Unknown"
    said = plan([*cluster, *deployment("web", "n1")], *DRAIN)
    assert "its node is down" in said["stuck"][0]["reason"]


def on_disruption(action):
    condition = {"type": "DisruptionTarget", "status": "True"}
    return {"rules": [{"action": action, "onPodConditions": [condition]}]}


@pytest.mark.parametrize(
    ("spec", "failed", "fails"),
    [
        ({"backoffLimit": 0}, 0, True),
        ({"backoffLimit": 0, "ttlSecondsAfterFinished": 0}, 0, True),
        ({"backoffLimit": 2}, 1, False),
        ({"backoffLimit": 2}, 2, True),
        ({"backoffLimit": 0, "podFailurePolicy": on_disruption("Ignore")}, 0, False),
        ({"podFailurePolicy": on_disruption("FailJob")}, 0, True),
        ({"completionMode": "Indexed", "backoffLimitPerIndex": 0}, 0, True),
        ({"completionMode": "Indexed", "backoffLimitPerIndex": 1}, 0, False),
    ],
)
def test_a_job_that_would_fail_is_harmed(plan, spec, failed, fails):
    report = job("report", "n1 n2", **spec)
    report[0]["status"]["failed"] = failed
    said = plan([*nodes(2), *report], *DRAIN)
    assert outcome(said).get("harmed") == (["job/report"] if fails else None)
    assert said["ok"] != fails


def test_a_job_survives_a_loss_only_if_it_goes_on(plan):
    assert plan([*nodes(2), *job("report", "n1")], "--survive", "node")["ok"]
    for spec in [{"backoffLimit": 0}, {"podReplacementPolicy": "Failed"}]:
        said = plan([*nodes(2), *job("report", "n1", **spec)], "--survive", "node")
        assert losses(said) == {"node/n1": {"harmed": ["job/report"]}}


def test_a_custom_resource_is_judged_like_a_deployment(plan):
    said = plan([*nodes(2), *custom("main", "n1 n2")], *DRAIN)
    assert outcome(said) == {"moved": 1}
    assert "database/main is supposed to" in said["moved"][0]["reason"]
    said = plan([*nodes(2), *custom("main", "n1 n2", cpu=3)], *DRAIN)
    assert outcome(said) == {"deleted": 1, "pending": 1, "harmed": ["database/main"]}
    said = plan([*nodes(2), *custom("main", "n1")], "--survive", "node")
    assert losses(said) == {"node/n1": {"harmed": ["database/main"]}}


def test_a_custom_resources_budget_has_the_scale_that_its_status_shows(plan):
    cluster = [*nodes(3), *custom("main", "n1 n1 n2")]
    for status, want in [
        ({"expectedPods": 3}, {"moved": 2}),
        ({"expectedPods": 4}, {"stuck": 2}),
        ({"conditions": [{"type": "DisruptionAllowed", "reason": "SyncFailed"}]}, {"stuck": 2}),
    ]:
        assert outcome(plan([*cluster, budget("main", status, maxUnavailable=1)], *DRAIN)) == want


def test_a_workload_under_a_custom_resource_is_judged(plan):
    db = stateful_set("db", "n1 n2", cpu=3)
    owned(db[0], new("Database", "db"))
    assert outcome(plan([*nodes(2), *db], *DRAIN))["harmed"] == ["statefulset/db"]


@pytest.mark.parametrize("left_out", [{"Deployment"}, {"ReplicaSet"}, {"Deployment", "ReplicaSet"}])
def test_pods_show_a_deployment_that_the_dump_lacks(plan, left_out):
    web = [each for each in deployment("web", "n1 n2", cpu=3) if each["kind"] not in left_out]
    said = plan([*nodes(2), *web], *DRAIN)
    assert outcome(said) == {"deleted": 1, "pending": 1, "harmed": ["deployment/web"]}
    said = plan([*nodes(4), *web], apply=controller("Deployment", "web", 2, template("web")))
    assert "replicasets" in said["doubts"][0]["reason"]


def test_pods_show_other_controllers_that_the_dump_lacks(plan):
    daemons = pods_of(new("DaemonSet", "logs"), template("logs"), "n1 n2")
    assert outcome(plan([*nodes(2), *daemons], *DRAIN)) == {}
    db = [*nodes(2), *stateful_set("db", "n1 n2")[1:]]
    assert outcome(plan(db, *DRAIN)) == {"moved": 1}
    assert outcome(plan(db, "--lose", "n1")) == {"stuck": 1, "harmed": ["statefulset/db"]}
    make_unready(db[-1])
    assert "add statefulsets" in plan(db, *DRAIN)["doubts"][0]["reason"]
    said = plan([*nodes(2), *job("report", "n1")[1:]], *DRAIN)
    assert outcome(said) == {"deleted": 1, "doubts": ["job/report"]}
    assert "add jobs" in said["doubts"][0]["reason"]


@pytest.mark.parametrize("workload", [deployment, stateful_set, job])
@pytest.mark.parametrize(
    "added",
    [
        {"containers": [container(), container("proxy", 2)]},
        {"initContainers": [container("setup", 3)]},
        {"containers": [container(cpu=3)]},
        {"overhead": {"cpu": "2"}},
        {"nodeSelector": {"kubernetes.io/hostname": "n1"}},
        {"schedulerName": "other"},
    ],
    ids=lambda added: next(iter(added)),
)
def test_a_replacement_gets_what_a_webhook_gave_the_running_pod(plan, workload, added):
    web = workload("web", "n1")
    cluster = [*nodes(2), *deployment("filler", "n2", cpu=2), *web]
    assert plan(cluster, *DRAIN)["ok"]
    web[-1]["spec"] |= added
    assert len(plan(cluster, *DRAIN)["pending"]) == 1


def apart_from(labels, **term):
    term |= {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": labels}}
    return {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}


@pytest.mark.parametrize("workload", [deployment, stateful_set, job])
def test_a_replacement_gets_the_labels_that_all_running_pods_got(plan, workload):
    web = workload("web", "n1 n1")
    cluster = [*nodes(2), *deployment("loner", "n2", affinity=apart_from({"mesh": "on"})), *web]
    web[-2]["metadata"]["labels"]["mesh"] = "on"
    assert plan(cluster, *DRAIN)["ok"]
    web[-1]["metadata"]["labels"]["mesh"] = "on"
    assert "anti-affinity" in plan(cluster, *DRAIN)["pending"][0]["reason"]


def test_a_replacement_gets_the_claim_that_the_running_pod_got(plan):
    web = deployment("web", "n1")
    web[-1]["spec"]["volumes"] = CLAIMED
    assert "the claim data" in plan([*nodes(2), *web], *DRAIN)["doubts"][0]["reason"]
    assert plan([*nodes(2), *web], apply=controller("Deployment", "api", 1, template("api")))["ok"]


def enforcing(level):
    namespace = new("Namespace", "default", status={"phase": "Active"})
    namespace["metadata"]["labels"] = {"pod-security.kubernetes.io/enforce": level}
    return namespace


def test_pod_security_is_a_doubt_for_a_new_pod_that_breaks_it(plan, tmp_path):
    baseline = enforcing("baseline")
    web = deployment("web", "n1", hostPID=True)
    cluster = [*nodes(2), *web, *deployment("plain", "n2")]
    assert plan([*cluster, baseline], "--drain", "n2")["ok"]
    assert "baseline" in plan([*cluster, baseline], *DRAIN)["doubts"][0]["reason"]

    assert plan([*cluster, enforcing("privileged")], *DRAIN)["ok"]
    del baseline["metadata"]["uid"]
    (tmp_path / "level.json").write_text(as_list([baseline]))
    said = plan([*cluster, enforcing("privileged")], *DRAIN, "-f", tmp_path / "level.json")
    assert "hostPID" in said["doubts"][0]["reason"]


def test_a_running_pod_may_show_that_pod_security_lets_its_replacement_through(plan):
    baseline = enforcing("baseline")
    web = deployment("web", "n1", hostPID=True)
    web[-1]["metadata"]["creationTimestamp"] = "2026-01-02T00:00:00Z"
    fields = {"f:metadata": {"f:labels": {"f:pod-security.kubernetes.io/enforce": {}}}}
    entry = {"manager": "kubectl", "operation": "Update", "fieldsV1": fields}
    for day, is_exempt in [(1, True), (3, False)]:
        baseline["metadata"]["managedFields"] = [entry | {"time": f"2026-01-0{day}T00:00:00Z"}]
        assert plan([*nodes(2), *web, baseline], *DRAIN)["ok"] == is_exempt
    del web[-1]["spec"]["hostPID"]
    assert plan([*nodes(2), *web, baseline], *DRAIN)["ok"]


def test_a_dump_that_lacks_the_pods_of_a_workload_is_a_doubt(plan):
    web = deployment("web", "n1")
    web[1]["status"]["readyReplicas"] = 1
    assert plan([*nodes(2), *web], *DRAIN)["ok"]
    assert "add pods" in plan([*nodes(2), *web[:-1]], *DRAIN)["doubts"][0]["reason"]


def test_a_node_shows_a_pod_that_the_dump_lacks(plan):
    cluster = [*nodes(3), *deployment("web", "n1", nodeSelector={"pool": "main"})]
    cluster[2]["status"]["volumesInUse"] = ["kubernetes.io/csi/disks^a"]
    for node in cluster[:2]:
        node["metadata"]["labels"]["pool"] = "main"
    assert plan(cluster, *DRAIN)["ok"]
    assert outcome(plan(cluster, "--drain", "n3")) == {"doubts": ["node/n3"]}
    cluster[1]["status"]["volumesInUse"] = ["kubernetes.io/csi/disks^b"]
    assert outcome(plan(cluster, *DRAIN)) == {"moved": 1, "doubts": ["node/n2"]}
    assert plan([*cluster, *deployment("db", "n2", volumes=CLAIMED)], *DRAIN)["ok"]


@pytest.mark.parametrize(("shuns", "other"), [("web", "db"), ("db", "web")])
def test_a_namespace_selector_needs_the_namespaces(plan, shuns, other):
    on = {"web": "n1", "db": "n2"}
    affinity = apart_from({"app": other}, namespaceSelector={"matchLabels": {"team": "a"}})
    cluster = [*nodes(2), *deployment(shuns, on[shuns], affinity=affinity)]
    cluster += deployment(other, on[other])
    assert "add namespaces" in plan(cluster, *DRAIN)["doubts"][0]["reason"]
    assert plan([*cluster, new("Namespace", "default", status={"phase": "Active"})], *DRAIN)["ok"]


def test_an_owner_that_is_not_the_controller_may_replace_its_pod(plan):
    (pod,) = custom("main", "n1")
    del pod["metadata"]["ownerReferences"][0]["controller"]
    assert "Database main" in plan([*nodes(2), pod], *DRAIN)["doubts"][0]["reason"]


def test_a_preempted_daemon_waits_for_its_node_though_the_dump_lacks_its_set(plan):
    (daemon,) = pods_of(new("DaemonSet", "logs"), template("logs", 3), "n1")
    daemon["spec"] |= {"priority": -1, "priorityClassName": "spare"}
    said = plan([*nodes(1), daemon], apply=controller("Deployment", "web", 1, template("web", 3)))
    assert outcome(said) == {"created": 1, "preempted": 1, "pending": 1}


def test_a_webhook_meets_a_changed_template_and_may_meet_a_new_workload(plan):
    web = deployment("web", "n1")
    web[-1]["spec"]["containers"].append(container("proxy", 2))
    update = controller("Deployment", "web", 1, template("web", image="app:2"))
    assert outcome(plan([*nodes(1), *web], apply=update)) == {"pending": 1}
    api = controller("Deployment", "api", 1, template("api"))
    assert outcome(plan([*nodes(2), *web], apply=api))["doubts"] == ["deployment/api"]
    web[1]["spec"]["template"]["metadata"]["annotations"] = {"inject": "true"}
    cluster = [*nodes(2), *web, *deployment("spared", "n2")]
    assert plan(cluster, apply=api)["ok"]
    for name in ("api", "spared"):
        marked = controller("Deployment", name, 1, template(name))
        marked["spec"]["template"]["metadata"]["annotations"] = {"inject": "true"}
        assert outcome(plan(cluster, apply=marked))["doubts"] == [f"deployment/{name}"]


@pytest.mark.parametrize(
    ("key", "addresses_a_tool"),
    [
        ("example.com/inject", True),
        ("example.com/version", False),
        ("checksum/config", False),
        ("app.kubernetes.io/name", False),
        ("tier", False),
    ],
)
def test_a_webhook_may_go_by_an_annotation_in_any_namespace(plan, key, addresses_a_tool):
    def marked(name, value):
        made = controller("Deployment", name, 1, template(name))
        made["spec"]["template"]["metadata"]["annotations"] = {key: value}
        return made

    web = deployment("web", "n1")
    web[-1]["spec"]["containers"].append(container("proxy"))
    for each in web[:2]:
        each["spec"]["template"]["metadata"]["annotations"] = {key: "a"}
    assert plan([*nodes(2), *web], *DRAIN)["ok"]
    assert plan([*nodes(2), *web], apply=marked("web", "b"))["ok"] != addresses_a_tool
    for each in web:
        each["metadata"]["namespace"] = "shop"
    assert plan([*nodes(2), *web], apply=marked("api", "a"))["ok"] != addresses_a_tool
    assert plan([*nodes(2), *web], apply=marked("api", "b"))["ok"]


@pytest.mark.parametrize(
    ("had", "wants", "pending", "leaves_room"),
    [(3, 1, "", False), (1, 3, "", False), (1, 3, "Deferred", False), (1, 6, "Infeasible", True)],
)
def test_a_pod_holds_its_room_during_a_resize(plan, had, wants, pending, leaves_room):
    other = deployment("other", "n2", had)
    resize(other[-1], wants, pending)
    assert plan([*nodes(2), *other, *deployment("web", "n1", 2)], *DRAIN)["ok"] == leaves_room


@pytest.mark.parametrize(("had", "wants", "fits"), [(1, 3, True), (3, 1, False)])
def test_a_replacement_is_not_resized(plan, had, wants, fits):
    web = deployment("web", "n1", had)
    resize(web[-1], wants)
    assert plan([*nodes(2), *web, *deployment("filler", "n2", 2)], *DRAIN)["ok"] == fits


def test_a_volume_is_a_doubt_only_for_a_pod_that_must_move(plan, pinnace, tmp_path):
    claim = new("PersistentVolumeClaim", "data", status={"phase": "Bound"})
    cluster = [*nodes(3), *deployment("db", "n1 n1", volumes=CLAIMED), *deployment("web", "n2 n3")]
    assert plan([*cluster, claim], "--drain", "n2")["ok"]
    for objects in (cluster, [*cluster, claim]):
        assert outcome(plan(objects, *DRAIN)) == {"moved": 2, "doubts": ["deployment/db"]}
    text = pinnace("plan", "--dump", tmp_path / "dump.json", *DRAIN).stdout
    assert "deployment/db is in doubt: it needs the volume of the claim data" in text

    claim["metadata"]["annotations"] = {"pinnace.dev/node": "n1"}
    said = plan([*cluster, claim], *DRAIN)
    assert outcome(said) == {"deleted": 2, "pending": 2, "harmed": ["deployment/db"]}


def test_a_loss_that_is_in_doubt_is_not_survived(plan, pinnace, tmp_path):
    said = plan([*nodes(3), *deployment("db", "n1 n2", volumes=CLAIMED)], "--survive", "node")
    assert losses(said) == {f"node/n{n}": {"doubts": ["deployment/db"]} for n in (1, 2)}
    text = pinnace("plan", "--dump", tmp_path / "dump.json", "--survive", "node").stdout
    assert text.endswith("The outcome of 2 of the 3 single losses is not known.\n")


def test_a_quota_is_a_doubt_only_when_it_may_run_out(plan):
    two = {"requests.cpu": "2"}
    quota = new("ResourceQuota", "share", spec={"hard": two}, status={"used": two})
    cluster = [*nodes(2), *deployment("web", "n1 n2"), quota]
    assert plan(cluster, *DRAIN)["ok"]
    said = plan(cluster, apply=controller("Deployment", "web", 2, template("web", image="app:2")))
    assert not said["ok"]
    assert "ResourceQuota share" in said["doubts"][0]["reason"]


def test_a_limit_range_or_runtime_class_is_a_doubt_unless_a_pod_shows_its_work(plan):
    web = deployment("web", "n1", containers=[{"name": "app", "image": "app:1"}])
    web[-1]["spec"]["containers"] = [container()]
    web[-1]["metadata"]["annotations"] = {"kubernetes.io/limit-ranger": "set cpu"}
    for cpu, is_known in [("1", True), ("5", False)]:
        limits = [{"type": "Container", "defaultRequest": {"cpu": cpu}}]
        usual = new("LimitRange", "usual", spec={"limits": limits})
        assert plan([*nodes(2), *web, usual], *DRAIN)["ok"] == is_known
    api = controller("Deployment", "api", 1, template("api"))
    assert "add limitranges" in plan([*nodes(2), *web], apply=api)["doubts"][0]["reason"]

    boxed = controller("Deployment", "api", 1, template("api", runtimeClassName="box"))
    box = new("RuntimeClass", "box", handler="box")
    assert "add runtimeclasses" in plan(nodes(1), apply=boxed)["doubts"][0]["reason"]
    assert plan([*nodes(1), box], apply=boxed)["ok"]
    box["overhead"] = {"podFixed": {"cpu": "1"}}
    assert "overhead" in plan([*nodes(1), box], apply=boxed)["doubts"][0]["reason"]


def test_the_copy_does_not_overrule_what_the_cluster_refused(plan):
    web = deployment("web", "n1 n2")
    failure = {"type": "ReplicaFailure", "status": "True", "message": "denied by policy"}
    web[1]["status"]["conditions"] = [failure]
    assert "denied by policy" in plan([*nodes(2), *web[:-1]], *DRAIN)["doubts"][0]["reason"]

    web = deployment("web", "n1 n2")
    del web[-1]["spec"]["nodeName"]
    waits = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "odd"}
    web[-1]["status"] = {"phase": "Pending", "conditions": [waits]}
    said = plan([*nodes(2), *web, budget("web", maxUnavailable=1)], *DRAIN)
    assert "odd" in said["doubts"][0]["reason"]


def test_with_no_node_left_the_reason_says_so(plan):
    said = plan([*nodes(1), *deployment("web", "n1")], "--lose", "n1")
    assert "no node is left" in said["stuck"][0]["reason"]


def test_a_dump_whose_names_were_edited(plan, pinnace, tmp_path):
    web = deployment("web", "n1")
    web[0]["metadata"]["name"] = "renamed"
    assert "web-v1-0" in [pod["pod"] for pod in plan([*nodes(2), *web], *DRAIN)["moved"]]
    web[0]["metadata"]["name"] = "Web"
    (tmp_path / "dump.json").write_text(as_list([*nodes(2), *web]))
    done = pinnace("plan", "--dump", tmp_path / "dump.json", *DRAIN)
    assert done.returncode == 2
    assert 'deployment "default/Web": metadata.name' in done.stderr


def cluster_info_files(form):
    """What `kubectl cluster-info dump -o FORM` writes, in its order, by the name of each file."""
    logs = controller("DaemonSet", "logs", 0, template("logs", 0.1))
    del logs["spec"]["replicas"]
    logs["status"]["updatedNumberScheduled"] = 2
    daemons = pods_of(logs, logs["spec"]["template"], "n1 n2", **{"controller-revision-hash": "v1"})
    by_namespace = {"default": deployment("web", "n1 n2", 3), "ops": [logs, *daemons]}

    def listed(kind, objects):
        items = [
            {key: each[key] for key in ("metadata", "spec", "status")}
            for each in objects
            if each["kind"] == kind
        ]
        whole = {"kind": f"{kind}List", "apiVersion": VERSIONS.get(kind, "v1")}
        whole["items"] = items or None
        return json.dumps(whole, indent=4) + "\n" if form == "json" else "---\n" + yaml.dump(whole)

    files = {f"nodes.{form}": listed("Node", nodes(2))}
    for namespace, objects in by_namespace.items():
        for each in objects:
            each["metadata"]["namespace"] = namespace
        files[f"{namespace}/replication-controllers.{form}"] = listed("ReplicationController", [])
        for kind in ("DaemonSet", "Deployment", "ReplicaSet", "Pod"):
            files[f"{namespace}/{kind.lower()}s.{form}"] = listed(kind, objects)
        pod = f"{namespace}/{objects[-1]['metadata']['name']}"
        log = json.dumps(nodes(3)[-1]) + "\n---\n{ cut"
        about = f"logs for container app of pod {pod} ====\n"
        files[f"{pod}/logs.txt"] = f"==== START {about}{log}==== END {about}"
    return files


@pytest.mark.parametrize("form", ["json", "yaml"])
@pytest.mark.parametrize("shape", ["output", "utf-16", "folder"])
def test_what_cluster_info_dumps_is_read(pinnace, tmp_path, form, shape):
    dump, files = tmp_path / "dump", cluster_info_files(form)
    if shape == "folder":
        for name, text in files.items():
            (dump / name).parent.mkdir(parents=True, exist_ok=True)
            (dump / name).write_text(text)
    elif shape == "utf-16":
        dump.write_text("".join(files.values()), encoding="utf-16", newline="\r\n")
    else:
        dump.write_text("".join(files.values()))
    done = pinnace("plan", "--dump", dump, *DRAIN, "-o", "json")
    want = {"deleted": 1, "pending": 1, "harmed": ["deployment/web"]}
    assert outcome(json.loads(done.stdout)) == want
    assert len(done.stderr.splitlines()) == 1
    assert "leaves out budgets" in done.stderr
