"""Keeps a forked child from overwriting the stacks of its parent's threads.

A thread that waits inside gRPC leaves a record on its own stack. In a child, gRPC starts new threads inside fork(), and
they follow that record to end the parent's calls. glibc hands them the stacks of the threads that did not survive, so
the record is overwritten and the child crashes. glibc reuses only a stack that is large enough, so we ask for more.
"""

import ctypes
import itertools
import mmap

# Room for a pthread_attr_t, which has at most 64 bytes.
_Attributes = ctypes.c_uint64 * 16
# A stack from an earlier fork can pass to a thread that waits, so each fork asks for more than the last, up to a limit.
_MOST_EXTRA_PAGES = 256


class StackSize:
    """The size of the stack that a new thread gets by default."""

    def __init__(self) -> None:
        self._extra_pages = itertools.cycle(range(1, _MOST_EXTRA_PAGES + 1))
        self._extra_bytes = 0

    def enlarge(self) -> None:
        self._extra_bytes = next(self._extra_pages) * mmap.PAGESIZE
        _add_to_default(self._extra_bytes)

    def restore(self) -> None:
        if self._extra_bytes:
            _add_to_default(-self._extra_bytes)
            self._extra_bytes = 0


def _add_to_default(extra_bytes: int) -> None:
    libc, attributes, size = ctypes.PyDLL(None), _Attributes(), ctypes.c_size_t()
    is_glibc = hasattr(libc, "gnu_get_libc_version")
    if is_glibc and libc.pthread_getattr_default_np(attributes) == 0:
        libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
        libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(size.value + extra_bytes))
        libc.pthread_setattr_default_np(attributes)
        libc.pthread_attr_destroy(attributes)
