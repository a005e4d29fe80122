"""`pinnace logs`, `exec` and `image load`, and the gRPC Agent service behind them."""

import base64
import contextlib
import hashlib
import io
import json
import os
import pty
import select
import shutil
import signal
import subprocess
import tarfile
import termios
import uuid

from compose_cluster import NODES, WEB, docker, pod, wait_for
from harness import PINNACE, ROOT, TIMEOUT_SECONDS, json_objects

IDLE = "exec sleep 3600"
MIB = 1 << 20


@contextlib.contextmanager
def started(cluster, *words, **streams):
    """A pinnace command that runs beside the test, with pipes unless `streams` says otherwise."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [PINNACE, "--namespace", cluster.namespace, *words]
    with subprocess.Popen(command, env=cluster.environment, bufsize=0, **pipes | streams) as run:
        try:
            yield run
        finally:
            run.kill()


def read_until(descriptor, text):
    seen = b""
    while text.encode() not in seen:
        assert select.select([descriptor], [], [], TIMEOUT_SECONDS)[0], f"only {seen!r}"
        more = os.read(descriptor, 4096)
        assert more, f"only {seen!r}"
        seen += more


def call_agent(cluster, method, *requests):
    return cluster.execute(
        *("grpcurl", "-cacert", cluster.folder / "ca.crt", "-d", "@"),
        *("-H", f"authorization: Bearer {cluster.token()}"),
        *((cluster.folder / "address").read_text().strip(), f"pinnace.v1.Agent/{method}"),
        stdin="\n".join(map(json.dumps, requests)),
    )


def replies(done):
    assert done.returncode == 0, done.stderr
    return list(json_objects(done.stdout.replace("{}\n", "{\n}\n").splitlines(keepends=True)))


def joined(messages, field):
    return b"".join(base64.b64decode(message.get(field, "")) for message in messages)


def encoded(data):
    return base64.b64encode(data).decode()


def open_streams(cluster, node):
    """The agent's connections from the api-server and to containerd's streams, and its pipes."""
    sockets = cluster.on_node(node, "ss -Htnp '( sport = :10250 or dst 127.0.0.1 )'").splitlines()
    files = cluster.on_node(
        node, "ls -l /run/containerd /proc/$(pidof pinnace-kubelet-agent)/fd || :"
    )
    connections = [line for line in sockets if "pinnace-kubelet" in line and ":21051" not in line]
    pipes = [line for line in files.splitlines() if "pinnace-exec" in line]
    return connections + pipes


def test_logs(cluster):
    script = "echo one; echo two; until [ -e /tmp/go ]; do sleep 0.1; done; echo three"
    containers = [
        {"name": "app", "image": WEB, "command": ["sh", "-c", script]},
        {"name": "other", "image": WEB, "command": ["sh", "-c", rf"printf '\033[2J\n'; {IDLE}"]},
    ]
    cluster.apply(pod("pair", spec={"containers": containers}))
    cluster.wait_until_ready("pair")
    wait_for(lambda: cluster.run("logs", "pod/pair", "-c", "app"), "one\ntwo\n")
    assert cluster.run("logs", "pair", "-c", "app", "--tail", "1", "--since", "1h") == "two\n"
    assert cluster.run("logs", "pair", "-c", "app", "--timestamps").count("Z t") == 1

    assert "choose one of: [app other]" in cluster.refusal("logs", "pair")
    assert "container db is not valid for pod pair" in cluster.refusal("logs", "pair", "-c", "db")
    assert 'pods "absent" not found' in cluster.refusal("logs", "absent")
    assert "is not a pod" in cluster.refusal("logs", "rs/pair")

    # A pipe gets the exact bytes, and a terminal gets control characters escaped.
    wait_for(lambda: cluster.run("logs", "pair", "-c", "other"), "\033[2J\n")
    screen, terminal = pty.openpty()
    with started(cluster, "logs", "pair", "-c", "other", stdout=terminal):
        read_until(screen, r"\x1b[2J")
    os.close(screen)
    os.close(terminal)

    with started(cluster, "logs", "-f", "pair", "-c", "app") as follower:
        read_until(follower.stdout.fileno(), "two\n")
        cluster.attempt("exec", "pair", "-c", "app", "--", "touch", "/tmp/go")
        assert follower.wait(TIMEOUT_SECONDS) == 0
        assert follower.stdout.read() == b"three\n"
    previous = ("logs", "pair", "-c", "app", "--previous")
    wait_for(lambda: cluster.attempt(*previous).stdout, "one\ntwo\nthree\n")


def test_exec_carries_arguments_streams_and_the_exit_code(cluster):
    cluster.apply(pod("box", IDLE))
    cluster.wait_until_ready("box")
    done = cluster.attempt("exec", "box", "--", "sh", "-c", "echo out; echo err >&2; exit 7")
    assert (done.returncode, done.stdout, done.stderr) == (7, "out\n", "err\n")

    words = ["[ a, b ]", "$HOME; x", "", "--", "--help", "-n=x"]
    printed = cluster.run("exec", "box", "--", "printf", r"%s\n", *words)
    assert printed.splitlines() == words

    data = os.urandom(16 * MIB)
    with started(cluster, "exec", "-i", "box", "--", "cat") as cat:
        echoed, errors = cat.communicate(data, TIMEOUT_SECONDS)
    assert (cat.returncode, errors, len(echoed)) == (0, b"", len(data))
    assert hashlib.sha256(echoed).digest() == hashlib.sha256(data).digest()
    assert cluster.run("exec", "box", "--", "cat", stdin="not without -i") == ""

    # A command may close its output before it reads, or exit without reading.
    for text in ("short", "y" * MIB):
        cluster.run("exec", "-i", "box", "--", "sh", "-c", "exec cat >/tmp/file", stdin=text)
        assert cluster.in_pod("box", "wc -c </tmp/file") == f"{len(text)}\n"
    deaf = cluster.attempt("exec", "-i", "box", "--", "sh", "-c", "sleep 0.5; exit 4", stdin=text)
    assert deaf.returncode == 4

    assert "executable file not found" in cluster.refusal("exec", "box", "--", "absent")
    assert "give the command after --" in cluster.refusal("exec", "box")


def test_a_command_has_the_rights_and_settings_of_its_container(cluster):
    limited = {
        "runAsUser": 1234,
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    env = [{"name": "WORD", "value": "é x"}]
    cluster.apply(pod("box", IDLE, securityContext=limited, env=env, workingDir="/www"))
    cluster.wait_until_ready("box")
    assert cluster.in_pod("box", 'id -u; pwd; echo "$WORD"') == "1234\n/www\né x\n"
    rights = "grep -E '^(Uid|Gid|Groups|Cap...|NoNewPrivs|Seccomp):' /proc/{}/status"
    assert cluster.in_pod("box", rights.format("self")) == cluster.in_pod("box", rights.format(1))


def test_exec_with_a_terminal(cluster):
    cluster.apply(pod("box", IDLE))
    cluster.wait_until_ready("box")
    keyboard, terminal = pty.openpty()
    settings = termios.tcgetattr(terminal)

    def await_size(rows, columns):
        wait = f'until [ "$(stty size)" = "{rows} {columns}" ]; do sleep 0.1; done'
        os.write(keyboard, f"{wait}; echo $(({rows} * {columns}))\r".encode())
        read_until(keyboard, str(rows * columns))

    termios.tcsetwinsize(terminal, (31, 101))
    with started(cluster, "exec", "-it", "box", "--", "sh", stdin=terminal, stdout=terminal) as sh:
        read_until(keyboard, "# ")
        await_size(31, 101)
        os.write(keyboard, b"echo is $TERM\r")
        read_until(keyboard, "is xterm")
        termios.tcsetwinsize(terminal, (43, 127))
        sh.send_signal(signal.SIGWINCH)
        await_size(43, 127)

        # Ctrl-C goes to the command in the container.
        os.write(keyboard, b"sh -c 'echo $((6 * 7))nd; exec sleep 3600'\r")
        read_until(keyboard, "42nd")
        os.write(keyboard, b"\x03")
        read_until(keyboard, "# ")
        os.write(keyboard, b"exit 3\r")
        assert sh.wait(TIMEOUT_SECONDS) == 3
    assert termios.tcgetattr(terminal) == settings

    with started(cluster, "exec", "-it", "box", "--", "sh", stdin=terminal, stdout=terminal) as sh:
        wait_for(lambda: cluster.attempt("exec", "box", "--", "pidof", "sh").returncode, 0)
        wait_for(lambda: termios.tcgetattr(terminal) != settings)
        sh.terminate()
        assert sh.wait(TIMEOUT_SECONDS) == 128 + signal.SIGTERM
    assert termios.tcgetattr(terminal) == settings
    wait_for(lambda: cluster.attempt("exec", "box", "--", "pidof", "sh").returncode, 1)
    os.close(keyboard)
    os.close(terminal)


def test_the_slower_end_sets_the_pace_and_a_caller_that_leaves_holds_nothing(cluster):
    cluster.apply(pod("box", IDLE))
    node = cluster.node_of_ready_pod("box")
    # Buffers on the way hold some megabytes. With no back-pressure, both floods would be endless.
    max_buffered = 128 * MIB

    with started(cluster, "exec", "box", "--", "yes") as unread:
        read_until(unread.stdout.fileno(), "y\n")
        counts = [0]

        def output_has_stalled():
            counts.append(int(cluster.in_pod("box", "grep wchar /proc/$(pidof yes)/io").split()[1]))
            assert counts[-1] < max_buffered
            return counts[-3:] == 3 * counts[-1:]

        wait_for(output_has_stalled)
        with started(cluster, "exec", "-i", "box", "--", "sleep", "3600") as deaf:
            os.set_blocking(deaf.stdin.fileno(), False)
            sent = 0
            while select.select([], [deaf.stdin], [], 1)[1]:
                sent += deaf.stdin.write(bytes(MIB))
                assert sent < max_buffered

            # The calls share a connection to the node, but do not hold each other up.
            assert cluster.in_pod("box", "echo free") == "free\n"
            wait_for(lambda: len(open_streams(cluster, node)), 1 + 2 + 3)

    # With its caller gone, an endless writer is killed, and a quiet command runs on.
    wait_for(lambda: cluster.in_pod("box", "pidof yes || :"), "")
    assert len(cluster.in_pod("box", "pidof sleep").split()) == 2
    cluster.in_pod("box", "kill $(pidof sleep)")

    # A reader sees its input end.
    reader = "echo on; cat; touch /tmp/off"
    with started(cluster, "exec", "-i", "box", "--", "sh", "-c", reader) as run:
        read_until(run.stdout.fileno(), "on")
    wait_for(lambda: cluster.in_pod("box", "ls /tmp"), "off\n")
    wait_for(lambda: open_streams(cluster, node), [])
    shims = "for p in $(pidof containerd-shim-runc-v2); do ls -l /proc/$p/fd || :; done"
    wait_for(lambda: "pinnace-exec" in cluster.on_node(node, shims), False)


def test_a_call_ends_when_its_agent_or_its_pod_does(cluster):
    cluster.apply(pod("box", IDLE))
    node = cluster.node_of_ready_pod("box")
    waiting = ("exec", "box", "--", "sh", "-c", f"echo begun; {IDLE}")
    with started(cluster, *waiting) as run:
        read_until(run.stdout.fileno(), "begun")
        cluster.on_node(node, "kill -KILL $(pidof pinnace-kubelet-agent)")
        assert run.wait(TIMEOUT_SECONDS) == 1
        assert f'node "{node}" is unavailable' in run.stderr.read().decode()

    wait_for(lambda: cluster.attempt("exec", "box", "--", "true").returncode, 0)
    with started(cluster, *waiting) as run:
        read_until(run.stdout.fileno(), "begun")
        cluster.run("delete", "pod", "box")
        assert run.wait(TIMEOUT_SECONDS) == 128 + signal.SIGKILL
    wait_for(lambda: open_streams(cluster, node), [])


def test_grpc_forwards_a_port_and_attaches(cluster):
    cluster.apply(pod("web"))
    cluster.apply(pod("asker", "read word; echo got $word", stdin=True))
    node = cluster.node_of_ready_pod("web")
    where = {"namespace": cluster.namespace, "pod": "web"}
    get = {"data": encoded(b"GET / HTTP/1.0\r\n\r\n")}

    def forward(port):
        return call_agent(cluster, "PortForward", {"start": where | {"port": port}}, get)

    wait_for(lambda: forward(8080).returncode, 0)
    answer = replies(forward(8080))
    assert answer[0] == {}
    assert joined(answer, "data").endswith(b"\r\n\r\nweb\n")
    assert "connection refused" in forward(81).stderr
    assert "port: must be between 1 and 65535" in forward(65536).stderr
    assert "start: is required" in call_agent(cluster, "PortForward", get).stderr

    cluster.wait_until_ready("asker")
    start = {"start": where | {"pod": "asker", "attach": True, "with_input": True}}
    replies(call_agent(cluster, "Exec", start, {"input": encoded(b"this\n")}))
    wait_for(lambda: cluster.attempt("logs", "asker", "--previous").stdout, "got this\n")
    wait_for(lambda: open_streams(cluster, node), [])


def test_image_load_reaches_every_node(cluster, tmp_path):
    image = f"pinnace.local/loaded:{uuid.uuid4().hex}"
    payload = os.urandom(8 * MIB)
    cluster.on_node(
        NODES[0], "tar -chf /tmp/root.tar /bin/busybox $(ldd /bin/busybox | grep -o '/\\S*')"
    )
    docker("cp", f"{cluster.container_of(NODES[0])}:/tmp/root.tar", tmp_path)
    with tarfile.open(tmp_path / "root.tar", "a") as root:
        entry = tarfile.TarInfo("payload")
        entry.size = len(payload)
        root.addfile(entry, io.BytesIO(payload))
    assert "`docker save` failed" in cluster.refusal("image", "load", image)
    docker("import", tmp_path / "root.tar", image)
    try:
        loaded = cluster.run("image", "load", image)
    finally:
        docker("rmi", image)
    assert loaded.splitlines() == [f"{node}: loaded {image}" for node in NODES]

    command = ["/bin/busybox", "sha256sum", "/payload"]
    for node in NODES:
        spec = {"nodeName": node, "restartPolicy": "Never"}
        cluster.apply(pod(node, spec=spec, image=image, command=command, imagePullPolicy="Never"))
    digest = f"{hashlib.sha256(payload).hexdigest()}  /payload\n"
    wait_for(
        lambda: [cluster.attempt("logs", node).stdout for node in NODES], len(NODES) * [digest]
    )

    damaged = call_agent(cluster, "LoadImage", {"node": NODES[0]}, {"data": encoded(b"no archive")})
    assert "cannot import the archive" in damaged.stderr


def test_an_agent_serves_only_the_api_server(cluster):
    neighbour = cluster.container_of("node-2")
    grpcurl = shutil.which("grpcurl", path=cluster.environment["PATH"])
    for file in (grpcurl, ROOT / "proto/pinnace/v1/agent.proto"):
        docker("cp", "--follow-link", file, f"{neighbour}:/opt")

    def refusal(method, *proof):
        return cluster.execute(
            *("docker", "exec", neighbour, "/opt/grpcurl", "-cacert", "/credentials/ca.crt"),
            *("-import-path", "/opt", "-proto", "agent.proto", "-d", "{}", *proof),
            *("-authority", "node-1.node.pinnace", "node-1:10250", f"pinnace.v1.Agent/{method}"),
        ).stderr

    as_a_node = ("-cert", "/credentials/tls.crt", "-key", "/credentials/tls.key")
    for method in ("Logs", "Exec", "PortForward", "LoadImage"):
        assert "serves only the api-server" in refusal(method, *as_a_node)
    assert "Unauthenticated" in refusal("Exec")
    assert "Unauthenticated" in refusal("Exec", "-H", f"authorization: Bearer {cluster.token()}")


def test_a_simulated_node_says_that_it_has_no_containers(cluster):
    try:
        cluster.compose("up", "--detach", "--no-build", "--no-deps", "simulated-1")
        cluster.apply(pod("pretend", spec={"nodeName": "simulated-1"}))
        cluster.wait_until_ready("pretend")
        why = 'node "simulated-1" is simulated'
        assert why in cluster.refusal("logs", "pretend")
        assert why in cluster.refusal("exec", "pretend", "--", "true")
        start = {"namespace": cluster.namespace, "pod": "pretend", "port": 80}
        assert why in call_agent(cluster, "PortForward", {"start": start}).stderr
        assert why in call_agent(cluster, "LoadImage", {"node": "simulated-1"}).stderr
    finally:
        cluster.compose("rm", "--stop", "--force", "simulated-1")
        cluster.attempt_kubectl("delete", "node", "simulated-1")
