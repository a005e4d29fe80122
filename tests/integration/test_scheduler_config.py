"""--scheduler-config, and priority classes as files."""

import json

import pytest
from harness import ROOT, Cluster, name_of, replica_set, wait_for

EXAMPLES = ROOT / "examples/scheduler"
HEAD = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"


def test_a_second_profile_with_added_affinity(new_cluster):
    cluster = new_cluster("--scheduler-config", EXAMPLES / "two-profiles.yaml")
    assert cluster.attempt("apply", "-f", EXAMPLES / "second-profile.yaml").stderr == ""
    enforced = "0/3 nodes are available: 3 node(s) didn't match scheduler-enforced node affinity."
    wait_for(lambda: cluster.why_pending("-l", "app=cache"), 3 * [enforced])
    waiting = name_of(cluster.pods("cache")[0])
    assert "the profile's addedAffinity wants disk=ssd" in cluster.run("explain", waiting)

    cluster.run("label", "node", "node-2", "node-3", "disk=ssd")
    wait_for(lambda: cluster.running_on("cache") in (3 * ["node-2"], 3 * ["node-3"]))
    cluster.apply(replica_set("web", 3))
    wait_for(lambda: "node-1" in cluster.running_on("web"))
    sources = {
        e["source"]["component"] for e in cluster.get("events") if e["reason"] == "Scheduled"
    }
    assert sources == {"default-scheduler", "ssd-only"}


def test_the_configuration_is_remembered_and_a_change_restarts_only_the_scheduler(cluster):
    cluster.run("label", "node", "node-1", "disk=ssd")
    applied = cluster.attempt("apply", "-f", EXAMPLES / "second-profile.yaml")
    assert 'no profile is named "ssd-only"' in applied.stderr
    wait_for(lambda: len(cluster.pods("cache")), 3)
    assert "left for another scheduler" in cluster.run("explain", name_of(cluster.pods("cache")[0]))

    server = cluster.pid("api-server")
    cluster.run("up", "--scheduler-config", EXAMPLES / "two-profiles.yaml")
    assert cluster.pid("api-server") == server
    cluster.run("down")
    cluster.run("up")
    cluster.run("scale", "rs", "cache", "--replicas", "4")
    wait_for(lambda: cluster.running_on("cache"), 4 * ["node-1"])

    cluster.run("up", "--scheduler-config", "")
    applied = cluster.attempt("apply", "-f", EXAMPLES / "second-profile.yaml")
    assert "no profile is named" in applied.stderr


def profile(text):
    return HEAD + "profiles:\n- " + text


def args(plugin, text):
    return profile(f"pluginConfig:\n  - name: {plugin}\n    args: {text}")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "must hold one KubeSchedulerConfiguration, not 0"),
        ("apiVersion: v1\nkind: Pod", ":2: kind: must be KubeSchedulerConfiguration"),
        (HEAD.replace("/v1", "/v1beta2"), ":1: apiVersion: Unsupported value"),
        (HEAD + "profile: []", ':3: profile: unknown field; did you mean "profiles"?'),
        (HEAD + "extenders: [{urlPrefix: x}]", ":3: extenders: Forbidden"),
        (HEAD + "profiles: [{}, {}]", "profiles[0].schedulerName: Required"),
        (HEAD + "profiles: [{schedulerName: a}, {schedulerName: a}]", "Duplicate"),
        (
            profile("plugins:\n    score:\n      enabled:\n      - name: NodeAfinity"),
            ':7: profiles[0].plugins.score.enabled[0].name: Invalid value: "NodeAfinity": there '
            'is no such plugin; did you mean "NodeAffinity"?',
        ),
        (profile("plugins: {filter: {disabled: [{name: Coscheduling}]}}"), '"Coscheduling"'),
        (profile("plugins: {score: {enabled: [{name: NodePorts}]}}"), "has no such step"),
        (profile("plugins: {multiPoint: {disabled: [{name: '*'}]}}"), "enable DefaultBinder"),
        (profile("plugins: {preFilter: {disabled: [{name: NodePorts}]}}"), "NodePorts fails"),
        (
            args("NodeAffinity", "{addedAfinity: {}}"),
            ":6: profiles[0].pluginConfig[0].args.addedAfinity",
        ),
        (args("NodePorts", "{a: 1}"), "NodePorts takes no arguments"),
        (
            args("InterPodAffinity", "{hardPodAffinityWeight: 101}"),
            "hardPodAffinityWeight: Invalid",
        ),
        (args("NodeResourcesFit", "{scoringStrategy: {type: RequestedToCapacityRatio}}"), "shape"),
        (args("PodTopologySpread", "{defaultConstraints: [{maxSkew: 1}]}"), "set it to List"),
    ],
)
def test_a_bad_configuration_starts_nothing(tmp_path, text, said):
    (tmp_path / "config.yaml").write_text(text)
    cluster = Cluster(tmp_path / "cluster")
    assert said in cluster.refusal("up", "--scheduler-config", tmp_path / "config.yaml")
    assert not cluster.folder.exists()


def test_what_kube_scheduler_writes_out_is_read(new_cluster, tmp_path):
    (tmp_path / "config.yaml").write_text(
        args(
            "DefaultPreemption",
            "{apiVersion: kubescheduler.config.k8s.io/v1, kind: DefaultPreemptionArgs, "
            "minCandidateNodesAbsolute: 100}\n",
        )
        + "clientConnection: {kubeconfig: /etc/kubernetes/scheduler.conf, qps: 50.5}\n"
        + "leaderElection: {leaderElect: true, leaseDuration: 15s}\n"
        + "percentageOfNodesToScore: 30\n"
    )
    done = new_cluster().attempt("up", "--scheduler-config", tmp_path / "config.yaml")
    assert done.returncode == 0
    assert ":9: percentageOfNodesToScore: ignored; every node is scored" in done.stderr


def test_a_pod_and_its_priority_class_can_be_in_one_file(cluster):
    spec = {"priorityClassName": "gold", "containers": [{"name": "app", "image": "app:1"}]}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec}
    assert "no PriorityClass" in cluster.refusal("apply", "-f", "-", stdin=json.dumps(pod))
    gold = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "value": 7}
    cluster.apply(
        {"apiVersion": "v1", "kind": "List", "items": [pod, gold | {"metadata": {"name": "gold"}}]}
    )
    assert cluster.get("pod", "web")["spec"]["priority"] == 7
