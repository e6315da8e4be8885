"""The client's end of a copy."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from eveiac._errors import RequestError
from eveiac.v1.types import CopiedFile, CopyFromMachineResponse, CopyToMachineRequest, ErrorCode, MachineTarget

__tracebackhide__ = True

_PART_BYTES = 256 << 10
_PERMISSION_BITS = 0o777


def upload(machine: MachineTarget, local: Path, guest_path: str) -> Iterator[CopyToMachineRequest]:
    with _explained("read", local):
        mode = local.stat().st_mode
        # Opening a FIFO would wait for a writer.
        if not stat.S_ISREG(mode):
            raise OSError("it is not a regular file")
        with local.open("rb") as file:
            yield CopyToMachineRequest(machine=machine, path=guest_path, mode=mode & _PERMISSION_BITS)
            digest = hashlib.sha256()
            while data := file.read(_PART_BYTES):
                digest.update(data)
                yield CopyToMachineRequest(data=data)
    yield CopyToMachineRequest(sha256=digest.hexdigest())


class Download:
    """A file that takes its name only when it is whole, checked and on the disk."""

    def __init__(self, local: Path) -> None:
        self._local, self._digest = local, hashlib.sha256()
        self._copied: CopiedFile | None = None
        with _explained("write", local):
            if local.exists() and not local.is_file():
                raise OSError("it is not a regular file")
            # A link stays a link.
            self._target = local.resolve() if local.exists() else local
            local.parent.mkdir(parents=True, exist_ok=True)
            descriptor, self._partial = tempfile.mkstemp(prefix=".eve-iac-", dir=self._target.parent)
        self._file = os.fdopen(descriptor, "wb")

    def add(self, part: CopyFromMachineResponse) -> None:
        data = part.data
        self._digest.update(data)
        with _explained("write", self._local):
            self._file.write(data)
        if part.HasField("file"):
            self._copied = part.file

    def land(self) -> CopiedFile:
        if self._copied is None or self._copied.sha256 != self._digest.hexdigest():
            message = "the data does not match its checksum, and nothing was written; copy again"
            raise RequestError(ErrorCode.GUEST_ERROR, message)
        with _explained("write", self._local):
            self._file.flush()
            os.fchmod(self._file.fileno(), self._copied.mode & _PERMISSION_BITS)
            os.fsync(self._file.fileno())
            os.replace(self._partial, self._target)
        return self._copied

    def __enter__(self) -> "Download":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            os.unlink(self._partial)
        with suppress(OSError):
            self._file.close()


@contextmanager
def _explained(verb: str, local: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "check the path, which starts in the lab's directory if it is relative, and its disk"
        message = f"cannot {verb} {local}: {error.strerror or error}; {advice}"
        raise RequestError(ErrorCode.INVALID_ARGUMENT, message) from None
