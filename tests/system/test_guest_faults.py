"""Guests over --stdio: wrong requests, and guests that misbehave."""

import hashlib
import socket
import threading

import pytest
from eveiac import Client, CopyFromMachineRequest, CopyToMachineRequest, EveIacError, pack_lab
from harness import GUEST, Agent, code, eventually

STDIO = f"command:{GUEST} --stdio"
NEWER = r"""sh -c 'read -r _ _ _ _ token; printf "\371eve-iac welcome 99 9.9.9 $token\n"; cat >/dev/null'"""


@pytest.mark.parametrize(
    ("guest", "call", "expected", "cause"),
    [
        (STDIO, ("exec", "no-such-program"), "guest_error", "install it"),
        (STDIO, ("exec", "ls -l"), "guest_error", "no shell runs"),
        (STDIO, ("exec", "id", "--as-login", ""), "invalid_argument", "empty"),
        (STDIO, ("copy-from", "/no/such/file", "out/file"), "guest_error", "No such file"),
        (STDIO, ("copy-from", "/tmp", "out/file"), "guest_error", "not a regular file"),
        (STDIO, ("copy-from", "etc/passwd", "out/file"), "invalid_argument", "not absolute"),
        (STDIO, ("copy-from", "C:\\file", "out/file"), "invalid_argument", "start it with /"),
        (STDIO, ("exec", "id", "--as-login", "root", "--password-env", "HOME"), "invalid_argument", "only a Windows"),
        (STDIO, ("copy-to", "missing", "/no/such/file"), "invalid_argument", "cannot read"),
        (STDIO, ("copy-to", "topology.yml", "/no/such/file"), "guest_error", "make its folder"),
        (None, ("stats",), "no_guest_agent", "has no `guest`"),
        ("tcp://127.0.0.1:1", ("stats",), "invalid_lab", "unix:PATH"),
        ("unix:missing", ("stats",), "connect_failed", "No such file"),
        ("command:sh -c 'echo no such container >&2'", ("stats",), "no_guest_agent", "no such container"),
        (f"command:{NEWER}", ("stats",), "unsupported", "9.9.9"),
    ],
)
def test_faults_are_named(agent, guest, call, expected, cause):
    lab = agent.lab(n_1={"guest": guest})
    result = agent.call("machine", call[0], lab, "n_1", *call[1:])
    assert code(result) == expected
    assert cause in result["error"]["message"]
    assert [path.name for path in lab.iterdir()] == ["topology.yml"]


def test_a_guest_that_never_answers(agent):
    with socket.create_server(f"{agent.runtime.name}/silent", family=socket.AF_UNIX) as silent:
        result = agent.call("machine", "stats", agent.lab(n_1={"guest": f"unix:{silent.getsockname()}"}), "n_1")
    assert (code(result), result["error"]["recoverable"]) == ("no_guest_agent", True)


def test_output_is_bounded_and_the_program_runs_on(agent):
    script = "head -c 3000000 /dev/zero | tr '\\0' x; echo err >&2; exit 3"
    lab = agent.lab(n_1={"guest": STDIO})
    result = agent.call("machine", "exec", lab, "n_1", "--max-output-bytes", 1000, "--", "sh", "-c", script)
    assert (result["stdout"], result["stderr"], result["truncated"], result["exit"]) == ("x" * 1000, "err\n", True, 3)


@pytest.mark.parametrize("sha256", ["", hashlib.sha256(b"other").hexdigest()], ids=["cut off", "corrupt"])
def test_a_failed_copy_leaves_the_old_file_whole(agent, tmp_path, sha256):
    (tmp_path / "file").write_text("old")
    machine = {"lab": pack_lab(agent.lab(n_1={"guest": STDIO})).lab, "node": "n_1"}
    with Client(agent.address) as client, pytest.raises(EveIacError, match="nothing was written"):
        client.copy_to_machine(
            [CopyToMachineRequest(machine=machine, path=f"{tmp_path}/file", data=b"new", sha256=sha256)]
        )
    eventually(lambda: [path.name for path in tmp_path.iterdir()] == ["file"])
    assert (tmp_path / "file").read_text() == "old"


