"""What kubectl learns from discovery, OpenAPI and the self-reviews, and does with it."""

import json
import re

import pytest
from harness import replica_set

AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
GNOSTIC = "application/com.github.proto-openapi.spec.v2{}v1.0+protobuf"
REVIEWS = "/apis/authorization.k8s.io/v1"


def with_containers(*containers):
    item = replica_set("web", 0)
    item["spec"]["template"]["spec"]["containers"] = [
        {"name": name, "image": image} for name, image in containers
    ]
    return item


def as_list(*items):
    return {"apiVersion": "v1", "kind": "List", "items": items}


def openapi_v3(cluster):
    index = cluster.request("GET", "/openapi/v3").json()["paths"]
    return {name: entry["serverRelativeURL"] for name, entry in index.items()}


def test_lists_resources_and_versions(cluster):
    rows = [line.split() for line in cluster.kubectl("api-resources").splitlines()]
    assert ["pods", "po", "v1", "true", "Pod"] in rows
    assert ["nodes", "no", "v1", "false", "Node"] in rows
    assert ["leases", "coordination.k8s.io/v1", "true", "Lease"] in rows
    in_all = cluster.kubectl("api-resources", "--categories=all", "-o", "name").split()
    assert {"pods", "services", "replicasets.apps"} <= set(in_all)
    assert "configmaps" not in in_all
    assert {"v1", "apps/v1"} <= set(cluster.kubectl("api-versions").split())
    assert re.search(r"Server Version: v1\.34\.\d+\+pinnace\.", cluster.kubectl("version"))


def test_both_forms_of_discovery_agree_and_all_that_they_list_is_served(cluster):
    for root in ("/api", "/apis"):
        for group in cluster.request("GET", root, headers={"Accept": AGGREGATED}).json()["items"]:
            base = "/".join([root, *group["metadata"].values(), "v1"])
            verbs = {}
            for each in group["versions"][0]["resources"]:
                verbs[each["resource"]] = each["verbs"]
                for part in each.get("subresources", []):
                    verbs[f"{each['resource']}/{part['subresource']}"] = part["verbs"]
                if "list" in each["verbs"]:
                    listed = cluster.request("GET", f"{base}/{each['resource']}").json()
                    assert listed["kind"] == each["responseKind"]["kind"] + "List"
            plain = cluster.request("GET", base).json()["resources"]
            assert {each["name"]: each["verbs"] for each in plain} == verbs


def test_documents_are_negotiated_and_can_be_cached(cluster):
    core = openapi_v3(cluster)["api/v1"]
    for path, accept, answer in [
        ("/apis", f"{AGGREGATED};profile=other, {AGGREGATED}, application/json", AGGREGATED),
        ("/openapi/v2", "*/*", "application/json"),
        ("/openapi/v2", GNOSTIC.format("@"), GNOSTIC.format(".")),
        ("/openapi/v2", GNOSTIC.format("."), GNOSTIC.format(".")),
        (core, "application/json", "application/json"),
    ]:
        first = cluster.request("GET", path, headers={"Accept": accept})
        assert (first.code, first.headers["Content-Type"]) == (200, answer)
        known = {"Accept": accept, "If-None-Match": first.headers["ETag"]}
        assert cluster.request("GET", path, headers=known).code == 304
        assert cluster.request("GET", path, headers={"Accept": "text/csv"}).code == 406
        assert cluster.request("POST", path, {}).code == 405

    stale = cluster.request("GET", "/openapi/v3/api/v1?hash=old")
    assert (stale.code, stale.headers["Location"]) == (301, core)
    for path in ("/apis/other", "/apis/apps/v2", "/openapi/v3/apis/other/v1"):
        assert cluster.request("GET", path).code == 404


def test_every_schema_is_defined_and_every_field_described(cluster):
    for path in ["/openapi/v2", *openapi_v3(cluster).values()]:
        reply = cluster.request("GET", path)
        schemas = reply.json().get("definitions") or reply.json()["components"]["schemas"]
        assert set(re.findall(r'"\$ref":"#[^"]*/([^"]+)"', reply.body.decode())) == set(schemas)
        for name, schema in schemas.items():
            assert schema["description"], name
            for field, details in schema.get("properties", {}).items():
                assert details["description"], f"{name}.{field}"


