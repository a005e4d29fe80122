"""A full disk refuses writes, serves reads, loses nothing, and needs no help afterwards."""

import contextlib
import datetime
import resource
import shutil
import subprocess

import pytest
from harness import PINNACE, is_ready, name_of, replica_set, wait_for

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
    """Its database alone is on that disk."""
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
    filler = disk / "filler"
    with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(1 << 20))
    yield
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


def write_until_refused(cluster):
    """The names of the ConfigMaps that were accepted."""
    names = []
    for size in 500_000, 20_000, 1:
        while (reply := create_map(cluster, f"map-{len(names)}", size)).code == 201:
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
def test_the_api_server_starts_on_a_full_disk(cluster_on_small_disk, small_disk, crash):
    cluster = cluster_on_small_disk
    assert create_map(cluster, "before").code == 201
    if not crash:
        cluster.run("down")
    with contextlib.ExitStack() as processes:
        with filled(small_disk):
            accepted = ["before"]
            if crash:
                accepted += write_until_refused(cluster)
                cluster.kill("api-server")
            # It does not end while agents cannot report.
            up = processes.enter_context(cluster.stream(PINNACE, "up"))
            wait_for(lambda: cluster.attempt("get", "nodes").returncode, 0)
            assert sorted(map(name_of, cluster.get("configmaps"))) == sorted(accepted)
        assert "kubeconfig" in up.read()
    assert create_map(cluster, "after").code == 201
