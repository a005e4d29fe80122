"""Starts Pinnace clusters, and drives them over gRPC. The manual is docs/python.md.

with pinnace.start(nodes=3) as cluster:
    cluster.apply(Path("web.yaml"))
    cluster.wait_for_rollout("deployment", "web")
"""

import importlib
from typing import TYPE_CHECKING

from pinnace._errors import (
    AlreadyExists,
    ApiError,
    ApiWarning,
    CommandError,
    Conflict,
    Error,
    FieldCause,
    Forbidden,
    Invalid,
    NotFound,
    Timeout,
    Unavailable,
    Unreachable,
)
from pinnace._values import Cause, Explanation, Fault, Object, WatchEvent

__all__ = [
    "AlreadyExists",
    "ApiError",
    "ApiWarning",
    "Cause",
    "Cluster",
    "CommandError",
    "Conflict",
    "Error",
    "Explanation",
    "Fault",
    "FieldCause",
    "Forbidden",
    "Invalid",
    "NotFound",
    "Object",
    "Timeout",
    "Unavailable",
    "Unreachable",
    "Watch",
    "WatchEvent",
    "Write",
    "connect",
    "start",
]

# pytest imports this package in every run, so the names that need gRPC are loaded on first use.
_MODULE_OF = {
    "Cluster": "_cluster",
    "Watch": "_watch",
    "Write": "_writes",
    "connect": "_open",
    "start": "_open",
}

if TYPE_CHECKING:
    from pinnace._cluster import Cluster
    from pinnace._open import connect, start
    from pinnace._watch import Watch
    from pinnace._writes import Write
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'pinnace' has no attribute {name!r}")
        return getattr(importlib.import_module(f"pinnace.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
