"""A fault on a real node reaches its pods, through the command, the Faults service and a drill."""

import contextlib
import json

import pytest
from compose_cluster import COMPOSE, docker, pod, runtime_image, wait_for
from harness import PINNACE, drill, is_ready, name_of
from pod_facts import container_status, events
from web_pods import address_of, server, service, start

TOLERATES_ALL = {"tolerations": [{"operator": "Exists"}]}
NODE_PORT = [{"port": 80, "targetPort": 8080, "nodePort": 30082}]
# A probe for which one failure is fatal, so a frozen container would fail it at once.
STRICT_PROBE = {
    "periodSeconds": 1,
    "timeoutSeconds": 3,
    "failureThreshold": 1,
    "initialDelaySeconds": 2,
}


@pytest.fixture(autouse=True)
def healed(request):
    """Heals every fault after a test that uses the shared cluster."""
    cluster = request.getfixturevalue("cluster") if "cluster" in request.fixturenames else None
    yield
    if cluster:
        cluster.run("fault", "heal", "all")
        cluster.wait_for_nodes()


def service_with_unready_pods(**spec):
    """A Service that leads to the pods of web even when their node is not Ready."""
    return service("web", publishNotReadyAddresses=True, **spec)


def fetch_script(urls):
    """A script that asks all the URLs at once, and prints those that answer."""
    ask = "timeout 3 busybox wget -qO /dev/null http://$url 2>/dev/null && echo $url"
    return f"for url in {' '.join(urls)}; do ({ask}) & done; wait"


def answering(cluster, urls):
    """Returns the URLs that answer the pod `client`, and those that answer its node, node-2."""
    script = fetch_script(urls)
    from_pod = set(cluster.in_pod("client", script).split())
    from_node = set(cluster.on_node("node-2", script).split())
    return from_pod, from_node


def restarts(cluster, name):
    return container_status(cluster, name)["restartCount"]


def with_folder(cluster, item):
    """Gives a pod the folder /notes, which `notes` reads even while its node has a fault."""
    folder = {"path": f"/mnt/{cluster.namespace}", "type": "DirectoryOrCreate"}
    item["spec"]["volumes"] = [{"name": "notes", "hostPath": folder}]
    item["spec"]["containers"][0]["volumeMounts"] = [{"name": "notes", "mountPath": "/notes"}]
    return item


def notes(cluster, node, name):
    return cluster.on_node(node, f"cat /mnt/{cluster.namespace}/{name} 2>/dev/null || true")


def freezer_states(cluster):
    """The states, FROZEN or THAWED, of this test's containers on node-1 that have a process."""
    own = f'labels."io.kubernetes.pod.namespace"=={cluster.namespace}'
    script = f"""
    set -e
    cd /sys/fs/cgroup/freezer/pods || cd /sys/fs/cgroup/pods
    ids=$(ctr -n k8s.io containers list -q '{own},labels."io.cri-containerd.kind"==container')
    for id in $ids; do
      grep -qs . "$id/cgroup.procs" || continue
      grep -qsxE 'THAWED|0' "$id/freezer.state" "$id/cgroup.freeze" && echo THAWED || echo FROZEN
    done"""
    return set(cluster.on_node("node-1", script).split())


def is_partitioned(cluster):
    return "pinnace-partition" in cluster.on_node("node-1", "nft list tables")


@contextlib.contextmanager
def agent_down(cluster):
    """Kills the agent of node-1, and suspends the script that would start it again."""
    agent = cluster.on_node("node-1", "pidof pinnace-kubelet-agent").strip()
    script = cluster.on_node("node-1", f"cut -d ' ' -f 4 /proc/{agent}/stat").strip()
    cluster.on_node("node-1", f"kill -STOP {script} && kill -KILL {agent}")
    try:
        yield
    finally:
        cluster.on_node("node-1", f"kill -CONT {script}")


