"""Gives Pinnace and real Kubernetes the same work, one after the other, and prints the ratios.

Each workload starts a fresh cluster with durable storage, registers NODES nodes that have no
agent, creates ReplicaSets of 100 replicas, and stops the clock when a watch has seen every pod
bound. Both sides are driven through the same HTTPS API, and the placement is checked afterwards.
The part `custom` measures custom resources instead: see custom.py.
"""

import argparse
import collections
import concurrent.futures
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from clusters import ROOT, Cluster, Json, running
from custom import ADDED_DEFINITIONS, FEW_DEFINITIONS, custom
from definitions import from_charts, generated
from one_test import one_test

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
ZONES, REPLICAS = 10, 100
PODS = "/api/v1/namespaces/default/pods"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def affinity_term(app: str, key: str) -> Json:
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}


def plain(app: str) -> Json:
    return {}


def node_affinity(app: str) -> Json:
    ssd = {"matchExpressions": [{"key": "disk", "operator": "In", "values": ["ssd"]}]}
    new = {"matchExpressions": [{"key": "generation", "operator": "Gt", "values": ["3"]}]}
    return {
        "affinity": {
            "nodeAffinity": {
                REQUIRED: {"nodeSelectorTerms": [ssd]},
                PREFERRED: [{"weight": 50, "preference": new}],
            }
        }
    }


def pod_affinity(app: str) -> Json:
    return {
        "affinity": {
            "podAffinity": {
                PREFERRED: [{"weight": 50, "podAffinityTerm": affinity_term(app, ZONE)}]
            },
            "podAntiAffinity": {REQUIRED: [affinity_term(app, HOST)]},
        }
    }


def spread(app: str) -> Json:
    return {
        "topologySpreadConstraints": [
            {**affinity_term(app, ZONE), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
        ]
    }


WORKLOADS: dict[str, Callable[[str], Json]] = {
    "plain": plain,
    "node-affinity": node_affinity,
    "pod-affinity": pod_affinity,
    "spread": spread,
}


def obeys_rules(workload: str, nodes: list[int]) -> bool:
    """Whether one ReplicaSet's nodes, given by number, meet the workload's hard rule."""
    if workload == "node-affinity":
        return all(n % 2 == 0 for n in nodes)
    if workload == "pod-affinity":
        return len(set(nodes)) == len(nodes)
    if workload == "spread":
        return set(collections.Counter(n % ZONES for n in nodes).values()) == {REPLICAS // ZONES}
    return True


def node(number: int) -> Json:
    name, room = f"node-{number}", {"cpu": "32", "memory": "128Gi", "pods": "110"}
    labels = {
        HOST: name,
        ZONE: f"zone-{number % ZONES}",
        "generation": str(number % 7),
        "disk": "hdd" if number % 2 else "ssd",
    }
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "status": {
            "capacity": room,
            "allocatable": room,
            "conditions": [{"type": "Ready", "status": "True"}],
        },
    }


def replica_set(app: str, replicas: int, rules: Json) -> Json:
    container = {
        "name": "app",
        "image": "app:1",
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}},
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "metadata": {"name": app},
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": {"app": app}},
            "template": {
                "metadata": {"labels": {"app": app}},
                "spec": {"containers": [container], **rules},
            },
        },
    }


