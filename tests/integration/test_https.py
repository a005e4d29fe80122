"""The verbs of the REST API, their options and their refusals."""

import itertools
import json

import pytest
from harness import Cluster, json_objects, name_of, replica_set

MERGE = {"Content-Type": "application/merge-patch+json"}
APPLY = {"Content-Type": "application/apply-patch+yaml"}
YAML = {"Content-Type": "application/yaml"}
PROTOBUF = "application/vnd.kubernetes.protobuf"
ANONYMOUS = {"Authorization": None}
HOLD = {"finalizers": ["example.com/hold"]}
NUMBERS = itertools.count()


def viewed_as(kind):
    return {"Accept": f"application/json;as={kind};g=meta.k8s.io;v=v1"}


def config_map(name, data=None, **metadata):
    metadata["name"] = name
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def idle_pod(name):
    spec = {"schedulerName": "nobody", "containers": [{"name": "app", "image": "app:1"}]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}


def version(item):
    return item["metadata"]["resourceVersion"]


def names(listed):
    return [name_of(item) for item in listed["items"]]


def type_and_name(event):
    return event["type"], event["object"]["metadata"].get("name")


class NamespaceClient:
    """A fresh namespace. A path that does not begin with a slash is inside it."""

    def __init__(self, cluster):
        self.cluster, self.name = cluster, f"rest-{next(NUMBERS)}"
        self.ask(201, "POST", "/api/v1/namespaces", {"metadata": {"name": self.name}})

    def path(self, path):
        group = "/apis/apps" if path.startswith("replicasets") else "/api"
        return path if path.startswith("/") else f"{group}/v1/namespaces/{self.name}/{path}"

    def request(self, method, path, body=None, headers=None):
        return self.cluster.request(method, self.path(path), body, headers)

    def ask(self, code, *request):
        reply = self.request(*request)
        assert reply.code == code, reply.body
        if code >= 400:
            assert (reply.json()["kind"], reply.json()["code"]) == ("Status", code)
        return reply.json()

    def get(self, path, headers=None):
        return self.ask(200, "GET", path, None, headers)

    def create(self, item):
        return self.ask(201, "POST", item["kind"].lower() + "s", item)

    def watch(self, path, headers=None):
        return self.cluster.watch(self.path(path), headers)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("rest") / "cluster")
    cluster.run("up", "--grpc-port", "0", "--https-port", "0")
    yield cluster
    cluster.attempt("down", "--wipe")


@pytest.fixture
def api(server):
    return NamespaceClient(server)


def test_a_write_over_one_front_is_watched_over_the_other(server, api):
    with api.watch("pods?watch=true") as events:
        server.run("apply", "-n", api.name, "-f", "-", stdin=json.dumps(idle_pod("by-grpc")))
        assert type_and_name(next(events)) == ("ADDED", "by-grpc")
    with server.stream("pinnace", "get", "pods", "-n", api.name, "-w", "-o", "json") as lines:
        seen = json_objects(lines)
        assert name_of(next(seen)) == "by-grpc"
        made = api.create(idle_pod("by-https"))
        assert version(next(seen)) == version(made)


def test_only_health_and_version_need_no_credentials(api):
    for path in "/healthz", "/livez", "/readyz", "/readyz/ping":
        reply = api.request("GET", path, None, ANONYMOUS)
        assert (reply.code, reply.body) == (200, b"ok")
    assert api.request("GET", "/readyz?verbose").body.endswith(b"ok\nreadyz check passed\n")
    assert api.request("GET", "/readyz/absent").code == 404
    assert api.ask(200, "GET", "/version", None, ANONYMOUS)["minor"] == "34"
    for path in "/api", "/openapi/v2", "/nowhere", "pods", "pods?limit=abc":
        api.ask(403, "GET", path, None, ANONYMOUS)
    api.ask(403, "POST", "configmaps", "{", ANONYMOUS)


