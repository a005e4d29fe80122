"""examples/operator, run as its README says."""

import subprocess
import sys

import pytest
from harness import ROOT, TIMEOUT_SECONDS, wait_for
from objects import deployment

from pinnace import Invalid

EXAMPLE = ROOT / "examples/operator"

pytestmark = pytest.mark.pinnace(nodes=1)


@pytest.fixture
def operator(pinnace):
    pinnace.apply(EXAMPLE / "definition.yaml")
    command = [sys.executable, EXAMPLE / "webapp_operator.py", pinnace.folder]
    with subprocess.Popen(command) as process:
        yield process
        process.kill()


def wait_until_ready(cluster):
    [app] = cluster.wait_for_condition("webapp", "shop", condition="Ready")
    assert app["status"]["observedGeneration"] == app["metadata"]["generation"]
    return app


@pytest.mark.pinnace(durable=True)
def test_an_app_is_kept_from_its_creation_to_its_deletion(pinnace, operator):
    pinnace.apply(EXAMPLE / "shop.yaml")
    assert wait_until_ready(pinnace)["status"]["replicas"] == 3
    assert pinnace.get("pdb", "shop")["spec"]["minAvailable"] == 2
    with pytest.raises(Invalid, match="must be less than replicas"):
        pinnace.scale("webapp", "shop", 2)

    pinnace.delete("pdb", "shop")
    pinnace.scale("deployment", "shop", 1)
    wait_for(lambda: len(pinnace.list("pdb")), 1)
    wait_for(lambda: pinnace.get("deployment", "shop")["spec"]["replicas"], 3)

    pinnace.run("down")
    pinnace.run("up")
    pinnace.scale("webapp", "shop", 5)
    assert wait_until_ready(pinnace)["status"]["replicas"] == 5

    pinnace.delete("webapp", "shop")
    for kind in ["deployments", "pdb", "pods"]:
        pinnace.wait_for_deletion(kind)
    pinnace.delete("crd", "webapps.example.com")
    assert operator.wait(TIMEOUT_SECONDS) == 1


def test_an_object_that_is_not_the_apps_is_left_alone(pinnace, operator):
    pinnace.create(deployment("shop", replicas=1))
    pinnace.apply(EXAMPLE / "shop.yaml")
    [app] = pinnace.wait_for_condition("webapp", "shop", condition="Ready=False")
    assert app["status"]["conditions"][0]["reason"] == "NameTaken"
    assert pinnace.get("deployment", "shop")["spec"]["replicas"] == 1

    pinnace.delete("deployment", "shop")
    assert wait_until_ready(pinnace)["status"]["replicas"] == 3
