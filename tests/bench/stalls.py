"""Another console's execs, while eight callers give the agent the most costly patterns and labs that it takes."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from common import agent_and_client, executor, routers, timed
from harness import Devices, router

CALLERS, RUNS = 8, 5
NOISE = "".join(random.Random(1).choices("01", k=60_000)).encode()
WIDE = "1" + "[01]{999}" * 20 + "!"


def costly_calls(agent, node, number):
    """For each kind of input, a function that makes one call with it."""
    prompts = {f"n_{n}": {"console": "sim:router", "prompt": rf"(\pL{{999}}){number}_{n}"} for n in range(1000)}
    large = {f"n_{n}": {"console": "sim:router", "prompt": rf"\pL{{40}}{number}_{n}"} for n in range(1000)}

    def wait(pattern):
        return lambda: node.call("wait", "--expect", pattern, "--timeout-ms", 500)

    return {
        "Nothing": lambda: threading.Event().wait(0.5),
        "A wide class, folded 290 times": wait("(?i)" + r"[ -\x{10ffff}]" * 290),
        "A wide pattern on 60 KB": wait(WIDE),
        "A narrow pattern with 2^20 states": wait("1[01]{20}!"),
        "A wide pattern with groups, which matches": wait("(?:(0*)(1*)){50}\r"),
        "A lab with 1,000 prompts that are too complex": lambda: agent.call("lab", "nodes", agent.lab(**prompts)),
        "A lab with 1,000 large prompts": lambda: agent.call("lab", "nodes", agent.lab(**large)),
    }


def beside(other, calls):
    """The slowest exec while the calls run, and the slowest of the calls."""
    with ThreadPoolExecutor(len(calls)) as pool:
        running, times = [pool.submit(timed, call) for call in calls], []
        while not all(call.done() for call in running):
            times.append(timed(other, "show clock")[0])
    return max(times), max(call.result()[0] for call in running)


with agent_and_client() as (agent, client), routers(1) as [port], Devices() as devices:
    other = executor(client, agent.node(f"telnet://127.0.0.1:{port}"))
    other("show clock")
    nodes = [agent.node(devices.start(router({b"show noise": NOISE + b"\r\n"}))) for _ in range(CALLERS)]
    for node in nodes:
        node.call("open", "--ttl-ms", 3_600_000)
        node.output("show noise")
    callers = [costly_calls(agent, node, number) for number, node in enumerate(nodes)]
    for kind in callers[0]:
        slowest, longest = zip(*(beside(other, [calls[kind] for calls in callers]) for _ in range(RUNS)), strict=True)
        print(f"{kind}: the slowest exec {median(slowest):.1f} ms ({max(slowest):.1f} at worst);", end=" ")
        print(f"the slowest costly call {median(longest):.0f} ms")
