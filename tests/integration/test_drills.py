"""`pinnace drill`, on virtual time and on processes."""

import json
import os
import signal
import subprocess
from xml.etree import ElementTree

import jsonschema
import pytest
import yaml
from harness import DRILLS, PINNACE, ROOT, drill, failing_drill, processes_with

FAILURES = sorted((ROOT / "tests/failures").glob("*.yaml"))


def test_every_drill_passes_on_processes(tmp_path):
    # The drills spend their time waiting, so they run side by side.
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    runs = []
    for path in DRILLS + FAILURES:
        command = [PINNACE, "drill", path, "--on", "local"]
        runs.append(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True))
        runs[-1].stdout.readline()
        runs[-1].stdout.readline()  # The second line means that the drill's cluster is up.
    outputs = [run.communicate()[0] for run in runs]
    assert [output for run, output in zip(runs, outputs, strict=True) if run.returncode != 0] == []
    assert list(tmp_path.iterdir()) == processes_with(f"{tmp_path}/pinnace-drill-") == []


def test_faults_reach_the_nodes_of_a_shared_agent(tmp_path):
    text = (ROOT / "examples/drills/zone-loss.yaml").read_text().replace("nodes: 4", "nodes: 30")
    (tmp_path / "d.yaml").write_text(
        text.replace("manifests/", f"{ROOT}/examples/drills/manifests/")
    )
    done = drill(tmp_path / "d.yaml", "--on", "local")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "node/node-28 is not Ready" in done.stdout
    assert "node/node-29 is not Ready" not in done.stdout


@pytest.mark.parametrize("target", ["virtual", "local"])
def test_a_false_expectation_fails(tmp_path, target):
    path, report = failing_drill(tmp_path), tmp_path / "report.xml"
    done = drill(path, "--on", target, "--junit", report)
    assert done.returncode == 1
    assert "expected that always deployment/web has at least 5 ready" in done.stdout
    assert f"Replay it with: pinnace drill {path} --" in done.stdout
    assert "it has 4 ready" in ElementTree.parse(report).find(".//failure").get("message")


@pytest.mark.parametrize("target", ["virtual", "local"])
@pytest.mark.parametrize(("last_step", "status"), [("{start: api-server}", 1), ("{wait: 1s}", 2)])
def test_an_exit_during_an_outage_is_no_pass(tmp_path, target, last_step, status):
    path, report = tmp_path / "d.yaml", tmp_path / "report.xml"
    path.write_text(f"""apiVersion: pinnace.dev/v1
kind: Drill
nodes: 1
always: [{{of: pod/worker, phase: Running}}]
steps: [{{stop: api-server}}, {{wait: 3s}}, {last_step}]
---
apiVersion: v1
kind: Pod
metadata: {{name: worker, annotations: {{pinnace.dev/run-for: 3s}}}}
spec: {{restartPolicy: Never, containers: [{{name: app, image: app}}]}}
""")
    done = drill(path, "--on", target, "--junit", report)
    assert done.returncode == status, done.stdout + done.stderr
    problem = ElementTree.parse(report).find(".//failure" if status == 1 else ".//error")
    assert "d.yaml:4: " in problem.get("message")


@pytest.mark.parametrize("path", DRILLS + FAILURES, ids=lambda path: path.stem)
def test_one_seed_gives_one_timeline_in_separate_processes(path):
    first, second, other = (drill(path, "--seed", seed).stdout for seed in (42, 42, 43))
    assert first.endswith(" passed\n")
    assert first == second != other


def test_the_replay_command_repeats_the_first_failure_of_many_seeds(tmp_path):
    many = drill(failing_drill(tmp_path), "--seed", 5, "--seeds", 3).stdout
    assert many.endswith("FAILED in 3 of 3 runs\n")
    replay = many.partition("Replay it with: pinnace drill ")[2].splitlines()[0].split()
    timeline = drill(*replay).stdout.partition("\n")[2].partition("\n\n")[0]
    assert "stop node/node-1" in timeline
    assert timeline in many


def test_a_mistake_in_any_file_is_reported_before_anything_starts(tmp_path):
    (tmp_path / "bad.yaml").write_text("apiVersion: pinnace.dev/v1\nkind: Drill\nsteps:\n- stpo: x")
    done = drill(DRILLS[0], tmp_path / "bad.yaml", "--on", "local")
    assert (done.returncode, done.stdout) == (2, "")
    assert 'bad.yaml:4: steps[0].stpo: unknown field; did you mean "stop"?' in done.stderr


def test_ctrl_c_leaves_nothing_behind(tmp_path):
    path = tmp_path / "long.yaml"
    path.write_text(
        "apiVersion: pinnace.dev/v1\nkind: Drill\nsteps: [{pause: scheduler}, {wait: 1h}]"
    )
    with subprocess.Popen(
        [PINNACE, "drill", path, "--on", "local"],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        text=True,
    ) as run:
        assert any("wait 1h" in line for line in run.stdout)
        # The count includes the process that cleans up if the drill is killed.
        assert len(processes_with(f"{tmp_path}/pinnace-drill-")) == 7
        run.send_signal(signal.SIGINT)
        assert run.wait() == 2
    assert processes_with(f"{tmp_path}/pinnace-drill-") == []
    assert list(tmp_path.iterdir()) == [path]


def test_the_schema_accepts_every_drill_and_refuses_a_mistake():
    schema = json.loads((ROOT / "docs/drill.schema.json").read_text())
    for path in DRILLS + FAILURES:
        document = next(yaml.safe_load_all(path.read_text()))
        jsonschema.validate(document, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document | {"steps": [{"scale": "deployment/web"}]}, schema)


def test_many_runs_show_progress_on_a_terminal_and_none_in_a_pipe():
    assert drill(DRILLS[0], "--seeds", 30).stderr == ""
    screen, terminal = os.openpty()
    command = [PINNACE, "drill", DRILLS[0], "--seeds", "1000000"]
    environment = os.environ | {"TERM": "xterm"}
    streams = {"stdout": subprocess.DEVNULL, "stderr": terminal}
    with subprocess.Popen(command, env=environment, **streams) as run:
        os.close(terminal)
        with open(screen, "rb", buffering=0) as shown:
            text = b""
            while len(text) < 20:
                text += shown.read(100)
            run.kill()
    assert b"Runs" in text
