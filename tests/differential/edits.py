"""Random edits of a manifest, as merge patches: both valid changes and mistakes."""

from random import Random

import manifests
from clusters import Json
from manifests import containers, maybe
from objects import BROKEN_IMAGE, SLOT, SLOTS, at

TAINT = "example.com/maintenance"


def in_pod_spec(**fields: object) -> Json:
    return {"template": {"spec": fields}}


def template_edits(random: Random, spec: Json) -> list[Json]:
    images = ["app:1", "app:2", "app:2", "app:3", "app:4", BROKEN_IMAGE, BROKEN_IMAGE]
    restart = {"kubectl.kubernetes.io/restartedAt": f"day {random.randint(1, 9)}"}
    edits = [in_pod_spec(containers=containers(image)) for image in images]
    edits.append({"template": {"metadata": {"annotations": restart}}})
    if at(spec, "template", "spec", "nodeSelector"):
        edits.append(in_pod_spec(nodeSelector={SLOT: maybe(random, 0.8, *SLOTS, "none") or "a"}))
    return edits


def workload_edits(random: Random, kind: str, spec: Json) -> list[Json]:
    if kind == "Job":
        count = random.randint(1, 4)
        return [
            *[{"suspend": not spec.get("suspend")}] * (8 if spec.get("suspend") else 3),
            *[{"parallelism": random.randint(0, 3)}] * 3,
            {"parallelism": count, "completions": count},
            {"backoffLimit": random.randint(0, 3)},
            {"activeDeadlineSeconds": 36000},
            {"ttlSecondsAfterFinished": 0},
            in_pod_spec(nodeSelector={SLOT: random.choice(SLOTS)}),
        ]
    edits = template_edits(random, spec)
    edits.append({"minReadySeconds": random.choice([0, 0, 5, manifests.NEVER_AVAILABLE])})
    if kind != "DaemonSet":
        edits += [{"replicas": random.randint(0, 4)}] * 2
        edits.append(random.choice(edits) | {"replicas": random.randint(1, 4)})
    if kind in ("Deployment", "StatefulSet", "DaemonSet"):
        edits.append({"revisionHistoryLimit": random.randint(0, 2)})
    match kind:
        case "Deployment":
            edits += [{"paused": not spec.get("paused")}] * (8 if spec.get("paused") else 2)
            edits.append({"strategy": manifests.deployment_strategy(random)})
        case "StatefulSet":
            edits += [{"updateStrategy": manifests.stateful_strategy(random)}] * 3
            edits += [{"persistentVolumeClaimRetentionPolicy": manifests.retention(random)}] * 2
            edits.append({"ordinals": {"start": random.randint(0, 2)}})
        case "DaemonSet":
            edits += [{"updateStrategy": manifests.daemon_strategy(random)}] * 2
            edits.append(in_pod_spec(nodeSelector={SLOT: None}))
            edits.append(
                in_pod_spec(tolerations=maybe(random, 0.7, [{"key": TAINT, "operator": "Exists"}]))
            )
    return edits


def service_edits(random: Random) -> list[Json]:
    return [
        {"selector": {"app": random.choice(["web", "db", "stray"])}},
        {"ports": manifests.service_ports(random)},
        {"type": random.choice(["ClusterIP", "NodePort", "LoadBalancer"]), "externalName": None},
        {"publishNotReadyAddresses": random.random() < 0.5},
        {"sessionAffinity": random.choice(["ClientIP", "None"])},
        {"externalTrafficPolicy": "Local"},
        random.choice([{"selector": None}, {"type": "ExternalName", "externalName": "a.example"}]),
    ]


def edit(random: Random, item: Json) -> Json:
    if random.random() < 0.08:
        note = {"example.com/team": maybe(random, 0.8, "red", "blue")}
        return {"metadata": {random.choice(["labels", "annotations"]): note}}
    match item["kind"]:
        case "Service":
            edits = service_edits(random)
        case "PodDisruptionBudget":
            selector = {"matchLabels": {"app": random.choice(["web", "db", "stray"])}}
            edits = [manifests.budget_bounds(random)] * 3 + [{"selector": selector}]
        case kind:
            edits = workload_edits(random, kind, item["spec"])
    return {"spec": random.choice(edits)}


WORKLOAD_MISTAKES: list[Json] = [
    {"template": {"metadata": {"labels": {"app": "typo"}}}},
    in_pod_spec(containers=[]),
    in_pod_spec(containers=[{"name": "App", "image": "app:1"}]),
    in_pod_spec(containers=[{"name": "app"}]),
]
SET_MISTAKES: list[Json] = [
    *WORKLOAD_MISTAKES,
    {"minReadySeconds": -1},
    in_pod_spec(restartPolicy="Never"),
    in_pod_spec(activeDeadlineSeconds=60),
]
NEW_SELECTOR: Json = {
    "selector": {"matchLabels": {"tier": "front"}},
    "template": {"metadata": {"labels": {"tier": "front"}}},
}
NO_ROOM = {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 0}}
MISTAKES: dict[str, list[Json]] = {
    "ReplicationController": [*SET_MISTAKES, {"replicas": -1}],
    "ReplicaSet": [*SET_MISTAKES, NEW_SELECTOR, {"replicas": -1}],
    "Deployment": [
        *SET_MISTAKES,
        NEW_SELECTOR,
        {"replicas": -1},
        {"strategy": NO_ROOM},
        {"strategy": {"type": "Recreate", "rollingUpdate": {"maxSurge": 1}}},
        {"strategy": {"rollingUpdate": {"maxUnavailable": "110%"}}},
        {"progressDeadlineSeconds": 0},
        {"revisionHistoryLimit": -1},
    ],
    "DaemonSet": [
        *SET_MISTAKES,
        NEW_SELECTOR,
        {"updateStrategy": NO_ROOM},
        {"updateStrategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 1}}},
        {"updateStrategy": {"type": "Recreate"}},
    ],
    "StatefulSet": [
        *SET_MISTAKES[:2],
        *SET_MISTAKES[4:],
        NEW_SELECTOR,
        {"replicas": -1},
        {"serviceName": "other"},
        {"podManagementPolicy": "Ordered"},
        {"volumeClaimTemplates": [{"metadata": {"name": "logs"}, "spec": manifests.DISK}]},
        {"updateStrategy": {"rollingUpdate": {"partition": -1}}},
        {"ordinals": {"start": -1}},
        {"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Keep"}},
    ],
    "Job": [
        *WORKLOAD_MISTAKES,
        NEW_SELECTOR,
        in_pod_spec(containers=containers("app:2")),
        in_pod_spec(restartPolicy="Always"),
        {"completions": 7},
        {"parallelism": -1},
        {"completionMode": "Indexed"},
        {"backoffLimitPerIndex": 3},
        {"maxFailedIndexes": 9},
        {"podReplacementPolicy": "Never"},
        {"managedBy": "example.com/queue"},
    ],
    "Service": [
        {"clusterIP": "10.96.0.9"},
        {"ports": [{"port": 80}, {"port": 81}]},
        {"ports": [{"port": 70000}]},
        {"type": "Internal"},
    ],
    "PodDisruptionBudget": [{"minAvailable": 1, "maxUnavailable": 1}, {"minAvailable": "200%"}],
}
