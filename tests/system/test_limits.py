"""Past each limit there is a refusal, and the agent carries on."""

import socket
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from eveiac import Client, EveIacError, ExecConsoleRequest, pack_lab
from harness import GUEST, Agent, code, eventually, router

MEMORY_CAP = ["prlimit", f"--data={256 << 20}"]
FOREVER = ("--expect", "never", "--timeout-ms", 600_000)


@pytest.fixture
def limited(tmp_path, devices):
    def start(**limits):
        options = {"config": {"limits": limits}, "prefix": MEMORY_CAP, "env": {"TOKIO_WORKER_THREADS": "2"}}
        return devices.enter_context(Agent(tmp_path, **options))

    return start


def assert_past(result, key):
    assert code(result) == "limit_exceeded", result
    assert f"limits.{key}" in result["error"]["message"]


def test_hubs_and_sessions(limited, devices):
    agent = limited(hubs=1, sessions_per_console=1)
    node = agent.node(devices.start(router()))
    session = node.call("open")["session_id"]
    assert_past(node.call("open"), "sessions_per_console")
    assert_past(agent.node(devices.start(router())).exec("show a"), "hubs")
    agent.call("console", "close", node.lab, session)
    assert node.call("open")["ok"]


@pytest.mark.parametrize("key", ["waiters_per_console", "calls"])
def test_waiters(limited, devices, key):
    agent = limited(**{key: 1})
    node = agent.node(devices.start(router()))
    with node.start("wait", *FOREVER) as waiting:
        eventually(lambda: agent.has_calls(1))
        assert_past(node.call("wait", *FOREVER), key)
        waiting.terminate()
    eventually(lambda: agent.has_calls(0))
    assert node.wait("R1#")


def test_the_queue(limited, devices):
    agent, typed = limited(queue_per_console=1), bytearray()
    node = agent.node(devices.start(router(typed=typed)))
    (node.lab / "hold.yaml").write_text("steps: [{expect: never, timeout_ms: 600000}]")
    with node.start("run", node.lab / "hold.yaml") as holding:
        eventually(lambda: agent.has_calls(1))
        assert_past(node.exec("show a"), "queue_per_console")
        assert (node.wait("R1#")["ok"], typed) == (True, b"")
        holding.terminate()


def test_sizes(limited):
    agent = limited(lab_bytes=1000, pattern_bytes=10, request_bytes=100_000)
    assert_past(agent.node("sim:router", notes="x" * 1000).exec("show a"), "lab_bytes")
    node = agent.node("sim:router")
    assert_past(node.call("wait", "--expect", "a" * 11), "pattern_bytes")
    assert_past(node.run({"expect": "a" * 11}), "pattern_bytes")
    assert code(node.run({"send_lines": ["x" * 100] * 1000})) == "limit_exceeded"


def test_guests_and_terminals(limited):
    agent = limited(guests=1, terminals=1)
    lab = agent.lab(a={"guest": f"command:{GUEST} --stdio"}, b={"guest": f"command:env {GUEST} --stdio"})
    with Client(agent.address) as client, client.machine(pack_lab(lab), "a").terminal():
        with pytest.raises(EveIacError, match="limits.terminals"):
            client.machine(pack_lab(lab), "a").terminal()
        assert_past(agent.call("machine", "stats", lab, "b"), "guests")


def test_more_output_than_memory(limited, devices):
    agent, count = limited(output_bytes=4 << 20), 12
    output = (b"x" * 998 + b"\r\n") * 7_500
    nodes = [agent.node(devices.start(router({b"show all": output}))) for _ in range(count)]

    def show_all(node):
        fields = {"node": "n_1", "command": "show all", "timeout_ms": 60_000, "max_output_bytes": 64 << 20}
        result = client.exec_console(ExecConsoleRequest(lab=pack_lab(node.lab).lab, **fields), check=False)
        return result.sent, result.truncated, "limits.output_bytes" in result.error.message, result.error.recoverable

    with Client(agent.address) as client, ThreadPoolExecutor(count) as pool:
        assert list(pool.map(show_all, nodes)) == [(True, True, True, False)] * count
    assert nodes[0].output("show a") == "SHOW A\n"


def test_running_out_of_descriptors(tmp_path, devices):
    with Agent(tmp_path, prefix=["prlimit", "--nofile=32:64"]) as agent, Client(agent.address) as client:
        with open(f"/proc/{agent.process.pid}/limits") as limits:
            assert ["64", "64"] in [line.split()[3:5] for line in limits if "open files" in line]
        held, other = (pack_lab(agent.node(devices.start(router())).lab).lab for _ in range(2))

        def show(lab):
            return client.exec_console(ExecConsoleRequest(lab=lab, node="n_1", command="show a"), check=False)

        assert show(held).ok
        crowd = [socket.socket(socket.AF_UNIX) for _ in range(100)]
        for connection in crowd:
            connection.connect(agent.address.removeprefix("unix:"))
        eventually(lambda: "could not accept" in agent.log())
        assert "Too many open files" in show(other).error.message
        assert show(held).output == "SHOW A\n"
        for connection in crowd:
            connection.close()
        assert agent.call("agent", "status")["ok"]
        eventually(lambda: show(other).ok)


def test_metrics_are_opt_in_and_count_calls(agent, tmp_path, devices):
    assert agent.started["metrics"] is None
    with Agent(tmp_path, config={"metrics_listen": "127.0.0.1:0"}) as measured:
        node = measured.node(devices.start(router()))
        node.output("show a")
        node.call("wait", "--expect", "never", "--timeout-ms", 1)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(measured.started["metrics"]) as reply:
            lines = reply.read().decode().splitlines()
    assert {
        "eve_iac_hubs_connected 1",
        'eve_iac_calls_total{kind="exec",outcome="ok"} 1',
        'eve_iac_calls_total{kind="wait",outcome="wait_timeout"} 1',
        'eve_iac_call_seconds_count{kind="exec"} 1',
    } <= set(lines)
