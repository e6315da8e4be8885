"""Small unary calls to an agent on a Unix socket, made on the caller's own thread.

grpcio's stack takes longer than the agent and a fast device together. This speaks just enough HTTP/2 for one call at a
time on each connection. Whatever it cannot send goes through grpcio, and it sends nothing twice.
"""

import base64
import contextlib
import os
import select
import socket
import struct
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import unquote

import hpack
from grpc import StatusCode

from eveiac._settings import MAX_RESULT_BYTES, Headers

__tracebackhide__ = True

_DATA, _HEADERS, _RESET, _SETTINGS, _PING, _GOAWAY, _WINDOW_UPDATE, _CONTINUATION = 0, 1, 3, 4, 6, 7, 8, 9
_END_STREAM, _ACK, _END_HEADERS, _PADDED, _PRIORITY = 1, 1, 4, 8, 32
_FRAME = struct.Struct(">IBI")
_MESSAGE = struct.Struct(">BI")
# What any server takes in one frame, and the window that a connection starts with.
_MAX_REQUEST_BYTES, _FIRST_WINDOW = 16_384, 65_535
_LARGEST = 2**31 - 1
# No header table, so that equal bytes always mean equal headers; no pushes; and room for any result.
_OUR_SETTINGS = struct.pack(">" + "HI" * 4, 1, 0, 2, 0, 4, _LARGEST, 5, 2**24 - 1)
_MAX_IDLE_CONNECTIONS = 16
_GREETING_TIMEOUT_S = 5
_CODES = {str(code.value[0]): code for code in StatusCode}


class Failure(Exception):
    """A failed call, with the methods of grpcio's."""

    def __init__(self, code: StatusCode, details: str, headers: Mapping[str, str] | None = None) -> None:
        self._code, self._details, self._headers = code, details, headers or {}

    def code(self) -> StatusCode:
        return self._code

    def details(self) -> str:
        return self._details

    def initial_metadata(self) -> list[tuple[str, str]]:
        return list(self._headers.items())

    def trailing_metadata(self) -> list[tuple[str, bytes]]:
        return [(key, base64.b64decode(value + "==")) for key, value in self._headers.items() if key.endswith("-bin")]


class Direct:
    def __init__(self, path: str) -> None:
        self._path = path
        self._idle: list[_Connection] = []
        self._busy: set[_Connection] = set()

    def call(
        self, path: str, request: bytes, timeout: float | None, headers: Headers
    ) -> tuple[memoryview, Mapping[str, str]] | None:
        """The result and its headers, or None if nothing was sent."""
        block = _encoded(path, timeout, headers)
        connection = self._take() if max(len(block), _MESSAGE.size + len(request)) <= _MAX_REQUEST_BYTES else None
        if connection is None:
            return None
        self._busy.add(connection)
        try:
            message, answer = connection.call(block, request, timeout)
        except BaseException as error:
            # Closing cancels the call, also after a KeyboardInterrupt.
            connection.close()
            if isinstance(error, OSError | hpack.HPACKError):
                code = StatusCode.DEADLINE_EXCEEDED if isinstance(error, TimeoutError) else StatusCode.UNAVAILABLE
                raise Failure(code, str(error)) from None
            raise
        finally:
            self._busy.discard(connection)
        if len(self._idle) < _MAX_IDLE_CONNECTIONS:
            self._idle.append(connection)
        else:
            connection.close()
        if (status := answer.get("grpc-status", "")) != "0":
            raise Failure(_CODES.get(status, StatusCode.UNKNOWN), unquote(answer.get("grpc-message", "")), answer)
        return message.whole(), answer

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()
        for connection in list(self._busy):
            connection.interrupt()

    def _take(self) -> "_Connection | None":
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                break
            if connection.is_usable():
                return connection
            connection.close()
        connection = _Connection()
        if connection.open(self._path):
            return connection
        connection.close()
        return None


