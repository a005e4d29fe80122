"""Random manifests, as people write them."""

from random import Random
from typing import TypeVar

from api import API_VERSIONS
from clusters import Json
from objects import BROKEN_IMAGE, EXIT_CODES, LINGERS, POOL, SLOT, SLOTS, merged

T = TypeVar("T")

# In seconds. Pods are said to have started years ago, and no test lasts ten hours.
NEVER_AVAILABLE, NO_DEADLINE = 2_000_000_000, 2_100_000_000
IGNORED_EXIT_CODE = 42
DISK = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def maybe(random: Random, chance: float, *values: T) -> T | None:
    """One of the values, or else None, which leaves a field out."""
    return random.choice(values) if random.random() < chance else None


def manifest(kind: str, name: str, **fields: object) -> Json:
    head = {"apiVersion": API_VERSIONS[kind], "kind": kind, "metadata": {"name": name}}
    result: Json = merged(head, fields)
    return result


def containers(image: str) -> list[Json]:
    return [{"name": "app", "image": image, "ports": [{"name": "http", "containerPort": 8080}]}]


def template(random: Random, app: str, pool: str) -> Json:
    """Each template names one node, so that the scheduler has no equal nodes to choose from."""
    return {
        "metadata": {"labels": {"app": app}, "annotations": maybe(random, 0.1, {LINGERS: "yes"})},
        "spec": {
            "containers": containers(maybe(random, 0.07, BROKEN_IMAGE) or "app:1"),
            "nodeSelector": {POOL: pool, SLOT: random.choice(SLOTS)},
        },
    }


def deployment_strategy(random: Random) -> Json:
    if random.random() < 0.3:
        return {"type": "Recreate", "rollingUpdate": None}
    surge, unavailable = random.choice(
        [(0, 1), (1, 0), (1, 1), (2, 0), (0, 2), ("50%", "50%"), ("100%", 0), (0, "10%")]
    )
    bounds = {"maxSurge": surge, "maxUnavailable": unavailable}
    return {"type": "RollingUpdate", "rollingUpdate": bounds}


def stateful_strategy(random: Random) -> Json:
    if random.random() < 0.25:
        return {"type": "OnDelete", "rollingUpdate": None}
    partition = maybe(random, 0.8, *({"partition": n} for n in range(4)))
    return {"type": "RollingUpdate", "rollingUpdate": partition}


def daemon_strategy(random: Random) -> Json:
    if random.random() < 0.25:
        return {"type": "OnDelete"}
    surge, unavailable = random.choice([(0, 1), (0, 2), (0, "50%"), (1, 0), (2, 0), ("100%", 0)])
    bounds = {"maxSurge": surge, "maxUnavailable": unavailable}
    return {"type": "RollingUpdate", "rollingUpdate": bounds}


def retention(random: Random) -> Json:
    return {when: random.choice(["Retain", "Delete"]) for when in ("whenDeleted", "whenScaled")}


def job_spec(random: Random) -> Json:
    indexed = random.random() < 0.45
    restarts = random.random() < 0.15
    exits = ["-", "-", "-", "0", "1"] + (["0,-", "0,1,-", "1,0", "-,1"] if indexed else [])
    spec: Json = {
        "completions": random.randint(2, 4) if indexed else maybe(random, 0.65, 1, 2, 3, 4),
        "parallelism": maybe(random, 0.8, 1, 2, 2, 3),
        "backoffLimit": maybe(random, 0.8, 0, 1, 2, 3),
        "suspend": maybe(random, 0.2, True),
        "ttlSecondsAfterFinished": maybe(random, 0.1, 0, 36000),
        "podReplacementPolicy": maybe(random, 0.2, "Failed"),
        "template": {
            "metadata": {"annotations": {EXIT_CODES: random.choice(exits)}},
            "spec": {"restartPolicy": "OnFailure" if restarts else "Never"},
        },
    }
    if indexed:
        rules = [{"succeededIndexes": "0"}, {"succeededCount": 2}, {"succeededIndexes": "0-1"}]
        spec["completionMode"] = "Indexed"
        spec["successPolicy"] = maybe(random, 0.25, {"rules": [random.choice(rules)]})
    actions = ["FailJob", "Count"]
    if indexed and not restarts and random.random() < 0.45:
        spec["backoffLimitPerIndex"] = random.randint(0, 1)
        spec["maxFailedIndexes"] = maybe(random, 0.4, 0, 1)
        spec["backoffLimit"] = maybe(random, 0.2, 2)
        actions.append("FailIndex")
    if not restarts and random.random() < 0.35:
        failure_rules = [
            {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]},
            {"action": "Ignore", "onExitCodes": {"operator": "In", "values": [IGNORED_EXIT_CODE]}},
            {"action": random.choice(actions), "onExitCodes": {"operator": "In", "values": [1]}},
        ]
        spec["podFailurePolicy"] = {"rules": random.sample(failure_rules, random.randint(1, 3))}
    return spec


