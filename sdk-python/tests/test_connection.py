"""A client's connection to an agent that stops, freezes or is interrupted. Each test has an agent of its own."""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import eveiac
from eveiac import AsyncClient, Client, GetAgentStatusRequest, ListNodesRequest, NoAgentError, _settings, pack_lab

SHELL = {"console": "command:env PS1=box:~$\\  sh"}
GATED = "echo once >>sent; cat gate"


@pytest.fixture(autouse=True)
def own_agent(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        yield
        subprocess.run(["eve-iac", "agent", "stop"], check=True, capture_output=True)


@pytest.fixture
def folder(make_lab):
    """Opening its `gate` for writing waits until the gated command runs."""
    folder = make_lab(box=SHELL)
    os.mkfifo(folder / "gate")
    return folder


def gated(folder, timeout_ms=60_000):
    lab = pack_lab(folder).lab
    return eveiac.ExecConsoleRequest(lab=lab, node="box", command=GATED, timeout_ms=timeout_ms, wake=True)


def status(client):
    return client.get_agent_status(GetAgentStatusRequest())


def wait_until_no_call_is_left():
    with Client() as client:
        while status(client).calls:
            pass


def test_an_idle_connection_to_an_agent_that_has_gone_costs_no_call():
    with Client() as client:
        first = status(client).pid
        subprocess.run(["eve-iac", "agent", "stop"], check=True)
        assert status(client).pid != first


def test_threads_get_their_own_answers(tmp_path):
    def ask(number):
        (tmp_path / f"{number}.yml").write_text(f"name: lab{number}\nnodes: {{}}\n#{'x' * number * 100}")
        return client.list_nodes(ListNodesRequest(lab=pack_lab(tmp_path / f"{number}.yml").lab)).lab_name

    with Client() as client, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(200))) == [f"lab{number}" for number in range(200)]


def test_closing_a_client_cancels_its_call(folder):
    with ThreadPoolExecutor() as threads, Client() as client:
        calling = threads.submit(client.exec_console, gated(folder))
        with open(folder / "gate", "w"):
            client.close()
            assert isinstance(calling.exception(), NoAgentError)
            wait_until_no_call_is_left()


INTERRUPTED = f"""
import os, signal, sys, eveiac
signal.signal(signal.SIGINT, signal.default_int_handler)
lab = eveiac.open_lab(".")
lab["box"].ready()
if sys.argv[1] == "child" and os.fork():
    sys.exit(os.wait()[1])
print(os.getpid(), flush=True)
try:
    lab["box"].exec({GATED!r}, timeout=600)
except KeyboardInterrupt:
    while lab.client.get_agent_status(eveiac.GetAgentStatusRequest()).calls:
        pass
    print("freed")
"""


@pytest.mark.parametrize("caller", ["parent", "child"])
def test_ctrl_c_frees_the_call_and_leaves_the_client_usable(folder, caller):
    # With fork support off, the child's calls are made by another interpreter.
    env = os.environ | ({"GRPC_ENABLE_FORK_SUPPORT": "0"} if caller == "child" else {})
    command = [sys.executable, "-c", INTERRUPTED, caller]
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as program:
        pid = int(program.stdout.readline())
        with open(folder / "gate", "w"):
            os.kill(pid, signal.SIGINT)
            assert (program.stdout.read(), program.wait()) == ("freed\n", 0)
    assert (folder / "sent").read_text() == "once\n"


def test_a_call_ends_at_its_deadline(folder, monkeypatch):
    monkeypatch.setattr("eveiac._link._DEADLINE_GRACE_S", -59.5)
    request = eveiac.WaitConsoleRequest(lab=pack_lab(folder).lab, node="box", pattern="never", timeout_ms=60_000)
    with Client() as client, pytest.raises(NoAgentError):
        client.wait_console(request)
    monkeypatch.setattr("eveiac._link._DEADLINE_GRACE_S", 30)
    wait_until_no_call_is_left()


WAITS = ("grpc.keepalive_time_ms", "grpc.http2.ping_timeout_ms", "grpc.min_reconnect_backoff_ms")


def test_a_handle_gives_up_on_a_frozen_agent_within_45_s():
    options = dict(_settings._CHANNEL_OPTIONS)
    assert sum(options[name] for name in WAITS) / 1000 + eveiac._handle_requests._RECONNECT_S < 45


async def exec_with_asyncio(request):
    async with AsyncClient() as client:
        await client.exec_console(request)


async def follow_with_asyncio(request):
    async with AsyncClient() as client:
        async for _ in client.follow_console_exec(request):
            pass


CALLS = {
    "unary": lambda request: Client().exec_console(request),
    "stream": lambda request: list(Client().follow_console_exec(request)),
    "asyncio unary": lambda request: asyncio.run(exec_with_asyncio(request)),
    "asyncio stream": lambda request: asyncio.run(follow_with_asyncio(request)),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_frozen_agent_is_noticed(folder, monkeypatch, call):
    with Client() as client:
        agent = status(client).pid
    hurried = tuple((name, value // 10 if name in WAITS else value) for name, value in _settings._CHANNEL_OPTIONS)
    monkeypatch.setattr(_settings, "_CHANNEL_OPTIONS", hurried)
    with ThreadPoolExecutor() as threads:
        calling = threads.submit(call, gated(folder))
        with open(folder / "gate", "w"):
            os.kill(agent, signal.SIGSTOP)
            try:
                # The second call meets the frozen agent while it connects.
                for error in (calling.exception(), threads.submit(call, gated(folder)).exception()):
                    assert isinstance(error, NoAgentError) and "has stopped answering" in error.message
            finally:
                os.kill(agent, signal.SIGCONT)
