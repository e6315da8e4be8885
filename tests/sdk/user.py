"""A user with an agent of their own, apart from every other."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from certificates import certificate

BINARY = Path(os.environ["EVE_IAC_BIN"]).absolute()
_PATIENCE_S = 20


class User:
    def __init__(self) -> None:
        # pytest's own directories are too long for a socket.
        self.runtime = Path(tempfile.mkdtemp(prefix="eve-iac-sdk-"))
        self.socket = self.runtime / "eve-iac/agent.sock"
        self.env = {"XDG_RUNTIME_DIR": str(self.runtime), "PATH": f"{BINARY.parent}:/usr/bin:/bin", "USER": "ci"}
        self._shared: list[subprocess.Popen[bytes]] = []

    def cli(self, *arguments: object, **env: str) -> dict[str, Any]:
        command = [BINARY, *map(str, arguments), "--json"]
        return json.loads(subprocess.run(command, env=self.env | env, stdout=subprocess.PIPE).stdout)

    def share(self, lab: Path, role: str) -> dict[str, object]:
        """Serves the lab as `registered`, over TLS. Returns the variables for that role, or for a stranger."""
        made = self.cli("token", "new", "ci", "--role", role.replace("stranger", "operate"), "--lab", "registered")
        cert, key = certificate(self.runtime)
        tls = {"certificate": str(cert), "key": key.name}
        config = {"tls": tls, "tokens": {"ci": made["entry"]}, "labs": {"registered": str(lab)}}
        (self.runtime / "agent.yml").write_text(json.dumps(config))
        command = [BINARY, "serve", "--json", "--config", self.runtime / "agent.yml", "--listen", "127.0.0.1:0"]
        self._shared.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        [address] = json.loads(self._shared[-1].stdout.readline())["addresses"]
        token = "wrong" if role == "stranger" else made["token"]
        return {"EVE_IAC_AGENT": address, "EVE_IAC_TOKEN": token, "EVE_IAC_CA_FILE": tls["certificate"]}

    def wait_for_calls(self, count: int) -> None:
        """The agent announces no such event, so this asks until it is so."""
        deadline = time.monotonic() + _PATIENCE_S
        while (status := self.cli("agent", "status")).get("calls") != count:
            assert time.monotonic() < deadline, status

    def leave(self) -> None:
        self.cli("agent", "stop")
        for agent in self._shared:
            agent.terminate()
            agent.communicate()
        shutil.rmtree(self.runtime)
