"""People's terminals of their own size on real shells, and the true screen. pyte stands for the person's terminal."""

import contextlib
import queue
import subprocess

import eveiac
import pyte
import pytest
from harness import LINUX_LOGIN, code, eventually, free_port, router
from terminal import Terminal

SHELLS = {
    "bash": "command:env PS1='me@box:~$ ' bash --norc -i",
    "zsh": "command:env PS1='me@box ~ %% ' zsh -f -i",
    "busybox": "command:env PS1='me@box:~$ ' busybox sh -i",
}
KIND = eveiac.ConsoleEventKind


@contextlib.contextmanager
def attached(node, size, *flags):
    with Terminal(node.agent, "console", "attach", node.lab, node.key, *flags, size=size) as terminal:
        terminal.session = terminal.see(r"session (\w+);")
        terminal.size = size
        yield terminal


def shown(person):
    screen = pyte.Screen(*person.size)
    pyte.ByteStream(screen).feed(person.screen)
    return [row.rstrip() for row in screen.display]


def has_size(node, rows_and_columns):
    return eventually(lambda: node.output("stty size") == f"{rows_and_columns}\n")


@pytest.fixture
def over_ssh(agent, consoles, tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "host"], check=True)
    (tmp_path / "authorized_keys").touch()
    url = consoles.start("sshd", tmp_path).replace("telnet://", "ssh://labuser@")
    return agent.node(url, password="ssh-Pa55", ssh={"host_key": "any"})


@pytest.mark.parametrize("way", ["pty", "ssh"])
def test_the_size_follows_a_person_and_comes_back(agent, request, way):
    node = agent.node(SHELLS["bash"]) if way == "pty" else request.getfixturevalue("over_ssh")
    assert node.output("stty size") == "24 511\n"
    with attached(node, (90, 30), "--mode", "observe"), attached(node, (121, 37)) as person:
        has_size(node, "37 121")
        person.resize(100, 50)
        has_size(node, "50 100")
    has_size(node, "24 511")


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("columns", [20, 61, 121])
def test_an_exec_beside_a_person_stays_exact(agent, shell, columns):
    node = agent.node(f"{SHELLS[shell]} -s {columns}")
    node.output("true")
    width = max(columns, 40)
    with attached(node, (columns, 30)) as person:
        has_size(node, f"30 {width}")
        # Each place at which the line's end can meet the margin, on its first row and on its third.
        for length in [*range(width - 22, width - 12), *range(3 * width - 22, 3 * width - 12)]:
            text = ("0123456789" * 40)[:length]
            assert node.output(f"echo {text}") == f"{text}\n"
        assert node.output(f"printf %0{width + 7}d 0") == "0" * (width + 7)
        for number in range(8):
            person.resize(columns + number % 2, 30 + number)
            assert node.output(f"echo {number}") == f"{number}\n"
    assert node.output("echo alone") == "alone\n"


@pytest.mark.parametrize(
    ("shell", "length", "columns"), [("bash", 100, 45), ("busybox", 75, 60), ("zsh", 130, 60), ("zsh", 60, 60)]
)
def test_a_prompt_that_wraps_is_still_known_after_each_change_of_size(agent, shell, length, columns):
    prompt = "me@box:/" + ("abcdefghi/" * 20)[: length - 10] + "$ "
    program = SHELLS[shell].rsplit("' ")[1]
    # With no wake, a prompt that is lost stays lost.
    node = agent.node(f"command:env PS1='{prompt}' {program}", wake_after_ms="never")
    assert node.output("echo alone") == "alone\n"
    with attached(node, (columns, 20)):
        assert [node.output(f"echo {number}") for number in range(2)] == ["0\n", "1\n"]
    assert [node.output(f"echo {number}") for number in range(2)] == ["0\n", "1\n"]


@pytest.mark.parametrize("pager", ["less", "busybox more"])
def test_a_pager_that_stops_inside_a_wrapped_line(agent, pager):
    node = agent.node(f"{SHELLS['bash']} -s {pager}")
    node.output("true")
    with attached(node, (70, 10)):
        has_size(node, "10 70")
        assert node.output(rf"printf '%0100d\n' $(seq 20) | {pager}") == "".join(f"{n:0100}\n" for n in range(1, 21))


