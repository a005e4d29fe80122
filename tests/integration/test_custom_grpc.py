"""Custom kinds over gRPC, typed and as JSON, as a generated client sees them."""

import json

import pytest
from harness import json_objects
from widgets import DEPRECATION, SPEC, definition, widget

BETA = "widgets.v1beta1.example.com"


@pytest.fixture
def cluster(new_cluster):
    return new_cluster("--nodes", "0", "--store", "memory")


def typed(name, version="v1", **spec):
    names = {"api_version": f"example.com/{version}", "kind": "Widget"}
    return {"custom": {**names, "metadata": {"name": name}, "content": json.dumps({"spec": spec})}}


def as_object(item):
    return {"json": json.dumps(item)}


def manifest(*items):
    """Each object is on a line of its own."""
    return "\n".join(map(json.dumps, items))


def define(cluster):
    cluster.grpc("Create", object=as_object(definition()))


def spec_of(message):
    return json.loads(message["custom"]["content"])["spec"]


def listed(cluster, kind, **selection):
    objects = cluster.grpc("List", kind=kind, as_json=True, **selection).get("objects", [])
    return [json.loads(each["json"])["metadata"]["name"] for each in objects]


def test_a_typed_object_goes_through_every_write(cluster):
    define(cluster)
    target = {"kind": "wd", "name": "a"}
    created = cluster.grpc("Create", object=typed("a", colour="red", shape="round"))["result"]
    assert created["object"]["custom"]["content"] == '{"spec":{"colour":"red","replicas":1}}'
    assert created["object"]["custom"]["plural"] == "widgets"
    assert "spec.shape" in created["warnings"][0]

    stored = cluster.grpc("Get", **target)["object"]["custom"]
    stored |= {"content": '{"spec": {"replicas": 2}}', "status": '{"replicas": 1}'}
    updated = cluster.grpc("Update", object={"custom": stored})["result"]["object"]
    assert (spec_of(updated), updated["custom"].get("status")) == ({"replicas": 2}, None)
    assert "Code: Aborted" in cluster.grpc_refusal("UpdateStatus", object={"custom": stored})
    stored["metadata"] = updated["custom"]["metadata"]
    reply = cluster.grpc("UpdateStatus", object={"custom": stored})
    assert reply["result"]["object"]["custom"]["status"] == '{"replicas":1}'

    patch = json.dumps({"spec": {"colour": "blue"}})
    cluster.grpc("Patch", **target, patch=patch)
    assert cluster.grpc_refusal("Patch", **target, patch=patch, type="TYPE_STRATEGIC_MERGE")
    scaled = cluster.grpc("Scale", **target, replicas=5)["result"]["object"]
    assert spec_of(scaled) == {"colour": "blue", "replicas": 5}
    assert "nine are enough" in cluster.grpc_refusal("Scale", **target, replicas=10)
    assert cluster.grpc("Delete", **target)["result"]["effect"] == "EFFECT_REMOVED"


def test_a_call_is_answered_in_the_version_that_it_names(cluster):
    def version_and_warnings(method, **request):
        result = cluster.grpc(method, **request)["result"]
        return result["object"]["custom"]["apiVersion"], result.get("warnings", [])

    define(cluster)
    beta = ("example.com/v1beta1", [DEPRECATION])
    assert version_and_warnings("Create", object=typed("a", "v1beta1")) == beta
    assert version_and_warnings("Create", object=as_object(widget("b", "v1beta1"))) == beta
    assert version_and_warnings("Scale", kind=BETA, name="a", replicas=2) == beta
    assert version_and_warnings("Scale", kind="wd", name="a", replicas=3) == ("example.com/v1", [])
    applied = {"type": "TYPE_APPLY", "patch": json.dumps(widget("c", "v1beta1"))}
    assert version_and_warnings("Patch", kind="widgets", name="c", **applied) == beta
    [result] = cluster.grpc("Apply", manifest=manifest(widget("d", "v1beta1")))["results"]
    assert result["warnings"] == [DEPRECATION]

    for kind, version in [("widgets", "example.com/v1"), (BETA, "example.com/v1beta1")]:
        objects = cluster.grpc("List", kind=kind)["objects"]
        objects.append(cluster.grpc("Get", kind=kind, name="a")["object"])
        assert [each["custom"]["apiVersion"] for each in objects] == [version] * 5


def test_a_wrong_object_or_kind_is_explained(cluster):
    def refusal(**fields):
        return cluster.grpc_refusal("Create", object={"custom": typed("a")["custom"] | fields})

    assert "create its CustomResourceDefinition first" in refusal()
    assert "Code: NotFound" in cluster.grpc_refusal("Create", object=as_object(widget("a")))
    assert "Code: NotFound" in cluster.grpc_refusal("List", kind="widgets.example.com")
    define(cluster)
    assert "does not serve widgets.example.com in version v2" in refusal(
        api_version="example.com/v2"
    )
    assert "set api_version and kind" in refusal(kind="")
    assert "content is not JSON" in refusal(content="{")
    assert "content must be a JSON object" in refusal(content="[]")
    assert "status is not JSON" in refusal(status="ready")
    assert "Widget" not in cluster.grpc_refusal("List", kind="gadgets")
    assert "only Watch" in cluster.grpc_refusal("List", kind="*")


