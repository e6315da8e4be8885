"""Finding consoles through EVE-NG, against a stand-in."""

import socket
import threading

import pytest
from certificates import certificate
from eve import ACCOUNT, LAB, OTHER_LAB, Eve, titled
from harness import Agent, Node, code, eventually, free_port

EXISTING_TOPOLOGY = """\
version: eve-iac/v1
name: demo
nodes:
  n_1: {name: spine, template: ceos, position: {x: 1, "y": 2}}
  n_7: {name: leaf, template: vpcs}
links: []
"""


@pytest.fixture
def eve():
    with Eve() as server:
        yield server


def lab_on(agent, eve, **changes):
    return agent.server_lab(eve={"lab": LAB, "url": eve.url, **ACCOUNT, **changes})


def counted_r1(connections):
    def script(connection):
        connections.append(connection)
        titled("R1")(connection)

    return script


def test_an_existing_lab_needs_only_the_agents_configuration(eve, devices, tmp_path):
    eve.put(1, "leaf", devices.start(titled("leaf")))
    eve.put(2, "spine", devices.start(titled("spine")))
    with Agent(tmp_path, config={"eve": {"url": eve.url, **ACCOUNT}}) as agent:
        lab = agent.server_lab(version=1, topology="topology.yml", eve={"lab": LAB})
        (lab / "topology.yml").write_text(EXISTING_TOPOLOGY)
        results = agent.call("console", "exec-many", lab, "who", "--all", "--timeout-ms", 60_000)["results"]
        assert [(each["node"], each["output"]) for each in results] == [("n_1", "spine\n"), ("n_7", "leaf\n")]
        assert Node(agent, lab, "leaf").output("who") == "leaf\n"
        assert len(eve.requests) == 2, "one login and one list"

        with Eve() as other:
            assert (
                code(agent.call("lab", "nodes", agent.server_lab(eve={"lab": LAB, "url": other.url})))
                == "auth_required"
            )
            assert other.requests == [], "the agent's account goes only to its own URL"


def test_the_port_is_looked_up_again_and_a_dead_session_renewed_once(agent, eve, devices):
    connections = []
    eve.put(1, "R1", devices.start(counted_r1(connections)))
    node = Node(agent, lab_on(agent, eve), "R1")
    hub = node.exec("who")["hub_id"]
    eve.put(1, "R1", "telnet://:0", status=0)
    eve.session = "ended by another login"
    connections[0].shutdown(socket.SHUT_RDWR)
    eventually(lambda: code(agent.call("lab", "nodes", node.lab)["nodes"][0]) == "node_stopped")
    stopped = node.exec("who")
    assert (code(stopped), stopped["error"]["recoverable"]) == ("node_stopped", True)

    eve.put(1, "R1", devices.start(titled("R1")))
    again = node.exec("who")
    assert (again["output"], again["hub_id"], len(connections), eve.logins) == ("R1\n", hub, 1, 2)


def test_another_nodes_console_gets_no_key(agent, eve, devices):
    typed = bytearray()
    eve.put(1, "R1", devices.start(titled("firewall", typed)))
    result = Node(agent, lab_on(agent, eve), "R1").exec("reload", "--wake")
    assert (code(result), typed) == ("connect_failed", b"")
    assert "firewall" in result["error"]["message"]


def test_a_title_is_checked_on_a_console_that_is_already_connected(agent, eve, devices):
    typed = bytearray()
    console = devices.start(titled("firewall", typed))
    eve.put(1, "R1", console)
    assert agent.node(console).output("who") == "firewall\n"
    assert code(Node(agent, lab_on(agent, eve), "R1").exec("reload")) == "connect_failed"
    assert b"reload" not in typed


def test_an_address_does_not_follow_the_node_that_had_it(agent, eve, devices):
    connections = []

    def reused(connection):
        connections.append(connection)
        titled("R1" if len(connections) == 1 else "successor")(connection)

    old, new = devices.start(reused), devices.start(titled("R1"))
    eve.put(1, "R1", old)
    node = Node(agent, lab_on(agent, eve), "R1")
    hub = node.exec("who")["hub_id"]
    assert agent.node(old).exec("who")["hub_id"] == hub
    watcher = node.start("watch", "--json")
    devices.callback(watcher.terminate)
    watcher.stdout.readline()
    eve.put(1, "R1", new)
    connections[0].shutdown(socket.SHUT_RDWR)
    eventually(lambda: agent.node(new).call("history").get("hub_id") == hub)
    assert agent.node(old).output("who") == "successor\n"


def test_a_port_that_another_lab_holds_is_not_dialled_again(agent, eve, devices):
    connections = []
    eve.put(1, "R1", devices.start(counted_r1(connections)))
    assert Node(agent, lab_on(agent, eve), "R1").output("who") == "R1\n"
    result = Node(agent, lab_on(agent, eve, lab=OTHER_LAB), "R1").exec("who")
    assert (code(result), len(connections)) == ("connect_failed", 1)
    assert "another lab" in result["error"]["message"]


def test_a_namesake_on_another_server_of_the_host_is_another_node(agent, eve, devices):
    eve.put(1, "R1", devices.start(titled("R1")))
    assert Node(agent, lab_on(agent, eve), "R1").output("who") == "R1\n"
    with Eve() as other:
        other.put(1, "R1", "telnet://:0", status=0)
        node = Node(agent, lab_on(agent, other), "R1")
        assert [code(node.exec("who")), code(node.call("history"))] == ["node_stopped"] * 2


