"""What the blocking and the asyncio transport share: all but the waiting."""

import threading
import warnings
from collections.abc import Callable, Iterable
from typing import Any
from weakref import WeakSet

from eveiac._errand import open_channel
from eveiac._errors import AgentVersionWarning, EveIacError, NoAgentError, RequestError, console_error
from eveiac._fork import forks
from eveiac._local_agent import SocketIdentity
from eveiac._method import Method, Request, Result
from eveiac._pack import lab_key
from eveiac._session import Lease
from eveiac._settings import Headers, Settings
from eveiac._status import status_error
from eveiac._version import __version__
from eveiac.v1.types import ErrorCode

__tracebackhide__ = True

# The agent's own timeout must come first, with time left to connect to a console and to send a large result.
_DEADLINE_GRACE_S = 30


class Link:
    """`channels` is grpc or grpc.aio, whose channels have the same methods but share no type."""

    def __init__(self, settings: Settings, channels: Any) -> None:
        self.settings = settings
        self._leases: WeakSet[Lease] = WeakSet()
        self._channels = channels
        self._is_closed = False
        self._is_version_known = False
        self.start_anew()
        forks.heirs.add(self)

    def start_anew(self) -> None:
        """A forked child leaves its parent's channel alone, and makes its own."""
        self._channel: Any = None
        self._stubs: dict[str, Any] = {}
        self._agent: SocketIdentity | None = None
        self._lock = threading.Lock()

    def track(self, lease: Lease) -> None:
        """Keeps the lease's id current when a call recovers it."""
        with self._lock:
            self._leases.add(lease)

    def _is_connected(self) -> bool:
        local = self.settings.local_agent
        return self._channel is not None and (local is None or local.is_unchanged())

    def _find_agent(self) -> SocketIdentity | None:
        self._refuse_if_closed()
        return self.settings.local_agent.find() if self.settings.local_agent else None

    def _connect(self, agent: SocketIdentity | None) -> Any:
        """Gives a new agent a new channel, and returns the one to close, if any."""
        settings, retired = self.settings, None
        with self._lock:
            self._refuse_if_closed()
            if self._channel is None or agent != self._agent:
                channel = forks.new_channel(lambda: open_channel(self._channels, *settings.channel))
                retired, self._channel, self._stubs = self._channel, channel, {}
                self._agent, self._is_version_known = agent, False
            if settings.local_agent and agent:
                settings.local_agent.approve(agent)
        return retired

    def _retire(self) -> Any:
        with self._lock:
            retired, self._channel, self._stubs, self._is_closed = self._channel, None, {}, True
        return retired

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise RequestError(ErrorCode.INVALID_ARGUMENT, "this client is closed; make a new one")

    def _stub(self, shape: str, method: Method[Request, Result]) -> Any:
        if stub := self._stubs.get(method.path):
            return stub
        with self._lock:
            self._refuse_if_closed()
            make: Callable[..., Any] = getattr(self._channel, shape)
            codec = (method.request_type.SerializeToString, method.result_type.FromString)
            # As in gRPC's own generated stubs, where it saves work on each call.
            stub = make(method.path, *codec, _registered_method=True)
            self._stubs[method.path] = stub
        return stub

    def _deadline_and_headers(self, method: Method[Request, Result], request: Request) -> tuple[float | None, Headers]:
        _check_type(method, request)
        headers = self.settings.headers
        if method.lab:
            lab = method.lab(request)
            headers += (("x-eve-iac-lab", lab_key(lab.directory or lab.name, lab.topology_file)),)
        budget_ms = method.budget_ms(request)
        return (budget_ms / 1000 + _DEADLINE_GRACE_S if budget_ms else None), headers

    def _finish(self, request: Any, result: Result, check: bool) -> Result:
        if getattr(result, "recovered", False):
            with self._lock:
                for lease in self._leases:
                    lease._follow(request, result)
        if check and result.HasField("error"):
            raise console_error(result)
        return result

    def _failure(self, status: Any) -> EveIacError:
        self._note_version([*(status.initial_metadata() or ()), *(status.trailing_metadata() or ())])
        error = status_error(status, self.settings.address)
        if isinstance(error, NoAgentError) and self.settings.local_agent:
            self.settings.local_agent.doubt()
        return error

    def _note_version(self, headers: Iterable[tuple[str, str | bytes]] | None) -> None:
        version = next((str(value) for key, value in headers or () if key == "x-eve-iac-version"), None)
        if version is None or self._is_version_known:
            return
        self._is_version_known = True
        if version != __version__:
            advice = "restart the agent (`eve-iac agent stop`) when its consoles are free"
            message = f"the agent is version {version} and this client is {__version__}; {advice}"
            warnings.warn(message, AgentVersionWarning, stacklevel=4)


def _check_type(method: Method[Request, Result], request: object) -> None:
    if not isinstance(request, method.request_type):
        raise TypeError(f"{method.path} takes {method.request_type.__name__}, not {type(request).__name__}")


def no_requests() -> RequestError:
    return RequestError(ErrorCode.INVALID_ARGUMENT, "the stream of requests is empty; give at least the opening one")
