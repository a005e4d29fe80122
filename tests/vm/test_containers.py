"""Containers on cgroup v2 and under AppArmor, with each containerd and each cgroup driver."""

import pytest
from guest import wait_for
from machine import pod, service

RUNTIMES = [(2, "cgroupfs"), (2, "systemd"), (1, "cgroupfs"), (1, "systemd")]
PROFILE = """profile pinnace-test flags=(attach_disconnected) {
  file, network, capability, signal,
  deny /tmp/forbidden w,
}
"""


def name_of_runtime(runtime):
    return "containerd-{}-{}".format(*runtime)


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
    container = machine.get("pod glutton")["status"]["containerStatuses"][0]["containerID"]
    container = container.removeprefix("containerd://")
    cgroup = {
        "cgroupfs": f"pods/{container}",
        "systemd": f"pods.slice/cri-containerd-{container}.scope",
    }[machine.runtime[1]]
    assert machine.guest.run(f"cat /sys/fs/cgroup/{cgroup}/memory.max") == str(24 << 20)
    assert machine.insist("pinnace logs glutton") == "fed"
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
