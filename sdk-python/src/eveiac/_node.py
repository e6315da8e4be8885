"""A handle on one node, blocking."""

import os
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from typing import Any

from eveiac import _handle_requests as requests
from eveiac._client import Client
from eveiac._errors import NoAgentError
from eveiac._fork import PerProcess
from eveiac._handle_requests import Command, File, FollowedLines, Lines, Steps, checked, milliseconds
from eveiac._machine import Machine
from eveiac._pack import PackedLab
from eveiac._parsing import Rows, from_json, table_parser
from eveiac.v1 import types
from eveiac.v1.types import ConfigResult, ExecResult

__tracebackhide__ = True


class NodeHandle:
    """One node, from `lab[name]` or `connect`. Its first call opens a session, which keeps the console connected.

    Times are in seconds. A call raises `ConsoleError` if it fails, if the device rejects it, or if its output is not
    whole; with `check=False` it returns that result.
    """

    def __init__(self, client: Client, lab: PackedLab, name: str, on_close: Callable[[], None] | None = None) -> None:
        self.name = name
        self._client, self._lab, self._on_close = client, lab, on_close
        self._address = requests.NodeAddress(lab, name)
        self._opening = PerProcess(threading.Lock)

    def exec(
        self,
        command: str,
        *,
        timeout: float = 10,
        check: bool = True,
        wake: bool = False,
        interrupt: bool = False,
        again: bool = False,
    ) -> ExecResult:
        """Runs one command, for up to a day. If the call is cut, its result is collected; it is never sent twice."""
        sending = Command(self._open(), command, timeout)
        try:
            result = self._client.exec_console(
                sending.request(wake=wake, interrupt=interrupt, again=again), check=False
            )
        except NoAgentError as cut:
            return self._address.checked(self._collect(sending, cut), check)
        if sending.has_time_left_after(self._address.follow(result)):
            result = self._collect(sending, None)
        return self._address.checked(result, check)

    def exec_all(
        self, commands: Sequence[str], *, timeout: float = 10, check: bool = True, wake: bool = False
    ) -> list[ExecResult]:
        """Runs commands in one call and one turn, each within `timeout`. It stops at one that fails or is rejected."""
        request = types.ExecConsoleAllRequest(
            **self._open().one,
            commands=requests.listed(commands),
            timeout_ms=milliseconds(timeout),
            wake=wake,
            max_output_bytes=requests.MAX_OUTPUT_BYTES,
        )
        response = self._address.checked(self._client.exec_console_all(request, check=False), check)
        return list(checked(response, response.results, check).results)

    def until(
        self, command: str, pattern: str, *, timeout: float = 60, every: float = 0.5, check: bool = True
    ) -> ExecResult:
        """Repeats a read-only command until its output matches a Go regular expression, for up to an hour."""
        request = types.ExecConsoleUntilRequest(
            **self._open().one,
            command=command,
            pattern=pattern,
            timeout_ms=milliseconds(timeout),
            every_ms=milliseconds(every),
            max_output_bytes=requests.MAX_OUTPUT_BYTES,
        )
        return self._address.checked(self._client.exec_console_until(request, check=False), check)

    def json(self, command: str, *, timeout: float = 10) -> Any:
        """The output of a command that prints JSON. Any other is a `ParseError`."""
        return from_json(self.exec(command, timeout=timeout))

    def parse(self, command: str, *, timeout: float = 10, platform: str | None = None) -> Rows:
        """The output as rows, by ntc-templates. No template and no match are each a `ParseError`."""
        parse = table_parser(command, platform)
        return parse(self.exec(command, timeout=timeout))

    def follow(
        self, command: str, *, timeout: float = 3600, wake: bool = False, abort: bool = False
    ) -> Generator[str, None, None]:
        """The output's lines as they come. If the loop is left or times out, the command runs on unless `abort`."""
        sending = Command(self._open(), command, timeout)
        lines, process = FollowedLines(sending), os.getpid()
        try:
            with closing(self._client.follow_console_exec(sending.follow_request(wake))) as messages:
                for message in messages:
                    yield from lines.of_message(message)
        except NoAgentError as cut:
            yield from lines.of_collected(self._collect(sending, cut), cut)
        finally:
            self._address.follow(lines.result)
            if abort and not lines.result.ok and os.getpid() == process:
                self._address.follow(self._client.exec_console(sending.abort_request(), check=False))
        self._address.checked(lines.result)

    def configure(
        self,
        lines: Lines | None = None,
        *,
        file: File | None = None,
        template: bool = False,
        save: bool = False,
        allow: Lines = (),
        timeout: float | None = None,
        check: bool = True,
    ) -> ConfigResult:
        """Pushes lines or a file, and says what has changed. `template`, or a name with `.j2`, makes it Jinja."""
        change = requests.change(lines, file, template, allow, timeout)
        response = self._client.push_config(
            types.PushConfigRequest(**self._open().among_many, **change, save=save), check=False
        )
        return self._address.checked(response.results[0], check)

    def diff(
        self,
        lines: Lines | None = None,
        *,
        file: File | None = None,
        template: bool = False,
        allow: Lines = (),
        timeout: float | None = None,
        check: bool = True,
    ) -> ConfigResult:
        """What `configure` would change. It changes nothing."""
        change = requests.change(lines, file, template, allow, timeout)
        response = self._client.diff_config(types.DiffConfigRequest(**self._open().among_many, **change), check=False)
        return self._address.checked(response.results[0], check)

    def config(self, *, timeout: float | None = None) -> str:
        """The running configuration."""
        request = types.GetConfigRequest(**self._open().among_many, timeout_ms=milliseconds(timeout))
        response = self._client.get_config(request, check=False)
        return self._address.checked(response.results[0]).config

    def run(self, steps: Steps, *, timeout: float | None = None, check: bool = True) -> types.RunConsoleResponse:
        """Walks through a dialogue. Each step has the fields of a `ConsoleRunStep`, such as `expect` and `send`."""
        request = types.RunConsoleRequest(
            **self._open().one, steps=requests.steps(steps), timeout_ms=milliseconds(timeout)
        )
        return self._address.checked(self._client.run_console(request, check=False), check)

    def wait(
        self, pattern: str, *, timeout: float = 10, after_seq: int | None = None, check: bool = True
    ) -> types.WaitConsoleResponse:
        """Waits for a Go regular expression, first in the history, or in what came after an earlier `rx_to`."""
        request = types.WaitConsoleRequest(
            **self._open().one, pattern=pattern, timeout_ms=milliseconds(timeout), after_seq=after_seq
        )
        return self._address.checked(self._client.wait_console(request, check=False), check)

    def ready(self, *, timeout: float = 600, after_reboot: bool = False) -> types.ReadyResult:
        """Waits until the node has booted and is at a prompt, logging in where needed."""
        request = types.WaitConsoleReadyRequest(
            **self._address.among_many, timeout_ms=milliseconds(timeout), after_reboot=after_reboot
        )
        response = self._client.wait_console_ready(request, check=False)
        return self._address.checked(response.results[0])

    def history(self) -> str:
        """What the console has printed last, whoever typed."""
        request = types.GetConsoleHistoryRequest(**self._open().one)
        return self._address.checked(self._client.get_console_history(request, check=False)).text

    @property
    def machine(self) -> Machine:
        """The node's guest."""
        return self._client.machine(self._lab, self.name)

    def close(self) -> None:
        """Ends the session. It is safe to call again, and when the agent has gone."""
        if request := self._address.close_request():
            with suppress(NoAgentError):
                self._client.close_console_session(request)
        if self._on_close:
            self._on_close()

    def __enter__(self) -> "NodeHandle":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<node {self.name!r}>"

    def _open(self) -> requests.NodeAddress:
        with self._opening.get():
            if not self._address.session_id:
                request = types.OpenConsoleSessionRequest(**self._address.one)
                self._address.checked(self._client.open_console_session(request, check=False))
        return self._address

    def _collect(self, command: Command, cut: NoAgentError | None) -> ExecResult:
        while True:
            try:
                result = self._client.collect_console_command(command.collect_request(), check=False)
            except NoAgentError as error:
                cut = cut or error
                if not command.may_reconnect():
                    raise cut from None
                time.sleep(requests.RECONNECT_PAUSE_S)
            else:
                return command.collected(result, cut)
