"""What a pod's spec gives a real container: environment, volumes, limits and security."""

import json

from compose_cluster import WEB, pod, wait_for
from pod_facts import (
    apply_all,
    config_map,
    container_status,
    events,
    report,
    reporter,
    secret,
    termination,
    wait_for_event,
    waiting_message,
)


def variable(name, **source):
    return {"name": name, "valueFrom": source}


def mount(name, path, **more):
    return {"name": name, "mountPath": path} | more


def test_command_args_and_environment(cluster):
    awkward = "two words; $HOME 'é'"
    env = [
        {"name": "PLAIN", "value": awkward},
        variable("COLOUR", configMapKeyRef={"name": "settings", "key": "colour"}),
        variable("PASSWORD", secretKeyRef={"name": "login", "key": "password"}),
        variable("ABSENT", secretKeyRef={"name": "absent", "key": "k", "optional": True}),
        variable("IP", fieldRef={"fieldPath": "status.podIP"}),
        variable("NODE", fieldRef={"fieldPath": "spec.nodeName"}),
        variable("APP", fieldRef={"fieldPath": "metadata.labels['app']"}),
        variable("MIB", resourceFieldRef={"resource": "limits.memory", "divisor": "1Mi"}),
        {"name": "JOINED", "value": "$(COLOUR)-$(APP) $$(APP) $(UNKNOWN)"},
    ]
    every_key = [{"prefix": "ALL_", "configMapRef": {"name": "settings"}}]
    limits = {"limits": {"memory": "64Mi"}}
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "my-db"}}
    cluster.apply(service | {"spec": {"ports": [{"port": 5432}]}})
    apply_all(
        cluster,
        config_map("settings", data={"colour": "red"}),
        secret("login", stringData={"password": "hunter2"}),
        reporter("env", "env", env=env, envFrom=every_key, resources=limits),
        reporter(
            "args",
            'pwd; printf "%s\\n" "$@"',
            args=["sh", "$(PLAIN)", "$$(PLAIN)"],
            env=env[:1],
            workingDir="/www",
        ),
    )
    assert report(cluster, "args") == ["/www", awkward, "$(PLAIN)"]
    seen = dict(line.split("=", 1) for line in report(cluster, "env"))
    stored = cluster.get("pod", "env")
    wanted = {
        "PATH": "/bin",
        "PLAIN": awkward,
        "COLOUR": "red",
        "ALL_colour": "red",
        "PASSWORD": "hunter2",
        "ABSENT": None,
        "IP": stored["status"]["podIP"],
        "NODE": stored["spec"]["nodeName"],
        "MIB": "64",
        "JOINED": "red-env $(APP) $(UNKNOWN)",
        "MY_DB_SERVICE_PORT": "5432",
    }
    assert {name: seen.get(name) for name in wanted} == wanted


def test_a_pod_waits_for_a_missing_secret_or_config_map(cluster):
    volumes = {"volumes": [{"name": "v", "configMap": {"name": "late"}}]}
    apply_all(
        cluster,
        reporter("env", "echo $k", envFrom=[{"secretRef": {"name": "late"}}]),
        reporter("files", "cat /v/k", volumes, volumeMounts=[mount("v", "/v")]),
    )
    assert (
        waiting_message(cluster, "env", "CreateContainerConfigError") == 'secret "late" not found'
    )
    wait_for_event(cluster, "files", 'for volume "v": configmap "late" not found')
    apply_all(cluster, secret("late", stringData={"k": "s"}), config_map("late", data={"k": "c"}))
    assert report(cluster, "env") + report(cluster, "files") == ["s", "c"]


def test_host_names_and_dns_settings(cluster):
    spec = {
        "hostname": "ship",
        "subdomain": "fleet",
        "hostAliases": [{"ip": "192.0.2.1", "hostnames": ["harbour"]}],
        "dnsConfig": {"options": [{"name": "ndots", "value": "2"}]},
    }
    cluster.apply(reporter("names", "hostname; cat /etc/hosts /etc/resolv.conf", spec))
    lines = report(cluster, "names")
    address = cluster.get("pod", "names")["status"]["podIP"]
    assert lines[0] == "ship"
    assert f"{address}\tship.fleet.{cluster.namespace}.svc.cluster.local\tship" in lines
    assert {"192.0.2.1\tharbour", "nameserver 10.96.0.10", "options ndots:2"} <= set(lines)


