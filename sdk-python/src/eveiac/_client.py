"""The two clients. Their methods for each RPC are generated."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from eveiac._async_machine import AsyncMachine
from eveiac._async_transport import AsyncTransport
from eveiac._machine import Machine
from eveiac._pack import PackedLab
from eveiac._session import AsyncSession, Session
from eveiac._settings import read_settings
from eveiac._transport import Transport
from eveiac.v1.calls import AsyncCalls, Calls
from eveiac.v1.types import MachineTarget, OpenConsoleSessionRequest, SessionMode

__tracebackhide__ = True


class Client(Calls):
    """A connection to an agent, made on first use. Threads may share it. No call is ever retried.

    Args:
        agent: `unix:PATH`, `http://HOST:PORT` or `https://HOST:PORT`. By default EVE_IAC_AGENT, else the user's own.
        token: A bearer token. By default EVE_IAC_TOKEN.
        ca_file: The PEM certificates to trust for `https://`. By default EVE_IAC_CA_FILE, else the public ones.
        owner: How others see this client. By default the user and the program.
        binary: The eve-iac that starts the user's own agent. By default the one beside Python, else on PATH.
        start_agent: Whether to start the user's own agent when none runs.
    """

    def __init__(
        self,
        agent: str | None = None,
        *,
        token: str | None = None,
        ca_file: str | os.PathLike[str] | None = None,
        owner: str | None = None,
        binary: str | os.PathLike[str] | None = None,
        start_agent: bool = True,
    ) -> None:
        self._transport = Transport(read_settings(agent, token, ca_file, owner, binary, start_agent))

    @property
    def address(self) -> str:
        """Where the agent listens."""
        return self._transport.settings.address

    def session(
        self,
        packed: PackedLab,
        node: str,
        *,
        mode: SessionMode = SessionMode.INTERACT,
        ttl_ms: int | None = None,
        owner: str | None = None,
    ) -> Session:
        """Takes a lease on a console. Use it in a `with` block, or close it."""
        request = OpenConsoleSessionRequest(lab=packed.lab, node=node, mode=mode, ttl_ms=ttl_ms, owner=owner)
        session = Session(packed.lab, self.open_console_session(request), self.close_console_session)
        self._transport.track(session)
        return session

    def machine(self, packed: PackedLab, node: str) -> Machine:
        """A handle on the guest that a node's `guest` names. It makes no call."""
        return Machine(self, MachineTarget(lab=packed.lab, node=node))

    def close(self) -> None:
        """Cancels the calls in flight and disconnects. The agent keeps running."""
        self._transport.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(AsyncCalls):
    """`Client` for asyncio, with the same arguments. Use it on one event loop."""

    def __init__(
        self,
        agent: str | None = None,
        *,
        token: str | None = None,
        ca_file: str | os.PathLike[str] | None = None,
        owner: str | None = None,
        binary: str | os.PathLike[str] | None = None,
        start_agent: bool = True,
    ) -> None:
        self._transport = AsyncTransport(read_settings(agent, token, ca_file, owner, binary, start_agent))

    @property
    def address(self) -> str:
        """Where the agent listens."""
        return self._transport.settings.address

    @asynccontextmanager
    async def session(
        self,
        packed: PackedLab,
        node: str,
        *,
        mode: SessionMode = SessionMode.INTERACT,
        ttl_ms: int | None = None,
        owner: str | None = None,
    ) -> AsyncIterator[AsyncSession]:
        """Holds a lease on a console for the length of an `async with` block."""
        request = OpenConsoleSessionRequest(lab=packed.lab, node=node, mode=mode, ttl_ms=ttl_ms, owner=owner)
        session = AsyncSession(packed.lab, await self.open_console_session(request), self.close_console_session)
        self._transport.track(session)
        try:
            yield session
        finally:
            await session.close()

    def machine(self, packed: PackedLab, node: str) -> AsyncMachine:
        """A handle on the guest that a node's `guest` names. It makes no call."""
        return AsyncMachine(self, MachineTarget(lab=packed.lab, node=node))

    async def close(self) -> None:
        """Cancels the calls in flight and disconnects. The agent keeps running."""
        await self._transport.close()

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
