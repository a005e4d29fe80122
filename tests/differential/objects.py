"""The labels and annotations that the tester gives meaning to, and ways to read objects."""

from typing import Any

from clusters import Json

HOLD = "example.com/hold"  # A finalizer that only the user removes.
LOOK = "example.com/look"  # A label whose change makes a controller look at its object again.
POOL = "example.com/pool"  # A node label: which sequences may use the node.
SLOT = "example.com/slot"  # A node label: which of its pool's nodes it is.
SLOTS = "abc"

# What the kubelet does with a pod.
BROKEN_IMAGE = "app:broken"  # A pod of this image never becomes ready.
UNREADY = "example.com/unready"  # A pod is not ready while it has this annotation.
LINGERS = "example.com/lingers"  # A deleted pod keeps running until the deletion is forced.
EXIT_CODES = "example.com/exit-codes"  # Such as "0,1,-": one for each index, and "-" runs on.

JOB_INDEX = "batch.kubernetes.io/job-completion-index"
WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "Job", "ReplicaSet", "ReplicationController")


def at(item: Json, *path: str) -> Any:
    """The value under those keys, or None."""
    value: Any = item
    for key in path:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def annotation(item: Json, key: str) -> Any:
    return at(item, "metadata", "annotations", key)


def condition(item: Json, kind: str) -> Json:
    conditions = at(item, "status", "conditions") or []
    return next((each for each in conditions if each["type"] == kind), {})


def is_condition_true(item: Json, kind: str) -> bool:
    return condition(item, kind).get("status") == "True"


def is_terminating(item: Json) -> bool:
    return "deletionTimestamp" in item["metadata"]


def is_owned_by(item: Json, owner: Json) -> bool:
    references = item["metadata"].get("ownerReferences", [])
    return any(each["uid"] == owner["metadata"]["uid"] for each in references)


def has_ended(pod: Json) -> bool:
    return pod["status"].get("phase") in ("Succeeded", "Failed")


def merged(target: Any, patch: Any) -> Any:
    """`target` after a JSON merge patch. Neither argument is changed."""
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result
