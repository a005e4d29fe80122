"""What real containers write, as `kubectl logs` shows it, and the rotation of their log files."""

import re

from compose_cluster import WEB, pod, wait_for

IDLE = "exec sleep 3600"
ONCE = {"restartPolicy": "Never"}


def wait_for_gate(gate):
    """Returns a shell command that waits for open_gate()."""
    return f"until [ -e /tmp/{gate} ]; do sleep 0.1; done"


def open_gate(cluster, name, gate):
    cluster.in_pod(name, f"touch /tmp/{gate}")


def logs(cluster, *words):
    return cluster.attempt_kubectl("logs", *words).stdout


def test_options_select_parts_of_the_log(cluster):
    long_line = "0" * 40_000
    script = f"echo one; sleep 1.1; echo two >&2; sleep 0.2; printf '%040000d\\n' 0; {IDLE}"
    cluster.apply(pod("talker", script))
    cluster.apply(pod("unended", "printf 'no newline'", spec=ONCE))
    wait_for(lambda: logs(cluster, "talker"), f"one\ntwo\n{long_line}\n")

    assert cluster.kubectl("logs", "talker", "--tail=2") == f"two\n{long_line}\n"
    assert cluster.kubectl("logs", "talker", "--tail=0") == ""
    assert cluster.kubectl("logs", "talker", "--limit-bytes=6", "--follow") == "one\ntw"

    stamped = cluster.kubectl("logs", "talker", "--timestamps").splitlines()
    times, texts = zip(*(line.split(" ") for line in stamped), strict=True)
    assert texts == ("one", "two", long_line)
    assert all(re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{9}Z", time) for time in times)
    assert cluster.kubectl("logs", "talker", f"--since-time={times[1]}") == f"two\n{long_line}\n"

    wait_for(lambda: logs(cluster, "unended", "--follow"), "no newline")


def test_each_run_has_its_own_log_and_follow_ends_with_the_run(cluster):
    script = f"cat /proc/sys/kernel/random/uuid; {wait_for_gate('exit')}; echo last words; exit 1"
    cluster.apply(pod("twice", script))
    cluster.wait_until_ready("twice")
    refusal = cluster.kubectl_refusal("logs", "twice", "--previous")
    assert 'previous terminated container "app" in pod "twice" not found' in refusal

    follow = f"kubectl -n {cluster.namespace} logs -f twice; echo $?"
    with cluster.stream("sh", "-c", follow) as out:
        first_run = out.readline()
        cluster.attempt("exec", "twice", "--", "touch", "/tmp/exit")
        assert out.read() == "last words\n0\n"

    wait_for(lambda: logs(cluster, "twice") not in ("", first_run + "last words\n"))
    assert cluster.kubectl("logs", "twice", "--previous") == first_run + "last words\n"


def test_a_container_that_has_not_started_says_why(cluster):
    setup = {"name": "setup", "image": WEB, "command": ["sh", "-c", f"echo preparing; {IDLE}"]}
    cluster.apply(pod("held", spec={"initContainers": [setup]}))
    wait_for(lambda: logs(cluster, "held", "-c", "setup"), "preparing\n")
    refusal = cluster.kubectl_refusal("logs", "held", "-c", "app")
    assert 'container "app" in pod "held" is waiting to start: PodInitializing' in refusal


def test_rotation_keeps_five_files_and_a_follower_misses_nothing(cluster):
    # Each round's 10,500 lines of 1 kB exceed the 10 MiB at which a log is rotated.
    rounds, lines, filler = 5, 10_500, "0" * 1000
    burst = f'seq {lines} | sed "s/.*/$round & {filler}/"'
    each_round = f"{wait_for_gate('$round')}; {burst}"
    script = f"echo ready; for round in $(seq {rounds}); do {each_round}; done"
    cluster.apply(pod("chatty", f"{script}; {wait_for_gate('end')}; echo end; {IDLE}"))
    node = cluster.node_of_ready_pod("chatty")
    folder = f"/var/log/pods/{cluster.namespace}_chatty_*/app"

    def files():
        return cluster.on_node(node, f"ls {folder}").split()

    with cluster.stream("kubectl", "logs", "--follow", "chatty") as followed:
        assert followed.readline() == "ready\n"
        for number in range(1, rounds + 1):
            before = set(files())
            open_gate(cluster, "chatty", number)
            for line in range(1, lines + 1):
                assert followed.readline() == f"{number} {line} {filler}\n"
            wait_for(lambda before=before: bool(set(files()) - before))
        open_gate(cluster, "chatty", "end")
        assert followed.readline() == "end\n"

    names = [re.sub(r"\d{8}-\d{6}", "TIME", name) for name in files()]
    want = ["0.log"] + 4 * ["0.log.TIME"]
    assert names == want
    assert cluster.kubectl("logs", "chatty", "--tail=1") == "end\n"

    # A follower that has left holds no file open.
    agent_files = "ls -l /proc/$(pidof pinnace-kubelet-agent)/fd"
    count_open_logs = f"{agent_files} | grep -c {cluster.namespace}_chatty || :"
    wait_for(lambda: cluster.on_node(node, count_open_logs), "0\n")
