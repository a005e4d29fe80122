"""An order of objects that is the same on any cluster: objects that tie are interchangeable."""

import json

from clusters import Json
from masks import masked
from objects import JOB_INDEX, annotation, at, condition, is_terminating


def in_order(items: list[Json], aliases: dict[str, str]) -> list[Json]:
    def rank(item: Json) -> tuple[object, ...]:
        plain = masked(item, aliases)
        return (
            is_terminating(item),
            item["kind"],
            plain["metadata"]["name"],
            annotation(item, JOB_INDEX) or "",
            at(item, "spec", "nodeName") or "",
            json.dumps(at(item, "spec", "affinity"), sort_keys=True),
            at(item, "status", "phase") or "",
            condition(item, "Ready").get("reason", ""),
            json.dumps(plain["metadata"], sort_keys=True),
        )

    return sorted(items, key=rank) if len(items) > 1 else items
