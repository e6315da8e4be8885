"""The files of examples/team: the agent's configuration, and HAProxy in front of two agents."""

import contextlib
import shutil
import subprocess

from certificates import certificate
from eveiac import Client, ExecConsoleRequest, WaitConsoleRequest, pack_lab
from harness import ROOT, Agent, eventually, free_port, is_listening, new_token, router

LABS = 24


def test_the_example_configuration(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    cert, key = certificate(tmp_path)
    shutil.copy(cert, tmp_path / "examples/team/agent.pem")
    shutil.copy(key, tmp_path / "examples/team/agent.key")
    with Agent(tmp_path, "--config", tmp_path / "examples/team/agent.yml") as agent:
        assert agent.call("lab", "nodes", "@demo")["nodes"][0]["node"] == "n_1"


def test_labs_are_sharded_and_sessions_recovered(tmp_path, devices):
    cert, key = certificate(tmp_path)
    (tmp_path / "proxy.pem").write_text(cert.read_text() + key.read_text())
    token, entry = new_token("ci", "--role", "operate", "--network", "127.0.0.1")
    config = {"tls": {"certificate": str(cert), "key": str(key)}, "tokens": {"ci": entry}}
    front, ports, connected = free_port(), [free_port(), free_port()], []

    def start_agent(port):
        (tmp_path / str(port)).mkdir(exist_ok=True)
        return devices.enter_context(Agent(tmp_path / str(port), "--listen", f"127.0.0.1:{port}", config=config))

    def device(connection):
        port = connection.getsockname()[1]
        connected.append(port)
        with contextlib.suppress(OSError):
            router()(connection)
        connected.remove(port)

    agents = [start_agent(port) for port in ports]
    env = {"EVE_IAC_BIND": f"127.0.0.1:{front}", "EVE_IAC_PEM": tmp_path / "proxy.pem", "EVE_IAC_CA": cert}
    env |= {f"EVE_IAC_AGENT_{number}": f"127.0.0.1:{port}" for number, port in enumerate(ports, 1)}
    log = tmp_path / "proxy.log"
    command = ["/usr/sbin/haproxy", "-db", "-f", ROOT / "examples/team/haproxy.cfg"]
    proxy = devices.enter_context(subprocess.Popen(command, env=env, stderr=devices.enter_context(log.open("w"))))
    devices.callback(proxy.terminate)
    eventually(lambda: is_listening(front) or proxy.poll())
    cli = {"EVE_IAC_AGENT": f"https://127.0.0.1:{front}", "EVE_IAC_TOKEN": token, "EVE_IAC_CA_FILE": cert}
    client = devices.enter_context(Client(cli["EVE_IAC_AGENT"], token=token, ca_file=cert))

    labs = [agents[0].node(devices.start(device)).lab for _ in range(LABS)]
    opened = [agents[0].call("console", "open", lab, "n_1", env=cli) for lab in labs]

    def use_sessions(ids):
        for lab, id in zip(labs, ids, strict=True):
            client.wait_console(WaitConsoleRequest(lab=pack_lab(lab).lab, node="n_1", pattern="#", session_id=id))
        requests = (
            ExecConsoleRequest(lab=pack_lab(lab).lab, node="n_1", command="show a", session_id=id)
            for lab, id in zip(labs, ids, strict=True)
        )
        results = list(map(client.exec_console, requests))
        assert {result.output for result in results} == {"SHOW A\n"}
        eventually(lambda: len(connected) == LABS == len(set(connected)))
        return results

    first = use_sessions([each["session_id"] for each in opened])
    assert [(result.hub_id, result.recovered) for result in first] == [(each["hub_id"], False) for each in opened]
    held = [agent.call("agent", "status")["hubs"] for agent in agents]
    assert sum(held) == LABS and min(held) > 0

    with agents[0].start(
        "console", "wait", labs[0], "n_1", "--expect", "never", "--timeout-ms", 600_000, env=cli
    ) as wait:
        eventually(lambda: any(agent.has_calls(1) for agent in agents))
        wait.kill()
    eventually(lambda: all(agent.has_calls(0) for agent in agents))

    agents[0].process.kill()
    eventually(lambda: "agent1 is DOWN" in log.read_text())
    second = use_sessions([result.session_id for result in first])
    assert sum(result.recovered for result in second) == held[0]

    start_agent(ports[0])
    eventually(lambda: "agent1 is UP" in log.read_text())
    third = use_sessions([result.session_id for result in second])
    assert [(result.hub_id, result.recovered) for result in third] == [(result.hub_id, False) for result in second]
