import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from pinnace_client import Client


@pytest.fixture
def pinnace(tmp_path: Path) -> Iterator[Client]:
    """A cluster of the test's own, on free ports. For kubectl, see folder / "kubeconfig"."""
    folder = tmp_path / "pinnace"
    command = ["pinnace", "--dir", str(folder)]
    timings = ["--node-grace", "2s", "--eviction-delay", "0s"]
    subprocess.run([*command, "up", "--grpc-port", "0", *timings], check=True)
    try:
        client = Client(folder)
        with client.channel:
            yield client
    finally:
        subprocess.run([*command, "down"], check=True)
