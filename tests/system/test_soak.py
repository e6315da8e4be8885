"""No `ok` has another output, no command runs damaged and no key goes unasked. docs/evidence.md has the long run."""

import asyncio
import os
from random import Random

from eveiac import AsyncClient, pack_lab
from soak.callers import Callers, Report
from soak.devices import KINDS
from soak.relay import Relay

OPERATIONS = int(os.environ.get("SOAK_OPERATIONS", 2500))
SEED = os.environ.get("SOAK_SEED", "1")
# Of each kind. Every other one drops keys.
CONSOLES = int(os.environ.get("SOAK_CONSOLES", 4))
CALLERS = 3
MAX_ERROR_SHARE = 1 / 1000


async def soak(agent, folder):
    report = Report()
    names = {f"{kind}-{number}": (kind, number) for kind in KINDS for number in range(CONSOLES)}
    relays = {
        name: Relay(
            KINDS[kind](folder / name), Random(f"{SEED} {name}"), number % 2 == 1, (folder / f"{name}.log").open("w")
        )
        for name, (kind, number) in names.items()
    }
    lab = pack_lab(agent.lab(**{name: {"console": await relay.start()} for name, relay in relays.items()})).lab

    async def use(client, name):
        callers = Callers(client, lab, name, relays[name], report, has_transcripts=names[name][1] % 4 >= 2)
        await callers.set_up()
        randoms = [Random(f"{SEED} {name} {number}") for number in range(CALLERS)]
        await asyncio.gather(*(callers.call_until(lambda: report.operations.total() >= OPERATIONS, r) for r in randoms))
        await callers.conclude()

    try:
        async with AsyncClient(agent.address) as client:
            await asyncio.gather(*(use(client, name) for name in names))
    finally:
        for relay in relays.values():
            relay.stop()
    return report


def test_soak(agent, tmp_path):
    report = asyncio.run(soak(agent, tmp_path))
    print(report, *report.errors[False][:20], *report.errors[True][:5], sep="\n")
    faults = report.wrong_outputs[:20] + report.damaged_commands[:20] + report.unasked_keys[:20]
    assert not faults, "\n".join([*faults, f"Each console's bytes are in {tmp_path}"])
    assert report.dropped_keys > 0
    assert len(report.errors[False]) <= report.patient_calls[False] * MAX_ERROR_SHARE
