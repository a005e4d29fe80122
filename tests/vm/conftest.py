import subprocess

import pytest
from guest import ROOT, booted
from machine import Machine


@pytest.fixture(scope="session")
def shared_machine(tmp_path_factory):
    """The one guest that the tests share, with the package that `make package` has made."""
    work = tmp_path_factory.mktemp("guest")
    images = work / "pod-images.tar"
    subprocess.run([ROOT / "scripts/build-pod-images", images], check=True)
    package = max((ROOT / "build/packages").glob("pinnace_*_amd64.deb"))
    with booted(work, [package, images]) as guest:
        machine = Machine(guest)
        machine.install()
        yield machine


@pytest.fixture
def machine(shared_machine, request):
    """The shared guest, with no pods. A test may choose containerd's version and cgroup driver."""
    try:
        shared_machine.use_runtime(*getattr(request, "param", (1, "systemd")))
        yield shared_machine
    finally:
        # pytest shows this if the test has failed.
        print(shared_machine.guest.output("journalctl -n 40 -u 'pinnace-*'"))
        shared_machine.clear()
