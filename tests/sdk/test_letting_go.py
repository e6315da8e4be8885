"""Cancelled calls and closed sessions leave nothing behind on the agent."""

import pytest

ENDLESS = {"command": "ping 192.0.2.1 repeat 1000", "timeout_ms": 60_000, "wake": True}


@pytest.mark.parametrize(
    ("rpc", "fields"),
    [
        ("WaitConsole", {"node": "n_1", "pattern": "never", "timeout_ms": 600_000}),
        ("ExecConsoleEach", {"nodes": ["n_1"], **ENDLESS}),
    ],
)
def test_cancelling_frees_the_call(driver, user, lab, rpc, fields):
    driver.connect(user.env)
    driver.begin(rpc, lab, [fields])
    user.wait_for_calls(1)
    driver.cancel()
    assert driver.finish()["cancelled"]
    user.wait_for_calls(0)
    assert driver.call("GetAgentStatus")["result"]["calls"] == 0


def test_leaving_a_stream_frees_the_call(driver, user, lab):
    driver.connect(user.env)
    driver.begin("ExecConsoleEach", lab, [{"nodes": ["n_1", "n_9"], **ENDLESS}], take=1)
    assert [each["index"] for each in driver.finish()["results"]] == [1]
    user.wait_for_calls(0)


def session_ids(user, lab):
    return [session["session_id"] for session in user.cli("console", "sessions", lab)["sessions"]]


def test_a_session_ends_with_its_block(driver, user, lab):
    driver.connect(user.env)
    opened = driver.order("open_session", lab=lab, node="n_1")["session_id"]
    assert session_ids(user, lab) == [opened]
    assert driver.order("close_session") == {}
    assert session_ids(user, lab) == []


def test_a_session_that_was_recovered_closes_its_replacement(driver, user, lab):
    driver.connect(user.env)
    first = driver.order("open_session", lab=lab, node="n_1")["session_id"]
    user.cli("console", "close", lab, first)
    result = driver.call("WaitConsole", lab, node="n_1", pattern="RETURN", session_id=first)["result"]
    assert result["recovered"]
    assert session_ids(user, lab) == [result["session_id"]] == [driver.order("session_id")["session_id"]]
    driver.order("close_session")
    assert session_ids(user, lab) == []


def test_a_session_closes_quietly_when_the_agent_has_gone(driver, user, lab):
    user.cli("agent", "start")
    driver.connect(user.env, start_agent=False)
    assert driver.order("open_session", lab=lab, node="n_1")["session_id"]
    user.cli("agent", "stop")
    assert driver.order("close_session") == {}


def test_a_closed_client_refuses_calls(driver, shared_user):
    driver.connect(shared_user.env)
    assert "result" in driver.call("GetAgentStatus")
    driver.order("close")
    assert "closed" in driver.call("GetAgentStatus")["error"]["message"]
