"""Turns Python arguments into the fields of requests, and replies into Python values."""

import json
import warnings
from collections.abc import Mapping
from typing import Any, TypeVar, get_args

from pinnace._errors import ApiWarning
from pinnace._manifest import to_json
from pinnace._values import Cause, Explanation, Fault, FaultType, Object
from pinnace.v1 import cluster_pb2 as pb
from pinnace.v1 import faults_pb2

Value = TypeVar("Value")

# A selector as for kubectl, such as "app=web,tier!=db", or the labels that must all match.
Selector = str | Mapping[str, str]

PATCH_TYPES = {
    "strategic": pb.PatchRequest.TYPE_STRATEGIC_MERGE,
    "merge": pb.PatchRequest.TYPE_MERGE,
    "json": pb.PatchRequest.TYPE_JSON,
    None: pb.PatchRequest.TYPE_UNSPECIFIED,
}
SUBRESOURCES = {None: pb.SUBRESOURCE_UNSPECIFIED, "status": pb.SUBRESOURCE_STATUS}
PROPAGATIONS = {
    None: pb.DeleteRequest.PROPAGATION_UNSPECIFIED,
    "Background": pb.DeleteRequest.PROPAGATION_BACKGROUND,
    "Foreground": pb.DeleteRequest.PROPAGATION_FOREGROUND,
    "Orphan": pb.DeleteRequest.PROPAGATION_ORPHAN,
}
FAULT_TYPES = {
    name: faults_pb2.Fault.Type.Value(name.upper().replace("-", "_"))
    for name in get_args(FaultType)
}


def choose(parameter: str, given: object, choices: Mapping[Any, Value]) -> Value:
    if given not in choices:
        names = ", ".join(repr(choice) for choice in choices)
        raise ValueError(f"{parameter} is {given!r}, but must be one of {names}")
    return choices[given]


def selector_text(selector: Selector) -> str:
    if isinstance(selector, str):
        return selector
    if not isinstance(selector, Mapping):
        raise TypeError(f'a selector is a text such as "app=web", or a dict, not {selector!r}')
    if "matchLabels" in selector or "matchExpressions" in selector:
        raise ValueError('give the selector\'s matchLabels, or a text such as "app in (a,b)"')
    return ",".join(pairs(selector))


def pairs(values: Mapping[str, str]) -> list[str]:
    """Returns KEY=VALUE for each. A value must be a str, as True would not match "true"."""
    for key, value in values.items():
        if not isinstance(value, str):
            raise TypeError(f"the value of {key!r} must be a str, as in Kubernetes, not {value!r}")
    return [f"{key}={value}" for key, value in values.items()]


def select(
    request: pb.WaitRequest,
    label_selector: Selector,
    field_selector: Selector,
    namespace: str,
    all_namespaces: bool,
) -> None:
    """Says which objects a wait is for. With no name and no selector, it is for all of them."""
    request.label_selector = selector_text(label_selector)
    request.field_selector = selector_text(field_selector)
    request.all = not (request.name or request.label_selector or request.field_selector)
    request.namespace = "" if all_namespaces else namespace
    request.all_namespaces = all_namespaces


def write_options(dry_run: bool = False, resource_version: str = "") -> pb.WriteOptions:
    """An unknown field is refused, as it is by kubectl."""
    return pb.WriteOptions(
        as_json=True,
        field_validation=pb.FIELD_VALIDATION_STRICT,
        dry_run=dry_run,
        if_resource_version=resource_version,
    )


def to_message(item: Object) -> pb.Object:
    if not isinstance(item, dict):
        raise TypeError(f"an object must be a dict, not {type(item).__name__}; apply() takes YAML")
    return pb.Object(json=to_json(item))


def to_object(message: pb.Object) -> Object:
    item: Object = json.loads(message.json)
    return item


def warn_of(*results: pb.WriteResult) -> None:
    """Raises the api-server's warnings at the line that called the calling Cluster method."""
    for result in results:
        for warning in result.warnings:
            warnings.warn(f"{result.name}: {warning}", ApiWarning, stacklevel=3)


def to_explanation(reply: pb.ExplainWorkloadResponse) -> Explanation:
    causes = [Cause(c.reason, c.message, list(c.advice), list(c.pods)) for c in reply.causes]
    return Explanation(reply.settled, reply.summary, causes, reply.text)


def to_fault(message: faults_pb2.Fault) -> Fault:
    name = faults_pb2.Fault.Type.Name(message.type)
    return Fault(message.target, name.lower().replace("_", "-"), message.delay)
