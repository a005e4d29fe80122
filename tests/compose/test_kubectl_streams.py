"""Logs, exec, attach, cp and port-forward over HTTPS, on every transport that clients use."""

import concurrent.futures
import contextlib
import fcntl
import os
import pty
import random
import re
import select
import signal
import socket
import struct
import subprocess
import termios

import pytest
from compose_cluster import WEB, pod, wait_for
from harness import TIMEOUT_SECONDS
from kubernetes import client, config, stream

NAMESPACE = "streams"
NOISE = random.Random(4).randbytes(6 << 20)
ECHO_PORT, WEB_PORT, CLOSED_PORT = 7000, 8080, 9
AGENT_PORT = 10250
WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
    "Sec-WebSocket-Protocol": "v4.channel.k8s.io",
}


@pytest.fixture(scope="module")
def pods(compose_cluster):
    """The pods that the tests share. In `web`, the container `echo` sends back what it is sent."""
    compose_cluster.apply(
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}}
    )
    compose_cluster.namespace = NAMESPACE
    web = pod("web")
    echo = f"echo first; echo second; exec nc -ll -p {ECHO_PORT} -e cat"
    web["spec"]["containers"].append({"name": "echo", "image": WEB, "command": ["sh", "-c", echo]})
    compose_cluster.apply(web)
    compose_cluster.apply(pod("parrot", 'while read -r line; do echo "<$line>"; done', stdin=True))
    compose_cluster.wait_until_ready("web")
    compose_cluster.wait_until_ready("parrot")
    yield compose_cluster
    compose_cluster.kubectl("delete", "namespace", NAMESPACE, "--wait=false")


class Kubectl:
    def __init__(self, cluster, websockets):
        flags = ["KUBECTL_REMOTE_COMMAND_WEBSOCKETS", "KUBECTL_PORT_FORWARD_WEBSOCKETS"]
        self.environment = cluster.environment | dict.fromkeys(flags, str(websockets).lower())
        self.websockets = websockets

    def run(self, *words, stdin=b""):
        return subprocess.run(
            ["kubectl", "-n", NAMESPACE, *map(str, words)],
            env=self.environment,
            input=stdin,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )

    @contextlib.contextmanager
    def start(self, *words, **files):
        files = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | files
        command = ["kubectl", "-n", NAMESPACE, *map(str, words)]
        with subprocess.Popen(command, env=self.environment, bufsize=0, **files) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextlib.contextmanager
    def forward(self, port):
        """Runs `kubectl port-forward`, and yields its process and its local address."""
        with self.start("port-forward", "--address=127.0.0.1", "web", f":{port}") as process:
            local = read_until(process.stdout.fileno(), rb"127.0.0.1:(\d+) ")[1]
            yield process, ("127.0.0.1", int(local))


@pytest.fixture(params=["websocket", "spdy"])
def kubectl(request, pods):
    return Kubectl(pods, request.param == "websocket")


@pytest.fixture
def core(pods):
    with config.new_client_from_config(str(pods.kubeconfig)) as connection:
        yield client.CoreV1Api(connection)


def shell(script, *flags):
    return "exec", *flags, "web", "-c", "app", "--", "sh", "-c", script


def read_until(descriptor, pattern):
    seen = b""
    while not (match := re.search(pattern, seen)):
        assert select.select([descriptor], [], [], TIMEOUT_SECONDS)[0], seen
        more = os.read(descriptor, 4096)
        assert more, seen
        seen += more
    return match


def echoed(connection, data):
    connection.settimeout(TIMEOUT_SECONDS)
    with concurrent.futures.ThreadPoolExecutor(1) as sender, connection.makefile("rb") as replies:
        sender.submit(connection.sendall, data)
        return replies.read(len(data))


def connections_to_agent(cluster):
    """Counts the agent's connections. The api-server keeps one open only while it has calls."""
    sockets = cluster.on_node(cluster.node_of_ready_pod("web"), "cat /proc/net/tcp*")
    return len(re.findall(rf":{AGENT_PORT:04X} \S+ 01 ", sockets))


def test_kubectl_needs_no_fallback_to_another_transport(kubectl):
    trace = kubectl.run("-v=6", *shell("true")).stderr.decode()
    requests = re.findall(r'verb="(\w+)" url="[^"]*/exec[^"]*" status="(\d+)', trace)
    assert requests == [("GET" if kubectl.websockets else "POST", "101")], trace


