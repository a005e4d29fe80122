import itertools
import os
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "integration"))

from compose_cluster import ComposeCluster  # noqa: E402

namespaces = (f"test-{number}" for number in itertools.count(1))


@pytest.fixture(scope="session")
def compose_cluster(tmp_path_factory):
    """The one cluster that the tests share. PINNACE_KEEP_CLUSTER=1 leaves it up afterwards."""
    cluster = ComposeCluster(tmp_path_factory.mktemp("compose"))
    try:
        cluster.up()
        yield cluster
    finally:
        print(cluster.compose("logs", "--tail", "20"))
        if os.environ.get("PINNACE_KEEP_CLUSTER"):
            print(
                f"docker compose --project-name {cluster.project}; pinnace --dir {cluster.folder}"
            )
        else:
            cluster.down()


@pytest.fixture
def cluster(compose_cluster):
    """The shared cluster, in a new namespace. A test that breaks a node must repair it."""
    name = next(namespaces)
    compose_cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
    compose_cluster.namespace = name
    yield compose_cluster
    print(compose_cluster.attempt("get", "pods", "-o", "wide").stdout)
    print(compose_cluster.attempt("get", "events").stdout)
    # Node ports are cluster-wide, so they must be free before the next test.
    compose_cluster.kubectl("delete", "services", "--all")
    compose_cluster.kubectl("delete", "namespace", name, "--wait=false")
