"""Linux under QEMU, from its boot on, with no node settings."""

import pytest
from harness import LINUX_LOGIN, code


@pytest.fixture(scope="module")
def booted(agent, consoles):
    node = agent.node(consoles.start("linux"))
    node.call("open", "--mode", "observe")
    node.wait("box login: ")
    refused = node.exec("id")
    login = node.run(
        {"expect": "login: ", "send": "root"},
        {"expect": "Password: ", "send_secret": LINUX_LOGIN["password"]},
        {"expect": "# "},
    )
    return node, refused, login


@pytest.fixture
def linux(booted):
    return booted[0]


def test_getty_gets_no_command_and_the_secret_shows_nowhere(agent, booted):
    node, refused, login = booted
    assert (code(refused), refused["phase"], refused["sent"]) == ("auth_required", "login", False)
    assert login["ok"], login
    assert node.output("id -un") == "root\n"
    assert LINUX_LOGIN["password"] not in repr(login) + node.call("history")["text"] + agent.log()


def test_a_command_that_wraps(linux):
    words = " ".join(f"word{number}" for number in range(100))
    assert linux.output(f"echo {words}") == words + "\n"


def test_output_with_no_final_newline_and_a_question_mark(linux):
    assert linux.output("printf abc") == "abc"
    assert linux.output("false; echo $?") == "1\n"


def test_more_is_paged_through(linux):
    assert linux.output("seq 200 | more") == "".join(f"{number}\n" for number in range(1, 201))


def test_an_endless_ping_is_interrupted(linux):
    linux.output("true")
    assert code(linux.exec("ping 127.0.0.1", "--timeout-ms", 1000)) == "command_timeout"
    linux.wait("64 bytes from 127.0.0.1")
    assert code(linux.exec("echo next", "--timeout-ms", 200)) == "console_busy"
    assert linux.output("echo next", "--interrupt") == "next\n"


def test_a_kernel_message_after_the_prompt(linux):
    linux.exec("(sleep 1; echo '<2>disk on fire' >/dev/kmsg) >/dev/null &")
    linux.wait(r"\] disk on fire\s")
    assert linux.output("echo next").startswith("next\n")


def test_the_labs_credentials_log_in_again_after_a_logout(agent, linux):
    assert code(linux.exec("exit")) == "auth_required"
    console = agent.call("lab", "nodes", linux.lab)["nodes"][0]["console"]
    result = agent.node(console, **LINUX_LOGIN).exec("uname")
    assert (result["output"], result["phase"]) == ("Linux\n", "shell")
