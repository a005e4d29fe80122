"""A full disk serves only reads and deletions, loses nothing, and needs no help afterwards."""

import contextlib
import datetime
import os
import re
import resource
import shutil
import subprocess

import pytest
from harness import PINNACE, Cluster, is_ready, name_of, replica_set, wait_for
from stores import config_map, first_line, map_names

MAPS = "/api/v1/namespaces/default/configmaps"
GRACE_SECONDS = 2
TIMINGS = ("--node-grace", f"{GRACE_SECONDS}s", "--eviction-delay", "0s")


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode != 0:
        pytest.skip("this user may not mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture
def cluster_on_small_disk(small_disk, new_cluster):
    """A cluster whose data folder, and nothing else, is on the small disk."""
    cluster = new_cluster(*TIMINGS)
    cluster.run("down")
    data = cluster.folder / "data"
    shutil.copytree(data, small_disk, dirs_exist_ok=True)
    shutil.rmtree(data)
    data.symlink_to(small_disk)
    cluster.run("up")
    return cluster


@contextlib.contextmanager
def filled(disk):
    """Fills the disk, and yields a function that fills it again."""
    filler = disk / "filler"

    def fill():
        with contextlib.suppress(OSError), filler.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))

    fill()
    yield fill
    filler.unlink()


@contextlib.contextmanager
def file_size_limit(cluster):
    pid = cluster.pid("api-server")
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    yield
    resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)


def create_map(cluster, name, size=1):
    return cluster.request("POST", MAPS, {"metadata": {"name": name}, "data": {"a": "x" * size}})


def write_until_refused(cluster, prefix="map"):
    """The names of the ConfigMaps that were accepted."""
    names = []
    for size in 500_000, 20_000, 1:
        while (reply := create_map(cluster, f"{prefix}-{len(names)}", size)).code == 201:
            names.append(name_of(reply.json()))
        assert reply.code == 507, reply.body
        assert "free some space" in reply.json()["message"]
    return names


def seconds_since_a_heartbeat(cluster):
    leases = cluster.get("leases", "-n", "kube-node-lease")
    last = max(datetime.datetime.fromisoformat(each["spec"]["renewTime"]) for each in leases)
    return (datetime.datetime.now(datetime.UTC) - last).total_seconds()


def check_outage(cluster, outage):
    cluster.apply(replica_set("web", 6))
    wait_for(lambda: len(cluster.running_on("web")), 6)
    pods = sorted(map(name_of, cluster.pods("web")))

    with cluster.watch(f"{MAPS}?watch=true&fieldSelector=metadata.name=after") as events:
        with outage:
            accepted = write_until_refused(cluster)
            wait_for(lambda: seconds_since_a_heartbeat(cluster) > 2 * GRACE_SECONDS)
            assert "free some space" in cluster.refusal("scale", "rs", "web", "--replicas", "1")
            assert sorted(map(name_of, cluster.get("configmaps"))) == sorted(accepted)
        assert create_map(cluster, "after").code == 201
        assert next(events)["type"] == "ADDED"

    wait_for(lambda: seconds_since_a_heartbeat(cluster) < GRACE_SECONDS)
    cluster.apply(replica_set("late", 3))
    wait_for(lambda: len(cluster.running_on("late")), 3)
    wait_for(lambda: all(map(is_ready, cluster.pods("web"))))
    assert sorted(map(name_of, cluster.pods("web"))) == pods


def test_a_full_disk_evicts_nothing(cluster_on_small_disk, small_disk):
    check_outage(cluster_on_small_disk, filled(small_disk))


def test_a_limit_on_file_size_is_a_full_disk(new_cluster):
    cluster = new_cluster(*TIMINGS)
    check_outage(cluster, file_size_limit(cluster))


@pytest.mark.parametrize("crash", [True, False])
def test_up_names_a_full_disk_and_leaves_a_cluster_that_deletes(
    cluster_on_small_disk, small_disk, crash
):
    cluster = cluster_on_small_disk
    assert create_map(cluster, "before").code == 201
    if not crash:
        cluster.run("down")
    with filled(small_disk):
        accepted = ["before"]
        if crash:
            accepted += write_until_refused(cluster)
            cluster.kill("api-server")
            # The log's space may be all that is left, and is given back at the start.
            cluster.attempt("up")
            accepted += write_until_refused(cluster, "more")
        assert re.search("the disk .* is full", first_line(cluster.refusal("up")))
        assert map_names(cluster) == sorted(accepted)
        assert cluster.request("DELETE", f"{MAPS}/before").code == 200
    cluster.run("up")
    assert create_map(cluster, "after").code == 201


