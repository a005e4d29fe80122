"""The wheel that `make package` has left in build/packages, in a fresh virtual environment."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from harness import ROOT
from packages import run
from pytest_runs import ROLLOUTS, Suite


@pytest.fixture(scope="module")
def wheel():
    [wheel] = (ROOT / "build/packages").glob("pinnace-*.whl")
    return wheel


@pytest.fixture(scope="module")
def venv(wheel, tmp_path_factory):
    venv = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    packages = [wheel, "pytest", "pytest-xdist", "googleapis-common-protos"]
    subprocess.run([venv / "bin/pip", "install", "--quiet", *packages], check=True)
    return venv


def test_the_wheel_runs_anywhere_and_has_its_licences_and_types(wheel, venv):
    glibc = run(ROOT / "scripts/needed-glibc", *(venv / "bin").glob("pinnace*")).strip()
    assert f"-py3-none-manylinux_{glibc.replace('.', '_')}_" in wheel.name
    files = zipfile.ZipFile(wheel).namelist()
    assert {"pinnace/py.typed", "pinnace/v1/cluster_pb2_grpc.pyi"} <= set(files)
    assert "pinnace/apiextensions/v1/custom_resource_definition_pb2.py" in files
    licences = " ".join(file for file in files if ".dist-info/licenses/" in file)
    for name in ["LICENSE", "grpc", "ssl", "sqlite"]:
        assert name in licences


def test_the_command_is_the_program_itself_and_has_the_wheels_version(wheel, venv):
    command = venv / "bin/pinnace"
    assert command.read_bytes().startswith(b"\x7fELF")
    assert wheel.name.split("-")[1] in subprocess.check_output([command, "--version"], text=True)


def test_the_example_tests_pass(venv, tmp_path):
    shutil.copytree(venv / "share/pinnace/examples/clients/python", tmp_path / "examples")
    suite = Suite(tmp_path, venv)
    # Google's own definitions of the error details must load beside the package's.
    output = suite.run("-p", "google.rpc.error_details_pb2", "examples")
    assert " 4 passed in " in output, output
    assert suite.leftovers() == []


def test_200_clusters_under_xdist_leave_nothing_behind(venv, tmp_path):
    suite = Suite(tmp_path, venv)
    suite.write(ROLLOUTS.format(count=200))
    output = suite.run("-n", "4")
    assert " 200 passed in " in output, output
    assert suite.leftovers() == []
