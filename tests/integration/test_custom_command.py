"""Custom resources in the pinnace command, in `plan` and in drills."""

import json

import pytest
from harness import PINNACE, ROOT, Cluster, deployment, drill, name_of, node_of, wait_for

DEFINITION = (ROOT / "tests/data/widget-definition.yaml").read_text()
DEFINED = "customresourcedefinition.apiextensions.k8s.io/widgets.example.com"


def widget(name, body="spec: {}", version="v1", metadata=""):
    """A Widget, whose fourth line is the first of `body`."""
    head = f"apiVersion: example.com/{version}\nkind: Widget\n"
    return f"{head}metadata: {{name: {name}, {metadata}}}\n{body}\n"


def documents(*texts):
    return "\n---\n".join(text if isinstance(text, str) else json.dumps(text) for text in texts)


def apply(cluster, *texts):
    return cluster.run("apply", "-f", "-", stdin=documents(*texts)).splitlines()


def refused(cluster, *texts):
    return cluster.refusal("apply", "-f", "-", stdin=documents(*texts))


def rows(text):
    return [line.split() for line in text.splitlines()]


def owned_by(owner, item):
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    reference |= {"name": name_of(owner), "uid": owner["metadata"]["uid"], "controller": True}
    return item | {"metadata": item["metadata"] | {"ownerReferences": [reference]}}


def pod(name):
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "labels": {"app": "part"}},
        "spec": {"containers": [{"name": "app", "image": "app:1"}]},
    }


