"""Prints the median microseconds of an exec: bare stub, stub with headers, SDK. Arguments: COMMAND CALLS."""

import asyncio
import sys
from functools import partial
from statistics import median
from time import perf_counter

import grpc
from eveiac import AsyncClient, Client, ExecConsoleRequest, ExecResult, pack_lab

COMMAND, CALLS = sys.argv[1], int(sys.argv[2])
LAB = pack_lab("lab").lab
HEADERS = (("x-eve-iac-owner", "ci (overhead.py)"), ("x-eve-iac-lab", "0123456789abcdef" * 2))
OPTIONS = [("grpc.default_authority", "localhost")]


def bare_stub(channel):
    """What grpcio-tools' generated stub holds."""
    path = "/eveiac.v1.ConsoleService/ExecConsole"
    return channel.unary_unary(path, ExecConsoleRequest.SerializeToString, ExecResult.FromString, True)


async def compare(name, stub, sdk):
    times = {stub: [], partial(stub, timeout=40, metadata=HEADERS): [], sdk: []}
    for _ in range(CALLS):
        for call, taken in times.items():
            began = perf_counter()
            result = call(ExecConsoleRequest(lab=LAB, node="n_1", command=COMMAND))
            if not isinstance(result, ExecResult):
                result = await result
            taken.append((perf_counter() - began) * 1e6)
            assert result.ok
    print(name, *map(median, times.values()))


async def main():
    with Client() as client, grpc.insecure_channel(client.address, OPTIONS) as channel:
        await compare("Python", bare_stub(channel), client.exec_console)
    async with AsyncClient() as client, grpc.aio.insecure_channel(client.address, OPTIONS) as channel:
        await compare("Python-async", bare_stub(channel), client.exec_console)


asyncio.run(main())
