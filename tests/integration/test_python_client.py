"""The official Python client, whose generated models refuse a reply that lacks a required field."""

import pytest
from harness import TIMEOUT_SECONDS, replica_set
from kubernetes import client, config, dynamic, watch


@pytest.fixture
def api(cluster):
    with config.new_client_from_config(str(cluster.kubeconfig)) as connection:
        yield connection


def typed_pod(name):
    containers = [client.V1Container(name=each, image=f"{each}:1") for each in ("app", "proxy")]
    return client.V1Pod(
        metadata=client.V1ObjectMeta(name=name), spec=client.V1PodSpec(containers=containers)
    )


def changes_since(version, lister):
    return watch.Watch().stream(
        lister, "default", resource_version=version, timeout_seconds=TIMEOUT_SECONDS
    )


def test_creates_patches_and_watches_a_pod(api):
    core = client.CoreV1Api(api)
    start = core.list_namespaced_pod("default").metadata.resource_version
    events = changes_since(start, core.list_namespaced_pod)

    created = core.create_namespaced_pod("default", typed_pod("web"))
    first = next(events)
    assert (first["type"], first["object"].metadata.uid) == ("ADDED", created.metadata.uid)
    assert next(e["object"] for e in events if e["object"].status.phase == "Running").spec.node_name

    strategic = {"spec": {"containers": [{"name": "proxy", "image": "proxy:2"}]}}
    patched = core.patch_namespaced_pod("web", "default", strategic)
    assert [each.image for each in patched.spec.containers] == ["app:1", "proxy:2"]
    steps = [{"op": "add", "path": "/metadata/labels", "value": {"tier": "front"}}]
    core.patch_namespaced_pod("web", "default", steps)
    core.delete_namespaced_pod("web", "default", grace_period_seconds=0)

    last = next(e["object"] for e in events if e["type"] == "DELETED")
    assert (last.metadata.labels, last.spec.containers[1].image) == ({"tier": "front"}, "proxy:2")


def test_scales_a_replica_set(api):
    apps = client.AppsV1Api(api)
    created = apps.create_namespaced_replica_set("default", replica_set("web", 1))
    scale = apps.patch_namespaced_replica_set_scale("web", "default", {"spec": {"replicas": 3}})
    assert scale.spec.replicas == 3
    events = changes_since(created.metadata.resource_version, apps.list_namespaced_replica_set)
    assert any(event["object"].status.ready_replicas == 3 for event in events)


def test_reads_the_version_the_nodes_and_a_refusal(api):
    assert client.VersionApi(api).get_code().minor == "34"
    assert "apps" in [group.name for group in client.ApisApi(api).get_api_versions().groups]
    core = client.CoreV1Api(api)
    assert core.list_node().items[0].status.node_info.kubelet_version.startswith("v1.34.")
    with pytest.raises(client.ApiException) as refusal:
        core.read_namespaced_pod("absent", "default")
    assert refusal.value.status == 404


def test_the_dynamic_client_finds_a_kind_and_works_with_it(api, tmp_path):
    cluster = dynamic.DynamicClient(api, cache_file=str(tmp_path / "discovery.json"))
    assert "scale" in cluster.resources.get(api_version="apps/v1", kind="ReplicaSet").subresources
    maps = cluster.resources.get(api_version="v1", kind="ConfigMap")
    start = maps.get(namespace="default").metadata.resourceVersion

    head = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}
    maps.create(head | {"data": {"a": "1"}}, namespace="default")
    maps.patch(head | {"data": {"b": "2"}}, namespace="default")
    maps.server_side_apply(head | {"data": {"c": "3"}}, namespace="default", field_manager="test")

    events = maps.watch("default", name="settings", resource_version=start, timeout=TIMEOUT_SECONDS)
    seen = [next(events) for _ in range(3)]
    assert [(event["type"], "".join(event["raw_object"]["data"])) for event in seen] == [
        ("ADDED", "a"),
        ("MODIFIED", "ab"),
        ("MODIFIED", "abc"),
    ]
