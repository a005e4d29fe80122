"""What each release stored opens whole. tests/data/released/README.md says how it was recorded."""

import base64
import contextlib
import gzip
import json
import sqlite3
import tarfile

import pytest
from harness import ROOT, Cluster, name_of, wait_for
from stores import Etcd, config_map, first_line

RELEASES = sorted((ROOT / "tests/data/released").glob("*.*/"))
KINDS = "cm,secret,svc,pdb,pods,rc,deploy,rs,ds,sts,job,pvc,controllerrevisions,sa"
UP = ("up", "--grpc-port", "0", "--https-port", "0", "--timings", "kubernetes")


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture
def cluster(tmp_path):
    """A cluster that has not been started."""
    cluster = Cluster(tmp_path / "cluster")
    yield cluster
    cluster.attempt("down", "--wipe")


@pytest.fixture
def database(release, cluster):
    """Unpacks the release's folder as the cluster's, and returns the database's path."""
    with tarfile.open(release / "folder.tar.gz") as archive:
        for member in archive:
            file = cluster.folder / member.name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(archive.extractfile(member).read())
    return cluster.folder / "data/cluster.db"


def read_json(file):
    return json.loads(gzip.decompress(file.read_bytes()))


def checkpoint(database):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def lasting_parts(items):
    """Controllers may write a status again, but must change nothing else."""
    parts = {}
    for item in items:
        del item["metadata"]["resourceVersion"]
        item["status"] = item.get("status", {}).get("phase")
        parts[item["kind"], name_of(item)] = item
    return parts


def check_whole(cluster, recorded):
    """Compares the objects with `recorded`, just after migration and again after a restart."""
    for _ in range(2):
        listed = cluster.kubectl("get", KINDS, "-n", "kept", "-o", "json", "--show-managed-fields")
        expected = lasting_parts(read_json(recorded)["items"])
        assert lasting_parts(json.loads(listed)["items"]) == expected
        cluster.run("down")
        cluster.run(*UP)


@pytest.mark.parametrize("commits_in_the_log", [True, False])
def test_its_folder_opens_whole(release, cluster, database, commits_in_the_log):
    assert database.with_name("cluster.db-wal").stat().st_size > database.stat().st_size
    if not commits_in_the_log:
        checkpoint(database)
    cluster.run(*UP)
    check_whole(cluster, release / "objects.json.gz")


def test_its_snapshot_is_restored_whole(release, cluster):
    cluster.run(*UP)
    cluster.run("snapshot", "restore", release / "cluster.snapshot")
    check_whole(cluster, release / "objects.json.gz")


def test_its_keys_in_etcd_open_whole(release, cluster, tmp_path):
    keys = read_json(release / "etcd-keys.json.gz")
    with Etcd(tmp_path / "etcd") as etcd:
        etcd.set_keys({key: base64.b64decode(value) for key, value in keys.items()})
        cluster.run(*UP, "--store", etcd.url)
        check_whole(cluster, release / "etcd-objects.json.gz")
        cluster.run("down")


@pytest.mark.parametrize("lost", ["cluster.db", "cluster.db-wal", "cluster.db*"])
def test_its_folder_is_refused_without_its_database(cluster, database, lost):
    for file in database.parent.glob(lost):
        file.unlink()
    for _ in range(2):
        assert "missing or empty" in first_line(cluster.refusal(*UP))


def test_damage_to_its_database_is_not_migrated(cluster, database):
    checkpoint(database)
    with contextlib.closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE objects SET bytes = substr(bytes, 1, 99) WHERE name = 'bare'")
    assert "pods kept/bare is damaged" in first_line(cluster.refusal(*UP))


@pytest.mark.parametrize("place", [0, 0.5], ids=["header", "middle"])
def test_damage_to_its_log_is_not_migrated(cluster, database, place):
    log = database.with_name("cluster.db-wal")
    damaged = bytearray(log.read_bytes())
    damaged[int(len(damaged) * place)] ^= 1
    log.write_bytes(damaged)
    for _ in range(2):
        assert "cluster.db-wal, is damaged" in first_line(cluster.refusal(*UP))
    assert log.read_bytes() == damaged


def test_its_log_opens_with_a_torn_tail(cluster, database):
    log = database.with_name("cluster.db-wal")
    log.write_bytes(log.read_bytes()[:-4096] + b"\xff" * 4096)
    cluster.run(*UP)
    assert name_of(cluster.get("pod", "bare", "-n", "kept")) == "bare"


def test_its_database_shrinks(cluster, database):
    cluster.run(*UP)
    for number in range(20):
        cluster.apply(config_map(f"large-{number}", "x" * 900_000))
    assert database.stat().st_size > 8_000_000
    cluster.kubectl("delete", "configmaps", "--all")
    wait_for(lambda: database.stat().st_size < 4_000_000)


def test_a_wipe_removes_all_of_its_folder(cluster, database):
    cluster.run("down", "--wipe")
    assert not cluster.folder.exists()
