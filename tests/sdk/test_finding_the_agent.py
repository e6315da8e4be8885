"""Each SDK finds, checks and starts the agent as the command line does."""

import os
import select
import signal

import pytest

from user import BINARY


def agent_pid(driver):
    return driver.call("GetAgentStatus")["result"]["pid"]


def refusal(driver, env, **options):
    error = driver.connect(env, **options).get("error") or driver.call("GetAgentStatus")["error"]
    return error["code"], error["message"]


def test_the_users_agent_is_started_and_shared_with_the_command_line(driver, user):
    driver.connect(user.env | {"EVE_IAC_AGENT": ""})
    driver.new_stderr()
    assert agent_pid(driver) == user.cli("agent", "status")["pid"]
    assert driver.new_stderr() == "", "the SDK's version should be the agent's"


def test_an_agent_that_has_stopped_is_started_again(driver, user):
    driver.connect(user.env)
    first = agent_pid(driver)
    user.cli("agent", "stop")
    assert agent_pid(driver) != first


def test_a_call_cut_off_by_a_crash_fails_and_the_next_starts_an_agent(driver, user, lab):
    driver.connect(user.env)
    first = agent_pid(driver)
    driver.begin("WaitConsole", lab, [{"node": "n_1", "pattern": "never", "timeout_ms": 600_000}])
    user.wait_for_calls(1)
    with os.fdopen(os.pidfd_open(first)) as exited:
        os.kill(first, signal.SIGKILL)
        select.select([exited], [], [])
    error = driver.finish()["error"]
    assert error["type"] == "NoAgentError"
    assert "may have taken effect" in error["message"]
    assert agent_pid(driver) != first


@pytest.mark.parametrize("prefix", ["unix:", "unix://"])
def test_a_named_socket_is_used(driver, user, prefix):
    pid = user.cli("agent", "start")["pid"]
    link = user.runtime / "50% #1?.sock"
    link.symlink_to(user.socket)
    driver.connect({"EVE_IAC_AGENT": f"{prefix}{link}"})
    assert agent_pid(driver) == pid


def test_a_named_agent_is_never_started_but_found_once_it_runs(driver, user):
    assert refusal(driver, user.env, agent=f"unix:{user.socket}")[0] == "no_agent"
    assert not user.socket.exists()
    assert user.cli("agent", "start")["pid"] == agent_pid(driver)


def test_starting_can_be_turned_off(driver, user):
    code, message = refusal(driver, user.env, start_agent=False)
    assert code == "no_agent"
    assert "eve-iac agent start" in message


def test_a_binary_that_is_not_on_the_path_is_asked_for_and_can_be_named(driver, user):
    env = user.env | {"PATH": user.runtime}
    code, message = refusal(driver, env)
    assert code == "no_agent"
    assert "install eve-iac" in message
    driver.connect(env, binary=BINARY)
    assert agent_pid(driver) == user.cli("agent", "status")["pid"]


def test_a_failed_start_gives_the_command_lines_reason(driver, user):
    missing = str(user.runtime / "missing")
    reason = user.cli("agent", "start", XDG_RUNTIME_DIR=missing)["error"]
    assert refusal(driver, user.env | {"XDG_RUNTIME_DIR": missing}) == (reason["code"], reason["message"])


def test_a_directory_that_others_can_enter_is_refused(driver, user):
    user.cli("agent", "start")
    user.socket.parent.chmod(0o755)
    code, message = refusal(driver, user.env)
    user.socket.parent.chmod(0o700)
    assert code == "permission_denied"
    assert "chmod it 700" in message


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_another_users_socket_is_refused(driver, user):
    user.cli("agent", "start")
    os.chown(user.socket, 1, 1)
    code, message = refusal(driver, user.env)
    os.chown(user.socket, 0, 0)
    assert code == "permission_denied"
    assert "another user" in message


def test_a_file_is_not_taken_for_a_socket(driver, lab):
    code, message = refusal(driver, {"EVE_IAC_AGENT": f"unix:{lab}"})
    assert code == "no_agent"
    assert "not a socket" in message


@pytest.mark.parametrize(
    "address",
    [
        "unix:",
        "/hunter2.sock",
        "http://",
        "http://me:hunter2@127.0.0.1",
        "https://127.0.0.1/hunter2",
        "http://[::1]:99999",
    ],
)
def test_a_bad_address_is_refused_unquoted(driver, address):
    error = driver.connect({"EVE_IAC_AGENT": address})["error"]
    assert error["code"] == "invalid_argument"
    assert "EVE_IAC_AGENT" in error["message"]
    assert "hunter2" not in error["message"]


def test_a_bad_token_is_refused_unquoted(driver, user):
    error = driver.connect(user.env | {"EVE_IAC_TOKEN": "hunter2\nx"})["error"]
    assert error["code"] == "invalid_argument"
    assert "hunter2" not in error["message"]
