"""The CustomResourceDefinitions of the benchmark: generated ones, or those of real charts."""

import dataclasses
import gzip
import os
import re
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

import yaml
from clusters import Json

GROUP = "bench.example.com"
HTTP_ROUTES = "httproutes.gateway.networking.k8s.io"
# Most of a real definition's bytes are descriptions.
DESCRIPTION = "What this field means, which values it takes, and what happens without it. " * 4


@dataclasses.dataclass
class Definitions:
    all: list[Json]
    route: Json  # The one among them whose objects are written: HTTPRoute, or its like.


def with_rules(schema: Json, *rules: str) -> Json:
    validations = [{"rule": rule, "message": f"must hold: {rule}"} for rule in rules]
    return schema | {"x-kubernetes-validations": validations}


def string(**checks) -> Json:
    return {"type": "string", "description": DESCRIPTION, "maxLength": 253} | checks


def integer(**checks) -> Json:
    return {"type": "integer", "description": DESCRIPTION, "format": "int32", "minimum": 0} | checks


def record(**properties: Json) -> Json:
    return {"type": "object", "description": DESCRIPTION, "properties": properties}


def array(items: Json, key: str | None = None) -> Json:
    schema = {"type": "array", "description": DESCRIPTION, "maxItems": 16, "items": items}
    if key is None:
        return schema
    keyed = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [key]}
    return schema | keyed | {"items": items | {"required": [key]}}


def route_schema() -> Json:
    """A schema that takes the same objects as HTTPRoute's, with checks of the same sorts."""
    name = string(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$")
    headers = array(record(name=string(pattern="^[-A-Za-z0-9]+$"), value=string()), key="name")
    parent = record(name=name, kind=string(default="Gateway"), sectionName=name)
    path = with_rules(
        record(type=string(enum=["Exact", "PathPrefix"]), value=string(default="/")),
        "self.value.startsWith('/')",
        "self.value.matches('^[-A-Za-z0-9/._~]+$')",
        *(f"!self.value.contains('{part}')" for part in ["//", "/./", "/../", "%2f", "%2F", "#"]),
    )
    match = record(path=path, headers=headers, method=string(enum=["GET", "POST"]))
    header_filter = with_rules(
        record(type=string(), requestHeaderModifier=record(set=headers, add=headers)),
        "has(self.requestHeaderModifier) == (self.type == 'RequestHeaderModifier')",
    )
    filters = with_rules(
        array(header_filter), "self.filter(f, f.type == 'RequestHeaderModifier').size() <= 1"
    )
    backend = with_rules(
        record(
            name=name, kind=string(default="Service"), port=integer(), weight=integer(default=1)
        ),
        "self.kind != 'Service' || has(self.port)",
    )
    spec = record(
        parentRefs=with_rules(array(parent), "self.all(a, self.exists_one(b, a.name == b.name))"),
        hostnames=array(name),
        rules=array(record(matches=array(match), filters=filters, backendRefs=array(backend))),
    )
    condition = record(
        type=string(),
        status=string(enum=["True", "False", "Unknown"]),
        reason=string(),
        message=string(),
        lastTransitionTime=string(format="date-time"),
    )
    report = record(parentRef=parent, controllerName=string(), conditions=array(condition, "type"))
    return record(spec=spec, status=record(parents=array(report)))


def definition(kind: str, schema: Json, group: str = GROUP) -> Json:
    plural = f"{kind.lower()}s"
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "schema": {"openAPIV3Schema": schema},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [version],
        },
    }


def section() -> Json:
    """About 4 kB of schema."""
    selector = record(key=string(), operator=string(enum=["In", "NotIn"]), values=array(string()))
    secret = record(name=string(), key=string(), optional={"type": "boolean"})
    return record(replicas=integer(), image=string(), selector=array(selector), secret=secret)


def sized_definition(number: int, sections: int) -> Json:
    """A definition whose spec has that many sections. Up to four of them have a rule."""
    properties = {f"part{n}": section() for n in range(sections)}
    for name in list(properties)[:4]:
        rule = f"!has(self.replicas) || self.replicas <= {number + 100} || has(self.secret)"
        properties[name] = with_rules(properties[name], rule)
    schema = record(spec=record(**properties), status=record(phase=string()))
    return definition(f"Thing{number}", schema, f"group{number // 10}.{GROUP}")


def generated() -> Definitions:
    """Fifty definitions. As in real charts, most are small, and a few take hundreds of kB."""
    sizes = [1] * 15 + [3] * 15 + [10] * 12 + [40] * 4 + [80] * 3
    route = definition("Route", route_schema())
    return Definitions([route, *(sized_definition(n, size) for n, size in enumerate(sizes))], route)


class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
    """Reads "=" and dates as strings, as Kubernetes does."""


for tag in "value", "timestamp":
    Loader.add_constructor(f"tag:yaml.org,2002:{tag}", Loader.construct_yaml_str)


def manifests_of(chart: Path) -> Iterator[bytes]:
    if chart.name.endswith(".yaml.gz"):
        yield gzip.decompress(chart.read_bytes())
        return
    with tarfile.open(chart) as archive:
        files = {each.name: archive.extractfile(each).read() for each in archive if each.isfile()}
    pattern = re.compile(rb"^kind: CustomResourceDefinition", re.MULTILINE)
    defining = {name: text for name, text in files.items() if pattern.search(text)}
    if not any("/templates/" in name for name in defining):
        yield from defining.values()
    elif helm := os.environ.get("HELM"):
        flags = ["--include-crds", "--set=crds.enabled=true", "--kube-version=1.34.0"]
        yield subprocess.check_output([helm, "template", "bench", chart, *flags])
    else:
        print(f"{chart.name} is left out: set $HELM to render its templates", file=sys.stderr)


def definitions_of(chart: Path) -> list[Json]:
    items = (item for text in manifests_of(chart) for item in yaml.load_all(text, Loader))
    return [item for item in items if item and item.get("kind") == "CustomResourceDefinition"]


def charts_in(folder: Path) -> list[Path]:
    """The Helm packages and the compressed manifests in a folder, by rising version."""
    charts = sorted([*folder.glob("*.tgz"), *folder.glob("*.yaml.gz")])
    return sorted(charts, key=lambda chart: [int(n) for n in re.findall(r"\d+", chart.name)])


def from_charts(folder: Path) -> Definitions:
    """The newest definition of each name. One of them must be Gateway API's HTTPRoute."""
    found = (each for chart in charts_in(folder) for each in definitions_of(chart))
    by_name = {each["metadata"]["name"]: each for each in found}
    if HTTP_ROUTES not in by_name:
        raise SystemExit(f"no chart in {folder} defines {HTTP_ROUTES}")
    return Definitions(list(by_name.values()), by_name[HTTP_ROUTES])
