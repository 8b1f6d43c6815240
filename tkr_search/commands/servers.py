"""The commands that serve a store: to browsers and programs, and to assistants."""

import os
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.answers import ModelsWithChat
from tkr_search.commands.output import note
from tkr_search.indexing.errors import TkrError
from tkr_search.selection import keep_notes_out_of_the_log

if TYPE_CHECKING:
    from tkr_search.answerer import Answerer


def serve(
    *,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs a token in TKR_TOKEN.")
    ] = "127.0.0.1",
    store: options.StoreOption = None,
    models: ModelsWithChat,
) -> None:
    """Serve the explorer and the HTTP API."""
    if not all(map(find_spec, ("fastapi", "fastapi_offline", "uvicorn"))):
        raise TkrError("`tkr serve` needs the web extra; run `pip install '.[web]'` in the project's folder.")
    from tkr_search.web.queues import QuestionQueue
    from tkr_search.web.server import Server, listen, listening_url, make_access

    models.check_chat()
    keep_notes_out_of_the_log()
    access = make_access(host, os.environ.get("TKR_TOKEN"))
    corpus = options.open_to_read(store, models.device)

    def load() -> "Answerer":
        answerer = models.answerer(corpus)
        try:
            answerer.load_models()
        except TkrError as error:
            note(f"Some questions will fail. {error}")
        note("The reader is ready.", "green")
        return answerer

    with corpus, listen(host, port) as listener:
        guard = " Clients need the token." if access.token else ""
        note(f"Serving on {listening_url(listener)} (API: /docs).{guard} Ctrl-C stops it.", "green")
        server = Server(corpus, QuestionQueue(load), access)
        with suppress(KeyboardInterrupt):
            server.run([listener])
    if server.is_working:  # an orderly exit would wait for a download, or abort inside torch
        os._exit(0)


def mcp(*, store: options.StoreOption = None, models: ModelsWithChat) -> None:
    """Let an assistant read the store, over the Model Context Protocol on standard input and output."""
    if not find_spec("mcp"):
        raise TkrError("`tkr mcp` needs the mcp extra; run `pip install '.[mcp]'` in the project's folder.")
    from tkr_search.mcp.server import create_server
    from tkr_search.mcp.tools import Tools

    models.check_chat()
    keep_notes_out_of_the_log()
    with options.open_corpus(store, device=models.device) as corpus:
        create_server(corpus, Tools(corpus, lambda: models.answerer(corpus))).run()
