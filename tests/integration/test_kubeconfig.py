"""The HTTPS port of `pinnace up`, its kubeconfig, and merging that into the user's."""

import json
import socket
import stat

import pytest

THEIRS = """\
# The staging cluster.
apiVersion: v1
kind: Config
current-context: staging
clusters:
- name: staging
  cluster: {server: "https://staging.invalid", certificate-authority: certs/ca.crt}
users:
- name: staging
  user:
    exec: {apiVersion: client.authentication.k8s.io/v1, command: login, args: ["yes", "010"]}
contexts:
- name: staging
  context: {cluster: staging, user: staging, namespace: équipe}
"""


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def point_at(file, *clusters):
    for cluster in clusters:
        cluster.environment["KUBECONFIG"] = str(file)
    return file


def view(cluster):
    return json.loads(cluster.kubectl("config", "view", "--raw", "-o", "json"))


def node_names(cluster, *flags):
    return cluster.kubectl(*flags, "get", "nodes", "-o", "name").split()


@pytest.fixture
def cluster(new_cluster, tmp_path):
    one = new_cluster("--nodes", "1")
    one.environment["HOME"] = str(tmp_path / "home")
    return one


def test_up_writes_a_private_kubeconfig_that_works(cluster, tmp_path):
    assert cluster.run("kubeconfig") == f"{cluster.kubeconfig}\n"
    assert mode(cluster.kubeconfig) == 0o600
    assert node_names(cluster) == ["node/node-1"]
    assert f"kubectl --kubeconfig {cluster.kubeconfig} " in cluster.run("up")
    assert cluster.https_address() in cluster.run("status")
    status = json.loads(cluster.run("status", "-o", "json"))
    assert status["httpsAddress"] == cluster.https_address()
    assert not (tmp_path / "home").exists()


def test_a_restart_keeps_the_port_and_what_kubectl_set(cluster):
    cluster.kubectl("config", "set-context", "--current", "--namespace", "kube-system")
    before = cluster.kubeconfig.read_text()
    cluster.run("down")
    cluster.run("up")
    assert cluster.kubeconfig.read_text() == before
    assert node_names(cluster) == ["node/node-1"]


def test_a_port_in_use_is_named_and_a_free_one_is_taken(cluster):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refusal = cluster.refusal("up", "--https-port", port)
    assert f"port {port} is in use" in refusal
    assert "--https-port 0" in refusal
    assert "must differ" in cluster.refusal("up", "--https-port", port, "--grpc-port", port)
    cluster.run("up", "--https-port", port)
    assert cluster.https_address() == f"127.0.0.1:{port}"
    assert node_names(cluster) == ["node/node-1"]


@pytest.mark.parametrize("running", [False, True])
def test_a_folder_without_https_gains_it(cluster, running):
    if not running:
        cluster.run("down")
    settings = json.loads((cluster.folder / "pinnace.json").read_text())
    del settings["httpsPort"]
    (cluster.folder / "pinnace.json").write_text(json.dumps(settings))
    cluster.kubeconfig.unlink()
    assert "up` writes it" in cluster.refusal("kubeconfig")
    cluster.run("up")
    assert node_names(cluster) == ["node/node-1"]


def test_merging_makes_the_file_in_the_home_folder(cluster, tmp_path):
    del cluster.environment["KUBECONFIG"]
    cluster.run("kubeconfig", "--merge", "--use")
    assert mode(tmp_path / "home/.kube/config") == 0o600
    assert node_names(cluster) == ["node/node-1"]


def test_merging_keeps_the_rest_the_mode_the_link_and_a_backup(cluster, tmp_path):
    file, link, second = tmp_path / "real", tmp_path / "link", tmp_path / "second"
    file.write_text(THEIRS)
    file.chmod(0o640)
    link.symlink_to("real")
    point_at(f"{link}:{second}", cluster)
    before = view(cluster)

    assert "chmod 600" in cluster.attempt("kubeconfig", "--merge").stderr
    assert node_names(cluster, "--context", "pinnace") == ["node/node-1"]
    after = view(cluster)
    for entries in "clusters", "users", "contexts":
        after[entries] = [entry for entry in after[entries] if entry["name"] != "pinnace"]
    assert after == before
    assert link.is_symlink()
    assert mode(file) == 0o640
    assert not second.exists()

    assert "already has" in cluster.run("kubeconfig", "--merge")
    assert [backup.read_text() for backup in tmp_path.glob("real.*")] == [THEIRS]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("clusters: [\n", "line 2"),
        ("users: []\nusers: []\n", "line 2"),
        ("kind: Pod\n", "not a kubeconfig"),
        ("clusters: none\n", "not a list"),
        (f"{THEIRS}---\n{THEIRS}", "several"),
        (THEIRS.replace("staging", "pinnace"), "--context NAME"),
        ("users: [{name: pinnace, user: {token: theirs}}]", "--context NAME"),
    ],
)
def test_a_file_that_would_lose_something_is_refused(cluster, tmp_path, text, problem):
    file = point_at(tmp_path / "config", cluster)
    file.write_text(text)
    refusal = cluster.refusal("kubeconfig", "--merge")
    assert str(file) in refusal
    assert problem in refusal
    assert [each.read_text() for each in tmp_path.glob("config*")] == [text]


def test_a_name_stays_with_its_folder(cluster, new_cluster, tmp_path):
    other = new_cluster("--nodes", "0")
    point_at(tmp_path / "config", cluster, other)
    cluster.run("kubeconfig", "--merge", "--use")
    assert "another cluster" in other.refusal("kubeconfig", "--merge")
    other.run("kubeconfig", "--merge", "--context", "other")

    cluster.run("down", "--wipe")
    cluster.run("up", "--grpc-port", "0", "--nodes", "1")
    cluster.run("kubeconfig", "--merge")
    assert node_names(cluster) == ["node/node-1"]
    assert node_names(cluster, "--context", "other") == []


def test_the_clusters_own_file_is_not_merged_into(cluster):
    assert "unset KUBECONFIG" in cluster.refusal("kubeconfig", "--merge")
