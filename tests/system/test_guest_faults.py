"""Guests over --stdio: wrong requests, and guests that misbehave."""

import hashlib
import socket

import pytest
from eveiac import Client, CopyToMachineRequest, EveIacError, pack_lab
from harness import GUEST, code, eventually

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
