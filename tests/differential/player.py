"""Plays one sequence in its namespace, and records each reply and each settled state."""

from collections.abc import Generator, Iterator

import settling
from api import MERGE_PATCH, Api, collection_path, path_of
from kubelet import Kubelet
from manifests import manifest
from mirror import Contents
from objects import LOOK, WORKLOADS, is_terminating
from operations import Sequence
from recording import Recording
from user import perform

MAX_CHANGES = 1000  # A step that causes more is taken never to settle.


class Player:
    """Acts only at moments when the cluster is still, so that it races with no controller."""

    def __init__(self, api: Api, contents: Contents, sequence: Sequence) -> None:
        self.sequence = sequence
        self.recording = Recording(aliases=contents.aliases)
        self.is_finished = False
        self._api = api
        self._contents = contents
        self._kubelet = Kubelet(api, contents)
        self._failures = 0  # How many operations so far have ended or evicted pods.
        self._changes_before_step = 0
        self._script = self._play()
        self._wait = 0.0  # How long the namespace must be quiet before the script goes on.
        self._changes_seen = -1  # The change count at `_quiet_since`. -1 restarts the quiet period.
        self._quiet_since = 0.0

    def is_due(self, still_moment: float) -> bool:
        if self._contents.changes != self._changes_seen:
            self._changes_seen = self._contents.changes
            self._quiet_since = still_moment
            self._wait = min(self._wait, settling.reaction_time(self._contents))
        return still_moment - self._quiet_since >= self._wait

    def advance(self) -> None:
        wait = next(self._script, None)
        self.is_finished = wait is None
        self._wait = wait or 0
        if not wait:
            self._changes_seen = -1

    def never_settles(self) -> bool:
        return self._contents.changes - self._changes_before_step > MAX_CHANGES

    def abandon(self) -> None:
        self._api.write("DELETE", f"{collection_path('Namespace')}/{self.sequence.namespace}", None)
        self.is_finished = True

    def _play(self) -> Iterator[float]:
        """Yields 0 after a write, or for how long the namespace must have been quiet."""
        namespace = self.sequence.namespace
        self._api.write("POST", collection_path("Namespace"), manifest("Namespace", namespace))
        yield 0
        for step, operation in enumerate(self.sequence.operations, 1):
            self._contents.step = step
            self._changes_before_step = self._contents.changes
            self._failures += operation.verb == "end" or "NoExecute" in str(operation)
            reply = perform(self._api, self._contents, namespace, operation)
            settled = yield from self._settle()
            looked = settled
            if "reason" not in reply:
                self._prompt_controllers()
                looked = yield from self._settle()
            self.recording.steps.append({"reply": reply, "settled": settled, "looked": looked})

    def _settle(self) -> Generator[float, None, list[str]]:
        yield 0
        while True:
            changes = self._contents.changes
            pod = self._kubelet.next_pod()
            objects = list(self._contents.objects.values())
            if pod:
                wait = settling.reaction_time(self._contents)
            else:
                wait = settling.longest_timer(self._contents, self._failures)
            if wait:
                yield wait
            if self._contents.changes != changes:
                continue
            if not pod:
                return self.recording.keep(objects)
            self._kubelet.sync_pod(pod)
            yield 0

    def _prompt_controllers(self) -> None:
        """Stands in for the retries and resyncs that Kubernetes makes minutes or hours later."""
        patch = {"metadata": {"labels": {LOOK: str(self._contents.step)}}}
        for item in list(self._contents.objects.values()):
            if item["kind"] == "Namespace":
                is_prompted = is_terminating(item)
            else:
                has_controller = item["kind"] in (*WORKLOADS, "PodDisruptionBudget", "Service")
                is_prompted = has_controller and "ownerReferences" not in item["metadata"]
            if is_prompted:
                self._api.write("PATCH", path_of(item), patch, MERGE_PATCH)
