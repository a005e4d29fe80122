"""What a cluster did with a sequence, and the cache that keeps Kubernetes' recordings."""

import gzip
import hashlib
import json
import time
from dataclasses import dataclass, field
from pathlib import Path

from clusters import ROOT, Json
from operations import Sequence

CACHE = ROOT / ".cache/differential"
# Raise this when a change to how sequences are played outdates the recordings.
FORMAT = 2


@dataclass
class Recording:
    # For each step that settled: its "reply", and the keys of the objects that were there once it
    # had "settled", and again once the controllers had "looked" at them a second time.
    steps: list[Json] = field(default_factory=list)
    versions: dict[str, Json] = field(default_factory=dict)  # The objects, unmasked, by key.
    aliases: dict[str, str] = field(default_factory=dict)

    def keep(self, objects: list[Json]) -> list[str]:
        """Returns the objects' keys."""
        versions = {f"{o['kind']}/{o['metadata']['resourceVersion']}": o for o in objects}
        self.versions |= versions
        return list(versions)


def folder_of(sequence: Sequence) -> Path:
    digest = hashlib.sha256(f"{FORMAT} {sequence!r}".encode()).hexdigest()
    return CACHE / f"{sequence.seed}-{digest[:16]}"


def files_of(sequence: Sequence) -> list[Path]:
    return sorted(folder_of(sequence).glob("*.gz"))


def load(sequence: Sequence) -> list[Recording]:
    texts = (gzip.decompress(file.read_bytes()) for file in files_of(sequence))
    return [Recording(**json.loads(text)) for text in texts]


def save(sequence: Sequence, recording: Recording) -> None:
    """Adds to the sequence's recordings."""
    draft = folder_of(sequence) / f"{time.time_ns()}.draft"
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(gzip.compress(json.dumps(vars(recording)).encode(), 3))
    draft.rename(draft.with_suffix(".gz"))


def forget(sequence: Sequence) -> None:
    for file in files_of(sequence):
        file.unlink()
