"""The four shapes of call, blocking."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc

from eveiac._errand import Errands
from eveiac._fork import forks, refuse_if_inherited
from eveiac._link import Link, no_requests
from eveiac._method import Method, Request, Result
from eveiac._settings import Headers, Settings

# pytest prints the arguments of the frames that it shows, and ours hold the token.
__tracebackhide__ = True


class Transport(Link):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, grpc)

    def start_anew(self) -> None:
        super().start_anew()
        self._errands = Errands()

    def close(self) -> None:
        if channel := self._retire():
            with forks:
                channel.close()
        self._errands.cancel()

    def unary(self, method: Method[Request, Result], request: Request, check: bool = False) -> Result:
        timeout, headers = self._deadline_and_headers(method, request)
        if not forks.is_grpc_usable:
            return self._finish(request, self._by_errand(method, request, timeout, headers), check)
        stub = self._ready_stub("unary_unary", method)
        result: Result
        try:
            with forks:
                if self._is_version_known:
                    result = stub(request, timeout, headers)
                else:
                    result, call = stub.with_call(request, timeout, headers)
                    self._note_version(call.initial_metadata())
        except grpc.RpcError as status:
            raise self._failure(status) from None
        return self._finish(request, result, check)

    def server_stream(self, method: Method[Request, Result], request: Request) -> Generator[Result, None, None]:
        timeout, headers = self._deadline_and_headers(method, request)
        stub = self._ready_stub("unary_stream", method)
        with forks, self._watch(stub(request, timeout, headers), []) as call:
            yield from _results(call)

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
            yield from _results(call)

    def _by_errand(
        self, method: Method[Request, Result], request: Request, timeout: float | None, headers: Headers
    ) -> Result:
        self._find_agent()
        order = (self.settings.channel, method.path, request.SerializeToString(), timeout, headers)
        try:
            result, answer_headers = self._errands.call(*order)
        except grpc.RpcError as status:
            raise self._failure(status) from None
        self._note_version(answer_headers)
        return method.result_type.FromString(result)

    def _ready_stub(self, shape: str, method: Method[Request, Result]) -> Any:
        if not self._is_connected():
            forks.refuse_if_unusable()
            if retired := self._connect(self._find_agent()):
                with forks:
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
        with forks, self._watch(getattr(stub, "future", stub)(every_request(), timeout, headers), faults) as call:
            yield call

    @contextmanager
    def _watch(self, call: Any, faults: list[Exception]) -> Iterator[Any]:
        """Cancels the call however the caller leaves. A fault of its own iterator is raised in the status's place."""
        process = os.getpid()
        forks.guard(call)
        try:
            self._note_version(call.initial_metadata())
            yield call
        except grpc.RpcError as status:
            raise (faults[0] if faults else self._failure(status)) from None
        finally:
            if os.getpid() == process:
                call.cancel()
                forks.note_stream_end()


def _results(call: Iterable[Result]) -> Iterator[Result]:
    process = os.getpid()
    for result in call:
        yield result
        refuse_if_inherited(process)