def test_exec_keeps_outputs_apart_and_gives_the_exit_code(kubectl):
    done = kubectl.run(*shell("echo out; echo err >&2; exit 42"))
    assert (done.returncode, done.stdout) == (42, b"out\n")
    assert done.stderr == b"err\ncommand terminated with exit code 42\n"

    words = ["a b", "", "$HOME", "é&=+%"]
    done = kubectl.run("exec", "web", "-c", "echo", "--", "printf", "[%s]", *words)
    assert (done.returncode, done.stdout.decode()) == (0, "[a b][][$HOME][é&=+%]")

    done = kubectl.run("exec", "web", "--", "absent-program")
    assert done.returncode != 0
    assert b"absent-program" in done.stderr


def test_input_arrives_whole_and_ends(kubectl):
    done = kubectl.run(*shell("cat; echo end", "-i"), stdin=NOISE)
    assert done.returncode == 0, done.stderr
    assert done.stdout == NOISE + b"end\n"
    assert kubectl.run(*shell("exit 3", "-i"), stdin=NOISE).returncode == 3


def test_a_terminal_has_its_size_and_follows_changes(kubectl):
    ours, theirs = pty.openpty()

    def resize(rows, columns):
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    resize(31, 101)
    script = "trap 'exit 7' INT; tty; while :; do stty size; sleep 0.1; done"
    with kubectl.start(*shell(script, "-it"), stdin=theirs, stdout=theirs) as process:
        read_until(ours, rb"(?s)/dev/pts/\d.*31 101\r")
        resize(42, 132)
        process.send_signal(signal.SIGWINCH)
        read_until(ours, rb"42 132\r")
        os.write(ours, b"\x03")
        assert process.wait(TIMEOUT_SECONDS) == 7
    os.close(ours)
    os.close(theirs)


def test_cp_carries_a_binary_file_both_ways(kubectl, tmp_path):
    (tmp_path / "sent").write_bytes(NOISE)
    there = f"web:/tmp/{tmp_path.name}"
    for source, target in (tmp_path / "sent", there), (there, tmp_path / "back"):
        done = kubectl.run("cp", source, target)
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "back").read_bytes() == NOISE


def test_attach_joins_the_containers_own_process(kubectl):
    with kubectl.start("attach", "-i", "parrot") as process:
        process.stdin.write(b"hello\n")
        read_until(process.stdout.fileno(), rb"<hello>\n")


def test_output_that_nobody_reads_holds_up_the_input(kubectl):
    with kubectl.start(*shell("echo ready; exec cat", "-i")) as process:
        read_until(process.stdout.fileno(), rb"ready\n")
        os.set_blocking(process.stdin.fileno(), False)
        taken = 0
        while select.select([], [process.stdin], [], 1)[1]:
            taken += process.stdin.write(NOISE[: 64 << 10]) or 0
            assert taken < 200 << 20
        output, errors = process.communicate(timeout=TIMEOUT_SECONDS)
        assert (process.returncode, len(output)) == (0, taken), errors


@pytest.mark.parametrize(
    "words", [shell("echo second; exec sleep 3600"), ("logs", "-f", "web", "-c", "echo")]
)
def test_a_client_that_leaves_ends_the_call(kubectl, pods, words):
    wait_for(lambda: connections_to_agent(pods), 0)
    with kubectl.start(*words) as process:
        read_until(process.stdout.fileno(), rb"second\n")
        assert connections_to_agent(pods) == 1
    wait_for(lambda: connections_to_agent(pods), 0)


def test_port_forward_carries_connections_side_by_side(kubectl, pods):
    with kubectl.forward(ECHO_PORT) as (_, address), contextlib.ExitStack() as stack:
        connections = [stack.enter_context(socket.create_connection(address)) for _ in range(4)]
        parts = [NOISE[number::4] for number in range(4)]
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            assert list(pool.map(echoed, connections, parts)) == parts
        connections[0].shutdown(socket.SHUT_WR)
        assert connections[0].recv(1) == b""
        assert echoed(connections[1], b"still here") == b"still here"
    wait_for(lambda: connections_to_agent(pods), 0)


def test_port_forward_reports_a_closed_port(kubectl):
    with kubectl.forward(CLOSED_PORT) as (process, address), socket.create_connection(address):
        read_until(process.stderr.fileno(), rb"connection refused")


