"""A watch that outlives its streams."""

import collections
import json
import math
import queue
import threading
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import grpc

from pinnace._connection import Connection
from pinnace._errors import Error, Timeout, Unavailable
from pinnace._rpc_errors import to_api_error
from pinnace._values import Object, Objects, WatchEvent
from pinnace.v1 import cluster_pb2 as pb

_Key = tuple[str, str, str, str]  # A namespace, a name, a kind and its API group.


class _Change(NamedTuple):
    """An event, with what the view must remember of it however the caller alters the object."""

    event: WatchEvent
    key: _Key
    uid: str
    text: str


class Watch:
    """An iterator of WatchEvents: the objects that exist, as ADDED, and then every change.

    If the stream breaks, the watch resumes where it was. If the api-server no longer has the
    changes since then, the watch reads the current state and reports how it differs, so the events
    always add up to the true state. Only close() may be called from another thread.
    """

    def __init__(
        self, connection: Connection, selections: list[pb.Selection], timeout: float | None
    ) -> None:
        self._connection = connection
        self._selections = selections
        self._timeout = timeout
        self._closed = False
        self._stream: Any = None
        self._replies: Iterator[pb.WatchResponse] = iter(())
        self._cluster_id = ""
        # The view and the pending changes add up to this revision. None means that the current
        # state must be read.
        self._revision: int | None = None
        self._view: dict[_Key, _Change] = {}
        self._pending: collections.deque[_Change] = collections.deque()

        self._server = connection.serving_server()
        self._deadline = None
        if timeout is not None and timeout != math.inf:
            self._deadline = time.monotonic() + timeout
        # Reading the state now means that the watch sees whatever the caller does next.
        while self._revision is None and not self._has_ended():
            self._receive()

    @property
    def objects(self) -> Objects:
        """The objects that the events so far add up to, by namespace, name and then kind."""
        return [self._view[key].event.object for key in sorted(self._view)]

    def close(self) -> None:
        """Ends the iteration."""
        self._closed = True
        if (stream := self._stream) is not None:
            stream.cancel()

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[WatchEvent]:
        return self

    def __next__(self) -> WatchEvent:
        try:
            while not self._pending and not self._has_ended():
                self._receive()
        except (Error, ValueError):  # gRPC raises ValueError for a call on a closed channel.
            if not self._has_ended():
                raise
        if self._has_ended():
            raise StopIteration
        change = self._pending.popleft()
        if change.event.type == "DELETED":
            self._view.pop(change.key, None)
        else:
            self._view[change.key] = change
        return change.event

    def _has_ended(self) -> bool:
        return self._closed or self._connection.closed

    def _receive(self) -> None:
        """Queues the changes up to the next revision, or prepares for another try."""
        if self._stream is None:
            self._open_stream()
        try:
            self._read_to_next_revision()
        except grpc.RpcError as error:
            self._stream = None
            if not self._has_ended():
                self._recover_from(error)

    def _open_stream(self) -> None:
        request = pb.WatchRequest(selections=self._selections, as_json=True)
        if self._revision is not None:
            request.after_revision = self._revision
            request.cluster_id = self._cluster_id
        self._server = self._connection.server()
        options = self._connection.options(self._seconds_left())
        self._stream = self._server.cluster.Watch(request, **options)
        self._replies = self._stream if self._deadline is None else _read_ahead(self._stream)
        if self._closed:  # Another thread's close() has found no stream to cancel.
            self._stream.cancel()

    def _seconds_left(self) -> float | None:
        if self._deadline is None:
            return None
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            raise self._timed_out()
        return seconds

    def _read_to_next_revision(self) -> None:
        # Changes are held back until a revision covers them, as a resumed stream repeats the rest.
        changes: list[_Change] = []
        for reply in self._replies:
            if reply.HasField("cluster"):
                self._cluster_id = reply.cluster.id
            changes.extend(map(_change_of, reply.events))
            if reply.revision == 0:
                continue
            if self._revision is None:
                changes = _differences(self._view, changes)
            self._pending.extend(changes)
            self._revision = reply.revision
            return
        self._stream = None
        self._connection.fail_over(self._server)

    def _recover_from(self, rpc_error: grpc.RpcError) -> None:
        error = to_api_error(rpc_error)
        if error.code == "OUT_OF_RANGE":
            self._revision = None
        elif isinstance(error, Unavailable):
            self._connection.fail_over(self._server)
        elif isinstance(error, Timeout):
            raise self._timed_out() from None
        else:
            raise error from None

    def _timed_out(self) -> Timeout:
        kinds = ", ".join(selection.kind for selection in self._selections)
        message = f"the watch of {kinds} has used up its {self._timeout} s"
        return Timeout(message, "DEADLINE_EXCEEDED", "Timeout")


def _read_ahead(stream: Iterator[pb.WatchResponse]) -> Iterator[pb.WatchResponse]:
    """Reads the stream on a thread, since gRPC drops the unread replies at its deadline."""
    replies: queue.SimpleQueue[pb.WatchResponse | grpc.RpcError | None] = queue.SimpleQueue()

    def read() -> None:
        try:
            for reply in stream:
                replies.put(reply)
        except grpc.RpcError as error:
            replies.put(error)
        finally:
            replies.put(None)

    def take() -> Iterator[pb.WatchResponse]:
        for reply in iter(replies.get, None):
            if isinstance(reply, grpc.RpcError):
                raise reply
            yield reply

    threading.Thread(target=read, name="pinnace-watch", daemon=True).start()
    return take()


def _change_of(event: pb.WatchEvent) -> _Change:
    text = event.object.json
    item: Object = json.loads(text)
    if event.type == pb.WatchEvent.TYPE_ADDED:
        watch_event = WatchEvent("ADDED", item)
    elif event.type == pb.WatchEvent.TYPE_DELETED:
        watch_event = WatchEvent("DELETED", item)
    else:
        watch_event = WatchEvent("MODIFIED", item)
    metadata = item["metadata"]
    group = item["apiVersion"].rpartition("/")[0]
    key = (metadata.get("namespace", ""), metadata["name"], item["kind"], group)
    return _Change(watch_event, key, metadata["uid"], text)


def _differences(view: dict[_Key, _Change], state: list[_Change]) -> list[_Change]:
    """Returns the changes that turn the view into the state. A namesake is another object."""
    uids = {new.key: new.uid for new in state}
    changes = []
    for old in view.values():
        if uids.get(old.key) != old.uid:
            changes.append(old._replace(event=WatchEvent("DELETED", json.loads(old.text))))
    for new in state:
        known = view.get(new.key)
        if known is None or known.uid != new.uid:
            changes.append(new)
        elif json.loads(known.text) != new.event.object:
            changes.append(new._replace(event=WatchEvent("MODIFIED", new.event.object)))
    return changes
