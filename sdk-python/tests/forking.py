"""Programs that fork, each run in a process of its own: `forking.py PROGRAM ARGUMENT...` beside the folder `lab`."""

import asyncio
import gc
import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from queue import Queue

import pytest

import eveiac
from eveiac import AsyncClient, Client, GetAgentStatusRequest, RequestError

GATED = "echo once >>sent; echo first; cat gate"


def status(client):
    return client.get_agent_status(GetAgentStatusRequest())


async def async_status(client=None):
    return await (client or AsyncClient()).get_agent_status(GetAgentStatusRequest())


def session_ids(lab):
    request = eveiac.ListConsoleSessionsRequest(lab=lab.packed.lab)
    return {session.session_id for session in lab.client.list_console_sessions(request).sessions}


def is_child():
    """The parent goes on once its child has exited well."""
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
    return not child


def in_worker(work):
    worker = multiprocessing.get_context("fork").Process(target=work)
    worker.start()
    worker.join()
    assert worker.exitcode == 0, worker.exitcode


def is_refused(call):
    with pytest.raises(RequestError, match="spawn") as caught:
        call()
    return caught.value.code == eveiac.ErrorCode.UNSUPPORTED


@contextmanager
def call_in_flight(lab):
    """The call is below the handles, which would hide a cut by collecting the result."""
    request = eveiac.ExecConsoleRequest(lab=lab.packed.lab, node="box", command=GATED, timeout_ms=60_000)
    lab["box"].ready()
    results, process = Queue(), os.getpid()
    threading.Thread(target=lambda: results.put(lab.client.exec_console(request)), daemon=True).start()
    with open("lab/gate", "w") as gate:
        yield
        gate.write("second\n")
    assert os.getpid() == process and results.get(timeout=60).output == "first\nsecond\n"


def idle_parent():
    with eveiac.open_lab("lab") as lab, lab.client.session(lab.packed, "r2") as session:
        ours = {lab["r1"].exec("show clock").session_id, session.session_id}
        unused = AsyncClient()
        if is_child():
            assert lab["r1"].exec("show clock").session_id in ours
            assert lab["box"].exec("echo own").session_id not in ours
            assert list(lab["box"].follow("echo a")) == ["a"]
            in_worker(lambda: list(lab["box"].follow("echo grandchild")))
            assert status(Client()).pid == asyncio.run(async_status(unused)).pid
            sys.exit()
        assert session_ids(lab) == ours


def stream_just_ended():
    """The thread that sends a stream's requests outlives it by more than a fork waits for a call."""

    def requests():
        yield eveiac.AttachConsoleRequest(lab=lab.packed.lab, node="r1")
        has_ended.wait()
        time.sleep(0.3)

    has_ended = threading.Event()
    with eveiac.open_lab("lab") as lab:
        with closing(lab.client.attach_console(requests())) as events:
            next(events)
        has_ended.set()
        in_worker(lambda: list(lab["box"].follow("echo child")))


def call_in_parent():
    with eveiac.open_lab("lab") as lab, call_in_flight(lab):
        ours = lab["r1"].exec("show clock").session_id
        if is_child():
            assert lab["r1"].exec("show clock").session_id == ours
            assert status(Client()).pid
            with pytest.raises(eveiac.LabError):
                eveiac.open_lab({"nodes": 1}).nodes()
            assert is_refused(lambda: list(lab["r1"].follow("show clock")))
            assert is_refused(lambda: asyncio.run(async_status()))
            lab.close()
            gc.collect()
            sys.exit()
        assert ours in session_ids(lab)


def stream_in_parent(child_reads):
    with eveiac.open_lab("lab") as lab:
        lines = lab["box"].follow("echo first; echo next; cat gate; echo last", abort=True)
        assert next(lines) == "first"
        if is_child():
            assert status(lab.client).pid
            if child_reads == "yes":
                with pytest.raises(RequestError, match="forked from"):
                    list(lines)
            sys.exit()
        with open("lab/gate", "w"):
            pass
        assert list(lines) == ["next", "last"]


def terminal_in_parent():
    with Client() as client, client.machine(eveiac.pack_lab(os.environ["GUEST_LAB"]), "box").terminal() as terminal:
        if is_child():
            terminal.send_line("kept=$((6*7))")
            sys.exit()
        terminal.send_line("echo is$kept")
        terminal.expect("is42")


def asyncio_parent():
    async def main():
        async with eveiac.aio.open_lab("lab") as lab:
            lines = lab["box"].follow(GATED)
            assert await anext(lines) == "first"

            def work():
                assert is_refused(lambda: asyncio.run(async_status(lab.client)))
                assert is_refused(lambda: asyncio.run(async_status()))
                asyncio.run(lab.close())
                gc.collect()
                assert status(Client()).pid

            in_worker(work)
            with open("lab/gate", "w") as gate:
                gate.write("second\n")
            assert [line async for line in lines] == ["second"]
            assert (await lab["box"].exec("cat sent")).output == "once\n"

    asyncio.run(main())


def waiting_threads(forks):
    """In each child, gRPC ends the calls that the parent's threads wait for. The child's work gives it the time."""

    async def main():
        async with eveiac.aio.open_lab("lab") as lab:
            await anext(lines := lab["waits"].follow("echo first; cat", abort=True))
            for _ in range(int(forks)):
                in_worker(lambda: subprocess.run(["true"], check=True))
            await lines.aclose()

    with eveiac.open_lab("lab") as lab, call_in_flight(lab):
        asyncio.run(main())


def busy_threads(forks):
    def keep_calling():
        while not is_done.is_set():
            status(client)

    is_done = threading.Event()
    with Client() as client, ThreadPoolExecutor() as threads:
        calling = [threads.submit(keep_calling) for _ in range(3)]
        try:
            for _ in range(int(forks)):
                in_worker(lambda: status(client))
        finally:
            is_done.set()
        for each in calling:
            each.result()


def fork_support_off():
    with Client() as client:
        pid = status(client).pid
        if is_child():
            assert status(client).pid == pid
            sys.exit()
        assert status(client).pid == pid


def subprocesses():
    with eveiac.open_lab("lab") as lab, call_in_flight(lab):
        subprocess.run(["sh", "-c", 'printf %s "$GRPC_VERBOSITY"'], check=True)
        # This makes Python use fork() in the place of vfork(), so that the fork handlers of gRPC run.
        subprocess.run(["true"], check=True, preexec_fn=os.getpid, close_fds=False)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