def test_projected_files_are_read_only_and_follow_their_sources(cluster):
    labels = {"items": [{"path": "labels", "fieldRef": {"fieldPath": "metadata.labels"}}]}
    key = {"secretName": "login", "items": [{"key": "k", "path": "a/key", "mode": 0o400}]}
    volumes = [
        {"name": "config", "configMap": {"name": "settings"}},
        {"name": "secret", "secret": key},
        {"name": "self", "downwardAPI": labels},
        {"name": "unused", "secret": {"secretName": "absent"}},
    ]
    mounts = [
        mount("config", "/config"),
        mount("secret", "/config/nested"),
        mount("self", "/self"),
        mount("config", "/etc/first", subPath="colour"),
    ]
    apply_all(
        cluster,
        config_map("settings", data={"colour": "red", "old": ""}),
        secret("login", stringData={"k": "one"}),
        pod("files", spec={"volumes": volumes}, volumeMounts=mounts),
    )
    cluster.wait_until_ready("files")
    read = "for f in /config/colour /config/nested/a/key /etc/first /self/*; do cat $f; echo; done"
    assert cluster.in_pod("files", read).split() == ["red", "one", "red", 'app="files"']
    facts = "stat -Lc %a /config/nested/a/key; stat -fc %T /config/nested; touch /config/x 2>&1; :"
    assert cluster.in_pod("files", facts) == "400\ntmpfs\ntouch: /config/x: Read-only file system\n"

    apply_all(
        cluster,
        config_map("settings", data={"colour": "blue"}),
        secret("login", stringData={"k": "two"}),
    )
    cluster.kubectl("label", "pod", "files", "tier=web")
    updated = ["blue", "two", "red", 'app="files"', 'tier="web"']
    wait_for(lambda: cluster.in_pod("files", read).split(), updated)
    assert cluster.in_pod("files", "ls /config").split() == ["colour", "nested"]


def test_an_empty_dir_is_shared_and_outlives_a_container(cluster):
    mounts = [mount("disk", "/disk"), mount("ram", "/ram")]
    first = {"name": "first", "image": WEB, "command": ["sh", "-c", "echo init >/disk/log"]}
    spec = {
        "restartPolicy": "OnFailure",
        "securityContext": {"runAsUser": 1000, "fsGroup": 2000},
        "initContainers": [first | {"volumeMounts": mounts}],
        "volumes": [
            {"name": "disk", "emptyDir": {}},
            {"name": "ram", "emptyDir": {"medium": "Memory", "sizeLimit": "1Mi"}},
        ],
    }
    script = """echo run >>/disk/log; [ -e /ram/again ] || { touch /ram/again; exit 1; }
        cat /disk/log; stat -c %u:%g /disk/log; head -c 2000000 /dev/zero >/ram/big || echo full"""
    cluster.apply(reporter("scratch", script, spec, volumeMounts=mounts))
    wait_for(lambda: cluster.get("pod", "scratch")["status"]["phase"], "Succeeded")
    lines = report(cluster, "scratch")
    assert lines[:4] + lines[-1:] == ["init", "run", "run", "1000:2000", "full"]


def test_a_host_path_is_the_nodes_and_outlives_the_pod(cluster):
    folder = f"/tmp/{cluster.namespace}"

    def using(name, kind, path, script, **more):
        volumes = [{"name": "host", "hostPath": {"path": path, "type": kind}}]
        spec = {"nodeName": "node-1", "volumes": volumes}
        return reporter(name, script, spec, volumeMounts=[mount("host", "/host", **more)])

    cluster.apply(using("writer", "DirectoryOrCreate", folder, "echo kept >/host/f", subPath="in"))
    assert report(cluster, "writer") == []
    uid = cluster.get("pod", "writer")["metadata"]["uid"]
    cluster.kubectl("delete", "pod", "writer")
    wait_for(lambda: uid in cluster.on_node("node-1", "ls /var/lib/pinnace/pods"), False)
    assert (
        cluster.on_node("node-1", f"ln -s ../elsewhere {folder}/out; cat {folder}/in/f") == "kept\n"
    )

    apply_all(
        cluster,
        using("reader", "Directory", folder, "cat /host/in/f; touch /host/g", readOnly=True),
        using("mistyped", "File", folder, "true"),
        using("linked", "Directory", folder, "true", subPath="out"),
    )
    assert report(cluster, "reader") == ["kept", "touch: /host/g: Read-only file system"]
    wait_for_event(cluster, "mistyped", "hostPath.type is File, but the node has no file")
    assert "leads out of the volume" in waiting_message(
        cluster, "linked", "CreateContainerConfigError"
    )


def test_limits_hold(cluster):
    spin = "time -f '%e %U %S' sh -c 'i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done'"
    take = ["dd", "if=/dev/zero", "of=/dev/null", "bs=64M", "count=1"]
    once = {"restartPolicy": "Never"}
    apply_all(
        cluster,
        reporter("slow", spin, resources={"limits": {"cpu": "100m"}}),
        pod("greedy", spec=once, command=take, resources={"limits": {"memory": "32Mi"}}),
        pod("roomy", spec=once, command=take, resources={"limits": {"memory": "128Mi"}}),
    )
    greedy = termination(cluster, "greedy")
    assert (greedy["reason"], greedy["exitCode"]) == ("OOMKilled", 137)
    assert termination(cluster, "roomy")["reason"] == "Completed"
    elapsed, user, system = map(float, report(cluster, "slow")[0].split())
    assert 0 < user + system < 0.13 * elapsed + 0.03


