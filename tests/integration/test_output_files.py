"""Files that a user names: links, pipes and standard output, and odd input in them."""

import json
import os
import stat
import subprocess
from xml.etree import ElementTree

import pytest
from harness import TIMEOUT_SECONDS, Cluster, name_of, replica_set

DRILL = 'apiVersion: pinnace.dev/v1\nkind: Drill\nmetadata: {name: "%s"}\nsteps: [{wait: 1s}]\n'
COMMANDS = ["snapshot save", "drill drill.yaml --junit", "drill drill.yaml --html"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    shared = Cluster(tmp_path_factory.mktemp("outputs") / "cluster")
    shared.run("up", "--grpc-port", "0", "--nodes", "0")
    yield shared
    shared.attempt("down", "--wipe")


@pytest.fixture
def shell(cluster, tmp_path):
    """Runs a line of bash in the test's folder, which has a drill.yaml."""
    (tmp_path / "drill.yaml").write_text(DRILL % "plain")

    def run(line, expected_status=0):
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", line],
            cwd=tmp_path,
            env=cluster.environment,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        assert done.returncode == expected_status, done.stderr
        return done

    return run


def assert_whole_and_alone(shell, command, file):
    if command.endswith("save"):
        shell(f"pinnace snapshot restore - <{file}")
    elif command.endswith("junit"):
        assert ElementTree.parse(file).find("testsuite").get("tests") == "1"
    else:
        page = file.read_text()
        assert page.startswith("<!doctype html>")
        assert page.count("<h1>") == page.count("1 of 1 passed") == 1
        assert page.endswith("</table>\n")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "line",
    [
        "echo old >got; ln -s got link; pinnace {} link; test -L link",
        "mkdir a; ln -s ../got a/link; ln -s a/link link; pinnace {} link; test -L a/link",
        "seq 99999 >got; ln got link; pinnace {} link",
        "mkfifo pipe; cat pipe >got & pinnace {} pipe; wait; test -p pipe",
        "pinnace {} >(cat >got); wait $!",
        "pinnace {} - >got; test ! -e ./-",
        "pinnace {} /dev/stdout | cat >got",
        "(echo first; pinnace {} /dev/stdout) >all; tail -n +2 all >got",
    ],
    ids=["link", "dangling", "hard", "fifo", "substitution", "dash", "stdout-pipe", "stdout-file"],
)
def test_output_is_written_through(shell, tmp_path, command, line):
    shell(line.format(command))
    assert_whole_and_alone(shell, command, tmp_path / "got")


@pytest.mark.parametrize("command", COMMANDS)
def test_output_that_cannot_be_written_is_an_error(shell, command):
    status = 1 if command.endswith("save") else 2
    shell("ln -s loop loop")
    for name, why in [(".", "Is a directory"), ("loop", "symbolic links")]:
        assert why in shell(f"pinnace {command} {name}", status).stderr
    assert "No space left" in shell(f"pinnace {command} - >/dev/full", status).stderr


def test_a_plain_file_is_replaced_in_one_step_and_gains_no_permission(shell, tmp_path):
    shell("echo old | tee snapshot report >/dev/null; chmod 600 report")
    with open(tmp_path / "snapshot") as former:
        shell("pinnace snapshot save snapshot; pinnace drill drill.yaml --junit report")
        assert former.read() == "old\n"
    for name in "snapshot", "report":
        assert stat.S_IMODE(os.stat(tmp_path / name).st_mode) == 0o600


def test_standard_output_takes_only_one_file(shell):
    assert "both" in shell("pinnace drill drill.yaml --junit - --html /dev/stdout", 2).stderr
    assert "name a folder" in shell("pinnace credentials scheduler --authority ca -o -", 1).stderr


def test_reports_are_well_formed_for_any_name(shell, tmp_path):
    (tmp_path / "drill.yaml").write_text(DRILL % r"<&\uFFFF\uFFFE\x01]]>")
    shell("pinnace drill drill.yaml --junit report.xml --html report.html")
    case = ElementTree.parse(tmp_path / "report.xml").find(".//testcase")
    assert case.get("classname") == r"<&\uffff\ufffe\x01]]>"
    assert r"&lt;&amp;\uffff\ufffe\x01]]&gt;" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("command", ["apply", "plan"])
def test_each_oversized_manifest_is_named_with_the_limit(cluster, tmp_path, command):
    def config_map(size):
        metadata = {"name": f"of-{size}"}
        data = {"k": "x" * size}
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}

    objects = [replica_set("web", 0), config_map(17_000_000), config_map(2_000_000)]
    path = tmp_path / "big.yaml"
    path.write_text("\n".join(map(json.dumps, objects)))
    lines = cluster.refusal(command, "-f", path).splitlines()
    for number, line in zip([2, 3], lines, strict=False):
        assert f"big.yaml:{number}: the ConfigMap is too large" in line
        assert "1.5 MiB" in line
    assert "web" not in map(name_of, cluster.get("replicasets"))


@pytest.mark.parametrize("descriptor", range(3, 12))
def test_a_descriptor_that_was_not_passed_is_refused(shell, descriptor):
    done = shell(f"pinnace snapshot save /dev/fd/{descriptor}", expected_status=1)
    assert "Bad file descriptor" in done.stderr
