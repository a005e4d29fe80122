"""A cluster on one guest, installed from the package and set up as docs/operations.md says."""

import json
import shlex

from guest import wait_for

ADDRESS = "192.0.2.1"
NODE = "guest"
WEB = "pinnace.local/web:1"
CONTROL_PLANE = ["etcd", "api-server", "controller-manager", "scheduler"]

# The guest has one slow CPU, and a busy moment must not cost the node its pods.
SETTINGS = f"""ADDRESS={ADDRESS}
SERVERS={ADDRESS}:21051
ETCD={ADDRESS}:2379
PEERS={ADDRESS}=https://{ADDRESS}:2380
API_SERVER_FLAGS=--node-grace 2m --eviction-delay 1h --enable-faults
NODE={NODE}
AGENT_FLAGS=--runtime cri --pod-cidr 10.244.1.0/24 --health-listen 127.0.0.1:21050
"""

# Removes the nftables modules that small kernels lack, and adds a dummy uplink.
PREPARE = f"""
systemctl stop containerd
rm /lib/modules/*/kernel/net/netfilter/nft_{{numgen,fib,hash}}.ko
ip link add uplink type dummy
ip address add {ADDRESS}/24 dev uplink
ip link set uplink up
ip route add default via 192.0.2.254
dpkg --install pinnace_*.deb
"""

START_CONTROL_PLANE = f"""
for part in {" ".join(CONTROL_PLANE)}; do
  pinnace credentials $part --authority ca -o m1/$part --host {ADDRESS}
  cp -rT m1/$part /var/lib/pinnace-$part
done
pinnace credentials client --authority ca -o admin --https-server {ADDRESS}:21443 \\
  --server {ADDRESS}:21051
systemd-sysusers
systemctl enable --now pinnace-etcd pinnace-api-server pinnace-controller-manager pinnace-scheduler
"""

JOIN = f"""
pinnace node join "$(pinnace node token {NODE} 2>/dev/null)" --credentials /var/lib/pinnace/agent
systemctl enable --now pinnace-kubelet-agent
"""

# containerd 2 has a root of its own, since 1.6 cannot read it.
CONTAINERD_CONFIG = """version = 2
root = "/var/lib/containerd-{major}"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "pinnace.local/pause:1"
cni.bin_dir = "/usr/lib/cni"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options.SystemdCgroup = {systemd}
"""


def pod(name, script=None, spec=None, **container):
    """A pod of the web image. It runs the shell `script` if there is one, and else the server."""
    if script:
        container["command"] = ["sh", "-c", script]
    usual = {
        "terminationGracePeriodSeconds": 1,
        "containers": [{"name": "app", "image": WEB} | container],
    }
    metadata = {"name": name, "labels": {"app": name.partition("-")[0]}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": usual | (spec or {})}


def service(name, node_port=None, **spec):
    """A Service for the pods web-1, web-2 and so on."""
    port = {"name": "http", "port": 80, "targetPort": 8080}
    if node_port:
        port["nodePort"] = node_port
        spec["type"] = "NodePort"
    usual = {"selector": {"app": "web"}, "ports": [port]}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": usual | spec}


def readiness_of(item):
    conditions = item.get("status", {}).get("conditions", [])
    return next((each for each in conditions if each["type"] == "Ready"), {})


class Machine:
    def __init__(self, guest):
        self.guest = guest
        self.runtime = None

    def install(self):
        self.guest.run(PREPARE)
        # `pinnace image load` asks `docker save` for an archive, and the guest has no Docker.
        self.guest.write("/usr/local/bin/docker", "#!/bin/sh\nexec cat /root/pod-images.tar\n")
        self.guest.run("chmod +x /usr/local/bin/docker")
        self.guest.write("/etc/default/pinnace", SETTINGS)
        self.guest.run(START_CONTROL_PLANE)
        self.run_until_success(JOIN)

    def run_until_success(self, script):
        """Runs a script until it succeeds, as the api-server may be starting."""
        output = ""

        def succeeds():
            nonlocal output
            status, output = self.guest.attempt(script)
            return status == 0 or output

        wait_for(succeeds)
        return output

    def use_runtime(self, major, driver):
        """Restarts containerd with that version and cgroup driver. The agent is told nothing."""
        if self.runtime == (major, driver):
            return
        self.runtime = None
        systemd = json.dumps(driver == "systemd")
        config = CONTAINERD_CONFIG.format(major=major, systemd=systemd)
        self.guest.write("/etc/containerd/config.toml", config)
        override = "[Service]\nExecStart=\nExecStart=/usr/local/bin/containerd\n"
        self.guest.write("/etc/systemd/system/containerd.service.d/version.conf", override)
        programs = {1: "/usr/bin", 2: "/opt/containerd-2"}[major]
        self.guest.run(f"""
            systemctl stop containerd
            ln -sf {programs}/{{containerd,containerd-shim-runc-v2,ctr}} /usr/local/bin
            systemctl daemon-reload
            systemctl start containerd""")
        version = f"containerd://{major}."
        wait_for(lambda: version in json.dumps(self.get("nodes")))
        assert WEB in self.run_until_success(f"pinnace image load {WEB}")
        self.wait_for_node("True")
        self.runtime = (major, driver)

    def get(self, what):
        found = json.loads(self.run_until_success(f"pinnace get {what} -o json"))
        return found.get("items", found)

    def apply(self, *items):
        manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
        self.run_until_success(f"pinnace apply -f - <<<{shlex.quote(manifest)}")

    def start(self, *items):
        """Applies the objects, and waits until all pods are Ready."""
        self.apply(*items)
        wait_for(lambda: {readiness_of(each).get("status") for each in self.get("pods")}, {"True"})

    def in_pod(self, name, script):
        return self.guest.output(f"pinnace exec {name} -- sh -c {shlex.quote(script)}")

    def wait_for_node(self, status):
        """The message of the node's Ready condition, once it has that status."""
        wait_for(lambda: readiness_of(self.get(f"node {NODE}")).get("status"), status)
        return readiness_of(self.get(f"node {NODE}"))["message"]

    def clear(self):
        """Deletes what a test has made, and waits until its containers are gone."""
        for kind in "pod", "service":
            names = {each["metadata"]["name"] for each in self.get(f"{kind}s")} - {"kubernetes"}
            if names:
                self.guest.attempt(f"pinnace delete {kind} {' '.join(names)}")
        wait_for(lambda: self.guest.output("ctr -n k8s.io containers list -q 2>/dev/null"), "")
