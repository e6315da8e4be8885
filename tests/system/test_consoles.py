"""The console verbs, on the example lab and on scripted devices."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import ROOT, Agent, Node, code, eventually, free_port, router

LAB = ROOT / "examples/lab"


def test_the_example_run_file_configures_a_router(agent):
    node = Node(agent, LAB, "core1")
    result = node.call("run", ROOT / "examples/bootstrap.yaml")
    assert (result["failed_step"], result["prompt"]) == (-1, "core1#")
    assert "192.0.2.1" in node.output("show ip interface brief")


def test_privilege_and_the_pager_need_no_asking(agent):
    output = Node(agent, LAB, "n_2").output("show running-config", "--wake")
    assert output.startswith("Building configuration") and output.rstrip().endswith("\nend") and "More" not in output


def test_ten_megabytes_arrive_whole(agent):
    node = Node(agent, LAB, "n_3")
    node.output("terminal length 0", "--wake")
    assert len(node.output("show filler 10000000", "--max-output-bytes", 16 << 20)) == 10_000_000
    assert node.exec("show filler 5000000")["truncated"]


def test_labs_that_name_one_address_share_one_connection(agent, devices):
    connections = []
    console = devices.start(lambda connection: (connections.append(connection), router()(connection)))
    nodes = [agent.node(console), agent.node(console.replace("127.0.0.1", "localhost"))]
    with ThreadPoolExecutor(8) as pool:
        outputs = list(pool.map(lambda number: nodes[number % 2].output(f"show a{number}"), range(16)))
    assert (outputs, len(connections)) == ([f"SHOW A{number}\n" for number in range(16)], 1)


def test_many_keeps_order_and_failures_apart_and_refuses_changes(agent, devices):
    typed = bytearray()
    consoles = [devices.start(router(typed=typed)), f"tcp://127.0.0.1:{free_port()}", devices.start(router())]
    lab = agent.lab(**{key: {"console": console} for key, console in zip("zam", consoles, strict=True)})
    assert (code(agent.call("console", "exec-many", lab, "reload", "--all")), typed) == ("not_read_only", b"")
    results = agent.call("console", "exec-many", lab, "show a", "--all", "--timeout-ms", 60_000)["results"]
    summary = [(result["node"], result["output"], code(result)) for result in results]
    assert summary == [("z", "SHOW A\n", None), ("a", "", "connect_failed"), ("m", "SHOW A\n", None)]


def test_sessions_are_listed_closed_and_recovered(agent, devices):
    node = agent.node(devices.start(router()))
    session = node.call("open", "--mode", "exclusive", "--owner", "night job")["session_id"]
    [listed] = agent.call("console", "sessions", node.lab)["sessions"]
    assert (listed["owner"], listed["mode"], listed["session_id"]) == ("night job", "exclusive", "")
    assert "night job" in node.exec("show a")["error"]["message"]
    assert agent.call("console", "close", node.lab, session)["closed"]
    result = node.exec("show a", "--session", session)
    assert result["recovered"] and result["session_id"] not in ("", session)


def test_a_killed_client_frees_its_call(agent, devices):
    waiting = agent.node(devices.start(router())).start("wait", "--expect", "never", "--timeout-ms", 600_000)
    eventually(lambda: agent.has_calls(1))
    waiting.kill()
    waiting.communicate()
    eventually(lambda: agent.has_calls(0))


def test_an_operators_dialect_and_the_reasons_in_the_log(tmp_path, devices):
    page = (ROOT / "docs/dialects.md").read_text()
    (tmp_path / "acme.yaml").write_text(page.split("```yaml\n# acme.yaml\n")[1].split("```")[0])
    (tmp_path / "agent.yaml").write_text("dialects: [acme.yaml]\n")

    def acme(connection):
        connection.sendall(b"acme ready: ")
        while b"\r" not in (keys := connection.recv(100)):
            connection.sendall(keys)
        connection.sendall(b"\r\nE042 no such word\r\nacme ready: ")
        connection.recv(100)

    with Agent(tmp_path, "--config", tmp_path / "agent.yaml", env={"RUST_LOG": "eve_iac_engine=debug"}) as agent:
        node = agent.node(devices.start(acme))
        assert node.exec("bad")["device_error"] == "E042 no such word"
        assert agent.call("lab", "nodes", node.lab)["nodes"][0]["dialect"] == "acme"
        assert "saw a known prompt" in agent.log()
        assert r"bad\r\n" in agent.plain("console", "history", node.lab, "n_1", "--escaped").stdout


def test_grpcurl_sees_health_and_reflection(agent):
    def grpcurl(*arguments):
        command = [ROOT / ".tools/bin/grpcurl", "-plaintext", agent.address.replace("unix:", "unix://"), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "eveiac.v1.ConsoleService" in grpcurl("list")
    assert json.loads(grpcurl("grpc.health.v1.Health/Check")) == {"status": "SERVING"}
