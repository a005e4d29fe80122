"""Helpers that read the status and output of a pod's first container."""

from compose_cluster import pod, wait_for


def reporter(name, script, spec=None, **container):
    """A pod that runs `script` once. report() returns its output."""
    once = {"restartPolicy": "Never"} | (spec or {})
    return pod(name, f"exec >/dev/termination-log 2>&1; {script}", once, **container)


def apply_all(cluster, *items):
    cluster.apply({"apiVersion": "v1", "kind": "List", "items": items})


def container_status(cluster, name):
    statuses = cluster.get("pod", name)["status"].get("containerStatuses")
    return statuses[0] if statuses else {"state": {}, "restartCount": 0}


def termination(cluster, name):
    wait_for(lambda: "terminated" in container_status(cluster, name)["state"])
    return container_status(cluster, name)["state"]["terminated"]


def report(cluster, name):
    return termination(cluster, name).get("message", "").splitlines()


def waiting_message(cluster, name, reason):
    """Waits until the container is Waiting for `reason`, and returns the state's message."""
    waiting = {}

    def current_reason():
        waiting.update(container_status(cluster, name)["state"].get("waiting", {}))
        return waiting.get("reason")

    wait_for(current_reason, reason)
    return waiting["message"]


def events(cluster, name):
    """The pod's events, as "REASON: MESSAGE" on a line each."""
    about = (e for e in cluster.get("events") if e["involvedObject"]["name"] == name)
    return "\n".join(f"{event['reason']}: {event['message']}" for event in about)


def wait_for_event(cluster, name, text):
    def has_event():
        """Returns True, or else the events so far, which a timeout then shows."""
        so_far = events(cluster, name)
        return text in so_far or so_far

    wait_for(has_event)


def config_map(name, **fields):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}} | fields


def secret(name, **fields):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}} | fields
