"""A 1 GB copy to and from a guest over --stdio, beside a plain pipe, with a terminal in use."""

import filecmp
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from common import agent_and_client, median_ms, timed
from eveiac import pack_lab
from harness import GUEST

ROUNDS = 5


def peak_mib(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def echo(terminal):
    terminal.send("x")
    terminal.expect("x")


# In memory, so that no disk is measured.
with agent_and_client() as (agent, client), tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
    source, copy = f"{folder}/source", f"{folder}/copy"
    with open(source, "wb") as file:
        file.writelines(os.urandom(1_000_000) for _ in range(1000))
    lab = agent.lab(n_1={"guest": f"command:{GUEST} --stdio"})
    machine = client.machine(pack_lab(lab), "n_1")
    guest = int(machine.exec("sh", ["-c", "echo $PPID"]).stdout)

    def copy_ms(work):
        def once():
            Path(copy).unlink(missing_ok=True)
            return timed(work)[0]

        took = median(once() for _ in range(ROUNDS))
        assert filecmp.cmp(source, copy, shallow=False)
        return took

    pipe = copy_ms(lambda: subprocess.check_output(f"cat {source} | tee {copy} | openssl sha256", shell=True))
    print(f"cat | tee | openssl sha256: {pipe:.0f} ms")
    print(f"Peak memory before: agent {peak_mib(agent.process.pid):.0f} MiB, guest {peak_mib(guest):.1f} MiB")
    for verb in ("copy-to", "copy-from"):
        took = copy_ms(lambda verb=verb: agent.plain("machine", verb, lab, "n_1", source, copy, check=True))
        print(f"machine {verb}: {took:.0f} ms, {pipe / took:.2f} of the pipe's speed")
    print(f"Peak memory after: agent {peak_mib(agent.process.pid):.0f} MiB, guest {peak_mib(guest):.1f} MiB")

    with machine.terminal() as terminal:
        terminal.send_line("echo $((6*7)); exec cat")
        terminal.expect("42")
        usual, beside = median_ms(200, echo, terminal), []
        copying = agent.start("machine", "copy-to", lab, "n_1", source, copy)
        while copying.poll() is None:
            beside.append(timed(echo, terminal)[0])
        print(f"A key's echo: {usual:.1f} ms; during a copy {median(beside):.1f} ms, and {max(beside):.0f} at worst")
