"""The package's systemd units, and the step from the layout of 0.1.0 to theirs."""

import json

from guest import commands_in
from machine import CONTROL_PLANE, WEB, pod

# Release 0.1.0 had the four units' folders beside the agent's, all for one user.
AS_IN_0_1_0 = f"""
systemctl stop pinnace-etcd pinnace-api-server pinnace-controller-manager pinnace-scheduler
useradd --system pinnace
mv /var/lib/pinnace-etcd/data /var/lib/pinnace/etcd-data
for part in {" ".join(CONTROL_PLANE)}; do
  mv /var/lib/pinnace-$part /var/lib/pinnace/$part
  chown -R pinnace: /var/lib/pinnace/$part*
  sed -E 's,/var/lib/pinnace-etcd/data,/var/lib/pinnace/etcd-data,
    s,/var/lib/pinnace-,/var/lib/pinnace/,g
    s/^(User|StateDirectory)=.*/\\1=pinnace/' /usr/lib/systemd/system/pinnace-$part.service \\
    >/etc/systemd/system/pinnace-$part.service
done
chown pinnace: /var/lib/pinnace
systemctl daemon-reload
systemctl reenable pinnace-etcd pinnace-api-server pinnace-controller-manager pinnace-scheduler
systemctl start pinnace-etcd pinnace-api-server pinnace-controller-manager pinnace-scheduler
"""


def user_of(machine, unit):
    return machine.guest.run(f"ps -o user:32= $(systemctl show --value -p MainPID {unit})")


def test_each_unit_has_a_user_and_a_folder_of_its_own(machine):
    assert machine.guest.run("systemd-analyze verify /usr/lib/systemd/system/pinnace-*") == ""
    assert user_of(machine, "pinnace-dns") == "pinnace-dns"
    for part in CONTROL_PLANE:
        assert user_of(machine, f"pinnace-{part}") == f"pinnace-{part}"
        keys = "/var/lib/pinnace-*/tls.key /var/lib/pinnace/agent/tls.key"
        readable = f"runuser -u pinnace-{part} -- find {keys} -readable 2>/dev/null"
        assert machine.guest.output(readable) == f"/var/lib/pinnace-{part}/tls.key"


def test_the_manuals_upgrade_keeps_the_store_claims_and_images(machine):
    claim = {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": "data"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}},
    }

    def keeper(name):
        volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
        mounts = [{"name": "data", "mountPath": "/data"}]
        return pod(name, spec={"volumes": volumes}, volumeMounts=mounts, imagePullPolicy="Never")

    machine.guest.run(AS_IN_0_1_0)
    machine.start(claim, keeper("before"))
    assert user_of(machine, "pinnace-etcd") == "pinnace"
    machine.run_until_success(
        "pinnace exec before -- sh -c 'echo kept >/data/file; chown 999 /data/file'"
    )

    machine.guest.run(commands_in("operations.md", "From 0.1.0"))
    machine.start(keeper("after"))
    read = "pinnace exec after -- sh -c 'cat /data/file; stat -c %u /data/file'"
    assert machine.run_until_success(read) == "kept\n999"
    assert machine.get("pod before")["status"]["containerStatuses"][0]["restartCount"] == 0
    assert WEB in json.dumps(machine.get("nodes"))
    for part in CONTROL_PLANE:
        assert user_of(machine, f"pinnace-{part}") == f"pinnace-{part}"
    machine.guest.run("systemctl is-enabled pinnace-etcd pinnace-kubelet-agent")
