"""An agent of our own, its command line, and consoles for it to reach. Everything listens on loopback."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("EVE_IAC_BIN", str(ROOT / "target/debug/eve-iac"))
GUEST = str(Path(BINARY).with_name("eve-iac-guest"))
# Only a failing test waits this long.
PATIENCE = 90
LINUX_LOGIN = {"username": "root", "password": "s3cret-Pa55"}
HELD_PORTS = []


def eventually(check):
    """Returns the first true value of `check`, for what has no event to wait on."""
    deadline = time.monotonic() + PATIENCE
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def free_port():
    """It refuses connections until a server binds it by number. No test in another process is given it meanwhile."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    HELD_PORTS.append(holder)
    return holder.getsockname()[1]


def is_listening(port):
    """Without connecting, which would start a machine or take its only line."""
    rows = [row.split() for row in Path("/proc/net/tcp").read_text().splitlines()]
    return any(row[1] == f"0100007F:{port:04X}" and row[3] == "0A" for row in rows)


def new_token(name, *options):
    """The token, and its entry for the configuration."""
    made = json.loads(subprocess.check_output([BINARY, "token", "new", name, *options, "--json"]))
    return made["token"], made["entry"]


def code(result):
    return (result["error"] or {}).get("code")


class Agent(contextlib.AbstractContextManager):
    def __init__(self, folder, *options, env=None, config=None, prefix=()):
        self.folder = Path(folder)
        # Not under `folder`: a socket's path is short.
        self.runtime = tempfile.TemporaryDirectory()
        self.address = f"unix:{self.runtime.name}/agent.sock"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "EVE_IAC_AGENT": self.address, **(env or {})}
        if config is not None:
            (self.folder / "agent.yml").write_text(json.dumps(config))
            options = ("--config", self.folder / "agent.yml", *options)
        with open(self.folder / "agent.log", "w") as log:
            command = [*prefix, BINARY, "serve", "--json", "--listen", self.address, *map(str, options)]
            self.process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=log)
        self.started = json.loads(self.process.stdout.readline())
        assert self.started["ok"], self.started

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()
        self.runtime.cleanup()
        assert "panicked" not in self.log()

    def log(self):
        return (self.folder / "agent.log").read_text()

    def start(self, *arguments, **options):
        options = {"env": self.env, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([BINARY, *map(str, arguments)], **options)

    def plain(self, *arguments, **options):
        options = {"env": self.env, "capture_output": True, "text": True, "timeout": PATIENCE, **options}
        return subprocess.run([BINARY, *map(str, arguments)], **options)

    def call(self, *arguments, **options):
        done = self.plain("--json", *arguments, **options)
        return {**json.loads(done.stdout), "exit": done.returncode}

    def lab(self, **nodes):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        (folder / "topology.yml").write_text(json.dumps({"nodes": nodes}))
        return folder

    def server_lab(self, **manifest):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        (folder / ".eve-iac.yml").write_text(json.dumps(manifest))
        return folder

    def node(self, console, **settings):
        return Node(self, self.lab(n_1={"console": console, **settings}))

    def has_calls(self, count):
        return self.call("agent", "status")["calls"] == count


class Node:
    def __init__(self, agent, lab, key="n_1"):
        self.agent, self.lab, self.key = agent, lab, key

    def call(self, verb, *arguments):
        return self.agent.call("console", verb, self.lab, self.key, *arguments)

    def start(self, verb, *arguments, **options):
        return self.agent.start("console", verb, self.lab, self.key, *arguments, **options)

    def exec(self, command, *flags):
        patient = [] if "--timeout-ms" in flags else ["--timeout-ms", 60_000]
        return self.call("exec", command, *flags, *patient)

    def output(self, command, *flags):
        result = self.exec(command, *flags)
        assert result["ok"], (result, self.call("history").get("text", "")[-2000:])
        return result["output"]

    def dialect(self):
        return self.agent.call("lab", "nodes", self.lab)["nodes"][0]["dialect"]

    def wait(self, pattern, *flags):
        result = self.call("wait", "--expect", pattern, "--timeout-ms", 80_000, *flags)
        assert result["ok"], result
        return result

    def run(self, *steps):
        (self.lab / "steps.yaml").write_text(json.dumps({"steps": [{"timeout_ms": 60_000, **step} for step in steps]}))
        return self.call("run", self.lab / "steps.yaml")


class Consoles(contextlib.ExitStack):
    """Starts the real consoles of tests/consoles."""

    def start(self, name, *options):
        port = free_port()
        command = [ROOT / "tests/consoles" / name, str(port), *map(str, options)]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
        self.callback(process.wait)
        self.callback(os.killpg, process.pid, signal.SIGTERM)
        eventually(lambda: is_listening(port) or process.poll() is not None)
        assert process.returncode is None, f"{name} did not start"
        return f"telnet://127.0.0.1:{port}"


class Devices(contextlib.ExitStack):
    """Starts devices that are Python functions of a socket."""

    def start(self, script, scheme="telnet", host="127.0.0.1"):
        listener = socket.create_server((host, 0))
        self.callback(listener.close)
        self.callback(listener.shutdown, socket.SHUT_RDWR)

        def serve(connection):
            with connection, contextlib.suppress(OSError):
                script(connection)

        def accept():
            with contextlib.suppress(OSError):
                while True:
                    threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        return f"{scheme}://{host}:{listener.getsockname()[1]}"


def router(replies=None, typed=None):
    """A device that prints `replies[command]`, or else the command in capitals. It adds its keys to `typed`."""

    def script(connection):
        connection.sendall(b"R1#")
        line = b""
        while key := connection.recv(1):
            if typed is not None:
                typed.extend(key)
            if key == b"\r":
                connection.sendall(line + b"\r\n" + (replies or {}).get(line, line.upper() + b"\r\n") + b"R1#")
                line = b""
            elif key != b"\0":
                line += key

    return script
