"""One unary call that a new interpreter makes, for a forked child whose own grpcio is unusable.

The interpreter runs this file as a script, so it imports nothing of the SDK.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import grpc

__tracebackhide__ = True


def open_channel(channels: Any, target: str, options: Any, is_tls: bool, certificates: bytes | None) -> Any:
    """`channels` is grpc or grpc.aio."""
    if is_tls:
        return channels.secure_channel(target, grpc.ssl_channel_credentials(certificates), options)
    return channels.insecure_channel(target, options)


class Errands:
    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()

    def call(self, *order: object) -> tuple[bytes, Any]:
        """Takes the arguments of `_call`. It gives the result and its headers, or raises as grpcio does."""
        try:
            result, code, details, headers, trailers = self._run(order)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            details = f"the interpreter that makes this forked process's call gave no answer: {error}"
            result, code, headers, trailers = b"", grpc.StatusCode.UNAVAILABLE, [], []
        if code != grpc.StatusCode.OK:
            raise grpc.aio.AioRpcError(code, headers, trailers, details, None)
        return result, headers

    def cancel(self) -> None:
        for process in list(self._running):
            process.kill()

    def _run(self, order: object) -> Any:
        process = subprocess.Popen(
            [sys.executable, __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            # Ctrl-C is for the caller to handle.
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        self._running.add(process)
        try:
            pickle.dump(order, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        finally:
            self._running.discard(process)
            with suppress(BrokenPipeError), process:
                process.kill()


def _call(channel: tuple[Any, ...], path: str, request: bytes, timeout: float | None, headers: Any) -> tuple[Any, ...]:
    call: Any
    try:
        result, call = open_channel(grpc, *channel).unary_unary(path).with_call(request, timeout, headers)
    except grpc.RpcError as status:
        result, call = b"", status
    metadata = ([tuple(pair) for pair in pairs or ()] for pairs in (call.initial_metadata(), call.trailing_metadata()))
    return result, call.code(), call.details(), *metadata


def _end_with_the_caller() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main() -> None:
    order = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_the_caller, daemon=True).start()
    pickle.dump(_call(*order), sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    _main()
