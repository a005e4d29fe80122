"""The life of a pod on a real node, and what it survives."""

import time

from compose_cluster import WEB, pod, wait_for
from harness import condition, is_ready

SHARED = {"volumes": [{"name": "shared", "emptyDir": {}}]}
MOUNT = {"volumeMounts": [{"name": "shared", "mountPath": "/shared"}]}
UNTIL_STOPPED = "while :; do sleep 0.1; done"


def script_container(name, script, **more):
    return {"name": name, "image": WEB, "command": ["sh", "-c", script]} | MOUNT | more


def status(cluster, name):
    return cluster.get("pod", name)["status"]


def app_status(cluster, name):
    return status(cluster, name).get("containerStatuses", [{"state": {}, "restartCount": 0}])[0]


def wait_until_ready_after_one_restart(cluster, name):
    def restarts_and_readiness():
        container = app_status(cluster, name)
        return container["restartCount"], container["ready"]

    wait_for(restarts_and_readiness, (1, True))


def final_state(cluster, name):
    """The phase, exit code, reason and restart count of a pod, once it has ended."""
    wait_for(lambda: status(cluster, name)["phase"] in ("Succeeded", "Failed"))
    container = app_status(cluster, name)
    end = container["state"]["terminated"]
    return status(cluster, name)["phase"], end["exitCode"], end["reason"], container["restartCount"]


def event_reasons(cluster, name):
    return [e["reason"] for e in cluster.get("events") if e["involvedObject"]["name"] == name]


def runtime_containers(cluster, node, kind):
    """The runtime's containers of this test, of the kind "sandbox" or "container"."""
    ours = f'labels."io.kubernetes.pod.namespace"=={cluster.namespace}'
    of_kind = f'labels."io.cri-containerd.kind"=={kind}'
    return cluster.on_node(node, f"ctr -n k8s.io containers list -q '{ours},{of_kind}'").split()


def kill_task(cluster, node, container_id):
    cluster.on_node(node, f"ctr -n k8s.io tasks kill -s KILL {container_id.rpartition('/')[2]}")


def kill_program(cluster, node, pattern):
    """Kills a program of the node, and waits for the one that takes its place."""
    find = f"pgrep --full '{pattern}' || true"
    before = cluster.on_node(node, find).strip()
    cluster.on_node(node, f"kill -KILL {before}")
    wait_for(lambda: cluster.on_node(node, find).strip() in ("", before), False)


def test_a_node_reports_what_it_is(cluster):
    cluster.apply(pod("web", spec={"nodeName": "node-2"}))
    cluster.wait_until_ready("web")
    node = cluster.get("node", "node-2")
    assert node["spec"]["podCIDR"] == "10.244.2.0/24"
    assert node["status"]["nodeInfo"]["containerRuntimeVersion"].startswith("containerd://")
    assert node["status"]["capacity"]["cpu"] == cluster.on_node("node-2", "nproc").strip()
    assert any(WEB in image["names"] for image in node["status"]["images"])
    assert status(cluster, "web")["podIP"].startswith("10.244.2.")
    wait_for(lambda: {"Pulled", "Created", "Started"} - set(event_reasons(cluster, "web")), set())


def test_restart_policies(cluster):
    never, on_failure = {"restartPolicy": "Never"}, {"restartPolicy": "OnFailure"}
    second_time = "[ -e /shared/tried ] || { touch /shared/tried; exit 1; }"
    cluster.apply(pod("done", "true", never))
    cluster.apply(pod("failed", "echo why >/dev/termination-log; exit 3", never))
    cluster.apply(pod("retried", second_time, on_failure | SHARED, **MOUNT))
    cluster.apply(pod("absent", spec=never, command=["no-such-program"]))

    assert final_state(cluster, "done") == ("Succeeded", 0, "Completed", 0)
    assert final_state(cluster, "failed") == ("Failed", 3, "Error", 0)
    assert app_status(cluster, "failed")["state"]["terminated"]["message"] == "why\n"
    assert final_state(cluster, "retried") == ("Succeeded", 0, "Completed", 1)
    assert final_state(cluster, "absent") == ("Failed", 128, "StartError", 0)