def test_a_node_that_is_known_to_be_stopped_gets_no_command(agent, eve, devices):
    eve.put(1, "R1", devices.start(titled("R1")))
    eve.put(2, "R2", "telnet://:0", status=0)
    node = Node(agent, lab_on(agent, eve), "R1")
    assert node.output("who") == "R1\n"
    eve.put(1, "R1", "telnet://:0", status=0)
    agent.call("lab", "nodes", node.lab)
    assert code(node.exec("who")) == "node_stopped"


def test_a_self_signed_certificate_needs_a_ca_file_or_an_opt_out(agent, devices, tmp_path):
    own, stranger = certificate(tmp_path, "eve-ng"), certificate(tmp_path)
    with Eve(own) as eve:
        eve.put(1, "R1", devices.start(titled("R1")))
        for trust in ({}, {"ca_file": str(stranger[0])}):
            assert "ca_file" in agent.call("lab", "nodes", lab_on(agent, eve, **trust))["error"]["message"]
        assert eve.requests == []
        for trust in ({"ca_file": str(own[0])}, {"verify_tls": False}, {"verify_tls": "no"}):
            assert Node(agent, lab_on(agent, eve, **trust), "R1").output("who") == "R1\n"
        assert eve.logins == 1


def test_a_redirect_is_not_followed(agent, eve):
    with Eve() as other:
        eve.instead = lambda handler: handler.page(307, "", {"Location": f"{other.url}/api/auth/login"})
        assert "redirects" in agent.call("lab", "nodes", lab_on(agent, eve))["error"]["message"]
        assert other.requests == []


@pytest.mark.parametrize(
    ("fault", "expected", "cause"),
    [
        ("password", "auth_required", "rejected the login"),
        ("lab", "invalid_lab", 'no lab "/other.unl"'),
        ("empty", "invalid_lab", "no nodes"),
        ("html", "connect_failed", "502 Bad Gateway with a page that is not JSON"),
        ("vnc", "unsupported", '"vnc"'),
        ("twins", "invalid_lab", "several nodes"),
        ("slow", "connect_failed", "did not answer"),
        ("down", "connect_failed", "cannot be reached"),
    ],
)
def test_faults_are_named_with_no_secret(agent, eve, fault, expected, cause):
    over = threading.Event()
    changes = {
        "password": {"password": "wrong-Pa55"},
        "lab": {"lab": "other"},
        "down": {"url": f"http://127.0.0.1:{free_port()}"},
    }
    eve.instead = {
        "html": lambda handler: handler.page(502, f"<html>{ACCOUNT}</html>"),
        "slow": lambda _: over.wait(),
    }.get(fault)
    for number in range({"empty": 0, "twins": 2}.get(fault, 1)):
        eve.put(number + 1, "R1", f"vnc://:{free_port()}")
    result = Node(agent, lab_on(agent, eve, **changes.get(fault, {})), "R1").exec("who")
    over.set()
    assert code(result) == expected
    assert cause in result["error"]["message"]
    assert "Pa55" not in repr(result) + agent.log()


@pytest.mark.parametrize(
    ("name", "title", "kind", "expected"),
    [
        ("H1", "H1C", "vpcs", None),
        ("A", "APC", "vpcs", None),
        ("host", "VPC", "vpcs", None),
        ("H1", "H2C", "vpcs", "connect_failed"),
        ("H1", "H1C", "qemu", "connect_failed"),
    ],
)
def test_vpcs_writes_a_short_name_over_its_own_title(agent, eve, devices, name, title, kind, expected):
    eve.put(1, name, devices.start(titled(title)), type=kind)
    assert code(Node(agent, lab_on(agent, eve), name).exec("who")) == expected


def test_vpcs_that_serves_another_client_gets_no_keys(agent, eve):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        eve.put(1, "PC1", f"telnet://127.0.0.1:{busy.getsockname()[1]}", type="vpcs")
        result = Node(agent, lab_on(agent, eve), "PC1").exec("show ip", "--wake")
        assert code(result) == "connect_failed" and "one client at a time" in result["error"]["message"]
        with busy.accept()[0] as queued:
            assert queued.recv(9) == b""


@pytest.mark.parametrize("is_logged_in", [False, True])
def test_a_database_that_is_down_is_worth_another_try(agent, eve, devices, is_logged_in):
    eve.put(1, "R1", devices.start(titled("R1")))
    lab = lab_on(agent, eve)
    assert not is_logged_in or agent.call("lab", "nodes", lab)["ok"]
    eve.instead = lambda handler: handler.reply(500, "fail", "Database error (90003).")
    error = agent.call("lab", "nodes", lab)["error"]
    assert (error["code"], error["recoverable"]) == ("connect_failed", True) and "password" not in error["message"]
    eve.instead = None
    assert Node(agent, lab, "R1").output("who") == "R1\n"


def test_no_break_is_sent_to_a_wrapper(agent, eve, devices):
    typed = bytearray()
    eve.put(1, "R1", devices.start(titled("R1", typed)))
    node = Node(agent, lab_on(agent, eve), "R1")
    result = node.run({"send": "reload"}, {"send_break": True})
    assert code(result) == "unsupported" and "discard" in result["error"]["message"]
    assert node.output("who") == "R1\n" and typed.rstrip(b"\0") == b"who\r"
