"""A lease on a console that closes itself."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from eveiac._errors import NoAgentError
from eveiac.v1.types import CloseConsoleSessionRequest, Lab, OpenConsoleSessionResponse


class Lease:
    def __init__(self, lab: Lab, opened: OpenConsoleSessionResponse) -> None:
        self._lab = lab
        self._is_open = True
        self._process = os.getpid()
        self.node = opened.node
        self.session_id = opened.session_id
        """The current id. It changes when a call on the same client finds the lease ended and recovers it."""

    @property
    def payload(self) -> dict[str, Any]:
        """The fields that put a request in this session: `ExecConsoleRequest(**session.payload, command=...)`."""
        return {"lab": self._lab, "node": self.node, "session_id": self.session_id}

    def _follow(self, request: Any, result: Any) -> None:
        if getattr(request, "session_id", None) == self.session_id:
            self.session_id, self._is_open, self._process = result.session_id, True, os.getpid()

    def _is_ours_to_close(self) -> bool:
        """A forked child may use its parent's lease, but never ends it."""
        return self._is_open and self._process == os.getpid()

    def _close_request(self) -> CloseConsoleSessionRequest:
        return CloseConsoleSessionRequest(lab=self._lab, session_id=self.session_id)


class Session(Lease):
    """A lease on a console, from `Client.session`. Leaving its `with` block closes it."""

    def __init__(
        self, lab: Lab, opened: OpenConsoleSessionResponse, close: Callable[[CloseConsoleSessionRequest], object]
    ) -> None:
        super().__init__(lab, opened)
        self._close = close

    def close(self) -> None:
        """Ends the lease. It is safe to call again, and when the agent has gone."""
        if self._is_ours_to_close():
            with suppress(NoAgentError):
                self._close(self._close_request())
            self._is_open = False

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncSession(Lease):
    """A lease on a console, from `AsyncClient.session`. Leaving its `async with` block closes it."""

    def __init__(
        self,
        lab: Lab,
        opened: OpenConsoleSessionResponse,
        close: Callable[[CloseConsoleSessionRequest], Awaitable[object]],
    ) -> None:
        super().__init__(lab, opened)
        self._close = close

    async def close(self) -> None:
        """Ends the lease. It is safe to call again, and when the agent has gone."""
        if self._is_ours_to_close():
            with suppress(NoAgentError):
                await self._close(self._close_request())
            self._is_open = False
