"""Writes of custom objects that wait, for a conversion webhook or for a costly CEL rule."""

import base64
import concurrent.futures
import http.server
import json
import ssl
import subprocess
import threading

import pytest
from harness import TIMEOUT_SECONDS, Reply, condition, deployment, name_of, wait_for

GROUP = "hooks.example.com"
DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
LEASES = "/apis/coordination.k8s.io/v1/namespaces/default/leases"
ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def self_signed(folder, name):
    """Makes a key and a certificate for 127.0.0.1, and returns the paths of both."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    command = ["openssl", "req", "-x509", "-nodes", "-subj", f"/CN={name}"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


def converted(item, api_version):
    """In v1 a Widget has `spec.size`, which v2 calls `spec.width`."""
    (size,) = item["spec"].values()
    field = "size" if api_version.endswith("/v1") else "width"
    return item | {"apiVersion": api_version, "spec": {field: size}}


class ConversionHandler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        self.server.paths.add(self.path)
        if any(name_of(each) == "slow" for each in request["objects"]):
            self.server.holding.set()
            self.server.released.wait(TIMEOUT_SECONDS)
        objects = [converted(each, request["desiredAPIVersion"]) for each in request["objects"]]
        review["response"] = {
            "uid": request["uid"],
            "result": {"status": "Success"},
            "convertedObjects": objects,
        }
        body = json.dumps(review).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Webhook(http.server.ThreadingHTTPServer):
    """Converts Widgets. It holds a call about the Widget "slow" until `released` is set."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), ConversionHandler)
        self.certificate, key = self_signed(folder, "hook")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.certificate, key)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_port}/convert"
        self.paths, self.holding, self.released = set(), threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def client_config(self, certificate=None):
        bundle = base64.b64encode((certificate or self.certificate).read_bytes()).decode()
        return {"url": self.url, "caBundle": bundle}

    def stop(self):
        self.released.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def webhook(tmp_path):
    server = Webhook(tmp_path)
    yield server
    server.stop()


