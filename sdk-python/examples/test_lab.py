"""A CI check of the example lab. Run it with pytest; LAB names a copy of that lab elsewhere."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from eveiac import (
    Client,
    ConsoleRunStep,
    ExecConsoleManyRequest,
    ExecConsoleRequest,
    RunConsoleRequest,
    SessionMode,
    WaitConsoleRequest,
    pack_lab,
)

packed = pack_lab(os.environ.get("LAB") or Path(__file__).parent / "../../examples/lab")


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    with Client() as client:
        yield client


def test_every_router_answers(client: Client) -> None:
    request = ExecConsoleManyRequest(lab=packed.lab, all=True, command="show version", wake=True)
    for result in client.exec_console_many(request).results:
        assert result.ok, f"{result.node}: {result.error.message}"
        assert "uptime" in result.output


def test_a_new_loopback_answers_pings(client: Client) -> None:
    with client.session(packed, "core1", mode=SessionMode.EXCLUSIVE) as session:
        client.wait_console(WaitConsoleRequest(**session.payload, pattern="Router[#>]", timeout_ms=180_000, wake=True))
        # A privileged command makes the agent enable, with the lab's password.
        client.exec_console(ExecConsoleRequest(**session.payload, command="show running-config"))
        steps = [
            ConsoleRunStep(expect="#", send="configure terminal"),
            ConsoleRunStep(expect=r"\(config\)#", send="interface Loopback1"),
            ConsoleRunStep(expect=r"\(config-if\)#", send="ip address 198.51.100.1 255.255.255.255"),
            ConsoleRunStep(expect=r"\(config-if\)#", send="end"),
            ConsoleRunStep(expect="Router#"),
        ]
        client.run_console(RunConsoleRequest(**session.payload, steps=steps))
        ping = client.exec_console(ExecConsoleRequest(**session.payload, command="ping 198.51.100.1"))
    assert "Success rate is 100 percent" in ping.output
