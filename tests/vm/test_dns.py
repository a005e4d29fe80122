"""The DNS server that the package gives a node."""

from guest import wait_for
from machine import pod, service


def test_dns_outlives_the_agent(machine):
    def lookups():
        script = f"nslookup -type=a {web}; nslookup -type=srv _http._tcp.{web}"
        return machine.guest.output(f"nsenter --target {httpd} --all sh -c '{script}'")

    web = "web.default.svc.cluster.local"
    machine.start(pod("web-1"), service("web"))
    httpd = machine.run_until_success("pgrep --oldest --exact httpd")
    address = machine.get("service web")["spec"]["clusterIP"]
    wait_for(lambda: f"0 100 80 {web}" in lookups())
    machine.guest.run("systemctl stop pinnace-kubelet-agent")
    try:
        assert f"Address: {address}" in lookups() and f"0 100 80 {web}" in lookups()
        machine.guest.run("systemctl restart pinnace-dns")
        wait_for(lambda: f"Address: {address}" in lookups() and f"0 100 80 {web}" in lookups())
    finally:
        machine.guest.run("systemctl start pinnace-kubelet-agent")


def test_a_node_without_dns_is_not_ready(machine):
    machine.guest.run("systemctl stop pinnace-dns")
    try:
        assert "start pinnace-dns.service" in machine.wait_for_node("False")
    finally:
        machine.guest.run("systemctl start pinnace-dns")
    machine.wait_for_node("True")
