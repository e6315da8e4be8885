"""The first command on a console, and a warm one on Linux under QEMU."""

import time
from statistics import median

from common import agent_and_client, executor, median_ms, routers, timed
from harness import LINUX_LOGIN, Consoles, Devices, router

RUNS = 5


def silent(connection):
    connection.recv(2)
    router()(connection)


with agent_and_client() as (agent, client), routers(RUNS) as ports, Devices() as devices, Consoles() as consoles:
    for name, addresses, flags in [
        ("shows its prompt", [f"telnet://127.0.0.1:{port}" for port in ports], []),
        ("is silent", [devices.start(silent) for _ in range(RUNS)], []),
        ("is silent, with --wake", [devices.start(silent) for _ in range(RUNS)], ["--wake"]),
    ]:
        took = median(timed(agent.node(address).output, "show clock", *flags)[0] for address in addresses)
        print(f"First command on a console that {name}: {took:.0f} ms")
    linux = executor(client, agent.node(consoles.start("linux"), **LINUX_LOGIN))
    assert linux("echo up") == "up\n"
    time.sleep(2)
    print(f"A warm `echo up` on Linux under QEMU: {median_ms(300, linux, 'echo up'):.1f} ms")
