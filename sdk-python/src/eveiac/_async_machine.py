"""The handles of _machine.py, for asyncio. Files are read and written on other threads."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine, Generator, Sequence
from contextlib import aclosing, suppress
from typing import Any

from eveiac._errors import NoAgentError
from eveiac._files import Download, Upload
from eveiac._machine_requests import LocalPath, exec_request, in_lab, key_bytes, milliseconds, with_login
from eveiac.v1 import types
from eveiac.v1.calls import AsyncCalls

__tracebackhide__ = True


class AsyncMachine:
    """A node's guest, from `AsyncClient.machine`. It holds nothing open."""

    def __init__(self, client: AsyncCalls, target: types.MachineTarget) -> None:
        self._client, self._target = client, target

    def as_login(self, user: str, password: str | None = None) -> "AsyncMachine":
        """A second handle, whose every call runs as this user of the guest. Only Windows takes a password."""
        return AsyncMachine(self._client, with_login(self._target, user, password))

    async def exec(self, cmd: str, args: Sequence[str] = ()) -> types.MachineExecResult:
        """Runs a program, with no shell, for 120 s at most. An exit code other than 0 does not raise."""
        return await self.exec_timeout(cmd, args, 0)

    async def exec_timeout(self, cmd: str, args: Sequence[str], timeout_secs: float) -> types.MachineExecResult:
        """`exec` with another timeout, which kills the process group and raises ConsoleError."""
        return await self._client.exec_machine(exec_request(self._target, cmd, args, timeout_secs))

    async def copy_to(self, local: LocalPath, guest_path: str) -> types.CopiedFile:
        """Copies a file into the guest. `local` is relative to the lab, and `guest_path` absolute."""
        with Upload(in_lab(self._target, local)) as upload:
            requests = upload.requests(self._target, guest_path)

            async def each_request() -> AsyncIterator[types.CopyToMachineRequest]:
                while request := await asyncio.to_thread(next, requests, None):
                    yield request

            return await self._client.copy_to_machine(each_request())

    async def copy_from(self, guest_path: str, local: LocalPath) -> types.CopiedFile:
        """Copies a file out of the guest. `local` is relative to the lab, and its folders are made."""
        request = types.CopyFromMachineRequest(machine=self._target, path=guest_path)
        async with aclosing(self._client.copy_from_machine(request)) as parts:
            # No folder is made for a file that the guest cannot open.
            await anext(parts, None)
            with Download(in_lab(self._target, local)) as download:
                async for part in parts:
                    await asyncio.to_thread(download.add, part)
                return await asyncio.to_thread(download.land)

    async def stats(self) -> types.GuestStats:
        """Samples the guest's processor, memory and disks."""
        return await self._client.get_machine_stats(types.GetMachineStatsRequest(machine=self._target))

    def terminal(self) -> "OpeningTerminal":
        """Starts a fresh shell on a terminal of 120 by 32. Use it in an `async with` block, or await it."""
        return OpeningTerminal(self._open_terminal())

    async def _open_terminal(self) -> "AsyncTerminal":
        life = self._client.open_machine_terminal(types.OpenMachineTerminalRequest(machine=self._target))
        target = types.TerminalTarget(lab=self._target.lab, terminal_id=(await anext(life)).terminal_id)
        return AsyncTerminal(self._client, target, life)


class AsyncTerminal:
    """A shell in a guest. It is killed when this is closed or collected, or its client ends. Tasks may share it."""

    def __init__(self, client: AsyncCalls, target: types.TerminalTarget, life: AsyncGenerator[object, None]) -> None:
        self._client, self._target = client, target
        self._life: AsyncGenerator[object, None] | None = life
        self._process = os.getpid()

    async def send(self, keys: bytes | str) -> None:
        """Types these keys, and no Enter."""
        request = types.SendMachineTerminalRequest(terminal=self._target, keys=key_bytes(keys))
        await self._client.send_machine_terminal(request)

    async def send_line(self, text: str) -> None:
        """Types the text and Enter."""
        await self.send(text + "\r")

    async def expect(self, pattern: str, timeout_secs: float = 10) -> str:
        """Consumes and returns the raw text through a Go regexp's match.

        A timeout raises ConsoleError, whose `output` is the unmatched tail, and consumes nothing.
        """
        timeout_ms = milliseconds(timeout_secs)
        request = types.ExpectMachineTerminalRequest(terminal=self._target, pattern=pattern, timeout_ms=timeout_ms)
        return (await self._client.expect_machine_terminal(request)).output

    async def read(self) -> str:
        """Consumes and returns the text that has come so far, without waiting."""
        request = types.ReadMachineTerminalRequest(terminal=self._target)
        return (await self._client.read_machine_terminal(request)).output

    async def resize(self, cols: int, rows: int) -> None:
        """Changes the terminal's size."""
        request = types.ResizeMachineTerminalRequest(terminal=self._target, cols=cols, rows=rows)
        await self._client.resize_machine_terminal(request)

    async def close(self) -> None:
        """Kills the shell and its jobs. It is safe to call again, and when the agent has gone."""
        life, self._life = self._life, None
        # A forked child may use its parent's shell, but never kills it.
        if life and os.getpid() == self._process:
            async with aclosing(life):
                with suppress(NoAgentError):
                    await self._client.close_machine_terminal(types.CloseMachineTerminalRequest(terminal=self._target))

    async def __aenter__(self) -> "AsyncTerminal":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class OpeningTerminal:
    """Gives an AsyncTerminal to `await`, and to `async with`."""

    def __init__(self, opening: Coroutine[Any, Any, AsyncTerminal]) -> None:
        self._opening = opening

    def __await__(self) -> Generator[Any, None, AsyncTerminal]:
        return self._opening.__await__()

    async def __aenter__(self) -> AsyncTerminal:
        self._terminal = await self._opening
        return self._terminal

    async def __aexit__(self, *_: object) -> None:
        await self._terminal.close()