def test_a_long_command_from_the_history_is_the_one_that_shows(agent):
    node = agent.node(SHELLS["bash"] + " -s history")
    long = "echo " + "x" * 155
    for command in (long, "echo short"):
        node.output(command)
    with attached(node, (121, 37), "--bytes", 11) as person:
        has_size(node, "37 121")
        person.type("\x1b[A" * 3)
        eventually(lambda: "".join(shown(person)).endswith("$ " + long))
        person.type("\x1b[B")
        eventually(lambda: "".join(shown(person)).endswith("37 121me@box:~$ echo short"))


def test_an_editor_is_read_as_a_screen_drawn_for_a_latecomer_and_leaves_no_modes(agent, tmp_path):
    (tmp_path / "notes").write_text("".join(f"line {number}\n" for number in range(1, 200)))
    node = agent.node(SHELLS["bash"] + " -s editor")
    node.output("true")
    with attached(node, (121, 37)) as person:
        person.type(f"printf '\\033[?1002h'; busybox vi {tmp_path}/notes\r")
        eventually(lambda: shown(person)[35] == "line 36")
        person.type("3Gx")
        eventually(lambda: shown(person)[2] == "ine 3")
        screen = node.call("history", "--screen")
        assert (screen["text"].splitlines(), screen["cursor_row"], screen["data"]) == (shown(person), 3, "")
        assert agent.plain("console", "history", node.lab, "n_1", "--screen").stdout == screen["text"]
        with attached(node, (121, 37), "--mode", "observe", "--bytes", 10) as latecomer:
            latecomer.see(r"\x1b\[\?1049h.*1002h")
            eventually(lambda: shown(latecomer) == shown(person))
            agent.call("console", "close", node.lab, latecomer.session)
            latecomer.see(r"\x1b\[\?[\d;]*1002;[\d;]*1049[\d;]*l")


def test_a_serial_console_learns_the_size_by_asking(agent, consoles):
    node = agent.node(consoles.start("linux"), **LINUX_LOGIN)
    node.output("true")

    def fills_the_screen():
        person.type("vi\r")
        person.see("No file")
        if shown(person)[28] == "~" and "No file" in shown(person)[29]:
            return True
        person.type(":q!\r")
        person.see("# ")
        return False

    with attached(node, (100, 30)) as person:
        # vi waits only 100 ms for its answer, which a busy machine can miss.
        assert any(fills_the_screen() for _ in range(5))
        eventually(lambda: node.call("history", "--screen")["text"].splitlines() == shown(person))


@pytest.mark.parametrize("asks", [False, True])
def test_telnet_is_told_a_size_only_if_it_asks(agent, devices, asks):
    typed = bytearray()

    def device(connection):
        connection.sendall(b"\xff\xfd\x00" + b"\xff\xfd\x1f" * asks)
        router(typed=typed)(connection)

    with attached(agent.node(devices.start(device)), (121, 37)) as person:
        person.see("R1#")
        person.type("a")
        eventually(lambda: typed.endswith(b"a"))
        assert typed == b"\xff\xfb\x00" + b"\xff\xfb\x1f\xff\xfa\x1f\x00\x79\x00\x25\xff\xf0" * asks + b"a"


def test_a_terminal_that_falls_behind_skips_to_the_present(agent):
    node = agent.node(SHELLS["bash"] + " -s flood")
    node.output("true")
    requests, before, after = queue.Queue(), b"", b""
    lab = eveiac.pack_lab(node.lab).lab
    requests.put(eveiac.AttachConsoleRequest(lab=lab, node="n_1", columns=80, rows=24, shown_seq=0))
    with eveiac.Client(agent.address) as client:
        events = client.attach_console(iter(requests.get, None))
        next(events)
        # The terminal draws nothing meanwhile.
        node.output("seq 100000; sleep 1; echo the end")
        for event in events:
            if event.kind == KIND.GAP:
                before, after = before + after, b""
            after += event.data
            requests.put(eveiac.AttachConsoleRequest(shown_seq=event.end_seq))
            if b"100000\r\nthe end" in after:
                break
        requests.put(None)
    assert 16_000 < len(before) < 26_000 and len(after) < 2000


def test_a_dead_node_is_never_called_attached(agent):
    node = agent.node(f"tcp://127.0.0.1:{free_port()}")
    with Terminal(agent, "console", "attach", node.lab, "n_1", size=(80, 24)) as person:
        person.see("connect_failed")
        assert b"attached" not in person.screen
    assert code(node.call("history", "--screen")) == "no_hub"
