"""Simulates the kubelets of either cluster: one write to one pod at a time, in a fixed order.

The times in a pod's status lie in the past. So a failed pod's back-off is over at once, and the
pods of each step are half as old as those of the step before, which is what a ReplicaSet needs to
tell them apart.
"""

import time

from api import STRATEGIC_PATCH, Api, collection_path, path_of
from clusters import Json
from mirror import Contents
from objects import (
    BROKEN_IMAGE,
    EXIT_CODES,
    JOB_INDEX,
    LINGERS,
    POOL,
    SLOT,
    SLOTS,
    UNREADY,
    annotation,
    has_ended,
    is_condition_true,
    is_terminating,
)
from ordering import in_order

FIRST_AGE = 0.75 * 2**30  # In seconds. The factor keeps ages away from the powers of two.
SIGTERM_EXIT_CODE = 143
RESTARTS = 3  # The restart count of a container that fails under OnFailure.


def add_nodes(api: Api, pool: str) -> None:
    room = {"cpu": "1000", "memory": "1000Gi", "pods": "100000"}
    for slot in SLOTS:
        node = {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": f"{pool}-{slot}", "labels": {POOL: pool, SLOT: slot}},
            "status": {
                "capacity": room,
                "allocatable": room,
                "conditions": [{"type": "Ready", "status": "True"}],
            },
        }
        api.write("POST", collection_path("Node"), node)


def exit_code(pod: Json) -> int | None:
    """How the pod's container exits, or None if it runs on."""
    if is_terminating(pod) and not annotation(pod, LINGERS):
        return SIGTERM_EXIT_CODE
    codes = (annotation(pod, EXIT_CODES) or "-").split(",")
    code = codes[int(annotation(pod, JOB_INDEX) or 0) % len(codes)]
    return None if code == "-" else int(code)


def phase_and_readiness(pod: Json) -> tuple[str, bool]:
    code = exit_code(pod)
    if code is None:
        broken = pod["spec"]["containers"][0]["image"] == BROKEN_IMAGE
        return "Running", not broken and not annotation(pod, UNREADY)
    if code == 0:
        return "Succeeded", False
    restarted = pod["spec"]["restartPolicy"] == "OnFailure" and not is_terminating(pod)
    return "Running" if restarted else "Failed", False


def can_be_removed(pod: Json) -> bool:
    if not pod["metadata"].get("deletionGracePeriodSeconds"):
        return False
    # Only a pod that a finalizer keeps is given a last status first.
    return has_ended(pod) or not (annotation(pod, LINGERS) or pod["metadata"].get("finalizers"))


def needs_status(pod: Json) -> bool:
    shown = (pod["status"]["phase"], is_condition_true(pod, "Ready"))
    return not has_ended(pod) and shown != phase_and_readiness(pod)


class Kubelet:
    """The kubelets, as far as one namespace is concerned."""

    def __init__(self, api: Api, contents: Contents) -> None:
        self._api = api
        self._contents = contents
        self._epoch = time.time()
        self._writes = 0

    def next_pod(self) -> Json | None:
        """Returns the first pod that needs a new status or removal, or None."""
        bound = [pod for pod in self._contents.of_kind("Pod") if "nodeName" in pod["spec"]]
        waiting = [pod for pod in bound if can_be_removed(pod) or needs_status(pod)]
        return in_order(waiting, self._contents.aliases)[0] if waiting else None

    def sync_pod(self, pod: Json) -> None:
        self._writes += 1
        if can_be_removed(pod):
            self._api.write("DELETE", path_of(pod), {"gracePeriodSeconds": 0})
        else:
            patch = {"status": self._status(pod)}
            self._api.write("PATCH", f"{path_of(pod)}/status", patch, STRATEGIC_PATCH)

    def _now(self) -> str:
        moment = self._epoch - FIRST_AGE / 2**self._contents.step + self._writes
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))

    def _status(self, pod: Json) -> Json:
        phase, ready = phase_and_readiness(pod)
        code, now = exit_code(pod), self._now()
        state: Json = {"running": {"startedAt": now}}
        if phase != "Running":
            state = {"terminated": {"exitCode": code, "startedAt": now, "finishedAt": now}}
        container = {
            "name": pod["spec"]["containers"][0]["name"],
            "image": pod["spec"]["containers"][0]["image"],
            "imageID": "",
            "ready": ready,
            "restartCount": RESTARTS if code and phase == "Running" else 0,
            "state": state,
        }
        readiness = {
            "type": "Ready",
            "status": str(ready),
            "lastTransitionTime": now,
            "reason": f"SinceStep{self._contents.step}" if ready else "NotReady",
        }
        status: Json = {"phase": phase, "conditions": [readiness], "containerStatuses": [container]}
        if "podIP" not in pod["status"]:
            address = f"10.244.{self._writes // 250}.{self._writes % 250 + 1}"
            status |= {"podIP": address, "podIPs": [{"ip": address}], "startTime": now}
        return status
