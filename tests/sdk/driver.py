"""Remote control of one SDK. A driver reads an order as a line of JSON, and answers with another.

The orders are `connect`, `close`, `call`, `open_session`, `session_id`, `close_session` and `print_lab`. A call's
answer has `result`, `results`, `error` or `cancelled`, and SIGINT cancels it. Drivers find an RPC by its name.
"""

import json
import signal
import subprocess
from pathlib import Path
from typing import Any

import api

Answer = dict[str, Any]


class Driver:
    def __init__(self, name: str, command: list[str], directory: Path) -> None:
        self.language = name.split("-")[0]
        log = directory / "stderr"
        with log.open("w") as stderr:
            self._process = subprocess.Popen(
                command, cwd=directory, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, text=True
            )
        self._log = log.open()
        self._rpc = ""

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._log.close()

    def new_stderr(self) -> str:
        return self._log.read()

    def order(self, verb: str, **fields: Any) -> Answer:
        self._send(verb, **fields)
        return self._receive()

    def connect(self, env: dict[str, object], **options: object) -> Answer:
        """Replaces the client, with one made in exactly this environment."""
        return self.order("connect", env={name: str(value) for name, value in env.items()}, options=options)

    def call(self, rpc: str, lab: Path | str | None = None, **request: Any) -> Answer:
        self.begin(rpc, lab, [request])
        return self.finish()

    def begin(
        self, rpc: str, lab: Path | str | None, requests: list[dict[str, Any]], check: bool = True, take: int = 0
    ) -> None:
        self._rpc, method = rpc, api.METHODS[rpc]
        self._send(
            "call",
            rpc=rpc,
            requests=[api.to_driver(self.language, method.input_type, request) for request in requests],
            streams_requests=method.client_streaming,
            lab=lab,
            lab_path=api.path_to_lab(method.input_type),
            check=check,
            take=take,
        )

    def cancel(self) -> None:
        self._process.send_signal(signal.SIGINT)

    def finish(self) -> Answer:
        answer, message = self._receive(), api.METHODS[self._rpc].output_type
        if "result" in answer:
            answer["result"] = api.from_driver(message, answer["result"])
        if "results" in answer:
            answer["results"] = [api.from_driver(message, result) for result in answer["results"]]
        return answer

    def _send(self, verb: str, **fields: Any) -> None:
        print(json.dumps({"verb": verb, **fields}, default=str), file=self._process.stdin, flush=True)

    def _receive(self) -> Answer:
        line = self._process.stdout.readline()
        assert line, f"the driver died: {self.new_stderr()}"
        answer = json.loads(line)
        if error := answer.get("error"):
            error["code"] = error["code"].removeprefix("ERROR_CODE_").lower()
        return answer
