"""A store that is lost, old or damaged is refused, and the advice of the refusal works."""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import sqlite3
import subprocess

import pytest
from harness import PINNACE, Cluster, name_of, wait_for
from stores import TOOLS, Etcd, config_map, first_line, map_names


@pytest.fixture
def cluster(new_cluster):
    cluster = new_cluster("--nodes", "1")
    cluster.apply(config_map("kept", "right-value"))
    return cluster


@pytest.fixture
def database(cluster):
    return cluster.folder / "data/cluster.db"


def log_of(database):
    return database.with_name("cluster.db-wal")


def follow_advice(cluster, advice, flag):
    """Runs the command in the advice that has this flag."""
    [command] = [line for line in advice.splitlines() if line.endswith(flag)]
    return cluster.run(*shlex.split(command)[1:])


@pytest.mark.parametrize("crashed", [False, True])
def test_after_down_the_database_alone_is_the_cluster(cluster, database, tmp_path, crashed):
    if crashed:
        cluster.kill("api-server")
    cluster.run("down")
    assert not log_of(database).exists()

    copy = Cluster(tmp_path / "copy")
    (copy.folder / "data").mkdir(parents=True)
    shutil.copy(database, copy.folder / "data")
    try:
        copy.run("up", "--grpc-port", "0", "--nodes", "1")
        assert map_names(copy) == ["kept"]
    finally:
        copy.run("down", "--wipe")


def test_sigterm_leaves_no_log(cluster, database):
    os.kill(cluster.pid("api-server"), signal.SIGTERM)
    wait_for(log_of(database).exists, False)
    with contextlib.closing(sqlite3.connect(database)) as connection:
        assert ("kept",) in connection.execute("SELECT name FROM objects").fetchall()


@pytest.mark.parametrize(
    "lose",
    [
        pytest.param(lambda file: file.write_bytes(b""), id="emptied"),
        pytest.param(lambda file: file.unlink(), id="deleted"),
        pytest.param(lambda file: shutil.rmtree(file.parent), id="with its folder"),
    ],
)
def test_a_lost_database_is_refused_until_it_is_restored(cluster, database, tmp_path, lose):
    saved = cluster.get("configmap", "kept")
    cluster.run("snapshot", "save", tmp_path / "backup")
    cluster.run("down")
    lose(database)
    for _ in range(2):
        refusal = cluster.refusal("up")
        assert f"{database} is missing or empty" in first_line(refusal)

    assert "Started afresh" in follow_advice(cluster, refusal, "--start-afresh")
    assert map_names(cluster) == []
    cluster.run("snapshot", "restore", tmp_path / "backup")
    cluster.kill("api-server")
    cluster.run("up")
    assert cluster.get("configmap", "kept") == saved

    cluster.run("down")
    lose(database)
    assert "missing or empty" in cluster.refusal("up"), "the consent counted twice"


def test_a_database_that_is_put_back_in_time_is_served(cluster, database, tmp_path):
    cluster.run("down")
    database.rename(tmp_path / "misplaced")
    cluster.refusal("up")
    (tmp_path / "misplaced").rename(database)
    assert "The store is sound" in cluster.run("up", "--start-afresh")
    assert map_names(cluster) == ["kept"]


def test_an_older_copy_is_refused_until_it_is_accepted(cluster, database, tmp_path):
    cluster.run("down")
    shutil.copytree(database.parent, tmp_path / "older")
    cluster.run("up")
    cluster.apply(config_map("later"))
    last_revision = int(cluster.get("configmap", "later")["metadata"]["resourceVersion"])
    cluster.run("down")
    shutil.copytree(tmp_path / "older", database.parent, dirs_exist_ok=True)

    refusal = cluster.refusal("up")
    assert "gone back in time" in first_line(refusal)
    follow_advice(cluster, refusal, "--accept-store")
    assert map_names(cluster) == ["kept"]
    resumed = cluster.request(
        "GET", f"/api/v1/configmaps?watch=true&resourceVersion={last_revision}"
    )
    assert resumed.json()["object"]["code"] == 410


