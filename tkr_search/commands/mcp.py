from importlib.util import find_spec

from tkr_search.commands import options
from tkr_search.indexing.errors import TkrError
from tkr_search.selection.sizing import keep_notes_out_of_the_log


def mcp(*, store: options.StoreOption = None, models: options.Models) -> None:
    """Let an assistant read the store, over the Model Context Protocol on standard input and output."""
    if not find_spec("mcp"):
        raise TkrError("`tkr mcp` needs the mcp extra; run `pip install '.[mcp]'` in the project's folder.")
    from tkr_search.mcp.server import create_server
    from tkr_search.mcp.tools import Tools

    keep_notes_out_of_the_log()
    with options.open_corpus(store, device=models.device) as corpus:
        create_server(corpus, Tools(corpus, lambda: models.answerer(corpus))).run()
