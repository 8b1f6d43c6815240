"""Who may ask, and what a browser may do with the replies."""

import hashlib
import hmac
import re
from dataclasses import dataclass, field
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tkr_search.web.replies import Reply, failure

_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?")
_BROWSER_RULES = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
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
    """Digests are of one length, so comparing them does not tell the token's."""
    return hashlib.sha256(secret.encode()).digest()


@dataclass(frozen=True)
class Access:
    """With `local_only`, a request must name this machine as its Host. Otherwise any site could point
    its own name at 127.0.0.1 and have a visitor's browser read the posts (DNS rebinding)."""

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
    """The pages hold no data and are open, so that the explorer can ask for the token."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        is_api = scope["path"].startswith("/api")

        async def send_with_rules(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-store" if is_api else "no-cache"}
                MutableHeaders(scope=message).update(_BROWSER_RULES | caching)
            await send(message)

        respond = self._refusal(Headers(scope=scope), is_api) or self._app
        await respond(scope, receive, send_with_rules)

    def _refusal(self, headers: Headers, is_api: bool) -> Reply | None:
        if not self._access.admits_host(headers.get("host", "")):
            return failure(403, "This server answers only to localhost or a loopback address as its Host.")
        if is_api and not self._access.admits_bearer(headers.get("authorization", "")):
            advice = "Send the server's token as `Authorization: Bearer TOKEN`."
            return failure(401, advice, {"WWW-Authenticate": "Bearer"})
        return None
