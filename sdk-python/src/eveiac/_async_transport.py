"""The four shapes of call, for asyncio."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import grpc

from eveiac._fork import forks, refuse_if_inherited
from eveiac._link import Link, no_requests
from eveiac._method import Method, Request, Result
from eveiac._settings import Settings

# pytest prints the arguments of the frames that it shows, and ours hold the token.
__tracebackhide__ = True


class _StatusKeeper:
    """When a write meets a stream that the agent has refused, grpc.aio puts INTERNAL in the real status's place.

    It has no public way around that. With this between a call and its core, the write waits for the real status.
    """

    def __init__(self, core_call: Any) -> None:
        self._core_call = core_call

    def __getattr__(self, name: str) -> Any:
        return getattr(self._core_call, name)

    def set_internal_error(self, _: str) -> None:
        pass


class AsyncTransport(Link):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, grpc.aio)

    def start_anew(self) -> None:
        super().start_anew()
        self._connecting = asyncio.Lock()

    async def close(self) -> None:
        if channel := self._retire():
            await channel.close()

    async def unary(self, method: Method[Request, Result], request: Request, check: bool = False) -> Result:
        timeout, headers = self._deadline_and_headers(method, request)
        call = (await self._ready_stub("unary_unary", method))(request, timeout=timeout, metadata=headers)
        try:
            result: Result = await forks.guard(call)
        except grpc.RpcError as status:
            raise self._failure(status) from None
        if not self._is_version_known:
            self._note_version(await call.initial_metadata())
        return self._finish(request, result, check)

    async def server_stream(self, method: Method[Request, Result], request: Request) -> AsyncGenerator[Result, None]:
        timeout, headers = self._deadline_and_headers(method, request)
        call = (await self._ready_stub("unary_stream", method))(request, timeout=timeout, metadata=headers)
        async with self._watch(call, []):
            process = os.getpid()
            async for result in call:
                yield result
                refuse_if_inherited(process)

    async def client_stream(
        self, method: Method[Request, Result], requests: AsyncIterable[Request], check: bool = False
    ) -> Result:
        async with self._sending("stream_unary", method, requests) as call:
            result: Result = await call
        return self._finish(None, result, check)

    async def bidi_stream(
        self, method: Method[Request, Result], requests: AsyncIterable[Request]
    ) -> AsyncGenerator[Result, None]:
        async with self._sending("stream_stream", method, requests) as call:
            process = os.getpid()
            async for result in call:
                yield result
                refuse_if_inherited(process)

    async def _ready_stub(self, shape: str, method: Method[Request, Result]) -> Any:
        if not self._is_connected():
            forks.refuse_if_unusable()
            async with self._connecting:
                if not self._is_connected() and (retired := self._connect(await asyncio.to_thread(self._find_agent))):
                    await retired.close()
        return self._stub(shape, method)

    @asynccontextmanager
    async def _sending(
        self, shape: str, method: Method[Request, Result], requests: AsyncIterable[Request]
    ) -> AsyncIterator[Any]:
        rest = aiter(requests)
        first = await anext(rest, None)
        if first is None:
            raise no_requests()
        timeout, headers = self._deadline_and_headers(method, first)
        faults: list[Exception] = []

        async def every_request() -> AsyncIterator[Request]:
            yield first
            try:
                async for request in rest:
                    yield request
            except Exception as fault:
                faults.append(fault)
                raise

        call = (await self._ready_stub(shape, method))(every_request(), timeout=timeout, metadata=headers)
        if hasattr(call, "_cython_call"):
            call._cython_call = _StatusKeeper(call._cython_call)
        async with self._watch(call, faults):
            yield call

    @asynccontextmanager
    async def _watch(self, call: Any, faults: list[Exception]) -> AsyncIterator[None]:
        """Cancels the call however the caller leaves. A fault of its own iterator is raised in the status's place."""
        process = os.getpid()
        forks.guard(call)
        try:
            self._note_version(await call.initial_metadata())
            yield
        except grpc.RpcError as status:
            raise (faults[0] if faults else self._failure(status)) from None
        except asyncio.CancelledError:
            if faults:
                raise faults[0] from None
            raise
        finally:
            if os.getpid() == process:
                call.cancel()
