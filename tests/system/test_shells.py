"""bash with a coloured prompt, and the programs that people start in it."""

import pytest
from harness import ROOT, code

PROMPT = r"\[\e]0;\w\a\e[1;32m\]user@box\[\e[0m\]:\[\e[34m\]\w\[\e[0m\]$ "


@pytest.fixture
def bash(agent):
    node = agent.node("command:bash --noprofile --rcfile bashrc")
    (node.lab / "bashrc").write_text(f"PS1='{PROMPT}'; cd /\n")
    return node


def test_colours_and_directories(bash):
    assert bash.output("ls -d --color=always /usr") == "/usr\n"
    result = bash.exec("cd /usr")
    assert (result["output"], result["prompt"], result["prompt_guessed"]) == ("", "user@box:/usr$", False)
    assert bash.output("echo " + "long " * 300) == "long " * 299 + "long\n"


def test_an_open_quote(bash):
    assert code(bash.exec("echo 'open")) == "input_required"
    assert bash.output("echo next", "--interrupt") == "next\n"


@pytest.mark.parametrize("less", ["less", "less -X", "less -FRX", "less -M"])
def test_less(bash, less):
    for count in (3, 100):
        assert bash.output(f"seq {count} | {less}").split() == [str(number) for number in range(1, count + 1)]
    assert bash.output("echo next") == "next\n"


def test_a_python_repl(bash):
    assert bash.exec("python3 -q")["prompt"] == ">>>"
    assert bash.output("6 * 7") == "42\n"
    assert bash.exec("x")["device_error"].startswith("NameError")
    assert code(bash.exec("if True:")) == "input_required"
    assert bash.output("print('next')", "--interrupt") == "next\n"
    assert bash.exec("exit()")["phase"] == "shell"


def test_sudo(agent):
    console = f"command:{ROOT}/tests/consoles/sudo"
    lacking = agent.node(console)
    assert code(lacking.exec("sudo id -un")) == "auth_required"
    assert lacking.output("id -un", "--interrupt") == "tester\n"
    node = agent.node(console, password="s3cret-Pa55")
    assert node.output("sudo id -un") == "root\n"
    assert "s3cret" not in node.call("history")["text"]
