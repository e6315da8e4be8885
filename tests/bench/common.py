"""An agent, instant routers and a stopwatch."""

import contextlib
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from eveiac import Client, ExecConsoleRequest, pack_lab
from harness import BINARY, Agent


@contextlib.contextmanager
def agent_and_client():
    with tempfile.TemporaryDirectory() as folder, Agent(folder) as agent, Client(agent.address) as client:
        yield agent, client


@contextlib.contextmanager
def routers(count):
    """The ports of simulated routers behind Telnet."""
    with subprocess.Popen([Path(BINARY).parent / "examples/telnet", str(count)], stdout=subprocess.PIPE) as server:
        try:
            yield [int(server.stdout.readline()) for _ in range(count)]
        finally:
            server.terminate()


def executor(client, node):
    lab = pack_lab(node.lab).lab

    def run(command):
        request = ExecConsoleRequest(
            lab=lab, node=node.key, command=command, timeout_ms=60_000, max_output_bytes=64 << 20
        )
        return client.exec_console(request).output

    return run


def timed(work, *arguments):
    """Milliseconds, and the result."""
    began = time.perf_counter()
    result = work(*arguments)
    return (time.perf_counter() - began) * 1000, result


def median_ms(rounds, work, *arguments):
    return median(timed(work, *arguments)[0] for _ in range(rounds))
