"""`pinnace explain` names the cause, against a live scheduler and from files."""

import json

import pytest
import yaml
from harness import ROOT, Cluster, is_ready, name_of, node_of, replica_set, wait_for

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def pod(name, labels=None, cpu=None, **spec):
    container = {"name": "app", "image": "app:1"}
    if cpu:
        container["resources"] = {"requests": {"cpu": cpu}}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "labels": labels or {}},
        "spec": {"containers": [container]} | spec,
    }


def node(name, labels=None, **spec):
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {HOST: name} | (labels or {})},
        "spec": spec,
        "status": {"allocatable": {"cpu": "4", "memory": "8Gi", "pods": "110"}},
    }


def term(app, key=HOST):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}


def spread(app):
    return [term(app, ZONE) | {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]


def pending(cluster, app):
    wait_for(lambda: len(cluster.why_pending("-l", f"app={app}")) > 0)
    return next(name_of(each) for each in cluster.pods(app) if not node_of(each))


def explain(cluster, name):
    return json.loads(cluster.run("explain", name, "-o", "json"))


def remedies(explanation):
    return [" + ".join(each["changes"]) for each in explanation.get("remedies", [])]


@pytest.fixture
def offline(tmp_path):
    """Runs `explain` on files, with no cluster."""

    def run(objects, new_pod, *flags):
        listed = {"apiVersion": "v1", "kind": "List", "items": objects}
        (tmp_path / "objects.json").write_text(json.dumps(listed))
        (tmp_path / "pod.json").write_text(json.dumps(new_pod, indent=1))
        files = ("-f", tmp_path / "objects.json", "--pod-file", tmp_path / "pod.json")
        return Cluster(tmp_path / "none").attempt("explain", *files, *flags)

    return run


def test_one_more_anti_affine_replica_than_there_are_nodes(cluster):
    cluster.run("apply", "-f", ROOT / "examples/anti-affinity.yaml")
    name = pending(cluster, "db")
    found = explain(cluster, name)
    in_the_way = {node_of(p): f"default/{name_of(p)}" for p in cluster.pods("db") if node_of(p)}
    assert {n["name"]: [o["detail"] for o in n["objections"]] for n in found["nodes"]} == {
        home: [other] for home, other in in_the_way.items()
    }
    assert "add a node like node-1" in remedies(found)
    text = cluster.run("explain", f"pod/{name}")
    assert "anti-affinity forbids a pod with app=db on the node" in text
    assert "There are more replicas than nodes" in text


def test_the_scheduler_and_the_node_count_what_a_status_says_a_pod_holds(cluster):
    def hold(cpu):
        status = cluster.get("pod", "old")["status"]["containerStatuses"][0]
        status["resources"] = {"requests": {"cpu": cpu}}
        patch = json.dumps({"status": {"containerStatuses": [status]}})
        cluster.kubectl("patch", "pod", "old", "--subresource=status", "--type=merge", "-p", patch)

    cluster.apply(pod("old", cpu="1", nodeName="node-1"))
    wait_for(lambda: is_ready(cluster.get("pod", "old")))
    hold("7")
    cluster.apply(pod("pinned", cpu="2", nodeName="node-1"))
    wait_for(lambda: cluster.get("pod", "pinned")["status"].get("reason"), "OutOfcpu")
    cluster.apply(pod("new", {"app": "new"}, cpu="2", nodeSelector={HOST: "node-1"}))
    assert "Insufficient cpu" in explain(cluster, pending(cluster, "new"))["message"]
    hold("1")
    wait_for(lambda: is_ready(cluster.get("pod", "new")))


def test_two_affinity_terms_that_only_two_different_pods_meet(cluster):
    for app in ("db", "cache"):
        cluster.apply(pod(app, {"app": app}, nodeName="node-1"))
    both = {"podAffinity": {REQUIRED: [term("db"), term("cache")]}}
    cluster.apply(pod("web", affinity=both))
    text = cluster.run("explain", "web")
    assert "one and the same pod must match all 2 required affinity terms" in text
    assert "default/db has app=db, and default/cache has app=cache" in text
    assert f"make the affinity to app=db by {HOST} preferred, not required (1 node)" in text


def test_a_dead_node_counts_as_an_empty_spread_domain(new_cluster):
    cluster = new_cluster("--node-grace", "1s")
    cluster.run("node", "stop", "node-3")
    wait_for(lambda: len(cluster.get("node", "node-3")["spec"].get("taints", [])), 2)
    web = replica_set("web", 3)
    web["spec"]["template"]["spec"]["topologySpreadConstraints"] = spread("web")
    cluster.apply(web)
    name = pending(cluster, "web")
    assert (
        f"{ZONE}=zone-c has none, and that domain still counts though node-3 is down"
        in cluster.run("explain", name)
    )
    ways = remedies(explain(cluster, name))
    assert {f"set nodeTaintsPolicy: Honor in the spread over {ZONE}", "bring node-3 back"} < set(
        ways
    )


def test_a_tainted_node_counts_as_an_empty_spread_domain(offline):
    gpu = [{"key": "gpu", "effect": "NoSchedule"}]
    objects = [
        node("a", {ZONE: "x"}),
        node("b", {ZONE: "y"}, taints=gpu),
        pod("old", {"app": "web"}, nodeName="a"),
    ]
    text = offline(
        objects, pod("new", {"app": "web"}, topologySpreadConstraints=spread("web"))
    ).stdout
    assert "still counts though b has the taint gpu:NoSchedule" in text
    assert f"{ZONE}=x has 1, so the skew would be 2" in text
    assert "tolerate the taint gpu:NoSchedule (1 node)" in text


def test_a_weight_100_preference_that_other_scores_outweigh(cluster):
    cluster.kubectl("taint", "node", "node-2", "spot:PreferNoSchedule")
    wish = {"matchExpressions": [{"key": HOST, "operator": "In", "values": ["node-2"]}]}
    cluster.apply(
        pod("web", affinity={"nodeAffinity": {PREFERRED: [{"weight": 100, "preference": wish}]}})
    )
    home = cluster.node_of_ready_pod("web")
    assert (
        f"The preference for node-2 (NodeAffinity +200) was outweighed on {home} by "
        "TaintToleration +300" in cluster.run("explain", "web")
    )


def test_a_misspelt_label_key(cluster):
    cluster.run("label", "node", "node-2", "disktype=ssd")
    cluster.apply(pod("web", nodeSelector={"disktpye": "ssd"}))
    found = explain(cluster, "web")
    assert found["nodes"][0]["objections"][0]["summary"].endswith(
        'no node has the label "disktpye" (did you mean "disktype"?)'
    )
    assert found["remedies"][0] == {
        "changes": ['write "disktype" for "disktpye"'],
        "feasibleNodes": 1,
    }


def test_other_misspellings(offline):
    objects = [node("a", {"disktype": "ssd", ZONE: "x"}), pod("db", {"role": "db"}, nodeName="a")]
    wish = {"matchExpressions": [{"key": "disktpye", "operator": "Exists"}]}
    lonely = {"labelSelector": {"matchLabels": {"rloe": "db"}}, "topologyKey": HOST}
    for affinity, said in [
        ({"nodeAffinity": {PREFERRED: [{"weight": 1, "preference": wish}]}}, "disktype"),
        ({"podAntiAffinity": {REQUIRED: [term("db", "zone")]}}, ZONE),
        ({"podAffinity": {REQUIRED: [lonely]}}, "role"),
    ]:
        assert f'(did you mean "{said}"?)' in offline(objects, pod("new", affinity=affinity)).stdout


def test_a_bound_pod_has_its_scores_from_then_and_its_verdict_from_now(cluster):
    cluster.run("label", "node", "node-1", "node-2", "disk=ssd")
    cluster.apply(pod("big", cpu="6", nodeName="node-1"))
    cluster.apply(pod("web", cpu="1", nodeSelector={"disk": "ssd"}))
    assert cluster.node_of_ready_pod("web") == "node-2"
    then = explain(cluster, "web")["placement"]
    assert (then["stillFits"], then["feasibleNodes"]) == (True, 2)
    assert [each["name"] for each in then["ranking"]] == ["node-2", "node-1"]

    cluster.run("delete", "pod", "big")
    cluster.run("label", "node", "node-2", "disk=hdd", "--overwrite")
    wait_for(lambda: explain(cluster, "web")["placement"], then | {"stillFits": False})
    assert "it has disk=hdd" in cluster.run("explain", "web")

    cluster.kill("scheduler")
    assert "the scheduler does not answer" in cluster.refusal("explain", "web")
    cluster.run("up")
    assert "There is no record of the decision" in cluster.run("explain", "web")


def test_every_rule_is_heard_and_a_remedy_has_no_needless_change(offline):
    objects = [
        node("a", taints=[{"key": "gpu", "effect": "NoSchedule"}]),
        pod("old", cpu="3500m", nodeName="a"),
    ]
    found = json.loads(offline(objects, pod("new", cpu="2"), "-o", "json").stdout)
    (verdict,) = found["nodes"]
    assert verdict["reasons"] == ["node(s) had untolerated taint(s)"]
    assert [each["rule"] for each in verdict["objections"]] == [
        "TaintToleration",
        "NodeResourcesFit",
    ]
    assert verdict["objections"][1]["detail"] == "500m of 4 is free, 1500m short"
    assert remedies(found)[0] == "tolerate the taint gpu:NoSchedule + request 500m of cpu, not 2"


def test_bytes_are_told_in_round_numbers(offline):
    old, new = pod("old", nodeName="a"), pod("new")
    old["spec"]["containers"][0]["resources"] = {"requests": {"memory": "7G"}}
    new["spec"]["containers"][0]["resources"] = {"requests": {"memory": "2Gi"}}
    text = offline([node("a"), old], new).stdout
    assert "about 1516Mi of 8Gi is free, about 531Mi short" in text
    assert "request 1516Mi of memory, not 2Gi (1 node)" in text


def test_a_tainted_node_does_not_hide_that_there_are_more_replicas_than_nodes(offline):
    control = node("a", taints=[{"key": "control-plane", "effect": "NoSchedule"}])
    objects = [control, node("b"), pod("old", {"app": "db"}, nodeName="b")]
    new = pod("new", {"app": "db"}, affinity={"podAntiAffinity": {REQUIRED: [term("db")]}})
    assert "There are more replicas than nodes" in offline(objects, new).stdout


def test_a_node_with_a_pod_for_one_of_two_affinity_terms_is_told_of_both(offline):
    objects = [
        *(node("a"), pod("both", {"app": "db", "tier": "gold"}, nodeName="a")),
        *(node("b"), pod("half", {"app": "db"}, nodeName="b")),
    ]
    gold = {"labelSelector": {"matchLabels": {"tier": "gold"}}, "topologyKey": HOST}
    new = pod("new", affinity={"podAffinity": {REQUIRED: [term("db"), gold]}})
    assert "wants a pod with app=db and tier=gold on the node" in offline(objects, new).stdout


def test_a_spread_with_no_domain_at_all(offline):
    exported = pod("new", topologySpreadConstraints=[spread("web")[0] | {"minDomains": 0}])
    exported["metadata"]["uid"] = "1"
    assert f'no node has the label "{ZONE}"' in offline([node("a")], exported).stdout


def test_a_thousand_nodes_fit_on_a_screen(offline):
    objects = [node(f"n-{n}", {"disk": ["ssd", "hdd"][n % 2]}) for n in range(1000)]
    objects += [pod(f"p-{n}", cpu=f"{4 * n + 1}m", nodeName=f"n-{n}") for n in range(1000)]
    new = pod("new", cpu="2", nodeSelector={"disk": "ssd"})
    assert len(offline(objects, new).stdout.splitlines()) < 40
    assert "n-999" in offline(objects, new, "--all-nodes").stdout


def test_a_dump_gives_the_live_answer_and_may_hold_what_pinnace_does_not_know(cluster, tmp_path):
    cluster.run("apply", "-f", ROOT / "examples/anti-affinity.yaml")
    name = pending(cluster, "db")
    dump = cluster.kubectl("get", "nodes,ns,pods,rs,svc", "-A", "-o", "yaml")
    dump = dump.replace("\n  spec:\n", "\n  spec:\n    fromTheFuture: 1\n")
    dump += "---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\n"
    done = cluster.attempt("explain", "-f", "-", name, "-o", "json", stdin=dump)
    assert json.loads(done.stdout) == explain(cluster, name)
    assert "fromTheFuture: unknown field" in done.stderr
    assert "Widget" in done.stderr


def test_the_explain_call_over_grpc(cluster):
    cluster.apply(pod("gated", schedulingGates=[{"name": "example.com/quota"}]))

    def call(request):
        return cluster.execute(
            *("grpcurl", "-cacert", cluster.folder / "ca.crt", "-d", json.dumps(request)),
            *("-H", f"authorization: Bearer {cluster.token()}"),
            *((cluster.folder / "address").read_text().strip(), "pinnace.v1.Scheduler/Explain"),
        )

    assert "example.com/quota" in json.loads(call({"pod": "gated"}).stdout)["notes"][0]
    assert "NotFound" in call({"pod": "absent"}).stderr
    assert "InvalidArgument" in call({}).stderr
    cluster.kubectl("patch", "pod", "gated", "-p", '{"spec": {"schedulingGates": null}}')
    wait_for(lambda: is_ready(cluster.get("pod", "gated")))


def test_a_bad_pod_file_is_refused_with_its_line(offline):
    for bad, said in [
        (
            pod("new", nodeSelctor={}),
            'spec.nodeSelctor: unknown field; did you mean "nodeSelector"?',
        ),
        (pod("new", priorityClassName="gold"), "add priorityclasses to the dump"),
        (pod("new", cpu="-1"), "spec.containers[0].resources.requests[cpu]"),
        (node("a"), "pod.json:3: kind: must be Pod"),
    ]:
        done = offline([node("a")], bad)
        assert (done.returncode, done.stdout) == (1, "")
        assert said in done.stderr


@pytest.mark.parametrize("form", ["yaml", "json"])
def test_a_long_dump_is_read_whole_and_its_lines_are_told_right(tmp_path, form):
    nodes = [node(f"n-{n}", {"rack": str(n)}) for n in range(2000)]
    nodes[1000]["spec"] = {"novelty": 1}
    listed = {"apiVersion": "v1", "items": nodes, "kind": "List"}
    text = json.dumps(listed, indent=4) if form == "json" else yaml.safe_dump(listed)
    line = text[: text.index("novelty")].count("\n") + 1
    (tmp_path / "pod.json").write_text(json.dumps(pod("new")))

    def run(dump):
        words = ("explain", "-f", "-", "--pod-file", tmp_path / "pod.json")
        return Cluster(tmp_path / "none").attempt(*words, stdin=dump)

    done = run(text)
    assert "fits 2000 of 2000 nodes" in done.stdout
    assert f"<stdin>:{line}: spec.novelty: unknown field" in done.stderr
    assert (
        f"<stdin>:{line}: spec.taints: expected a list"
        in run(text.replace("novelty", "taints")).stderr
    )
