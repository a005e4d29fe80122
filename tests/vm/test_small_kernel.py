"""Services on a kernel without nftables' numgen, fib and jhash, and a node that lacks more."""

import collections

from guest import wait_for
from machine import ADDRESS, pod, service

SERVERS = ["web-1", "web-2", "web-3"]
HEALTH = "pinnace health 127.0.0.1:21050"


def test_services_spread_their_traffic(machine):
    for expression in "numgen random mod 2 0", "fib daddr type local", "jhash ip saddr mod 2 0":
        table = f"table ip trial {{ chain trial {{ {expression}; }}; }}"
        assert "Could not process rule" in machine.guest.output(f"nft --check '{table}'")
    machine.start(
        *map(pod, [*SERVERS, "client"]),
        service("web", node_port=30080),
        service("sticky", sessionAffinity="ClientIP"),
    )

    def answers(name, times):
        script = f"for i in $(seq {times}); do wget -qO- http://{name}; done"
        return collections.Counter(machine.in_pod("client", script).splitlines())

    wait_for(lambda: sorted(answers("web", 20)), SERVERS)
    shares = answers("web", 300)
    print(shares)
    # Each server should get 100 requests, with a standard deviation of 8.
    assert sorted(shares) == SERVERS and min(shares.values()) > 60
    (chosen,) = answers("sticky", 20)
    assert chosen in SERVERS

    def at_node_port(address):
        return machine.guest.output(f"busybox wget -qO- http://{address}:30080")

    assert at_node_port(ADDRESS) in SERVERS
    assert "refused" in at_node_port("127.0.0.1")
    machine.guest.run("ip address replace 192.0.2.2/24 dev uplink")
    wait_for(lambda: at_node_port("192.0.2.2") in SERVERS)


def test_a_node_whose_rules_cannot_load_is_not_ready_until_they_can(machine):
    module = machine.guest.run("modinfo --filename nft_masq")
    machine.guest.run(f"mv {module} /root/nft_masq")
    try:
        machine.run_until_success("nft flush ruleset; rmmod nft_masq")
        message = machine.wait_for_node("False")
        print(message)
        assert "masquerade" in message and "NFT_MASQ" in message
        wait_for(lambda: message in [event["message"] for event in machine.get("events")])
        status, output = machine.guest.attempt(HEALTH)
        assert status == 1 and message in output
    finally:
        machine.guest.run(f"mv /root/nft_masq {module}")
    machine.wait_for_node("True")
    machine.guest.run(HEALTH)


def test_a_node_that_cannot_start_a_sandbox_is_not_ready_until_it_can(machine):
    machine.guest.run("mv /usr/sbin/runc /root/runc; systemctl restart pinnace-kubelet-agent")
    try:
        message = machine.wait_for_node("False")
        print(message)
        assert message.startswith("cannot start a pod sandbox") and "runc" in message
    finally:
        machine.guest.run("mv /root/runc /usr/sbin/runc")
    machine.wait_for_node("True")