@pytest.mark.parametrize(
    "code, method, path, body, headers",
    [
        (404, "GET", "/api/v1/gadgets", None, None),
        (404, "GET", "nodes", None, None),
        (404, "GET", "configmaps/a/status", None, None),
        (404, "GET", "configmaps/caf%E9", None, None),
        (405, "POST", "configmaps/a", {}, None),
        (405, "DELETE", "/api/v1/namespaces", None, None),
        (405, "POST", "/api/v1/configmaps", {}, None),
        (406, "GET", "pods", None, {"Accept": "text/html"}),
        (406, "GET", "pods", None, viewed_as("PartialObjectMetadata")),
        (415, "POST", "pods", "a", {"Content-Type": "text/plain"}),
        (415, "PATCH", "configmaps/a", {}, None),
        (400, "GET", "pods?labelSelector=%FF", None, None),
        (400, "GET", "pods?watch=true&labelSelector=a+in", None, None),
        (400, "GET", "pods?includeObject=All", None, viewed_as("Table")),
        (400, "POST", "pods", config_map("a"), None),
        (400, "POST", "configmaps", config_map("a", namespace="default"), None),
        (400, "PUT", "configmaps/a", config_map("b"), None),
        (400, "PUT", "configmaps/a", {}, None),
        (400, "PATCH", "configmaps/a", {"metadata": {"name": None}}, MERGE),
        (422, "GET", "pods?sendInitialEvents=true", None, None),
        (422, "GET", "pods?watch=true&sendInitialEvents=true", None, None),
        (422, "GET", "pods?resourceVersion=0&resourceVersionMatch=Exact", None, None),
        (422, "POST", "configmaps?fieldValidation=Lax", config_map("b"), None),
        (422, "POST", "configmaps?fieldManager=a%0Ab", config_map("b"), None),
        (422, "PATCH", "configmaps/a?force=true", {}, MERGE),
        (422, "DELETE", "configmaps/a?orphanDependents=true&propagationPolicy=Orphan", None, None),
        (409, "DELETE", "configmaps/a", {"preconditions": {"resourceVersion": "1"}}, None),
    ],
)
def test_refusals_change_nothing(api, code, method, path, body, headers):
    made = api.create(config_map("a"))
    api.ask(code, method, path, body, headers)
    assert api.get("configmaps/a") == made


def test_pages_count_what_remains_unless_there_is_a_selector(api):
    for name in "cab":
        api.create(idle_pod(name))
    first = api.get("pods?limit=2")
    assert (names(first), first["metadata"]["remainingItemCount"]) == (["a", "b"], 1)
    last = api.get(f"pods?limit=2&continue={first['metadata']['continue']}")
    assert (names(last), last["metadata"]) == (["c"], {"resourceVersion": version(first)})
    assert "remainingItemCount" not in api.get("pods?limit=2&labelSelector=!x")["metadata"]
    assert names(api.get(f"/api/v1/pods?fieldSelector=metadata.namespace={api.name}")) == [*"abc"]


def test_an_exact_list_shows_the_past(api):
    for name in "abcd":
        api.create(idle_pod(name))
    then = api.get("pods")
    for label in "12":
        api.ask(200, "PATCH", "pods/c", {"metadata": {"labels": {"n": label}}}, MERGE)
    api.ask(200, "DELETE", "pods/a")
    api.create(idle_pod("a"))
    api.create(idle_pod("e"))
    match = f"pods?resourceVersion={version(then)}&resourceVersionMatch="
    assert api.get(match + "Exact") == then
    assert names(api.get(match + "NotOlderThan")) == [*"abcde"]


def test_a_future_version_times_out_with_its_cause(api):
    status = api.ask(504, "GET", "pods?resourceVersion=999999999")
    assert status["details"]["causes"][0]["reason"] == "ResourceVersionTooLarge"


def test_a_version_from_before_a_restart_has_expired(cluster):
    api = NamespaceClient(cluster)
    old = version(api.create(config_map("a")))
    api.create(config_map("b"))
    cluster.run("down")
    cluster.run("up")
    api.ask(410, "GET", f"configmaps?resourceVersion={old}&resourceVersionMatch=Exact")
    with api.watch(f"configmaps?watch=true&resourceVersion={old}") as events:
        assert [(e["type"], e["object"]["code"]) for e in events] == [("ERROR", 410)]


def test_a_large_list_is_the_same_in_every_syntax(api):
    for name in "abcde":
        api.create(config_map(name, {"k": name * 100_000}, labels={"big": ""}))
    path = "configmaps?labelSelector=big"
    plain, pretty = api.request("GET", path), api.request("GET", path + "&pretty=true")
    assert plain.headers["Transfer-Encoding"] == "chunked"
    assert names(plain.json()) == [*"abcde"]
    assert pretty.body.decode() == json.dumps(pretty.json(), indent=2) + "\n"
    assert pretty.json()["items"] == plain.json()["items"]
    yaml = api.request("GET", path, None, {"Accept": "application/yaml"})
    assert yaml.headers["Content-Type"] == "application/yaml"
    assert (yaml.body.count(b"\n- data:\n"), yaml.body.count(b"kind: ConfigMapList\n")) == (5, 1)


