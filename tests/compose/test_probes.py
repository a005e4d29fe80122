"""Startup, readiness and liveness probes of real containers, by exec, HTTP, TCP and gRPC."""

import base64
import shlex

from compose_cluster import pod, wait_for
from harness import is_ready
from pod_facts import apply_all, config_map, container_status, events, wait_for_event

FAST_PROBE = {"periodSeconds": 1, "failureThreshold": 1, "timeoutSeconds": 5}
HAS_FILE = {"exec": {"command": ["cat", "/tmp/ok"]}}
IDLE = "exec catatonit -- sleep 3600"


def ready(cluster, name):
    return is_ready(cluster.get("pod", name))


# HTTP/2's frame types and flags, and the statuses of gRPC's health service.
DATA, HEADERS, SETTINGS = 0, 1, 4
ACK, END_STREAM, END_HEADERS = 1, 1, 4
SERVING, NOT_SERVING = 1, 2


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


def health_reply(status):
    """The HTTP/2 frames that answer a connection's first call, to grpc.health.v1.Health/Check."""

    def header(name, value):
        return bytes([0, len(name)]) + name + bytes([len(value)]) + value

    headers = header(b":status", b"200") + header(b"content-type", b"application/grpc")
    # An uncompressed gRPC message of two bytes, in which field 1 is the status.
    message = bytes([0, 0, 0, 0, 2, 8, status])
    trailers = header(b"grpc-status", b"0")
    return (
        frame(SETTINGS, ACK, stream=0)
        + frame(HEADERS, END_HEADERS, stream=1, payload=headers)
        + frame(DATA, flags=0, stream=1, payload=message)
        + frame(HEADERS, END_HEADERS | END_STREAM, stream=1, payload=trailers)
    )


def grpc_server():
    """BusyBox has no gRPC, so nc plays recorded frames: SERVING while /tmp/ok exists."""
    script = b"""cd /grpc; cat settings; grep -q grpc.health.v1.Health/Check
        if [ -e /tmp/ok ]; then cat serving; else cat not-serving; fi; cat >/dev/null"""
    files = {
        "serve": script,
        "settings": frame(SETTINGS, flags=0, stream=0),
        "serving": health_reply(SERVING),
        "not-serving": health_reply(NOT_SERVING),
    }
    encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
    server = pod(
        "grpc",
        "exec catatonit -- nc -ll -p 9000 -e sh /grpc/serve",
        {"volumes": [{"name": "grpc", "configMap": {"name": "grpc"}}]},
        volumeMounts=[{"name": "grpc", "mountPath": "/grpc"}],
        readinessProbe={"grpc": {"port": 9000}} | FAST_PROBE,
    )
    return config_map("grpc", binaryData=encoded), server


def test_readiness_follows_each_kind_of_probe(cluster):
    listen_while_ok = """while :; do
        until [ -e /tmp/ok ]; do sleep 0.1; done; httpd -f -p 8080 &
        while [ -e /tmp/ok ]; do sleep 0.1; done; kill $!; done"""
    apply_all(
        cluster,
        pod("exec", readinessProbe=HAS_FILE | FAST_PROBE),
        pod(
            "http",
            "exec catatonit -- httpd -f -p 8080 -h /tmp",
            ports=[{"name": "web", "containerPort": 8080}],
            readinessProbe={"httpGet": {"port": "web", "path": "/ok"}} | FAST_PROBE,
        ),
        pod("tcp", listen_while_ok, readinessProbe={"tcpSocket": {"port": 8080}} | FAST_PROBE),
        *grpc_server(),
    )
    complaints = {
        "exec": "Readiness probe failed: cat: can't open '/tmp/ok'",
        "http": "Readiness probe failed: HTTP probe failed with statuscode: 404",
        "tcp": ":8080: Connection refused",
        "grpc": 'Readiness probe failed: service unhealthy (responded with "NOT_SERVING")',
    }
    for name, complaint in complaints.items():
        wait_for_event(cluster, name, complaint)
        assert not ready(cluster, name)
    for change, outcome in ("touch", True), ("rm", False):
        for name in complaints:
            cluster.in_pod(name, f"{change} /tmp/ok")
        wait_for(lambda: {ready(cluster, name) for name in complaints}, {outcome})
    assert {container_status(cluster, name)["restartCount"] for name in complaints} == {0}


def replying(name, reply, **container):
    """A pod that sends `reply` to whoever connects to its port 8080."""
    serve = f"while read -r line && [ ${{#line}} -gt 1 ]; do :; done; printf '{reply}'"
    script = f"exec catatonit -- nc -ll -p 8080 -e sh -c {shlex.quote(serve)}"
    return pod(name, script, **container)


