"""An image from a registry such as users have: over TLS, and behind a login."""

import json
import urllib.request

import pytest
from compose_cluster import NODES, WEB, ComposeCluster, docker, pod, runtime_image, wait_for
from harness import ROOT, is_ready, name_of
from pod_facts import secret, waiting_message
from private_registry import HOST, PASSWORD, USER, PrivateRegistry


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    work = tmp_path_factory.mktemp("registry")
    registry = PrivateRegistry(work / "registry")
    cluster = ComposeCluster(work, services=registry.services())
    try:
        cluster.up()
        cluster.image = registry.push_web_image(cluster, {"edition": "pulled"})
        auths = {HOST: {"username": USER, "password": PASSWORD}}
        login = {".dockerconfigjson": json.dumps({"auths": auths})}
        cluster.apply(secret("login", type="kubernetes.io/dockerconfigjson", stringData=login))
        yield cluster
    finally:
        print(cluster.compose("logs", "--tail", "20"), cluster.attempt("get", "events").stdout)
        cluster.down()


def fetch(cluster, page):
    try:
        url = f"http://127.0.0.1:{cluster.host_port(30080)}/{page}"
        with urllib.request.urlopen(url, timeout=5) as response:
            return response.read().decode().strip()
    except OSError:
        return None


def all_serve(cluster):
    ready = {name_of(each) for each in cluster.pods("web") if is_ready(each)}
    return len(ready) == 3 and {fetch(cluster, "") for _ in range(40)} == ready


def test_the_image_has_the_public_roots():
    bundle = "/etc/ssl/certs/ca-certificates.crt"
    script = f"openssl crl2pkcs7 -nocrl -certfile {bundle} | openssl pkcs7 -print_certs -noout"
    roots = docker("run", "--rm", "--network=none", runtime_image(), "sh", "-c", script)
    for name in ("ISRG Root X1", "Amazon Root CA 1", "DigiCert Global Root G2", "GTS Root R1"):
        assert f"CN = {name}" in roots


def test_a_pull_without_the_login_is_refused(shop):
    shop.apply(pod("anonymous", image=shop.image, imagePullPolicy="Always"))
    assert "401 Unauthorized" in waiting_message(shop, "anonymous", "ImagePullBackOff")
    shop.run("delete", "pod", "anonymous")


def test_a_replica_set_of_a_pulled_image_serves_and_outlives_a_node(shop):
    manifests = (ROOT / "examples/compose/web.yaml").read_text()
    manifests = manifests.replace(WEB, shop.image).replace(
        "      containers:", "      imagePullSecrets: [{name: login}]\n      containers:"
    )
    shop.run("apply", "-f", "-", stdin=manifests)
    wait_for(lambda: shop.running_on("web"), NODES)
    wait_for(lambda: all_serve(shop))
    assert fetch(shop, "edition") == "pulled"
    assert f'Successfully pulled image "{shop.image}"' in shop.run("get", "events")

    shop.compose("kill", "node-1")
    wait_for(lambda: "node-1" not in shop.running_on("web") and all_serve(shop))
    assert fetch(shop, "edition") == "pulled"
