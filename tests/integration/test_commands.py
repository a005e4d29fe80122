"""The pinnace command, and the README's gRPC tour."""

import json
import re
import socket
import subprocess

import pytest
from harness import PINNACE, ROOT, Cluster, is_ready, json_objects, name_of, replica_set, wait_for

GOOD = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: good\n---\n"
POD = """apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: good
spec:
  containers:
    - name: web
      image: nginx
"""


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (POD.replace("image:", "imag:"), 14, ["spec.containers[0].imag", '"image"']),
        (POD.replace("  name: web\n ", "  name: Web\n ", 1), 9, ["metadata.name", "lowercase"]),
        (POD.replace("  containers", "\tcontainers"), 12, ["tab"]),
        (POD.replace("  containers", "\u00a0\u00a0containers"), 12, ["non-breaking"]),
        (POD + "    ports:\n    - containerPort: 80\n", 15, ["indent"]),
        (POD + "  ports:\n    - containerPort: 80\n", 15, ["spec.ports", "indent"]),
        (POD.replace("namespace: good", "namespace: other"), 10, ['"other" not found']),
    ],
)
def test_a_bad_manifest_is_explained_and_nothing_is_applied(cluster, tmp_path, text, line, words):
    (tmp_path / "bad.yaml").write_text(GOOD + text)
    error = cluster.refusal("apply", "-f", tmp_path / "bad.yaml")
    for word in [f"bad.yaml:{line}:", *words]:
        assert word in error
    assert "good" not in map(name_of, cluster.get("namespaces"))


def test_apply_reads_a_folder_and_a_list(cluster, tmp_path):
    (tmp_path / "a.yaml").write_text(POD + "---\n" + GOOD)
    (tmp_path / "notes.txt").write_text("not a manifest")
    items = [replica_set("one", 1), replica_set("two", 1)]
    (tmp_path / "b.json").write_text(
        json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
    )
    assert cluster.run("apply", "-f", tmp_path).splitlines() == [
        "namespace/good created",
        "pod/web created",
        "replicaset.apps/one created",
        "replicaset.apps/two created",
    ]
    assert cluster.run("apply", "-f", tmp_path).count(" unchanged\n") == 4
    wait_for(lambda: len(cluster.get("pods", "-A")), 3)
    cluster.run("delete", "-f", tmp_path)
    wait_for(lambda: cluster.get("pods", "-A"), [])


def test_what_get_prints_can_be_applied_again(cluster):
    cluster.apply(replica_set("web", 2))
    wait_for(lambda: cluster.get("rs", "web")["status"].get("availableReplicas"), 2)
    exported = cluster.run("get", "rs", "-o", "yaml").replace("replicas: 2", "replicas: 3")
    assert "configured" in cluster.run("apply", "-f", "-", stdin=exported)
    wait_for(lambda: len(cluster.running_on("web")), 3)


def test_an_export_restores_a_deleted_object_but_overwrites_no_later_change(cluster):
    cluster.apply(replica_set("web", 0))
    exported = cluster.run("get", "rs", "web", "-o", "yaml", "--show-managed-fields")
    cluster.run("scale", "rs", "web", "--replicas", 1)
    assert "modified" in cluster.refusal("apply", "-f", "-", stdin=exported)
    cluster.run("delete", "rs", "web")
    assert "created" in cluster.run("apply", "-f", "-", stdin=exported)
    assert cluster.get("rs", "web")["spec"]["replicas"] == 0


def test_flags_may_be_spelled_as_for_kubectl(cluster):
    for flag in "--dry-run", "--dry-run=client", "--dry-run=server":
        assert "(dry run)" in cluster.run("apply", flag, "-f=-", stdin=GOOD + POD)
    assert "pod/web created" in cluster.run("apply", "--dry-run=none", "-f=-", stdin=GOOD + POD)
    for namespace in ["-n", "good"], ["-n=good"], ["-ngood"], ["--namespace=good"]:
        assert cluster.run(*namespace, "get", "pods", "-o=name", "-l=app!=db") == "pod/web\n"
        assert cluster.run("get", "pods", *namespace, "-o=name") == "pod/web\n"
    assert cluster.run("help", "get") == cluster.run("get", "--help")
    assert cluster.run("version") == cluster.run("--version")


