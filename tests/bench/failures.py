"""Times an hour of a drill on virtual time, and `plan --survive zone` on a large cluster."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "integration"))

from harness import PINNACE, Cluster, replica_set, wait_for  # noqa: E402


def deployments(count, replicas):
    items = [replica_set(f"app{n}", replicas) | {"kind": "Deployment"} for n in range(count)]
    for item in items:
        container = item["spec"]["template"]["spec"]["containers"][0]
        container["resources"] = {"requests": {"cpu": "100m", "memory": "128Mi"}}
    return items


def timed(*words, ending):
    start = time.monotonic()
    said = subprocess.run([PINNACE, *words], check=True, capture_output=True, text=True).stdout
    assert said.endswith(ending), said
    return time.monotonic() - start


def an_hour_of_faults(work):
    steps = []
    for minute in range(60):
        node = f"node/node-{minute % 10 + 1}"
        faults = [("stop", node), ("partition", node), ("kill", "api-server"), ("pause", node)]
        faults += [("kill", "controller-manager"), ("stop", "zone/zone-b"), ("kill", "scheduler")]
        verb, target = faults[minute % len(faults)]
        steps += [{"at": f"{minute}m", verb: target}, {"at": f"{minute}m15s", "heal": target}]
    settled = [{"of": f"deployment/app{n}", "settled": True} for n in range(10)]
    steps.append({"at": "1h", "eventually": settled, "within": "1s"})
    drill = {"apiVersion": "pinnace.dev/v1", "kind": "Drill", "nodes": 10, "steps": steps}
    (work / "hour.json").write_text("\n".join(map(json.dumps, [drill, *deployments(10, 10)])))
    took = timed("drill", work / "hour.json", ending="hour passed\n")
    print(f"\nAn hour of virtual time, 10 nodes, 100 pods, a fault each minute: {took:.2f} s")


def survive_zone(work):
    cluster = Cluster(work / "cluster")
    cluster.run("up", "--nodes", "1000", "--grpc-port", "0", "--timings", "kubernetes")
    try:
        cluster.apply({"apiVersion": "v1", "kind": "List", "items": deployments(100, 100)})
        wait_for(lambda: cluster.run("get", "deployments").count("100/100"), 100)
        took = timed("--dir", cluster.folder, "plan", "--survive", "zone", ending="(3 tried).\n")
        print(f"plan --survive zone, 1000 nodes and 10000 pods: {took:.1f} s")
    finally:
        cluster.attempt("down", "--wipe")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        an_hour_of_faults(Path(name))
        survive_zone(Path(name))
