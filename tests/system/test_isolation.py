"""One caller's patterns, labs and unread results cost the others nothing. `tests/bench/run stalls` has the times."""

import random

import eveiac
import grpc
import pytest
from harness import GUEST, PATIENCE, Agent, code, eventually, new_token, router

NOISE = "".join(random.Random(1).choices("01", k=60_000)).encode()
# Scanning the noise for it takes many seconds.
SLOW = "1" + "[01]{999}" * 20 + "!"
TOO_COMPLEX = r"(\pL{999})1"


@pytest.fixture
def agent(tmp_path):
    """With one thread, so that whatever holds it holds everyone."""
    with Agent(tmp_path, env={"TOKIO_WORKER_THREADS": "1"}) as running:
        yield running


def test_execs_pass_a_slow_wait_on_their_own_console_and_on_another(agent, devices):
    noisy, other = (agent.node(devices.start(router({b"show noise": NOISE + b"\r\n"}))) for _ in range(2))
    noisy.output("show noise")
    with noisy.start("wait", "--expect", SLOW, "--timeout-ms", 600_000) as waiting:
        eventually(lambda: agent.has_calls(1))
        assert [node.output("show a") for node in (other, noisy)] == ["SHOW A\n"] * 2
        waiting.kill()
    eventually(lambda: agent.has_calls(0))


def test_every_kind_of_search_ends_at_its_timeout(agent, devices):
    node = agent.node(devices.start(router({b"show noise": NOISE + b"\r\n"})), guest=f"command:{GUEST} --stdio")
    node.output("show noise")
    with eveiac.Client(agent.address) as client:
        handle = eveiac.open_lab(node.lab, client=client)["n_1"]
        with pytest.raises(eveiac.EveIacError, match="too slow"):
            handle.until("show noise", SLOW, timeout=0.1)
        with handle.machine.terminal() as terminal:
            terminal.send_line("head -c 9000 /dev/urandom | basenc -w0 --base2msbf; echo")
            terminal.expect("[01]{64}", PATIENCE)
            with pytest.raises(eveiac.EveIacError, match="too slow"):
                terminal.expect(SLOW, 2)
    errors = [
        node.call("wait", "--expect", "1" + "([01]*)" * 300 + "\r", "--timeout-ms", 60_000)["error"],
        node.call("wait", "--expect", SLOW, "--timeout-ms", 100)["error"],
        node.run({"send": "show noise"}, {"expect": "0"}, {"expect": SLOW, "timeout_ms": 300})["error"],
    ]
    assert [(error["code"], "too slow" in error["message"]) for error in errors] == [
        ("wait_timeout", True),
        ("wait_timeout", True),
        ("step_timeout", True),
    ]


@pytest.mark.parametrize("then", ["closes", "floods"])
def test_a_run_with_many_patterns_sees_its_text_whatever_the_device_does_next(agent, devices, then):
    def device(connection):
        connection.sendall(b"R1#")
        connection.recv(1)
        connection.sendall(b"some line\r\n" * 20_000 + b"Rebooting now\r\n")
        while then == "floods":
            connection.sendall(b"more\r\n" * 10_000)

    answers = [{"expect": f"question {number}", "send": "y"} for number in range(30)]
    result = agent.node(devices.start(device, "tcp")).run(
        {"expect": "R1#", "send_raw": "x"}, {"expect": "Rebooting now", "answers": answers}
    )
    assert result["ok"], result["error"]


def test_a_lab_of_impossible_prompts_is_given_up_on_and_its_plain_nodes_work(agent, devices):
    nodes = {f"n_{number}": {"console": "sim:router", "prompt": f"{TOO_COMPLEX}{number}"} for number in range(1000)}
    lab = agent.lab(**nodes, last={"console": devices.start(router()), "prompt": "R1#"})
    messages = [agent.call("console", "exec", lab, node, "show a")["error"]["message"] for node in ("n_0", "n_999")]
    assert "too complex" in messages[0] and "too many" in messages[1]
    assert agent.call("console", "exec", lab, "last", "show a")["output"] == "SHOW A\n"


@pytest.fixture
def shared(tmp_path):
    """Gives an agent, and a function from a role and a network to the environment of such a token."""
    kinds = [(role, network) for role in ("observe", "operate") for network in ("127.0.0.1", "127.0.0.2")]
    made = {kind: new_token("-".join(kind), "--role", kind[0], "--network", kind[1]) for kind in kinds}
    config = {"tokens": {"-".join(kind): entry for kind, (_, entry) in made.items()}}
    with Agent(tmp_path, "--listen", "127.0.0.1:0", config=config) as agent:
        url = agent.started["addresses"][1]
        yield agent, lambda *kind: {**agent.env, "EVE_IAC_AGENT": url, "EVE_IAC_TOKEN": made[kind][0]}


