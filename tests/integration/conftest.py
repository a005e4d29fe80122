import pytest
from harness import Cluster


@pytest.fixture
def new_cluster(tmp_path):
    """Starts clusters with the given flags, and wipes them when the test ends."""
    clusters = []

    def start(*flags):
        clusters.append(Cluster(tmp_path / f"cluster-{len(clusters)}"))
        clusters[-1].run("up", "--grpc-port", "0", *flags)
        return clusters[-1]

    yield start
    for each in clusters:
        each.attempt("down", "--wipe")


@pytest.fixture
def cluster(new_cluster):
    return new_cluster()
