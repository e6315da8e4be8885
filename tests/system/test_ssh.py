"""ssh:// consoles, against OpenSSH."""

import shutil
import subprocess

import pytest
from harness import code, eventually, free_port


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


@pytest.fixture
def server(agent, consoles, keys, tmp_path):
    """Starts a server with these options, and returns a function from `ssh` settings to a node on it."""

    def start(*options, rsa_bits=None):
        folder = shutil.copytree(keys, tmp_path / "keys")
        if rsa_bits:
            (folder / "host").unlink()
            keygen("-t", "rsa", "-b", str(rsa_bits), "-N", "", "-f", folder / "host")
        url = consoles.start("sshd", folder, *options).replace("telnet://", "ssh://labuser@")
        fingerprint = keygen("-l", "-f", folder / "host.pub").split()[1]
        return lambda **ssh: agent.node(url, ssh={"host_key": fingerprint, "password": "ssh-Pa55", **ssh})

    return start


@pytest.mark.parametrize(
    "only",
    [
        *(f"KexAlgorithms=ecdh-sha2-nistp{bits}" for bits in (256, 384, 521)),
        "KexAlgorithms=diffie-hellman-group16-sha512",
        "KexAlgorithms=diffie-hellman-group-exchange-sha256",
        "Ciphers=aes128-gcm@openssh.com",
    ],
)
def test_a_sound_algorithm_needs_no_setting(server, only):
    assert server(only)().output("id -un") == "labuser\n"


@pytest.mark.parametrize(
    "only",
    [
        ["KexAlgorithms=diffie-hellman-group14-sha1", "Ciphers=aes128-cbc", "MACs=hmac-sha1"],
        ["KexAlgorithms=diffie-hellman-group1-sha1", "Ciphers=3des-cbc"],
        ["KexAlgorithms=diffie-hellman-group-exchange-sha1"],
        ["Ciphers=aes256-cbc"],
        ["MACs=hmac-sha1", "Ciphers=aes128-ctr"],
    ],
)
def test_an_old_router_needs_legacy_and_the_error_says_so(server, keys, only):
    node = server(*only, "HostKeyAlgorithms=ssh-rsa", "PubkeyAcceptedAlgorithms=ssh-rsa", rsa_bits=1024)
    refusal = node().exec("id")["error"]
    assert refusal["code"] == "unsupported" and "legacy: true" in refusal["message"]
    assert only[0].split("=")[1] in refusal["message"]
    assert node(legacy=True).output("id -un") == "labuser\n"


def test_an_algorithm_that_legacy_would_not_bring(server):
    refusal = server("KexAlgorithms=sntrup761x25519-sha512@openssh.com")().exec("id")["error"]
    assert (
        refusal["code"] == "unsupported" and "command:ssh" in refusal["message"] and "legacy" not in refusal["message"]
    )


@pytest.mark.parametrize("methods", ["keyboard-interactive", "password,keyboard-interactive", "publickey,password"])
def test_the_password_is_given_in_whichever_way_the_server_goes_on_to_ask(server, keys, methods):
    node = server("UsePAM=yes", "KbdInteractiveAuthentication=yes", f"AuthenticationMethods={methods}")
    assert node(key=str(keys / "plain")).output("id -un") == "labuser\n"
    assert code(node(key=str(keys / "plain"), password="wrong-Pa55").exec("id")) == "auth_required"


def test_an_ssh_configuration_with_a_jump_host(agent, consoles, keys, port):
    gate = consoles.start("sshd", keys, f"PermitOpen=127.0.0.1:{port}").split(":")[-1]
    home = agent.folder / ".ssh"
    home.mkdir()
    (home / "known_hosts").write_text(f"[127.0.0.1]:* {(keys / 'host.pub').read_text()}")
    (home / "config").write_text(f"""
        Host Edge
            Port {port}
        Host barred
            Port {free_port()}
        Host gate
            Port {gate}
            ProxyJump none
        Host *
            HostName 127.0.0.1
            User labuser
            ProxyJump gate
            IdentityFile {keys}/missing
            IdentityFile {keys}/plain
    """)
    node = agent.node("ssh://Edge", username="device-user", ssh={"config": True})
    assert node.output("id -un; echo ${SSH_CONNECTION##* }") == f"labuser\n{port}\n"
    barred = agent.node("ssh://barred", ssh={"config": True}).exec("id")
    assert code(barred) == "connect_failed" and "the jump host did not" in barred["error"]["message"]
    # The URL's own port and user come first.
    direct = agent.node(f"ssh://nobody@gate:{port}", ssh={"config": True}).exec("id")["error"]["message"]
    assert f'port {port}: the server rejected the login of "nobody"' in direct
    # A node that does not ask gets nothing from the file, not even its keys.
    assert code(agent.node(f"ssh://labuser@127.0.0.1:{port}").exec("id")) == "auth_required"
