"""A server in the agent's place, for what the agent cannot show or be made to do."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import grpc
from eveiac import __version__
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status


@dataclass
class Seen:
    request: bytes
    headers: dict[str, str]
    seconds_left: float


class StandIn(grpc.GenericRpcHandler):
    """Records each call, and answers with `reply` or refuses it."""

    def __init__(self, credentials: grpc.ServerCredentials | None = None) -> None:
        self.seen: list[Seen] = []
        self.reply = b""
        self.version = __version__
        self.status: grpc.StatusCode | None = None
        self._details = b""
        self._server = grpc.server(ThreadPoolExecutor(2), [self], options=[("grpc.max_receive_message_length", -1)])
        if credentials:
            self.address = f"https://127.0.0.1:{self._server.add_secure_port('127.0.0.1:0', credentials)}"
        else:
            self.address = f"http://127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    def stop(self) -> None:
        self._server.stop(None).wait()

    def refuse(self, code: str, status: str, recoverable: bool = False) -> None:
        self.status = grpc.StatusCode[status]
        details = Status(code=self.status.value[0], message="refused by the stand-in")
        metadata = {"recoverable": str(recoverable).lower()}
        details.details.add().Pack(ErrorInfo(reason=code.upper(), domain="eveiac", metadata=metadata))
        self._details = details.SerializeToString()

    def service(self, _: grpc.HandlerCallDetails) -> grpc.RpcMethodHandler:
        return grpc.unary_unary_rpc_method_handler(self._answer)

    def _answer(self, request: bytes, context: grpc.ServicerContext) -> bytes:
        self.seen.append(Seen(request, dict(context.invocation_metadata()), context.time_remaining()))
        context.send_initial_metadata([("x-eve-iac-version", self.version)])
        if self.status:
            if self._details:
                context.set_trailing_metadata([("grpc-status-details-bin", self._details)])
            context.abort(self.status, "refused by the stand-in")
        return self.reply
