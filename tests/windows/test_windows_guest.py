"""eve-iac-guest.exe under Wine, through the agent and the Python SDK."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from eveiac import Client, ConsoleError, CopyFromMachineRequest, EveIacError, pack_lab
from harness import PATIENCE, Agent, code, eventually
from timeouts import output_at_timeout

HERE = Path(__file__).parent
GUEST = os.environ["EVE_IAC_WINDOWS_GUEST"]
DATA = random.Random(1).randbytes(2_000_000)
PASSWORD = "s3cret é"


class Wine:
    def __init__(self, prefix):
        self.drive = prefix / "drive_c"
        self.settings = {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
        self.env = {"PATH": os.environ["PATH"], "HOME": str(prefix), **self.settings}

    def run(self, *command, **options):
        """Wine's own services would hold a pipe open, so there is none unless it is asked for."""
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.run(command, env=self.env, timeout=PATIENCE, **{**quiet, **options})

    def guest(self, *settings):
        words = [*(f"{name}={value}" for name, value in self.settings.items()), *settings]
        return f"command:env {' '.join(words)} wine {GUEST} --stdio"

    def lives(self, name):
        return self.run("wine", "probe", "lives", name).returncode == 0


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("wine")
    wine = Wine(prefix)
    wine.run("wineserver", "--persistent", check=True)
    try:
        # The first program sets the prefix up. `wineboot --init` would start a second service manager.
        wine.run("env", "WINEDLLOVERRIDES=mscoree,mshtml=d", "wine", "cmd", "/c", "exit", check=True)
        system = wine.drive / "windows/system32"
        compiler = ["x86_64-w64-mingw32-gcc", "-Wall", "-Werror"]
        subprocess.check_call([*compiler, "-shared", HERE / "stand_ins.c", "-o", system / "bcryptprimitives.dll"])
        subprocess.check_call([*compiler, "-municode", HERE / "probe.c", "-o", system / "probe.exe"])
        shutil.copy(system / "probe.exe", system / "pwsh.exe")
        yield wine
    finally:
        wine.run("wineserver", "--kill")
        wine.run("wineserver", "--wait")
        shutil.rmtree(prefix)


@pytest.fixture(scope="module")
def agent(wine, tmp_path_factory):
    with Agent(tmp_path_factory.mktemp("agent")) as running:
        yield running


@pytest.fixture(scope="module")
def lab(agent, wine):
    return agent.lab(n_1={"guest": wine.guest()}, old={"guest": wine.guest("WINEDLLOVERRIDES=conhost.exe=d")})


@pytest.fixture
def client(agent):
    with Client(agent.address) as connected:
        yield connected


@pytest.fixture
def machine(client, lab):
    return client.machine(pack_lab(lab), "n_1")


def test_it_needs_no_library_that_windows_lacks():
    headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", GUEST], text=True).lower()
    libraries = {line.split()[-1].removesuffix(".dll") for line in headers.splitlines() if "dll name:" in line}
    own = {"kernel32", "ntdll", "msvcrt", "advapi32", "userenv", "ws2_32", "bcryptprimitives"}
    assert {name for name in libraries if not name.startswith("api-ms-win-core-")} == own


def test_arguments_stay_text(machine):
    chance = random.Random(1)
    words = ["", "a b", "%PATH% & dir | x > y ^", "é€😀", "*", "C:\\a b\\", "a\nb"]
    words += ["".join(chance.choices(' \t"\\a', k=chance.randrange(7))) for _ in range(1000)]
    result = machine.exec("probe", ["print", *words])
    assert (result.stdout.split("\0")[:-1], result.stderr) == (words, "err")


def test_a_script_for_cmd_keeps_its_quotes(machine):
    assert machine.exec("cmd", ["/c", 'probe print "a b" & probe print c']).stdout == "a b\0c\0"


def test_exit_codes_have_32_bits(agent, lab, machine):
    assert [machine.exec("probe", ["exit", code]).exit_code for code in ("256", "0xC0000005")] == [256, -1073741819]
    assert agent.call("machine", "exec", lab, "n_1", "probe", "exit", 256)["exit"] == 1


def test_a_timeout_kills_the_tree(wine, machine):
    assert output_at_timeout(machine, "probe", ["hang", "late"]) == "started\n"
    eventually(lambda: not wine.lives("late"))


def test_a_lost_host_kills_the_tree(wine, tmp_path):
    with Agent(tmp_path) as agent:
        lab = agent.lab(n_1={"guest": wine.guest()})
        with agent.start("machine", "exec", lab, "n_1", "--follow", "probe", "hang", "lost") as cli:
            assert (cli.stdout.readline(), wine.lives("lost")) == (b"started\n", True)
            agent.process.kill()
    eventually(lambda: not wine.lives("lost"))


def test_what_is_left_in_the_background_runs_on_and_is_not_waited_for(wine, machine):
    assert machine.exec("probe", ["leave", "left"]).stdout == "started\n"
    assert wine.lives("left")


def test_copies(wine, lab, machine):
    folder = wine.drive / "a é"
    folder.mkdir()
    (folder / "file").write_text("old")
    (lab / "data").write_bytes(DATA)
    (lab / "data").chmod(0o400)
    assert machine.copy_to("data", "C:\\a é\\file").mode == 0o644
    assert [(path.name, path.read_bytes()) for path in folder.iterdir()] == [("file", DATA)]
    machine.copy_from("c:/a é/FILE", "back")
    assert ((lab / "back").read_bytes(), (lab / "back").stat().st_mode & 0o777) == (DATA, 0o644)


def test_a_path_may_be_long(wine, machine):
    folder = wine.drive / ("a" * 200) / ("b" * 200)
    folder.mkdir(parents=True)
    machine.copy_to("topology.yml", f"C:/{folder.relative_to(wine.drive)}/file")
    assert [path.name for path in folder.iterdir()] == ["file"]


