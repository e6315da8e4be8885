"""Wrong requests and misbehaving consoles get a clear result, and other consoles carry on."""

import base64
import json
import socket
import threading

import pytest
from harness import Agent, code, eventually, free_port, router


@pytest.mark.parametrize(
    "arguments",
    [
        ("exec", "show a", "--timeout-ms", 60_001),
        ("exec", "show a\nreload"),
        ("exec", "x" * 20_000),
        ("exec", "show a", "--max-output-bytes", 65 << 20),
        ("wait", "--expect", "(?<=a)b"),
        ("history", "--bytes", 65_537),
    ],
    ids=lambda arguments: repr(arguments)[:40],
)
def test_a_wrong_request_is_refused_before_dialling(agent, devices, arguments):
    dialled = []
    result = agent.node(devices.start(dialled.append)).call(*arguments)
    assert (code(result), result["exit"], dialled) == ("invalid_argument", 2, [])


def test_an_oversized_lab(agent):
    node = agent.node("sim:router", notes="x" * (20 << 20))
    assert code(node.exec("show a")) == "limit_exceeded"


def test_a_refused_port_and_a_missing_program(agent):
    for console in (f"telnet://127.0.0.1:{free_port()}", "command:no-such-program"):
        result = agent.node(console).exec("show a")
        assert (code(result), result["error"]["recoverable"], result["sent"]) == ("connect_failed", True, False)


def test_a_silent_port(agent, devices):
    result = agent.node(devices.start(lambda connection: connection.recv(1))).exec("show a", "--timeout-ms", 1000)
    assert (code(result), result["exit"]) == ("no_prompt", 124)


def test_a_port_that_hangs_up(agent, devices):
    assert code(agent.node(devices.start(lambda connection: None)).exec("show a")) == "connection_lost"


@pytest.mark.parametrize("scheme", ["telnet", "tcp"])
def test_a_stray_0xff(agent, devices, scheme):
    node = agent.node(devices.start(router({b"show a": b"a\xffb\r\nc\r\n"}), scheme))
    assert node.output("show a") == "a\ufffdb\nc\n"
    assert b"a\xffb" in base64.b64decode(node.call("history")["data"])


def test_a_flood_slows_no_other_console_to_a_halt(agent, devices):
    ended = threading.Event()
    devices.callback(ended.set)

    def flood(connection):
        while not ended.is_set():
            connection.sendall(b"no end in sight\r\n" * 4096)

    flooded = agent.node(devices.start(flood))
    flooded.call("open", "--mode", "observe")
    flooded.wait("sight")
    assert agent.node(devices.start(router())).output("show a") == "SHOW A\n"
    assert code(flooded.exec("show a", "--timeout-ms", 300)) == "no_prompt"
    assert len(base64.b64decode(flooded.call("history")["data"])) == 65_536


def test_device_text_reaches_a_terminal_without_control_sequences(agent, devices):
    node = agent.node(devices.start(router({b"show a": b"\x1b]0;title\x07\x1b[31ma\xc2\x9b2J\x07\r\n"})))
    assert agent.plain("console", "exec", node.lab, "n_1", "show a").stdout == "a2J\n"


def test_stopping_the_agent_fails_the_calls_in_flight(tmp_path):
    with Agent(tmp_path) as agent, socket.create_server(("127.0.0.1", 0)) as silent:
        node = agent.node(f"tcp://127.0.0.1:{silent.getsockname()[1]}")
        waiting = node.start("wait", "--expect", "never", "--timeout-ms", 600_000, "--json")
        eventually(lambda: agent.has_calls(1))
        agent.process.terminate()
        result = json.loads(waiting.communicate()[0])
        assert (code(result), waiting.returncode) == ("no_agent", 3)
        assert "stopped" in result["error"]["message"]