class BoundPods:
    """A watch on bound pods, resumed where it stopped if the server drops it."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.version = cluster, "0"
        self.open()

    def open(self) -> None:
        query = f"?watch=true&resourceVersion={self.version}&fieldSelector=spec.nodeName%21%3D"
        self.stream, self.partial = self.cluster.get(PODS + query), b""
        if self.stream.status != 200:
            raise RuntimeError(f"watch: {self.stream.status} {self.stream.read(300)!r}")

    def wait_for(self, count: int) -> None:
        deadline = time.monotonic() + 3600
        while count > 0:
            if time.monotonic() > deadline:
                raise RuntimeError(f"{count} pods are still unbound after an hour")
            chunk = self.stream.read1(1 << 20)
            if not chunk:
                self.open()
                continue
            events, _, self.partial = (self.partial + chunk).rpartition(b"\n")
            if events:
                last = json.loads(events.rpartition(b"\n")[2])
                if last["type"] == "ERROR":
                    raise RuntimeError(f"watch: {last['object']}")
                self.version = last["object"]["metadata"]["resourceVersion"]
                count -= events.count(b'"ADDED"')


def footprint(pinnace: str | None) -> dict[str, float]:
    with running(pinnace) as (cluster, asked):
        cluster.create("/api/v1/nodes", [node(n) for n in range(3)])
        watch = BoundPods(cluster)
        cluster.create_sets([replica_set("first", 1, {})])
        watch.wait_for(1)
        first = time.monotonic() - asked
        time.sleep(5)
        idle, delays = cluster.memory_mib(), []
        for n in range(50):
            start = time.monotonic()
            cluster.create_sets([replica_set(f"one-{n}", 1, {})])
            watch.wait_for(1)
            delays.append(time.monotonic() - start)
        return {
            "start to first pod bound, s": first,
            "idle memory, MiB": idle,
            "one replica created to bound, ms": 1000 * statistics.median(delays),
        }


def throughput(pinnace: str | None, workload: str, nodes: int, pods: int) -> dict[str, float]:
    with running(pinnace) as (cluster, _):
        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            shares = ([node(n) for n in range(k, nodes, 8)] for k in range(8))
            list(pool.map(lambda share: cluster.create("/api/v1/nodes", share), shares))
            watch = BoundPods(cluster)
            cluster.create_sets([replica_set("warm-up", 1, {})])
            watch.wait_for(1)
            time.sleep(2)
            apps = [f"app-{n}" for n in range(pods // REPLICAS)]
            sets = [replica_set(app, REPLICAS, WORKLOADS[workload](app)) for app in apps]
            cpu, start = cluster.cpu_seconds(), time.monotonic()
            creating = pool.submit(cluster.create_sets, sets)
            watch.wait_for(pods)
            seconds, cpu = time.monotonic() - start, cluster.cpu_seconds() - cpu
            creating.result()
        memory = cluster.memory_mib()
        placed = collections.defaultdict(list)
        for pod in json.load(cluster.get(PODS + "?resourceVersion=0"))["items"]:
            node_number = int(pod["spec"]["nodeName"].removeprefix("node-"))
            placed[pod["metadata"]["labels"]["app"]].append(node_number)
        for app in apps:
            if len(placed[app]) != REPLICAS or not obeys_rules(workload, placed[app]):
                raise RuntimeError(f"{workload}: {app} is wrongly placed: {sorted(placed[app])}")
        return {
            f"{workload}: pods/s": pods / seconds,
            f"{workload}: CPU ms/pod": 1000 * cpu / pods,
            f"{workload}: memory, MiB": memory,
        }


def measure(work: str, pinnace: str | None, args: argparse.Namespace) -> dict[str, float]:
    if work == "footprint":
        return footprint(pinnace)
    if work == "pytest":
        return one_test(pinnace)
    if work == "custom":
        definitions = from_charts(args.charts) if args.charts else generated()
        return custom(pinnace, definitions, args.definitions)
    return throughput(pinnace, work, args.nodes, args.pods)


def main() -> None:
    usual_work = ["footprint", "pytest", *WORKLOADS]
    all_work = [*usual_work, "custom"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", help=f"{', '.join(all_work)}; default all but the last")
    parser.add_argument("--pinnace", default=str(ROOT / "build/bin/pinnace"))
    parser.add_argument("--alone", action="store_true", help="leave Kubernetes out")
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--pods", type=int, default=5000)
    parser.add_argument(
        "--charts",
        type=Path,
        help="for custom: take the definitions from this folder's .tgz and .yaml.gz files",
    )
    parser.add_argument(
        "--definitions", type=int, default=500, help="for custom: add a definition to this many"
    )
    parser.add_argument("--json", type=Path, help="also write the figures here")
    args = parser.parse_args()
    if unknown := set(args.work) - set(all_work):
        parser.error(f"unknown work: {', '.join(sorted(unknown))}")
    if args.pods % REPLICAS or args.nodes < REPLICAS:
        parser.error(f"--pods must be a multiple of {REPLICAS}, and --nodes at least that")
    if args.definitions < FEW_DEFINITIONS + ADDED_DEFINITIONS:
        parser.error(f"--definitions must be at least {FEW_DEFINITIONS + ADDED_DEFINITIONS}")
    sides = {} if args.alone else {"kubernetes": None}
    sides["pinnace"] = args.pinnace
    figures: dict[str, dict[str, float]] = collections.defaultdict(dict)
    print(f"{args.nodes} nodes, {args.pods} pods".ljust(42), *(s.rjust(11) for s in sides))
    for work in args.work or usual_work:
        known = len(figures)
        for side, binary in sides.items():
            for name, value in measure(work, binary, args).items():
                figures[name][side] = value
        for name, row in list(figures.items())[known:]:
            line = [name.ljust(42), *(f"{value:11.2f}" for value in row.values())]
            if len(row) == 2:
                ratio = row["pinnace"] / max(row["kubernetes"], 1e-9)
                row["lead"] = ratio if name.endswith("pods/s") else 1 / max(ratio, 1e-9)
                line.append(f"{row['lead']:8.1f}x")
            print(*line, flush=True)
    if args.json:
        args.json.write_text(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