def test_one_apply_defines_a_kind_and_uses_it_and_one_delete_undoes_it(cluster, tmp_path):
    folder = tmp_path / "manifests"
    folder.mkdir()
    (folder / "a.yaml").write_text(widget("a", version="v1beta1", metadata="namespace: shop"))
    (folder / "b.yaml").write_text(DEFINITION)
    (folder / "c.yaml").write_text("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
    names = [DEFINED, "namespace/shop", "widget.example.com/a"]
    rehearsed = cluster.run("apply", "-f", folder, "--dry-run")
    assert rehearsed.splitlines() == [f"{name} created (dry run)" for name in names]
    assert cluster.get("crds") == []
    for outcome in ("created", "unchanged"):
        assert rows(cluster.run("apply", "-f", folder)) == [[name, outcome] for name in names]
    assert cluster.run("wait", "-f", folder) == f"{DEFINED} condition met\n"
    assert cluster.get("-f", folder / "a.yaml")["apiVersion"] == "example.com/v1beta1"

    cluster.run("delete", "-f", folder)
    assert cluster.get("crds") == []
    assert "not found" in cluster.refusal("delete", "-f", folder)
    cluster.run("delete", "-f", folder, "--ignore-not-found")
    cluster.run("wait", "-f", folder, "--for", "delete")


def test_a_refusal_has_the_line_the_field_and_the_message(cluster):
    cases = [
        (widget("a", "spec:\n  replicas: 11"), ":4: spec: ", "too many replicas"),
        (widget("a", "spec:\n  limits:\n    a.b/c: 0"), ":6: spec.limits[a.b/c]: ", "positive"),
        (widget("a", "spec:\n  replicas: two"), ":5: spec.replicas: ", "must be of type integer"),
        (widget("a", "spec:\n  color: red"), ":5: spec.color: ", 'did you mean "colour"?'),
        (widget("nameless"), ":1: Invalid value", "needs a real name"),
        (widget("a", metadata="namespace: shop"), ":3: metadata.namespace: ", "not found"),
    ]
    for with_definition in ([DEFINITION], []):
        for text, place, message in cases:
            error = refused(cluster, text, widget("valid"), *with_definition)
            assert f"<stdin>{place}" in error
            assert message in error
            assert "Nothing was applied" in error
        assert cluster.get("crds" if with_definition else "widgets") == []
        apply(cluster, DEFINITION)

    error = refused(cluster, DEFINITION.replace("self.replicas <=", "self.copies <="))
    assert "<stdin>:22: spec.versions[0].schema.openAPIV3Schema.properties[spec]." in error


def test_a_new_schema_judges_the_objects_that_come_with_it(cluster):
    apply(cluster, DEFINITION, widget("a", "spec: {replicas: 5, colour: red}"))
    stricter = DEFINITION.replace("<= 10", "<= 3")
    assert "too many" in refused(cluster, stricter, widget("b", "spec: {replicas: 4}"))
    assert "immutable" in refused(cluster, stricter, widget("a", "spec: {colour: blue}"))
    assert cluster.get("crd", "widgets.example.com")["metadata"]["generation"] == 1

    wider = DEFINITION.replace("<= 10", "<= 20").replace("parts:", "bits:")
    larger = widget("a", "spec: {replicas: 20, colour: red, bits: []}")
    assert apply(cluster, wider, larger)[1] == "widget.example.com/a configured"


def test_get_describe_scale_label_wait_and_delete(cluster):
    ready = "status: {phase: Busy, conditions: [{type: Ready, status: 'True', reason: Fine}]}"
    odd = 'spec: {colour: "\\e[2J\\x9b"}\nstatus: {conditions: 7}'
    apply(cluster, DEFINITION, widget("a", f"spec: {{colour: red}}\n{ready}"), widget("b", odd))

    for word in ("widgets", "Widget", "wg", "widgets.example.com", "toys"):
        assert rows(cluster.run("get", word)) == [["NAME", "REPLICAS"], ["a", "1"], ["b", "1"]]
    assert rows(cluster.run("get", "wg", "a", "-o", "wide"))[1] == ["a", "1", "red"]
    assert rows(cluster.run("get", "widgets.v1beta1.example.com"))[0] == ["NAME", "AGE"]
    assert "widget.example.com/b" in cluster.run("get", "all", "-o", "name").split()
    assert list(map(name_of, cluster.get("wg", "--field-selector", "spec.colour=red"))) == ["a"]
    assert "did you mean widgets?" in cluster.refusal("get", "widgts")
    for words in (["describe"], *(["get", "-o", form] for form in ("wide", "json", "yaml"))):
        assert not {"\x1b", "\x9b"} & set(cluster.run(*words, "wg/b"))

    described = rows(cluster.run("describe", "widget/a"))
    for row in (["colour:", "red"], ["phase:", "Busy"], ["Ready", "True", "Fine"]):
        assert row in described
    assert ["Established", "True"] in [row[:2] for row in rows(cluster.run("describe", "crds"))]
    assert "condition met" in cluster.run("wait", "wg/a", "--for", "condition=Ready")

    with cluster.stream(PINNACE, "get", "wg", "a", "-w", "--no-headers") as lines:
        assert next(lines).split() == ["a", "1"]
        assert cluster.run("scale", "wg/a", "--replicas", 3) == "widget.example.com/a scaled\n"
        assert next(lines).split() == ["a", "3"]
    assert "too many" in cluster.refusal("scale", "wg/a", "--replicas", 11)
    old = "widgets.v1beta1.example.com/a"
    assert "no replicas" in cluster.refusal("scale", old, "--replicas", 1)

    cluster.run("label", old, "tier=old")
    assert cluster.run("delete", "wg", "-l", "tier=old") == 'widget.example.com "a" deleted\n'
    apply(cluster, widget("held", metadata="finalizers: [example.com/keep]"))
    assert "example.com/keep" in cluster.refusal("delete", "wg/held", "--timeout", "200ms")


def test_a_restart_and_a_snapshot_keep_custom_objects(new_cluster, tmp_path):
    first = new_cluster()
    apply(first, DEFINITION, widget("a", "spec: {colour: red}"))
    before = first.get("widget", "a")
    first.run("snapshot", "save", tmp_path / "snapshot")
    first.run("down")
    first.run("up")
    assert first.get("widget", "a") == before

    second = new_cluster()
    second.run("snapshot", "restore", tmp_path / "snapshot")
    restored = second.get("widget", "a")
    assert restored["metadata"]["uid"] == before["metadata"]["uid"]
    assert restored["spec"] == before["spec"]
    assert "immutable" in refused(second, widget("a", "spec: {colour: blue}"))


def test_plan_keeps_custom_owners_and_doubts_what_an_operator_would_do(cluster, tmp_path):
    apply(cluster, DEFINITION, widget("a", "spec: {replicas: 2}"))
    owner = cluster.get("widget", "a")
    budget = {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": "parts"},
        "spec": {"maxUnavailable": 1, "selector": {"matchLabels": {"app": "part"}}},
    }
    apply(
        cluster, budget, *(owned_by(owner, x) for x in (pod("p"), pod("q"), deployment("web", 1)))
    )
    wait_for(lambda: len(cluster.running_on("part") + cluster.running_on("web")), 3)
    node = node_of(cluster.get("pod", "p"))
    # The Widget comes before its definition, and in another file.
    (tmp_path / "1.yaml").write_text(cluster.run("get", "nodes,ns,all,pdb", "-A", "-o", "yaml"))
    (tmp_path / "2.yaml").write_text(cluster.run("get", "crds", "-o", "yaml"))

    for source in ([], ["--dump", tmp_path / "1.yaml", "--dump", tmp_path / "2.yaml"]):

        def plan(*words, stdin=None, source=source):
            done = cluster.attempt("plan", *source, *words, "-o", "json", stdin=stdin)
            assert "no operator runs in the copy" in done.stderr
            return json.loads(done.stdout)

        drained = plan("--drain", node)
        assert drained["ok"]
        assert "p" in [fate["pod"] for fate in drained["moved"]]
        assert plan("-f", "-", stdin=widget("a", "spec: {replicas: 2}"))["ok"]

        # The budget counts on three pods, and so lets none of the two go.
        scaled = plan("-f", "-", "--drain", node, stdin=widget("a", "spec: {replicas: 3}"))
        assert "p" in [fate["pod"] for fate in scaled["stuck"]]
        assert [doubt["workload"] for doubt in scaled["doubts"]] == ["widget/a"]

        for doomed in ("widget/a", "crd/widgets.example.com"):
            deleted = plan("--delete", doomed)
            assert [fate["reason"] for fate in deleted["deleted"]] == ["its owner is deleted"] * 3
            assert [doubt["workload"] for doubt in deleted["doubts"]] == ["widget/a"]
            assert deleted["harmed"] == deleted["created"] == []

    cluster.run("explain", "-f", tmp_path / "1.yaml", "-f", tmp_path / "2.yaml", "deployment/web")


def test_plan_calls_no_webhook_and_spares_the_pods_of_an_owner_that_the_dump_lacks(tmp_path):
    webhook = "{conversionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: b}}}"
    converted = f"{DEFINITION}  conversion: {{strategy: Webhook, webhook: {webhook}}}\n"
    absent = {
        "apiVersion": "example.com/v1",
        "kind": "Widget",
        "metadata": {"name": "x", "uid": "u"},
    }
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}}
    dump = tmp_path / "dump.yaml"
    dump.write_text(documents(converted, node, owned_by(absent, pod("p"))))
    offline = Cluster(tmp_path / "none")

    done = offline.attempt("plan", "--dump", dump, "-f", "-", stdin=widget("a", version="v1beta1"))
    assert done.returncode == 1, done.stderr
    assert "skips the conversion webhooks of widgets.example.com" in done.stderr
    assert "widget/a is in doubt" in done.stdout
    lost = offline.attempt("plan", "--dump", dump, "--delete", "pod/p")
    assert "widget/x is supposed to make one like it" in lost.stdout
    undefined = offline.attempt("plan", "--dump", dump, "--delete", "crd/widgets.example.com")
    assert (undefined.returncode, "widget/x is in doubt" in undefined.stdout) == (1, True)
    plain = converted.replace("service: {namespace: a, name: b}", "url: 'http://a.invalid'")
    assert (
        "clientConfig.url" in offline.attempt("plan", "--dump", dump, "-f", "-", stdin=plain).stderr
    )


@pytest.mark.parametrize("on", ["virtual", "local"])
def test_a_drill_with_a_custom_kind(tmp_path, on):
    steps = """
apiVersion: pinnace.dev/v1
kind: Drill
nodes: 1
manifests: [definition.yaml]
steps:
  - {scale: widget/a, replicas: 2}
  - {kill: api-server}
  - {start: api-server}
  - {eventually: [{of: widget/a, exists: true}], within: 30s}
  - {delete: crd/widgets.example.com}
  - eventually: [{of: widget/a, exists: false}, {of: crd/widgets.example.com, exists: false}]
    within: 30s
  - {apply: definition.yaml}
  - {eventually: [{of: crd/widgets.example.com, condition: Established}], within: 30s}
"""
    (tmp_path / "definition.yaml").write_text(DEFINITION)
    (tmp_path / "drill.yaml").write_text(documents(steps, widget("a")))
    done = drill(tmp_path / "drill.yaml", "--on", on)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "widget/a is gone" in done.stdout
