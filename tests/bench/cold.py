"""The first command on a console, and a warm one on Linux under QEMU."""

import time

from common import agent_and_client, executor, median_ms, routers, timed
from harness import LINUX_LOGIN, Consoles, Devices, router


def silent(connection):
    connection.recv(2)
    router()(connection)


with agent_and_client() as (agent, client), routers(1) as [port], Devices() as devices, Consoles() as consoles:
    for name, console, flags in [
        ("shows its prompt", f"telnet://127.0.0.1:{port}", []),
        ("is silent", devices.start(silent), []),
        ("is silent, with --wake", devices.start(silent), ["--wake"]),
    ]:
        took, _ = timed(agent.node(console).output, "show clock", *flags)
        print(f"First command on a console that {name}: {took:.0f} ms")
    linux = executor(client, agent.node(consoles.start("linux"), **LINUX_LOGIN))
    assert linux("echo up") == "up\n"
    time.sleep(2)
    print(f"A warm `echo up` on Linux under QEMU: {median_ms(300, linux, 'echo up'):.1f} ms")
