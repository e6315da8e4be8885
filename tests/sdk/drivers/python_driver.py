"""Carries out the orders of ../driver.py with Client, or with AsyncClient if given --async."""

import asyncio
import json
import os
import re
import signal
import sys
import traceback
import warnings
from collections.abc import AsyncGenerator, Generator
from contextlib import AsyncExitStack, ExitStack, aclosing, closing
from itertools import islice
from typing import Any, get_args, get_type_hints

import eveiac
from google.protobuf import json_format

Fields = dict[str, Any]


def as_json(message: Any) -> Fields:
    return json_format.MessageToDict(message, True, preserving_proto_field_name=True)


def failure(error: eveiac.EveIacError) -> Fields:
    fields = {"type": type(error).__name__, "code": str(error.code), "recoverable": error.recoverable}
    fields |= {"message": error.message, "printed": repr(error) + "".join(traceback.format_exception(error))}
    if not isinstance(error, eveiac.ConsoleError):
        return {"error": fields}
    fields |= {"output": error.output, "failed_step": error.failed_step}
    return {"error": fields, "result": as_json(error.result)}


class Orders:
    """What does not depend on the kind of client."""

    client: Any = None
    session: Any

    def prepare(self, order: Fields) -> tuple[Any, list[Any], Fields]:
        method = getattr(self.client, re.sub(r"(?<=[a-z])(?=[A-Z])", "_", order["rpc"]).lower())
        hints = get_type_hints(method)
        kind = hints.get("request") or get_args(hints["requests"])[0]
        requests = [json_format.ParseDict(fields, kind()) for fields in order["requests"]]
        if order["lab_path"]:
            lab = requests[0]
            for name in order["lab_path"]:
                lab = getattr(lab, name)
            path = order["lab"]
            lab.CopyFrom((eveiac.registered_lab(path[1:]) if path.startswith("@") else eveiac.pack_lab(path)).lab)
        return method, requests, {} if order["check"] else {"check": False}

    def reconnect(self, kind: Any, order: Fields) -> Fields:
        os.environ.clear()
        os.environ.update(order["env"])
        self.client = kind(**order["options"])
        return {}

    def session_id(self, _: Fields) -> Fields:
        return {"session_id": self.session.payload["session_id"]}

    def print_lab(self, order: Fields) -> Fields:
        packed = eveiac.pack_lab(order["lab"])
        request = eveiac.RunConsoleRequest(**packed.payload, steps=[eveiac.ConsoleRunStep(send_secret="hunter2")])
        return {"printed": f"{packed} {packed.payload} {request} {request!r} {packed.lab.variables}"}


class Blocking(Orders):
    block = ExitStack()

    def obey(self, order: Fields) -> Fields:
        try:
            return getattr(self, order["verb"])(order)
        except KeyboardInterrupt:
            return {"cancelled": True}

    def close(self, _: Fields) -> Fields:
        if self.client:
            self.client.close()
        return {}

    def connect(self, order: Fields) -> Fields:
        self.close(order)
        return self.reconnect(eveiac.Client, order)

    def call(self, order: Fields) -> Fields:
        method, requests, options = self.prepare(order)
        outcome = method(requests if order["streams_requests"] else requests[0], **options)
        if not isinstance(outcome, Generator):
            return {"result": as_json(outcome)}
        with closing(outcome):
            return {"results": [as_json(result) for result in islice(outcome, order["take"] or None)]}

    def open_session(self, order: Fields) -> Fields:
        self.session = self.block.enter_context(self.client.session(eveiac.pack_lab(order["lab"]), order["node"]))
        return self.session_id(order)

    def close_session(self, _: Fields) -> Fields:
        self.block.close()
        return {}


class Asynchronous(Orders):
    block = AsyncExitStack()
    loop = asyncio.new_event_loop()

    def obey(self, order: Fields) -> Fields:
        answer = getattr(self, order["verb"])(order)
        if not asyncio.iscoroutine(answer):
            return answer
        task = self.loop.create_task(answer)
        self.loop.add_signal_handler(signal.SIGINT, task.cancel)
        try:
            return self.loop.run_until_complete(task)
        except asyncio.CancelledError:
            return {"cancelled": True}

    async def close(self, _: Fields) -> Fields:
        if self.client:
            await self.client.close()
        return {}

    async def connect(self, order: Fields) -> Fields:
        await self.close(order)
        return self.reconnect(eveiac.AsyncClient, order)

    async def call(self, order: Fields) -> Fields:
        method, requests, options = self.prepare(order)

        async def each_request() -> AsyncGenerator[Any, None]:
            for request in requests:
                yield request

        outcome = method(each_request() if order["streams_requests"] else requests[0], **options)
        if not isinstance(outcome, AsyncGenerator):
            return {"result": as_json(await outcome)}
        results = []
        async with aclosing(outcome):
            async for result in outcome:
                results.append(as_json(result))
                if len(results) == order["take"]:
                    break
        return {"results": results}

    async def open_session(self, order: Fields) -> Fields:
        session = self.client.session(eveiac.pack_lab(order["lab"]), order["node"])
        self.session = await self.block.enter_async_context(session)
        return self.session_id(order)

    async def close_session(self, _: Fields) -> Fields:
        await self.block.aclose()
        return {}


warnings.simplefilter("always", eveiac.AgentVersionWarning)
# A shell's background job inherits a SIGINT that is ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
orders = Asynchronous() if "--async" in sys.argv else Blocking()
for line in sys.stdin:
    try:
        answer = orders.obey(json.loads(line))
    except eveiac.EveIacError as error:
        answer = failure(error)
    print(json.dumps(answer), flush=True)
