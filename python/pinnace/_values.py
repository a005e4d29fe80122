"""The plain values that calls take and return."""

from typing import Any, Literal, NamedTuple

# An object in Kubernetes' own form, as in a manifest.
Object = dict[str, Any]
Objects = list[Object]

PatchType = Literal["strategic", "merge", "json"]
Propagation = Literal["Background", "Foreground", "Orphan"]
Subresource = Literal["status"]
FaultType = Literal["partition", "stop", "pause", "delay", "drop-replies"]


class WatchEvent(NamedTuple):
    """One change. A deleted object is shown as it was last seen."""

    type: Literal["ADDED", "MODIFIED", "DELETED"]
    object: Object


class Fault(NamedTuple):
    """A fault that is in force."""

    target: str  # Such as "node/node-1".
    type: str  # Such as "partition".
    delay: str = ""  # For the type "delay", such as "2s".


class Cause(NamedTuple):
    """One thing that keeps a workload from its desired state."""

    reason: str  # Such as "Unschedulable". The other text may be reworded in any release.
    message: str
    advice: list[str]
    pods: list[str]


class Explanation(NamedTuple):
    """Why a workload or a pod is not at its desired state. It prints as `pinnace explain` does."""

    settled: bool
    summary: str
    causes: list[Cause]
    text: str

    def __str__(self) -> str:
        return self.text
