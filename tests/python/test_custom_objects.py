"""Custom objects are dicts like any others."""

import itertools

import pytest
from objects import config_map, names
from widgets import DEPRECATION, definition, widget

from pinnace import AlreadyExists, ApiWarning, Conflict, Invalid, NotFound, Timeout, Write

pytestmark = pytest.mark.pinnace(nodes=0)


def take(watch, count):
    events = itertools.islice(watch, count)
    return [f"{e.type} {e.object['kind']}/{e.object['metadata']['name']}" for e in events]


def test_a_custom_object_goes_through_every_call(pinnace):
    _, first = pinnace.apply([definition(), widget("a", colour="red")])
    assert first["spec"] == {"colour": "red", "replicas": 1}
    assert pinnace.get("wd", "a") == first
    pinnace.create(widget("b", colour="blue"))
    assert names(pinnace.list("widgets", field_selector={"spec.colour": "blue"})) == ["b"]

    second = pinnace.update(first | {"spec": {"replicas": 2}})
    with pytest.raises(Conflict):
        pinnace.update_status(first | {"status": {"replicas": 1}})
    assert pinnace.update_status(second | {"status": {"replicas": 1}})["status"] == {"replicas": 1}
    pinnace.scale("widgets", "a", 3)
    patched = pinnace.patch("widgets", "a", {"spec": {"colour": "green"}})
    assert patched["spec"] == {"colour": "green", "replicas": 3}

    with pytest.raises(Timeout, match="has no conditions"):
        pinnace.wait_for_condition("widgets", "a", condition="Ready", timeout=0)
    status = {"conditions": [{"type": "Ready", "status": "True", "observedGeneration": 4}]}
    ready = pinnace.patch("widgets", "a", {"status": status}, subresource="status")
    assert pinnace.wait_for_condition("widgets", "a", condition="Ready") == [ready]

    pinnace.delete("widgets", "a")
    assert pinnace.delete_collection("widgets", all=True) == 1
    pinnace.wait_for_deletion("widgets")


def test_refusals_and_warnings_name_their_cause(pinnace):
    with pytest.raises(NotFound, match="CustomResourceDefinition"):
        pinnace.create(widget("a"))
    pinnace.create(definition())
    with pytest.raises(Invalid) as refusal:
        pinnace.create(widget("a", replicas=10))
    [cause] = refusal.value.causes
    assert cause.field == "spec.replicas" and "nine are enough" in cause.message
    with pytest.raises(Invalid, match="spec.color: unknown field"):
        pinnace.create(widget("a", color="red"))

    with pytest.warns(ApiWarning, match=DEPRECATION) as warnings:
        assert pinnace.create(widget("a", "v1beta1"))["apiVersion"] == "example.com/v1beta1"
        pinnace.delete("widgets.v1beta1.example.com", "a")
    assert [warning.filename for warning in warnings] == [__file__] * 2


def test_each_write_of_a_batch_gives_an_object_or_an_error(pinnace):
    _, created, repeated, refused, scaled, patched, deleted = pinnace.batch(
        [
            Write.create(definition()),
            Write.create(widget("a")),
            Write.create(widget("a")),
            Write.scale("widgets", "a", 10),
            Write.scale("widgets", "a", 2),
            Write.patch("widgets", "a", {"status": {"replicas": 2}}, subresource="status"),
            Write.delete("widgets", "a"),
        ]
    )
    assert (created["spec"], scaled["spec"]) == ({"replicas": 1}, {"replicas": 2})
    assert isinstance(repeated, AlreadyExists) and repeated.code == "ALREADY_EXISTS"
    assert isinstance(refused, Invalid) and refused.causes[0].field == "spec.replicas"
    assert patched["status"] == deleted["status"] == {"replicas": 2}
    assert pinnace.batch([]) == []
    with pytest.raises(TypeError, match="Write.create"):
        pinnace.batch([widget("a")])


def test_one_watch_keeps_namesakes_of_several_kinds_apart(pinnace):
    mine = {"mine": "yes"}
    labelled = widget("a") | {"metadata": {"name": "a", "labels": mine}}
    everything = pinnace.watch("*", label_selector=mine, timeout=60)
    pinnace.create(definition())
    two_kinds = pinnace.watch(["configmaps", "widgets"], label_selector=mine, timeout=60)
    pinnace.create(labelled)
    pinnace.create(config_map("a", mine))
    pinnace.delete("widgets", "a")
    for watch in [everything, two_kinds]:
        assert take(watch, 3) == ["ADDED Widget/a", "ADDED ConfigMap/a", "DELETED Widget/a"]
        assert watch.objects == [pinnace.get("cm", "a")]


@pytest.mark.pinnace(durable=True)
def test_a_watch_outlives_a_restart_and_ends_with_its_kind(pinnace):
    pinnace.apply([definition(), widget("a")])
    watch = pinnace.watch("widgets.v1beta1.example.com", timeout=60)
    assert take(watch, 1) == ["ADDED Widget/a"]
    pinnace.run("down")
    pinnace.run("up")
    pinnace.scale("widgets", "a", 2)
    assert take(watch, 1) == ["MODIFIED Widget/a"]
    assert watch.objects[0]["apiVersion"] == "example.com/v1beta1"

    pinnace.delete("crd", "widgets.example.com")
    assert take(watch, 1) == ["DELETED Widget/a"]
    with pytest.raises(NotFound):
        next(watch)
