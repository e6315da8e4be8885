"""A bad line between the agent and a device: it splits, delays and paces bytes, and may drop keys."""

import asyncio
import contextlib
import os
import socket
import time

ENTER, CTRL_C, ABORT, CTRL_U, BACKSPACE = b"\r\x03\x1e\x15\x08"
# Well below the shortest silence that the agent demands of a prompt that may open a line.
LONGEST_GAP = 0.02
# At 115,200 baud a USB adapter hands over about this many bytes each millisecond.
PACED_BYTES = 12
DROPPED_SHARE = 0.004


class Relay:
    def __init__(self, device, random, is_lossy, log):
        self.device, self.random, self.is_lossy = device, random, is_lossy
        self.log = log
        self.is_rough = False
        # Keys that are typed ahead are a person's own, and nothing can check them.
        self.unchecked_typists = 0
        self.may_abort = False
        self.is_mending = False
        self.dropped = 0
        self.unasked = []
        self.lines, self.line = [], bytearray()
        self.printed = asyncio.Queue()
        self.tasks = []
        self.awaited = {}

    async def start(self):
        await self.device.start()
        self.server = await asyncio.start_server(self.serve, "127.0.0.1", 0)
        asyncio.get_running_loop().add_reader(self.device.descriptor, self.read)
        return f"tcp://127.0.0.1:{self.server.sockets[0].getsockname()[1]}"

    def stop(self):
        asyncio.get_running_loop().remove_reader(self.device.descriptor)
        self.server.close()
        for task in self.tasks:
            task.cancel()
        self.device.stop()
        self.log.close()

    def entered(self, line):
        """An event that is set once this line has passed with its Enter."""
        return self.awaited.setdefault(line, asyncio.Event())

    def read(self):
        try:
            data = self.device.received(os.read(self.device.descriptor, 65536))
        except OSError:
            asyncio.get_running_loop().remove_reader(self.device.descriptor)
            self.note("the device has ended", b"")
        else:
            self.printed.put_nowait(data)

    def note(self, what, data):
        self.log.write(f"{time.monotonic():.3f} {what} {data}\n")

    async def serve(self, reader, writer):
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.tasks += [asyncio.current_task(), asyncio.create_task(self.pass_output(writer))]
        with contextlib.closing(writer), contextlib.suppress(asyncio.CancelledError):
            while keys := await reader.read(65536):
                kept = bytes(key for key in keys if self.passes(key))
                self.note("typed" if kept == keys else f"typed {keys} as", kept)
                async for piece in self.pieces(kept):
                    os.write(self.device.descriptor, piece)

    async def pass_output(self, writer):
        while True:
            async for piece in self.pieces(await self.printed.get()):
                self.note("printed", piece)
                writer.write(piece)

    async def pieces(self, data):
        way = self.random.choices(["whole", "late", "split", "paced"], [10, 2, 6, 2])[0] if self.is_rough else "whole"
        if way == "late":
            await asyncio.sleep(self.random.uniform(0, LONGEST_GAP))
        while data:
            size = {"split": self.random.randint(1, len(data)), "paced": PACED_BYTES}.get(way, len(data))
            yield data[:size]
            if data := data[size:]:
                await asyncio.sleep(0.001 if way == "paced" else self.random.uniform(0, LONGEST_GAP))

    def passes(self, key):
        """Notes a key that the agent has sent, and the line as the device will have it."""
        is_mending = key in (CTRL_U, BACKSPACE, CTRL_C) and self.is_mending
        is_aborting = key in (CTRL_U, BACKSPACE, CTRL_C, ABORT) and self.may_abort
        if key < ord(" ") and key != ENTER and not (is_mending or is_aborting):
            self.unasked.append(f"{bytes([key])} after {self.lines[-1:]} and {bytes(self.line)}")
        may_drop = self.is_lossy and self.is_rough and not self.unchecked_typists and key not in (ENTER, CTRL_C, ABORT)
        if may_drop and self.random.random() < DROPPED_SHARE:
            self.dropped += 1
            self.is_mending = True
            return False
        if key == ENTER:
            self.is_mending = False
            self.lines.append(self.line.decode())
            if event := self.awaited.pop(self.lines[-1], None):
                event.set()
        if key in (ENTER, CTRL_C, CTRL_U):
            self.line.clear()
        elif key == BACKSPACE:
            del self.line[-1:]
        elif key >= ord(" "):
            self.line.append(key)
        return True
