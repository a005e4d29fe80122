"""A step's outcome as flat fields, and the fields in which two outcomes differ."""

import collections
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from masks import masked
from recording import Recording

Fields = dict[str, Any]  # By path, such as "spec.containers[0].image".
State = dict[str, list[Fields]]  # By "Kind/name". Objects with generated names share an entry.
ABSENT = "(absent)"


@dataclass(frozen=True)
class Difference:
    subject: str  # "Kind/name", or "reply".
    path: str  # Empty if one side lacks the whole object.
    kubernetes: Any
    pinnace: Any

    def __str__(self) -> str:
        values = f"Kubernetes {json.dumps(self.kubernetes)}, Pinnace {json.dumps(self.pinnace)}"
        return f"{self.subject} {self.path}".rstrip() + f": {values}"


def flatten(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and value:
        for key, each in value.items():
            yield from flatten(each, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for index, each in enumerate(value):
            yield from flatten(each, f"{path}[{index}]")
    else:
        yield path, value


class Outcomes:
    """The states of a recording."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._fields: dict[str, Fields] = {}

    def state(self, step: int, moment: str) -> State:
        """`moment` is "settled" or "looked"."""
        state: State = collections.defaultdict(list)
        state["reply"].append(self.recording.steps[step]["reply"])
        for key in self.recording.steps[step][moment]:
            if key not in self._fields:
                plain = masked(self.recording.versions[key], self.recording.aliases)
                self._fields[key] = dict(flatten(plain))
            fields = self._fields[key]
            state[f"{fields['kind']}/{fields['metadata.name']}"].append(fields)
        return dict(state)


def differing_paths(left: Fields, right: Fields) -> list[str]:
    return sorted(
        p for p in left.keys() | right.keys() if left.get(p, ABSENT) != right.get(p, ABSENT)
    )


def differences(kubernetes: State, pinnace: State) -> list[Difference]:
    """Objects that share a name are paired off, the most alike first."""
    found: list[Difference] = []
    for subject in sorted(kubernetes.keys() | pinnace.keys()):
        theirs, ours = list(kubernetes.get(subject, [])), list(pinnace.get(subject, []))
        if theirs == ours:
            continue
        if len(theirs) != len(ours):
            found.append(Difference(subject, "", f"has {len(theirs)}", f"has {len(ours)}"))
        while theirs and ours:
            pairs = ((left, right) for left in theirs for right in ours)
            left, right = min(pairs, key=lambda pair: len(differing_paths(*pair)))
            theirs.remove(left)
            ours.remove(right)
            found += [
                Difference(subject, path, left.get(path, ABSENT), right.get(path, ABSENT))
                for path in differing_paths(left, right)
            ]
    return list({str(each): each for each in found}.values())
