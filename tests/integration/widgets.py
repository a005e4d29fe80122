"""A custom kind for the tests, in two versions, with a rule, a default, a status and a scale."""

SPEC = {
    "type": "object",
    "properties": {
        "replicas": {"type": "integer", "default": 1},
        "colour": {"type": "string"},
    },
    "x-kubernetes-validations": [
        {"rule": "self.replicas <= 9", "fieldPath": ".replicas", "message": "nine are enough"}
    ],
}
DEPRECATION = "example.com/v1beta1 Widget is deprecated; use example.com/v1 Widget"


def definition(spec=SPEC):
    status = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    schema = {"type": "object", "properties": {"spec": spec, "status": status}}
    scale = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
    version = {
        "served": True,
        "schema": {"openAPIV3Schema": schema},
        "subresources": {"status": {}, "scale": scale},
        "selectableFields": [{"jsonPath": ".spec.colour"}],
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets", "shortNames": ["wd"]},
            "versions": [
                version | {"name": "v1", "storage": True},
                version | {"name": "v1beta1", "storage": False, "deprecated": True},
            ],
        },
    }


def widget(name, version="v1", namespace="default", **spec):
    return {
        "apiVersion": f"example.com/{version}",
        "kind": "Widget",
        "metadata": {"name": name, "namespace": namespace},
        "spec": spec,
    }