def test_output_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        assert subprocess.run([PINNACE, "--help"], stdout=full, check=False).returncode == 1


@pytest.mark.parametrize(("cascade", "left"), [("foreground", 0), ("orphan", 2)])
def test_delete_returns_when_the_cascade_is_done(cluster, cascade, left):
    cluster.apply(replica_set("web", 2))
    wait_for(lambda: len(cluster.running_on("web")), 2)
    cluster.run("delete", "rs", "web", f"--cascade={cascade}")
    assert [pod["metadata"].get("ownerReferences") for pod in cluster.pods("web")] == [None] * left


def test_a_command_that_changes_objects_must_say_which(cluster):
    assert "--all" in cluster.refusal("delete", "nodes")
    assert "empty" in cluster.refusal("delete", "nodes", "")
    assert "did you mean pods" in cluster.refusal("get", "pdos")
    assert "--overwrite" in cluster.refusal("label", "node/node-1", "kubernetes.io/os=plan9")
    assert len(cluster.get("nodes", "-l", "kubernetes.io/os=linux")) == 3


def test_users_text_cannot_steer_the_terminal(cluster):
    item = replica_set("web", 0)
    item["metadata"]["annotations"] = {"note": "\x1b[2J"}
    item["spec"]["template"]["spec"]["containers"][0]["image"] = "a\x1b[2Jb"
    cluster.apply(item)
    for words in ["describe"], ["get", "-o", "wide"], ["get", "-o", "yaml"], ["get", "-o", "json"]:
        assert "\x1b" not in cluster.run(*words, "rs", "web")


def test_nodes_come_and_go_on_a_live_cluster(new_cluster):
    cluster = new_cluster("--nodes", "20", "--node-grace", "2s")
    cluster.run("node", "add", "big", "--cpu", "64", "--label", "size=big")
    assert cluster.get("node", "big")["status"]["allocatable"]["cpu"] == "64"
    cluster.run("node", "stop", "node-19")
    wait_for(lambda: [name_of(n) for n in cluster.get("nodes") if not is_ready(n)], ["node-19"])
    cluster.run("node", "start", "node-19")
    cluster.run("node", "remove", "node-2")
    assert [is_ready(node) for node in cluster.get("nodes")] == [True] * 20


def test_a_stale_pid_file_gets_no_other_program_killed(cluster):
    cluster.kill("scheduler")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        (cluster.folder / "scheduler.pid").write_text(f"{bystander.pid}\n")
        cluster.run("down")
        assert bystander.poll() is None


def test_a_port_in_use_is_named(tmp_path):
    cluster = Cluster(tmp_path / "cluster")
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert str(port) in cluster.refusal("up", "--grpc-port", port)
    cluster.attempt("down", "--wipe")


def test_a_simulated_cluster_explains_that_it_has_no_containers(cluster):
    cluster.apply(replica_set("web", 1))
    wait_for(lambda: len(cluster.running_on("web")), 1)
    pod = name_of(cluster.pods("web")[0])
    assert "is simulated" in cluster.refusal("logs", pod)
    assert "is simulated" in cluster.refusal("exec", pod, "--", "true")
    assert "no node of this cluster runs containers" in cluster.refusal("image", "load", "app:1")


def test_every_command_has_examples():
    about_objects = ["apply", "get", "describe", "delete", "scale", "label"]
    for command in [
        "up",
        "down",
        "status",
        *about_objects,
        "logs",
        "exec",
        "image",
        "fault",
        "drill",
        "plan",
    ]:
        assert f"  pinnace {command}" in subprocess.check_output(
            [PINNACE, command, "--help"], text=True
        )


def test_the_readmes_grpcurl_commands_work(cluster):
    readme = (ROOT / "README.md").read_text()
    script = re.search(r"## Over gRPC.*?```sh\n(.*?)```", readme, re.DOTALL).group(1)
    running = set()
    with cluster.stream("bash", "-e", "-c", script) as output:
        for reply in json_objects(output):
            pods = (event["object"]["pod"] for event in reply.get("events", []))
            running |= {name_of(pod) for pod in pods if pod["status"]["phase"] == "Running"}
            if len(running) == 2:
                break
    assert running == set(map(name_of, cluster.pods("hello")))
    assert len(running) == 2
