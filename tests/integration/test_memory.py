"""What clients abandon, and what components have no use for, does not stay in memory."""

import contextlib
import http.client
import socket
from pathlib import Path

import pytest
from harness import wait_for

MAPS = "/api/v1/namespaces/default/configmaps"
MAP_COUNT = 40
MAP_BYTES = 500_000


@pytest.fixture
def cluster(new_cluster):
    return new_cluster("--nodes", "0")


def write_maps(cluster, version):
    """Makes a new version of 20 MB of ConfigMaps."""
    for number in range(MAP_COUNT):
        body = {"metadata": {"name": f"c{number}"}, "data": {"k": f"{version}" + "x" * MAP_BYTES}}
        method, path = ("PUT", f"{MAPS}/c{number}") if version else ("POST", MAPS)
        assert cluster.request(method, path, body).code < 300


def next_page(cluster, page):
    return cluster.request("GET", f"{MAPS}?limit=1&continue={page['metadata']['continue']}")


def test_abandoned_pages_expire_while_a_list_that_is_read_goes_on(cluster):
    write_maps(cluster, 0)
    read = cluster.request("GET", f"{MAPS}?limit=1").json()
    abandoned = []
    for version in range(1, 4):
        abandoned.append(cluster.request("GET", f"{MAPS}?limit=1").json())
        read = next_page(cluster, read).json()
        write_maps(cluster, version)
        assert read["items"][0]["data"]["k"].startswith("0x")
    gone = next_page(cluster, abandoned[0])
    assert (gone.code, gone.json()["reason"]) == (410, "Expired")
    assert next_page(cluster, read).code == 200


def stalled_list(stack, cluster):
    connection = stack.enter_context(contextlib.closing(cluster.connect()))
    connection.connect()
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
    connection.request("GET", MAPS, headers={"Authorization": f"Bearer {cluster.token()}"})
    return connection.sock, connection.getresponse()


def server_has_closed(client_socket):
    """The server's end of the connection has left the state ESTABLISHED."""
    ports = f":{client_socket.getpeername()[1]:04X} 0100007F:{client_socket.getsockname()[1]:04X}"
    return f"{ports} 01 " not in Path("/proc/net/tcp").read_text()


def test_stalled_lists_that_hold_old_versions_are_cut(cluster):
    with contextlib.ExitStack() as stack:
        lists = []
        for version in range(5):
            write_maps(cluster, version)
            lists.append(stalled_list(stack, cluster))
        oldest_socket, oldest = lists[0]
        wait_for(lambda: server_has_closed(oldest_socket))
        with pytest.raises((http.client.IncompleteRead, OSError)):
            oldest.read()
        _, newest = lists[-1]
        assert len(newest.read()) > MAP_COUNT * MAP_BYTES


def test_the_garbage_collector_keeps_what_it_does_not_cache(cluster):
    def create(name, **metadata):
        body = {
            "metadata": {"name": name, "annotations": {"a": "b"}} | metadata,
            "data": {"k": "v"},
        }
        return cluster.request("POST", f"{MAPS}?fieldManager=me", body).json()

    uid = create("owner")["metadata"]["uid"]
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": uid}
    before = create("dependent", ownerReferences=[owner])
    cluster.request("DELETE", f"{MAPS}/owner?propagationPolicy=Orphan")
    wait_for(lambda: cluster.request("GET", f"{MAPS}/owner").code, 404)

    after = cluster.request("GET", f"{MAPS}/dependent").json()
    assert "ownerReferences" not in after["metadata"]
    assert after["data"] == before["data"]
    for field in "annotations", "managedFields":
        assert after["metadata"][field] == before["metadata"][field]

    tls = cluster.tls()
    credentials = cluster.folder / "processes/controller-manager"
    tls.load_cert_chain(credentials / "tls.crt", credentials / "tls.key")
    shown = cluster.request("GET", f"{MAPS}/dependent", headers={"Authorization": None}, tls=tls)
    assert shown.json()["metadata"]["name"] == "dependent"
    assert "data" not in shown.json()
