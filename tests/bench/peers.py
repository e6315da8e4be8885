"""eve-iac from Python beside scrapli, netmiko, pexpect and a bare socket, turn about on one instant router."""

import contextlib
import socket
from collections import defaultdict
from statistics import median

import matplotlib.pyplot as plt
import netmiko
import scrapli
from common import agent_and_client, executor, median_ms, routers, timed
from eveiac import ExecConsoleAllRequest, pack_lab
from harness import ROOT, Devices, router
from pexpect.socket_pexpect import SocketSpawn

SHORT, LONG = "show ip interface brief", "show filler 10000000"
SET_UP = ["enable", "terminal length 0"]
PROMPT = b"\nRouter#"
RUNS, BATCH = 5, 100
WARM_UP_LINES = 40


def between_echo_and_prompt(data):
    return data[data.index(b"\n") + 1 :].decode().replace("\r", "").removesuffix("Router#")


def dial(stack, port):
    connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def bare_socket(stack, port):
    connection = dial(stack, port)

    def run(command):
        connection.sendall(command.encode() + b"\r")
        data = bytearray()
        while not data.endswith(PROMPT):
            data += connection.recv(1 << 20)
        return data

    for command in SET_UP:
        run(command)
    return lambda command: between_echo_and_prompt(run(command))


def with_pexpect(stack, port):
    child = SocketSpawn(dial(stack, port), maxread=1 << 16, searchwindowsize=64, timeout=120)

    def run(command):
        child.send(command + "\r")
        child.expect_exact(PROMPT)
        return child.before

    for command in SET_UP:
        run(command)
    return lambda command: between_echo_and_prompt(run(command))


def with_scrapli(stack, port):
    connection = scrapli.Cli(
        "127.0.0.1",
        port=port,
        definition_file_or_name="cisco_iosxe",
        auth_options=scrapli.AuthOptions(bypass_in_session_auth=True),
        session_options=scrapli.SessionOptions(operation_timeout_s=120),
        transport_options=scrapli.TransportTelnetOptions(),
    )
    stack.enter_context(connection)
    return lambda command: connection.send_input(command).result


def with_netmiko(stack, port):
    connection = stack.enter_context(
        netmiko.ConnectHandler(device_type="cisco_ios_telnet", host="127.0.0.1", port=port)
    )
    return lambda command: connection.send_command(command, read_timeout=120)


def compare(clients, command, turns, calls):
    """Each client's median. In a turn each makes `calls` calls, or as many as fit in half a second."""
    times, wanted = defaultdict(list), clients["bare socket"](command).split()
    for _ in range(turns):
        for name, run in clients.items():
            turn = []
            while len(turn) < calls and sum(turn) < 500:
                took, output = timed(run, command)
                assert output.split() == wanted, f"{name} disagrees on {command}"
                turn.append(took)
            times[name] += turn
    return {name: median(taken) for name, taken in times.items()}


def summarise(title, runs):
    """Each client's median over the runs."""
    medians = {name: median(run[name] for run in runs) for name in runs[0]}
    print(f"\n{title}")
    for name, took in medians.items():
        spread = f"{min(run[name] for run in runs):.3f} to {max(run[name] for run in runs):.3f}"
        print(f"  {name:12} {took:10.3f} ms {took / medians['eve-iac']:8.2f} times eve-iac's ({spread})")
    return medians


def draw(panels):
    figure, axes = plt.subplots(1, len(panels), figsize=(10, 2.2), layout="constrained")
    for plot, (title, medians) in zip(axes, panels.items(), strict=True):
        names = sorted(medians, key=medians.get, reverse=True)
        colours = ["#d9480f" if name == "eve-iac" else "#868e96" for name in names]
        bars = plot.barh(names, [medians[name] for name in names], color=colours, log=True)
        plot.bar_label(bars, fmt=lambda took: f"{took:,.0f}" if took >= 10 else f"{took:.2g}", padding=3)
        plot.set(title=title, xlabel="Median milliseconds, log scale", xmargin=0.2)
        plot.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs/peers.png", dpi=100)


def with_eve_iac(stack):
    """A new agent, its client, a router's port and node, and a function that runs a command there."""
    (agent, client), [port] = stack.enter_context(agent_and_client()), stack.enter_context(routers(1))
    node = agent.node(f"telnet://127.0.0.1:{port}")
    ours = executor(client, node)
    for command in SET_UP:
        ours(command)
    return agent, client, port, node, ours


def in_a_loop(run):
    return lambda command: "\n".join(run(command) for _ in range(BATCH))


def run_once():
    with contextlib.ExitStack() as stack:
        _, client, port, node, ours = with_eve_iac(stack)
        peers = {"bare socket": bare_socket, "pexpect": with_pexpect, "scrapli": with_scrapli, "netmiko": with_netmiko}
        clients = {"eve-iac": ours, **{name: connect(stack, port) for name, connect in peers.items()}}
        # We take them in one call. The others have no call that does more than loop.
        request = ExecConsoleAllRequest(lab=pack_lab(node.lab).lab, node=node.key, commands=[SHORT] * BATCH)
        batches = {name: in_a_loop(run) for name, run in clients.items()}
        batches["eve-iac"] = lambda _: "\n".join(result.output for result in client.exec_console_all(request).results)
        return {
            "A short command": compare(clients, SHORT, 10, 300),
            f"{BATCH} short commands": compare(batches, SHORT, 1, 20),
            "10 MB of output": compare(clients, LONG, 3, 3),
        }


def main():
    runs = [run_once() for _ in range(RUNS)]
    draw({title: summarise(title, [run[title] for run in runs]) for title in runs[0]})

    with contextlib.ExitStack() as stack:
        agent, client, _, node, ours = with_eve_iac(stack)
        print("\nMilliseconds a MiB, in lines and as one line")
        sizes = [1, 8, 64]
        unbroken = {f"show {size}".encode(): b"x" * ((size << 20) - 1) + b"\r\n" for size in sizes}
        one_line = executor(client, agent.node(stack.enter_context(Devices()).start(router(unbroken))))
        # This router echoes only after Enter, so its early lines wait to see whether that has changed.
        for _ in range(WARM_UP_LINES):
            one_line("show clock")
        for size in sizes:
            calls = [(ours, f"show filler {size << 20}"), (one_line, f"show {size}")]
            assert all(len(run(command)) == size << 20 for run, command in calls)
            print(f"  {size:3} MiB", *(f"{median_ms(RUNS, run, command) / size:6.1f}" for run, command in calls))

        assert node.output(SHORT) == ours(SHORT)
        took = median_ms(200, lambda: agent.plain("console", "exec", node.lab, "n_1", SHORT, check=True))
        print(f"\nThe command line, whole process: {took:.1f} ms")


main()
