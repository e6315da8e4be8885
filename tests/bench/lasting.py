"""Output that is followed, and what records cost."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from common import agent_and_client, routers, timed
from eveiac import ExecConsoleManyRequest, ExecConsoleRequest, pack_lab

RUNS, CONSOLES, FLOOD_BYTES = 15, 1000, 10**9
CLOCK = "import time\nfor _ in range(200): print(time.monotonic(), flush=True); time.sleep(0.01)"
DASH = "command:env 'PS1=lab@box:~$ ' dash -i"


def peak_mib(agent):
    status = Path(f"/proc/{agent.process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def follow(node, command):
    return node.start("exec", command, "--follow", "--timeout-ms", 600_000, stderr=subprocess.DEVNULL)


def delay():
    with agent_and_client() as (agent, _):
        node = agent.node(DASH)
        (node.lab / "clock.py").write_text(CLOCK)
        for _ in range(RUNS):
            with follow(node, f"{shlex.quote(sys.executable)} clock.py") as call:
                delays = [(time.monotonic() - float(line)) * 1000 for line in call.stdout]
            print(f"From a program's line to the command line's: {median(delays):.2f} ms, {max(delays):.1f} at worst")


def flood():
    with agent_and_client() as (agent, _):
        node = agent.node(DASH)
        node.output("true")
        print(f"The agent's peak memory before: {peak_mib(agent):.0f} MiB")
        for size in (FLOOD_BYTES // 10, FLOOD_BYTES):
            with follow(node, f"yes {'x' * 999} | head -c {size}") as call:
                took, count = timed(lambda: sum(map(len, iter(lambda: call.stdout.read(1 << 20), b""))))
            assert (count, call.returncode) == (size, 0)
            print(f"{size / 1e6:.0f} MB followed in {took / 1000:.1f} s; peak memory {peak_mib(agent):.0f} MiB")


def exec_on_each(record):
    """The median time of one exec, going round all the consoles."""
    with agent_and_client() as (agent, client), routers(CONSOLES) as ports:
        nodes = {f"n{port}": {"console": f"telnet://127.0.0.1:{port}"} for port in ports}
        folder = agent.lab()
        (folder / "topology.yml").write_text(json.dumps({"record": record, "nodes": nodes}))
        lab = pack_lab(folder).lab
        client.exec_console_many(ExecConsoleManyRequest(lab=lab, all=True, command="show clock", timeout_ms=60_000))
        requests = [ExecConsoleRequest(lab=lab, node=node, command="show version") for node in nodes] * 10
        times = [timed(client.exec_console, request)[0] for request in requests]
        assert len(list(folder.glob("records/*.log"))) == (CONSOLES if record else 0)
        return median(times), sum(times) / len(times)


def records():
    runs = [(exec_on_each(None), exec_on_each("records")) for _ in range(RUNS)]
    for place, name in enumerate(("median", "mean")):
        plain, recorded = (median(run[kind][place] for run in runs) for kind in (0, 1))
        print(f"An exec on one of {CONSOLES} consoles, {name}: {plain:.3f} ms, and {recorded:.3f} ms with records")


delay()
flood()
records()
