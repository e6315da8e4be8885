"""What the blocking and the asyncio handles share: the requests that they make, and how they judge the results."""

import hashlib
import math
import os
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from eveiac._errors import ConsoleError, LabError, NoAgentError, RequestError, code_of
from eveiac._pack import PackedLab, pack_lab, pack_topology, registered_lab
from eveiac.v1 import types
from eveiac.v1.types import ErrorCode, ExecResult

__tracebackhide__ = True

LabSource = str | os.PathLike[str] | Mapping[str, Any] | PackedLab
Lines = str | Sequence[str]
File = str | os.PathLike[str]
Steps = Sequence[types.ConsoleRunStep | Mapping[str, Any]]
Result = TypeVar("Result")

MAX_OUTPUT_BYTES = 64 << 20
# For a longer time, a command is left running and then collected.
_MAX_EXEC_MS = 60_000
_MAX_SECONDS = 86_400
# How long after a call was cut the agent is tried again, and how often.
_RECONNECT_S = 5
RECONNECT_PAUSE_S = 0.2
_SHORTEST_COLLECT_S = 1


def packed(lab: LabSource, env: Mapping[str, str] | None) -> PackedLab:
    if isinstance(lab, PackedLab):
        return lab
    if isinstance(lab, Mapping):
        return pack_topology(lab, "the given lab", env)
    if isinstance(lab, str) and "://" in lab:
        raise LabError(ErrorCode.INVALID_LAB, "that is a console's URL, and not a lab; give it to `connect`")
    return registered_lab(lab[1:]) if isinstance(lab, str) and lab.startswith("@") else pack_lab(lab, env=env)


def milliseconds(seconds: float | None) -> int | None:
    if seconds is not None and not 0 < seconds <= _MAX_SECONDS:
        message = f"{seconds} is not a time to wait; give seconds, more than 0 and {_MAX_SECONDS} at most"
        raise RequestError(ErrorCode.INVALID_ARGUMENT, message)
    return None if seconds is None else math.ceil(seconds * 1000)


def listed(items: Lines) -> list[str]:
    return [items] if isinstance(items, str) else list(items)


def steps(given: Steps) -> list[types.ConsoleRunStep]:
    return [types.ConsoleRunStep(**step) if isinstance(step, Mapping) else step for step in given]


def change(
    lines: Lines | None, file: File | None, template: bool, allow: Lines, timeout: float | None
) -> dict[str, Any]:
    """The fields that a push and a diff share."""
    if lines is not None and file is None and not isinstance(lines, os.PathLike):
        source = types.ConfigSource(text="\n".join(listed(lines)), template=template)
    elif file is not None and lines is None:
        source = types.ConfigSource(name=str(file), text=_read(file), template=template or Path(file).suffix == ".j2")
    else:
        raise RequestError(ErrorCode.INVALID_ARGUMENT, "give the lines to send, or else their path as `file`")
    return {"sources": [source], "allow": listed(allow), "timeout_ms": milliseconds(timeout)}


def _read(file: File) -> str:
    try:
        return Path(file).read_text(encoding="utf-8")
    except (OSError, UnicodeDecodeError) as error:
        message = f"cannot read {file}: {error}; check the path, and that the file is UTF-8"
        raise RequestError(ErrorCode.INVALID_ARGUMENT, message) from None


def checked(whole: Result, results: Sequence[Any], check: bool = True) -> Result:
    """Raises for the first result that has failed, was rejected or is not whole."""
    for result in results if check else ():
        if not (fault := _fault_of(result)):
            continue
        code, message, recoverable = fault
        # Repeating the call would repeat it for the other nodes, too.
        recoverable = recoverable and (len(results) == 1 or isinstance(result, ExecResult))
        is_named = not hasattr(result, "node") or message.startswith(f"{result.node}: ")
        node = "" if is_named else f"node {result.node!r}: "
        raise ConsoleError(code, node + message, recoverable, whole)
    return whole


def _fault_of(result: Any) -> tuple[ErrorCode, str, bool] | None:
    """The code, the message, and whether it is recoverable."""
    if result.HasField("error"):
        return code_of(result), result.error.message, result.error.recoverable
    if isinstance(result, ExecResult) and result.device_error:
        return ErrorCode.DEVICE_ERROR, f"it rejected the command: {result.device_error}", False
    if isinstance(result, ExecResult) and result.truncated:
        return ErrorCode.LIMIT_EXCEEDED, "the output is not whole; ask for less at once", False
    return None


class NodeAddress:
    """A node, and the session that its handle keeps on it."""

    def __init__(self, lab: PackedLab, node: str) -> None:
        self.lab, self.node, self.session_id = lab.lab, node, ""
        self._process = os.getpid()

    @property
    def one(self) -> dict[str, Any]:
        """The fields of a request for one node."""
        return {"lab": self.lab, "node": self.node, "session_id": self.session_id}

    @property
    def among_many(self) -> dict[str, Any]:
        """The same for a request that may take several. With a session, the agent never reads the name as a glob."""
        return {"lab": self.lab, "nodes": [self.node], "session_ids": [self.session_id]}

    def follow(self, result: Result) -> Result:
        """Takes over a session that the call has opened, or has put in the place of ours."""
        if (session_id := getattr(result, "session_id", "")) and session_id != self.session_id:
            self.session_id, self._process = session_id, os.getpid()
        return result

    def checked(self, result: Result, check: bool = True) -> Result:
        return checked(self.follow(result), [result], check)

    def close_request(self) -> types.CloseConsoleSessionRequest | None:
        """A forked child may use its parent's session, but never ends it."""
        session_id, self.session_id = self.session_id, ""
        is_ours = session_id and self._process == os.getpid()
        return types.CloseConsoleSessionRequest(lab=self.lab, session_id=session_id) if is_ours else None