def test_users_capabilities_and_a_read_only_root(cluster):
    facts = "id -u; id -G; grep -E '^(CapBnd|NoNewPrivs|Seccomp):' /proc/self/status | cut -f 2"
    script = f"{facts}; touch /tmp/x && echo written"
    whole_pod = {"runAsUser": 1, "runAsGroup": 2, "supplementalGroups": [3]}
    locked = {
        "runAsUser": 1000,
        "runAsNonRoot": True,
        "readOnlyRootFilesystem": True,
        "allowPrivilegeEscalation": False,
        "seccompProfile": {"type": "RuntimeDefault"},
        "capabilities": {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]},
    }
    apply_all(
        cluster,
        reporter("usual", script),
        reporter("locked", script, {"securityContext": whole_pod}, securityContext=locked),
        reporter("root", "true", securityContext={"runAsNonRoot": True}),
    )
    assert report(cluster, "usual") == ["0", "0", "00000000a80425fb", "0", "0", "written"]
    refusal = "touch: /tmp/x: Read-only file system"
    assert report(cluster, "locked") == ["1000", "2 3", "0000000000000400", "1", "2", refusal]
    assert "would run as root" in waiting_message(cluster, "root", "CreateContainerConfigError")


def test_namespaces_and_sysctls(cluster):
    script = "for kind in net ipc pid; do readlink /proc/self/ns/$kind; done"
    here = {"nodeName": "node-2"}
    sysctls = [{"name": "net.ipv4.tcp_keepalive_time", "value": "77"}]
    apply_all(
        cluster,
        reporter("own", script, here),
        reporter("host", script, here | dict.fromkeys(["hostNetwork", "hostIPC", "hostPID"], True)),
        reporter(
            "tuned",
            "cat /proc/1/comm /proc/sys/net/ipv4/tcp_keepalive_time",
            {"shareProcessNamespace": True, "securityContext": {"sysctls": sysctls}},
        ),
    )
    the_nodes = cluster.on_node("node-2", script).split()
    assert report(cluster, "host") == the_nodes
    assert len(set(report(cluster, "own")) - set(the_nodes)) == 3
    assert report(cluster, "tuned") == ["pause", "77"]


def test_a_restarted_agent_keeps_volumes_and_updates_them(cluster):
    volumes = [
        {"name": "secret", "secret": {"secretName": "login"}},
        {"name": "ram", "emptyDir": {"medium": "Memory"}},
    ]
    mounts = [mount("secret", "/secret"), mount("ram", "/ram")]
    cluster.apply(secret("login", stringData={"k": "one"}))
    cluster.apply(pod("keeper", spec={"volumes": volumes}, volumeMounts=mounts))
    node = cluster.node_of_ready_pod("keeper")
    cluster.in_pod("keeper", "cp /secret/k /ram/k")
    cluster.on_node(node, "kill -KILL $(pidof pinnace-kubelet-agent)")
    cluster.apply(secret("login", stringData={"k": "two"}))
    read = ("exec", "keeper", "--", "cat", "/ram/k", "/secret/k")
    wait_for(lambda: cluster.attempt(*read).stdout, "onetwo")


def test_a_setting_that_is_not_implemented_refuses_the_pod(cluster):
    settings = {
        "privileged": True,
        "seLinuxOptions": {"level": "s0:c1"},
        "seccompProfile": {"type": "Localhost", "localhostProfile": "mine.json"},
        "appArmorProfile": {"type": "RuntimeDefault"},
        "capabilities": {"add": ["SYS_TIME"]},
    }
    for field, value in settings.items():
        name, path = field.lower(), f"spec.containers[0].securityContext.{field}"
        manifest = json.dumps(pod(name, securityContext={field: value}))
        warnings = cluster.attempt_kubectl("create", "-f", "-", stdin=manifest).stderr
        only_a_node_knows = field in ("appArmorProfile", "capabilities")
        assert (path in warnings) != only_a_node_knows
        wait_for(lambda name=name: cluster.get("pod", name)["status"]["phase"], "Failed")
        status = cluster.get("pod", name)["status"]
        assert status["reason"] == "Unsupported"
        assert path in status["message"]
        assert "containerID" not in container_status(cluster, name)
        assert "Started" not in events(cluster, name)


def test_a_pod_that_another_runtime_admitted_is_refused_too(cluster):
    confined = {"seLinuxOptions": {"level": "s0:c1"}}
    cluster.apply(pod("moved", spec={"schedulerName": "none"}, securityContext=confined))
    admitted = json.dumps({"status": {"startTime": "2025-01-01T00:00:00Z"}})
    cluster.kubectl("patch", "pod", "moved", "--subresource=status", "-p", admitted)
    assert "startTime" in cluster.get("pod", "moved")["status"]
    binding = {"metadata": {"name": "moved"}, "target": {"name": "node-1"}}
    path = f"/api/v1/namespaces/{cluster.namespace}/bindings"
    assert cluster.request("POST", path, binding).code == 201
    wait_for(lambda: cluster.get("pod", "moved")["status"].get("reason"), "Unsupported")
    assert "Started" not in events(cluster, "moved")


def test_the_log_can_stand_in_for_a_termination_message(cluster):
    fallback = {"terminationMessagePolicy": "FallbackToLogsOnError"}
    cluster.apply(pod("failing", "echo no disk; exit 3", {"restartPolicy": "Never"}, **fallback))
    assert report(cluster, "failing") == ["no disk"]
