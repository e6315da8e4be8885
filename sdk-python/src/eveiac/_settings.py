"""Which agent to call, and as whom. Errors never quote an address or a token, which may hold a credential."""

import os
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from eveiac._errors import RequestError
from eveiac._local_agent import LocalAgent
from eveiac.v1.types import ErrorCode

__tracebackhide__ = True

_URL = re.compile(r"(https?)://(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?/?", re.ASCII)
_MAX_OWNER_BYTES = 128
# Room for the largest result: 64 MiB each of output and raw output.
_MAX_RESULT_BYTES = 160 << 20
_CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", _MAX_RESULT_BYTES),
    ("grpc.enable_retries", 0),
    ("grpc.enable_http_proxy", 0),
    # Pings notice a frozen agent during a long wait. It is the ping's timeout that ends the call, 60 s by default.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 15_000),
    ("grpc.http2.ping_timeout_ms", 15_000),
    ("grpc.http2.max_pings_without_data", 0),
    # Despite its name, this is the time that connecting may take. A handle spends it once more on a frozen agent.
    ("grpc.min_reconnect_backoff_ms", 10_000),
    # An agent that comes back is found within a second, and a new channel inherits no other's failure.
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
)

Headers = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Settings:
    address: str
    target: str
    headers: Headers = field(repr=False)
    options: tuple[tuple[str, int | str], ...]
    is_tls: bool = False
    certificates: bytes | None = field(default=None, repr=False)
    local_agent: LocalAgent | None = None

    @property
    def channel(self) -> tuple[str, object, bool, bytes | None]:
        """The arguments of `open_channel`."""
        return self.target, self.options, self.is_tls, self.certificates


def read_settings(
    agent: str | None,
    token: str | None,
    ca_file: str | os.PathLike[str] | None,
    owner: str | None,
    binary: str | os.PathLike[str] | None,
    start_agent: bool,
) -> Settings:
    agent = agent or os.environ.get("EVE_IAC_AGENT")
    headers = _headers(owner or _default_owner(), token or os.environ.get("EVE_IAC_TOKEN"))
    # gRPC also spells an absolute path as unix:///path.
    socket = re.fullmatch(r"unix:(?://(?=/))?(.+)", agent or "")
    if socket or not agent:
        local = LocalAgent(os.path.abspath(socket[1]) if socket else None, binary, start_agent)
        options = (*_CHANNEL_OPTIONS, ("grpc.default_authority", "localhost"))
        target = f"unix:{quote(os.fsencode(local.socket))}"
        return Settings(f"unix:{local.socket}", target, headers, options, local_agent=local)
    url = _URL.fullmatch(agent)
    if not url or int(url[3] or 0) > 65535:
        forms = "unix:PATH, http://HOST:PORT or https://HOST:PORT"
        raise _invalid(f"the agent's address is not valid; set EVE_IAC_AGENT to {forms}, or unset it")
    is_tls = url[1] == "https"
    certificates = _certificates(ca_file or os.environ.get("EVE_IAC_CA_FILE")) if is_tls else None
    target = f"dns:///{url[2]}:{url[3] or (443 if is_tls else 80)}"
    return Settings(agent.rstrip("/"), target, headers, _CHANNEL_OPTIONS, is_tls, certificates)


def _certificates(ca_file: str | os.PathLike[str] | None) -> bytes | None:
    if not ca_file:
        return None
    try:
        certificates = Path(ca_file).read_bytes()
    except OSError as error:
        raise _invalid(f"cannot read the CA file: {error.strerror}; check EVE_IAC_CA_FILE") from None
    if b"-----BEGIN CERTIFICATE-----" not in certificates:
        raise _invalid("the CA file holds no PEM certificate; check EVE_IAC_CA_FILE")
    return certificates


def _headers(owner: str, token: str | None) -> Headers:
    headers = (("x-eve-iac-owner", re.sub(r"[^ -~]", "?", owner)[:_MAX_OWNER_BYTES].strip()),)
    if not token:
        return headers
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise _invalid("the token must be printable ASCII with no spaces; check EVE_IAC_TOKEN")
    return (*headers, ("authorization", f"Bearer {token.strip()}"))


def _default_owner() -> str:
    return f"{os.environ.get('USER') or os.environ.get('LOGNAME') or _account_name()} ({_program_name()})"


def _account_name() -> str:
    if sys.platform == "win32":
        return os.environ.get("USERNAME") or "unknown"
    # Windows has no such module.
    import pwd

    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return f"uid {os.geteuid()}"


def _program_name() -> str:
    script = Path(sys.argv[0] if sys.argv else "")
    if script.name == "__main__.py":
        return script.parent.name
    # A program from stdin or from -c has only that option for a name.
    return "python" if script.name in ("", "-", "-c", "-m") else script.name


def _invalid(message: str) -> RequestError:
    return RequestError(ErrorCode.INVALID_ARGUMENT, message)
