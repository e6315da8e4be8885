"""eve-iac-guest in Linux under QEMU, with no network device, through its virtio-serial port."""

import hashlib
import os
import random
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from eveiac import Client, ConsoleError, EveIacError, pack_lab
from harness import LINUX_LOGIN, ROOT, Agent, code, eventually
from terminal import Terminal
from timeouts import output_at_timeout

STATIC_GUEST = os.environ["EVE_IAC_STATIC_GUEST"]
DATA = random.Random(1).randbytes(2_000_000)


@pytest.fixture(scope="module")
def port(agent):
    return f"{agent.runtime.name}/guest"


@pytest.fixture(scope="module")
def node(agent, consoles, port):
    node = agent.node(consoles.start("linux-guest", port, STATIC_GUEST), guest=f"unix:{port}", **LINUX_LOGIN)
    node.call("open", "--ttl-ms", 3_600_000)
    assert agent.call("console", "ready", node.lab, "--all", "--timeout-ms", 80_000)["ok"]
    return node


@pytest.fixture
def machine(agent, node):
    with Client(agent.address) as client:
        yield client.machine(pack_lab(node.lab), "n_1")


def shell(machine, script):
    return machine.exec("sh", ["-c", script]).stdout


def runs(machine, command):
    return command in machine.exec("ps", ["-o", "args"]).stdout.splitlines()


def use_every_call(machine, lab):
    result = machine.exec("sh", ["-c", 'echo "$1"; echo err >&2; exit 7', "sh", "$HOME; *"])
    assert (result.exit_code, result.stdout, result.stderr) == (7, "$HOME; *\n", "err\n")
    assert output_at_timeout(machine, "sh", ["-c", "echo begun; sleep 701 & sleep 702"]) == "begun\n"
    eventually(lambda: not runs(machine, "sleep 701"))

    (lab / "data").write_bytes(DATA)
    (lab / "data").chmod(0o750)
    assert machine.copy_to("data", "/tmp/data").size == len(DATA)
    assert (
        shell(machine, "stat -c %a /tmp/data; sha256sum </tmp/data") == f"750\n{hashlib.sha256(DATA).hexdigest()}  -\n"
    )
    machine.copy_from("/tmp/data", "new/folder/data")
    assert ((lab / "new/folder/data").read_bytes(), (lab / "new/folder/data").stat().st_mode & 0o777) == (DATA, 0o750)

    stats = machine.stats()
    assert 0 < stats.mem_used < stats.mem_total < 256 << 20
    assert 0 <= stats.cpu_pct <= 100
    assert ("/small", 0, 1 << 20) in [(disk.mount, disk.used, disk.total) for disk in stats.disks]

    ops = machine.as_login("ops")
    assert shell(ops, "id -Gn; pwd; echo $USER $HOME") == "ops net\n/home/ops\nops /home/ops\n"
    assert shell(machine, "id -un") == "root\n"
    with ops.terminal() as terminal:
        terminal.send_line("id -un; stty size; echo rest$((1+1))")
        assert terminal.expect(r"\d+ \d+\r", 60).endswith("ops\r\n32 120\r")
        assert terminal.expect("rest2", 60) == "\nrest2"
        with pytest.raises(ConsoleError, match="wait_timeout"):
            terminal.expect("rest2", 0.1)
        eventually(lambda: "$" in terminal.read())
        terminal.resize(80, 25)
        terminal.send(b"stty size; sleep 703\r")
        terminal.expect("25 80", 60)
        eventually(lambda: runs(machine, "sleep 703"))
    assert not runs(machine, "sleep 703")


def test_every_call_before_and_after_a_reboot(agent, node, machine):
    assert shell(machine, "ls /sys/class/net") == "lo\n"
    use_every_call(machine, node.lab)
    with machine.terminal() as terminal:
        terminal.send_line("reboot -f")
        with pytest.raises(ConsoleError, match="connection_lost"):
            terminal.expect("never", 80)
    assert agent.call("console", "ready", node.lab, "--all", "--timeout-ms", 80_000)["ok"]
    assert machine.exec("ls", ["/tmp/data"]).exit_code == 1
    use_every_call(machine, node.lab)


