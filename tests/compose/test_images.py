"""Pulls, from a registry that runs as a pod on the node's own loopback."""

import json

from compose_cluster import pod, wait_for
from pod_facts import apply_all, events, report, reporter, secret, wait_for_event, waiting_message

NODE = {"nodeName": "node-3"}

# A registry is a tree of files. httpd takes a manifest's type from the ".0" of its tag.
SERVE = """
printf '%s\\n' .0:application/vnd.oci.image.manifest.v1+json /v2/private:ann:hunter2 >/tmp/conf
cd / && tar -cf /tmp/layer bin lib*
exec catatonit -- httpd -f -c /tmp/conf -h /www -p 127.0.0.1:$PORT
"""
PUBLISH = """
set -e; mkdir -p /www/v2/$REPOSITORY; cd /www/v2/$REPOSITORY; mkdir -p blobs manifests
digest() { echo sha256:$(sha256sum <$1 | cut -d ' ' -f 1); }
blob() {
  cp /tmp/$1 blobs/$(digest /tmp/$1)
  printf '{"mediaType": "application/vnd.oci.image.%s", "digest": "%s", "size": %s}' \\
    $2 $(digest /tmp/$1) $(wc -c </tmp/$1)
}
case $(uname -m) in aarch64) arch=arm64 ;; *) arch=amd64 ;; esac
cat >/tmp/config <<END
{"architecture": "$arch", "os": "linux",
 "config": {"User": "1234", "Env": ["PATH=/bin", "EDITION=$EDITION"]},
 "rootfs": {"type": "layers", "diff_ids": ["$(digest /tmp/layer)"]}}
END
cat >manifests/1.0 <<END
{"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json",
 "config": $(blob config config.v1+json), "layers": [$(blob layer layer.v1.tar)]}
END
cp manifests/1.0 manifests/$(digest manifests/1.0)
"""


class Registry:
    """Each test has its own port, and so its own image names."""

    def __init__(self, cluster, port):
        self.cluster = cluster
        self.address = f"127.0.0.1:{port}"
        listening = {"tcpSocket": {"host": "127.0.0.1", "port": port}, "periodSeconds": 1}
        spec = NODE | {"hostNetwork": True}
        cluster.apply(pod("registry", f"PORT={port}{SERVE}", spec, readinessProbe=listening))
        cluster.wait_until_ready("registry")

    def image(self, repository):
        return f"{self.address}/{repository}:1.0"

    def publish(self, repository, edition):
        self.cluster.in_pod("registry", f"REPOSITORY={repository} EDITION={edition}{PUBLISH}")
        return self.image(repository)


def pod_using(name, image, spec=None, **container):
    return reporter(name, "echo $EDITION $(id -u)", NODE | (spec or {}), image=image, **container)


def test_the_pull_policy_decides_between_the_nodes_copy_and_the_registrys(cluster):
    registry = Registry(cluster, 5001)
    image = registry.publish("app", "first")
    cluster.apply(pod_using("never", image, imagePullPolicy="Never"))
    assert "pull policy of Never" in waiting_message(cluster, "never", "ErrImageNeverPull")

    cluster.apply(pod_using("pulled", image, securityContext={"runAsNonRoot": True}))
    assert report(cluster, "pulled") == report(cluster, "never") == ["first 1234"]
    wait_for_event(cluster, "pulled", f'Pulled: Successfully pulled image "{image}"')

    registry.publish("app", "second")
    cluster.apply(pod_using("cached", image))
    assert report(cluster, "cached") == ["first 1234"]
    wait_for_event(cluster, "cached", "already present on machine")
    cluster.apply(pod_using("always", image, imagePullPolicy="Always"))
    assert report(cluster, "always") == ["second 1234"]


def test_a_failed_pull_backs_off_and_is_tried_again(cluster):
    registry = Registry(cluster, 5002)
    cluster.apply(pod_using("early", registry.image("app")))
    with cluster.stream("kubectl", "get", "pod", "early", "--watch", "--no-headers") as rows:
        statuses = (row.split()[2] for row in rows)
        assert "ErrImagePull" in statuses
        assert "ImagePullBackOff" in statuses
    assert "not found" in waiting_message(cluster, "early", "ImagePullBackOff")
    registry.publish("app", "late")
    assert report(cluster, "early") == ["late 1234"]


def test_a_private_image_needs_the_right_pull_secret(cluster):
    registry = Registry(cluster, 5003)
    image = registry.publish("private", "hidden")

    def login(name, password):
        auths = {registry.address: {"username": "ann", "password": password}}
        data = {".dockerconfigjson": json.dumps({"auths": auths})}
        return secret(name, type="kubernetes.io/dockerconfigjson", stringData=data)

    def with_secrets(name, *secrets):
        spec = {"imagePullSecrets": [{"name": each} for each in secrets]}
        return pod_using(name, image, spec, imagePullPolicy="Always")

    apply_all(
        cluster,
        login("wrong", "letmein"),
        login("right", "hunter2"),
        with_secrets("anonymous"),
        with_secrets("mistaken", "wrong"),
        with_secrets("allowed", "absent", "wrong", "right"),
    )
    assert report(cluster, "allowed") == ["hidden 1234"]
    wait_for_event(cluster, "allowed", 'Pulling without the image pull secret "absent"')
    for name in "anonymous", "mistaken":
        assert "401 Unauthorized" in waiting_message(cluster, name, "ImagePullBackOff")
    assert "letmein" not in events(cluster, "mistaken")


def test_an_invalid_name_is_explained_and_can_be_mended(cluster):
    cluster.apply(pod("typo", image="pinnace.local/Web:1", imagePullPolicy="Never"))
    assert "must be in lower case" in waiting_message(cluster, "typo", "InvalidImageName")
    cluster.kubectl("set", "image", "pod/typo", "app=pinnace.local/web:1")
    wait_for(lambda: cluster.get("pod", "typo")["status"]["phase"], "Running")


def test_the_web_images_wget_takes_a_timeout(cluster):
    cluster.apply(pod("web"))
    cluster.wait_until_ready("web")
    for option in ("-T 5", "-T5", "--timeout=5"):
        assert cluster.in_pod("web", f"wget {option} -qO- http://127.0.0.1:8080") == "web\n"
    ask_a_silent_server = """
        (sleep 20 | nc -l -p 81) >/dev/null 2>&1 &
        until netstat -ltn | grep -q ':81 '; do :; done
        wget -qT 1 -O- http://127.0.0.1:81 2>&1; echo $?
    """
    assert cluster.in_pod("web", ask_a_silent_server) == "wget: download timed out\n1\n"
