"""Turns gRPC's errors into this package's exceptions."""

from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from pinnace import _errors
from pinnace._status_pb2 import BadRequest, ErrorInfo, Status
from pinnace.v1 import cluster_pb2 as pb

Detail = TypeVar("Detail", bound=Message)

_CLASS_OF_CODE: dict[str, type[_errors.ApiError]] = {
    "NOT_FOUND": _errors.NotFound,
    "ALREADY_EXISTS": _errors.AlreadyExists,
    "ABORTED": _errors.Conflict,
    "INVALID_ARGUMENT": _errors.Invalid,
    "PERMISSION_DENIED": _errors.Forbidden,
    "UNAVAILABLE": _errors.Unavailable,
    "DEADLINE_EXCEEDED": _errors.Timeout,
}

_NAME_OF_CODE = {code.value[0]: code.name for code in grpc.StatusCode}

# Besides UNAVAILABLE, gRPC itself gives these codes when a connection breaks during a call.
_BROKEN_CONNECTION_CODES = {"CANCELLED", "INTERNAL", "UNKNOWN"}


def to_api_error(error: grpc.RpcError) -> _errors.ApiError:
    code = error.code().name
    reason = _detail(error, ErrorInfo).reason
    causes = [
        _errors.FieldCause(_text(violation.field), violation.reason, _text(violation.description))
        for violation in _detail(error, BadRequest).field_violations
    ]
    return _class_of(code, reason)(error.details() or code, code, reason, causes)


def to_write_error(error: pb.Error) -> _errors.ApiError:
    """Returns the exception for one write of a batch."""
    code = _NAME_OF_CODE.get(error.code, "UNKNOWN")
    causes = [_errors.FieldCause(c.field, c.reason, c.description) for c in error.causes]
    return _class_of(code, error.reason)(error.message, code, error.reason, causes)


def is_injected_fault(error: grpc.RpcError) -> bool:
    """Whether an api-server that works has failed the call on purpose."""
    metadata = _detail(error, ErrorInfo).metadata
    return any(entry.key == "kind" and entry.value == b"faults" for entry in metadata)


def _class_of(code: str, reason: str) -> type[_errors.ApiError]:
    if reason == "Unreachable":
        return _errors.Unreachable
    if not reason and code in _BROKEN_CONNECTION_CODES:
        return _errors.Unavailable
    return _CLASS_OF_CODE.get(code, _errors.ApiError)


def _detail(error: grpc.RpcError, message_type: type[Detail]) -> Detail:
    """Returns the error's detail of that type, or an empty one."""
    trailers: Any = error.trailing_metadata() or ()
    status = Status.FromString(dict(trailers).get("grpc-status-details-bin", b""))
    for detail in status.details:
        if detail.type_url == f"type.googleapis.com/google.rpc.{message_type.__name__}":
            return message_type.FromString(detail.value)
    return message_type()


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
