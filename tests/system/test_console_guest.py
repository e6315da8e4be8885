"""`guest: console`, through bash, dash and busybox, over faulty lines, and on Linux's serial port under QEMU."""

import concurrent.futures
import hashlib
import os
import random
import re
import shutil
import signal
import threading
from pathlib import Path

import pytest
from eveiac import Client, ConsoleError, CopyFromMachineRequest, CopyToMachineRequest, EveIacError, pack_lab
from harness import LINUX_LOGIN, Agent, code, eventually, router
from serial_line import SerialLine
from terminal import Terminal
from timeouts import output_at_timeout

DATA = random.Random(1).randbytes(100_003)
WORDS = ["", " ", "a b", "'", '"', "\\", "$(touch x); `id` $HOME *", "!! ?", "-n", "a\n\nb\n", "é€", "%s", "w" * 9000]
WORDS.append("".join(map(chr, range(1, 128))))
SHELLS = {
    "bash": ["bash", "--norc"],
    "dash": ["dash"],
    "zsh": ["zsh", "-f"],
    "busybox": ["busybox", "sh"],
}


class Box:
    """A node whose files are ours. Its temporary folder is its own, so that litter shows."""

    def __init__(self, agent, client, line, folder, **settings):
        self.line, self.folder = line, folder
        self.node = agent.node(line.url, guest="console", **settings)
        self.lab = self.node.lab
        self.target = {"lab": pack_lab(self.lab).lab, "node": "n_1"}
        self.client, self.machine = client, client.machine(pack_lab(self.lab), "n_1")

    def call(self, verb, *arguments):
        return self.node.agent.call("machine", verb, self.lab, "n_1", *arguments)

    def litter(self):
        return list(self.folder.rglob(".eve-iac-*"))


@pytest.fixture
def client(agent):
    with Client(agent.address) as connected:
        yield connected


@pytest.fixture
def box(request, agent, client, tmp_path):
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "TMPDIR": str(tmp_path),
        "PS1": "u@box:~$ ",
        "TERM": "xterm",
    }
    with SerialLine(SHELLS[getattr(request, "param", "bash")], env=env, cwd=tmp_path) as line:
        yield Box(agent, client, line, tmp_path)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes() != b""
    except OSError:
        return False


def use_every_call(machine, lab, folder):
    result = machine.exec(
        "sh", ["-c", 'printf "%s\\0" "$@"; echo a >/proc/self/fd/2; echo b >/proc/self/fd/2; exit 7', "sh", *WORDS]
    )
    assert (result.exit_code, result.stdout.split("\0")[:-1], result.stderr) == (7, WORDS, "a\nb\n")
    result = machine.exec("sh", ["-c", "cat; kill -SEGV $$"])
    assert (result.exit_code, result.stdout, result.stderr) == (139, "", "")

    path = f"{folder}/a 'b' $c\n"
    (lab / "data").write_bytes(DATA)
    (lab / "data").chmod(0o750)
    assert machine.copy_to("data", path).size == len(DATA)
    seen = machine.exec("sh", ["-c", 'stat -c %a "$1"; sha256sum <"$1"', "sh", path]).stdout
    assert seen == f"750\n{hashlib.sha256(DATA).hexdigest()}  -\n"
    machine.copy_from(path, "back")
    assert ((lab / "back").read_bytes(), (lab / "back").stat().st_mode & 0o777) == (DATA, 0o750)
    (lab / "data").write_bytes(b"")
    machine.copy_to("data", path)
    assert machine.copy_from(path, "back").size == 0
    machine.copy_from("/proc/version", "version")
    assert (lab / "version").read_text().startswith("Linux")

    stats = machine.stats()
    assert 0 < stats.mem_used < stats.mem_total
    assert 0 <= stats.cpu_pct <= 100
    assert stats.disks and all(disk.used <= disk.total for disk in stats.disks)


@pytest.mark.parametrize("box", SHELLS, indirect=True)
def test_every_call(box):
    use_every_call(box.machine, box.lab, box.folder)
    assert box.litter() == []
    assert " echo " in box.node.output("sh -c 'stty -a'")


