"""The four shapes of call, blocking."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc

from eveiac._direct import Direct, Failure
from eveiac._link import Link, no_requests
from eveiac._method import Method, Request, Result
from eveiac._settings import Settings

# pytest prints the arguments of the frames that it shows, and ours hold the token.
__tracebackhide__ = True


class Transport(Link):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, grpc)
        self._direct = Direct(settings.local_agent.socket) if settings.local_agent else None

    def close(self) -> None:
        if channel := self._retire():
            channel.close()
        if self._direct:
            self._direct.close()

    def unary(self, method: Method[Request, Result], request: Request, check: bool = False) -> Result:
        timeout, headers = self._deadline_and_headers(method, request)
        stub = self._ready_stub("unary_unary", method)
        result: Result
        try:
            if self._direct and (
                answer := self._direct.call(method.path, request.SerializeToString(), timeout, headers)
            ):
                result = method.result_type.FromString(answer[0])  # type: ignore[arg-type]
                if not self._is_version_known:
                    self._note_version(answer[1].items())
            elif self._is_version_known:
                result = stub(request, timeout, headers)
            else:
                result, call = stub.with_call(request, timeout, headers)
                self._note_version(call.initial_metadata())
        except (grpc.RpcError, Failure) as status:
            raise self._failure(status) from None
        return self._finish(request, result, check)

    def server_stream(self, method: Method[Request, Result], request: Request) -> Generator[Result, None, None]:
        timeout, headers = self._deadline_and_headers(method, request)
        call = self._ready_stub("unary_stream", method)(request, timeout, headers)
        with self._watch(call, []):
            yield from call

    def client_stream(
        self, method: Method[Request, Result], requests: Iterable[Request], check: bool = False
    ) -> Result:
        with self._sending("stream_unary", method, requests) as call:
            result: Result = call.result()
        return self._finish(None, result, check)

    def bidi_stream(
        self, method: Method[Request, Result], requests: Iterable[Request]
    ) -> Generator[Result, None, None]:
        with self._sending("stream_stream", method, requests) as call:
            yield from call

    def _ready_stub(self, shape: str, method: Method[Request, Result]) -> Any:
        if not self._is_connected() and (retired := self._connect(self._find_agent())):
            retired.close()
        return self._stub(shape, method)

    @contextmanager
    def _sending(self, shape: str, method: Method[Request, Result], requests: Iterable[Request]) -> Iterator[Any]:
        rest = iter(requests)
        first = next(rest, None)
        if first is None:
            raise no_requests()
        timeout, headers = self._deadline_and_headers(method, first)
        faults: list[Exception] = []

        def every_request() -> Iterator[Request]:
            yield first
            try:
                yield from rest
            except Exception as fault:
                faults.append(fault)
                raise

        stub = self._ready_stub(shape, method)
        call = getattr(stub, "future", stub)(every_request(), timeout, headers)
        with self._watch(call, faults):
            yield call

    @contextmanager
    def _watch(self, call: Any, faults: list[Exception]) -> Iterator[None]:
        """Cancels the call however the caller leaves. A fault of its own iterator is raised in the status's place."""
        try:
            self._note_version(call.initial_metadata())
            yield
        except grpc.RpcError as status:
            raise (faults[0] if faults else self._failure(status)) from None
        finally:
            call.cancel()