def flip_a_bit(file):
    damaged = bytearray(file.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    file.write_bytes(damaged)


@pytest.mark.parametrize("harm", [flip_a_bit, os.unlink])
def test_a_log_that_is_harmed_after_a_crash_is_noticed(cluster, database, harm):
    cluster.kill("api-server")
    harm(log_of(database))
    before = database.read_bytes()
    fault = first_line(cluster.refusal("up"))
    assert re.search("gone back in time|missing or empty|-wal, is damaged", fault)
    assert database.read_bytes() == before


def test_a_damaged_object_is_named_and_never_served(cluster, database):
    cluster.apply(config_map("sound"))
    cluster.run("down")
    damaged = database.read_bytes().replace(b"right-value", b"sight-value")
    database.write_bytes(damaged)

    refusal = cluster.refusal("up")
    assert "configmaps default/kept is damaged" in first_line(refusal)
    follow_advice(cluster, refusal, "--accept-store")
    assert map_names(cluster) == ["sound"]
    assert database.with_name("cluster.db.refused-1").read_bytes() == damaged
    cluster.run("down", "--wipe")
    assert not cluster.folder.exists()


def damage_objects(database, *conditions):
    with contextlib.closing(sqlite3.connect(database)) as connection, connection:
        for condition in conditions:
            assert connection.execute(f"UPDATE objects SET checksum = 0 WHERE {condition}").rowcount


def test_accepting_a_store_deletes_nothing_that_a_lost_object_held(cluster, database):
    cluster.kubectl("create", "namespace", "shop")

    def owned_map(name, *owners):
        made = config_map(name, namespace="shop")
        made["metadata"]["ownerReferences"] = [
            {"apiVersion": "v1", "kind": "ConfigMap", "name": name_of(owner)}
            | {"uid": owner["metadata"]["uid"]}
            for owner in owners
        ]
        reply = cluster.request("POST", "/api/v1/namespaces/shop/configmaps", made)
        assert reply.code == 201, reply.body
        return reply.json()

    def maps():
        return {name_of(each): each for each in cluster.get("configmaps", "-n", "shop")}

    lost, sound = owned_map("lost"), owned_map("sound")
    owned_map("of-lost", lost)
    owned_map("of-both", lost, sound)
    cluster.kubectl("run", "bare", "--image=app:1", "-n", "shop")
    wait_for(lambda: cluster.get("pod", "bare", "-n", "shop")["status"]["phase"], "Running")
    cluster.run("down")
    damage_objects(database, "name = 'lost'", "name = 'shop'", "kind = 'nodes'")

    cluster.run("up", "--accept-store")
    assert "ownerReferences" not in maps()["of-lost"]["metadata"]
    assert [each["name"] for each in maps()["of-both"]["metadata"]["ownerReferences"]] == ["sound"]
    # This needs the Namespace, and shows that the garbage collector has been at work.
    owned_map("garbage", lost)
    wait_for(lambda: sorted(maps()), ["of-both", "of-lost", "sound"])
    assert cluster.get("pod", "bare", "-n", "shop")["status"]["phase"] == "Running"


@pytest.mark.parametrize("then", ["write", "stop"])
@pytest.mark.parametrize(
    "lose",
    [
        pytest.param(lambda file: shutil.rmtree(file.parent), id="folder deleted"),
        pytest.param(lambda file: file.write_bytes(b""), id="emptied"),
        pytest.param(lambda file: log_of(file).unlink(), id="log deleted"),
        pytest.param(lambda file: log_of(file).write_bytes(b""), id="log emptied"),
    ],
)
def test_a_database_that_is_lost_while_in_use_is_written_anew(new_cluster, lose, then):
    cluster = new_cluster("--nodes", "0")
    cluster.apply(config_map("kept"))
    lose(cluster.folder / "data/cluster.db")
    if then == "write":
        cluster.apply(config_map("later"))
        cluster.kill("api-server")
    cluster.run("down")
    cluster.run("up")
    assert map_names(cluster) == (["kept", "later"] if then == "write" else ["kept"])


def test_memory_is_served_while_a_lost_database_cannot_be_written(new_cluster, tmp_path):
    cluster = new_cluster("--nodes", "0")
    cluster.apply(config_map("kept"))
    data = cluster.folder / "data"
    (data / "cluster.db.new/in-the-way").mkdir(parents=True)
    (data / "cluster.db").unlink()
    assert "snapshot save" in cluster.refusal("delete", "configmap", "kept")
    cluster.run("snapshot", "save", tmp_path / "backup")
    assert "cannot be written anew" in cluster.refusal("snapshot", "restore", tmp_path / "backup")
    assert map_names(cluster) == ["kept"]

    shutil.rmtree(data / "cluster.db.new")
    cluster.run("snapshot", "restore", tmp_path / "backup")
    cluster.kill("api-server")
    cluster.run("up")
    assert map_names(cluster) == ["kept"]


def test_damage_that_a_commit_meets_is_mended_from_memory(new_cluster):
    cluster = new_cluster("--nodes", "0")
    # These ConfigMaps are more than SQLite's cache holds.
    names = [f"map-{number:03}" for number in range(600)]
    manifests = [json.dumps(config_map(name, "x" * 7000)) for name in names]
    cluster.run("apply", "-f", "-", stdin="\n---\n".join(manifests))
    cluster.run("down")
    cluster.run("up")
    with (cluster.folder / "data/cluster.db").open("r+b") as file:
        file.seek(file.read().index(names[100].encode()) - 50_000)
        file.write(bytes(100_000))
    cluster.run("delete", "configmap", names.pop(100))
    assert "was damaged" in (cluster.folder / "logs/api-server.log").read_text()
    cluster.kill("api-server")
    cluster.run("up")
    assert map_names(cluster) == names


def test_a_damaged_mark_is_warned_of_and_still_guards(cluster, database):
    mark = cluster.folder / "processes/api-server/sqlite.mark"
    cluster.run("down")
    mark.write_text("")
    started = cluster.attempt("up")
    assert started.returncode == 0
    assert f"{mark} is empty or damaged" in started.stderr

    cluster.run("down")
    mark.write_text("")
    database.unlink()
    refused = cluster.execute(
        PINNACE.with_name("pinnace-api-server"),
        *("--credentials", mark.parent, "--data", database.parent, "--grpc-listen", "127.0.0.1:0"),
    )
    assert "is missing or empty, but it has held a cluster" in refused.stderr


def test_another_clusters_database_is_refused_until_it_is_accepted(new_cluster):
    ours = new_cluster("--nodes", "0")
    ours.run("down")
    theirs = new_cluster("--nodes", "20")
    theirs.apply(config_map("theirs"))
    theirs.run("down")
    shutil.copy(theirs.folder / "data/cluster.db", ours.folder / "data")
    refusal = ours.refusal("up")
    assert "holds another cluster" in first_line(refusal)
    follow_advice(ours, refusal, "--accept-store")
    assert map_names(ours) == ["theirs"]


def test_a_restore_that_the_mark_missed_is_served(cluster, tmp_path):
    mark = cluster.folder / "processes/api-server/sqlite.mark"
    cluster.run("snapshot", "save", tmp_path / "backup")
    before = mark.read_bytes()
    cluster.run("snapshot", "restore", tmp_path / "backup")
    cluster.kill("api-server")
    mark.write_bytes(before)
    cluster.run("up")
    assert map_names(cluster) == ["kept"]


@pytest.mark.parametrize(
    "flags", [["--ha"], ["--store", "etcd://127.0.0.1:1"]], ids=["ha", "store"]
)
def test_a_cluster_on_etcd_does_not_ignore_a_database(cluster, database, tmp_path, flags):
    cluster.run("down")
    copy = Cluster(tmp_path / "copy")
    (copy.folder / "data").mkdir(parents=True)
    shutil.copy(database, copy.folder / "data")
    refusal = copy.refusal("up", "--grpc-port", "0", *flags)
    assert "would ignore" in first_line(refusal)
    assert "snapshot restore" in refusal


def test_the_steps_to_replace_a_lost_member_of_etcd_work(new_cluster):
    cluster = new_cluster("--ha", "--nodes", "0")
    cluster.apply(config_map("kept"))
    cluster.run("down")
    shutil.rmtree(cluster.folder / "data/etcd-1")
    refusal = cluster.refusal("up")
    assert "etcd-1 has lost its data" in first_line(refusal)

    steps = [line for line in refusal.splitlines() if line.startswith("  ")]
    exports = [step for step in steps if step.startswith("  export")]
    shell = TOOLS | {
        "PATH": f"{PINNACE.parent}:{TOOLS['PATH']}",
        "PINNACE_DIR": str(cluster.folder),
    }
    for step in steps[len(exports) :]:
        script = ["bash", "-c", "\n".join([*exports, step])]
        wait_for(lambda script=script: subprocess.run(script, env=shell).returncode == 0)
    cluster.run("down")
    cluster.run("up")
    cluster.kill("etcd-2")  # The quorum now needs the new member.
    wait_for(lambda: cluster.attempt("delete", "configmap", "kept").returncode == 0)


def test_an_api_server_that_is_run_by_hand_gives_advice_that_works(cluster, database, tmp_path):
    """Compose and systemd also run the api-server directly."""
    cluster.run("down")
    shutil.rmtree(database.parent)
    announcement = tmp_path / "serving.json"
    server = [
        PINNACE.with_name("pinnace-api-server"),
        *("--credentials", cluster.folder / "processes/api-server", "--data", database.parent),
        *("--grpc-listen", "127.0.0.1:0", "--announce", announcement),
    ]
    refused = cluster.execute(*server)
    assert refused.returncode == 1
    subprocess.run(re.search(r"^  (touch .*)", refused.stderr, re.M)[1].split(), check=True)
    with cluster.stream(*server):
        wait_for(announcement.exists)


def test_compose_init_marks_the_store_of_a_cluster_that_has_run(tmp_path):
    def init(*flags):
        Cluster(tmp_path / "client").run(
            *("compose-init", "--authority", tmp_path / "authority"),
            *("--credentials", tmp_path, "--address", "127.0.0.1:1"),
            *("--https-address", "127.0.0.1:2", *flags),
        )
        return {mark.name: int(mark.read_text().split()[2]) for mark in folder.glob("*.mark")}

    folder = tmp_path / "api-server"
    assert init() == {"sqlite.mark": 0}
    assert init() == {"sqlite.mark": 0}
    (folder / "sqlite.mark").unlink()  # Release 0.1.0 had none.
    assert init() == {"sqlite.mark": 1}
    assert init("--ha") == {"sqlite.mark": 1, "etcd.mark": 0}


def test_a_first_start_that_failed_has_lost_nothing(tmp_path):
    cluster = Cluster(tmp_path / "cluster")
    cluster.folder.mkdir()
    (cluster.folder / "data").write_text("This is in the way of the data folder.")
    refusal = cluster.refusal("up", "--grpc-port", "0", "--nodes", "0")
    assert "cannot make the data folder" in first_line(refusal)
    (cluster.folder / "data").unlink()
    cluster.run("up")
    cluster.run("down", "--wipe")


def test_the_wiped_etcd_of_ha_is_refused_until_it_is_restored(new_cluster, tmp_path):
    cluster = new_cluster("--ha", "--nodes", "1")
    cluster.apply(config_map("kept"))
    cluster.run("snapshot", "save", tmp_path / "backup")
    cluster.run("down")
    shutil.rmtree(cluster.folder / "data")
    refusal = cluster.refusal("up")
    assert "in etcd is missing or empty" in first_line(refusal)
    follow_advice(cluster, refusal, "--start-afresh")
    cluster.run("snapshot", "restore", tmp_path / "backup")
    cluster.run("down")
    cluster.run("up")
    assert map_names(cluster) == ["kept"]


def test_the_users_etcd_is_refused_when_it_is_older_or_wiped(new_cluster, tmp_path):
    with Etcd(tmp_path / "etcd") as etcd:
        cluster = new_cluster("--store", etcd.url, "--nodes", "0")
        cluster.apply(config_map("kept"))
        cluster.run("down")
        older = etcd.keys()
        cluster.run("up")
        cluster.apply(config_map("later"))
        cluster.run("down")
        etcd.set_keys(older)
        refusal = cluster.refusal("up")
        assert "gone back in time" in first_line(refusal)
        follow_advice(cluster, refusal, "--accept-store")
        assert map_names(cluster) == ["kept"]

        etcd.set_keys({})  # This time, under a running api-server.
        log = cluster.folder / "logs/api-server.log"
        wait_for(lambda: "error: the store under /pinnace in etcd is missing" in log.read_text())
        cluster.run("down")
