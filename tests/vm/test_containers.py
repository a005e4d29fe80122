"""Containers on cgroup v2 and under AppArmor, with each containerd and each cgroup driver."""

import pytest
from guest import wait_for
from machine import NODE, pod, service

RUNTIMES = [(2, "cgroupfs"), (2, "systemd"), (1, "cgroupfs"), (1, "systemd")]
PROFILE = """profile pinnace-test flags=(attach_disconnected) {
  file, network, capability, signal,
  deny /tmp/forbidden w,
}
"""


def name_of_runtime(runtime):
    return "containerd-{}-{}".format(*runtime)


def cgroup_of(machine, name):
    """The folder of the cgroup of that pod's first container."""
    container = machine.get(f"pod {name}")["status"]["containerStatuses"][0]["containerID"]
    container = container.removeprefix("containerd://")
    return {
        "cgroupfs": f"/sys/fs/cgroup/pods/{container}",
        "systemd": f"/sys/fs/cgroup/pods.slice/cri-containerd-{container}.scope",
    }[machine.runtime[1]]


@pytest.mark.parametrize("machine", RUNTIMES, ids=name_of_runtime, indirect=True)
def test_a_container_past_its_memory_limit_dies_whole(machine):
    assert machine.guest.run("stat --file-system --format=%T /sys/fs/cgroup") == "cgroup2fs"
    script = """echo fed; until [ -e /tmp/go ]; do sleep 0.5; done
        dd if=/dev/zero of=/dev/null bs=64M count=1; sleep 3600"""
    limits = {"limits": {"memory": "24Mi"}}
    machine.start(
        pod("glutton", script, {"restartPolicy": "Never"}, resources=limits),
        pod("web-1"),
        service("web"),
    )
    assert machine.guest.run(f"cat {cgroup_of(machine, 'glutton')}/memory.max") == str(24 << 20)
    assert machine.run_until_success("pinnace logs glutton") == "fed"
    wait_for(lambda: machine.in_pod("glutton", "wget -qO- http://web"), "web-1")

    machine.in_pod("glutton", "touch /tmp/go")
    wait_for(lambda: machine.get("pod glutton")["status"]["phase"], "Failed")
    end = machine.get("pod glutton")["status"]["containerStatuses"][0]["state"]["terminated"]
    assert (end["exitCode"], end["reason"]) == (137, "OOMKilled")


def test_a_container_runs_under_the_app_armor_profile_that_it_asks_for(machine):
    def asking(**profile):
        return {"securityContext": {"appArmorProfile": profile}}

    machine.guest.write("/root/profile", PROFILE)
    machine.guest.run("apparmor_parser --replace /root/profile")
    annotated = pod("annotated")
    key = "container.apparmor.security.beta.kubernetes.io/app"
    annotated["metadata"]["annotations"] = {key: "unconfined"}
    machine.start(
        pod("plain"),
        pod("default", **asking(type="RuntimeDefault")),
        pod("free", spec=asking(type="Unconfined")),
        pod("own", **asking(type="Localhost", localhostProfile="pinnace-test")),
        annotated,
    )
    default = "cri-containerd.apparmor.d (enforce)"
    profiles = {
        "plain": default,
        "default": default,
        "free": "unconfined",
        "own": "pinnace-test (enforce)",
        "annotated": "unconfined",
    }
    for name, profile in profiles.items():
        assert machine.in_pod(name, "cat /proc/self/attr/current") == profile
    assert "Permission denied" in machine.in_pod("own", "touch /tmp/forbidden")


@pytest.mark.parametrize("machine", RUNTIMES, ids=name_of_runtime, indirect=True)
def test_a_pause_freezes_a_container_and_a_stop_kills_it(machine):
    def status():
        return machine.get("pod web-1")["status"]["containerStatuses"][0]

    machine.start(pod("web-1"))
    cgroup = cgroup_of(machine, "web-1")
    try:
        machine.guest.run(f"pinnace node pause {NODE}")
        assert "frozen 1" in machine.guest.run(f"cat {cgroup}/cgroup.events")
        machine.guest.run(f"pinnace node heal {NODE}")
        assert "frozen 0" in machine.guest.run(f"cat {cgroup}/cgroup.events")
        assert machine.in_pod("web-1", "echo alive") == "alive"
        assert status()["restartCount"] == 0

        machine.guest.run(f"pinnace node pause {NODE} && pinnace node stop {NODE}")
        assert machine.guest.output(f"cat {cgroup}/cgroup.procs 2>/dev/null") == ""
    finally:
        machine.guest.attempt("pinnace fault heal all")
    wait_for(lambda: status()["restartCount"], 1)
    assert status()["lastState"]["terminated"]["exitCode"] == 137