def test_up_names_a_limit_on_file_size(cluster):
    cluster.run("down")
    refused = cluster.execute("bash", "-c", 'ulimit -f 8 && "$0" up', PINNACE)
    assert re.search("the disk .* is full", first_line(refused.stderr))


def test_a_new_cluster_names_a_full_disk(small_disk):
    cluster = Cluster(small_disk / "cluster")
    with filled(small_disk):
        refusal = cluster.refusal("up", "--grpc-port", "0")
    assert re.search("the disk .* is full", first_line(refusal))
    cluster.run("up", "--grpc-port", "0")
    cluster.run("down", "--wipe")


@pytest.mark.parametrize("restart", [False, True])
def test_pods_and_namespaces_are_deleted_on_a_full_disk(small_disk, request, restart):
    """The cluster's whole folder is on the small disk, which is refilled before each deletion."""
    cluster = Cluster(small_disk / "cluster")
    request.addfinalizer(lambda: cluster.run("down", "--wipe"))
    cluster.run("up", "--grpc-port", "0", "--timings", "kubernetes")
    cluster.kubectl("create", "namespace", "doomed")
    cluster.apply(config_map("large", "x" * 900_000, namespace="doomed"))
    cluster.kubectl("create", "job", "job", "--image=app:1", "-n", "doomed")
    cluster.kubectl(
        "create", "deployment", "app", "--image=app:1", "--replicas=100", "-n", "doomed"
    )
    cluster.apply(replica_set("web", 3))
    cluster.apply(replica_set("orphans", 3))
    wait_for(lambda: sum(map(is_ready, cluster.get("pods", "-A", "-l", "app"))), 106)

    with filled(small_disk) as fill_again:
        write_until_refused(cluster)
        if restart:
            cluster.run("down")
            fill_again()
            assert re.search("the disk .* is full", first_line(cluster.refusal("up")))
        for words in [
            ("pod", name_of(cluster.pods("web")[0])),
            ("rs", "web", "--cascade=foreground"),
            ("rs", "orphans", "--cascade=orphan"),
            ("namespace", "doomed"),
        ]:
            fill_again()
            cluster.kubectl("delete", *words)
        assert len(cluster.get("pods", "-A")) == 3


def test_starts_on_a_disk_that_refills_leave_room_to_delete(small_disk, request):
    cluster = Cluster(small_disk / "cluster")
    request.addfinalizer(lambda: cluster.run("down", "--wipe"))
    cluster.run("up", "--grpc-port", "0", "--nodes", "0")
    cluster.apply(config_map("doomed"))
    with filled(small_disk) as fill_again:
        for _ in range(6):
            cluster.run("down")
            fill_again()
            assert re.search("the disk .* is full", first_line(cluster.refusal("up")))
        assert (cluster.folder / "data/cluster.reserve").stat().st_size >= 256 << 10

        filler = small_disk / "filler"
        os.truncate(filler, filler.stat().st_size - (128 << 10))
        cluster.attempt("up")
        fill_again()
        assert cluster.request("DELETE", f"{MAPS}/doomed").code == 200


def test_deleting_objects_makes_room_for_others(cluster_on_small_disk):
    cluster = cluster_on_small_disk
    accepted = write_until_refused(cluster)
    cluster.kubectl("delete", "configmaps", *accepted[:8])
    assert create_map(cluster, "after", 500_000).code == 201
    wait_for(lambda: seconds_since_a_heartbeat(cluster) < GRACE_SECONDS)


def test_the_data_folder_shrinks_after_large_deletions(new_cluster):
    cluster = new_cluster("--nodes", "0")
    for number in range(40):
        assert create_map(cluster, f"map-{number}", 900_000).code == 201

    def megabytes():
        return sum(file.stat().st_size for file in (cluster.folder / "data").iterdir()) / 1e6

    assert megabytes() > 36
    cluster.run("delete", "configmaps", "--all")
    wait_for(lambda: megabytes() < 8)
