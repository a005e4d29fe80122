"""Takes out of an object what must differ between any two clusters, even two of Kubernetes."""

import json
import re
from typing import Any

from clusters import Json
from objects import LOOK, at

TIME = re.compile(r'"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"')
ADDRESS = re.compile(r'"10\.\d+\.\d+\.\d+"')
UID_OR_HASH = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[b-df-hj-np-tv-xz2-9]{6,10}\b"
)
RANDOM_SUFFIX = re.compile(r"-[b-df-hj-np-tv-xz2-9]{5}$")
NODE_PORT = re.compile(r'(?<=[Nn]odePort": )\d+')


def without_suffix(name: str) -> str:
    return RANDOM_SUFFIX.sub("-*", name)


def masked(item: Json, aliases: dict[str, str]) -> Json:
    """A copy in which uids and hashes have their aliases, and random values are placeholders."""
    text = UID_OR_HASH.sub(lambda found: aliases.get(found[0], found[0]), json.dumps(item))
    text = NODE_PORT.sub('"(port)"', ADDRESS.sub('"(address)"', TIME.sub('"(time)"', text)))
    plain: Json = json.loads(text)
    metadata = plain["metadata"]
    del metadata["resourceVersion"]
    metadata.setdefault("labels", {}).pop(LOOK, None)
    if "generateName" in metadata:
        metadata["name"] = without_suffix(metadata["name"])
    if conditions := at(plain, "status", "conditions"):
        # Messages are in each system's own words, and their order follows from timing.
        plain["status"]["conditions"] = {each.pop("type"): each for each in conditions}
        for each in conditions:
            each.pop("message", None)
    if plain["kind"] == "Pod" and metadata["name"].endswith("*"):
        # Which of several equal pods survives is chance. A ready pod's age is in its condition.
        del metadata["uid"]
    if plain["kind"] == "EndpointSlice":
        mask_slice(plain)
    return plain


def mask_slice(plain: Json) -> None:
    # How many writes it took to reach this state follows from timing.
    del plain["metadata"]["generation"], plain["metadata"]["uid"]
    endpoints: list[Any] = plain.get("endpoints") or []
    for target in (each["targetRef"] for each in endpoints):
        target["name"] = without_suffix(target["name"])
        if target["name"].endswith("*"):
            del target["uid"]
    endpoints.sort(key=lambda each: json.dumps(each, sort_keys=True))
