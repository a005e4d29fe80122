"""Measures the compose cluster: how soon a pod runs, and how much memory an idle agent uses."""

import json
import statistics
import tempfile
import time
from pathlib import Path

from compose_cluster import NODES, ComposeCluster, pod

PODS = 21


def agent_mebibytes(cluster, node):
    rollup = "/proc/$(pgrep --full '^pinnace-kubelet-agent')/smaps_rollup"
    return int(cluster.on_node(node, f"awk '/^Pss:/ {{ print $2 }}' {rollup}")) / 1024


def seconds_to_run(cluster, name):
    pods = "/api/v1/namespaces/default/pods"
    with cluster.watch(f"{pods}?watch=true&fieldSelector=metadata.name={name}") as events:
        start = time.monotonic()
        created = cluster.request("POST", pods, pod(name))
        assert created.code == 201, json.dumps(created.json())
        next(event for event in events if event["object"]["status"]["phase"] == "Running")
        return time.monotonic() - start


def report_memory(cluster, when):
    time.sleep(5)
    largest = max(agent_mebibytes(cluster, node) for node in NODES)
    print(f"the largest agent, idle {when}: {largest:.1f} MiB PSS")


def main():
    with tempfile.TemporaryDirectory() as work:
        cluster = ComposeCluster(Path(work))
        try:
            cluster.up()
            report_memory(cluster, "with no pods")
            times = [seconds_to_run(cluster, f"web-{number}") for number in range(PODS)]
            print(
                f"created to Running, {PODS} pods one at a time: "
                f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s"
            )
            report_memory(cluster, "with those pods")
        finally:
            cluster.down()


if __name__ == "__main__":
    main()
