"""Middleware that checks the token and Host, limits requests, and sets the security headers.

docs/web.md repeats the limits.
"""

import asyncio
import hashlib
import hmac
import re
from dataclasses import dataclass, field
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tkr_search.web.replies import Reply, failure, overloaded

MOST_BODY_BYTES = 256 * 1024
MOST_SHEET_BYTES = 4 * 1024 * 1024
MOST_URL_BYTES = 8 * 1024
MOST_OPEN_REQUESTS = 256
BODY_SECONDS = 15.0
_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; img-src 'self'"
)
_STRICT_POLICY = f"{_POLICY}; require-trusted-types-for 'script'; trusted-types 'none'"
# Swagger UI has icons in its style sheet, and sets descriptions as HTML, which Trusted Types forbid.
_DOCS_POLICY = f"{_POLICY} data:"
_SECURITY_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _digest(secret: str) -> bytes:
    """Hashes a secret to a fixed length, so that timing a comparison cannot reveal the token's length."""
    return hashlib.sha256(secret.encode()).digest()


@dataclass(frozen=True)
class Access:
    """Who may use the server.

    With `local_only`, a request must name this machine as its Host. Otherwise any site could point its own
    name at 127.0.0.1 and have a visitor's browser read the posts (DNS rebinding).
    """

    token: str | None = field(default=None, repr=False)
    local_only: bool = True

    def admits_host(self, header: str) -> bool:
        host = _HOST.fullmatch(header.lower())
        return not self.local_only or bool(host and is_loopback(host["v6"] or host["name"]))

    def admits_bearer(self, header: str) -> bool:
        if not self.token:
            return True
        scheme, _, given = header.partition(" ")
        return hmac.compare_digest(_digest(given.strip()), _digest(self.token)) and scheme.lower() == "bearer"


class AccessGuard:
    """Refuses a wrong Host or token, and adds the security headers to every reply.

    The pages hold no data and need no token, so that the explorer can ask for it.
    """

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        is_api = scope["path"].startswith("/api")
        added = _SECURITY_HEADERS | {
            "Cache-Control": "no-store" if is_api else "no-cache",
            "Content-Security-Policy": _DOCS_POLICY if scope["path"] == "/docs" else _STRICT_POLICY,
        }

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(added)
            await send(message)

        respond = self._refusal(Headers(scope=scope), is_api) or self._app
        await respond(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, is_api: bool) -> Reply | None:
        if not self._access.admits_host(headers.get("host", "")):
            return failure(403, "This server answers only to localhost or a loopback address as its Host.")
        if is_api and not self._access.admits_bearer(headers.get("authorization", "")):
            advice = "Send the server's token as `Authorization: Bearer TOKEN`."
            return failure(401, advice, {"WWW-Authenticate": "Bearer"})
        return None


class _BodyTooLarge(Exception):
    pass


async def _read_body(scope: Scope, receive: Receive) -> bytes:
    """Reads a body within the size and time limits. A chunked one has no length, so bytes are counted."""
    most = MOST_SHEET_BYTES if scope["path"] == "/api/estimate/sheet" else MOST_BODY_BYTES
    if int(Headers(scope=scope).get("content-length", 0)) > most:
        raise _BodyTooLarge(most)
    body = bytearray()
    async with asyncio.timeout(BODY_SECONDS):
        async for chunk in Request(scope, receive).stream():
            body += chunk
            if len(body) > most:
                raise _BodyTooLarge(most)
    return bytes(body)


def _receive_with_body(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


class RequestLimits:
    """Refuses a request that is too large or too slow, or that comes while too many are open."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._open_requests = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif len(scope["raw_path"]) + len(scope["query_string"]) > MOST_URL_BYTES:
            await failure(414, f"The URL is over {MOST_URL_BYTES:,} bytes.")(scope, receive, send)
        elif self._open_requests >= MOST_OPEN_REQUESTS:
            await overloaded("Too many requests are open; try again in a moment.")(scope, receive, send)
        else:
            self._open_requests += 1
            try:
                await self._call_with_body(scope, receive, send)
            finally:
                self._open_requests -= 1

    async def _call_with_body(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond = self._app
        try:
            receive = _receive_with_body(await _read_body(scope, receive), receive)
        except _BodyTooLarge as error:
            respond = failure(413, f"The body is over {error.args[0]:,} bytes.")
        except TimeoutError:
            respond = failure(408, f"The body took over {BODY_SECONDS:g} seconds.", {"Connection": "close"})
        except ClientDisconnect:
            return
        await respond(scope, receive, send)