def workload(random: Random, kind: str, name: str, pool: str) -> Json:
    labels = {"app": name}
    spec: Json = {"selector": {"matchLabels": labels}, "template": template(random, name, pool)}
    if kind not in ("DaemonSet", "Job"):
        spec["replicas"] = maybe(random, 0.95, 1, 2, 2, 3, 3, 4)
    if kind != "Job":
        spec["minReadySeconds"] = maybe(random, 0.12, 5, NEVER_AVAILABLE)
    if kind in ("Deployment", "StatefulSet", "DaemonSet"):
        spec["revisionHistoryLimit"] = maybe(random, 0.3, 0, 1, 2)
    pod_spec = spec["template"]["spec"]
    match kind:
        case "ReplicationController":
            spec["selector"] = maybe(random, 0.5, labels)
        case "Deployment":
            spec["strategy"] = maybe(random, 0.65, deployment_strategy(random))
            spec["progressDeadlineSeconds"] = NO_DEADLINE
            spec["paused"] = maybe(random, 0.04, True)
        case "DaemonSet":
            spec["updateStrategy"] = maybe(random, 0.6, daemon_strategy(random))
            del pod_spec["nodeSelector"][SLOT]
        case "StatefulSet":
            spec["serviceName"] = maybe(random, 0.9, name)
            spec["podManagementPolicy"] = maybe(random, 0.35, "Parallel")
            spec["updateStrategy"] = maybe(random, 0.4, stateful_strategy(random))
            spec["ordinals"] = maybe(random, 0.15, {"start": 1}, {"start": 3})
            if random.random() < 0.55:
                spec["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": DISK}]
                spec["persistentVolumeClaimRetentionPolicy"] = maybe(random, 0.7, retention(random))
                # Kubernetes has no provisioner here, so its scheduler would wait for the claims.
                pod_spec["nodeName"] = f"{pool}-{pod_spec.pop('nodeSelector')[SLOT]}"
                pod_spec["tolerations"] = [{"operator": "Exists"}]
        case "Job":
            if random.random() < 0.25:
                spec["manualSelector"] = True
            else:
                del spec["selector"]
            spec = merged(spec, job_spec(random))
    return manifest(kind, name, spec=spec)


def bare_pod(random: Random, name: str, app: str, pool: str) -> Json:
    return manifest("Pod", name, **template(random, app, pool))


def service_ports(random: Random) -> list[Json]:
    web = {"name": "web", "port": 80, "targetPort": random.choice([8080, "http", "absent"])}
    return random.choice([[web], [web], [web, {"name": "dns", "port": 53, "protocol": "UDP"}]])


def service(random: Random, name: str) -> Json:
    exposure = [{"clusterIP": "None"}, {"type": "NodePort"}, {"type": "LoadBalancer"}]
    spec = {
        "selector": {"app": name},
        "ports": service_ports(random),
        "publishNotReadyAddresses": maybe(random, 0.2, True),
    }
    return manifest("Service", name, spec=spec | (maybe(random, 0.55, *exposure) or {}))


def budget_bounds(random: Random) -> Json:
    bound = random.choice(["minAvailable", "maxUnavailable"])
    value = random.choice([0, 1, 1, 2, "50%", "100%"])
    return {"minAvailable": None, "maxUnavailable": None} | {bound: value}


def budget(random: Random, name: str, app: str) -> Json:
    spec = {
        "selector": {"matchLabels": maybe(random, 0.9, {"app": app})},
        "unhealthyPodEvictionPolicy": maybe(random, 0.3, "AlwaysAllow", "IfHealthyBudget"),
    }
    return manifest("PodDisruptionBudget", name, spec=spec | budget_bounds(random))