def test_logs_take_their_options(pods, core):
    def logs(*flags):
        return pods.kubectl("logs", "web", "-c", "echo", *flags)

    assert logs("--since=1h") == "first\nsecond\n"
    assert re.fullmatch(r"\S+Z second\n", logs("--tail=1", "--timestamps"))
    wait_for(lambda: logs("--since=1s"), "")
    assert "previous terminated container" in pods.kubectl_refusal("logs", "web", "--previous")
    assert core.read_namespaced_pod_log("web", NAMESPACE, container="echo", limit_bytes=3) == "fir"
    with pods.stream("kubectl", "logs", "-f", "--tail=1", "web", "-c", "echo") as lines:
        assert lines.readline() == "second\n"


def test_the_python_client_runs_commands(core):
    def start(script, **options):
        options |= {"container": "app", "command": ["sh", "-c", script], "stdout": True}
        return stream.stream(core.connect_get_namespaced_pod_exec, "web", NAMESPACE, **options)

    assert start("echo hello") == "hello\n"

    # One message may be larger than any that the agent takes.
    script = f"head -c {len(NOISE)} | wc -c; echo sorry >&2; exit 5"
    session = start(script, stdin=True, stderr=True, _preload_content=False)
    session.write_stdin(NOISE)
    session.run_forever(TIMEOUT_SECONDS)
    assert (session.read_stdout(), session.read_stderr()) == (f"{len(NOISE)}\n", "sorry\n")
    assert session.returncode == 5


def test_the_python_client_forwards_ports(core):
    ports = f"{WEB_PORT},{ECHO_PORT},{CLOSED_PORT}"
    forward = stream.portforward(
        core.connect_get_namespaced_pod_portforward, "web", NAMESPACE, ports=ports
    )
    assert echoed(forward.socket(ECHO_PORT), NOISE[:100_000]) == NOISE[:100_000]
    forward.socket(ECHO_PORT).shutdown(socket.SHUT_WR)
    wait_for(lambda: "connection refused" in (forward.error(CLOSED_PORT) or ""))
    web = forward.socket(WEB_PORT)
    web.settimeout(TIMEOUT_SECONDS)
    web.sendall(b"GET / HTTP/1.0\r\n\r\n")
    assert b" 200 OK" in web.recv(1000)
    forward.close()


@pytest.mark.parametrize(
    ("path", "headers", "message"),
    [
        ("exec?command=ls&stdout=1", {"Upgrade": None}, "Upgrade request required"),
        ("exec?command=ls&stdout=1", {"Sec-WebSocket-Protocol": "v9"}, "offer v5.channel.k8s.io"),
        ("exec?command=ls&stdout=1", {"Upgrade": "SPDY/3.1"}, "X-Stream-Protocol-Version"),
        ("exec?command=ls&stdout=1", {"Sec-WebSocket-Key": None}, "Sec-WebSocket-Key"),
        ("exec?command=ls", {}, "at least 1 of stdin, stdout, stderr"),
        ("exec?container=app&stdout=1", {}, "command"),
        ("attach?stdout=1", {}, "choose one of: [app echo]"),
        ("attach?stdout=1&container=db", {}, "container db is not valid for pod web"),
        ("portforward", {}, "as in ?ports=80,443"),
        ("portforward?ports=80,65536", {}, 'between 1 and 65535, not "65536"'),
    ],
)
def test_a_bad_request_is_refused_before_the_upgrade(pods, path, headers, message):
    path = f"/api/v1/namespaces/{NAMESPACE}/pods/web/{path}"
    reply = pods.request("GET", path, headers=WEBSOCKET | headers)
    assert reply.code == 400
    assert message in reply.json()["message"]


def test_a_lost_agent_is_an_error_and_not_an_end(pods):
    node, kubectl = pods.node_of_ready_pod("web"), Kubectl(pods, websockets=True)
    with (
        kubectl.start(*shell("echo ready; exec sleep 3600")) as command,
        kubectl.start("logs", "-f", "web", "-c", "echo") as log,
    ):
        read_until(command.stdout.fileno(), rb"ready\n")
        read_until(log.stdout.fileno(), rb"second\n")
        pods.on_node(node, "kill -KILL $(pidof pinnace-kubelet-agent)")
        assert (command.wait(TIMEOUT_SECONDS), log.wait(TIMEOUT_SECONDS)) == (1, 1)
        assert f'node "{node}" is unavailable' in command.stderr.read().decode()
    wait_for(lambda: kubectl.run(*shell("true")).returncode, 0)
