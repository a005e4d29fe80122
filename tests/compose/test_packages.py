"""What `make package` has left in build/packages."""

import os
import re
import subprocess
import uuid

import readme
from compose_cluster import docker, runtime_image
from harness import ROOT

PACKAGES = ROOT / "build/packages"


def test_the_deb_runs_the_tour_as_an_ordinary_user_in_a_bare_container():
    runtime_image()  # Ensures that the base image exists.
    base = os.environ.get("PINNACE_BASE_IMAGE", "debian:12-slim")
    name = f"pinnace-package-test-{uuid.uuid4()}"
    install = """apt-get update -qq; useradd --create-home guest &&
        apt-get install -y -qq --no-install-recommends /packages/pinnace_*.deb"""
    tour = "cd /usr/share/pinnace; pinnace --version; pinnace up\n" + readme.script_of(
        "A tour", "Break it on purpose"
    )
    try:
        docker(
            "run",
            "--name",
            name,
            "--network=host",
            f"--volume={PACKAGES}:/packages:ro",
            base,
            "sh",
            "-c",
            install,
        )
        docker("commit", name, name)
        output = docker(
            "run", "--rm", "--init", "--network=none", "--user=guest", name, "bash", "-c", tour
        )
    finally:
        subprocess.run(["docker", "rm", "--force", name], capture_output=True)
        subprocess.run(["docker", "rmi", name], capture_output=True)
    assert "apply -f /usr/share/pinnace/examples/replicaset.yaml" in output
    readme.check_tour(output)


def test_the_deb_has_what_its_units_name(tmp_path):
    """This only reads the units. `make test-vm` runs them."""
    package = max(PACKAGES.glob("pinnace_*.deb"))
    subprocess.run(["dpkg-deb", "--extract", package, tmp_path], check=True)
    users = re.findall(r"(?m)^u (\S+)", (tmp_path / "usr/lib/sysusers.d/pinnace.conf").read_text())
    units = {path.stem: path.read_text() for path in tmp_path.glob("usr/lib/systemd/system/*")}
    assert sorted(units) == sorted([*users, "pinnace-kubelet-agent"])
    for name, text in units.items():
        for path in re.findall(r"/(usr/share/\S+)", text):
            assert (tmp_path / path).exists()
        owned = re.findall(r"(?m)(?:^User|^StateDirectory|--user)=(\S+)", text)
        assert set(owned) == {name} & set(users)


def test_other_projects_build_against_the_tarball(tmp_path):
    def run(*command):
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    prefix = tmp_path / "prefix"
    prefix.mkdir()
    run("tar", "-xf", max(PACKAGES.glob("*.tar.gz")), "--strip-components=1", "-C", prefix)
    for project in ["clients/cpp", "gtest"]:
        source, build = prefix / "share/pinnace/examples" / project, tmp_path / project
        run("cmake", "-GNinja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
        run("cmake", "--build", build)
    assert "PASSED" in run(tmp_path / "gtest/failover_test")

    pinnace = [prefix / "bin/pinnace", "--dir", tmp_path / "cluster"]
    run(*pinnace, "up", "--grpc-port", "0")
    try:
        assert "recovered" in run(tmp_path / "clients/cpp/failover", tmp_path / "cluster")
    finally:
        run(*pinnace, "down")