def test_an_http_probe_judges_odd_replies_as_the_kubelet_does(cluster):
    probe = {"readinessProbe": {"httpGet": {"port": 8080}} | FAST_PROBE}
    apply_all(
        cluster,
        replying("bare", r"HTTP/1.1 200 OK\n\nok\n", **probe),
        replying("terse", r"HTTP/1.1 200\r\n\r\n", **probe),
        replying("not-http", r"ok\n\n", **probe),
        replying("cut-short", r"HTTP/1.1 200 OK\nContent-Length: 5\n\nok", **probe),
    )
    wait_for(lambda: ready(cluster, "bare") and ready(cluster, "terse"))
    wait_for_event(cluster, "not-http", 'malformed HTTP response "ok"')
    wait_for_event(cluster, "cut-short", "Readiness probe errored")
    assert not ready(cluster, "not-http") and not ready(cluster, "cut-short")


def test_an_https_hook_falls_back_to_http(cluster):
    cluster.apply(pod("server"))
    cluster.wait_until_ready("server")
    action = {
        "scheme": "HTTPS",
        "host": cluster.get("pod", "server")["status"]["podIP"],
        "port": 8080,
    }
    apply_all(
        cluster,
        pod("hooked", lifecycle={"postStart": {"httpGet": action}}),
        pod("probed", readinessProbe={"httpGet": action} | FAST_PROBE),
    )
    wait_for_event(cluster, "probed", "the server does not speak TLS")
    wait_for(lambda: ready(cluster, "hooked"))
    assert "FailedPostStartHook" not in events(cluster, "hooked")


def test_an_https_probe_accepts_any_certificate(cluster):
    """The cluster's own api-server is the only HTTPS server at hand."""
    action = {"scheme": "HTTPS", "host": "api-server", "port": 21443}
    apply_all(
        cluster,
        pod("open", readinessProbe={"httpGet": action | {"path": "/livez"}} | FAST_PROBE),
        pod("closed", readinessProbe={"httpGet": action | {"path": "/api/v1/pods"}} | FAST_PROBE),
    )
    wait_for(lambda: ready(cluster, "open"))
    wait_for_event(cluster, "closed", "HTTP probe failed with statuscode: 403")


def test_a_startup_probe_holds_off_a_liveness_probe_which_then_restarts(cluster):
    patient = FAST_PROBE | {"failureThreshold": 100}
    cluster.apply(pod("slow", startupProbe=HAS_FILE | patient, livenessProbe=HAS_FILE | FAST_PROBE))

    def failed_startups():
        return sum(e["count"] for e in cluster.get("events") if "Startup probe" in e["message"])

    wait_for(lambda: failed_startups() >= 2)
    status = container_status(cluster, "slow")
    assert (status["started"], status["ready"], status["restartCount"]) == (False, False, 0)
    assert "Liveness" not in events(cluster, "slow")

    cluster.in_pod("slow", "touch /tmp/ok")
    cluster.wait_until_ready("slow")
    cluster.attempt("exec", "slow", "--", "rm", "/tmp/ok")
    wait_for(lambda: container_status(cluster, "slow")["restartCount"], 1)
    wait_for_event(cluster, "slow", "Container app failed liveness probe, will be restarted")
    assert not container_status(cluster, "slow")["started"]


def test_probes_that_time_out_or_never_pass_restart_the_container(cluster):
    brief = FAST_PROBE | {"timeoutSeconds": 1}
    silent = "exec catatonit -- nc -ll -p 8080 -e sleep 3600"
    apply_all(
        cluster,
        pod("stuck", IDLE, livenessProbe={"exec": {"command": ["sleep", "60"]}} | brief),
        pod("silent", silent, livenessProbe={"httpGet": {"port": 8080}} | brief),
        pod("mute", silent, livenessProbe={"grpc": {"port": 8080}} | brief),
        pod("stillborn", IDLE, startupProbe={"tcpSocket": {"port": 8080}} | brief),
    )
    complaints = {
        "stuck": '"sleep 60" timed out after 1s',
        "silent": ':8080/": timed out after 1s',
        "mute": "Liveness probe failed: health check gave",
        "stillborn": "failed startup probe",
    }
    for name, complaint in complaints.items():
        wait_for_event(cluster, name, complaint)
        wait_for(lambda name=name: container_status(cluster, name)["restartCount"] > 0)