def test_a_container_that_keeps_failing_backs_off(cluster):
    cluster.apply(pod("crash", "exit 7"))
    waiting = lambda: app_status(cluster, "crash")["state"].get("waiting", {})  # noqa: E731
    wait_for(lambda: waiting().get("reason"), "CrashLoopBackOff")
    assert waiting()["message"].startswith("back-off 10s restarting failed container=app")
    assert app_status(cluster, "crash")["lastState"]["terminated"]["exitCode"] == 7
    wait_for(lambda: waiting().get("message", "").startswith("back-off 20s"))
    assert app_status(cluster, "crash")["restartCount"] == 2
    assert "BackOff" in event_reasons(cluster, "crash")
    # Only the last two runs are kept.
    node = cluster.get("pod", "crash")["spec"]["nodeName"]
    wait_for(lambda: len(runtime_containers(cluster, node, "container")), 2)


def test_a_container_whose_process_is_killed_restarts(cluster):
    cluster.apply(pod("web"))
    node, before = cluster.node_of_ready_pod("web"), status(cluster, "web")
    kill_task(cluster, node, before["containerStatuses"][0]["containerID"])
    wait_until_ready_after_one_restart(cluster, "web")
    assert app_status(cluster, "web")["lastState"]["terminated"]["exitCode"] == 137
    assert status(cluster, "web")["podIP"] == before["podIP"]
    wait_for(
        lambda: cluster.on_node(node, f"busybox wget -qO- {before['podIP']}:8080 || true"), "web\n"
    )


def test_a_new_image_restarts_the_container(cluster):
    cluster.apply(pod("web", spec={"nodeName": "node-1"}))
    cluster.wait_until_ready("web")
    cluster.on_node("node-1", f"ctr -n k8s.io images tag --force {WEB} pinnace.local/web:again")
    cluster.kubectl("set", "image", "pod/web", "app=pinnace.local/web:again")
    wait_until_ready_after_one_restart(cluster, "web")


def test_init_containers_take_turns_and_sidecars_stop_last(cluster):
    def sidecar(name):
        script = f"trap 'echo {name} >>/shared/ends; cat /shared/ends; exit' TERM"
        return script_container(
            name,
            f"{script}; echo {name} >>/shared/order; {UNTIL_STOPPED}",
            restartPolicy="Always",
            startupProbe={"exec": {"command": ["grep", name, "/shared/order"]}, "periodSeconds": 1},
        )

    first = script_container("first", "sleep 0.5; echo first >>/shared/order")
    second = script_container("second", "echo second >>/shared/order")
    spec = SHARED | {
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 20,
        "initContainers": [first, sidecar("proxy"), second, sidecar("logger")],
    }
    cluster.apply(pod("job", "cat /shared/order; echo app >/shared/ends", spec, **MOUNT))
    broken = SHARED | {
        "restartPolicy": "Never",
        "initContainers": [script_container("first", "exit 2")],
    }
    cluster.apply(pod("broken", spec=broken))

    assert final_state(cluster, "job") == ("Succeeded", 0, "Completed", 0)
    assert cluster.run("logs", "job", "-c", "app").split() == ["first", "proxy", "second", "logger"]
    assert cluster.run("logs", "job", "-c", "proxy").split() == ["app", "logger", "proxy"]

    wait_for(lambda: status(cluster, "broken")["phase"], "Failed")
    assert condition(cluster.get("pod", "broken"), "Initialized")["status"] == "False"
    assert app_status(cluster, "broken")["state"]["waiting"]["reason"] == "PodInitializing"


