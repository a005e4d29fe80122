"""The processes under too many clients, and when they are stuck or their folder is deleted."""

import contextlib
import ctypes
import json
import os
import resource
import shutil
import signal
import socket
import subprocess

import grpc
import pytest
from harness import PINNACE, TIMEOUT_SECONDS, name_of, processes_with, replica_set, wait_for

# A WatchRequest for namespaces, in bytes.
WATCH_NAMESPACES = b"\x0a\x09Namespace"


def with_few_files(new_cluster, *flags):
    cluster = new_cluster(*flags)
    cluster.run("down")
    done = cluster.execute("sh", "-c", "ulimit -n 256 && pinnace up")
    assert done.returncode == 0, done.stderr
    return cluster


def grpc_addresses(cluster):
    return json.loads(cluster.attempt("status", "-o", "json").stdout)["grpcAddresses"]


def silent_connections(stack, address, count):
    host, port = address.split(":")
    for _ in range(count):
        stack.enter_context(socket.create_connection((host, port), TIMEOUT_SECONDS))


def begin_watch(stack, cluster, address):
    """A watch on a connection of its own. It raises if the first batch does not come."""
    trust = grpc.ssl_channel_credentials((cluster.folder / "ca.crt").read_bytes())
    channel = grpc.secure_channel(address, trust, [("grpc.use_local_subchannel_pool", 1)])
    watch = stack.enter_context(channel).unary_stream("/pinnace.v1.Cluster/Watch")
    batches = watch(WATCH_NAMESPACES, metadata=[("authorization", f"Bearer {cluster.token()}")])
    next(batches)
    return batches


def health_of(cluster):
    status = json.loads(cluster.attempt("status", "-o", "json").stdout)
    return {each["name"]: each["problem"] for each in status["processes"] if not each["serving"]}


@pytest.mark.parametrize("flags", [[], ["--ha"]], ids=["sqlite", "etcd"])
def test_silent_grpc_connections_make_way_for_clients(new_cluster, flags):
    cluster = with_few_files(new_cluster, "--nodes", "1", *flags)
    addresses = grpc_addresses(cluster)
    with contextlib.ExitStack() as stack:
        watch = begin_watch(stack, cluster, addresses[0])
        for address in addresses:
            silent_connections(stack, address, 300)
        wait_for(lambda: cluster.attempt("get", "nodes").returncode, 0)
        cluster.apply(replica_set("web", 1))
        wait_for(lambda: cluster.running_on("web"), ["node-1"])
        assert cluster.request("GET", "/readyz").code == 200
        assert watch.is_active()
    logs = "".join(log.read_text() for log in (cluster.folder / "logs").glob("api-server*"))
    assert "gRPC has reached its limit" in logs


def test_users_streams_leave_room_for_calls_and_components(new_cluster):
    cluster = with_few_files(new_cluster, "--nodes", "1")
    [address] = grpc_addresses(cluster)
    cluster.kill("scheduler")
    with contextlib.ExitStack() as stack:
        watches = []
        with pytest.raises(grpc.RpcError) as refusal:
            for _ in range(256):
                watches.append(begin_watch(stack, cluster, address))
        assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        assert "limit on open files" in refusal.value.details()

        cluster.apply(replica_set("web", 1))
        credentials = cluster.folder / "processes/scheduler"
        with cluster.stream("pinnace-scheduler", "--credentials", credentials, "--server", address):
            wait_for(lambda: cluster.running_on("web"), ["node-1"])
        assert all(watch.is_active() for watch in watches)


@pytest.mark.skipif("UBSAN_OPTIONS" in os.environ, reason="UBSan needs a pipe to check a type")
def test_an_api_server_without_open_files_says_so_and_recovers(new_cluster):
    cluster = new_cluster("--nodes", "0")
    server = cluster.pid("api-server")
    usual = resource.prlimit(server, resource.RLIMIT_NOFILE)
    with contextlib.closing(cluster.connect()) as connection:
        connection.connect()
        resource.prlimit(server, resource.RLIMIT_NOFILE, (3, usual[1]))
        connection.request("GET", "/readyz")
        assert b"[-]open-files failed" in connection.getresponse().read()
    assert "open files" in health_of(cluster)["api-server"]
    refusal = cluster.refusal("get", "namespaces")
    assert "open files" in refusal
    assert " up`" not in refusal

    resource.prlimit(server, resource.RLIMIT_NOFILE, usual)
    assert "default" in map(name_of, cluster.get("namespaces"))
    assert cluster.request("GET", "/readyz").code == 200
    cluster.run("status")


