"""Starts a control plane, of Pinnace or of real Kubernetes, and reaches it over HTTPS."""

import base64
import contextlib
import ctypes
import http.client
import json
import os
import ssl
import subprocess
import tempfile
import time
import urllib.parse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "tests/bench/kubernetes"


def cpu_seconds_of(pid: int) -> float:
    """Reads the process's CPU clock, which unlike /proc is not rounded to ticks of 10 ms."""
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, f"process {pid}: {os.strerror(error)}")
    return time.clock_gettime(clock.value)


class Cluster:
    """A running cluster: its HTTPS API, and its processes as named by the *.pid files."""

    def __init__(self, folder: Path) -> None:
        kubectl = ["kubectl", "--kubeconfig", folder / "kubeconfig"]
        view = ["config", "view", "--raw", "--flatten", "--minify", "-o", "json"]
        config = json.loads(subprocess.check_output([*kubectl, *view]))
        server, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        self.folder, self.address = folder, urllib.parse.urlparse(server["server"]).netloc
        self.tls = ssl.create_default_context(
            cadata=base64.b64decode(server["certificate-authority-data"]).decode()
        )
        self.headers = {"Content-Type": "application/json"}
        if "token" in user:
            self.headers["Authorization"] = "Bearer " + user["token"]
        else:
            pem = folder / "bench-client.pem"
            pem.write_bytes(
                base64.b64decode(user["client-certificate-data"])
                + base64.b64decode(user["client-key-data"])
            )
            self.tls.load_cert_chain(pem)

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(self.address, context=self.tls, timeout=120)

    def create(self, path: str, objects: list[Json]) -> None:
        connection = self.connect()
        for each in objects:
            connection.request("POST", path, json.dumps(each), self.headers)
            reply = connection.getresponse()
            body = reply.read()
            if reply.status != 201:
                raise RuntimeError(f"POST {path}: {reply.status} {body[:300]!r}")
        connection.close()

    def get(self, path: str) -> http.client.HTTPResponse:
        connection = self.connect()
        connection.request("GET", path, headers=self.headers)
        return connection.getresponse()

    def create_sets(self, sets: list[Json]) -> None:
        self.create("/apis/apps/v1/namespaces/default/replicasets", sets)

    def processes(self) -> list[Path]:
        return [Path("/proc", pid.read_text().strip()) for pid in self.folder.glob("*.pid")]

    def memory_mib(self) -> float:
        rollups = ((p / "smaps_rollup").read_text() for p in self.processes())
        return sum(int(text.split("Pss:")[1].split()[0]) for text in rollups) / 1024

    def cpu_seconds(self) -> float:
        return sum(cpu_seconds_of(int(each.name)) for each in self.processes())


@contextlib.contextmanager
def running(pinnace: str | None, parent: Path = ROOT / "build") -> Iterator[tuple[Cluster, float]]:
    """Yields a fresh cluster with no nodes, and its start time on the monotonic clock.

    The start time is moved later by the time taken to read the kubeconfig, so that this is not
    measured. `pinnace` is the path of the pinnace command, or None to start Kubernetes. The
    cluster's folder is made in `parent`.
    """
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        up, down = [str(REFERENCE), "up", folder], [str(REFERENCE), "down", folder]
        if pinnace:
            timings = ["--timings", "kubernetes", "--node-grace", "2h"]
            ports = ["--grpc-port", "0", "--https-port", "0"]
            up = [pinnace, "up", "--dir", folder, "--nodes", "0", *timings, *ports]
            down = [pinnace, "down", "--dir", folder]
        try:
            asked = time.monotonic()
            subprocess.run(up, check=True, stdout=subprocess.DEVNULL)
            before_kubectl = time.monotonic()
            cluster = Cluster(Path(folder))
            yield cluster, asked + (time.monotonic() - before_kubectl)
        finally:
            subprocess.run(down, check=False, stdout=subprocess.DEVNULL)
            time.sleep(0.3)
