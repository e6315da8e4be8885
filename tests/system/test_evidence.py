"""An ok rests on evidence, and no key goes unasked: real shells, real FRR, and an agent that is killed."""

import pytest
from harness import ROOT, Agent, code, router

PLAIN_SHELLS = ["dash -i", "busybox ash -i", "bash --norc", "zsh -f", "fish --no-config"]


@pytest.mark.parametrize("shell", PLAIN_SHELLS)
def test_a_last_line_with_no_newline_is_kept(agent, shell):
    node = agent.node(f"command:{shell}")
    assert node.output("printf 'one\\ntwo'") == "one\ntwo"
    assert node.output("echo next") == "next\n"


@pytest.mark.parametrize("shell", PLAIN_SHELLS)
def test_a_line_that_is_typed_ahead_shifts_no_output(agent, shell):
    node = agent.node(f"command:{shell}")
    node.output("mkfifo gate")
    assert node.run({"send": "cat gate"}, {"send": "echo ahead"})["ok"]
    (node.lab / "gate").write_text("opened\n")
    assert [node.output(f"echo {number}") for number in range(3)] == ["0\n", "1\n", "2\n"]


def test_comments_at_roots_prompt(agent):
    node = agent.node("command:env PS1='# ' dash -i")
    text = "".join(f"# comment {number}\n#\nPort {number}\n" for number in range(5))
    (node.lab / "config").write_text(text)
    # One byte a write, so that reads end inside the comments.
    assert node.output("dd if=config bs=1 status=none") == text


def test_a_line_that_dash_would_cut_is_not_run(agent):
    node = agent.node("command:dash -i")
    result = node.exec("touch ran #" + "x" * 5000)
    assert (code(result), result["sent"]) == ("invalid_argument", False)
    assert node.output("ls") == "topology.yml\n"
    assert agent.node("command:bash --norc").output("echo " + "x" * 5000) == "x" * 5000 + "\n"


@pytest.fixture(scope="module")
def frr(agent):
    return agent.node(f"command:{ROOT}/tests/consoles/frr")


@pytest.mark.parametrize(
    "lines",
    [
        ["router bgp 65001", "neighbor 192.0.2.1 description orphan"],
        ["router bgp 65001", "router bgp 65002"],
        ["router bgp 65001", "neighbor 192.0.2.9 peer-group missing"],
        ["router bgp 65001", "no network 203.0.113.0/24"],
        ["router ospf", "no network 203.0.113.0/24 area 0"],
        ["router ospf", "area 0 stub"],
        ["router ospf", "network 192.0.2.0/24 area 0", "network 192.0.2.0/24 area 1"],
        ["interface lo", "no ip address 203.0.113.1/24"],
        ["no router bgp 64999"],
        ["ip prefix-list a permit 10.0.0.0/24 ge 8"],
        ["ip route"],
    ],
    ids=lambda lines: lines[-1],
)
def test_frr_stops_a_push_in_its_own_words(frr, lines):
    result = frr.run({"send_lines": ["configure terminal", *lines, "hostname never"]})
    assert (code(result), result["failed_line"]) == ("device_error", len(lines) + 1), result
    assert result["prompt"].startswith("frr(")
    frr.output("end")


def test_frr_takes_a_good_configuration_without_a_remark(frr):
    lines = ["configure terminal", "router bgp 65001", "neighbor 192.0.2.5 remote-as 65005", "end"]
    result = frr.run({"send_lines": lines, "strict": True})
    assert (result["error"], result["remarks"]) == (None, [])


def test_a_question_outlives_the_agent_that_saw_it(tmp_path, devices):
    typed, connections = bytearray(), []

    def device(connection):
        connections.append(connection)
        if len(connections) == 1:
            connection.sendall(b"R1#")
        while keys := connection.recv(99):
            typed.extend(keys)
            connection.sendall(keys.replace(b"\r", b"\r\nProceed with reload? [confirm]"))

    console = devices.start(device, "tcp")
    with Agent(tmp_path) as agent:
        assert code(agent.node(console).exec("reload")) == "input_required"
        agent.process.kill()
    with Agent(tmp_path) as agent:
        node = agent.node(console, wake_after_ms=1)
        assert (code(node.exec("show a", "--timeout-ms", 2000)), typed) == ("input_required", b"reload\r")
        node.exec("show a", "--wake", "--timeout-ms", 2000)
        assert typed == b"reload\r\r"


def test_text_that_reorders_reaches_no_terminal(agent, devices):
    node = agent.node(devices.start(router({b"show a": "safe\u202egpj.exe\r\n".encode()})))
    assert node.output("show a") == "safe\u202egpj.exe\n"
    for verb, *arguments in [("exec", "show a"), ("exec", "show a", "--json"), ("history",)]:
        printed = agent.plain("console", verb, node.lab, "n_1", *arguments).stdout
        assert "gpj" in printed and "\u202e" not in printed
