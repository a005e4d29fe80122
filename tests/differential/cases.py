"""What a rule is, and what it may look at."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from operations import Operation
from states import Difference, Fields, State

OWNER_UID = "metadata.ownerReferences[0].uid"
OWNER_KIND = "metadata.ownerReferences[0].kind"
OWNER_NAME = "metadata.ownerReferences[0].name"


@dataclass(frozen=True)
class Case:
    """A difference, and the step in which it was found."""

    difference: Difference
    operations: list[Operation]  # The operations so far, including this step's.
    kubernetes: State
    pinnace: State

    def is_about(self, kind: str, path: str = "") -> bool:
        """Matches the difference against two patterns. `path` need match only a prefix."""
        subject, field = self.difference.subject, self.difference.path
        return bool(re.match(f"({kind})(/|$)", subject) and re.match(path, field))

    def subject(self) -> Fields:
        """The object that differs, as Kubernetes has it, or else as Pinnace does."""
        return (self.pinnace | self.kubernetes)[self.difference.subject][0]

    def all_of(self, kind: str, owner: Fields | None = None) -> list[Fields]:
        """Kubernetes' objects of a kind, or only those of an owner."""
        groups = (each for name, each in self.kubernetes.items() if name.startswith(f"{kind}/"))
        return [item for group in groups for item in group if not owner or is_owned_by(item, owner)]

    def workload(self, kind: str) -> Fields:
        """Kubernetes' object of that kind whose name is in the subject's, or else nothing."""
        words = re.split("[/-]", self.difference.subject)
        return next((each for each in self.all_of(kind) if each["metadata.name"] in words), {})


@dataclass(frozen=True)
class Rule:
    name: str
    quotation: str  # The words in which the manual lists the difference.
    explains: Callable[[Case], bool]
    # Whether the clusters diverge after this difference, so that comparing must stop.
    diverges: bool


def is_terminating(item: Fields) -> bool:
    return "metadata.deletionTimestamp" in item


def is_owned_by(item: Fields, owner: Fields) -> bool:
    reference = (item.get(OWNER_KIND), item.get(OWNER_NAME), item.get(OWNER_UID))
    return reference == (owner["kind"], owner["metadata.name"], owner["metadata.uid"])