def test_a_source_that_shrinks_is_an_error(wine, client, lab):
    with open(wine.drive / "large", "wb") as large:
        large.truncate(1 << 30)
        request = CopyFromMachineRequest(machine={"lab": pack_lab(lab).lab, "node": "n_1"}, path="C:\\large")
        parts = iter(client.copy_from_machine(request))
        next(parts)
        large.truncate(0)
    with pytest.raises(EveIacError, match="shrank"):
        list(parts)


@pytest.mark.parametrize(
    ("call", "expected", "cause"),
    [
        (("exec", "dir"), "guest_error", "cmd /c"),
        (("exec", "C:\\a.bat"), "guest_error", "batch file"),
        (("exec", "probe", "x" * 40_000), "guest_error", "32766 characters"),
        (("exec", "probe", "--as-login", "ops"), "invalid_argument", "needs its password"),
        (("exec", "probe", "--as-login", "ops", "--password-env", "UNSET"), "invalid_argument", "not set"),
        (("copy-from", "/windows/win.ini", "file"), "invalid_argument", "a drive"),
        (("copy-from", "C:win.ini", "file"), "invalid_argument", "a drive"),
        (("copy-from", "C:\\windows", "file"), "guest_error", "not a regular file"),
        (("copy-to", "topology.yml", "C:\\NUL"), "guest_error", "a device"),
        (("copy-to", "topology.yml", "C:\\no\\file"), "guest_error", "make its folder"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else value[0],
)
def test_faults_are_named(agent, lab, call, expected, cause):
    result = agent.call("machine", call[0], lab, "n_1", *call[1:])
    assert code(result) == expected
    assert cause in result["error"]["message"]


def test_stats(wine, machine):
    stats = machine.stats()
    assert 0 < stats.mem_used < stats.mem_total
    assert 0 <= stats.cpu_pct <= 100
    assert ("C:\\", shutil.disk_usage(wine.drive).total) in [(disk.mount, disk.total) for disk in stats.disks]


def test_a_terminal_is_a_pseudo_console(wine, machine):
    with machine.terminal() as terminal:
        terminal.expect(">", 60)
        terminal.send_line("probe size")
        terminal.expect("size=120x32", 60)
        # Wine takes the call, and keeps the size.
        terminal.resize(80, 25)
        terminal.send_line("probe hang shell")
        terminal.expect("started", 60)
        assert wine.lives("shell")
    eventually(lambda: not wine.lives("shell"))


def test_with_no_pseudo_console_it_is_cmd_on_pipes(client, lab):
    with client.machine(pack_lab(lab), "old").terminal() as terminal:
        terminal.send_line("set /a 6*7")
        terminal.expect("42", 60)
        terminal.send_line("exit 3")
        with pytest.raises(ConsoleError, match="exited with 3"):
            terminal.expect("never", 60)


def test_a_login_needs_its_password_which_is_never_shown(agent, wine, lab, machine):
    def surroundings(handle):
        return handle.exec("cmd", ["/c", "cd & set"]).stdout

    ops = machine.as_login("ops", PASSWORD)
    assert surroundings(ops).startswith("C:\\users\\")
    assert ("WINEPREFIX" in surroundings(machine), "WINEPREFIX" in surroundings(ops)) == (True, False)
    ops.exec("probe", ["leave", "theirs"])
    assert wine.lives("theirs")
    ops.copy_to("topology.yml", "C:\\ops.yml")
    assert (wine.drive / "ops.yml").exists()

    login = ["machine", "exec", lab, "n_1", "--as-login", ".\\ops", "--password-env", "PASSWORD", "probe", "print"]
    assert agent.call(*login, env={**agent.env, "PASSWORD": PASSWORD})["ok"]
    refused = agent.call(*login, env={**agent.env, "PASSWORD": "s3cret wrong"})
    assert "cannot log on" in refused["error"]["message"]
    assert "machine exec probe" in agent.log()
    assert "s3cret" not in f"{agent.log()} {refused}"


def test_the_service_installs_serves_its_port_and_is_removed(agent, wine, client):
    installed = wine.drive / "Program Files/eve-iac/eve-iac-guest.exe"
    said = wine.run("wine", GUEST, "--install", stdout=subprocess.PIPE, text=True, check=True).stdout
    assert "no virtio-serial port" in said
    assert installed.read_bytes() == Path(GUEST).read_bytes()
    wine.run("wine", GUEST, "--install", check=True)

    # A pseudo-terminal stands for the driver's device, and socat for QEMU.
    port, socket = wine.drive.parent / "dosdevices/global/eveiac.agent.0", f"{agent.runtime.name}/port"
    port.parent.mkdir()
    with subprocess.Popen(["socat", f"PTY,rawer,link={port}", f"UNIX-LISTEN:{socket}"]) as qemu:
        try:
            eventually(Path(socket).exists)
            machine = client.machine(pack_lab(agent.lab(n_1={"guest": f"unix:{socket}"})), "n_1")
            assert machine.exec("probe", ["print", "served"]).stdout == "served\0"
            variables = r"HKLM\System\CurrentControlSet\Control\Session Manager\Environment"
            machine.exec("reg", ["add", variables, "/v", "ADDED", "/d", "since"])
            assert machine.exec("cmd", ["/c", "set ADDED"]).stdout == "ADDED=since\r\n"
            assert "would kill it" in machine.exec(f"Z:{GUEST}", ["--install"]).stderr
            wine.run("wine", GUEST, "--uninstall", check=True)
        finally:
            qemu.terminate()
    assert not installed.parent.exists()
    assert wine.run("wine", "sc", "query", "eve-iac-guest").returncode != 0
