"""serial: consoles, on a PTY, and unix: consoles."""

import fcntl
import os
import socket
import struct
import termios
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest
from harness import code, router

# Reads any speed, where Python knows only the traditional ones.
TCGETS2 = 0x802C542A


@pytest.fixture
def port():
    device, tty = os.openpty()

    def serve():
        line = SimpleNamespace(recv=lambda count: os.read(device, count), sendall=lambda data: os.write(device, data))
        with suppress(OSError):
            line.recv(1)
            router()(line)

    serving = threading.Thread(target=serve, daemon=True)
    serving.start()
    yield tty
    os.close(tty)


def test_a_serial_port_gets_its_line_settings_and_one_reader(agent, port, tmp_path):
    node = agent.node(f"serial:{os.ttyname(port)}?baud=115200&stop_bits=2&flow=rtscts")
    first = node.exec("show a", "--wake")
    assert first["output"] == "SHOW A\n", first
    _, _, control, local, _, speed = struct.unpack("4I20x2I", fcntl.ioctl(port, TCGETS2, bytes(44)))
    assert (speed, local & termios.ECHO) == (115_200, 0)
    assert control & termios.CSTOPB and control & termios.CRTSCTS
    assert node.run({"send_break": True})["ok"]

    (tmp_path / "by-id").symlink_to(os.ttyname(port))
    assert agent.node(f"serial:{tmp_path}/by-id").call("history")["hub_id"] == first["hub_id"]


def test_changed_line_settings_reach_a_port_that_is_open(agent, port):
    for baud in (9600, 57_600):
        assert agent.node(f"serial:{os.ttyname(port)}?baud={baud}").output("show a", "--wake") == "SHOW A\n"
        assert struct.unpack("40xI", fcntl.ioctl(port, TCGETS2, bytes(44))) == (baud,)


def test_a_port_that_is_locked_missing_or_no_terminal(agent, port):
    fcntl.flock(port, fcntl.LOCK_EX)
    for path, cause in [(os.ttyname(port), "close the program"), ("none", "No such"), ("topology.yml", "not a term")]:
        result = agent.node(f"serial:{path}").exec("show a")
        assert code(result) == "connect_failed"
        assert cause in result["error"]["message"]


def test_a_unix_socket(agent):
    path = f"{agent.runtime.name}/console"
    with socket.create_server(path, family=socket.AF_UNIX) as listener:
        threading.Thread(target=lambda: router()(listener.accept()[0]), daemon=True).start()
        assert agent.node(f"unix:{path}").output("show a") == "SHOW A\n"