class _Connection:
    def __init__(self) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._readable = select.poll()
        self._readable.register(self._socket, select.POLLIN)
        self._buffer = bytearray()
        self._process = os.getpid()
        self._stream = -1
        self._window = _FIRST_WINDOW
        self._received = 0
        self._is_retired = False

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        self._socket.close()

    def interrupt(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def open(self, path: str) -> bool:
        widen = _frame(_WINDOW_UPDATE, 0, 0, (_LARGEST - _FIRST_WINDOW).to_bytes(4, "big"))
        try:
            self._socket.settimeout(_GREETING_TIMEOUT_S)
            self._socket.connect(path)
            self._socket.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + _frame(_SETTINGS, 0, 0, _OUR_SETTINGS) + widen)
            self._next_frame()
        except OSError:
            return False
        return not self._is_retired

    def is_usable(self) -> bool:
        """Reads what came while it was idle, such as the end of the agent. A forked child must not share it."""
        try:
            while self._process == os.getpid() and (self._buffer or self._readable.poll(0)):
                self._next_frame()
        except OSError:
            return False
        has_room = self._window >= _MAX_REQUEST_BYTES and self._received < _LARGEST // 2 and self._stream < _LARGEST - 2
        return has_room and not self._is_retired and self._process == os.getpid()

    def call(self, block: bytes, request: bytes, timeout: float | None) -> "tuple[_Message, Mapping[str, str]]":
        self._stream += 2
        body = _MESSAGE.pack(0, len(request)) + request
        self._window -= len(body)
        if timeout != self._socket.gettimeout():
            self._socket.settimeout(timeout)
        opening = _frame(_HEADERS, _END_HEADERS, self._stream, block)
        self._socket.sendall(opening + _frame(_DATA, _END_STREAM, self._stream, body))
        message, fragments, has_ended = _Message(), b"", False
        headers: dict[str, str] = {}
        while not has_ended or fragments:
            kind, flags, stream, payload = self._next_frame(message)
            if stream != self._stream:
                continue
            if kind in (_HEADERS, _CONTINUATION):
                fragments += payload
                if flags & _END_HEADERS:
                    headers.update(_decoded(fragments))
                    fragments = b""
            elif kind == _RESET:
                raise ConnectionResetError("the agent reset the call")
            has_ended |= kind in (_DATA, _HEADERS) and bool(flags & _END_STREAM)
        return message, headers

    def _next_frame(self, message: "_Message | None" = None) -> tuple[int, int, int, bytearray]:
        """Also does what the frame asks of the connection. The data of the call in flight goes to `message`."""
        self._fill(_FRAME.size)
        length_and_kind, flags, stream = _FRAME.unpack_from(self._buffer)
        kind, end = length_and_kind & 0xFF, _FRAME.size + (length_and_kind >> 8)
        self._received += end
        if message and (kind, stream, flags & _PADDED) == (_DATA, self._stream, 0):
            self._receive_data(message, end)
            return kind, flags, stream, bytearray()
        self._fill(end)
        payload = self._buffer[_FRAME.size : end]
        del self._buffer[:end]
        if stream == 0:
            self._obey(kind, flags, payload)
        elif kind in (_DATA, _HEADERS) and flags & (_PADDED | _PRIORITY):
            raise ConnectionError("this is not the agent's way of framing")
        return kind, flags, stream, payload

    def _receive_data(self, message: "_Message", frame_end: int) -> None:
        """Large results go from the socket straight to their place."""
        self._fill(min(frame_end, _FRAME.size + _MESSAGE.size))
        arrived = self._buffer[_FRAME.size : frame_end]
        del self._buffer[:frame_end]
        message.add(arrived)
        if missing := frame_end - _FRAME.size - len(arrived):
            room = message.room(missing)
            while room:
                if not (count := self._socket.recv_into(room)):
                    raise ConnectionResetError("the connection was closed")
                room = room[count:]

    def _obey(self, kind: int, flags: int, payload: bytearray) -> None:
        if kind == _WINDOW_UPDATE:
            self._window += int.from_bytes(payload, "big")
        elif kind == _GOAWAY:
            self._is_retired = True
        elif kind in (_SETTINGS, _PING) and not flags & _ACK:
            if kind == _SETTINGS and len(payload) % 6 == 0:
                self._is_retired |= dict(struct.iter_unpack(">HI", payload)).get(4, _FIRST_WINDOW) < _MAX_REQUEST_BYTES
            self._socket.sendall(_frame(kind, _ACK, 0, bytes(payload) if kind == _PING else b""))

    def _fill(self, count: int) -> None:
        while len(self._buffer) < count:
            received = self._socket.recv(max(1 << 16, min(count - len(self._buffer), 1 << 20)))
            if not received:
                raise ConnectionResetError("the connection was closed")
            self._buffer += received


class _Message:
    """A gRPC message that is coming in. Its first five bytes give its length."""

    def __init__(self) -> None:
        self._bytes, self._filled = bytearray(_MESSAGE.size), 0

    def add(self, data: bytearray) -> None:
        if (lacking := _MESSAGE.size - self._filled) > 0:
            self.room(min(lacking, len(data)))[:] = data[:lacking]
            if self._filled < _MESSAGE.size:
                return
            is_compressed, length = _MESSAGE.unpack(self._bytes)
            if is_compressed or length > MAX_RESULT_BYTES:
                raise Failure(StatusCode.RESOURCE_EXHAUSTED, "the result is too large, or compressed")
            self._bytes, data = bytearray(_MESSAGE.size + length), data[lacking:]
        self.room(len(data))[:] = data

    def room(self, count: int) -> memoryview:
        self._filled += count
        if self._filled > len(self._bytes):
            raise Failure(StatusCode.INTERNAL, "the answer is more than one message")
        return memoryview(self._bytes)[self._filled - count : self._filled]

    def whole(self) -> memoryview:
        if self._filled < len(self._bytes):
            raise Failure(StatusCode.INTERNAL, "the answer is not a whole message")
        return memoryview(self._bytes)[_MESSAGE.size :]


def _frame(kind: int, flags: int, stream: int, payload: bytes) -> bytes:
    return _FRAME.pack(len(payload) << 8 | kind, flags, stream) + payload


@lru_cache(maxsize=256)
def _encoded(path: str, timeout: float | None, headers: Headers) -> bytes:
    fixed = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "localhost", "te": "trailers"}
    deadline = {"grpc-timeout": f"{min(round(timeout), 99_999_999)}S"} if timeout else {}
    fields = {**fixed, "content-type": "application/grpc", **deadline, **dict(headers)}
    return hpack.Encoder().encode([hpack.NeverIndexedHeaderTuple(*field) for field in fields.items()], huffman=False)


@lru_cache(maxsize=64)
def _decoded(block: bytes) -> dict[str, str]:
    return {str(key): str(value) for key, value in hpack.Decoder().decode(block)}
