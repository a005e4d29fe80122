"""The writes that a batch holds."""

from pinnace import _messages
from pinnace._manifest import to_json
from pinnace._messages import write_options
from pinnace._values import Object, Objects, PatchType, Propagation, Subresource
from pinnace.v1 import cluster_pb2 as pb


class Write:
    """One write, for Cluster.batch(). Each maker takes what the Cluster method of its name does.

    cluster.batch([Write.create(widget), Write.delete("widgets", "old")])
    """

    def __init__(self, message: pb.Write) -> None:
        self.message = message

    @classmethod
    def create(cls, item: Object, *, namespace: str = "", dry_run: bool = False) -> "Write":
        request = pb.CreateRequest(
            object=_messages.to_message(item), namespace=namespace, options=write_options(dry_run)
        )
        return cls(pb.Write(create=request))

    @classmethod
    def update(cls, item: Object, *, dry_run: bool = False) -> "Write":
        request = pb.UpdateRequest(
            object=_messages.to_message(item), options=write_options(dry_run)
        )
        return cls(pb.Write(update=request))

    @classmethod
    def update_status(cls, item: Object, *, dry_run: bool = False) -> "Write":
        write = cls.update(item, dry_run=dry_run)
        write.message.update.subresource = pb.SUBRESOURCE_STATUS
        return write

    @classmethod
    def patch(
        cls,
        kind: str,
        name: str,
        patch: Object | Objects,
        *,
        type: PatchType | None = None,
        subresource: Subresource | None = None,
        namespace: str = "default",
        resource_version: str = "",
        dry_run: bool = False,
    ) -> "Write":
        request = pb.PatchRequest(
            kind=kind,
            namespace=namespace,
            name=name,
            patch=to_json(patch),
            type=_messages.choose("type", type, _messages.PATCH_TYPES),
            subresource=_messages.choose("subresource", subresource, _messages.SUBRESOURCES),
            options=write_options(dry_run, resource_version),
        )
        return cls(pb.Write(patch=request))

    @classmethod
    def scale(cls, kind: str, name: str, replicas: int, *, namespace: str = "default") -> "Write":
        request = pb.ScaleRequest(kind=kind, namespace=namespace, name=name, replicas=replicas)
        return cls(pb.Write(scale=request))

    @classmethod
    def delete(
        cls,
        kind: str,
        name: str,
        *,
        namespace: str = "default",
        grace_period: int | None = None,
        propagation: Propagation | None = None,
        resource_version: str = "",
    ) -> "Write":
        request = pb.DeleteRequest(
            kind=kind,
            namespace=namespace,
            name=name,
            grace_seconds=grace_period,
            propagation=_messages.choose("propagation", propagation, _messages.PROPAGATIONS),
            options=pb.WriteOptions(if_resource_version=resource_version),
        )
        return cls(pb.Write(delete=request))


def batch_request(writes: list[Write]) -> pb.BatchRequest:
    """Returns a request whose every result has its object, as JSON."""
    request = pb.BatchRequest(return_objects=True)
    for write in writes:
        if not isinstance(write, Write):
            raise TypeError(f"a batch holds writes such as Write.create(item), not {write!r}")
        request.writes.append(write.message)
        message = request.writes[-1]
        getattr(message, str(message.WhichOneof("action"))).options.as_json = True
    return request
