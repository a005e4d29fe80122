"""Starts a cluster, and plays many sequences on it side by side."""

import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from api import Api, collection_path
from clusters import running
from kubelet import add_nodes
from manifests import manifest
from mirror import Mirror
from operations import Sequence
from player import Player
from recording import Recording
from settling import wait_until_still

IN_MEMORY = Path("/dev/shm")
CONNECTIONS = 4
TIMEOUT_SECONDS = 600  # How long a cluster may be busy without a break.

# Kubernetes is spared the work on what is not compared: events, Endpoints and kube-root-ca.crt.
KUBERNETES_SETTINGS = {
    "APISERVER_FLAGS": "--runtime-config=/v1/events=false,events.k8s.io/v1=false",
    "CONTROLLER_MANAGER_FLAGS": "--node-monitor-grace-period=2h --controllers=*"
    ",-endpoints-controller,-root-ca-certificate-publisher-controller",
    "GOGC": "300",
}


def wait_for_controllers(api: Api, mirror: Mirror) -> None:
    """Returns once the garbage collector, which is the last to start, is at work."""
    contents = mirror.track("kube-public")
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "absent", "uid": "absent"}
    garbage = manifest("ConfigMap", "garbage", metadata={"ownerReferences": [owner]})
    code, created = api.send("POST", collection_path("ConfigMap", "kube-public"), garbage)
    if code != 201:
        raise RuntimeError(f"cannot create a ConfigMap: {created}")
    uid, deadline = created["metadata"]["uid"], time.monotonic() + TIMEOUT_SECONDS
    while uid not in contents.aliases or uid in contents.objects:
        if time.monotonic() > deadline:
            raise RuntimeError("the garbage collector did not start")
        mirror.changes()
        time.sleep(0.1)


def next_still_moment(processes: list[Path], mirror: Mirror, players: list[Player]) -> float:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        is_still = wait_until_still(processes, mirror, seconds=2)
        for player in players:
            if not player.is_finished and player.never_settles():
                player.abandon()
                is_still = False
        if is_still:
            return time.monotonic()
        if time.monotonic() > deadline:
            raise RuntimeError(f"the cluster has been busy for {TIMEOUT_SECONDS} s")


def play(
    pinnace: str | None, sequences: list[Sequence], parallel: int
) -> Iterator[tuple[Sequence, Recording]]:
    """Plays on a new cluster, of Kubernetes if `pinnace` is None. Yields as sequences finish."""
    if not sequences:
        return
    os.environ.update(KUBERNETES_SETTINGS)
    side, start = "Pinnace" if pinnace else "Kubernetes", time.monotonic()
    print(f"Playing {len(sequences)} sequences on {side}", file=sys.stderr)
    with running(pinnace, IN_MEMORY) as (cluster, _), ThreadPoolExecutor(CONNECTIONS) as threads:
        api = Api(cluster)
        mirror, processes = Mirror(api), cluster.processes()
        for pool in sorted({sequence.pool for sequence in sequences}):
            add_nodes(api, pool)
        wait_for_controllers(api, mirror)
        waiting = sequences[::-1]
        players: list[Player] = []
        while waiting or players:
            while waiting and len(players) < parallel:
                sequence = waiting.pop()
                players.append(Player(api, mirror.track(sequence.namespace), sequence))
            moment = next_still_moment(processes, mirror, players)
            due = [each for each in players if not each.is_finished and each.is_due(moment)]
            list(threads.map(Player.advance, due))
            yield from ((each.sequence, each.recording) for each in players if each.is_finished)
            players = [each for each in players if not each.is_finished]
        seconds, used = time.monotonic() - start, cluster.cpu_seconds()
        print(f"  that took {seconds:.0f} s, and {used:.0f} s of its CPU time", file=sys.stderr)