def test_rights_are_checked_before_a_pattern_is_compiled(shared, devices):
    agent, token = shared
    lab = agent.node(devices.start(router())).lab
    (lab / "steps.yaml").write_text("steps: [{expect: '#'}]")
    wait = ("console", "wait", lab, "n_1", "--expect", TOO_COMPLEX)
    assert code(agent.call(*wait, env=token("observe", "127.0.0.1"))) == "invalid_argument"
    assert code(agent.call(*wait, env=token("operate", "127.0.0.2"))) == "permission_denied"
    prompted = ("console", "exec", lab, "n_1", "show a", "--prompt", TOO_COMPLEX)
    assert code(agent.call(*prompted, env=token("observe", "127.0.0.1"))) == "permission_denied"
    run = ("console", "run", lab, "n_1", lab / "steps.yaml", "--prompt", TOO_COMPLEX)
    for call in (prompted, (*prompted, "--follow"), (*prompted, "--until", "A"), run):
        assert code(agent.call(*call, env=token("operate", "127.0.0.1"))) == "invalid_argument"
        assert code(agent.call(*call, env=token("operate", "127.0.0.2"))) == "permission_denied"


def test_a_token_cannot_have_an_ssh_configuration_read(shared):
    agent, token = shared
    lab = agent.node("ssh://127.0.0.1:1", ssh={"config": True, "password": "x"}).lab
    error = agent.call("console", "exec", lab, "n_1", "id", env=token("operate", "127.0.0.1"))["error"]
    assert error["code"] == "permission_denied" and "on the agent's machine" in error["message"]


@pytest.mark.parametrize("is_token", [False, True])
def test_an_observer_does_not_change_how_a_console_is_redialled(shared, devices, is_token):
    agent, token = shared
    connections, typed = [], bytearray()

    def device(connection):
        connections.append(connection)
        connection.sendall(b"\xff\xfb\x03")
        router(typed=typed)(connection)

    address = devices.start(device)
    node, raw = agent.node(address), agent.node(address.replace("telnet", "tcp"))
    node.call("open")
    eventually(lambda: typed == b"\xff\xfd\x03")
    env = token("observe", "127.0.0.1") if is_token else agent.env
    with raw.start("watch", env=env) as watching:
        eventually(lambda: agent.has_calls(1))
        connections[0].shutdown(2)
        # Only a Telnet client answers the option.
        eventually(lambda: typed == b"\xff\xfd\x03" * 2)
        watching.kill()


def read_late(agent, request, have_all_ended):
    """The channel's window does not grow, so that it takes little that has not been asked for."""
    options = [("grpc.http2.bdp_probe", 0), ("grpc.default_authority", "localhost")]
    with grpc.insecure_channel(agent.address, options) as channel:
        stream = channel.unary_stream("/eveiac.v1.ConsoleService/ExecConsoleEach")(request.SerializeToString())
        eventually(have_all_ended)
        return [eveiac.ExecConsoleEachResponse.FromString(each).result for each in stream]


@pytest.mark.parametrize("is_stream", [False, True])
def test_results_that_nobody_has_read_count_against_the_budget(tmp_path, devices, is_stream):
    size, count, typed = 2 << 20, 12, bytearray()
    # A stream's first results are on their way to the client, and no longer count.
    most_whole = 8 if is_stream else 5
    device = router({b"show a": (b"x" * 62 + b"\r\n") * (size // 64)}, typed=typed)
    with (
        Agent(tmp_path, config={"limits": {"output_bytes": 5 * size}}) as agent,
        eveiac.Client(agent.address) as client,
    ):
        # One console under many names, so that the outputs are collected one after another.
        lab = agent.lab(**dict.fromkeys((f"n_{number}" for number in range(count)), {"console": devices.start(device)}))
        request = eveiac.ExecConsoleManyRequest(
            **eveiac.pack_lab(lab).payload, command="show a", all=True, timeout_ms=60_000
        )
        if is_stream:
            results = read_late(agent, request, lambda: typed.count(b"show a") == count and agent.has_calls(0))
        else:
            results = client.exec_console_many(request).results
        whole = [result for result in results if result.ok]
        assert 0 < len(whole) <= most_whole and all(len(result.output) == size // 64 * 63 for result in whole)
        assert all("limits.output_bytes" in result.error.message for result in results if not result.ok)
        assert agent.call("console", "exec", lab, "n_0", "show a")["ok"], "the room came back"
