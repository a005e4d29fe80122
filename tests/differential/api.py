"""Kubernetes' HTTPS API, over one persistent connection for each thread."""

import http.client
import json
import ssl
import threading
from collections.abc import Iterator

from clusters import Cluster, Json

JSON = "application/json"
MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
JSON_PATCH = "application/json-patch+json"
APPLY = "application/apply-patch+yaml"

# The kinds that are watched and compared, with their API versions.
API_VERSIONS = {
    "Namespace": "v1",
    "Pod": "v1",
    "ReplicationController": "v1",
    "Service": "v1",
    "ConfigMap": "v1",
    "PersistentVolumeClaim": "v1",
    "Deployment": "apps/v1",
    "ReplicaSet": "apps/v1",
    "StatefulSet": "apps/v1",
    "DaemonSet": "apps/v1",
    "ControllerRevision": "apps/v1",
    "Job": "batch/v1",
    "PodDisruptionBudget": "policy/v1",
    "EndpointSlice": "discovery.k8s.io/v1",
}


def collection_path(kind: str, namespace: str = "") -> str:
    version = "v1" if kind == "Node" else API_VERSIONS[kind]
    root = "/api/v1" if version == "v1" else f"/apis/{version}"
    if namespace and kind not in ("Namespace", "Node"):
        root += f"/namespaces/{namespace}"
    return f"{root}/{kind.lower()}s"


def path_of(item: Json) -> str:
    metadata = item["metadata"]
    return f"{collection_path(item['kind'], metadata.get('namespace', ''))}/{metadata['name']}"


class Api:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._thread = threading.local()

    def send(
        self, method: str, path: str, body: object = None, content_type: str = JSON
    ) -> tuple[int, Json]:
        """The status code and body of the reply."""
        headers = self._cluster.headers | {"Content-Type": content_type, "User-Agent": "user"}
        request = (method, path, None if body is None else json.dumps(body).encode(), headers)
        if not hasattr(self._thread, "connection"):
            self._thread.connection = self._cluster.connect()
        connection: http.client.HTTPSConnection = self._thread.connection
        try:
            connection.request(*request)
            reply = connection.getresponse()
        except (ConnectionError, ssl.SSLError):  # Servers close idle connections.
            connection.close()
            connection.request(*request)
            reply = connection.getresponse()
        return reply.status, json.load(reply)

    def write(self, method: str, path: str, body: object, content_type: str = JSON) -> None:
        """Sends a write, and raises if it fails for any reason other than NotFound."""
        code, reply = self.send(method, path, body, content_type)
        if code >= 300 and code != 404:
            raise RuntimeError(f"{method} {path}: {code} {reply.get('message')}")

    def watch(self, kind: str, version: str) -> Iterator[Json]:
        """A kind's events after that version, resumed if the server ends the watch."""
        while True:
            path = f"{collection_path(kind)}?watch=true&allowWatchBookmarks=true"
            connection = self._cluster.connect()
            connection.timeout = None
            connection.request(
                "GET", f"{path}&resourceVersion={version}", None, self._cluster.headers
            )
            for line in connection.getresponse():
                event = json.loads(line)
                if event.get("type", "ERROR") == "ERROR":
                    raise RuntimeError(f"the watch of {kind} failed: {event}")
                version = event["object"]["metadata"]["resourceVersion"]
                if event["type"] != "BOOKMARK":
                    yield event
            connection.close()
