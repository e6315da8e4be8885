"""Handles on a node's guest, and on a terminal in it."""

import os
from collections.abc import Generator, Sequence
from contextlib import closing, suppress

from eveiac._errors import NoAgentError
from eveiac._files import Download, Upload
from eveiac._machine_requests import LocalPath, exec_request, in_lab, key_bytes, milliseconds, with_login
from eveiac.v1 import types
from eveiac.v1.calls import Calls

__tracebackhide__ = True


class Machine:
    """A node's guest, from `Client.machine`. It holds nothing open."""

    def __init__(self, client: Calls, target: types.MachineTarget) -> None:
        self._client, self._target = client, target

    def as_login(self, user: str, password: str | None = None) -> "Machine":
        """A second handle, whose every call runs as this user of the guest. Only Windows takes a password."""
        return Machine(self._client, with_login(self._target, user, password))

    def exec(self, cmd: str, args: Sequence[str] = ()) -> types.MachineExecResult:
        """Runs a program, with no shell, for 120 s at most. An exit code other than 0 does not raise."""
        return self.exec_timeout(cmd, args, 0)

    def exec_timeout(self, cmd: str, args: Sequence[str], timeout_secs: float) -> types.MachineExecResult:
        """`exec` with another timeout, which kills the process group and raises ConsoleError."""
        return self._client.exec_machine(exec_request(self._target, cmd, args, timeout_secs))

    def copy_to(self, local: LocalPath, guest_path: str) -> types.CopiedFile:
        """Copies a file into the guest. `local` is relative to the lab, and `guest_path` absolute."""
        with Upload(in_lab(self._target, local)) as upload:
            return self._client.copy_to_machine(upload.requests(self._target, guest_path))

    def copy_from(self, guest_path: str, local: LocalPath) -> types.CopiedFile:
        """Copies a file out of the guest. `local` is relative to the lab, and its folders are made."""
        request = types.CopyFromMachineRequest(machine=self._target, path=guest_path)
        with closing(self._client.copy_from_machine(request)) as parts:
            # No folder is made for a file that the guest cannot open.
            next(parts, None)
            with Download(in_lab(self._target, local)) as download:
                for part in parts:
                    download.add(part)
                return download.land()

    def stats(self) -> types.GuestStats:
        """Samples the guest's processor, memory and disks."""
        return self._client.get_machine_stats(types.GetMachineStatsRequest(machine=self._target))

    def terminal(self) -> "Terminal":
        """Starts a fresh shell on a terminal of 120 by 32. Use it in a `with` block, or close it."""
        life = self._client.open_machine_terminal(types.OpenMachineTerminalRequest(machine=self._target))
        target = types.TerminalTarget(lab=self._target.lab, terminal_id=next(life).terminal_id)
        return Terminal(self._client, target, life)


class Terminal:
    """A shell in a guest. It is killed when this is closed or collected, or its client ends. Threads may share it."""

    def __init__(self, client: Calls, target: types.TerminalTarget, life: Generator[object, None, None]) -> None:
        self._client, self._target = client, target
        self._life: Generator[object, None, None] | None = life
        self._process = os.getpid()

    def send(self, keys: bytes | str) -> None:
        """Types these keys, and no Enter."""
        request = types.SendMachineTerminalRequest(terminal=self._target, keys=key_bytes(keys))
        self._client.send_machine_terminal(request)

    def send_line(self, text: str) -> None:
        """Types the text and Enter."""
        self.send(text + "\r")

    def expect(self, pattern: str, timeout_secs: float = 10) -> str:
        """Consumes and returns the raw text through a Go regexp's match.

        A timeout raises ConsoleError, whose `output` is the unmatched tail, and consumes nothing.
        """
        timeout_ms = milliseconds(timeout_secs)
        request = types.ExpectMachineTerminalRequest(terminal=self._target, pattern=pattern, timeout_ms=timeout_ms)
        return self._client.expect_machine_terminal(request).output

    def read(self) -> str:
        """Consumes and returns the text that has come so far, without waiting."""
        return self._client.read_machine_terminal(types.ReadMachineTerminalRequest(terminal=self._target)).output

    def resize(self, cols: int, rows: int) -> None:
        """Changes the terminal's size."""
        request = types.ResizeMachineTerminalRequest(terminal=self._target, cols=cols, rows=rows)
        self._client.resize_machine_terminal(request)

    def close(self) -> None:
        """Kills the shell and its jobs. It is safe to call again, and when the agent has gone."""
        life, self._life = self._life, None
        # A forked child may use its parent's shell, but never kills it.
        if life and os.getpid() == self._process:
            with closing(life), suppress(NoAgentError):
                self._client.close_machine_terminal(types.CloseMachineTerminalRequest(terminal=self._target))

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