def test_on_a_serial_port_from_the_login_on_and_under_kernel_messages(agent, consoles, client):
    node = agent.node(consoles.start("linux"), guest="console", **LINUX_LOGIN)
    node.wait("login: ")
    machine = client.machine(pack_lab(node.lab), "n_1")
    machine.exec("sh", ["-c", "while sleep 0.3; do echo '<2>eth0: link # is $ up' >/dev/kmsg; done &"])
    use_every_call(machine, node.lab, "/root")
    with pytest.raises(ConsoleError, match="command_timeout"):
        machine.exec_timeout("sh", ["-c", "sleep 701 & sleep 702"], 3)
    assert "sleep 70" not in machine.exec("ps").stdout

    machine.exec("sh", ["-c", "mkdir /small; mount -t tmpfs -o size=16k tmpfs /small; echo old >/small/file"])
    assert ("/small", 4096, 16384) in [(disk.mount, disk.used, disk.total) for disk in machine.stats().disks]
    (node.lab / "data").write_bytes(DATA)
    with pytest.raises(EveIacError, match="No space left"):
        machine.copy_to("data", "/small/file")
    assert machine.exec("sh", ["-c", "cat /small/file; ls -A /small"]).stdout == "old\nfile\n"
    assert machine.copy_from("/sys/class/net/lo/mtu", "mtu").size == len("65536\n")
    assert "link # is $ up" in node.call("history")["text"]


@pytest.mark.parametrize("wrapper", [["env"], ["timeout", "700"]], ids=["in our group", "in its own"])
def test_a_timeout_kills_the_group_and_keeps_the_output(box, wrapper):
    pid = output_at_timeout(box.machine, wrapper[0], [*wrapper[1:], "sh", "-c", "sleep 700 & echo $!; sleep 700"])
    eventually(lambda: not is_alive(int(pid)))
    assert box.litter() == []


def test_what_is_left_in_the_background_runs_on_and_is_not_waited_for(box):
    pid = int(box.machine.exec("sh", ["-c", "sleep 700 & echo $!"]).stdout)
    assert is_alive(pid)
    os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize(("size", "truncated"), [(1000, False), (1001, True), (3_000_000, True)])
def test_output_is_bounded_and_the_program_runs_on(box, size, truncated):
    script = f"head -c {size} /dev/zero | tr '\\0' x && echo err >&2; exit 3"
    result = box.call("exec", "--max-output-bytes", 1000, "--", "sh", "-c", script)
    assert (result["stdout"], result["stderr"], result["truncated"], result["exit"]) == (
        "x" * 1000,
        "err\n",
        truncated,
        3,
    )


def test_a_caller_who_leaves_has_the_program_killed(box):
    with box.node.agent.start(
        "machine", "exec", box.lab, "n_1", "--follow", "--", "sh", "-c", "echo $$; exec sleep 700"
    ) as cli:
        pid = int(cli.stdout.readline())
        cli.kill()
    assert box.node.output("echo next") == "next\n"
    assert box.litter() == []
    eventually(lambda: not is_alive(pid))


def test_an_agent_that_stops_has_the_program_killed(box, tmp_path_factory):
    with Agent(tmp_path_factory.mktemp("agent")) as agent:
        lab = agent.node(box.line.url, guest="console").lab
        with agent.start("machine", "exec", lab, "n_1", "--follow", "--", "sh", "-c", "echo $$; exec sleep 700") as cli:
            pid = int(cli.stdout.readline())
            agent.process.terminate()
            agent.process.wait()
    assert box.litter() == []
    eventually(lambda: not is_alive(pid))


def test_a_person_can_stop_it_and_their_other_keys_wait(box):
    # With this, a failure would end the shell.
    box.node.output("set -e")
    with (
        Terminal(box.node.agent, "console", "attach", box.lab, "n_1") as person,
        concurrent.futures.ThreadPoolExecutor() as pool,
    ):
        person.see(r"\$ ")
        waiting = pool.submit(
            box.machine.exec, "sh", ["-c", "touch begun; until [ -e go ]; do sleep 0.05; done; echo done"]
        )
        eventually((box.folder / "begun").exists)
        person.type("echo mine$((1+1))\r")
        (box.folder / "go").touch()
        assert waiting.result().stdout == "done\n"
        person.see("mine2")

        stopped = pool.submit(box.call, "exec", "--", "sh", "-c", "echo $$ >new; mv new pid; exec sleep 700")
        eventually((box.folder / "pid").exists)
        person.type("\x03")
        assert code(stopped.result()) == "interrupted"
    assert box.node.output("echo next") == "next\n"
    assert box.litter() == []
    eventually(lambda: not is_alive(int((box.folder / "pid").read_text())))


def test_ctrl_c_ends_the_loader_while_it_reads_a_request(box):
    """Ctrl-C discards the rest of the line. A shell that gets the signal between two reads then waits for more."""
    has_interrupted = threading.Event()

    def keys(data):
        if has_interrupted.is_set():
            return b""
        if not data.startswith(b"#2,"):
            return data
        has_interrupted.set()
        return (b"#" + b"x" * 240 + b")\n") * 50 + b"\x03"

    box.line.to_shell = keys
    for _ in range(12):
        has_interrupted.clear()
        assert code(box.call("exec", "--", "true")) == "interrupted"


