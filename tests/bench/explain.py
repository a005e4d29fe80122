"""Times offline `pinnace explain` on a dump of 5,000 nodes and 50,000 pods.

The objects are those of a real cluster, as kubectl prints them: one of each is made in a small
cluster, printed, and repeated under other names.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "integration"))

from harness import PINNACE, Cluster, replica_set, wait_for  # noqa: E402

NODES, SETS, REPLICAS = 5000, 500, 100
APART = {
    "labelSelector": {"matchLabels": {"app": "model"}},
    "topologyKey": "kubernetes.io/hostname",
}


def print_models(folder):
    """For each format, the text of a node, a ReplicaSet and a pod as items of a List."""
    cluster = Cluster(folder)
    cluster.run("up", "--nodes", "1", "--grpc-port", "0")
    try:
        model = replica_set("model", 1)
        spec = model["spec"]["template"]["spec"]
        spec["containers"][0]["resources"] = {"requests": {"cpu": "500m", "memory": "1Gi"}}
        rule = {"requiredDuringSchedulingIgnoredDuringExecution": [APART]}
        spec["affinity"] = {"podAntiAffinity": rule}
        cluster.apply(model)
        wait_for(lambda: cluster.running_on("model"), ["node-1"])

        def item(kind, form):
            around = {"yaml": r"items:\n(.*)kind: List", "json": r'"items": \[\n(.*)\n    \],'}
            return re.search(around[form], cluster.kubectl("get", kind, "-o", form), re.DOTALL)[1]

        return {f: [item(kind, f) for kind in ("nodes", "rs", "pods")] for f in ("yaml", "json")}
    finally:
        cluster.attempt("down", "--wipe")


def dump(form, node, owner, pod):
    items = [
        node.replace("node-1", f"node-{n}").replace("zone-a", f"zone-{n % 3}") for n in range(NODES)
    ]
    for n in range(SETS * REPLICAS):
        named = re.sub(r"model-\w{5}", f"model-{n}", pod).replace("model", f"app{n // REPLICAS}")
        items.append(named.replace("node-1", f"node-{n % NODES}"))
    items += [owner.replace("model", f"app{n}") for n in range(SETS)]
    if form == "yaml":
        return "apiVersion: v1\nitems:\n" + "".join(items) + "kind: List\n"
    opening = '{\n    "apiVersion": "v1",\n    "items": [\n'
    return opening + ",\n".join(items) + '\n    ],\n    "kind": "List"\n}\n'


def main():
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        # The new pod fits nowhere and can preempt, which gives `explain` the most work.
        container = {"name": "app", "image": "app:1", "resources": {"requests": {"cpu": "4"}}}
        spec = {"priorityClassName": "system-node-critical", "containers": [container]}
        new = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "new"}, "spec": spec}
        (work / "pod.json").write_text(json.dumps(new))
        print(f"\nOffline explain, {NODES} nodes and {SETS * REPLICAS} pods:")
        for form, models in print_models(work / "cluster").items():
            size = (work / "dump").write_text(dump(form, *models))
            start = time.monotonic()
            command = [PINNACE, "explain", "-f", work / "dump", "--pod-file", work / "pod.json"]
            said = subprocess.run(command, check=True, capture_output=True, text=True).stdout
            assert f"fits 0 of {NODES} nodes" in said and "It can preempt" in said, said
            print(f"  {size >> 20} MiB of {form.upper()}: {time.monotonic() - start:.1f} s")


if __name__ == "__main__":
    main()
