"""Carries out an operation, looking up what a person or kubectl would look up first."""

import json
from typing import Any

from api import Api, collection_path
from clusters import Json
from mirror import Contents
from objects import annotation, at, is_owned_by
from operations import Operation, Pick
from ordering import in_order

NOTHING_TO_DO = {"code": "nothing to act on"}


def find(contents: Contents, kind: str, name: str | Pick) -> Json | None:
    items = contents.of_kind(kind)
    if isinstance(name, str):
        return next((each for each in items if each["metadata"]["name"] == name), None)
    candidates = [
        each
        for each in items
        if each["metadata"]["name"].startswith(name.prefix)
        and name.having in json.dumps(each["metadata"])
    ]
    if not candidates:
        return None
    return in_order(candidates, contents.aliases)[name.index % len(candidates)]


def revision_of(item: Json) -> int:
    return int(item.get("revision") or annotation(item, "deployment.kubernetes.io/revision") or 0)


def undo_patch(contents: Contents, workload: Json) -> Any:
    """What `kubectl rollout undo` sends, or None if there is no earlier revision."""
    kind = "ReplicaSet" if workload["kind"] == "Deployment" else "ControllerRevision"
    revisions = in_order(contents.of_kind(kind), contents.aliases)
    history = [each for each in revisions if is_owned_by(each, workload)]
    if len(history) < 2:
        return None
    previous = sorted(history, key=revision_of)[-2]
    if kind == "ControllerRevision":
        return previous["data"]
    template = previous["spec"]["template"]
    return [
        {"op": "replace", "path": "/spec/template", "value": template},
        {"op": "remove", "path": "/spec/template/metadata/labels/pod-template-hash"},
    ]


def owner_patch(contents: Contents, reference: Json) -> Json | None:
    owner = find(contents, reference["kind"], reference["name"])
    if owner is None:
        return None
    identity = {"apiVersion": owner["apiVersion"], "uid": owner["metadata"]["uid"]}
    return {"metadata": {"ownerReferences": [reference | identity]}}


def perform(api: Api, contents: Contents, namespace: str, operation: Operation) -> Json:
    """What is compared of the reply: its code, and a refusal's reason and fields."""
    target = find(contents, operation.kind, operation.name)
    if isinstance(operation.name, str):
        name = operation.name
    elif target:
        name = target["metadata"]["name"]
    else:
        return NOTHING_TO_DO

    body = operation.body
    if operation.verb in ("undo", "own"):
        if operation.verb == "own":
            body = owner_patch(contents, body)
        elif target:
            body = undo_patch(contents, target)
        if body is None:
            return NOTHING_TO_DO
    elif operation.verb == "evict":
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}

    path = collection_path(operation.kind, namespace)
    if operation.method != "POST" or operation.suffix:
        path += f"/{name}{operation.suffix}"
    code, reply = api.send(operation.method, path, body, operation.content_type)
    if code < 300:
        return {"code": code}
    fields = {cause.get("field", "") for cause in at(reply, "details", "causes") or []}
    return {"code": code, "reason": reply.get("reason"), "fields": " ".join(sorted(fields))}