def test_it_takes_turns_and_respects_a_lease(box):
    def work(number):
        return box.machine.exec("echo", [str(number)]).stdout if number % 2 else box.node.output(f"echo {number}")

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(16))) == [f"{number}\n" for number in range(16)]
    assert box.node.call("open", "--mode", "exclusive")["ok"]
    assert code(box.call("stats")) == "console_busy"


def test_a_line_that_damages_requests_and_replies_changes_no_result_and_repeats_no_work(box):
    chance = random.Random(2)
    damaged = []
    request = {"number": None, "hits": 0}

    def now_and_then(is_fair_game):
        def change(data):
            if (begun := re.match(rb"#(\d+),", data)) and begun[1] != request["number"]:
                request.update(number=begun[1], hits=0)
            # A busy machine cuts a block into many reads, and the agent rightly gives up on one that is never whole.
            if not is_fair_game(data) or request["hits"] == 5 or chance.random() > 0.2:
                return data
            request["hits"] += 1
            damaged.append(data)
            # The ends are left whole, as their loss is mended only after a silence.
            return data[:20] + data[21:]

        return change

    box.line.to_shell = now_and_then(lambda data: data.startswith(b"#") and len(data) > 100)
    box.line.from_shell = now_and_then(lambda data: data[15:45].isalnum() and len(data) > 200)
    use_every_call(box.machine, box.lab, box.folder)
    for _ in range(10):
        box.machine.exec("sh", ["-c", "echo once >>count"])
    assert (box.folder / "count").read_text() == "once\n" * 10
    assert {data.startswith(b"#") for data in damaged} == {True, False}


def test_a_reply_that_is_lost_is_asked_for_again_and_the_program_runs_once(box):
    lost = []

    def keys(data):
        if data.startswith(b"#2,"):
            box.line.from_shell = lambda output: lost.append(output) or b""
        elif data.startswith(b"#:"):
            box.line.from_shell = lambda output: output
        return data

    box.line.to_shell = keys
    assert box.machine.exec("sh", ["-c", "echo once >>count; cat count"]).stdout == "once\n"
    assert lost and (box.folder / "count").read_text() == "once\n"


def test_after_a_lost_connection_the_next_enter_cleans_up(box):
    def parts():
        yield CopyToMachineRequest(machine=box.target, path=f"{box.folder}/file", data=DATA)
        eventually(box.litter)
        box.line.cut()
        yield CopyToMachineRequest(data=DATA, sha256=hashlib.sha256(DATA * 2).hexdigest())

    with pytest.raises(EveIacError, match="connection_lost"):
        box.client.copy_to_machine(parts())
    # The first Enter may only end a line that was cut.
    eventually(lambda: box.node.exec("true", "--wake", "--timeout-ms", 2000)["ok"])
    assert (box.litter(), (box.folder / "file").exists()) == ([], False)


def test_a_copy_tells_of_its_progress(box):
    first = CopyToMachineRequest(
        machine=box.target, path=f"{box.folder}/file", data=DATA, sha256=hashlib.sha256(DATA).hexdigest()
    )
    *steps, last = box.client.follow_copy_to_machine([first])
    counts = [step.sent_bytes for step in steps]
    assert counts == sorted(counts)
    assert any(len(DATA) / 10 < count < len(DATA) * 9 / 10 for count in counts)
    assert last.file.size == len(DATA)


@pytest.mark.parametrize("sha256", ["", hashlib.sha256(b"other").hexdigest()], ids=["cut off", "corrupt"])
def test_a_failed_copy_leaves_the_old_file_whole(box, sha256):
    (box.folder / "file").write_text("old")
    with pytest.raises(EveIacError, match="nothing was written"):
        box.client.copy_to_machine(
            [CopyToMachineRequest(machine=box.target, path=f"{box.folder}/file", data=DATA, sha256=sha256)]
        )
    box.node.output("true")
    assert ((box.folder / "file").read_text(), box.litter()) == ("old", [])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(DATA, b"short", "shrank"), (DATA, DATA[::-1], "rewritten"), (b"", DATA, "rewritten")],
    ids=["shrinks", "is rewritten", "was sparse"],
)
def test_a_source_that_changes_is_an_error(box, old, new, cause):
    source = box.folder / "source"
    source.write_bytes(old)
    os.truncate(source, len(DATA))

    def keys(data):
        if data.startswith(b"#4,_get"):
            source.write_bytes(new)
        return data

    box.line.to_shell = keys
    with pytest.raises(EveIacError, match=cause):
        list(box.client.copy_from_machine(CopyFromMachineRequest(machine=box.target, path=str(source))))


