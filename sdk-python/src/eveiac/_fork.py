"""What a forked child may do with the grpcio that it has inherited.

grpcio renews itself in the child only if no thread was inside it at the fork. Otherwise the two processes share its
poller, and a call in the child can crash either. The parent's channels and calls are never the child's to touch.
"""

import ctypes
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Generic, Protocol, TypeVar
from weakref import WeakSet

import grpc

from eveiac._errors import RequestError
from eveiac._stacks import StackSize
from eveiac.v1.types import ErrorCode

__tracebackhide__ = True

Value = TypeVar("Value")

# How long a fork waits for other threads' calls to end.
_PATIENCE_S = 0.1
# How long after a stream's end a fork waits for the threads that ran it, which a busy machine may hold up.
_WIND_DOWN_S = 3.0
_GRPC_FOLDER = os.path.dirname(grpc.__file__) + os.sep
_IS_SUPPORTED = os.environ.get("GRPC_ENABLE_FORK_SUPPORT", "").lower() not in ("0", "f", "false", "n", "no")


class Heir(Protocol):
    def start_anew(self) -> None: ...


class PerProcess(Generic[Value]):
    """A value that a child makes again, such as a lock that a thread of its parent may have held."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make
        self._values: dict[int, Value] = {}

    def get(self) -> Value:
        return self._values.setdefault(os.getpid(), self._make())


class Forks:
    """A `with` block of this marks a use of grpcio, which waits for a fork that is under way."""

    def __init__(self) -> None:
        self.is_grpc_usable = True
        self.heirs: WeakSet[Heir] = WeakSet()
        self._grpc_objects: WeakSet[object] = WeakSet()
        self._uses: list[None] = []
        self._forking = threading.RLock()
        self._is_forking = False
        self._has_connected = False
        self._was_busy = False
        self._wound_down_by = 0.0
        self._stack_size = StackSize()

    def __enter__(self) -> None:
        self._uses.append(None)
        if self._is_forking:
            self._uses.pop()
            with self._forking:
                self._uses.append(None)

    def __exit__(self, *_: object) -> None:
        # A child starts with no uses, and may still leave a block that its parent has entered.
        del self._uses[-1:]

    def guard(self, grpc_object: Value) -> Value:
        """Keeps a child from finalising a channel or a call, which would wait for threads that it does not have."""
        self._grpc_objects.add(grpc_object)
        return grpc_object

    def note_stream_end(self) -> None:
        self._wound_down_by = time.monotonic() + _WIND_DOWN_S

    def new_channel(self, make: Callable[[], Value]) -> Value:
        with self, nullcontext() if self._has_connected else _logging_only_errors():
            channel = make()
            self._has_connected = True
            # With GRPC_ENABLE_FORK_SUPPORT=1, a child would wait for ever inside fork() for this channel's calls.
            if unregister := getattr(sys.modules.get("grpc._cython.cygrpc"), "fork_unregister_channel", None):
                unregister(channel)
            return self.guard(channel)

    def refuse_if_unusable(self) -> None:
        if not self.is_grpc_usable:
            cause = "during a call, or after an AsyncClient was used" if _IS_SUPPORTED else "with fork support off"
            advice = 'fork before the first call, or use multiprocessing\'s "spawn" start method'
            message = f"this process was forked {cause}, so gRPC cannot run streams or an AsyncClient in it; {advice}"
            raise RequestError(ErrorCode.UNSUPPORTED, message)

    def before(self) -> None:
        self._forking.acquire()
        self._is_forking = self._was_busy = True
        self._was_busy = not self._calls_end_soon() or _has_asyncio_poller()
        if self._was_busy:
            self._stack_size.enlarge()

    def _calls_end_soon(self) -> bool:
        deadline = time.monotonic() + _PATIENCE_S
        while self._uses or _has_thread_in_grpc():
            if time.monotonic() > (deadline if self._uses else max(deadline, self._wound_down_by)):
                return False
            time.sleep(0.001)
        return True

    def after_in_parent(self) -> None:
        self._stack_size.restore()
        self._is_forking = False
        self._forking.release()

    def after_in_child(self) -> None:
        if self._was_busy or (self._has_connected and not _IS_SUPPORTED):
            self.is_grpc_usable = False
        if inherited := list(self._grpc_objects):
            # Any reference that Python knows of is dropped when the interpreter exits.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))
        self._grpc_objects, self._uses = WeakSet(), []
        # The larger size stays here, as the child's own threads must not take those stacks either.
        self._forking, self._is_forking, self._stack_size = threading.RLock(), False, StackSize()
        for heir in list(self.heirs):
            heir.start_anew()


@contextmanager
def _logging_only_errors() -> Iterator[None]:
    """Otherwise gRPC remarks on stderr at each fork during a call. It reads the variable for its first channel only."""
    is_users_choice = "GRPC_VERBOSITY" in os.environ or "GRPC_TRACE" in os.environ
    if not is_users_choice:
        os.environ["GRPC_VERBOSITY"] = "ERROR"
    try:
        yield
    finally:
        if not is_users_choice:
            os.environ.pop("GRPC_VERBOSITY", None)


def _has_thread_in_grpc() -> bool:
    """It finds the threads that grpcio runs for streams, and also the calls of other libraries."""
    frames = (frame for top in sys._current_frames().values() for frame, _ in traceback.walk_stack(top))
    return any(frame.f_code.co_filename.startswith(_GRPC_FOLDER) for frame in frames)


def _has_asyncio_poller() -> bool:
    """grpc.aio runs this thread until its last channel and call are collected, and cannot start it again in a child."""
    return any(thread.name.endswith("(_poll_wrapper)") for thread in threading.enumerate())


def refuse_if_inherited(process: int) -> None:
    if os.getpid() != process:
        message = "this stream belongs to the process that this one was forked from; make the call again here"
        raise RequestError(ErrorCode.INVALID_ARGUMENT, message)


forks = Forks()
if sys.platform != "win32":
    os.register_at_fork(before=forks.before, after_in_parent=forks.after_in_parent, after_in_child=forks.after_in_child)
