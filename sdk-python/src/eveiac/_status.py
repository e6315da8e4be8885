"""A gRPC status as one of the SDK's exceptions."""

import re
from collections.abc import Iterable
from typing import Any

from google.protobuf.message import DecodeError
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status
from grpc import StatusCode

from eveiac._errors import EveIacError, code_named, error_for
from eveiac.v1.types import ErrorCode

_MAY_HAVE_ACTED = "a call that was cut off may have taken effect"
_GONE = (ErrorCode.NO_AGENT, f"check EVE_IAC_AGENT and `eve-iac agent status`; {_MAY_HAVE_ACTED}")
# How gRPC says that a ping, or the greeting of a new connection, was not answered.
_SILENCE = re.compile(r"(ping|keepalive)[ _](watchdog )?timeout|timed out before receiving SETTINGS", re.IGNORECASE)
_TOO_LARGE = (ErrorCode.LIMIT_EXCEEDED, "send a smaller request")
# For statuses that come from gRPC itself or from a proxy.
_MEANINGS = {
    StatusCode.UNAVAILABLE: _GONE,
    StatusCode.UNKNOWN: _GONE,
    StatusCode.CANCELLED: _GONE,
    StatusCode.DEADLINE_EXCEEDED: _GONE,
    StatusCode.OUT_OF_RANGE: _TOO_LARGE,
    StatusCode.RESOURCE_EXHAUSTED: _TOO_LARGE,
    StatusCode.UNIMPLEMENTED: (ErrorCode.UNSUPPORTED, "the agent may be older than this client; restart it"),
    StatusCode.UNAUTHENTICATED: (ErrorCode.UNAUTHENTICATED, "check EVE_IAC_TOKEN"),
    StatusCode.PERMISSION_DENIED: (ErrorCode.PERMISSION_DENIED, "check what EVE_IAC_TOKEN allows"),
}


def status_error(status: Any, address: str) -> EveIacError:
    """`status` is a failed call of either of grpcio's flavours, which share methods but no type."""
    if info := _error_info(status.trailing_metadata() or ()):
        return error_for(code_named(info.reason), status.details(), info.metadata.get("recoverable") == "true")
    if status.code() == StatusCode.UNAVAILABLE and _SILENCE.search(status.details() or ""):
        advice = "check that its process is not suspended and that its host can be reached"
        message = f"the agent at {address} has stopped answering; {advice}; {_MAY_HAVE_ACTED}"
        return error_for(ErrorCode.NO_AGENT, message)
    code, advice = _MEANINGS.get(status.code(), (ErrorCode.INTERNAL, "see the agent's log"))
    message = f"the call to the agent at {address} failed ({status.details()}); {advice}"
    return error_for(code, message, code == ErrorCode.LIMIT_EXCEEDED)


def _error_info(trailers: Iterable[tuple[str, bytes]]) -> ErrorInfo | None:
    encoded = next((value for key, value in trailers if key == "grpc-status-details-bin"), b"")
    info = ErrorInfo()
    try:
        is_ours = any(detail.Unpack(info) and info.domain == "eveiac" for detail in Status.FromString(encoded).details)
    except DecodeError:
        return None
    return info if is_ours else None
