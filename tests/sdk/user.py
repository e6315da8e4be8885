"""A user with an agent of their own, apart from every other."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

BINARY = Path(os.environ["EVE_IAC_BIN"]).absolute()
_PATIENCE_S = 20


class User:
    def __init__(self) -> None:
        # pytest's own directories are too long for a socket.
        self.runtime = Path(tempfile.mkdtemp(prefix="eve-iac-sdk-"))
        self.socket = self.runtime / "eve-iac/agent.sock"
        self.env = {"XDG_RUNTIME_DIR": str(self.runtime), "PATH": f"{BINARY.parent}:/usr/bin:/bin", "USER": "ci"}

    def cli(self, *arguments: object, **env: str) -> dict[str, Any]:
        command = [BINARY, *map(str, arguments), "--json"]
        return json.loads(subprocess.run(command, env=self.env | env, stdout=subprocess.PIPE).stdout)

    def wait_for_calls(self, count: int) -> None:
        """The agent announces no such event, so this asks until it is so."""
        deadline = time.monotonic() + _PATIENCE_S
        while (status := self.cli("agent", "status")).get("calls") != count:
            assert time.monotonic() < deadline, status

    def leave(self) -> None:
        self.cli("agent", "stop")
        shutil.rmtree(self.runtime)
