"""Pinnace deletes from a cluster's folder all that it wrote there, and nothing else."""

import pytest
from stores import config_map, map_names

USER_FILES = [
    "notes.txt",
    "mine.pid",
    "token.backup",
    "data/backup.snapshot",
    "data/cluster.db.backup",
    "data/etcd-1/notes.txt",
    "data/inputs/a.csv",
    "locks/mine",
    "logs/mine.log",
    "logs/api-server.log.1",
    "metrics/mine.json",
    "processes/mine/tls.crt",
    "processes/api-server/notes.txt",
    "processes/node-2/notes.txt",
]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("flags", [(), ("--ha",)], ids=["sqlite", "ha"])
def test_a_wipe_keeps_the_users_files_and_a_new_cluster_starts_among_them(new_cluster, flags):
    cluster = new_cluster("--metrics", "on", *flags)
    cluster.apply(config_map("old"))
    for name in USER_FILES:
        file = cluster.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")

    cluster.run("node", "remove", "node-2")
    left_of_node = [name for name in files_in(cluster.folder) if "node-2" in name]
    assert left_of_node == ["processes/node-2/notes.txt"]
    cluster.kill("api-server")
    cluster.run("down", "--wipe")
    assert files_in(cluster.folder) == sorted(USER_FILES)

    cluster.run("up", "--grpc-port", "0", *flags)
    assert map_names(cluster) == []


@pytest.mark.parametrize("flags", [(), ("--ha",)], ids=["sqlite", "ha"])
def test_a_wipe_leaves_nothing_even_with_damaged_settings(new_cluster, flags):
    cluster = new_cluster("--metrics", "on", *flags)
    (cluster.folder / "pinnace.json").write_text("{")
    cluster.run("down", "--wipe")
    assert not cluster.folder.exists()


def test_a_wipe_follows_a_link_to_the_data_and_keeps_the_link(cluster, tmp_path):
    cluster.run("down")
    data, elsewhere = cluster.folder / "data", tmp_path / "elsewhere"
    data.rename(elsewhere)
    data.symlink_to(elsewhere)
    (elsewhere / "mine").write_text("mine")
    cluster.run("down", "--wipe")
    assert list(cluster.folder.iterdir()) == [data]
    assert files_in(elsewhere) == ["mine"]
