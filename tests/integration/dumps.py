"""Objects as a dump of a Kubernetes cluster has them, with uids, owners and statuses."""

import copy
import json
from typing import Any

Json = dict[str, Any]

VERSIONS = {
    **dict.fromkeys(["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"], "apps/v1"),
    **dict.fromkeys(["Database", "Fleet"], "example.com/v1"),
    "Job": "batch/v1",
    "PodDisruptionBudget": "policy/v1",
    "RuntimeClass": "node.k8s.io/v1",
}
UNNAMESPACED = {"Namespace", "Node", "PersistentVolume", "RuntimeClass"}


def new(kind: str, name: str, **members: Any) -> Json:
    metadata = {"name": name, "uid": f"{kind}-{name}", "generation": 1}
    if kind not in UNNAMESPACED:
        metadata["namespace"] = "default"
    return {"apiVersion": VERSIONS.get(kind, "v1"), "kind": kind, "metadata": metadata} | members


def owned(item: Json, owner: Json) -> Json:
    reference = {key: owner[key] for key in ("apiVersion", "kind")} | {"controller": True}
    reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
    item["metadata"]["ownerReferences"] = [reference]
    return item


def nodes(count: int) -> list[Json]:
    """Ready nodes named n1, n2 and so on, with 4 cpu each."""
    made = []
    for number in range(1, count + 1):
        status = {"allocatable": {"cpu": "4", "memory": "8Gi", "pods": "110"}}
        ready = {"conditions": [{"type": "Ready", "status": "True"}]}
        made.append(new("Node", f"n{number}", spec={}, status=status | ready))
        made[-1]["metadata"]["labels"] = {"kubernetes.io/hostname": f"n{number}"}
    return made


def container(name: str = "app", cpu: float = 1, image: str = "app:1") -> Json:
    return {"name": name, "image": image, "resources": {"requests": {"cpu": str(cpu)}}}


def template(name: str, cpu: float = 1, image: str = "app:1", **spec: Any) -> Json:
    containers = {"containers": [container(cpu=cpu, image=image)]}
    return {"metadata": {"labels": {"app": name}}, "spec": containers | spec}


def pods_of(owner: Json, pod_template: Json, on: str, **labels: str) -> list[Json]:
    """A Ready pod on each of the nodes that `on` lists."""
    made = []
    for index, node in enumerate(on.split()):
        pod = new("Pod", f"{owner['metadata']['name']}-{index}")
        pod["metadata"]["labels"] = pod_template["metadata"]["labels"] | labels
        pod["spec"] = copy.deepcopy(pod_template["spec"]) | {"nodeName": node}
        pod["status"] = {
            "phase": "Running",
            "startTime": "2026-01-01T00:00:00Z",
            "conditions": [{"type": "Ready", "status": "True"}],
            "containerStatuses": [{"name": "app", "ready": True, "state": {"running": {}}}],
        }
        made.append(owned(pod, owner))
    return made


def controller(kind: str, name: str, replicas: int, pod_template: Json) -> Json:
    selector = {"matchLabels": pod_template["metadata"]["labels"]}
    spec = {"replicas": replicas, "selector": selector, "template": pod_template}
    return new(kind, name, spec=spec, status={"observedGeneration": 1})


def deployment(name: str, on: str, cpu: float = 1, **spec: Any) -> list[Json]:
    """The Deployment, its ReplicaSet, and then the pods."""
    top = controller("Deployment", name, len(on.split()), template(name, cpu, **spec))
    hashed = template(name, cpu, **spec)
    hashed["metadata"]["labels"]["pod-template-hash"] = "v1"
    replicas = owned(controller("ReplicaSet", f"{name}-v1", len(on.split()), hashed), top)
    replicas["metadata"]["labels"] = hashed["metadata"]["labels"]
    return [top, replicas, *pods_of(replicas, hashed, on)]


def stateful_set(name: str, on: str, cpu: float = 1, **spec: Any) -> list[Json]:
    """The StatefulSet and then the pods, with no ControllerRevision."""
    top = controller("StatefulSet", name, len(on.split()), template(name, cpu, **spec))
    top["status"] |= {"currentRevision": f"{name}-v1", "updateRevision": f"{name}-v1"}
    labels = {"controller-revision-hash": f"{name}-v1"}
    return [top, *pods_of(top, top["spec"]["template"], on, **labels)]


def job(name: str, on: str, cpu: float = 1, **spec: Any) -> list[Json]:
    """The Job and then the pods."""
    count = len(on.split())
    top = controller("Job", name, count, template(name, cpu, restartPolicy="Never"))
    del top["spec"]["replicas"]
    top["spec"] |= {"manualSelector": True, "parallelism": count, "completions": count} | spec
    top["status"] = {"startTime": "2026-01-01T00:00:00Z", "active": count}
    pods = pods_of(top, top["spec"]["template"], on)
    for index, pod in enumerate(pods):
        pod["metadata"]["finalizers"] = ["batch.kubernetes.io/job-tracking"]
        if spec.get("completionMode") == "Indexed":
            pod["metadata"]["annotations"] = {
                "batch.kubernetes.io/job-completion-index": str(index)
            }
    return [top, *pods]


def custom(name: str, on: str, cpu: float = 1, **spec: Any) -> list[Json]:
    """The pods of a custom resource."""
    return pods_of(new("Database", name), template(name, cpu, **spec), on)


def budget(app: str, status: Json | None = None, **spec: Any) -> Json:
    selector = {"selector": {"matchLabels": {"app": app}}}
    observed = {"observedGeneration": 1} | (status or {})
    return new("PodDisruptionBudget", "guard", spec=selector | spec, status=observed)


def make_unready(pod: Json, reason: str = "") -> None:
    """Makes the pod unready. With a reason, its container is waiting."""
    status = pod["status"]
    status["conditions"][0]["status"] = "False"
    status["containerStatuses"][0]["ready"] = False
    if reason:
        status["containerStatuses"][0]["state"] = {"waiting": {"reason": reason}}
    if reason == "CrashLoopBackOff":
        status["containerStatuses"][0]["lastState"] = {"terminated": {"exitCode": 1}}
    elif reason:
        status["phase"] = "Pending"


def resize(pod: Json, cpu: float, pending: str = "") -> None:
    """Starts an unfinished resize of the pod to `cpu`. `pending` says why it is not allocated."""
    resources = pod["spec"]["containers"][0]["resources"]
    had = copy.deepcopy(resources)
    resources["requests"]["cpu"] = str(cpu)
    pod["metadata"]["generation"] = 2
    allocated = (had if pending else resources)["requests"]
    pod["status"]["containerStatuses"][0] |= {"resources": had, "allocatedResources": allocated}
    condition = {"type": "PodResizePending" if pending else "PodResizeInProgress"}
    pod["status"]["conditions"].append(condition | {"status": "True", "reason": pending})


def as_list(objects: list[Json]) -> str:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}, indent=4)
