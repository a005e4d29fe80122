"""Custom resources through the REST API, discovery and OpenAPI, and kubectl's use of them."""

import json
import re

import pytest
from harness import Cluster, name_of, wait_for

DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
TABLE = {"Accept": "application/json;as=Table;g=meta.k8s.io;v=v1"}
MERGE = {"Content-Type": "application/merge-patch+json"}
PROTOBUF = {"Content-Type": "application/vnd.kubernetes.protobuf"}
SPEC = {
    "type": "object",
    "properties": {
        "size": {"type": "integer", "description": "How many teeth it has.", "maximum": 99},
        "note": {"type": "string", "nullable": True},
        "port": {"x-kubernetes-int-or-string": True},
        "mode": {"type": "string", "enum": ["fast", "slow"]},
        "free": {"type": "object", "additionalProperties": True},
    },
}


class Widgets:
    """A kind in a group of its own, in the versions v1 and v1beta1, which is deprecated."""

    def __init__(self, cluster, group):
        self.cluster, self.group = cluster, group
        self.definition = f"{DEFINITIONS}/widgets.{group}"
        schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": SPEC}}}
        scale = {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}
        v1 = {"name": "v1", "served": True, "storage": True, "schema": schema}
        v1["subresources"] = {"scale": scale}
        v1["additionalPrinterColumns"] = [
            {"name": "Size", "type": "integer", "jsonPath": ".spec.size"}
        ]
        beta = {"name": "v1beta1", "served": True, "deprecated": True, "schema": schema}
        names = {"plural": "widgets", "kind": "Widget", "listKind": "Widgetry"}
        spec = {"group": group, "scope": "Namespaced", "names": names, "versions": [beta, v1]}
        self.ask(201, "POST", DEFINITIONS, {"metadata": {"name": f"widgets.{group}"}, "spec": spec})

    def ask(self, code, *request):
        reply = self.cluster.request(*request)
        assert reply.code == code, reply.body
        return reply.json()

    def path(self, rest="", version="v1"):
        return f"/apis/{self.group}/{version}/namespaces/default/widgets{rest}"

    def manifest(self, name, **spec):
        kind = {"apiVersion": f"{self.group}/v1", "kind": "Widget"}
        return kind | {"metadata": {"name": name}, "spec": spec}

    def create(self, name, **spec):
        return self.ask(201, "POST", self.path(), self.manifest(name, **spec))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    shared = Cluster(tmp_path_factory.mktemp("custom") / "cluster")
    shared.run("up", "--grpc-port", "0")
    yield shared
    shared.attempt("down", "--wipe")


@pytest.fixture
def widgets(cluster, request):
    return Widgets(cluster, re.sub("[^a-z]", "", request.node.name)[:60] + ".example.com")


def test_each_verb_answers_in_the_version_of_its_path(widgets):
    beta = f"{widgets.group}/v1beta1"
    for name in "abc":
        widgets.create(name, size=1)
    one = widgets.path("/a", "v1beta1")
    assert widgets.ask(200, "GET", one)["apiVersion"] == beta
    assert widgets.ask(200, "PATCH", one, {"spec": {"size": 2}}, MERGE)["apiVersion"] == beta
    removal = widgets.ask(200, "DELETE", one)
    assert (removal["kind"], removal["details"]["group"]) == ("Status", widgets.group)
    for method in ("GET", "DELETE"):
        listed = widgets.ask(200, method, widgets.path(version="v1beta1"))
        assert (listed["apiVersion"], listed["kind"]) == (beta, "Widgetry")
        items = [(item["apiVersion"], item["kind"], name_of(item)) for item in listed["items"]]
        assert items == [(beta, "Widget", "b"), (beta, "Widget", "c")]
    assert widgets.ask(200, "GET", widgets.path())["items"] == []


def test_a_deprecated_version_warns_even_in_a_refusal(cluster, widgets):
    missing = cluster.request("GET", widgets.path("/none", "v1beta1"))
    assert missing.code == 404
    assert "v1beta1 Widget is deprecated" in missing.headers["Warning"]
    assert "Warning" not in cluster.request("GET", widgets.path()).headers


