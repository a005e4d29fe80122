"""The client of one cluster."""

import builtins
import math
import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import grpc

from pinnace import _messages
from pinnace._command import Word, duration_text, run_command
from pinnace._connection import CALL_SECONDS, Connection, Server
from pinnace._errors import ApiError
from pinnace._manifest import Manifest, manifest_text
from pinnace._messages import Selector, selector_text, to_object, warn_of, write_options
from pinnace._rpc_errors import to_write_error
from pinnace._values import (
    Explanation,
    Fault,
    FaultType,
    Object,
    Objects,
    PatchType,
    Propagation,
    Subresource,
)
from pinnace._watch import Watch
from pinnace._writes import Write, batch_request
from pinnace.v1 import cluster_pb2 as pb
from pinnace.v1 import faults_pb2


class Cluster:
    """A running cluster. Get one from start(), connect() or the pytest fixture `pinnace`.

    Objects are dicts in Kubernetes' own form. A `kind` is spelled as for kubectl: "Deployment",
    "deployments" or "deploy". A custom kind may name its version: "widgets.v1beta1.example.com".
    A `namespace` is ignored for a kind that has none. Threads may share a Cluster.
    """

    def __init__(self, folder: Path, on_close: Callable[[], None] | None = None) -> None:
        self._folder = folder
        self._on_close = on_close
        self._connection = Connection(folder)
        self._options = self._connection.options()

    @property
    def folder(self) -> Path:
        """The cluster's folder, for `pinnace --dir`."""
        return self._folder

    @property
    def kubeconfig(self) -> Path:
        """The file for kubectl and for Kubernetes' client libraries."""
        return self._folder / "kubeconfig"

    @property
    def channel(self) -> grpc.Channel:
        """An administrator's channel, for the stubs in pinnace.v1. It does not fail over."""
        return self._connection.public_channel()

    def close(self) -> None:
        """Closes the connection and its watches, and deletes a cluster that start() made."""
        if self._connection.closed:
            return
        try:
            self._connection.close()
        finally:
            if self._on_close is not None:
                self._on_close()

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<pinnace.Cluster in {self._folder}>"

    def run(self, *words: Word) -> str:
        """Runs a `pinnace` command on this cluster, and returns what it printed."""
        return run_command(self._folder, words)

    # Reading

    def get(self, kind: str, name: str, *, namespace: str = "default") -> Object:
        """Returns one object, or raises NotFound."""
        request = pb.GetRequest(kind=kind, namespace=namespace, name=name, as_json=True)
        reply = self._connection.retrying(lambda s: s.cluster.Get(request, **self._options))
        return to_object(reply.object)

    def list(
        self,
        kind: str,
        *,
        label_selector: Selector = "",
        field_selector: Selector = "",
        namespace: str = "default",
        all_namespaces: bool = False,
    ) -> Objects:
        """Returns all the selected objects as they were at one moment, by namespace and name."""
        request = pb.ListRequest(
            kind=kind,
            namespace="" if all_namespaces else namespace or "default",
            label_selector=selector_text(label_selector),
            field_selector=selector_text(field_selector),
            as_json=True,
        )

        # Only the api-server that began a list can continue it, so a retry starts again.
        def read_pages(server: Server) -> Objects:
            objects: Objects = []
            request.continue_token = ""
            while True:
                page = server.cluster.List(request, **self._options)
                objects.extend(map(to_object, page.objects))
                if not page.continue_token:
                    return objects
                request.continue_token = page.continue_token

        return self._connection.retrying(read_pages)

    def watch(
        self,
        kind: str | Sequence[str],
        *,
        label_selector: Selector = "",
        field_selector: Selector = "",
        namespace: str = "default",
        all_namespaces: bool = False,
        timeout: float | None = None,
    ) -> Watch:
        """Starts to watch the selected objects. After `timeout` seconds it raises Timeout.

        `kind` may be several kinds, whose changes then come in the order in which they happened.
        The kind "*" stands for all that are not named, even those that are defined later.
        """
        selections = [
            pb.Selection(
                kind=each,
                namespace="" if all_namespaces else namespace or "default",
                label_selector=selector_text(label_selector),
                field_selector=selector_text(field_selector),
            )
            for each in ([kind] if isinstance(kind, str) else kind)
        ]
        return Watch(self._connection, selections, timeout)

    def events(
        self,
        about: Object | None = None,
        *,
        namespace: str = "default",
        all_namespaces: bool = False,
    ) -> Objects:
        """Returns the Events of a namespace, or those about one object, the latest last."""
        selector = {}
        if about is not None:
            metadata = about["metadata"]
            selector["involvedObject.kind"] = about["kind"]
            selector["involvedObject.name"] = metadata["name"]
            namespace = metadata.get("namespace", namespace)
        events = self.list(
            "events", field_selector=selector, namespace=namespace, all_namespaces=all_namespaces
        )
        # An Event's times are whole seconds, so the order of the writes is more exact.
        return sorted(events, key=lambda event: int(event["metadata"]["resourceVersion"]))

    def explain(self, kind: str, name: str, *, namespace: str = "default") -> Explanation:
        """Says why a workload or a pod is not at its desired state."""
        request = pb.ExplainWorkloadRequest(kind=kind, namespace=namespace, name=name)
        reply = self._connection.retrying(
            lambda s: s.cluster.ExplainWorkload(request, **self._options)
        )
        return _messages.to_explanation(reply)

    # Writing

    def apply(
        self,
        manifest: Manifest,
        *,
        namespace: str = "",
        field_manager: str = "",
        force: bool = True,
        dry_run: bool = False,
    ) -> Objects:
        """Creates or updates objects by server-side apply, and returns them as stored.

        The manifest is a dict, a list of dicts, YAML or JSON text, or the Path of a file. Without
        `force`, changing a field that another kind of call, or another `field_manager`, has set
        raises Conflict.
        """
        request = pb.ApplyRequest(
            manifest=manifest_text(manifest),
            namespace=namespace,
            force=force,
            options=write_options(dry_run),
        )
        request.options.field_manager = field_manager
        try:
            reply = self._connection.once(lambda s: s.cluster.Apply(request, **self._options))
        except ApiError as error:
            if isinstance(manifest, os.PathLike):
                error.args = (f"{os.fspath(manifest)}: {error}",)
            raise
        warn_of(*reply.results)
        return [to_object(result.object) for result in reply.results]

    def create(self, item: Object, *, namespace: str = "", dry_run: bool = False) -> Object:
        """Adds an object, and returns it as stored. `namespace` is for one that names none."""
        request = Write.create(item, namespace=namespace, dry_run=dry_run).message.create
        reply = self._connection.once(lambda s: s.cluster.Create(request, **self._options))
        warn_of(reply.result)
        return to_object(reply.result.object)

    def update(self, item: Object, *, dry_run: bool = False) -> Object:
        """Replaces all but an object's status. A stale resourceVersion raises Conflict."""
        request = Write.update(item, dry_run=dry_run).message.update
        reply = self._connection.once(lambda s: s.cluster.Update(request, **self._options))
        warn_of(reply.result)
        return to_object(reply.result.object)

    def update_status(self, item: Object, *, dry_run: bool = False) -> Object:
        """Replaces an object's status. A stale resourceVersion raises Conflict."""
        request = Write.update_status(item, dry_run=dry_run).message.update
        reply = self._connection.once(lambda s: s.cluster.Update(request, **self._options))
        warn_of(reply.result)
        return to_object(reply.result.object)

    def patch(
        self,
        kind: str,
        name: str,
        patch: Object | Objects,
        *,
        type: PatchType | None = None,
        subresource: Subresource | None = None,
        namespace: str = "default",
        resource_version: str = "",
        dry_run: bool = False,
    ) -> Object:
        """Changes part of an object, as `kubectl patch` does, and returns the object.

        The default `type` is "strategic", or "merge" for a custom kind, which has no such patch.
        """
        write = Write.patch(
            kind,
            name,
            patch,
            type=type,
            subresource=subresource,
            namespace=namespace,
            resource_version=resource_version,
            dry_run=dry_run,
        )
        request = write.message.patch
        reply = self._connection.once(lambda s: s.cluster.Patch(request, **self._options))
        warn_of(reply.result)
        return to_object(reply.result.object)

    def scale(self, kind: str, name: str, replicas: int, *, namespace: str = "default") -> None:
        """Sets how many replicas a workload, or a custom object with a scale, keeps."""
        request = Write.scale(kind, name, replicas, namespace=namespace).message.scale
        reply = self._connection.once(lambda s: s.cluster.Scale(request, **self._options))
        warn_of(reply.result)

    def delete(
        self,
        kind: str,
        name: str,
        *,
        namespace: str = "default",
        grace_period: int | None = None,
        propagation: Propagation | None = None,
        resource_version: str = "",
    ) -> None:
        """Deletes an object, or begins to. `grace_period` is in seconds."""
        write = Write.delete(
            kind,
            name,
            namespace=namespace,
            grace_period=grace_period,
            propagation=propagation,
            resource_version=resource_version,
        )
        request = write.message.delete
        reply = self._connection.once(lambda s: s.cluster.Delete(request, **self._options))
        warn_of(reply.result)

    def delete_collection(
        self,
        kind: str,
        *,
        label_selector: Selector = "",
        field_selector: Selector = "",
        all: bool = False,
        namespace: str = "default",
        all_namespaces: bool = False,
        grace_period: int | None = None,
        propagation: Propagation | None = None,
    ) -> int:
        """Deletes the selected objects, and returns how many. It needs a selector or `all`."""
        request = pb.DeleteCollectionRequest(
            kind=kind,
            namespace="" if all_namespaces else namespace,
            all_namespaces=all_namespaces,
            label_selector=selector_text(label_selector),
            field_selector=selector_text(field_selector),
            all=all,
            grace_seconds=grace_period,
            propagation=_messages.choose("propagation", propagation, _messages.PROPAGATIONS),
        )
        reply = self._connection.once(
            lambda s: s.cluster.DeleteCollection(request, **self._options)
        )
        return reply.count

    def batch(self, writes: Iterable[Write]) -> builtins.list[Object | ApiError]:
        """Makes up to 1,000 writes in order, in one call. Each succeeds or fails alone.

        Returns, for each write, its object or the error that the write alone would have raised.
        """
        request = batch_request(list(writes))
        reply = self._connection.once(lambda s: s.cluster.Batch(request, **self._options))
        warn_of(*reply.results)
        return [
            to_write_error(result.error) if result.HasField("error") else to_object(result.object)
            for result in reply.results
        ]

    # Waiting. Each wait is for the named object, or else for all the selected objects. It raises
    # Timeout or Unreachable, whose message says what is in the way.

    def wait_for_condition(
        self,
        kind: str,
        name: str = "",
        *,
        condition: str,
        label_selector: Selector = "",
        field_selector: Selector = "",
        namespace: str = "default",
        all_namespaces: bool = False,
        timeout: float = 30,
    ) -> Objects:
        """Waits for a condition such as "Ready" or "Ready=False", and returns the objects."""
        request = pb.WaitRequest(kind=kind, name=name, condition=condition)
        _messages.select(request, label_selector, field_selector, namespace, all_namespaces)
        return self._wait(request, timeout)

    def wait_for_rollout(
        self,
        kind: str,
        name: str = "",
        *,
        label_selector: Selector = "",
        field_selector: Selector = "",
        namespace: str = "default",
        all_namespaces: bool = False,
        timeout: float = 30,
    ) -> Objects:
        """Waits until workloads have all their pods up to date and available, and returns them."""
        request = pb.WaitRequest(kind=kind, name=name, rollout=True)
        _messages.select(request, label_selector, field_selector, namespace, all_namespaces)
        return self._wait(request, timeout)

    def wait_for_deletion(
        self,
        kind: str,
        name: str = "",
        *,
        label_selector: Selector = "",
        field_selector: Selector = "",
        namespace: str = "default",
        all_namespaces: bool = False,
        timeout: float = 30,
    ) -> None:
        """Waits until no such object is left."""
        request = pb.WaitRequest(kind=kind, name=name, deletion=True)
        _messages.select(request, label_selector, field_selector, namespace, all_namespaces)
        self._wait(request, timeout)

    def _wait(self, request: pb.WaitRequest, timeout: float) -> Objects:
        if timeout is None or not math.isfinite(timeout):
            raise ValueError(f"timeout must be a number of seconds, not {timeout}")
        request.as_json = True
        request.timeout.FromMilliseconds(round(timeout * 1000))
        deadline = time.monotonic() + timeout

        def wait(server: Server) -> pb.WaitResponse:
            try:
                options = self._connection.options(timeout + CALL_SECONDS)
                return server.cluster.Wait(request, **options)
            finally:
                # A retry gets only the time that is left.
                seconds_left = max(deadline - time.monotonic(), 0)
                request.timeout.FromMilliseconds(round(seconds_left * 1000))

        reply = self._connection.retrying(wait)
        if request.deletion or reply.count == len(reply.objects):
            return [to_object(message) for message in reply.objects]
        # The reply had room for only some of the objects.
        return self.list(
            request.kind,
            label_selector=request.label_selector,
            field_selector=request.field_selector,
            namespace=request.namespace,
            all_namespaces=request.all_namespaces,
        )

    # Nodes

    def add_node(
        self,
        name: str = "",
        *,
        cpu: str | float | None = None,
        memory: str | None = None,
        pods: int | None = None,
        labels: Mapping[str, str] | None = None,
        taints: Sequence[str] = (),
    ) -> str:
        """Adds a simulated node, and returns its name when it is Ready.

        A taint is written as for kubectl, such as "gpu=true:NoSchedule".
        """
        if isinstance(taints, str):
            raise TypeError(f"taints must be a list, such as [{taints!r}]")
        capacity = {"cpu": cpu, "memory": memory, "pods": pods}
        flags = [f"--{key}={amount}" for key, amount in capacity.items() if amount is not None]
        flags += [f"--label={pair}" for pair in _messages.pairs(labels or {})]
        flags += [f"--taint={taint}" for taint in taints]
        names = ["--", name] if name else []
        output = self.run("node", "add", *flags, *names)  # It prints "node/NAME added".
        return output.split()[0].removeprefix("node/")

    def remove_node(self, name: str) -> None:
        """Stops a simulated node, and deletes it with its pods."""
        self.run("node", "remove", "--", name)

    def stop_node(self, name: str) -> None:
        """Crashes a node. The cluster notices only that its heartbeats stop."""
        self.run("node", "stop", "--", name)

    def start_node(self, name: str) -> None:
        """Starts a stopped node again, as after a reboot."""
        self.run("node", "start", "--", name)

    # Faults

    def inject_fault(self, target: str, type: FaultType, *, delay: float | str = "") -> None:
        """Gives a target such as "node/node-1", "zone/zone-a" or "scheduler" a fault."""
        fault = faults_pb2.Fault(
            target=target,
            type=_messages.choose("type", type, _messages.FAULT_TYPES),
            delay=duration_text(delay),
        )
        request = faults_pb2.InjectRequest(fault=fault)
        self._connection.retrying(lambda s: s.faults.Inject(request, **self._options))

    def heal_fault(self, target: str = "all") -> None:
        """Ends the target's fault, if it has one."""
        request = faults_pb2.HealRequest(target=target)
        self._connection.retrying(lambda s: s.faults.Heal(request, **self._options))

    def list_faults(self) -> builtins.list[Fault]:
        """Returns the faults that are in force, by target."""
        request = faults_pb2.ListFaultsRequest()
        reply = self._connection.retrying(lambda s: s.faults.List(request, **self._options))
        return [_messages.to_fault(message) for message in reply.faults]

    def crash_container(self, pod: str, container: str = "", *, namespace: str = "default") -> None:
        """Kills a pod's running container, by default its first."""
        request = faults_pb2.CrashContainerRequest(
            namespace=namespace, pod=pod, container=container
        )
        self._connection.once(lambda s: s.faults.CrashContainer(request, **self._options))
