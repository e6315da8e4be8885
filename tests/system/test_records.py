"""`record`: what is left in the morning of a console's night."""

import json
import re
import resource
import stat

import pytest
from eveiac import Client, ExecConsoleRequest, pack_lab
from harness import Agent, code, eventually, free_port, new_token, router

LINE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z ([#|><!] .*)")


def lines(path):
    """Each line without its time, and with N for what differs from run to run."""
    text = path.read_text() if path.exists() else ""
    found = [LINE.fullmatch(line)[1] for line in text[: text.rfind("\n") + 1].splitlines()]
    return [re.sub(r'(call|pid|ms|command_id)=\w+|(who)="[^"]*"', r"\1\2=N", line) for line in found]


def recorded(agent, console, record="records", **settings):
    node = agent.node(console)
    topology = {"name": "night", "record": record, "nodes": {"n_1": {"console": console, **settings}}}
    (node.lab / "topology.yml").write_text(json.dumps(topology))
    return node


def test_the_record_tells_who_sent_what_and_how_it_ended(tmp_path, devices):
    replies = {b"show run": b"enable secret s3cret\r\n", b"bogus": b"% Invalid input\r\n"}
    with Agent(tmp_path) as agent:
        node = recorded(agent, devices.start(router(replies)), password="s3cret")
        assert "s3cret" in node.output("show run")
        node.exec("bogus")
    path = node.lab / "records/n_1.log"
    ended = "sent=true resumed=false command_id=N"
    # A prompt that has stood for a second is written by itself.
    assert "\n".join(lines(path)).replace("R1#\n| show run", "R1#show run").splitlines() == [
        f'# eve-iac record 1 lab="night" node="n_1" directory="{node.lab}"',
        '> call=N who=N pid=N what="exec show run"',
        "! connected",
        "| R1#show run",
        "| enable secret ********",
        "| R1#",
        f'< call=N who=N pid=N what="exec show run" ms=N outcome=ok {ended}',
        '> call=N who=N pid=N what="exec bogus"',
        "| bogus",
        "| % Invalid input",
        "| R1#",
        f'< call=N who=N pid=N what="exec bogus" ms=N outcome=device_error {ended} message="% Invalid input"',
        "! the agent let go of the console",
    ]
    assert (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(path.parent.stat().st_mode)) == (0o600, 0o700)


def test_a_secret_is_masked_where_it_is_quoted_and_a_caller_of_that_name_is_not(tmp_path, devices):
    secret = 'pa\\ss"w0rd'
    with Agent(tmp_path, env={"USER": "admin"}) as agent:
        console = devices.start(router({b"bogus": f"% Invalid input: {secret}\r\n".encode()}))
        node = recorded(agent, console, password="admin", enable_password=secret)
        assert secret in node.exec("bogus")["device_error"]
    text = (node.lab / "records/n_1.log").read_text()
    assert "w0rd" not in text and 'who="admin (' in text


def test_a_secret_is_masked_where_a_long_message_is_cut(tmp_path, devices):
    # A message is cut after 1,024 bytes, which is inside the secret.
    complaint = "% Invalid input:".ljust(1024 - len(" sesame"), ".") + " sesame4711"
    with Agent(tmp_path) as agent:
        console = devices.start(router({b"bogus": f"{complaint}\r\n".encode()}))
        node = recorded(agent, console, enable_password="sesame4711")
        assert node.exec("bogus")["device_error"] == complaint
    text = (node.lab / "records/n_1.log").read_text()
    assert 'message="% Invalid input:' in text and "sesame" not in text


def test_recording_stops_when_the_lab_no_longer_asks_for_it(tmp_path, devices):
    with Agent(tmp_path) as agent:
        node = recorded(agent, devices.start(router()))
        node.output("one")
        topology = node.lab / "topology.yml"
        topology.write_text(topology.read_text().replace('"records"', "false"))
        node.output("two")
    assert lines(node.lab / "records/n_1.log")[-1] == "! the lab no longer asks for this record"


def test_a_call_that_reached_no_console_is_recorded(agent):
    node = recorded(agent, f"tcp://127.0.0.1:{free_port()}")
    assert code(node.exec("show a")) == "connect_failed"
    eventually(lambda: any("outcome=connect_failed" in line for line in lines(node.lab / "records/n_1.log")))


def test_a_full_disk_costs_a_gap_and_a_warning_but_no_command(tmp_path, devices):
    with Agent(tmp_path, prefix=["env", "--ignore-signal=XFSZ"]) as agent:
        node = recorded(agent, devices.start(router({b"flood": b"a line\r\n" * 10_000})))
        resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, (20_000, resource.RLIM_INFINITY))
        assert node.output("flood") == "a line\n" * 10_000
        eventually(lambda: "a record cannot be written" in agent.log())
        resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        node.output("after")
    signs = [line for line in lines(node.lab / "records/n_1.log") if line.startswith(("! gap", "| AFTER"))]
    assert "File too large" in signs[0] and signs[-1] == "| AFTER"


def test_a_tokens_own_lab_is_recorded_only_where_the_agent_says(tmp_path, devices):
    token, entry = new_token("ci", "--role", "operate", "--network", "127.0.0.0/8")
    port = free_port()
    with Agent(tmp_path, "--listen", f"127.0.0.1:{port}", config={"tokens": {"ci": entry}, "record": "all"}) as agent:
        node = recorded(agent, devices.start(router()), record=str(tmp_path / "own"))
        with Client(f"http://127.0.0.1:{port}", token=token) as client:
            client.exec_console(ExecConsoleRequest(lab=pack_lab(node.lab).lab, node="n_1", command="show a"))
    assert "| SHOW A" in lines(tmp_path / "all/n_1.log") and "token ci: " in (tmp_path / "all/n_1.log").read_text()
    assert not (tmp_path / "own").exists()


@pytest.mark.parametrize("value", [True, 3, None, "", ["a"], {"video": "on"}, "${NOT_SET}"])
def test_another_tools_record_key_is_no_error_and_stores_nothing(tmp_path, devices, value):
    with Agent(tmp_path) as agent:
        node = recorded(agent, devices.start(router()), record=value)
        assert node.output("show a") == "SHOW A\n"
    assert [path.name for path in node.lab.iterdir()] == ["topology.yml"]