# Each case has its own host port, as the previous case's pods may not have gone yet.
@pytest.mark.parametrize(("fault", "port"), [("stop", 8090), ("pause", 8091), ("partition", 8092)])
def test_a_pod_answers_no_other_node_until_the_heal(cluster, fault, port):
    by_http = STRICT_PROBE | {"httpGet": {"port": 8080}}
    by_exec = STRICT_PROBE | {"exec": {"command": ["true"]}}
    on_host = TOLERATES_ALL | {"nodeName": "node-1", "hostNetwork": True}
    start(
        cluster,
        server("web", "node-1", spec=TOLERATES_ALL, livenessProbe=by_http),
        pod("host", f"exec httpd -f -p {port} -h /www", on_host, livenessProbe=by_exec),
        server("client", "node-2", "client"),
        service_with_unready_pods(type="NodePort", ports=NODE_PORT),
    )

    def urls():
        return {
            cluster.get("pod", "web")["status"]["podIP"] + ":8080",
            cluster.get("service", "web")["spec"]["clusterIP"],
            address_of(cluster, "node-1") + ":30082",
            address_of(cluster, "node-3") + ":30082",
            address_of(cluster, "node-1") + f":{port}",
        }

    def all_answer():
        wanted = urls()
        return answering(cluster, wanted) == (wanted, wanted)

    wait_for(all_answer)
    before = urls()
    cluster.run("fault", fault, "node/node-1")
    assert answering(cluster, before) == (set(), set())
    wait_for(lambda: is_ready(cluster.get("node", "node-1")), False)
    assert answering(cluster, before) == (set(), set())

    cluster.run("fault", "heal", "node/node-1")
    if fault != "stop":
        assert before & answering(cluster, before)[0] == before
    wait_for(all_answer)
    wait_for(lambda: all(map(is_ready, cluster.get("pods"))))
    expected = 1 if fault == "stop" else 0
    wait_for(lambda: [restarts(cluster, "web"), restarts(cluster, "host")], [expected] * 2)


def test_a_stop_is_a_power_cut(cluster):
    pre_stop = {"preStop": {"exec": {"command": ["sh", "-c", "echo hook >>/notes/log"]}}}
    script = "trap 'echo term >>/notes/log' TERM; echo start >>/notes/log; sleep 1000 & wait"
    here = TOLERATES_ALL | {"nodeName": "node-1"}
    init = {"initContainers": pod("init", "true")["spec"]["containers"]}
    init["initContainers"][0]["name"] = "init"
    start(
        cluster,
        with_folder(cluster, pod("app", script, here | init, lifecycle=pre_stop)),
        pod("once", "sleep 1000", here | {"restartPolicy": "Never"}),
    )

    assert cluster.run("node", "stop", "node-1") == "node/node-1 stopped\n"
    assert freezer_states(cluster) == set()
    wait_for(lambda: is_ready(cluster.get("node", "node-1")), False)
    assert freezer_states(cluster) == set()
    assert notes(cluster, "node-1", "log") == "start\n"

    cluster.run("node", "start", "node-1")
    assert is_ready(cluster.get("node", "node-1"))
    wait_for(lambda: restarts(cluster, "app"), 1)
    wait_for(lambda: notes(cluster, "node-1", "log"), "start\nstart\n")
    assert container_status(cluster, "app")["lastState"]["terminated"]["exitCode"] == 137
    assert cluster.get("pod", "app")["status"]["initContainerStatuses"][0]["restartCount"] == 1
    wait_for(lambda: cluster.get("pod", "once")["status"]["phase"], "Failed")


def test_a_partition_cuts_both_ways_and_open_connections_but_no_neighbours(cluster):
    here = TOLERATES_ALL | {"nodeName": "node-1"}
    ticks = "while echo tick; do sleep 0.1; done | nc -l -p 9000"
    ips = start(
        cluster,
        server("near", "node-1", spec=TOLERATES_ALL),
        server("far", "node-2", "far"),
        pod("ticker", ticks, here),
        service_with_unready_pods(),
    )
    near = {ips["near"] + ":8080", "web"}
    far = {ips["far"] + ":8080"}
    ask = f"while :; do ({fetch_script(near | far)}) | xargs echo >>/notes/rounds; sleep 0.1; done"
    listen = f"sleep 1000 | nc {ips['ticker']} 9000 >/notes/ticks"
    start(
        cluster,
        with_folder(cluster, pod("asker", ask, here)),
        with_folder(cluster, pod("listener", listen, {"nodeName": "node-2"})),
    )

    def next_round():
        """What answers in a round that begins after this call."""
        past = len(notes(cluster, "node-1", "rounds").splitlines())
        wait_for(lambda: len(notes(cluster, "node-1", "rounds").splitlines()) >= past + 2)
        return set(notes(cluster, "node-1", "rounds").splitlines()[-1].split())

    wait_for(next_round, near | far)
    wait_for(lambda: "tick" in notes(cluster, "node-2", "ticks"))
    cluster.run("node", "partition", "node-1")
    heard = notes(cluster, "node-2", "ticks")
    for words in (["logs", "near"], ["exec", "near", "--", "true"]):
        assert "node-1" in cluster.refusal(*words)
    assert next_round() == near
    assert notes(cluster, "node-2", "ticks") == heard

    cluster.run("node", "heal", "node-1")
    assert next_round() == near | far
    wait_for(lambda: notes(cluster, "node-2", "ticks") != heard)
    assert restarts(cluster, "listener") == 0


