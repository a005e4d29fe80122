"""Usage: failover.py CLUSTER_FOLDER"""

import sys
from pathlib import Path

from pinnace_client import Client, api, faults

client = Client(Path(sys.argv[1]))
client.create_replica_set("failover", 3)
watch = client.homes("failover")

before = next(nodes for nodes in watch if len(nodes) == 3)
print("running on", *before)
client.stop_node(before[0])
print("stopped", before[0])
after = next(nodes for nodes in watch if len(nodes) == 3 and before[0] not in nodes)
print("recovered on", *after)

client.faults.Heal(faults.HealRequest(target="all"))
client.cluster.Delete(api.DeleteRequest(kind="rs", name="failover"))