@pytest.mark.parametrize("process", ["api-server", "scheduler", "node-1"])
def test_status_names_a_paused_process_and_up_resumes_it(new_cluster, process):
    cluster = new_cluster("--nodes", "1")
    os.kill(cluster.pid(process), signal.SIGSTOP)
    wait_for(lambda: health_of(cluster).get(process), "a signal has paused it")
    status = cluster.attempt("status")
    assert status.returncode == 1
    assert f"`kill -CONT {cluster.pid(process)}`" in status.stdout
    assert " up`" not in status.stdout
    if process == "api-server":
        assert "kill -CONT" in cluster.refusal("get", "nodes")
    cluster.run("up")
    wait_for(lambda: health_of(cluster), {})


@contextlib.contextmanager
def main_thread_held(pid):
    """Stops the thread that runs a process's core, as a debugger would, and no other."""
    libc = ctypes.CDLL(None, use_errno=True)
    seize, interrupt, detach = 0x4206, 0x4207, 17
    if libc.ptrace(seize, pid, None, None) != 0:
        pytest.skip(f"cannot trace a process here: {os.strerror(ctypes.get_errno())}")
    libc.ptrace(interrupt, pid, None, None)
    os.waitpid(pid, 0)
    try:
        yield
    finally:
        libc.ptrace(detach, pid, None, None)


def test_status_and_readyz_tell_of_a_stuck_core(new_cluster):
    cluster = new_cluster("--nodes", "0")
    with main_thread_held(cluster.pid("api-server")):
        assert "has not answered" in health_of(cluster)["api-server"]
        assert b"[-]ping failed" in cluster.request("GET", "/readyz").body
    assert cluster.request("GET", "/readyz").code == 200


def test_status_names_the_components_that_cannot_reach_the_api_server(new_cluster):
    cluster = new_cluster("--nodes", "1")
    cluster.kill("api-server")
    wait_for(
        lambda: [name for name, problem in health_of(cluster).items() if "cannot reach" in problem],
        ["controller-manager", "scheduler", "node-1"],
    )
    assert "start it with `pinnace up`" in cluster.refusal("get", "nodes")
    cluster.run("up")
    wait_for(lambda: health_of(cluster), {})


@pytest.mark.parametrize("flags", [[], ["--ha"]], ids=["sqlite", "etcd"])
def test_processes_end_when_their_folder_is_deleted(new_cluster, flags):
    cluster = new_cluster("--nodes", "2", *flags)
    running = len(processes_with(f"{cluster.folder}/"))
    cluster.run("node", "remove", "node-2")
    assert len(processes_with(f"{cluster.folder}/")) == running - 1

    os.kill(cluster.pid("scheduler"), signal.SIGSTOP)
    shutil.rmtree(cluster.folder, ignore_errors=True)
    wait_for(lambda: processes_with(f"{cluster.folder}/"), [])


def test_a_killed_drill_leaves_nothing_behind(tmp_path):
    path = tmp_path / "long.yaml"
    path.write_text(
        "apiVersion: pinnace.dev/v1\nkind: Drill\nsteps: [{pause: scheduler}, {wait: 1h}]"
    )
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with subprocess.Popen(
        [PINNACE, "drill", path, "--on", "local"],
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as run:
        assert any("wait 1h" in line for line in run.stdout)
        assert processes_with(f"{scratch}/") != []
        os.killpg(run.pid, signal.SIGKILL)
    wait_for(lambda: processes_with(f"{scratch}/"), [])
    assert list(scratch.iterdir()) == []