def test_protobuf_is_for_scales_and_delete_options_only(widgets):
    widgets.create("a", size=1)
    widgets.ask(415, "POST", widgets.path(), b"k8s\0", PROTOBUF)
    scale = b"k8s\0\x12\x09\n\x03\n\x01a\x12\x02\x08\x05"
    assert (
        widgets.ask(200, "PUT", widgets.path("/a/scale"), scale, PROTOBUF)["spec"]["replicas"] == 5
    )
    widgets.ask(200, "DELETE", widgets.path("/a"), b"k8s\0", PROTOBUF)


def test_a_strategic_patch_is_told_which_types_work(widgets):
    strategic = {"Content-Type": "application/strategic-merge-patch+json"}
    message = widgets.ask(415, "PATCH", widgets.path("/a"), {}, strategic)["message"]
    assert "merge-patch+json" in message
    assert "strategic" not in message


def test_an_unknown_field_is_refused_in_kubernetes_words(widgets):
    strict = widgets.path("?fieldValidation=Strict")
    assert widgets.ask(400, "POST", strict, widgets.manifest("a", sise=1))["message"] == (
        'Widget in version "v1" cannot be handled as a Widget: '
        'strict decoding error: unknown field "spec.sise"'
    )


def test_a_table_has_the_columns_of_its_version(widgets):
    widgets.create("a", size=7)
    widgets.create("b")
    rows = widgets.ask(200, "GET", widgets.path(), None, TABLE)["rows"]
    assert [row["cells"] for row in rows] == [["a", 7], ["b", None]]
    beta = widgets.ask(200, "GET", widgets.path(version="v1beta1"), None, TABLE)
    assert [column["name"] for column in beta["columnDefinitions"]] == ["Name", "Age"]


def test_a_watch_has_bookmarks_and_ends_with_its_definition(cluster, widgets):
    widgets.create("a")
    with cluster.watch(widgets.path("?watch=true&allowWatchBookmarks=true", "v1beta1")) as events:
        added, bookmark = next(events), next(events)
        assert (added["type"], bookmark["type"]) == ("ADDED", "BOOKMARK")
        assert bookmark["object"]["apiVersion"] == f"{widgets.group}/v1beta1"
        assert widgets.ask(200, "DELETE", widgets.definition)["kind"] == "CustomResourceDefinition"
        assert [event["type"] for event in events if event["type"] != "BOOKMARK"] == ["DELETED"]
    wait_for(lambda: cluster.request("GET", f"/apis/{widgets.group}").code, 404)
    widgets.ask(404, "GET", widgets.path())


def test_cached_documents_follow_a_change_of_the_definition(cluster, widgets):
    documents = [
        ("/apis", AGGREGATED),
        ("/openapi/v2", "application/json"),
        (f"/openapi/v3/apis/{widgets.group}/v1", "application/json"),
    ]
    asked_again = []
    for path, accept in documents:
        etag = cluster.request("GET", path, headers={"Accept": accept}).headers["ETag"]
        asked_again.append(("GET", path, None, {"Accept": accept, "If-None-Match": etag}))
    assert [cluster.request(*request).code for request in asked_again] == [304, 304, 304]

    widgets.ask(200, "PATCH", widgets.definition, {"spec": {"names": {"listKind": "Box"}}}, MERGE)
    listing, v2, v3 = (widgets.ask(200, *request) for request in asked_again)
    assert widgets.group in [name_of(group) for group in listing["items"]]
    name = ".".join([*reversed(widgets.group.split(".")), "v1", "Box"])
    assert name in v2["definitions"]
    schemas = v3["components"]["schemas"]
    assert name in schemas
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(v3))) == set(schemas)


@pytest.mark.parametrize("output", ["plaintext", "plaintext-openapiv2"])
def test_explain(cluster, widgets, output):
    words = ["explain", f"--output={output}", f"--api-version={widgets.group}/v1", "widgets.spec"]
    assert "size <integer> How many teeth it has." in " ".join(cluster.kubectl(*words).split())


def test_kubectl_applies_a_list_which_it_validates_by_openapi_v2(cluster, widgets):
    def apply(**spec):
        items = {"apiVersion": "v1", "kind": "List", "items": [widgets.manifest("a", **spec)]}
        return cluster.attempt_kubectl("apply", "-f", "-", stdin=json.dumps(items))

    for size in (1, 2):
        done = apply(size=size, note=None, port="http", mode="fast", free={"a": 1})
        assert (done.returncode, done.stderr) == (0, "")
    assert widgets.ask(200, "GET", widgets.path("/a"))["spec"]["size"] == 2
    assert 'ValidationError(Widget.spec): unknown field "sise"' in apply(sise=1).stderr
