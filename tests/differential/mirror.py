"""A copy of a cluster's objects by namespace, kept by one watch for each kind."""

import collections
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from api import API_VERSIONS, Api, collection_path
from clusters import Json
from objects import at

HASH_LABELS = {
    "ReplicaSet": ["pod-template-hash"],
    "ControllerRevision": ["controller.kubernetes.io/hash", "controller-revision-hash"],
}


@dataclass
class Contents:
    """One namespace: the Namespace itself, and what is in it."""

    objects: dict[str, Json] = field(default_factory=dict)  # By uid.
    changes: int = 0  # The number of watch events so far.
    step: int = 0  # The operation that is being played.
    # For each uid and template hash seen, a name that is the same on any cluster.
    aliases: dict[str, str] = field(default_factory=dict)
    # How many template hashes each workload has had.
    hashes: collections.Counter[str] = field(default_factory=collections.Counter)

    def of_kind(self, kind: str) -> list[Json]:
        return [each for each in list(self.objects.values()) if each["kind"] == kind]

    def apply_event(self, event: Json) -> None:
        item = event["object"]
        uid = item["metadata"]["uid"]
        item["metadata"].pop("managedFields", None)
        if uid not in self.aliases:
            self._assign_aliases(item)
        if event["type"] == "DELETED":
            self.objects.pop(uid, None)
        else:
            self.objects[uid] = item
        self.changes += 1

    def _assign_aliases(self, item: Json) -> None:
        metadata = item["metadata"]
        self.aliases[metadata["uid"]] = f"(made in step {self.step})"
        for label in HASH_LABELS.get(item["kind"], []):
            digest = at(metadata, "labels", label)
            if digest and digest not in self.aliases:
                workload = metadata["name"].removesuffix(digest)
                self.hashes[workload] += 1
                self.aliases[digest] = f"hash{self.hashes[workload]}"


class Mirror:
    def __init__(self, api: Api) -> None:
        self._namespaces: dict[str, Contents] = {}
        self._lock = threading.Lock()
        self._changes = 0
        self._failure: Exception | None = None
        for kind in API_VERSIONS:
            _, listed = api.send("GET", collection_path(kind))
            events = api.watch(kind, listed["metadata"]["resourceVersion"])
            threading.Thread(target=self._follow, args=(events,), daemon=True).start()

    def track(self, namespace: str) -> Contents:
        """Starts to mirror a namespace that does not exist yet."""
        return self._namespaces.setdefault(namespace, Contents())

    def changes(self) -> int:
        """The number of events so far. Raises if a watch has failed."""
        if self._failure:
            raise self._failure
        return self._changes

    def _follow(self, events: Iterator[Json]) -> None:
        try:
            for event in events:
                metadata = event["object"]["metadata"]
                contents = self._namespaces.get(metadata.get("namespace", metadata["name"]))
                with self._lock:
                    if contents:
                        contents.apply_event(event)
                    self._changes += 1
        except Exception as failure:
            self._failure = failure
