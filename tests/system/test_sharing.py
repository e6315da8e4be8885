"""A person in a real terminal and a model through the official MCP client, together on Linux under QEMU."""

import contextlib
import hashlib
import json
import signal
import socket
import threading

import mcp
import pytest
from anyio.from_thread import start_blocking_portal
from harness import BINARY, LINUX_LOGIN, PATIENCE, ROOT, Agent, Devices, code, eventually, free_port, router
from terminal import Terminal

TOOLS = ["exec", "exec_many", "history", "wait", "run", "sessions"]


class Model:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, progress=None, **arguments):
        return self.portal.start_task_soon(self.client.call_tool, f"eve_iac_console_{tool}", arguments, None, progress)

    def finish(self, call):
        result = call.result(PATIENCE)
        assert result.is_error != result.structured_content["ok"]
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def call(self, tool, **arguments):
        return self.finish(self.start(tool, **arguments))

    def exec(self, command, **arguments):
        return self.call("exec", **{"node": "n_1", "command": command, "timeout_ms": 60_000, **arguments})

    def tools(self):
        return self.portal.call(self.client.list_tools).tools


@contextlib.contextmanager
def model_on(agent, *arguments, mode="auto"):
    server = mcp.StdioServerParameters(command=BINARY, args=["mcp", *map(str, arguments)], env=agent.env)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(mcp.Client(server, mode=mode)) as client:
        yield Model(portal, client)


@contextlib.contextmanager
def attached(node, *flags):
    with Terminal(node.agent, "console", "attach", node.lab, node.key, *flags) as terminal:
        terminal.session = terminal.see(r"session (\w+);")
        yield terminal
    eventually(lambda: not node.agent.call("console", "sessions", node.lab)["sessions"])


@pytest.fixture(scope="module")
def linux(agent, consoles):
    """Behind a relay that counts the connections to the device."""
    port, connections = int(consoles.start("linux").rsplit(":", 1)[1]), []

    def copy(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def relay(connection):
        with socket.create_connection(("127.0.0.1", port)) as device:
            connections.append(device)
            for end in (connection, device):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=copy, args=(device, connection), daemon=True).start()
            copy(connection, device)

    with Devices() as devices:
        node = agent.node(devices.start(relay), **LINUX_LOGIN)
        with node.start("watch", stdout=None) as holder:
            assert agent.call("console", "ready", node.lab, "--all")["ok"]
            yield node
            holder.terminate()
    assert len(connections) == 1


@pytest.fixture(scope="module")
def model(agent, linux):
    with model_on(agent, linux.lab) as connected:
        yield connected


def test_the_model_finds_the_persons_session_and_they_see_each_other(agent, linux, model):
    with attached(linux) as person:
        person.type("echo $((6*7))typed\r")
        person.see("42typed")
        listing = model.call("sessions")
        [session] = listing["sessions"]
        assert (session["session_id"], session["owner"]) == (person.session, "engineer (eve-iac)")
        assert "42typed" in model.call("history", node=listing["nodes"][0]["node"])["text"]
        assert model.exec("uname", session_id=person.session)["output"] == "Linux\n"
        person.see(r"uname\s+Linux")
        # busybox asks for the cursor's position at every prompt.
        assert (
            b"\x1b[6n" not in person.screen
            and "\\x1b[6n" in agent.plain("console", "history", linux.lab, "n_1", "--escaped").stdout
        )
        person.type("\x1d")
        assert (person.process.wait(PATIENCE), person.is_restored()) == (0, True)
    [line] = [line for line in agent.log().splitlines() if "exec uname" in line]
    assert "(MCP)" in line and "n_1" in line and person.session[:20] in line
    assert "typed" not in agent.log() and person.session not in agent.log()


def test_a_half_typed_line_holds_the_turn(linux, model):
    with attached(linux) as person:
        person.type("echo half")
        person.see("echo half")
        refused = model.exec("echo model", timeout_ms=1000, interrupt=True)
        assert (code(refused), refused["sent"]) == ("console_busy", False)
        assert "engineer" in refused["error"]["message"]
        waiting = model.start("exec", node="n_1", command="echo model", timeout_ms=60_000)
        person.type("way\r")
        person.see(r"\nhalfway\r")
        assert model.finish(waiting)["output"] == "model\n"


