"""Commands that outlast their call: retries, following, reconnecting, and what the agent's log says of callers."""

import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from eveiac import Client, ExecConsoleRequest, pack_lab
from harness import GUEST, PATIENCE, code, eventually

BASH = "command:env 'PS1=lab@box:~$ ' bash --norc -i"


@pytest.fixture
def node(agent):
    """Bash, in a folder with a pipe called gate, at which `cat gate` waits for the test."""
    node = agent.node(BASH, guest=f"command:{GUEST} --stdio")
    os.mkfifo(node.lab / "gate")
    node.output("true")
    return node


def open_gate(node, text=""):
    (node.lab / "gate").write_text(text)


def leave_running(node, command):
    """An attempt whose time is up before its line is typed has not run, and is made again."""
    return eventually(lambda: (result := node.exec(command, "--timeout-ms", 300))["sent"] and result)


def test_impatient_callers_who_retry_run_each_command_once(agent, node):
    lab = pack_lab(node.lab).lab

    def call(number):
        command = f"echo {number} >>trace; until [ -e go{number} ]; do sleep 0.01; done; echo done {number}"
        request = ExecConsoleRequest(lab=lab, node="n_1", command=command, timeout_ms=30)
        while not (result := client.exec_console(request, check=False)).ok:
            assert result.error.recoverable, result.error
            if result.sent:
                (node.lab / f"go{number}").touch()
        assert result.output == f"done {number}\n"
        return result.resumed

    with Client(agent.address) as client, ThreadPoolExecutor(4) as callers:
        assert all(callers.map(call, range(40)))
    assert sorted(map(int, (node.lab / "trace").read_text().split())) == list(range(40))


def test_collect_and_again(node):
    command = "echo ran >>trace; cat gate"
    left = leave_running(node, command)
    assert (code(left), left["exit"]) == ("command_timeout", 124)
    open_gate(node, "first\n")
    assert node.call("collect", left["command_id"], "--timeout-ms", 80_000)["output"] == "first\n"
    leave_running(node, command)
    open_gate(node, "second\n")
    again = node.start("exec", command, "--again", "--timeout-ms", 60_000, text=True)
    eventually(lambda: (node.lab / "trace").read_text().count("ran") == 3)
    open_gate(node, "third\n")
    assert again.communicate() == ("third\n", "")
    assert node.output(command) == "second\n"


def test_follow_prints_each_line_before_the_next_exists(node):
    with node.start("exec", "echo one; cat gate", "--follow", "--timeout-ms", 300_000, text=True) as call:
        assert call.stdout.readline() == "one\n"
        open_gate(node, "two")
        assert (call.stdout.read(), call.stderr.read(), call.wait()) == ("two", "", 0)


def test_ctrl_c_aborts_what_is_followed(node):
    with node.start("exec", "echo one; cat gate", "--follow", "--timeout-ms", 300_000, "--json") as call:
        assert json.loads(call.stdout.readline())["command_id"]
        assert json.loads(call.stdout.readline())["output"] == "one\n"
        call.send_signal(signal.SIGINT)
        assert (code(json.loads(call.stdout.read())), call.wait()) == ("interrupted", 130)
    assert node.output("echo $?") == "130\n"


def test_ctrl_c_gets_through_while_nobody_reads(node):
    with node.start("exec", "seq 300000; echo >gate; cat", "--follow", "--timeout-ms", 300_000) as call:
        (node.lab / "gate").read_text()
        call.send_signal(signal.SIGINT)
        assert call.wait(PATIENCE) == 130
    assert node.output("echo next") == "next\n"


def test_a_stalled_follower_holds_nobody_up_and_is_told_what_it_missed(node):
    size = 40_000_000
    flood = f"echo one; yes {'x' * 999} | head -c {size}"
    with node.start("exec", flood, "--follow", "--timeout-ms", 300_000, text=True) as call:
        assert call.stdout.readline() == "one\n"
        assert node.output("echo next") == "next\n"
        printed, notes = call.stdout.read(), call.stderr.read()
    lost = sum(map(int, re.findall(r"gap: about (\d+) bytes", notes)))
    assert (lost > 0, len(printed) + lost, call.returncode) == (True, size, 1)


def test_reconnect_leaves_a_program_that_no_key_stops_while_somebody_watches(node):
    first_shell = node.output("echo $$")
    with node.start("watch", "--json") as watcher:
        hub_id = json.loads(watcher.stdout.readline())["hub_id"]
        leave_running(node, "trap '' INT; touch trapped; cat gate")
        eventually((node.lab / "trapped").exists)
        assert "console reconnect" in node.exec("", "--interrupt", "--timeout-ms", 3000)["error"]["message"]
        assert node.call("reconnect")["hub_id"] == hub_id
        assert node.output("echo $$") != first_shell
        assert "disconnected" in (json.loads(line)["kind"] for line in watcher.stdout)
        watcher.terminate()
    assert first_shell in node.call("history")["text"]
    eventually(lambda: not Path("/proc", first_shell.strip()).exists())


def test_a_guests_program_is_followed(agent, node):
    script = f"echo one; cat {node.lab}/gate >&2; head -c 20000000 /dev/zero; exit 3"
    with agent.start("machine", "exec", node.lab, "n_1", "--follow", "--", "sh", "-c", script) as call:
        assert call.stdout.readline() == b"one\n"
        open_gate(node, "two\n")
        assert (len(call.stdout.read()), call.stderr.read(), call.wait()) == (20_000_000, b"two\n", 3)


def test_the_log_names_the_lab_and_a_caller_that_has_no_environment(agent, node):
    program = f"""
from eveiac import *
lab = pack_lab({str(node.lab)!r}).lab
Client({agent.address!r}).exec_console(ExecConsoleRequest(lab=lab, node="n_1", command="id"))
"""
    env = {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-"], stdin=subprocess.PIPE, env=env, text=True) as caller:
        caller.communicate(program, timeout=PATIENCE)
    user = subprocess.check_output(["id", "-un"], text=True).strip()
    eventually(lambda: f'who="{user} (python)" pid={caller.pid} lab="{node.lab.name}" node="n_1"' in agent.log())
