"""`pinnace drill --on compose`, with an image that has the programs of build/bin."""

import os
import signal
import subprocess

import pytest
from compose_cluster import COMPOSE, docker, runtime_image, wait_for
from harness import DRILLS, PINNACE, ROOT, drill, false_drill

IMAGE = "pinnace:test-drills"
ON_COMPOSE = ["--on", "compose", "--image", IMAGE, "--compose-command", str(COMPOSE)]


@pytest.fixture(scope="module", autouse=True)
def image(tmp_path_factory):
    recipe = tmp_path_factory.mktemp("image") / "Dockerfile"
    recipe.write_text(f"FROM {runtime_image()}\nCOPY . /usr/local/bin/\n")
    docker("build", "--tag", IMAGE, "--file", recipe, PINNACE.parent)
    yield
    docker("rmi", IMAGE)


@pytest.fixture(autouse=True)
def nothing_is_left():
    def remains():
        lists = (["container", "ls", "--all"], ["volume", "ls"], ["network", "ls"])
        return [docker(*words, "--quiet", "--filter=name=pinnace-drill-") for words in lists]

    before = remains()
    yield
    assert remains() == before


@pytest.mark.parametrize(
    "path", [*DRILLS, ROOT / "tests/failures/container-crash.yaml"], ids=lambda path: path.stem
)
def test_a_drill_passes(path):
    done = drill(path, *ON_COMPOSE)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_false_expectation_fails(tmp_path):
    done = drill(false_drill(tmp_path), *ON_COMPOSE)
    assert done.returncode == 1, done.stdout + done.stderr
    assert "it has 4 ready" in done.stdout


def test_ctrl_c_removes_even_a_paused_node(tmp_path):
    path = tmp_path / "long.yaml"
    steps = "[{pause: node/node-1}, {wait: 1h}]"
    path.write_text(f"apiVersion: pinnace.dev/v1\nkind: Drill\nnodes: 1\nsteps: {steps}")
    command = [PINNACE, "drill", path, *ON_COMPOSE]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        assert any("wait 1h" in line for line in run.stdout)
        run.send_signal(signal.SIGINT)
        assert run.wait() == 2


def test_a_killed_drill_is_removed_all_the_same(tmp_path):
    path = tmp_path / "long.yaml"
    path.write_text("apiVersion: pinnace.dev/v1\nkind: Drill\nnodes: 1\nsteps: [{wait: 1h}]")
    command = [PINNACE, "drill", path, *ON_COMPOSE]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as run:
        assert any("wait 1h" in line for line in run.stdout)
        run.kill()
    # The folder goes last, after the containers.
    wait_for(lambda: list(tmp_path.iterdir()), [path])
