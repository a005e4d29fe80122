"""Web servers and their Services, for tests of who reaches whom."""

from compose_cluster import pod, wait_for
from harness import is_ready, name_of

HTTP = [{"name": "http", "containerPort": 8080}]
# The web server, with a page /cgi-bin/peer that shows the client's address.
SERVER = r"""
mkdir /www/cgi-bin && printf '#!/bin/sh\necho; echo $REMOTE_ADDR' >/www/cgi-bin/peer
chmod +x /www/cgi-bin/peer && touch /www/ready && exec httpd -f -p 0.0.0.0:8080 -h /www
"""


def server(name, node, app="web", spec=None, **container):
    placed = {"nodeName": node} | (spec or {})
    return pod(name, SERVER, placed, {"app": app}, **({"ports": HTTP} | container))


def service(name, app="web", **spec):
    usual = {
        "selector": {"app": app},
        "ports": [{"name": "http", "port": 80, "targetPort": "http"}],
    }
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": usual | spec}


def start(cluster, *items):
    """Applies the objects, and returns each pod's address once all are Ready."""
    cluster.apply({"apiVersion": "v1", "kind": "List", "items": list(items)})
    wait_for(lambda: all(map(is_ready, cluster.get("pods"))))
    return {name_of(each): each["status"]["podIP"] for each in cluster.get("pods")}


def address_of(cluster, node):
    addresses = cluster.get("node", node)["status"]["addresses"]
    return next(each["address"] for each in addresses if each["type"] == "InternalIP")
