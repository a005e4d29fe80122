"""An etcd of the user's that will not do all that the api-server asks."""

import concurrent.futures
import contextlib
import re
import threading

import grpc
import pytest
from harness import Cluster, wait_for
from stores import Etcd, config_map, first_line, map_names

MAPS = "/api/v1/namespaces/default/configmaps"


@pytest.fixture
def certificates(tmp_path):
    """Makes credentials for a member of etcd, whose user is "member", and for an api-server."""
    maker = Cluster(tmp_path / "unused")
    for role, name in [("etcd", "member"), ("api-server", "api-server")]:
        maker.run(
            *("credentials", role, "--authority", tmp_path / "ca", "-o", tmp_path / name),
            *("--name", name, "--host", "127.0.0.1"),
        )
    return tmp_path / "member", tmp_path / "api-server/etcd"


@pytest.fixture
def guarded_etcd(certificates, tmp_path):
    """The user "api-server" may read and write /pinnace/, and do nothing else."""
    with Etcd(tmp_path / "etcd", credentials=certificates[0]) as etcd:
        for user, role in [("root", "root"), ("member", "root"), ("api-server", "cluster")]:
            etcd.run("user", "add", f"{user}:unused")
            etcd.attempt("role", "add", role)
            etcd.run("user", "grant-role", user, role)
        etcd.run("role", "grant-permission", "cluster", "--prefix", "readwrite", "/pinnace/")
        etcd.run("auth", "enable")
        yield etcd


def test_a_user_with_only_the_prefix_has_a_working_cluster(guarded_etcd, certificates, new_cluster):
    cluster = new_cluster("--store", guarded_etcd.url, "--etcd-credentials", certificates[1])
    cluster.apply(config_map("kept"))
    # Whether this etcd lets the user compact or not, the api-server gets as far as asking.
    log = cluster.folder / "logs/api-server.log"
    wait_for(lambda: is_compacted(guarded_etcd) or "root role may compact" in log.read_text())

    guarded_etcd.run("role", "grant-permission", "cluster", "--prefix", "read", "/pinnace/")
    refused = cluster.request("POST", MAPS, config_map("refused")).json()["message"]
    assert "permission denied" in refused and "readwrite" in refused and "quota" not in refused
    assert map_names(cluster) == ["kept"]


@contextlib.contextmanager
def denying_compaction(etcd, lifted):
    """The URL of a proxy that denies compaction until `lifted` is set, as etcd 3.5 does to a user
    who is not root. etcd 3.4 lets anyone compact."""

    def forwarder(method):
        def forward(request, context):
            if method == "Compact" and not lifted.is_set():
                context.abort(grpc.StatusCode.PERMISSION_DENIED, "etcdserver: permission denied")
            return channel.unary_unary(f"/etcdserverpb.KV/{method}")(request)

        return grpc.unary_unary_rpc_method_handler(forward)

    methods = {method: forwarder(method) for method in ["Range", "Txn", "Compact"]}
    handler = grpc.method_handlers_generic_handler("etcdserverpb.KV", methods)
    server = grpc.server(concurrent.futures.ThreadPoolExecutor(4), [handler])
    port = server.add_insecure_port("127.0.0.1:0")
    direct = [("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(etcd.url.removeprefix("etcd://"), direct) as channel:
        server.start()
        try:
            yield f"etcd://127.0.0.1:{port}"
        finally:
            server.stop(None).wait()


def compaction_failures(cluster):
    metrics = cluster.request("GET", "/metrics").body.decode()
    return int(re.search(r"^pinnace_etcd_compaction_failures_total (\d+)", metrics, re.M)[1])


def is_compacted(etcd):
    return b"compacted" in etcd.attempt("get", "--rev=1", "/pinnace/head").stderr


def test_a_failed_compaction_is_logged_counted_and_tried_again(new_cluster, tmp_path):
    lifted = threading.Event()
    with Etcd(tmp_path / "etcd") as etcd, denying_compaction(etcd, lifted) as url:
        cluster = new_cluster("--store", url, "--nodes", "0")
        log = cluster.folder / "logs/api-server.log"
        wait_for(lambda: "only etcd's root role may compact" in log.read_text())
        assert compaction_failures(cluster) > 0
        assert not is_compacted(etcd)
        lifted.set()
        wait_for(lambda: is_compacted(etcd))
        cluster.run("down")


def test_up_says_that_etcd_denies_the_prefix(guarded_etcd, certificates, tmp_path):
    refusal = Cluster(tmp_path / "cluster").refusal(
        *("up", "--grpc-port", "0", "--store", f"{guarded_etcd.url}/other"),
        *("--etcd-credentials", certificates[1]),
    )
    assert re.search("cannot start: .*permission denied.*readwrite", first_line(refusal))


def test_a_full_etcd_is_named_by_a_write_and_by_up(new_cluster, tmp_path):
    with Etcd(tmp_path / "etcd", "--quota-backend-bytes=3000000") as etcd:
        cluster = new_cluster("--store", etcd.url, "--nodes", "0")
        large = config_map("", "x" * 500_000) | {"metadata": {"generateName": "large-"}}
        while (reply := cluster.request("POST", MAPS, large)).code == 201:
            pass
        assert reply.code == 507 and "--quota-backend-bytes" in reply.json()["message"]
        cluster.run("down")
        assert re.search("cannot start: .*etcd is full", first_line(cluster.refusal("up")))