def test_a_copy_follows_a_link(box):
    (box.folder / "real").write_text("old")
    (box.folder / "link").symlink_to("real")
    (box.lab / "new").write_text("new")
    box.machine.copy_to("new", f"{box.folder}/link")
    assert ((box.folder / "link").is_symlink(), (box.folder / "real").read_text()) == (True, "new")


@pytest.mark.parametrize(
    ("call", "expected", "cause"),
    [
        (("exec", "no-such-program"), "guest_error", "no such program"),
        (("exec", "/etc/passwd"), "guest_error", "no such program"),
        (("exec", "cd", "/"), "guest_error", "use sh -c"),
        (("copy-from", "/sys/class/net/lo/speed", "file"), "guest_error", "reading it fails"),
        (("exec", "ls -l"), "guest_error", "no shell runs"),
        (("exec", "id", "--as-login", "root"), "unsupported", "other login"),
        (("copy-from", "/no/such/file", "file"), "guest_error", "No such file"),
        (("copy-from", "/dev/zero", "file"), "guest_error", "not a regular file"),
        (("copy-from", "C:\\file", "file"), "invalid_argument", "not absolute"),
        (("copy-to", "topology.yml", "/no/such/file"), "guest_error", "make its folder"),
        (("copy-to", "topology.yml", "/tmp"), "guest_error", "is a directory"),
    ],
)
def test_faults_are_named(box, call, expected, cause):
    result = box.call(*call)
    assert code(result) == expected
    assert cause in result["error"]["message"]
    assert (box.node.output("echo next"), box.litter()) == ("next\n", [])


def test_an_argument_that_linux_refuses_is_named(box):
    with pytest.raises(EveIacError, match="cannot run echo: Linux takes 128 KiB"):
        box.machine.exec("echo", ["x" * (128 << 10)])


def test_variables_of_the_console_are_not_taken_for_ours(box):
    (box.folder / "theirs").touch()
    box.node.output(f"export _code=x _text=y _folder={box.folder} _partial={box.folder}/theirs")
    assert "no such program" in box.call("exec", "no-such-program")["error"]["message"]
    assert "make its folder" in box.call("copy-to", "topology.yml", "/no/such/file")["error"]["message"]
    assert (box.folder / "theirs").exists()


def test_there_is_no_terminal(box):
    with pytest.raises(EveIacError, match="unsupported.*console attach"):
        box.machine.terminal()


@pytest.mark.parametrize("missing", ["base64", "setsid"])
def test_a_missing_tool_is_named(box, missing):
    for tool in {"stty", "base64", "sha256sum", "sleep", "rm", "setsid", "cat", "dd", "mkdir"} - {missing}:
        (box.folder / tool).symlink_to(shutil.which(tool))
    box.node.output(f"PATH={box.folder}")
    assert f"needs `{missing}`" in box.call("exec", "/bin/true")["error"]["message"]
    assert box.node.output("echo next") == "next\n"


def test_nothing_is_typed_at_a_router(agent, devices):
    typed = bytearray()
    node = agent.node(devices.start(router(typed=typed), "tcp"), guest="console")
    result = agent.call("machine", "exec", node.lab, "n_1", "reload")
    assert (code(result), typed) == ("unsupported", b"")


@pytest.mark.parametrize(("command", "refusal"), [("python3 -q", "unsupported"), ("echo 'open", "input_required")])
def test_nothing_is_typed_at_another_prompt_of_a_shells_console(box, command, refusal):
    box.node.exec(command)
    typed = []
    box.line.to_shell = lambda data: typed.append(data) or data
    assert (code(box.call("stats")), typed) == (refusal, [])


def test_a_copy_that_the_shell_refuses_is_typed_once(box):
    box.node.output("set -r")
    typed = bytearray()
    box.line.to_shell = lambda data: typed.extend(data) or data
    assert code(box.call("copy-to", "topology.yml", f"{box.folder}/file")) == "unsupported"
    assert typed.count(b"/bin/sh -c") == 1


def test_keys_may_be_paced_by_their_echo(agent):
    node = agent.node("command:env PS1='$ ' dash", guest="console", pacing="echo")
    assert agent.call("machine", "exec", node.lab, "n_1", "echo", "paced")["stdout"] == "paced\n"
