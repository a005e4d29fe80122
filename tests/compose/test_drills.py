"""`pinnace drill --on compose`, with an image that has the programs of build/bin."""

import os
import signal
import subprocess

import pytest
import yaml
from compose_cluster import COMPOSE, docker, pod, runtime_image, wait_for
from harness import DRILLS, PINNACE, ROOT, drill, failing_drill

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
    done = drill(failing_drill(tmp_path), *ON_COMPOSE)
    assert done.returncode == 1, done.stdout + done.stderr
    assert "it has 4 ready" in done.stdout


def one_node_drill(folder, fields, manifest):
    header = {"apiVersion": "pinnace.dev/v1", "kind": "Drill", "nodes": 1}
    (folder / "d.yaml").write_text(yaml.safe_dump_all([header | fields, manifest]))
    return drill(folder / "d.yaml", *ON_COMPOSE)


def test_a_status_from_before_a_reboot_is_no_recovery(tmp_path):
    slow = pod("slow", readinessProbe={"exec": {"command": ["true"]}, "initialDelaySeconds": 15})
    ready = {"eventually": [{"of": "pod/slow", "minReady": 1}], "within": "5s"}
    steps = [{"stop": "node/node-1"}, {"start": "node/node-1"}, ready]
    done = one_node_drill(tmp_path, {"steps": steps}, slow)
    assert done.returncode == 1, done.stdout + done.stderr
    assert "it has 0 ready" in done.stdout


def test_a_pod_recovers_from_a_reboot_with_a_new_status(tmp_path):
    ready = {"eventually": [{"of": "pod/web", "minReady": 1}], "within": "90s"}
    restarted = {"always": [{"of": "pod/web", "minRestarts": 1}], "for": "1s"}
    steps = [{"stop": "node/node-1"}, {"start": "node/node-1"}, ready, restarted]
    done = one_node_drill(tmp_path, {"steps": steps}, pod("web"))
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_missing_image_leaves_no_verdict(tmp_path):
    fields = {
        "setUpWithin": "10s",
        "always": [{"of": "pod/web", "maxRestarts": 0}],
        "steps": [{"stop": "node/node-1"}],
    }
    absent = pod("web", image="pinnace.local/absent:1", imagePullPolicy="Never")
    done = one_node_drill(tmp_path, fields, absent)
    assert done.returncode == 2, done.stdout + done.stderr
    assert "pod/web is not ready after 10s" in done.stderr
    assert "ErrImageNeverPull" in done.stderr


def test_a_cluster_that_does_not_start_is_reported(tmp_path):
    compose = tmp_path / "compose"
    compose.write_text('#!/bin/sh\ncase "$*" in *" up "*) echo "no room" >&2; exit 1 ;; esac\n')
    compose.chmod(0o755)
    done = drill(DRILLS[0], "--on", "compose", "--image", IMAGE, "--compose-command", compose)
    assert done.returncode == 2, done.stdout + done.stderr
    assert "no room" in done.stderr


def test_a_command_decides_the_verdict(tmp_path):
    succeeds = {"eventually": [{"of": "pod/smoke", "phase": "Succeeded"}], "within": "1s"}
    smoke = pod("smoke", "false", spec={"restartPolicy": "Never"})
    done = one_node_drill(tmp_path, {"steps": [succeeds]}, smoke)
    assert done.returncode == 1, done.stdout + done.stderr
    assert "smoke is Failed" in done.stdout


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
