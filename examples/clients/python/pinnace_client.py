"""An administrator's gRPC connection. The protos are compiled on import, by grpcio-tools."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc

# In a copy of this file, name the folder: /usr/share/pinnace/proto, or proto/ in a checkout.
sys.path.append(
    os.environ.get("PINNACE_PROTOS") or str(Path(__file__).resolve().parents[3] / "proto")
)
load: Any = grpc.protos_and_services
api, api_services = load("pinnace/v1/cluster.proto")
faults, fault_services = load("pinnace/v1/faults.proto")


class Client:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        credentials = grpc.composite_channel_credentials(
            grpc.ssl_channel_credentials((folder / "ca.crt").read_bytes()),
            grpc.access_token_call_credentials((folder / "token").read_text().strip()),
        )
        address = (folder / "address").read_text().strip()
        self.channel = grpc.secure_channel(address, credentials, [("grpc.enable_http_proxy", 0)])
        self.cluster = api_services.ClusterStub(self.channel)
        self.faults = fault_services.FaultsStub(self.channel)

    def create_replica_set(self, app: str, replicas: int) -> None:
        labels = {"app": app}
        template = {
            "metadata": {"labels": labels},
            "spec": {"containers": [{"name": "web", "image": "nginx"}]},
        }
        spec = {"replicas": replicas, "selector": {"match_labels": labels}, "template": template}
        replica_set = {"metadata": {"name": app}, "spec": spec}
        self.cluster.Create(api.CreateRequest(object={"replica_set": replica_set}))

    def stop_node(self, name: str) -> None:
        self.faults.Inject(faults.InjectRequest(fault={"target": f"node/{name}", "type": "STOP"}))

    def homes(self, app: str, timeout: float = 60) -> Iterator[list[str]]:
        """Yields the nodes of the app's running pods after each batch of watch events."""
        request = api.WatchRequest(
            kind="pods", label_selector=f"app={app}", field_selector="status.phase=Running"
        )
        nodes: dict[str, str] = {}
        for reply in self.cluster.Watch(request, timeout=timeout):
            for event in reply.events:
                pod = event.object.pod
                if event.type == event.TYPE_DELETED or pod.metadata.HasField("deletion_timestamp"):
                    nodes.pop(pod.metadata.name, None)
                else:
                    nodes[pod.metadata.name] = pod.spec.node_name
            yield sorted(nodes.values())
