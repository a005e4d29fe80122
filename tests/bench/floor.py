"""Counts the bytes that a pod costs, and times moving just those: the floor for its CPU."""

import concurrent.futures
import os
import re
import socket
import ssl
import time
from pathlib import Path

import clusters
import compare

NODES, PODS = 1000, 20_000


def counters(cluster):
    """Bytes on loopback, bytes written to storage, commits, and CPU seconds."""
    loopback = re.search(r"lo:\s*(\d+)", Path("/proc/net/dev").read_text())[1]
    server = (cluster.folder / "api-server.pid").read_text().strip()
    stored = re.search(r"write_bytes: (\d+)", Path(f"/proc/{server}/io").read_text())[1]
    commits = re.search(rb"commit_duration_seconds_count (\d+)", cluster.get("/metrics").read())[1]
    return int(loopback), int(stored), int(commits), cluster.cpu_seconds()


def send_over_tls(cluster, size):
    own = cluster.folder / "processes/api-server"
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(own / "tls.crt", own / "tls.key")
    block = bytes(1 << 20)

    def receive(listener):
        with serving.wrap_socket(listener.accept()[0], server_side=True) as peer:
            buffer, left = bytearray(block), size // len(block) * len(block)
            while left:
                left -= peer.recv_into(buffer)

    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        concurrent.futures.ThreadPoolExecutor() as pool,
    ):
        received = pool.submit(receive, listener)
        plain = socket.create_connection(listener.getsockname())
        with cluster.tls.wrap_socket(plain, server_hostname="127.0.0.1") as sender:
            for _ in range(size // len(block)):
                sender.sendall(block)
            received.result()


def write_and_sync(cluster, size, commits):
    with open(cluster.folder / "floor", "wb", buffering=0) as file:
        for _ in range(commits):
            file.write(bytes(size // commits))
            os.fdatasync(file.fileno())


def main():
    with clusters.running(str(clusters.ROOT / "build/bin/pinnace")) as (cluster, _):
        cluster.create("/api/v1/nodes", [compare.node(n) for n in range(NODES)])
        watch, before = compare.BoundPods(cluster), counters(cluster)
        sets = [compare.replica_set(f"app-{n}", 100, {}) for n in range(PODS // 100)]
        cluster.create_sets(sets)
        watch.wait_for(PODS)
        after = counters(cluster)
        sent, stored, commits, cpu = (end - start for start, end in zip(before, after, strict=True))
        began = time.process_time()
        send_over_tls(cluster, sent)
        write_and_sync(cluster, stored, commits)
        floor = time.process_time() - began
    print(
        f"A pod, from created to bound: {sent / PODS / 1000:.1f} kB over TLS, "
        f"{stored / PODS / 1000:.1f} kB to disk, {commits / PODS:.3f} commits; "
        f"{cpu / PODS * 1e6:.0f} us of CPU, {cpu / floor:.0f} times the "
        f"{floor / PODS * 1e6:.0f} us of moving those bytes"
    )


if __name__ == "__main__":
    main()
