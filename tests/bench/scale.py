"""10,000 consoles on one agent, and 1,000 waits on one busy console."""

import asyncio
import os
import queue
import threading
import time
from pathlib import Path
from statistics import median

from common import agent_and_client, executor, median_ms, routers, timed
from eveiac import AsyncClient, ExecConsoleManyRequest, ExecTarget, WaitConsoleRequest, pack_lab
from harness import Devices, eventually

CONSOLES, COMMANDS, WAITS = 10_000, 100, 1000
# About twice what a serial line carries at 115,200 baud.
BUSY_BYTES_A_SECOND = 20_000
LINE = b"*Mar  1 00:00:07.435: %LINK-3-UPDOWN: Interface Ethernet0/0, changed state to up\r\n"


def resident_kib(agent):
    return int(Path(f"/proc/{agent.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1024


def cpu_ms(agent):
    """With that of the threads that have ended."""
    user, system = Path(f"/proc/{agent.process.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) * 1000 / os.sysconf("SC_CLK_TCK")


def settled_cpu_ms(agent):
    """Once the agent has caught up with all that it was given."""
    earlier = None
    while (spent := cpu_ms(agent)) != earlier:
        earlier = spent
        time.sleep(0.3)
    return spent


def many_consoles():
    # Each router takes two descriptors, which may be too many for one process.
    with agent_and_client() as (agent, client), routers(CONSOLES // 2 + 1) as some, routers(CONSOLES // 2) as more:
        first, *ports = some + more
        executor(client, agent.node(f"telnet://127.0.0.1:{first}"))("show clock")
        before = resident_kib(agent)
        lab = pack_lab(agent.lab(**{f"n{port}": {"console": f"telnet://127.0.0.1:{port}"} for port in ports})).lab
        # Each is asked for another length, so that no output can stand in for another's.
        lengths = [80 + place % 1000 for place in range(CONSOLES)]
        targets = [
            ExecTarget(node=f"n{port}", command=f"show filler {n}") for port, n in zip(ports, lengths, strict=True)
        ]
        request = ExecConsoleManyRequest(lab=lab, targets=targets, timeout_ms=60_000)
        times = []
        for count in range(1, COMMANDS + 1):
            took, response = timed(client.exec_console_many, request)
            assert [len(result.output) for result in response.results] == lengths
            times.append(took)
            if count in (1, 3, 10, 30, COMMANDS):
                print(f"After command {count}: {(resident_kib(agent) - before) / CONSOLES:.1f} KiB a console")
        print(f"{CONSOLES} consoles, every output right: {times[0]:.0f} ms cold, {median(times[1:]):.0f} ms warm")
        time.sleep(12)
        spent = cpu_ms(agent)
        time.sleep(10)
        print(f"Idle for 10 s: {cpu_ms(agent) - spent:.1f} ms of CPU")


def many_waits():
    to_print = queue.Queue()

    def device(connection):
        while True:
            connection.sendall(to_print.get())

    async def wait_for_all(agent, lab):
        async with AsyncClient(agent.address) as client:
            patterns = (rf"neighbor 10\.0\.\d+\.{number} (Up|Down)|the end" for number in range(WAITS))
            requests = (
                WaitConsoleRequest(lab=lab, node="n_1", pattern=p, timeout_ms=600_000, observe=True) for p in patterns
            )
            await asyncio.gather(*map(client.wait_console, requests))

    def keep_busy(until, bytes_a_second):
        while not until.wait(len(LINE) / bytes_a_second):
            to_print.put(LINE)

    with agent_and_client() as (agent, client), routers(1) as [port], Devices() as devices:
        other, busy = executor(client, agent.node(f"telnet://127.0.0.1:{port}")), agent.node(devices.start(device))
        other("show clock")
        usual = median_ms(3000, other, "show clock")
        waiting = threading.Thread(target=asyncio.run, args=(wait_for_all(agent, pack_lab(busy.lab).lab),))
        waiting.start()
        eventually(lambda: agent.has_calls(WAITS))
        done = threading.Event()
        threading.Thread(target=keep_busy, args=(done, BUSY_BYTES_A_SECOND)).start()
        beside = median_ms(3000, other, "show clock")
        done.set()
        print(f"Another console's exec: {usual:.3f} ms, and {beside:.3f} ms beside {WAITS} waits on a busy console")
        for kilobytes in (100, 400, 1600):
            spent = settled_cpu_ms(agent)
            to_print.put(LINE * (kilobytes * 1000 // len(LINE)))
            if kilobytes == 1600:
                print(f"Another console's exec during a flood: {median_ms(1000, other, 'show clock'):.3f} ms")
            print(f"{WAITS} waits on {kilobytes} kB: {(settled_cpu_ms(agent) - spent) / kilobytes:.1f} ms of CPU a kB")
        to_print.put(b"the end ")
        waiting.join()


many_consoles()
many_waits()