def test_it_is_small(machine):
    assert Path(STATIC_GUEST).stat().st_size < 8_000_000
    assert int(shell(machine, "grep VmHWM /proc/$PPID/status").split()[1]) < 10_000


def test_files_are_reached_as_the_login(node, machine):
    ops = machine.as_login("ops")
    shell(
        machine, "echo secret >/tmp/private; echo shared >/tmp/net; chgrp net /tmp/net; chmod 640 /tmp/private /tmp/net"
    )
    ops.copy_from("/tmp/net", "net")
    ops.copy_to("net", "/home/ops/net")
    assert shell(machine, "stat -c %U:%G /home/ops/net; cat /home/ops/net") == "ops:ops\nshared\n"
    machine.copy_to("net", "/home/ops/net")
    assert shell(machine, "stat -c %U:%G /home/ops/net") == "ops:ops\n"
    for copy in (lambda: ops.copy_from("/tmp/private", "private"), lambda: ops.copy_to("net", "/etc/net")):
        with pytest.raises(EveIacError, match="Permission denied"):
            copy()
    assert not (node.lab / "private").exists()


def test_a_full_disk_leaves_the_old_file_whole(node, machine):
    (node.lab / "large").write_bytes(DATA)
    shell(machine, "echo old >/small/file")
    with pytest.raises(EveIacError, match="No space left"):
        machine.copy_to("large", "/small/file")
    assert shell(machine, "ls -A /small; cat /small/file; rm /small/file") == "file\nold\n"


def test_a_killed_clients_shell_dies(agent, node, machine):
    script = f"""from eveiac import *
terminal = Client().machine(pack_lab({str(node.lab)!r}), "n_1").terminal()
terminal.send_line("trap '' HUP; sleep 704")
terminal.expect("never", 600)"""
    client = subprocess.Popen([sys.executable, "-c", script], env={**agent.env, "PYTHONPATH": f"{ROOT}/sdk-python/src"})
    eventually(lambda: runs(machine, "sleep 704"))
    client.kill()
    client.wait()
    eventually(lambda: not runs(machine, "sleep 704"))


def test_the_command_line(agent, node):
    done = agent.plain("machine", "exec", node.lab, "n_1", "--", "sh", "-c", r"printf 'a\033[2Jb' >&2; echo c; exit 42")
    assert (done.returncode, "\x1b" in done.stderr, done.stderr[0], done.stdout) == (42, False, "a", "c\n")
    assert agent.call("machine", "copy-to", node.lab, "n_1", "topology.yml", "/tmp/t")["ok"]
    assert agent.call("machine", "copy-from", node.lab, "n_1", "/tmp/t", "out/t")["ok"]
    assert (node.lab / "out/t").read_text() == (node.lab / "topology.yml").read_text()
    assert "/small" in agent.plain("machine", "stats", node.lab, "n_1").stdout
    assert code(agent.call("machine", "exec", node.lab, "n_1", "--as-login", "nobody", "id")) == "guest_error"

    with Terminal(agent, "machine", "terminal", node.lab, "n_1") as terminal:
        terminal.see("# ")
        terminal.resize(99, 44)
        terminal.type("until [ \"$(stty size)\" = '44 99' ]; do sleep 0.1; done; exit 9\r")
        assert (terminal.process.wait(), terminal.is_restored()) == (9, True)


def test_a_new_agent_recovers_from_a_killed_one_and_stale_bytes(agent, node, tmp_path):
    """It comes last, as it takes the port from the others' agent."""
    agent.start("machine", "exec", node.lab, "n_1", "sleep", "705")
    eventually(lambda: "sleep 705" in agent.call("machine", "exec", node.lab, "n_1", "ps")["stdout"])
    agent.process.kill()
    with socket.socket(socket.AF_UNIX) as stale:
        stale.connect(f"{agent.runtime.name}/guest")
        stale.sendall(DATA[:20_000] + b"\xf9eve-iac hel")
    with Agent(tmp_path) as successor:
        eventually(lambda: "sleep 705" not in successor.call("machine", "exec", node.lab, "n_1", "ps")["stdout"])