def test_keys_are_held_in_the_models_turn_and_ctrl_c_is_not(linux, model):
    with attached(linux) as person:
        pinging = model.start("exec", node="n_1", command="ping -i 0.2 127.0.0.1", timeout_ms=60_000)
        person.see("64 bytes")
        person.type("x")
        person.see(r"your keys wait for the turn of .*\(MCP\)")
        person.type("\x03")
        result = model.finish(pinging)
        assert (code(result), result["error"]["recoverable"]) == ("interrupted", False) and "64 bytes" in result[
            "output"
        ]
        person.see("packets transmitted")
        sleeping = model.start("exec", node="n_1", command="echo $((1+1))begun; sleep 3", timeout_ms=60_000)
        person.see("2begun")
        person.type("echo $((2+2))held\r")
        assert model.finish(sleeping)["output"] == "2begun\n"
        person.see("4held")


def test_observe_and_exclusive(linux, model):
    with attached(linux, "--mode", "observe") as person:
        person.type("echo unseen\r")
        person.see("only observes")
        assert code(model.exec("uname", session_id=person.session)) == "read_only"
        assert model.exec("uname")["output"] == "Linux\n"
    with attached(linux, "--mode", "exclusive") as person:
        assert code(model.exec("uname")) == "console_busy"
        assert "unseen" not in model.call("history", node="n_1")["text"]
        assert model.call("sessions")["sessions"][0]["session_id"] == ""
        assert model.exec("uname", session_id=person.session)["output"] == "Linux\n"


def test_long_output_keeps_its_head_and_tail(model):
    result = model.exec("seq 10000")
    assert result["truncated"] and len(result["output"]) < 33_000 and "narrow the command" in result["output"]
    assert result["output"].startswith("1\n2\n") and result["output"].endswith("\n10000\n")
    assert len(model.call("history", node="n_1")["text"]) <= 8192
    assert code(model.call("history", node="n_1", max_bytes=32_769)) == "invalid_argument"


def test_progress_and_cancellation(agent, model):
    reported = threading.Event()

    async def progress(*_):
        reported.set()

    waiting = model.start("wait", progress, node="n_1", pattern="never", timeout_ms=600_000)
    assert reported.wait(PATIENCE)
    during = agent.call("agent", "status")["calls"]
    waiting.cancel()
    eventually(lambda: agent.has_calls(during - 1))


def test_secrets_leave_no_trace_and_the_environment_is_out_of_reach(model):
    steps = [{"send_secret": "hunter2"}, {"expect": r"found[\s\S]*# ", "send": "echo hunter''2x"}, {"expect": "2x\r"}]
    result = model.call("run", node="n_1", steps=steps)
    assert result["ok"] and "hunter2" not in repr(result)
    assert code(model.call("run", node="n_1", steps=[{"send_secret_env": "HOME"}])) == "invalid_argument"
    assert "1234567" not in repr(model.call("run", node="n_1", steps=[{"send_secret": 1234567}]))


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_six_tools_for_two_labs(agent, devices, mode):
    big = router({b"show a": b"0123456789\r\n" * 10_000})
    lab = agent.lab(a={"console": devices.start(big)}, b={"console": devices.start(big)})
    with model_on(agent, lab, ROOT / "examples/lab", mode=mode) as model:
        tools = model.tools()
        assert [tool.name for tool in tools] == [f"eve_iac_console_{name}" for name in TOOLS]
        assert all(tool.output_schema["properties"]["ok"] and tool.annotations for tool in tools)
        assert lab.name in model.exec("show a")["error"]["message"]
        assert code(model.exec("show a", lab=str(ROOT / "examples/provisioning"))) == "invalid_argument"
        many = model.call("exec_many", lab=lab.name, command="show a", all=True)
        assert [result["truncated"] for result in many["results"]] == [True, True]
        assert 39_000 < len(json.dumps(many)) < 50_000


