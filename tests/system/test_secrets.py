"""What is kept out of recordings, logs and errors."""

import stat

from harness import Agent, Node, code, eventually, free_port, new_token, router

CONFIGURATION = b"username admin password Tr0ub4dor\r\nenable secret 3nable\r\nhostname Tr0ub4dors\r\n"


def test_a_recording_is_private_and_masks_the_labs_secrets(agent, devices, tmp_path):
    node = agent.node(
        devices.start(router({b"show run": CONFIGURATION})), password="Tr0ub4dor", enable_password="3nable"
    )
    recording = tmp_path / "n_1.log"
    with node.start("watch", "--output-dir", tmp_path) as watch:
        assert node.output("show run") == CONFIGURATION.decode().replace("\r", "")
        eventually(lambda: recording.exists() and "hostname Tr0ub4dors\n" in recording.read_text())
        watch.terminate()
    assert "password ********\nenable secret ********\n" in recording.read_text()
    assert stat.S_IMODE(recording.stat().st_mode) == 0o600


def test_a_failed_push_does_not_quote_the_labs_password(agent, devices):
    line = "usernme admin password Tr0ub4dor"
    node = agent.node(devices.start(router({line.encode(): b"% Invalid input\r\n"})), password="Tr0ub4dor")
    assert "`usernme admin password ********`" in node.run({"send_lines": [line]})["error"]["message"]


def test_the_debug_log_has_no_half_typed_line(tmp_path):
    with Agent(tmp_path, env={"RUST_LOG": "debug"}) as agent:
        node = agent.node("command:bash --norc")
        node.output("true")
        assert node.run({"send_raw": "login hunter2"}, {"expect": "hunter2"})["ok"]
        assert node.output("echo next", "--interrupt") == "next\n"
        assert "known_prompt" in agent.log() and "hunter2" not in agent.log()


def test_a_token_sees_no_value_of_a_variable(tmp_path):
    token, entry = new_token("ci", "--role", "operate", "--network", "127.0.0.1", "--lab", "campus")
    port = str(free_port())
    (tmp_path / "campus.yml").write_text('nodes: {n_1: {console: "telnet://127.0.0.1:${PORT}"}}')
    config = {"tokens": {"ci": entry}, "labs": {"campus": "campus.yml"}}
    with Agent(tmp_path, "--listen", "127.0.0.1:0", config=config, env={"PORT": port}) as agent:
        assert port in Node(agent, "@campus").exec("show a")["error"]["message"]
        env = {"EVE_IAC_AGENT": agent.started["addresses"][1], "EVE_IAC_TOKEN": token}
        for verb, *arguments in [
            ("exec", "show a"),
            ("wait", "--expect", "a", "--timeout-ms", 500),
            ("open",),
            ("watch",),
        ]:
            done = agent.plain("console", verb, "@campus", "n_1", *arguments, env=env)
            assert "${PORT}" in done.stderr and port not in done.stdout + done.stderr


def test_the_write_log_has_ready_and_says_what_was_rejected(agent, devices):
    node = agent.node(devices.start(router({b"bogus": b"% Invalid input\r\n"})))
    assert agent.call("console", "ready", node.lab, "--all")["ok"]
    assert code(node.exec("bogus")) is None
    eventually(lambda: 'what="ready" outcome=ok' in agent.log())
    eventually(lambda: 'what="exec bogus" outcome=device_error' in agent.log())
