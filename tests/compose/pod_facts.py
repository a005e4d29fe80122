"""Small ways to ask what became of a pod's first container."""

from compose_cluster import pod, wait_for


def reporter(name, script, spec=None, **container):
    """A pod that runs `script` once. report() gives its output."""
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


def held_up(cluster, name, reason):
    """The container's message, once it waits for that reason."""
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
    wait_for(lambda: text in (told := events(cluster, name)) or told)


def config_map(name, **fields):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}} | fields


def secret(name, **fields):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}} | fields