@pytest.mark.parametrize("output", ["plaintext", "plaintext-openapiv2"])
def test_explain(cluster, output):
    def explain(*words):
        return " ".join(cluster.kubectl("explain", f"--output={output}", *words).split())

    ports = explain("service.spec.ports")
    assert "One port of a service." in ports
    assert "port <integer> -required- The number at the service's address." in ports
    assert "matchLabels <map[string]string>" in explain("rs.spec.selector")
    assert "topologyKey <string>" in explain("pods", "--recursive")


@pytest.mark.parametrize("wrap", [lambda item: item, as_list], ids=["object", "list"])
def test_apply_merges_containers_by_name(cluster, wrap):
    def apply(*containers):
        manifest = json.dumps(wrap(with_containers(*containers)))
        done = cluster.attempt_kubectl("apply", "-f", "-", stdin=manifest)
        # kubectl warns when it gives up on OpenAPI and uses the types that it was built with.
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()[-1]

    assert apply(("app", "app:1"), ("dropped", "dropped:1")) == "created"
    foreign = {"spec": with_containers(("foreign", "foreign:1"))["spec"]}
    cluster.kubectl("patch", "rs", "web", "-p", json.dumps(foreign))
    assert apply(("app", "app:2")) == "configured"
    containers = cluster.get("rs", "web")["spec"]["template"]["spec"]["containers"]
    assert sorted(each["image"] for each in containers) == ["app:2", "foreign:1"]


def test_diff_shows_what_would_change(cluster):
    cluster.kubectl("apply", "-f", "-", stdin=json.dumps(with_containers(("app", "app:1"))))
    changed = json.dumps(with_containers(("app", "app:2")))
    done = cluster.attempt_kubectl("diff", "-f", "-", stdin=changed)
    assert done.returncode == 1
    assert re.search(r"(?m)^\+ +- image: app:2$", done.stdout)


def test_validation_is_left_to_the_server_except_in_a_list(cluster):
    item = replica_set("web", 0)
    item["spec"]["replica"] = 2
    refusal = cluster.kubectl_refusal("create", "-f", "-", stdin=json.dumps(item))
    assert 'strict decoding error: unknown field "spec.replica"' in refusal
    refusal = cluster.kubectl_refusal("create", "-f", "-", stdin=json.dumps(as_list(item)))
    assert 'unknown field "replica" in io.k8s.api.apps.v1.ReplicaSetSpec' in refusal
    done = cluster.attempt_kubectl("create", "--validate=warn", "-f", "-", stdin=json.dumps(item))
    assert done.returncode == 0
    assert 'Warning: unknown field "spec.replica"' in done.stderr


def test_the_administrator_may_do_anything(cluster):
    user = json.loads(cluster.kubectl("auth", "whoami", "-o", "json"))["status"]["userInfo"]
    assert user["groups"] == ["system:masters", "system:authenticated"]
    assert cluster.kubectl("auth", "can-i", "*", "*") == "yes\n"
    assert re.search(
        r"(?m)^\*\.\* +\[\] +\[\] +\[\*\]$", cluster.kubectl("auth", "can-i", "--list")
    )


def test_an_incomplete_review_is_refused(cluster):
    both = {"spec": {"resourceAttributes": {}, "nonResourceAttributes": {}}}
    for resource, body, code in [
        ("selfsubjectaccessreviews", {}, 422),
        ("selfsubjectaccessreviews", both, 422),
        ("selfsubjectaccessreviews", {"spec": 1}, 400),
        ("selfsubjectaccessreviews", "{", 400),
        ("selfsubjectrulesreviews", {}, 400),
    ]:
        assert cluster.request("POST", f"{REVIEWS}/{resource}", body).json()["code"] == code


def test_acting_as_another_user_is_refused_and_changes_nothing(cluster):
    cluster.kubectl("create", "configmap", "kept")
    refusal = cluster.kubectl_refusal("delete", "configmap", "kept", "--as", "bob")
    assert 'cannot impersonate "bob"' in refusal
    cluster.kubectl("delete", "configmap", "kept")


def test_debug_says_that_there_are_no_ephemeral_containers(cluster):
    cluster.kubectl("run", "debugged", "--image=app:1")
    refusal = cluster.kubectl_refusal("debug", "debugged", "--image=shell:1", "--profile=general")
    assert "ephemeral containers are disabled" in refusal
    cluster.kubectl("delete", "pod", "debugged", "--wait=false")


def test_a_value_of_the_wrong_type_is_explained_once(cluster):
    refusal = cluster.kubectl_refusal(
        "create", "-f", "-", stdin=json.dumps(replica_set("web", "2"))
    )
    assert 'in version "v1" cannot be handled as a ReplicaSet: spec.replicas: ' in refusal
