"""The connections that a blocking client keeps to an agent on a Unix socket."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from eveiac import Client, GetAgentStatusRequest, ListNodesRequest, pack_lab


def agents_pid(client):
    return client.get_agent_status(GetAgentStatusRequest()).pid


def test_an_idle_connection_to_an_agent_that_has_gone_costs_no_call():
    with Client() as client:
        first = agents_pid(client)
        subprocess.run(["eve-iac", "agent", "stop"], check=True)
        assert agents_pid(client) != first


def test_threads_get_their_own_answers_beyond_the_first_window(tmp_path):
    def ask(number):
        # Some are too large for one frame, and go through grpcio.
        (tmp_path / f"{number}.yml").write_text(f"name: lab{number}\nnodes: {{}}\n#{'x' * number * 100}")
        return client.list_nodes(ListNodesRequest(lab=pack_lab(tmp_path / f"{number}.yml").lab)).lab_name

    with Client() as client, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(200))) == [f"lab{number}" for number in range(200)]


def test_a_forked_child_leaves_its_parents_connection_alone():
    with Client() as client:
        pid = agents_pid(client)
        if (child := os.fork()) == 0:
            try:
                os._exit(0 if agents_pid(client) == pid else 1)
            finally:
                os._exit(2)
        assert (os.waitpid(child, 0)[1], agents_pid(client)) == (0, pid)