def test_initial_events_end_with_a_bookmark(api):
    api.create(idle_pod("a"))
    query = "sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true"
    with api.watch(f"pods?watch=true&{query}") as events:
        assert type_and_name(next(events)) == ("ADDED", "a")
        mark = next(events)
        assert (mark["type"], mark["object"]["kind"]) == ("BOOKMARK", "Pod")
        assert mark["object"]["metadata"]["annotations"] == {"k8s.io/initial-events-end": "true"}
        api.create(idle_pod("b"))
        assert type_and_name(next(e for e in events if e["type"] != "BOOKMARK")) == ("ADDED", "b")


def test_watches_by_name_from_now_and_from_the_future_end_at_their_timeout(api):
    api.create(idle_pod("a"))
    api.create(idle_pod("b"))
    for path, expected in {
        "watch/namespaces/{}/pods/b?": [("ADDED", "b")],
        "namespaces/{}/pods?watch=1&sendInitialEvents=false&resourceVersionMatch=NotOlderThan": [],
        "namespaces/{}/pods?watch=1&resourceVersion=999999999": [],
    }.items():
        with api.watch(f"/api/v1/{path.format(api.name)}&timeoutSeconds=1") as events:
            assert [type_and_name(event) for event in events] == expected


def test_tables_and_metadata(api):
    made = api.create(replica_set("web", 0))
    table = api.get("replicasets", viewed_as("Table"))
    assert [c["name"] for c in table["columnDefinitions"][:2]] == ["Name", "Desired"]
    assert table["rows"][0]["cells"][:2] == ["web", 0]
    assert table["rows"][0]["object"]["kind"] == "PartialObjectMetadata"
    (row,) = api.get("replicasets/web?includeObject=Object", viewed_as("Table"))["rows"]
    assert row["object"]["spec"] == made["spec"]
    assert (
        api.get("replicasets?includeObject=None", viewed_as("Table"))["rows"][0]["object"] is None
    )
    (item,) = api.get("replicasets", viewed_as("PartialObjectMetadataList"))["items"]
    assert (set(item), name_of(item)) == ({"kind", "apiVersion", "metadata"}, "web")

    api.create(replica_set("other", 0))
    with api.watch("replicasets?watch=true", viewed_as("Table")) as events:
        assert [bool(next(events)["object"]["columnDefinitions"]) for _ in "12"] == [True, False]
    with api.watch("replicasets?watch=true", viewed_as("PartialObjectMetadata")) as events:
        assert next(events)["object"]["kind"] == "PartialObjectMetadata"


def test_bodies_in_yaml_and_protobuf(api):
    def field(number, content):
        return bytes([number << 3 | 2, len(content)]) + content

    made = api.ask(201, "POST", "configmaps", "metadata: {name: a}\ndata: {k: v}", YAML)
    assert made["data"] == {"k": "v"}
    raw = field(1, field(1, b"b")) + field(2, field(1, b"k") + field(2, b"v"))
    body = b"k8s\0" + field(1, field(1, b"v1") + field(2, b"ConfigMap")) + field(2, raw)
    made = api.ask(201, "POST", "configmaps", body, {"Content-Type": PROTOBUF})
    assert (name_of(made), made["data"]) == ("b", {"k": "v"})
    api.ask(400, "POST", "pods", body, {"Content-Type": PROTOBUF})


def test_field_validation(api):
    path, body = "configmaps?dryRun=All&fieldValidation=", config_map("a") | {"dta": 1}
    warned = api.request("POST", path + "Warn", body)
    assert warned.headers.get_all("Warning") == [r'299 - "unknown field \"dta\""']
    assert "Warning" not in api.request("POST", path + "Ignore", body).headers
    assert 'unknown field "dta"' in api.ask(400, "POST", path + "Strict", body)["message"]
    api.ask(404, "GET", "configmaps/a")


def test_apply_creates_and_managers_come_from_the_query_or_the_user_agent(api):
    path = "configmaps/a?fieldManager=ci"
    api.ask(201, "PATCH", path, config_map("a", {"k": "1"}), APPLY)
    agent = MERGE | {"User-Agent": "editor/1.0 (linux)"}
    patched = api.ask(200, "PATCH", "configmaps/a", {"data": {"k": "2"}}, agent)
    assert "editor" in [entry["manager"] for entry in patched["metadata"]["managedFields"]]
    yaml = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {k: '3'}"
    api.ask(409, "PATCH", path, yaml, APPLY)
    assert api.ask(200, "PATCH", path + "&force=true", yaml, APPLY)["data"] == {"k": "3"}


