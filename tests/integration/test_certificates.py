"""Processes that are started by hand, as on several machines."""

import contextlib
import json
import subprocess

from harness import PINNACE, Cluster, is_ready, wait_for


@contextlib.contextmanager
def service(name, *flags):
    with subprocess.Popen([f"{PINNACE}-{name}", *map(str, flags)]) as process:
        try:
            yield process
        finally:
            process.kill()


def node_is_ready(cluster, name):
    found = cluster.attempt("get", "node", name, "-o", "json")
    return found.returncode == 0 and is_ready(json.loads(found.stdout))


def test_a_node_joins_with_a_token(cluster, tmp_path):
    token = cluster.run("node", "token", "guest").strip()
    folder = tmp_path / "guest"
    command = cluster.run("node", "join", token, "--credentials", folder).splitlines()[-1].split()
    assert sorted(each.name for each in folder.iterdir()) == ["ca.crt", "tls.crt", "tls.key"]
    with service("kubelet-agent", *command[1:]):
        wait_for(lambda: node_is_ready(cluster, "guest"))

    def refusal(bad):
        return cluster.refusal("node", "join", bad, "--credentials", tmp_path / "other")

    assert "not a whole token" in refusal(token[:100])
    other_letter = "M" if token[-8] != "M" else "N"
    assert "not of this cluster" in refusal(token[:-8] + other_letter + token[-7:])
    assert "expired" in refusal(cluster.run("node", "token", "late", "--valid-for", "1ns").strip())
    assert "node's name" in cluster.refusal("node", "token", "A/B")
    assert not (tmp_path / "other").exists()


def test_certificates_are_renewed_before_they_expire(tmp_path):
    cluster = Cluster(tmp_path / "admin")

    def issue(role, *flags):
        cluster.run(
            "credentials", role, "--authority", tmp_path / "ca", "-o", tmp_path / role, *flags
        )
        return tmp_path / role

    server, agent = (issue(role, "--lifetime", "10s") for role in ["api-server", "agent"])
    ports = tmp_path / "ports.json"
    listen = ("--grpc-listen", "127.0.0.1:0", "--https-listen", "127.0.0.1:0", "--announce", ports)
    with service("api-server", "--credentials", server, "--data", tmp_path / "data", *listen):
        wait_for(ports.exists)
        grpc, https = (f"127.0.0.1:{port}" for port in json.loads(ports.read_text()).values())
        issue("client", "--server", grpc, "--https-server", https).rename(cluster.folder)
        agent_flags = ("--credentials", agent, "--server", grpc, "--node-name", "agent")
        with service("kubelet-agent", *agent_flags):
            seen = {server: set(), agent: set()}

            def renewals():
                for folder, certificates in seen.items():
                    certificates.add((folder / "tls.crt").read_text())
                return min(map(len, seen.values())) - 1

            wait_for(renewals, 2)  # After two renewals, the first certificates have expired.
            delete_lease = ("delete", "lease", "agent", "-n", "kube-node-lease")
            wait_for(lambda: cluster.attempt(*delete_lease).returncode, 0)
            wait_for(lambda: "agent" in cluster.attempt_kubectl("get", "leases", "-A").stdout)


def test_credentials_never_overwrite_an_authority_or_those_of_another(tmp_path):
    user = Cluster(tmp_path / "admin")

    def words(authority, output, *flags):
        return "credentials", "scheduler", "--authority", authority, "-o", tmp_path / output, *flags

    ca = f"{tmp_path}/ca/"
    assert "new authority" in user.run(*words(ca, "a"))
    key = (tmp_path / "ca/tls.key").read_text()
    assert "new authority" not in user.run(*words(ca, "a", "--host", "::1"))
    assert "authority's folder" in user.refusal(*words(ca, "ca"))
    assert "authority's folder" in user.refusal(*words(ca, "ca/etcd/.."))
    assert "another authority" in user.refusal(*words(tmp_path / "typo", "a"))
    assert "not an authority" in user.refusal(*words(tmp_path / "a", "b"))
    assert "repeat the flag" in user.refusal(*words(ca, "b", "--host", "10.0.0.1,10.0.0.2"))
    assert "--name" in user.refusal(*words(ca, "b", "--name", "Bad_Name"))
    assert (tmp_path / "ca/tls.key").read_text() == key
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a", "ca"]
