"""Credentials and limits of the HTTPS server, as a client meets them."""

import contextlib
import http.client
import json
import resource
import socket
import subprocess

import pytest
from harness import TIMEOUT_SECONDS, Cluster, Reply, name_of, replica_set

MIB = 1 << 20
NODES = "/api/v1/nodes"
SETS = "/apis/apps/v1/namespaces/default/replicasets"
DRY_RUN = f"{SETS}?dryRun=All"
MANIFEST = json.dumps(replica_set("web", 0)).encode()
NO_TOKEN = {"Authorization": None}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    shared = Cluster(tmp_path_factory.mktemp("limits") / "cluster")
    shared.run("up", "--grpc-port", "0", "--nodes", "1")
    yield shared
    shared.attempt("down", "--wipe")


def refusal(reply):
    status = reply.json()
    assert (status["kind"], status["code"]) == ("Status", reply.code)
    return reply.code, status["reason"]


def plain_socket(cluster):
    host, port = cluster.https_address().split(":")
    return socket.create_connection((host, port), TIMEOUT_SECONDS)


def begin_post(cluster, headers):
    connection = cluster.connect()
    connection.putrequest("POST", DRY_RUN)
    usual = {"Authorization": f"Bearer {cluster.token()}", "Content-Type": "application/json"}
    for header in (usual | headers).items():
        connection.putheader(*header)
    connection.endheaders()
    return contextlib.closing(connection)


@pytest.mark.parametrize("header", ["Bearer wrong", "Bearer ", "Basic YTpi"])
def test_wrong_credentials_are_unauthorized(cluster, header):
    reply = cluster.request("POST", SETS, MANIFEST, {"Authorization": header})
    assert refusal(reply) == (401, "Unauthorized")


def test_no_credentials_give_health_and_no_objects(cluster):
    assert cluster.request("GET", "/healthz", headers=NO_TOKEN).body == b"ok"
    assert refusal(cluster.request("GET", NODES, headers=NO_TOKEN)) == (403, "Forbidden")
    assert refusal(cluster.request("POST", SETS, MANIFEST, NO_TOKEN)) == (403, "Forbidden")


def with_certificate(cluster, folder):
    tls = cluster.tls()
    tls.load_cert_chain(folder / "tls.crt", folder / "tls.key")
    return {"headers": NO_TOKEN, "tls": tls}


def test_a_certificate_gives_its_role(cluster):
    scheduler = with_certificate(cluster, cluster.folder / "processes/scheduler")
    assert cluster.request("GET", NODES, **scheduler).code == 200
    assert refusal(cluster.request("DELETE", f"{NODES}/node-1", **scheduler)) == (403, "Forbidden")


def test_another_clusters_certificate_is_unauthorized(cluster, new_cluster):
    other = new_cluster("--nodes", "0")
    stranger = with_certificate(cluster, other.folder / "processes/scheduler")
    assert refusal(cluster.request("GET", NODES, **stranger)) == (401, "Unauthorized")


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("size", "code"), [(3 * MIB, 201), (3 * MIB + 1, 413), (32 * MIB, 413)])
def test_a_body_may_have_3_mib(cluster, size, code, chunked):
    body = MANIFEST.ljust(size)
    pieces = (body[at : at + 100_000] for at in range(0, size, 100_000))
    reply = cluster.request("POST", DRY_RUN, pieces if chunked else body)
    assert reply.code == code
    assert code == 201 or refusal(reply) == (413, "RequestEntityTooLarge")


def test_a_head_may_have_1_mib(cluster):
    assert cluster.request("GET", f"{NODES}?x={'a' * MIB}").code == 200
    assert refusal(cluster.request("GET", f"{NODES}?x={'a' * 2 * MIB}"))[0] == 431
    halves = {"X-Padding": "a" * (MIB // 2 + 8192)}
    assert refusal(cluster.request("GET", f"{NODES}?x={'a' * (MIB // 2)}", None, halves))[0] == 431


def test_a_huge_declared_length_is_refused_before_the_body(cluster):
    with begin_post(cluster, {"Content-Length": 1 << 40}) as connection:
        assert refusal(Reply.read(connection.getresponse()))[0] == 413


def test_a_client_that_expects_100_is_asked_for_its_body(cluster):
    headers = {"Content-Length": len(MANIFEST), "Expect": "100-continue"}
    with begin_post(cluster, headers) as connection:
        assert connection.sock.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.send(MANIFEST)
        assert connection.getresponse().status == 201


def test_one_connection_serves_head_and_get(cluster):
    with contextlib.closing(cluster.connect()) as connection:
        sockets, bodies = set(), []
        for method in "HEAD", "GET":
            connection.request(method, "/healthz")
            bodies.append(connection.getresponse().read())
            sockets.add(connection.sock)
    assert bodies == [b"", b"ok"]
    assert len(sockets) == 1


def test_plain_http_is_told_to_use_https(cluster):
    plain = http.client.HTTPConnection(cluster.https_address(), timeout=TIMEOUT_SECONDS)
    with contextlib.closing(plain):
        plain.request("GET", NODES)
        reply = Reply.read(plain.getresponse())
    assert refusal(reply) == (400, "BadRequest")
    assert "https://" in reply.json()["message"]


def test_stalled_uploads_hold_up_no_one(cluster):
    with contextlib.ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(begin_post(cluster, {"Content-Length": 3 * MIB})).send(b"{")
        assert cluster.request("POST", DRY_RUN, MANIFEST.ljust(MIB)).code == 201


def test_silent_connections_make_way_for_a_client(new_cluster):
    cluster = new_cluster("--nodes", "0")
    cluster.run("down")
    subprocess.run(
        ["sh", "-c", "ulimit -n 200 && pinnace up"],
        env=cluster.environment,
        check=True,
        capture_output=True,
    )
    with cluster.watch(f"{SETS}?watch=true") as events, contextlib.ExitStack() as stack:
        for _ in range(400):
            stack.enter_context(plain_socket(cluster))
        assert cluster.request("POST", SETS, MANIFEST).code == 201
        assert name_of(next(events)["object"]) == "web"
        assert name_of(cluster.get("rs", "web")) == "web"


def test_running_out_of_descriptors_is_survived(new_cluster):
    # With no descriptor to spare, UBSan calls a sound vptr invalid. So the `address` preset makes
    # that check fatal only through halt_on_error, which UBSan then cannot read either.
    cluster = new_cluster("--nodes", "0")
    resource.prlimit(cluster.pid("api-server"), resource.RLIMIT_NOFILE, (64, 64))
    with contextlib.ExitStack() as stack:
        for _ in range(80):
            stack.enter_context(plain_socket(cluster))
        assert cluster.request("GET", NODES).code == 200