def test_the_most_nodes_fit_in_one_result(agent):
    lab = agent.lab(**{f"router-{number}": {"console": "sim:router"} for number in range(256)})
    with model_on(agent, lab) as model:
        many = model.call("exec_many", command="show version", all=True, wake=True, timeout_ms=60_000)
    assert len(json.dumps(many)) < 50_000 and len(many["results"]) == 256
    assert all(result["ok"] and result["output"] and result["truncated"] for result in many["results"])


def test_inputs_have_single_types_and_may_all_be_filled_in(agent, devices):
    def parts(schema):
        yield schema
        for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
            yield from parts(inner)

    def filled(schema, **given):
        blanks = {"string": "", "integer": 0.0, "boolean": False, "array": []}
        return {name: blanks[field["type"]] for name, field in schema["properties"].items()} | given

    typed = bytearray()
    with model_on(agent, agent.node(devices.start(router(typed=typed))).lab) as model:
        schemas = {tool.name.removeprefix("eve_iac_console_"): tool.input_schema for tool in model.tools()}
        for part in (part for schema in schemas.values() for part in parts(schema)):
            assert isinstance(part["type"], str) and not {"format", "anyOf", "$ref"} & set(part), part
        step = schemas["run"]["properties"]["steps"]["items"]
        for tool, given in {
            "exec": {"node": "n_1", "command": "show a", "timeout_ms": 50000.0, "session_id": None},
            "exec_many": {"all": True, "command": "show b", "wake": None},
            "wait": {"node": "n_1", "pattern": "x?", "from_now": True},
            "history": {"node": "n_1"},
            "run": {"node": "n_1", "steps": [filled(step, expect="#"), filled(step, send="show c")]},
            "sessions": {},
        }.items():
            result = model.call(tool, **filled(schemas[tool], **given))
            assert result["ok"], result
    assert typed.replace(b"\0", b"") == b"show a\rshow b\rshow c\r"


def test_a_model_reads_a_menu(agent, devices):
    menu = b"\x1b[2J\x1b[3;3HRescue\x1b[2;3H\x1b[7mInstall\x1b[m\x1b[1;1HBoot menu"
    with model_on(agent, agent.node(devices.start(lambda device: device.sendall(menu) or device.recv(9))).lab) as model:
        assert model.call("wait", node="n_1", pattern="menu")["ok"]
        screen = model.call("history", node="n_1", screen=True)
        assert (screen["text"], screen["highlighted_rows"]) == ("Boot menu\n  Install\n  Rescue\n", [2])


def test_a_model_gets_remarks_and_can_be_strict(agent, devices):
    def device(connection):
        connection.sendall(b"R1(config)#")
        while keys := connection.recv(99):
            connection.sendall(keys.replace(b"\r", b"\r\nAdresse bizarre\r\nR1(config)#"))

    with model_on(agent, agent.node(devices.start(device, "tcp")).lab) as model:
        result = model.call("run", node="n_1", steps=[{"send_lines": ["odd"]}])
        assert result["remarks"] == [{"step": 0, "line": 1, "text": "Adresse bizarre"}]
        assert code(model.call("run", node="n_1", steps=[{"send_lines": ["odd"], "strict": True}])) == "device_error"


def test_read_only_never_wakes(agent, devices):
    typed = []
    node = agent.node(devices.start(lambda connection: typed.append(connection.recv(1))), wake_after_ms=1)
    with model_on(agent, node.lab, "--read-only") as model:
        assert [tool.name.removeprefix("eve_iac_console_") for tool in model.tools()] == ["history", "wait", "sessions"]
        assert (code(model.call("wait", node="n_1", pattern="x", timeout_ms=1000)), typed) == ("wait_timeout", [])
        with pytest.raises(mcp.MCPError):
            model.exec("show a")


def test_the_list_of_tools_is_short_and_warns_once(model):
    listed = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in model.tools()], separators=",:")
    assert len(listed) < 9700 and listed.count("untrusted") == 1 and "your own `configure terminal`" in listed


