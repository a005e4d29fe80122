"""An operation is one request of a user, written down with no knowledge of any cluster."""

import json
from dataclasses import dataclass
from typing import Any

from api import JSON


@dataclass(frozen=True)
class Pick:
    """Stands for one of the objects that exist by then, where their names cannot be known."""

    prefix: str  # What the object's name must start with.
    index: int  # Modulo the number of candidates, in the order of ordering.py.
    having: str = ""  # A text that the object's metadata must contain.


@dataclass(frozen=True)
class Operation:
    verb: str  # A word for the report. For "undo" and "own", user.py works out the body.
    method: str
    kind: str
    name: str | Pick
    body: Any = None
    content_type: str = JSON
    suffix: str = ""  # A subresource or a query.

    def __str__(self) -> str:
        name = self.name
        if isinstance(name, Pick):
            having = f" with {name.having}" if name.having else ""
            name = f"{name.prefix}*[{name.index}]{having}"
        how = (
            f" ({self.content_type.split('/')[1].split('+')[0]})" if self.method == "PATCH" else ""
        )
        body = "" if self.body is None else json.dumps(self.body, separators=(",", ":"))
        return f"{self.verb} {self.kind} {name}{self.suffix}{how} {body}".rstrip()


@dataclass(frozen=True)
class Sequence:
    seed: int
    pool: str  # The pool of nodes that it uses. A sequence that changes nodes has a pool to itself.
    operations: list[Operation]

    @property
    def namespace(self) -> str:
        return f"seed-{self.seed}"