def test_each_fault_replaces_each_other_by_the_time_that_the_call_returns(cluster):
    def call(method, request):
        done = cluster.execute(
            *("grpcurl", "-cacert", cluster.folder / "ca.crt", "-d", json.dumps(request)),
            *("-H", f"authorization: Bearer {cluster.token()}"),
            *((cluster.folder / "address").read_text().strip(), f"pinnace.v1.Faults/{method}"),
        )
        assert done.returncode == 0, done.stderr

    start(cluster, server("web", "node-1", spec=TOLERATES_ALL))
    for target, fault, containers, cut in [
        ("api-server", "STOP", {"THAWED"}, False),
        ("api-server", "PAUSE", {"THAWED"}, False),
        ("zone/zone-a", "PARTITION", {"THAWED"}, True),
        ("node/node-1", "PAUSE", {"FROZEN"}, False),
        ("node/node-1", "PARTITION", {"THAWED"}, True),
        ("node/node-1", "DROP_REPLIES", {"THAWED"}, False),
        ("node/node-1", "PAUSE", {"FROZEN"}, False),
        ("node/node-1", "STOP", set(), True),
        ("node/node-1", "PAUSE", set(), False),
    ]:
        call("Inject", {"fault": {"target": target, "type": fault}})
        assert (freezer_states(cluster), is_partitioned(cluster)) == (containers, cut), (
            target,
            fault,
        )
    call("Heal", {"target": "all"})
    wait_for(lambda: restarts(cluster, "web"), 1)


@pytest.mark.parametrize(
    ("fault", "state"), [("pause", ({"FROZEN"}, False)), ("partition", ({"THAWED"}, True))]
)
def test_a_fault_outlasts_restarts_and_an_agent_that_missed_the_heal_catches_up(
    cluster, fault, state
):
    by_exec = STRICT_PROBE | {"exec": {"command": ["true"]}}
    start(cluster, server("web", "node-1", spec=TOLERATES_ALL, livenessProbe=by_exec))
    cluster.run("node", fault, "node-1")
    docker("kill", cluster.container_of("api-server"))
    with agent_down(cluster):
        pass
    docker("start", cluster.container_of("api-server"))
    wait_for(lambda: cluster.attempt("fault", "list").returncode, 0)
    assert (freezer_states(cluster), is_partitioned(cluster)) == state
    cluster.run("node", fault, "node-1")  # Returns once the new agent has confirmed it.
    assert (freezer_states(cluster), is_partitioned(cluster)) == state

    with agent_down(cluster):
        assert "node/node-1 has not carried out the heal" in cluster.refusal(
            "node", "heal", "node-1"
        )
        assert (freezer_states(cluster), is_partitioned(cluster)) == state
    wait_for(lambda: (freezer_states(cluster), is_partitioned(cluster)), ({"THAWED"}, False))
    cluster.wait_for_nodes()
    wait_for(lambda: is_ready(cluster.get("pod", "web")))
    assert restarts(cluster, "web") == 0


def test_pauses_catch_containers_as_they_start_and_fail_no_probe(cluster):
    slow = STRICT_PROBE | {"exec": {"command": ["sleep", "0.8"]}, "timeoutSeconds": 10}
    start(cluster, server("web", "node-1", spec=TOLERATES_ALL, livenessProbe=slow))
    for number in range(8):
        cluster.apply(server(f"new-{number}", "node-1", spec=TOLERATES_ALL))
        cluster.run("node", "pause", "node-1")
        assert freezer_states(cluster) == {"FROZEN"}
        cluster.run("node", "heal", "node-1")
        assert freezer_states(cluster) == {"THAWED"}
    wait_for(lambda: all(map(is_ready, cluster.get("pods"))))
    assert {restarts(cluster, name_of(each)) for each in cluster.get("pods")} == {0}
    assert "Unhealthy" not in events(cluster, "web")


def test_faults_that_catch_exec_probes_as_they_start_leave_nothing_stuck(cluster):
    # Each heal restarts the interrupted probes, so the next pause finds them half started.
    slow = STRICT_PROBE | {"exec": {"command": ["sleep", "0.9"]}, "timeoutSeconds": 10}
    names = [f"web-{number}" for number in range(3)]
    start(
        cluster,
        *(server(name, "node-1", spec=TOLERATES_ALL, readinessProbe=slow) for name in names),
    )
    for _ in range(20):
        cluster.run("node", "pause", "node-1")
        cluster.run("node", "heal", "node-1")
    assert freezer_states(cluster) == {"THAWED"}
    assert [cluster.in_pod(name, "echo alive") for name in names] == ["alive\n"] * 3
    assert [restarts(cluster, name) for name in names] == [0] * 3

    for fault in ["pause", "heal", "pause", "stop"]:
        cluster.run("node", fault, "node-1")
    assert freezer_states(cluster) == set()
    cluster.run("node", "heal", "node-1")
    wait_for(lambda: [restarts(cluster, name) for name in names], [1] * 3)


