"""Who may ask, and how much."""

import hmac
import ipaddress
import os
from base64 import b64decode
from collections import deque
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deburr.errors import ConfigError

MAX_BODY_BYTES = 16 << 20
_MIN_TOKEN = 16
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def token_for(host: str) -> str | None:
    token = os.environ.get("DEBURR_TOKEN") or None
    if token is None and not is_loopback(host):
        raise ConfigError(f"{host} is open to other machines; set DEBURR_TOKEN, or use 127.0.0.1")
    if token and len(token) < _MIN_TOKEN:
        raise ConfigError(f"DEBURR_TOKEN needs at least {_MIN_TOKEN} characters")
    return token


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        refusal, messages, size = self._refusal(scope, Headers(scope=scope)), deque[Message](), 0
        while refusal is None and (not messages or messages[-1].get("more_body")):
            messages.append(await receive())
            if (size := size + len(messages[-1].get("body", b""))) > MAX_BODY_BYTES:
                refusal = _error(413, _TOO_LARGE)

        async def replayed() -> Message:
            return messages.popleft() if messages else await receive()

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        return await (refusal or self._app)(scope, replayed, hardened)

    def _refusal(self, scope: Scope, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        try:
            name, origin = (
                urlsplit(f"//{host}").hostname,
                urlsplit(headers.get("origin", f"//{host}")).netloc,
            )
        except ValueError:
            return _error(400, "the Host or Origin header is not valid")
        # Another site's name that resolves to this machine would count as the same origin.
        if self._token is None and not is_loopback(name):
            return _error(403, "use 127.0.0.1 or localhost as the host")
        is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        if origin != host or (
            headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
        ):
            return _error(403, "requests from other sites are refused")
        if (
            self._token
            and scope["path"] != "/health"
            and not self._knows_token(headers.get("authorization", ""))
        ):
            asks = {"WWW-Authenticate": 'Basic realm="deburr"'}
            return _error(401, "send the token as a bearer token, or as the password", asks)
        length = headers.get("content-length", "")
        return (
            _error(413, _TOO_LARGE) if length.isdecimal() and int(length) > MAX_BODY_BYTES else None
        )

    def _knows_token(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        try:
            secret = (
                b64decode(given).partition(b":")[2] if scheme.lower() == "basic" else given.encode()
            )
        except ValueError:
            return False
        return hmac.compare_digest(secret, (self._token or "").encode())


_TOO_LARGE = f"the body is limited to {MAX_BODY_BYTES >> 20} MB"


def _error(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": detail}, status, headers)
