"""When a namespace has settled, judged in a way that does not depend on the machine's load.

A cluster is *still* when none of its threads is running, waiting for a core or waiting for the
disk, and no event arrives. Its controllers have then seen every write, and only a timer can wake
them. A namespace has *settled* when it is unchanged between two still moments that are further
apart than any timer that its objects could have set.
"""

import contextlib
import os
import time
from pathlib import Path

from clusters import Json
from mirror import Contents, Mirror
from objects import at, has_ended, is_condition_true, is_owned_by, is_terminating

STILL_SAMPLES = 3
SAMPLE_SECONDS = 0.015

# The controllers' timers, in seconds, each with a margin.
RETRY = 0.7  # A write that met a conflict is tried again after 5 ms, doubling.
BATCH = 1.3  # Jobs and EndpointSlices gather changes for a second.
TIME_TO_LIVE = 2.5  # Pinnace keeps a finished Job for up to two seconds.
PROGRESS_DEADLINE = 4.0  # A deadline of one second is checked a second late.
NAMESPACE_DELAY = 6.5  # A deleted namespace is left alone for five seconds.
POD_COLLECTION = 22.0  # Deleted pods that have no node are marked Failed every twenty seconds.
JOB_BACKOFF = 10.0  # A Job's first back-off, which doubles with each failure.
LONGEST_BACKOFF = 330.0


def is_busy(process: Path) -> bool:
    for thread in os.listdir(process / "task"):
        with (
            contextlib.suppress(FileNotFoundError, ProcessLookupError),
            open(f"{process}/task/{thread}/stat", "rb", buffering=0) as stat,
        ):
            state = stat.read(128).rpartition(b") ")[2][:1]
            if state in (b"R", b"D"):  # Runnable, or waiting for the disk.
                return True
    return False


def wait_until_still(processes: list[Path], mirror: Mirror, seconds: float) -> bool:
    """Whether the cluster became still within that time."""
    deadline = time.monotonic() + seconds
    samples = 0
    while samples < STILL_SAMPLES:
        if time.monotonic() > deadline:
            return False
        changes = mirror.changes()
        time.sleep(SAMPLE_SECONDS)
        busy = mirror.changes() != changes or any(map(is_busy, processes))
        samples = 0 if busy else samples + 1
    return True


def indexes_in(intervals: str) -> int:
    """How many indexes a text such as "0,2-4" names."""
    bounds = (part.split("-") for part in intervals.split(",") if part)
    return sum(int(each[-1]) - int(each[0]) + 1 for each in bounds)


def job_backoff(job: Json, pods: list[Json]) -> float:
    """How long a Job may wait before it makes a pod that it lacks.

    Its pods are counted, since Kubernetes may not write the Job's status during a back-off.
    """
    spec, status = job["spec"], job.get("status", {})
    ending = is_condition_true(job, "FailureTarget") or is_condition_true(job, "SuccessCriteriaMet")
    if ending or spec["suspend"] or is_terminating(job):
        return 0
    succeeded = status.get("succeeded", 0)
    if "completions" in spec:
        remaining = spec["completions"] - succeeded - indexes_in(status.get("failedIndexes", ""))
    else:
        remaining = 0 if succeeded else spec["parallelism"]
    awaits_ends = spec["podReplacementPolicy"] == "Failed"
    present = sum(
        is_owned_by(pod, job) and not has_ended(pod) and (awaits_ends or not is_terminating(pod))
        for pod in pods
    )
    if present >= min(remaining, spec["parallelism"]):
        return 0
    # One more doubling than the count asks for, since a policy may have ignored a failure.
    return min(JOB_BACKOFF * 2.0 ** status.get("failed", 0) + BATCH * 2, LONGEST_BACKOFF)


def timer_of(item: Json, pods: list[Json]) -> float:
    """The longest that a controller may wait before it acts on this object."""
    match item["kind"]:
        case "Job":
            expires = item["spec"].get("ttlSecondsAfterFinished") == 0
            return max(TIME_TO_LIVE if expires else BATCH, job_backoff(item, pods))
        case "Service":
            return BATCH
        case "Deployment" if at(item, "spec", "progressDeadlineSeconds") == 1:
            return PROGRESS_DEADLINE
        case "Namespace" if is_terminating(item):
            return NAMESPACE_DELAY
        case "Pod" if is_terminating(item) and "nodeName" not in item["spec"]:
            return 0 if has_ended(item) else POD_COLLECTION
    return 0


def longest_timer(contents: Contents, failures: int) -> float:
    """`failures` counts the pods that have failed or been evicted, for which sets back off."""
    backoff = min(2.0 ** (failures - 2), 60) + RETRY if failures >= 2 else RETRY
    pods = contents.of_kind("Pod")
    return max([backoff, *(timer_of(each, pods) for each in list(contents.objects.values()))])


def reaction_time(contents: Contents) -> float:
    """How long the controllers may take, once still, to react to a change in a pod."""
    return BATCH if contents.of_kind("Job") else 0
