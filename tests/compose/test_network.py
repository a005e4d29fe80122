"""The pod network, Services and DNS, as pods see them."""

import contextlib
import http.client
import ipaddress
import re

from compose_cluster import NODES, docker, pod, wait_for
from harness import name_of, replica_set
from web_pods import HTTP, address_of, server, service, start

READINESS = {
    "httpGet": {"path": "/ready", "port": "http"},
    "periodSeconds": 1,
    "failureThreshold": 1,
}


def answers(cluster, client, url, times=30):
    """The distinct replies that the pod `client` gets from `url`, on a new connection each time."""
    script = f"for i in $(seq {times}); do timeout 2 wget -qO- http://{url} 2>&1 || break; done"
    return set(cluster.in_pod(client, script).splitlines())


def refusal(address):
    return {f"wget: can't connect to remote host ({address}): Connection refused"}


def lookup(cluster, client, name, kind="a"):
    """Looks `name` up from the pod `client`, and returns the data of each DNS record."""
    output = cluster.in_pod(client, f"nslookup -type={kind} {name} || true")
    return set(re.findall(r"^(?:Address: |.* = )(.*)", output, re.MULTILINE))


def full_name(cluster, name):
    return f"{name}.{cluster.namespace}.svc.cluster.local"


def from_the_host(port):
    with (
        contextlib.suppress(OSError, http.client.HTTPException),
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection,
    ):
        connection.request("GET", "/")
        return connection.getresponse().read().decode().strip()


def test_pods_see_each_others_own_addresses(cluster):
    host_port = [HTTP[0] | {"hostPort": 8081}]
    ips = start(
        cluster,
        server("a", "node-1", "client"),
        server("b", "node-2", ports=host_port),
        service("web"),
    )
    assert answers(cluster, "a", f"{ips['b']}:8080/cgi-bin/peer", 1) == {ips["a"]}
    assert answers(cluster, "b", f"{ips['a']}:8080/cgi-bin/peer", 1) == {ips["b"]}
    wait_for(lambda: answers(cluster, "a", "web/cgi-bin/peer", 1), {ips["a"]})
    # A pod reaches itself through its Service, and so does a node.
    wait_for(lambda: answers(cluster, "b", "web", 1), {"b"})
    cluster_ip = cluster.get("service", "web")["spec"]["clusterIP"]
    assert cluster.on_node("node-3", f"busybox wget -qO- http://{cluster_ip}").strip() == "b"
    # Traffic that leaves the pod network gets the node's address as its source.
    outside = f"{address_of(cluster, 'node-2')}:8081/cgi-bin/peer"
    assert answers(cluster, "a", outside, 1) == {address_of(cluster, "node-1")}


def test_three_replicas_answer_by_name_and_at_a_node_port(cluster):
    apart = {
        "labelSelector": {"matchLabels": {"app": "web"}},
        "topologyKey": "kubernetes.io/hostname",
    }
    affinity = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}}
    replicas = replica_set("web", 3)
    template = pod("web", spec={"affinity": affinity}, ports=HTTP)
    replicas["spec"]["template"]["spec"] = template["spec"]
    published = [{"port": 80, "targetPort": "http", "nodePort": 30081}]
    start(
        cluster,
        replicas,
        server("client", "node-3", "client"),
        service("web", type="NodePort", ports=published),
        service("sticky", sessionAffinity="ClientIP"),
        service("near", internalTrafficPolicy="Local"),
    )
    wait_for(lambda: cluster.running_on("web"), NODES)
    names = {each["spec"]["nodeName"]: name_of(each) for each in cluster.pods("web")}
    everyone = set(names.values())

    wait_for(lambda: answers(cluster, "client", "web"), everyone)
    wait_for(lambda: {from_the_host(cluster.host_port(30081)) for _ in range(30)}, everyone)
    wait_for(lambda: answers(cluster, "client", "near"), {names["node-3"]})
    (chosen,) = answers(cluster, "client", "sticky")
    assert chosen in everyone


def test_a_local_node_port_keeps_the_clients_address(cluster):
    published = [{"port": 80, "targetPort": "http", "nodePort": 30100}]
    start(
        cluster,
        server("a", "node-1"),
        service("web", type="NodePort", externalTrafficPolicy="Local", ports=published),
    )

    def ask(node):
        url = f"http://{address_of(cluster, node)}:30100/cgi-bin/peer"
        return cluster.on_node("node-3", f"busybox wget -qO- {url} 2>&1 || true").strip()

    wait_for(lambda: ask("node-1"), address_of(cluster, "node-3"))
    assert "refused" in ask("node-2")
    # The policy does not apply to a node's own clients, so the reply is some IPv4 address.
    wait_for(lambda: ask("node-3").count("."), 3)