def test_a_batch_may_define_a_kind_and_use_it(cluster):
    writes = [
        {"create": {"object": typed("early")}},
        {"create": {"object": as_object(definition())}},
        {"create": {"object": typed("a")}},
        {"create": {"object": as_object(widget("b", replicas=10))}},
        {"delete": {"kind": "gadgets", "name": "a"}},
        {"scale": {"kind": "wd", "name": "a", "replicas": 4}},
    ]
    results = cluster.grpc("Batch", writes=writes, return_objects=True)["results"]
    reasons = [result.get("error", {}).get("reason") for result in results]
    assert reasons == ["NotFound", None, None, "Invalid", "BadRequest", None]
    assert results[3]["error"]["causes"][0]["field"] == "spec.replicas"
    assert spec_of(results[5]["object"]) == {"replicas": 4}


def test_an_apply_may_define_a_kind_and_use_it_or_else_does_nothing(cluster):
    shop = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}

    def text(**spec):
        return manifest(shop, widget("a", namespace="shop", **spec), definition())

    refusal = cluster.grpc_refusal("Apply", manifest=text(replicas=10))
    assert "nothing was applied; manifest:2: " in refusal and "nine are enough" in refusal
    assert "spec.color: unknown field" in cluster.grpc_refusal("Apply", manifest=text(color="red"))
    homeless = manifest(definition(), widget("a", namespace="shop"))
    assert "nothing was applied" in cluster.grpc_refusal("Apply", manifest=homeless)
    tried = cluster.grpc("Apply", manifest=text(), options={"dry_run": True})["results"]
    assert spec_of(tried[1]["object"]) == {"replicas": 1}
    assert listed(cluster, "crds") == [] and "shop" not in listed(cluster, "namespaces")

    results = cluster.grpc("Apply", manifest=text(replicas=9))["results"]
    assert [result["name"] for result in results] == ["shop", "a", "widgets.example.com"]
    assert spec_of(results[1]["object"]) == {"replicas": 9}


def test_an_apply_judges_an_object_by_the_definition_that_it_brings(cluster):
    cluster.grpc("Apply", manifest=manifest(definition(), widget("a", replicas=5)))
    growing = SPEC | {"x-kubernetes-validations": [{"rule": "self.replicas >= oldSelf.replicas"}]}

    shrunk = manifest(definition(growing), widget("a", replicas=4))
    assert "nothing was applied" in cluster.grpc_refusal("Apply", manifest=shrunk)
    cluster.grpc("Apply", manifest=manifest(definition(growing), widget("a", replicas=20)))
    assert spec_of(cluster.grpc("Get", kind="wd", name="a")["object"]) == {"replicas": 20}


def test_a_selectable_field_narrows_a_list_and_a_deletion(cluster):
    colours = {"a": "red", "b": "blue", "c": "red"}
    widgets = [widget(name, colour=colour) for name, colour in colours.items()]
    cluster.grpc("Apply", manifest=manifest(definition(), *widgets))
    red = {"field_selector": "spec.colour=red"}
    assert listed(cluster, BETA, **red) == ["a", "c"]
    assert cluster.grpc("DeleteCollection", kind=BETA, **red)["count"] == 2
    assert listed(cluster, "widgets") == ["b"]


def test_a_watch_of_all_other_kinds_gains_a_new_kind(cluster):
    after = cluster.grpc("List", kind="crds")["revision"]
    selections = [
        {"kind": "crds", "label_selector": "absent"},
        {"kind": "*", "namespace": "default"},
    ]
    request = {"selections": selections, "after_revision": after}
    with cluster.stream(
        *["grpcurl", "-cacert", cluster.folder / "ca.crt", "-d", json.dumps(request)],
        *["-H", f"authorization: Bearer {cluster.token()}"],
        *[(cluster.folder / "address").read_text().strip(), "pinnace.v1.Cluster/Watch"],
    ) as lines:
        replies = json_objects(lines)
        assert "cluster" in next(replies)
        cluster.grpc("Apply", manifest=manifest(definition(), widget("a", "v1beta1")))
        objects = (event["object"] for reply in replies for event in reply.get("events", []))
        custom = next(each["custom"] for each in objects if "custom" in each)
        assert (custom["apiVersion"], custom["metadata"]["name"]) == ("example.com/v1", "a")


def test_a_wait_reads_the_conditions_of_a_definition_and_of_its_objects(cluster):
    cluster.grpc("Apply", manifest=manifest(definition(), widget("a")))
    established = {"name": "widgets.example.com", "condition": "Established", "timeout": "0s"}
    assert cluster.grpc("Wait", kind="crd", **established)["count"] == 1

    target = {"kind": "widgets", "name": "a"}
    ready = {"condition": "Ready", "timeout": "0s"}
    assert "Widget default/a has no conditions" in cluster.grpc_refusal("Wait", **target, **ready)
    status = {"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "True"}]}
    patch = json.dumps({"status": status})
    cluster.grpc("Patch", **target, patch=patch, subresource="SUBRESOURCE_STATUS")
    assert cluster.grpc("Wait", **target, **ready)["count"] == 1
    cluster.grpc("Scale", **target, replicas=2)
    assert "from before its latest change" in cluster.grpc_refusal("Wait", **target, **ready)
    assert "not workloads" in cluster.grpc_refusal("Wait", **target, rollout=True)