def test_a_lab_answers_to_its_name_and_lists_groups_and_dialects(agent, devices):
    lab = agent.lab(r1={"console": devices.start(router()), "groups": ["core"], "dialect": "frr"})
    with model_on(agent, lab, ROOT / "examples/lab") as model:
        assert [node["name"] for node in model.call("sessions", lab="demo")["nodes"]][0] == "core1"
        (node,) = model.call("sessions", lab=lab.name)["nodes"]
        assert (node["groups"], node["dialect"], node["connected"]) == (["core"], "frr", False)
        assert (
            model.call("exec_many", lab=lab.name, command="show a", groups=["core"])["results"][0]["output"]
            == "SHOW A\n"
        )


def test_diagnose_sends_only_what_prints(agent, linux):
    with model_on(agent, linux.lab, "--diagnose") as model:
        assert [tool.name.removeprefix("eve_iac_console_") for tool in model.tools()] == [
            n for n in TOOLS if n != "run"
        ]
        assert model.exec("uname | grep Lin")["output"] == "Linux\n"
        for command in ("touch /made", "uname >/made", "uname | tee /made", "cat $(touch /made)"):
            assert code(model.exec(command)) == "not_read_only"
            assert code(model.call("exec_many", targets=[{"node": "n_1", "command": command}])) == "not_read_only"
        assert code(model.exec("uname", wake=True)) == code(model.exec("uname", prompt=".")) == "invalid_argument"
        assert "made" not in model.exec("ls /")["output"]


def test_a_large_paste_arrives_intact(agent, devices):
    paste = "".join(f"line {number} \u00ff\u20ac\r" for number in range(50_000))

    def sink(connection):
        connection.sendall(b"ready")
        with connection.makefile("rb") as keys:
            connection.sendall(hashlib.sha256(keys.read(len(paste.encode()))).hexdigest().encode())
            keys.read()

    with attached(agent.node(devices.start(sink, "tcp"))) as person:
        person.see("ready")
        person.type(paste)
        person.see(hashlib.sha256(paste.encode()).hexdigest())


def test_the_escape_sends_a_break(agent, devices):
    typed = bytearray()
    with attached(agent.node(devices.start(router(typed=typed)))) as person:
        person.see("R1#")
        person.type("\x1fb")
        eventually(lambda: typed == b"\xff\xf3")


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP", "SIGINT", "agent", "session"])
def test_the_terminal_is_restored_on_every_exit(tmp_path, ending):
    with Agent(tmp_path) as agent:
        node = agent.node("sim:router")
        with Terminal(agent, "console", "attach", node.lab, "n_1") as person:
            session = person.see(r"session (\w+);")
            person.see("Press RETURN")
            assert not person.is_restored()
            if ending == "agent":
                agent.process.kill()
            elif ending == "session":
                agent.call("console", "close", node.lab, session)
            else:
                person.process.send_signal(signal.Signals[ending])
            assert (person.process.wait(PATIENCE), person.is_restored()) == (3 if ending == "agent" else 0, True)


def test_watch_reports_a_redial_and_numbers_go_on(agent, devices):
    def greeter(connection):
        connection.sendall(b"\x1b[1mhello\r\n")

    node = agent.node(devices.start(greeter))
    with node.start("watch", "--json") as watch:
        events = (json.loads(line) for line in watch.stdout)
        seen = [next(event for event in events if event["kind"] == kind) for kind in ("data", "disconnected", "data")]
        watch.terminate()
    assert seen[2]["seq"] == 11
    with node.start("watch") as watch:
        assert watch.stdout.readline() == b"hello\n"
        watch.stdout.close()
        assert watch.wait(PATIENCE) == 0
    refused = agent.plain("console", "watch", agent.node(f"tcp://127.0.0.1:{free_port()}").lab, "n_1")
    assert refused.returncode == 1 and "connect_failed" in refused.stderr


def test_progress_shows_on_a_terminal(agent, devices):
    lab = agent.node(devices.start(lambda connection: connection.sendall(b"Booting it\r\n") or connection.recv(9))).lab
    for arguments, shown in [
        (("wait", lab, "n_1", "--expect", "never", "--observe"), "n_1: booting"),
        (("exec-many", lab, "show a", "--node", "n_1"), "0/1 nodes done"),
        (("ready", lab, "--all"), r"n_1 +waiting +booting"),
    ]:
        with Terminal(agent, "console", *arguments, "--timeout-ms", 60_000) as terminal:
            terminal.see(shown)