class Command:
    """One command, which has its id before it is sent. So its result can be collected, and it is never sent twice."""

    def __init__(self, address: NodeAddress, text: str, timeout: float) -> None:
        self._address, self._text, self._timeout_ms = address, text, milliseconds(timeout) or 0
        self._deadline = time.monotonic() + timeout
        self._cut_at: float | None = None
        self._asked_at = 0.0
        self.id = f"own_{uuid.uuid4()}"

    def request(self, *, interrupt: bool = False, **flags: bool) -> types.ExecConsoleRequest:
        # An interrupt would abort the command at the end of the first call, so the agent gets to refuse a longer time.
        timeout_ms = self._timeout_ms if interrupt else min(self._timeout_ms, _MAX_EXEC_MS)
        return self._request(timeout_ms=timeout_ms, max_output_bytes=MAX_OUTPUT_BYTES, interrupt=interrupt, **flags)

    def follow_request(self, wake: bool) -> types.ExecConsoleRequest:
        return self._request(timeout_ms=self._timeout_ms, wake=wake)

    def abort_request(self) -> types.ExecConsoleRequest:
        return types.ExecConsoleRequest(**self._address.one, interrupt=True, interrupt_command_id=self.id)

    def collect_request(self) -> types.CollectConsoleCommandRequest:
        self._asked_at = time.monotonic()
        timeout_ms = milliseconds(time_left(self._deadline))
        node: dict[str, Any] = {"lab": self._address.lab, "node": self._address.node}
        return types.CollectConsoleCommandRequest(
            **node, command_id=self.id, timeout_ms=timeout_ms, max_output_bytes=MAX_OUTPUT_BYTES
        )

    def has_time_left_after(self, result: ExecResult) -> bool:
        """Whether it runs on after its first call, and is to be waited for."""
        self.id = result.command_id or self.id
        is_running = result.error.code == ErrorCode.COMMAND_TIMEOUT and result.sent
        return is_running and self._timeout_ms > _MAX_EXEC_MS

    def may_reconnect(self) -> bool:
        """After a collect that was cut. One that lasted a while had reached the agent, so the time starts anew."""
        now = time.monotonic()
        if self._cut_at is None or now > self._asked_at + _RECONNECT_S:
            self._cut_at = now
        return now < min(self._cut_at, self._deadline) + _RECONNECT_S

    def collected(self, result: ExecResult, cut: NoAgentError | None) -> ExecResult:
        """An agent that does not know the command cannot say whether it has run, which is what the cut says too."""
        if cut and not result.sent and result.error.code in (ErrorCode.COMMAND_NOT_FOUND, ErrorCode.NO_HUB):
            raise cut
        return result

    def _request(self, **fields: Any) -> types.ExecConsoleRequest:
        return types.ExecConsoleRequest(**self._address.one, command=self._text, command_id=self.id, **fields)


class FollowedLines:
    """Makes lines of the pieces of an output."""

    def __init__(self, command: Command) -> None:
        self._command = command
        self._unfinished, self._length, self._digest = "", 0, hashlib.sha256()
        self.result = ExecResult()

    def of_message(self, message: types.FollowConsoleExecResponse) -> list[str]:
        self._command.id = message.command_id or self._command.id
        self.result = message.result
        self._length += len(message.output)
        self._digest.update(message.output.encode())
        *lines, self._unfinished = (self._unfinished + message.output).split("\n")
        return lines + self._last() if message.HasField("result") else lines

    def of_collected(self, result: ExecResult, cut: NoAgentError) -> list[str]:
        """The lines that are still missing, if the collected output starts with those that have been given."""
        if hashlib.sha256(result.output[: self._length].encode()).digest() != self._digest.digest():
            raise cut
        return self.of_message(types.FollowConsoleExecResponse(output=result.output[self._length :], result=result))

    def _last(self) -> list[str]:
        return [self._unfinished] if self._unfinished else []


def selection(lab: PackedLab, groups: Sequence[str], nodes: Lines | None) -> dict[str, Any]:
    """The fields that say which nodes a request is for. An empty list of nodes must not come to mean all of them."""
    if nodes is not None and (groups or not nodes):
        raise RequestError(ErrorCode.INVALID_ARGUMENT, "select by groups, or else by `nodes`, which cannot be empty")
    return {"lab": lab.lab, "groups": groups, "nodes": listed(nodes or ()), "all": not groups and nodes is None}


def listing(which: Mapping[str, Any]) -> types.ListNodesRequest:
    return types.ListNodesRequest(lab=which["lab"], nodes=which["nodes"], groups=which["groups"])


def time_left(deadline: float) -> float:
    """Enough for one try, at least."""
    return max(deadline - time.monotonic(), _SHORTEST_COLLECT_S)