def test_a_pod_that_fails_its_readiness_probe_gets_no_traffic(cluster):
    start(
        cluster,
        server("a", "node-1", readinessProbe=READINESS),
        server("b", "node-2", readinessProbe=READINESS),
        service("web"),
    )
    wait_for(lambda: answers(cluster, "a", "web"), {"a", "b"})
    cluster.in_pod("a", "rm /www/ready")
    wait_for(lambda: answers(cluster, "a", "web"), {"b"})
    cluster.in_pod("b", "rm /www/ready")
    cluster_ip = cluster.get("service", "web")["spec"]["clusterIP"]
    wait_for(lambda: answers(cluster, "a", "web"), refusal(cluster_ip))
    cluster.in_pod("a", "touch /www/ready")
    wait_for(lambda: answers(cluster, "b", "web"), {"a"})


def test_dns_names_services_their_members_and_what_is_outside(cluster):
    def alias(name, target):
        return service(name, type="ExternalName", externalName=target, selector={}, ports=[])

    web, members = full_name(cluster, "web"), full_name(cluster, "members")
    ips = start(
        cluster,
        server("a", "node-1", spec={"hostname": "first", "subdomain": "members"}),
        server("b", "node-2"),
        service("web"),
        service("members", clusterIP="None"),
        alias("inside", web),
        alias("outside", "node-3"),
        alias("circle", full_name(cluster, "circle")),
    )
    wait_for(lambda: lookup(cluster, "b", members), set(ips.values()))
    assert lookup(cluster, "b", f"first.{members}") == {ips["a"]}
    reverse_name = ipaddress.ip_address(ips["a"]).reverse_pointer
    assert lookup(cluster, "b", reverse_name, "ptr") == {f"first.{members}"}
    hosts = ["first", ips["b"].replace(".", "-")]
    wait_for(
        lambda: lookup(cluster, "b", f"_http._tcp.{members}", "srv"),
        {f"0 100 8080 {host}.{members}" for host in hosts},
    )
    assert lookup(cluster, "b", f"_http._tcp.{web}", "srv") == {f"0 100 80 {web}"}
    wait_for(lambda: answers(cluster, "b", "inside"), {"first", "b"})

    node = address_of(cluster, "node-3")
    assert lookup(cluster, "b", "node-3.") == {node}
    wait_for(lambda: lookup(cluster, "b", full_name(cluster, "outside")), {"node-3", node})

    cluster.kubectl("delete", "service", "web")
    wait_for(lambda: lookup(cluster, "b", web), set())


def test_a_udp_client_that_keeps_its_socket_follows_the_service(cluster):
    def resolver(name, node, answer):
        """busybox serves nothing over UDP, so this borrows the node's dnsmasq."""
        script = f"exec chroot /node /usr/sbin/dnsmasq -d -p 5353 --address=/who/{answer}"
        spec = {"nodeName": node, "volumes": [{"name": "node", "hostPath": {"path": "/"}}]}
        mount = {"name": "node", "mountPath": "/node", "readOnly": True}
        return pod(name, script, spec, volumeMounts=[mount])

    udp = [{"port": 53, "targetPort": 5353, "protocol": "UDP"}]
    start(
        cluster,
        resolver("a", "node-1", "192.0.2.1"),
        resolver("b", "node-2", "192.0.2.2"),
        service("names", "a", ports=udp),
    )
    cluster_ip = cluster.get("service", "names")["spec"]["clusterIP"]
    # The node asks ten times a second from one socket, and prints the last byte of each answer.
    query = r"\0\1\1\0\0\1\0\0\0\0\0\0\3who\0\0\1\0\1"
    script = f"""exec 3<>/dev/udp/{cluster_ip}/53
        for i in $(seq 300); do
          printf '{query}' >&3
          last=$(timeout 1 dd bs=512 count=1 status=none <&3 | tail -c 1 | od -An -tu1)
          echo $last; [ "${{last// /}}" != 2 ] || exit; sleep 0.1
        done"""
    node = cluster.container_of("node-3")
    with cluster.stream("docker", "exec", node, "bash", "-c", script) as lines:
        assert "1\n" in lines
        cluster.apply(service("names", "b", ports=udp))
        assert "2\n" in lines


def test_a_node_that_is_reconnected_gets_its_routes_back(cluster):
    patient = {"tolerations": [{"operator": "Exists"}]}
    ips = start(
        cluster,
        server("a", "node-1", "client"),
        server("b", "node-2", spec=patient),
        service("web"),
    )
    wait_for(lambda: answers(cluster, "a", "web", 1), {"b"})
    network, node = f"{cluster.project}_default", cluster.container_of("node-2")
    docker("network", "disconnect", network, node)
    try:
        cluster_ip = cluster.get("service", "web")["spec"]["clusterIP"]
        wait_for(lambda: answers(cluster, "a", "web", 1), refusal(cluster_ip))
    finally:
        docker("network", "connect", "--alias=node-2", network, node)
        cluster.wait_for_nodes()
    wait_for(lambda: answers(cluster, "a", "web", 1), {"b"})
    wait_for(lambda: answers(cluster, "b", f"{ips['a']}:8080", 1), {"a"})
