"""ssh:// consoles, against OpenSSH."""

import subprocess

import pytest
from harness import code, eventually


def keygen(*arguments):
    return subprocess.check_output(["ssh-keygen", "-q", *arguments], text=True, stderr=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    kinds = {"host": "ed25519", "stranger": "ed25519", "plain": "rsa", "locked": "ed25519", "held": "ecdsa"}
    for name, kind in kinds.items():
        keygen("-t", kind, "-a", "1", "-N", "key-Pa55" if name == "locked" else "", "-f", folder / name)
    public = ((folder / f"{name}.pub").read_text() for name in ("plain", "locked", "held"))
    (folder / "authorized_keys").write_text("".join(public))
    return folder


@pytest.fixture(scope="module")
def port(consoles, keys):
    port = consoles.start("sshd", keys).split(":")[-1]
    for name in ("host", "stranger"):
        (keys / f"{name}.known").write_text(f"[127.0.0.1]:{port} {(keys / f'{name}.pub').read_text()}")
    keygen("-H", "-f", keys / "host.known")
    (keys / "none.known").write_text("# nobody\n")
    return port


@pytest.fixture
def over_ssh(agent, keys, port):
    def node(known_hosts="host.known", **ssh):
        ssh = {"known_hosts": known_hosts, **ssh}
        ssh |= {key: str(keys / ssh[key]) for key in ("known_hosts", "key") if key in ssh}
        return agent.node(f"ssh://labuser@127.0.0.1:{port}", ssh=ssh)

    return node


def test_each_credential_logs_in_on_a_connection_of_its_own(over_ssh):
    logins = [{"password": "ssh-Pa55"}, {"key": "plain"}, {"key": "locked", "passphrase": "key-Pa55"}]
    results = [over_ssh(**login).exec("id -un") for login in [*logins, logins[0]]]
    assert [result["output"] for result in results] == ["labuser\n"] * 4, results
    assert len({result["hub_id"] for result in results}) == 3


def test_an_ssh_agent(over_ssh, keys, agent):
    path = f"{agent.runtime.name}/ssh-agent"
    with subprocess.Popen(["ssh-agent", "-D", "-a", path], stdout=subprocess.DEVNULL) as holder:
        try:
            add = ["env", f"SSH_AUTH_SOCK={path}", "ssh-add", "-q", keys / "held"]
            eventually(lambda: subprocess.run(add, stderr=subprocess.DEVNULL).returncode == 0)
            assert over_ssh(agent=path).output("id -un") == "labuser\n"
        finally:
            holder.terminate()


def test_a_fingerprint_a_remote_command_and_the_nodes_own_password(agent, keys, port):
    ssh = {"host_key": keygen("-l", "-f", keys / "host.pub").split()[1], "command": "env PS1=remote# LINE=0 sh -i"}
    node = agent.node(f"ssh://127.0.0.1:{port}", username="labuser", password="ssh-Pa55", ssh=ssh)
    result = node.exec("echo $LINE; seq 20000")
    assert (result["prompt"], result["output"]) == ("remote#", "".join(f"{n}\n" for n in range(20001)))


@pytest.mark.parametrize(
    ("ssh", "cause"),
    [
        ({"password": "wrong-Pa55"}, "rejected the login"),
        ({"key": "stranger"}, "rejected the login"),
        ({"key": "locked"}, "is encrypted"),
        ({"key": "missing"}, "cannot be read"),
        ({"password": "ssh-Pa55", "known_hosts": "none.known"}, "is unknown"),
        ({"password": "ssh-Pa55", "known_hosts": "stranger.known"}, "has changed"),
    ],
)
def test_faults_are_named_with_no_secret(agent, over_ssh, ssh, cause):
    result = over_ssh(**ssh).exec("id")
    assert (code(result), result["sent"]) == ("auth_required", False)
    assert cause in result["error"]["message"]
    assert "Pa55" not in repr(result) + agent.log()