def define(cluster, kind, spec_schema=ANYTHING, client_config=None):
    """Defines a kind that is stored as v1. With a webhook, it is also served as v2."""
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec_schema}}}
    spec = {
        "group": GROUP,
        "scope": "Cluster",
        "names": {"kind": kind, "plural": f"{kind.lower()}s"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    if client_config:
        spec["versions"].append({"name": "v2", "served": True, "storage": False, "schema": schema})
        hook = {"conversionReviewVersions": ["v1"], "clientConfig": client_config}
        spec["conversion"] = {"strategy": "Webhook", "webhook": hook}
    definition = {"metadata": {"name": f"{kind.lower()}s.{GROUP}"}, "spec": spec}
    reply = cluster.request("POST", DEFINITIONS, definition)
    assert reply.code == 201, reply.body


def path_of(kind, version):
    return f"/apis/{GROUP}/{version}/{kind.lower()}s"


def custom_object(kind, version, name, **spec):
    metadata = {"name": name}
    return {"apiVersion": f"{GROUP}/{version}", "kind": kind, "metadata": metadata, "spec": spec}


def create(cluster, kind, version, name, **spec):
    item = custom_object(kind, version, name, **spec)
    return cluster.request("POST", path_of(kind, version), item)


def failure_to_convert(cluster):
    """The message with which a write of a Widget in v2 fails."""
    reply = create(cluster, "Widget", "v2", "refused", width=1)
    assert reply.code == 500, reply.body
    return reply.json()["message"]


def test_a_webhook_at_a_url_converts_writes_and_reads(cluster, webhook):
    define(cluster, "Widget", client_config=webhook.client_config())
    created = create(cluster, "Widget", "v2", "a", width=3)
    assert (created.code, created.json()["spec"]) == (201, {"width": 3})
    assert create(cluster, "Widget", "v1", "b", size=4).code == 201

    def specs(version):
        listed = cluster.request("GET", path_of("Widget", version)).json()
        return [each["spec"] for each in listed["items"]]

    assert specs("v1") == [{"size": 3}, {"size": 4}]
    assert specs("v2") == [{"width": 3}, {"width": 4}]
    assert webhook.paths == {"/convert?timeout=30s"}


def test_a_webhook_of_another_authority_is_sent_nothing(cluster, webhook, tmp_path):
    other, _ = self_signed(tmp_path, "other")
    define(cluster, "Widget", client_config=webhook.client_config(other))
    assert "x509: certificate signed by unknown authority" in failure_to_convert(cluster)
    assert not webhook.paths


def test_a_dead_webhook_fails_only_what_needs_it(cluster, webhook):
    define(cluster, "Widget", client_config=webhook.client_config())
    webhook.stop()
    message = failure_to_convert(cluster)
    assert f'Post "{webhook.url}?timeout=30s"' in message
    assert "connection refused" in message
    assert create(cluster, "Widget", "v1", "a", size=1).code == 201
    assert cluster.request("GET", path_of("Widget", "v1") + "/a").code == 200
    assert cluster.request("GET", path_of("Widget", "v2") + "/a").code == 500


def test_a_slow_webhook_delays_no_other_write(cluster, webhook):
    define(cluster, "Widget", client_config=webhook.client_config())
    with concurrent.futures.ThreadPoolExecutor() as pool:
        slow = pool.submit(create, cluster, "Widget", "v2", "slow", width=1)
        assert webhook.holding.wait(TIMEOUT_SECONDS)
        assert create(cluster, "Widget", "v2", "quick", width=2).code == 201
        cluster.apply(deployment("web", 1))
        wait_for(lambda: len(cluster.running_on("web")), 1)
        assert not slow.done()
        webhook.released.set()
        assert slow.result().code == 201


def test_a_service_says_why_it_cannot_be_called(cluster):
    service = {"namespace": "default", "name": "hook", "path": "/convert"}
    define(cluster, "Widget", client_config={"service": service})
    call = 'Post "https://hook.default.svc:443/convert?timeout=30s"'
    assert f'{call}: service "hook" not found' in failure_to_convert(cluster)

    spec = {"selector": {"app": "hook"}, "ports": [{"port": 443, "targetPort": 9443}]}
    cluster.apply(
        {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "hook"}, "spec": spec}
    )
    assert 'no endpoints available for service "hook"' in failure_to_convert(cluster)

    cluster.apply(deployment("hook", 2))
    wait_for(lambda: "is simulated, so it listens nowhere" in failure_to_convert(cluster))


def start_request(cluster, path, item):
    """Sends a POST, and returns a function that waits for its reply."""
    connection = cluster.connect()
    headers = {"Authorization": f"Bearer {cluster.token()}", "Content-Type": "application/json"}
    connection.request("POST", path, json.dumps(item), headers)

    def finish():
        try:
            return Reply.read(connection.getresponse())
        finally:
            connection.close()

    return finish


def readiness_of_nodes(cluster):
    conditions = (condition(node, "Ready") for node in cluster.get("nodes"))
    return [(each["status"], each["lastTransitionTime"]) for each in conditions]


def test_costly_rules_delay_neither_a_cheap_write_nor_a_lease(cluster):
    clients, length = 12, 300
    # Each rule is within the limit for one rule, and together they use up an object's budget.
    rules = [{"rule": f"self.all(a, self.all(b, a + b + {n} >= 0))"} for n in range(30)]
    numbers = {"type": "array", "maxItems": length, "items": {"type": "integer"}}
    numbers["x-kubernetes-validations"] = rules
    define(cluster, "Puzzle", {"type": "object", "properties": {"numbers": numbers}})
    puzzle = custom_object("Puzzle", "v1", "costly", numbers=list(range(length)))
    before = readiness_of_nodes(cluster)
    assert {status for status, _ in before} == {"True"}

    with concurrent.futures.ThreadPoolExecutor(clients) as pool:
        for name in "first", "second":
            sent = [start_request(cluster, path_of("Puzzle", "v1"), puzzle) for _ in range(clients)]
            costly = [pool.submit(finish) for finish in sent]
            assert create(cluster, "Puzzle", "v1", name, numbers=[1]).code == 201
            assert cluster.request("POST", LEASES, {"metadata": {"name": name}}).code == 201
            # If writes waited their turn, every costly one would have been answered by now.
            assert sum(each.done() for each in costly) < clients / 2
            for each in costly:
                assert "running out of cost budget" in each.result().json()["message"]
    assert readiness_of_nodes(cluster) == before