def test_what_a_delete_returns(api):
    made = api.create(config_map("a"))
    status = api.ask(200, "DELETE", "configmaps/a")
    details = {"name": "a", "kind": "configmaps", "uid": made["metadata"]["uid"]}
    assert (status["status"], status["details"]) == ("Success", details)
    api.create(idle_pod("a"))
    assert api.ask(200, "DELETE", "pods/a")["kind"] == "Pod"
    api.create(config_map("held", **HOLD))
    assert "deletionTimestamp" in api.ask(200, "DELETE", "configmaps/held")["metadata"]
    api.ask(202, "DELETE", "configmaps/held", {"orphanDependents": False})


def test_delete_collection(api):
    for name in "abc":
        api.create(idle_pod(name))
    path = "pods?fieldSelector=metadata.name!=b"
    assert names(api.ask(200, "DELETE", path + "&dryRun=All")) == ["a", "c"]
    assert names(api.ask(200, "DELETE", path)) == ["a", "c"]
    assert names(api.get("pods")) == ["b"]


def test_scale_binding_and_eviction(api):
    api.create(replica_set("web", 0))
    path = "replicasets/web/scale?dryRun=All"
    scale = api.ask(200, "PATCH", path, {"spec": {"replicas": 2}}, MERGE)
    assert (scale["kind"], scale["spec"]) == ("Scale", {"replicas": 2})

    for name, path in ("a", "pods/a/binding"), ("b", "bindings"):
        api.create(idle_pod(name))
        binding = {"metadata": {"name": name}, "target": {"name": "node-1"}}
        assert api.ask(201, "POST", path, binding)["status"] == "Success"
        assert api.get(f"pods/{name}")["spec"]["nodeName"] == "node-1"
        api.ask(409, "POST", path, binding)

    api.create(idle_pod("c"))
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "c"}}
    stale = eviction | {"deleteOptions": {"preconditions": {"uid": "other"}}}
    api.ask(409, "POST", "pods/c/eviction", stale)
    api.ask(201, "POST", "pods/c/eviction", eviction)
    api.ask(404, "GET", "pods/c")


def test_logs_and_exec_say_that_nodes_are_simulated(api):
    placed = idle_pod("a")
    placed["spec"]["nodeName"] = "node-1"
    api.create(placed)
    api.create(idle_pod("pending"))
    for method, part in ("GET", "log"), ("POST", "exec"), ("GET", "attach"), ("GET", "portforward"):
        assert "simulated" in api.ask(400, method, f"pods/a/{part}")["message"]
        assert "host assigned" in api.ask(400, method, f"pods/pending/{part}")["message"]
        api.ask(404, method, f"pods/absent/{part}")


@pytest.mark.parametrize(
    ("query", "code", "message"),
    [
        ("tailLines=-1", 422, 'PodLogOptions "a" is invalid: tailLines: Invalid value: -1'),
        ("limitBytes=0", 422, "limitBytes: Invalid value: 0: must be greater than 0"),
        ("sinceSeconds=0", 422, "sinceSeconds: Invalid value: 0: must be greater than 0"),
        ("sinceSeconds=1&sinceTime=2025-01-01T00:00:00Z", 422, "at most one of"),
        ("sinceTime=noon", 400, "sinceTime must be a time"),
        ("tailLines=few", 400, "tailLines must be an integer"),
    ],
)
def test_a_bad_log_option_is_named(api, query, code, message):
    assert message in api.ask(code, "GET", f"pods/a/log?{query}")["message"]


def test_discovery_lists_the_ways_into_a_container(api):
    kinds = {each["name"]: each["kind"] for each in api.get("/api/v1")["resources"]}
    assert [kinds[f"pods/{part}"] for part in ("log", "exec", "attach", "portforward")] == [
        "Pod",
        "PodExecOptions",
        "PodAttachOptions",
        "PodPortForwardOptions",
    ]


def test_kubectl_names_a_kind_that_is_not_served(server):
    gadget = json.dumps({"apiVersion": "apps/v1", "kind": "Gadget", "metadata": {"name": "a"}})
    assert 'no matches for kind "Gadget"' in server.kubectl_refusal(
        "apply", "-f", "-", stdin=gadget
    )