def test_hooks_sigterm_and_the_grace_period(cluster):
    def hook(script):
        return {"exec": {"command": ["sh", "-c", script]}}

    def kept(item):
        item["metadata"]["finalizers"] = ["example.com/keep"]
        return item

    note = ">>/dev/termination-log"
    hooks = {"postStart": hook(f"echo postStart {note}"), "preStop": hook(f"echo preStop {note}")}
    polite = f"trap 'echo TERM {note}; exit 0' TERM; touch /tmp/up; {UNTIL_STOPPED}"
    cluster.apply(
        kept(pod("polite", polite, {"terminationGracePeriodSeconds": 50}, lifecycle=hooks))
    )
    cluster.apply(kept(pod("deaf", UNTIL_STOPPED, {"terminationGracePeriodSeconds": 4})))
    cluster.apply(pod("unlucky", lifecycle={"postStart": hook("exit 1")}))
    try:
        cluster.wait_until_ready("deaf")
        cluster.wait_until_ready("polite")
        cluster.in_pod("polite", "until [ -e /tmp/up ]; do sleep 0.1; done")
        asked = time.monotonic()
        cluster.kubectl("delete", "pod", "polite", "deaf", "--wait=false")

        assert final_state(cluster, "polite") == ("Succeeded", 0, "Completed", 0)
        said = app_status(cluster, "polite")["state"]["terminated"]["message"]
        assert said.split() == ["postStart", "preStop", "TERM"]
        assert final_state(cluster, "deaf") == ("Failed", 137, "Error", 0)
        assert time.monotonic() - asked >= 4
        wait_for(lambda: app_status(cluster, "unlucky")["restartCount"] > 0)
        assert "FailedPostStartHook" in event_reasons(cluster, "unlucky")
    finally:
        for name in ("polite", "deaf"):
            cluster.kubectl("patch", "pod", name, "-p", '{"metadata": {"finalizers": null}}')


def test_a_restarted_agent_or_containerd_restarts_no_container(cluster):
    here = {"nodeName": "node-3"}
    init = SHARED | {"initContainers": [script_container("once", "echo ran >>/shared/inits")]}
    ready = {"httpGet": {"port": 8080}, "periodSeconds": 1}
    cluster.apply(pod("web", spec=here | init, readinessProbe=ready, **MOUNT))
    cluster.wait_until_ready("web")
    before = cluster.get("pod", "web")

    for turn, program in enumerate(["^pinnace-kubelet-agent", "^containerd --config"]):
        kill_program(cluster, "node-3", program)
        # Once the node has started another pod, it has also looked at this one.
        cluster.apply(pod(f"later-{turn}", spec=here))
        cluster.wait_until_ready(f"later-{turn}")
        assert cluster.get("pod", "web") == before
    assert cluster.in_pod("web", "cat /shared/inits") == "ran\n"

    kill_task(cluster, "node-3", before["status"]["containerStatuses"][0]["containerID"])
    wait_for(lambda: app_status(cluster, "web")["restartCount"], 1)


def test_a_dead_sandbox_is_replaced_and_collected(cluster):
    cluster.apply(pod("web", spec={"nodeName": "node-2"}))
    cluster.wait_until_ready("web")
    (dead,) = runtime_containers(cluster, "node-2", "sandbox")
    kill_task(cluster, "node-2", dead)
    wait_until_ready_after_one_restart(cluster, "web")
    assert "SandboxChanged" in event_reasons(cluster, "web")

    # The dead sandbox stays for as long as it holds the run that `logs --previous` shows.
    kill_task(cluster, "node-2", app_status(cluster, "web")["containerID"])
    wait_for(lambda: dead in runtime_containers(cluster, "node-2", "sandbox"), False)
    wait_for(lambda: is_ready(cluster.get("pod", "web")))


def test_a_deleted_pod_leaves_nothing_on_its_node(cluster):
    here = {"nodeName": "node-1"} | SHARED
    cluster.apply(pod("usual", spec=here, **MOUNT))
    cluster.apply(pod("forced", spec=here, **MOUNT))
    cluster.wait_until_ready("usual")
    cluster.wait_until_ready("forced")
    uids = [each["metadata"]["uid"] for each in cluster.get("pods")]

    def traces():
        files = cluster.on_node("node-1", "ls /var/lib/pinnace/pods /var/log/pods")
        sandboxes = runtime_containers(cluster, "node-1", "sandbox")
        containers = runtime_containers(cluster, "node-1", "container")
        return sandboxes + containers + [uid for uid in uids if uid in files]

    assert len(traces()) == 6
    cluster.kubectl("delete", "pod", "forced", "--force", "--grace-period=0")
    cluster.kubectl("delete", "pod", "usual")
    wait_for(traces, [])
