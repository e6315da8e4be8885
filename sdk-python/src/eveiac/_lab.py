"""Handles on a lab and on several of its nodes, blocking."""

import atexit
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from eveiac import _handle_requests as requests
from eveiac._client import Client
from eveiac._errors import EveIacError
from eveiac._handle_requests import File, LabSource, Lines, checked, milliseconds
from eveiac._node import NodeHandle
from eveiac._pack import URL_NODE, PackedLab, pack_console
from eveiac.v1 import types
from eveiac.v1.types import ConfigResult, ExecResult

__tracebackhide__ = True


def open_lab(lab: LabSource, *, env: Mapping[str, str] | None = None, client: Client | None = None) -> "LabHandle":
    """A handle on a lab. It makes no call.

    Args:
        lab: A lab's directory or file, also containerlab's, pyATS's or Ansible's; such a file's content as a dict; or
            `@NAME` for a lab that the agent has registered.
        env: In place of the process's environment.
        client: For another agent than the usual one. The handle does not close it.
    """
    return LabHandle(requests.packed(lab, env), client)


def connect(
    url: str,
    *,
    username: str | None = None,
    password: str | None = None,
    enable_password: str | None = None,
    client: Client | None = None,
    **settings: Any,
) -> NodeHandle:
    """A handle on the console at this URL. It makes no call.

    The credentials are by default EVE_IAC_USERNAME, EVE_IAC_PASSWORD and EVE_IAC_ENABLE_PASSWORD. `settings` are a
    node's other keys in a lab, such as `dialect` and `ssh`.
    """
    credentials = {"username": username, "password": password, "enable_password": enable_password}
    return LabHandle(pack_console(url, settings | credentials), client)._only(URL_NODE)


class LabHandle:
    """A lab, from `open_lab`. `lab[name]` is a node, by its key or name, and a loop gives all that have a console.

    Closing it ends its nodes' sessions, as the program's exit does.
    """

    def __init__(self, packed: PackedLab, client: Client | None = None) -> None:
        self.packed, self.client = packed, client or Client()
        self._owns_client = client is None
        self._nodes: dict[str, NodeHandle] = {}
        atexit.register(self._close_at_exit)

    def __getitem__(self, name: str) -> NodeHandle:
        return self._nodes.setdefault(name, NodeHandle(self.client, self.packed, name))

    def __iter__(self) -> Iterator[NodeHandle]:
        return iter(self.select())

    def __contains__(self, name: object) -> bool:
        return any(name in (node.node, node.name) for node in self.nodes())

    def nodes(self) -> list[types.LabNode]:
        """Every node's name, groups, console and state. It connects to none."""
        response = self.client.list_nodes(types.ListNodesRequest(lab=self.packed.lab))
        return list(response.nodes)

    def select(self, *groups: str, nodes: Lines | None = None) -> "Selection":
        """The nodes in any of these groups; or those that `nodes` names, also by globs; or else all."""
        return Selection(self, requests.selection(self.packed, groups, nodes))

    def close(self) -> None:
        """Ends the sessions, and disconnects. The agent keeps running."""
        atexit.unregister(self._close_at_exit)
        while self._nodes:
            self._nodes.popitem()[1].close()
        if self._owns_client:
            self.client.close()

    def _close_at_exit(self) -> None:
        """A client that the program gave may be closed by now. The sessions then end by their own time limit."""
        with suppress(EveIacError):
            self.close()

    def __enter__(self) -> "LabHandle":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<lab {self.packed.lab.name!r}>"

    def _only(self, name: str) -> NodeHandle:
        """A node whose handle closes the whole lab."""
        return self._nodes.setdefault(name, NodeHandle(self.client, self.packed, name, self.close))


class Selection:
    """Several nodes, from `lab.select`. A call goes to all at once, and returns their results in order.

    It raises `ConsoleError` if any has failed, and that error's `result` has them all.
    """

    def __init__(self, lab: LabHandle, which: Mapping[str, Any]) -> None:
        self._lab, self._which = lab, which

    def __iter__(self) -> Iterator[NodeHandle]:
        response = self._lab.client.list_nodes(requests.listing(self._which))
        return iter([self._lab[node.node] for node in response.nodes if not node.guest_only])

    def exec(self, command: str, *, timeout: float = 10, check: bool = True, wake: bool = False) -> list[ExecResult]:
        """Runs a read-only command."""
        return self.exec_all([command], timeout=timeout, check=check, wake=wake)

    def exec_all(
        self, commands: Sequence[str], *, timeout: float = 10, check: bool = True, wake: bool = False
    ) -> list[ExecResult]:
        """Runs read-only commands, each within `timeout`. The results are by node, and then by command."""
        request = types.ExecConsoleManyRequest(
            **self._which,
            commands=requests.listed(commands),
            timeout_ms=milliseconds(timeout),
            wake=wake,
            max_output_bytes=requests.MAX_OUTPUT_BYTES,
        )
        response = self._lab.client.exec_console_many(request)
        return list(checked(response, response.results, check).results)

    def until(self, command: str, pattern: str, *, timeout: float = 60, every: float = 0.5) -> list[ExecResult]:
        """Repeats a read-only command until it has matched on each node, one after another, all within `timeout`."""
        deadline = time.monotonic() + timeout
        return [node.until(command, pattern, timeout=requests.time_left(deadline), every=every) for node in self]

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
    ) -> list[ConfigResult]:
        """As on one node. A template is rendered for every node before any is touched."""
        change = requests.change(lines, file, template, allow, timeout)
        response = self._lab.client.push_config(
            types.PushConfigRequest(**self._which, **change, save=save), check=False
        )
        return list(checked(response, response.results, check).results)

    def diff(
        self,
        lines: Lines | None = None,
        *,
        file: File | None = None,
        template: bool = False,
        allow: Lines = (),
        timeout: float | None = None,
        check: bool = True,
    ) -> list[ConfigResult]:
        """What `configure` would change. It changes nothing."""
        change = requests.change(lines, file, template, allow, timeout)
        response = self._lab.client.diff_config(types.DiffConfigRequest(**self._which, **change), check=False)
        return list(checked(response, response.results, check).results)

    def ready(self, *, timeout: float = 600) -> list[types.ReadyResult]:
        """Waits until every node has booted and is at a prompt, logging in where needed."""
        request = types.WaitConsoleReadyRequest(**self._which, timeout_ms=milliseconds(timeout))
        response = self._lab.client.wait_console_ready(request, check=False)
        return list(checked(response, response.results).results)
