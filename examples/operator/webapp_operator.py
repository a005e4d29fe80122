"""Usage: webapp_operator.py [CLUSTER_FOLDER]

Gives each WebApp a Deployment and a PodDisruptionBudget of the same name, and reports on them in
the WebApp's status.
"""

import contextlib
import datetime
import sys
import time
from typing import NamedTuple

import pinnace
from pinnace import Cluster, Object

APPS = "webapps.v1.example.com"
OWNED_KINDS = ["deployments.apps", "poddisruptionbudgets.policy"]
RETRY_SECONDS = 1


class Report(NamedTuple):
    """What a WebApp's status is to say."""

    ready: bool
    reason: str
    message: str
    replicas: int = 0


def wanted_objects(app: Object) -> list[Object]:
    """Returns the Deployment and the budget. The garbage collector deletes them with `app`."""
    name, spec = app["metadata"]["name"], app["spec"]
    owner = {
        "apiVersion": app["apiVersion"],
        "kind": app["kind"],
        "name": name,
        "uid": app["metadata"]["uid"],
        "controller": True,
        "blockOwnerDeletion": True,
    }
    metadata = {"name": name, "namespace": app["metadata"]["namespace"], "ownerReferences": [owner]}
    labels = {"example.com/webapp": name}
    selector = {"matchLabels": labels}
    template = {
        "metadata": {"labels": labels},
        "spec": {"containers": [{"name": "web", "image": spec["image"]}]},
    }
    deployment = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": metadata,
        "spec": {"replicas": spec["replicas"], "selector": selector, "template": template},
    }
    budget = {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": metadata,
        "spec": {"minAvailable": spec["minAvailable"], "selector": selector},
    }
    return [deployment, budget]


def report_on(deployment: Object) -> Report:
    wanted, status = deployment["spec"]["replicas"], deployment.get("status", {})
    counts = [status.get(key, 0) for key in ["replicas", "updatedReplicas", "availableReplicas"]]
    present, updated, available = counts
    is_current = status.get("observedGeneration") == deployment["metadata"]["generation"]
    ready = is_current and present == updated == available == wanted
    message = f"{available} of {wanted} replicas are available"
    return Report(ready, "RolledOut" if ready else "RollingOut", message, present)


def status_of(app: Object, report: Report) -> Object:
    """The observedGeneration tells a waiting client which spec the condition is about."""
    now = datetime.datetime.now(datetime.timezone.utc)
    condition = {
        "type": "Ready",
        "status": str(report.ready),
        "reason": report.reason,
        "message": report.message,
        "lastTransitionTime": now.strftime("%Y-%m-%dT%H:%M:%SZ"),
    }
    others = []
    for old in app.get("status", {}).get("conditions", []):
        if old["type"] != "Ready":
            others.append(old)
        elif old["status"] == condition["status"] and "lastTransitionTime" in old:
            condition["lastTransitionTime"] = old["lastTransitionTime"]
    return {
        "observedGeneration": app["metadata"]["generation"],
        "replicas": report.replicas,
        "conditions": [condition, *others],
    }


def find(cluster: Cluster, kind: str, namespace: str, name: str) -> Object | None:
    try:
        return cluster.get(kind, name, namespace=namespace)
    except pinnace.NotFound:
        return None


def is_owned_by(item: Object, app: Object) -> bool:
    owners = item["metadata"].get("ownerReferences", [])
    return any(owner["uid"] == app["metadata"]["uid"] for owner in owners)


def converge(cluster: Cluster, app: Object) -> Report:
    """Applies the app's objects. An apply that changes nothing causes no event, and so no loop."""
    namespace, name = app["metadata"]["namespace"], app["metadata"]["name"]
    for kind in OWNED_KINDS:
        found = find(cluster, kind, namespace, name)
        if found is not None and not is_owned_by(found, app):
            return Report(False, "NameTaken", f"another {found['kind']} is named {name}")
    try:
        deployment, _ = cluster.apply(wanted_objects(app), field_manager="webapp-operator")
    except (pinnace.Invalid, pinnace.Forbidden) as refusal:
        return Report(False, "Refused", str(refusal))
    return report_on(deployment)


def reconcile(cluster: Cluster, namespace: str, name: str) -> None:
    """Works from the current state, so it does not matter which event, or how many, led here."""
    app = find(cluster, APPS, namespace, name)
    if app is None or "deletionTimestamp" in app["metadata"]:
        return
    report = converge(cluster, app)
    status = status_of(app, report)
    if status != app.get("status"):
        cluster.update_status(app | {"status": status})
        print(f"{namespace}/{name}: {report.reason}: {report.message}", flush=True)


def reconcile_until_served(cluster: Cluster, namespace: str, name: str) -> None:
    while True:
        try:
            reconcile(cluster, namespace, name)
        except (pinnace.Conflict, pinnace.NotFound):
            pass  # The app has changed or gone meanwhile, and the event that says so is on its way.
        except (pinnace.Unavailable, pinnace.Timeout) as error:
            print(f"{namespace}/{name}: {error}; trying again", file=sys.stderr)
            time.sleep(RETRY_SECONDS)
            continue
        return


def run(cluster: Cluster) -> None:
    """The watch begins with every object, and resumes by itself when the api-server restarts."""
    with cluster.watch([APPS, *OWNED_KINDS], all_namespaces=True) as watch:
        for event in watch:
            # An app and its objects have the same name.
            metadata = event.object["metadata"]
            reconcile_until_served(cluster, metadata["namespace"], metadata["name"])


if __name__ == "__main__":
    try:
        with pinnace.connect(*sys.argv[1:2]) as connected, contextlib.suppress(KeyboardInterrupt):
            run(connected)
    except pinnace.Error as failure:
        sys.exit(f"error: {failure}")
