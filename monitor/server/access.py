"""Who may call: tokens, and the checks that keep web pages out."""

import hmac
import os
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import Scope

from monitor.errors import UsageError

# No public name server can answer for these, so no web page can have them rebound.
_LOCAL_SUFFIXES = (".localhost", ".internal")


class Refused(Exception):
    """`reason` is the metric's label."""

    def __init__(self, status: int, reason: str, message: str) -> None:
        super().__init__(message)
        self.status, self.reason = status, reason


@dataclass(frozen=True)
class Tokens:
    agent: str = field(repr=False)
    operator: str = field(repr=False)

    @classmethod
    def load(cls, state_dir: Path) -> "Tokens":
        tokens = cls(
            _token("TRACE_MONITOR_TOKEN", state_dir / "token"),
            _token("TRACE_MONITOR_OPERATOR_TOKEN", state_dir / "operator-token"),
        )
        if tokens.agent == tokens.operator:
            raise UsageError(
                "TRACE_MONITOR_TOKEN and TRACE_MONITOR_OPERATOR_TOKEN must differ: agents hold the first"
            )
        return tokens

    def require_agent(self, request: Request) -> None:
        """The socket needs no token, since only its owner can open it."""
        if not _over_socket(request.scope):
            _require(request, self.agent, self.operator)

    def require_operator(self, request: Request) -> None:
        """Needed on the socket too, which the agent can reach."""
        _require(request, self.operator)


def check_origin(scope: Scope) -> None:
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    if origin is not None and origin.partition("://")[2] != host:
        raise Refused(403, "origin", "requests from another origin are refused")
    if not _over_socket(scope) and _is_loopback(scope["server"][0]) and not _is_local_name(host):
        raise Refused(403, "origin", "on loopback, the Host header must be localhost or an address")


def _token(variable: str, file: Path) -> str:
    if token := os.environ.get(variable, "").strip():
        return token
    with suppress(FileNotFoundError):
        token = file.read_text("utf-8-sig", errors="replace").strip()
    if not token:
        file.touch(0o600)
        file.write_text(token := secrets.token_urlsafe(32))
    return token


def _require(request: Request, *tokens: str) -> None:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    matches = [hmac.compare_digest(given.strip().encode("latin-1"), os.fsencode(token)) for token in tokens]
    if scheme.lower() != "bearer" or not any(matches):
        raise Refused(401, "token", "the bearer token is missing or wrong")


def _over_socket(scope: Scope) -> bool:
    return scope.get("server") is None or scope["server"][1] is None


def _is_loopback(address: str) -> bool:
    return address == "::1" or address.removeprefix("::ffff:").startswith("127.")


def _is_local_name(host: str) -> bool:
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0].lower()
    if name in ("", "localhost") or name.endswith(_LOCAL_SUFFIXES):
        return True
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