def test_a_source_that_shrinks_in_the_guest_is_an_error(agent, tmp_path):
    machine = {"lab": pack_lab(agent.lab(n_1={"guest": STDIO})).lab, "node": "n_1"}
    with Client(agent.address) as client, open(tmp_path / "large", "wb") as large:
        large.truncate(1 << 30)
        parts = iter(client.copy_from_machine(CopyFromMachineRequest(machine=machine, path=large.name)))
        next(parts)
        large.truncate(0)
        with pytest.raises(EveIacError, match="shrank"):
            list(parts)


def test_a_source_that_shrinks_on_the_client_does_not_land(agent, tmp_path):
    # The guest starts once the copy has begun, and until then flow control holds back most of a large file.
    lab = agent.lab(n_1={"guest": f"command:sh -c ': >large; exec {GUEST} --stdio'"})
    with open(lab / "large", "wb") as large:
        large.truncate(1 << 30)
    result = agent.call("machine", "copy-to", lab, "n_1", lab / "large", tmp_path / "copy")
    assert (result["exit"], "shrank" in result["error"]["message"]) == (2, True)
    eventually(lambda: list(tmp_path.iterdir()) == [])


def test_redirected_output_is_exact_or_the_status_says_so(agent):
    lab = agent.lab(n_1={"guest": STDIO})
    printf = ("--", "printf", r"\377\033[1m\r\000")
    whole = agent.plain("machine", "exec", lab, "n_1", *printf, text=False)
    assert (whole.stdout, whole.returncode) == (b"\xff\x1b[1m\r\0", 0)
    assert agent.plain("machine", "exec", lab, "n_1", "--max-output-bytes", 2, *printf, text=False).returncode == 1


def test_a_program_left_in_the_background_may_still_write(agent, tmp_path):
    script = f"(until [ -e {tmp_path}/go ]; do sleep 0.02; done; seq 100000 && touch {tmp_path}/lived) &"
    assert agent.call("machine", "exec", agent.lab(n_1={"guest": STDIO}), "n_1", "--", "sh", "-c", script)["ok"]
    (tmp_path / "go").touch()
    eventually((tmp_path / "lived").exists)


def test_a_copy_follows_a_link_at_either_end(agent, tmp_path):
    lab, link, target = agent.lab(n_1={"guest": STDIO}), tmp_path / "link", tmp_path / "target"
    link.symlink_to(target.name)
    source = lab / "topology.yml"
    assert "link" in agent.call("machine", "copy-to", lab, "n_1", source, link)["error"]["message"]
    with Client(agent.address) as client:
        for copy in (
            lambda: agent.call("machine", "copy-to", lab, "n_1", source, link),
            lambda: agent.call("machine", "copy-from", lab, "n_1", source, link),
            lambda: client.machine(pack_lab(lab), "n_1").copy_from(str(source), link),
        ):
            target.write_text("old")
            copy()
            assert (link.is_symlink(), target.read_text()) == (True, source.read_text())


def test_all_leaves_out_a_node_with_only_a_guest(agent):
    lab = agent.lab(box={"guest": STDIO}, r1={"console": "sim:router"})
    box = agent.call("lab", "nodes", lab)["nodes"][0]
    assert (box["guest_only"], box["error"]) == (True, None)
    for verb in (("ready", lab), ("exec-many", lab, "show clock")):
        result = agent.call("console", *verb, "--all", "--timeout-ms", 60_000)
        assert ([each["node"] for each in result["results"]], result["exit"]) == (["r1"], 0)


def test_an_agent_that_stops_does_not_blame_the_guest(tmp_path):
    with Agent(tmp_path) as agent, Client(agent.address) as client:
        machine = client.machine(pack_lab(agent.lab(n_1={"guest": STDIO})), "n_1")
        threading.Thread(target=lambda: eventually((tmp_path / "began").exists) and agent.process.terminate()).start()
        with pytest.raises(EveIacError) as raised:
            machine.exec("sh", ["-c", f"touch {tmp_path}/began; sleep 600"])
    assert str(raised.value.code) == "no_agent"
