"""What the generated code knows of an RPC."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from google.protobuf.message import Message

from eveiac.v1.types import Lab

Request = TypeVar("Request", bound=Message)
Result = TypeVar("Result", bound=Message)


@dataclass(frozen=True, eq=False)
class Method(Generic[Request, Result]):
    path: str
    request_type: type[Request]
    result_type: type[Result]
    lab: Callable[[Request], Lab] | None = None
    # The longest that the agent may spend on a request; 0 if there is no telling.
    budget_ms: Callable[[Request], int] = lambda _: 0
