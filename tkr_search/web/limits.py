"""Limits on the size and number of requests. docs/web.md repeats them."""

import asyncio

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tkr_search.web.replies import failure, overloaded

MOST_BODY_BYTES = 256 * 1024
MOST_URL_BYTES = 8 * 1024
MOST_OPEN_REQUESTS = 256
BODY_SECONDS = 15.0


class _BodyTooLarge(Exception):
    pass


async def _read_body(scope: Scope, receive: Receive) -> bytes:
    """A chunked body declares no length, so it is counted as it comes."""
    if int(Headers(scope=scope).get("content-length", 0)) > MOST_BODY_BYTES:
        raise _BodyTooLarge
    body = bytearray()
    async with asyncio.timeout(BODY_SECONDS):
        async for chunk in Request(scope, receive).stream():
            body += chunk
            if len(body) > MOST_BODY_BYTES:
                raise _BodyTooLarge
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


class RequestLimits:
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
                await self._with_whole_body(scope, receive, send)
            finally:
                self._open_requests -= 1

    async def _with_whole_body(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond = self._app
        try:
            receive = _replaying(await _read_body(scope, receive), receive)
        except _BodyTooLarge:
            respond = failure(413, f"The body is over {MOST_BODY_BYTES:,} bytes.")
        except TimeoutError:
            respond = failure(408, f"The body took over {BODY_SECONDS:g} seconds.", {"Connection": "close"})
        except ClientDisconnect:
            return
        await respond(scope, receive, send)