def test_a_pause_fails_no_hook(cluster):
    hooks = {"postStart": {"exec": {"command": ["true"]}}}
    item = server("web", "node-1", spec=TOLERATES_ALL | {"restartPolicy": "Never"})
    item["spec"]["containers"] += [
        pod("side", "sleep 1000", lifecycle=hooks)["spec"]["containers"][0] | {"name": f"side-{n}"}
        for n in range(6)
    ]
    cluster.apply(item)

    def settles_between_pauses():
        cluster.run("node", "pause", "node-1")
        cluster.run("node", "heal", "node-1")
        found = cluster.get("pod", "web")
        return is_ready(found) or '"terminated"' in json.dumps(found["status"])

    wait_for(settles_between_pauses)
    assert "FailedPostStartHook" not in events(cluster, "web")
    assert is_ready(cluster.get("pod", "web"))


def test_a_pause_outlasts_a_restart_of_containerd(cluster):
    start(cluster, server("web", "node-1", spec=TOLERATES_ALL))
    cluster.run("node", "pause", "node-1")
    cluster.on_node("node-1", "kill -KILL $(pidof containerd); until ctr version; do :; done")
    assert freezer_states(cluster) == {"FROZEN"}
    wait_for(lambda: cluster.attempt("node", "pause", "node-1").returncode, 0)
    cluster.run("node", "heal", "node-1")
    assert freezer_states(cluster) == {"THAWED"}
    cluster.wait_for_nodes()
    wait_for(lambda: is_ready(cluster.get("pod", "web")))
    assert restarts(cluster, "web") == 0


def test_a_paused_node_shuts_down_in_order(cluster):
    script = "trap 'echo term >>/notes/log; exit' TERM; sleep 1000 & wait"
    here = TOLERATES_ALL | {"nodeName": "node-1", "terminationGracePeriodSeconds": 30}
    start(cluster, with_folder(cluster, pod("app", script, here)))
    cluster.run("node", "pause", "node-1")
    docker("restart", "--time=60", cluster.container_of("node-1"))
    assert notes(cluster, "node-1", "log") == "term\n"
    cluster.run("node", "heal", "node-1")
    wait_for(lambda: restarts(cluster, "app"), 1)


@pytest.fixture
def drill_image(tmp_path):
    image = "pinnace:test-faults"
    recipe = tmp_path / "Dockerfile"
    recipe.write_text(f"FROM {runtime_image()}\nCOPY . /usr/local/bin/\n")
    docker("build", "--tag", image, "--file", recipe, PINNACE.parent)
    yield image
    docker("rmi", image)


def test_the_faults_of_a_drill_are_as_real(tmp_path, drill_image):
    def check(name, script):
        """Steps that run a script on node-2, and expect it to succeed."""
        item = pod(name, script, {"nodeName": "node-2", "restartPolicy": "Never"})
        (tmp_path / f"{name}.json").write_text(json.dumps(item))
        succeeded = [{"of": f"pod/{name}", "phase": "Succeeded"}]
        return [{"apply": f"{name}.json"}, {"eventually": succeeded, "within": "90s"}]

    ask = "timeout 3 wget -qO- http://web"
    answers = f"until {ask}; do sleep 0.2; done"
    steps = check("answers", answers)
    for fault in ["partition", "pause", "stop"]:
        steps += [{fault: "node/node-1"}, *check(f"silent-in-{fault}", f"! {ask} && ! {ask}")]
        steps += [{"heal": "node/node-1"}, *check(f"answers-after-{fault}", answers)]
        count = 1 if fault == "stop" else 0
        restarted = {"of": "pod/web", "minReady": 1, "minRestarts": count, "maxRestarts": count}
        steps += [{"eventually": [restarted], "within": "60s"}]
    story = {"apiVersion": "pinnace.dev/v1", "kind": "Drill", "nodes": 2, "steps": steps}
    documents = [story, server("web", "node-1", spec=TOLERATES_ALL), service_with_unready_pods()]
    path = tmp_path / "faults.yaml"
    path.write_text("\n---\n".join(map(json.dumps, documents)))

    done = drill(path, "--on", "compose", "--image", drill_image, "--compose-command", COMPOSE)
    assert done.returncode == 0, done.stdout + done.stderr
