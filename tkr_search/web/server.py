"""The socket, and the uvicorn server that runs the app on it."""

import asyncio
import errno
import os
import re
import socket

import uvicorn

from tkr_search.corpus import Corpus
from tkr_search.indexing.errors import TkrError
from tkr_search.web.app import create_app
from tkr_search.web.guards import Access, is_loopback
from tkr_search.web.queues import ModelWork, QuestionQueue

_SECONDS_TO_FINISH = 5


def make_access(host: str, token: str | None) -> Access:
    """The access rules for an address. Raises TkrError if other machines could reach it without a token."""
    token = (token or "").strip() or None
    if token and not re.fullmatch("[!-~]+", token):
        raise TkrError("TKR_TOKEN must be printable ASCII without spaces, as it travels in a header.")
    if not token and not is_loopback(host):
        raise TkrError(
            f"Other machines could reach {host or 'this server'}, so it needs a token; "
            "set TKR_TOKEN to a long random string, or leave out --host."
        )
    return Access(token, local_only=is_loopback(host))


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # Unless the protocol is named, asyncio leaves Nagle's algorithm on, which delays each reply by 40 ms.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
        listener.listen()
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise TkrError(f"Port {port} is taken; choose another with --port.") from error
        raise TkrError(
            f"Cannot listen on {host}, port {port}: {error.strerror}; check --host and --port."
        ) from error
    return listener


def listening_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    def __init__(self, corpus: Corpus, queue: QuestionQueue, access: Access) -> None:
        self._model_work = ModelWork(queue)
        config = uvicorn.Config(
            create_app(corpus, queue, self._model_work, access),
            ws="none",
            log_level="warning",
            access_log=False,  # URLs tell what an analyst is looking into
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        super().__init__(config)
        self._queue = queue

    @property
    def is_working(self) -> bool:
        """Whether a model is still loading or computing."""
        return self._queue.is_working or self._model_work.is_working

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Gives waiting questions their 503 first, since uvicorn waits for every open request."""
        await asyncio.to_thread(self._queue.close)
        await super().shutdown(sockets)
