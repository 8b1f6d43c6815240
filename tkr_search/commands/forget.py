from pathlib import Path
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import counted, out, print_json


def forget(
    ids: Annotated[list[str] | None, typer.Argument(help="Ids of the posts.", show_default=False)] = None,
    authors: Annotated[list[str] | None, typer.Option("--author", help="All posts by this author.")] = None,
    ids_from: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A text file with an id a line.")
    ] = None,
    store: options.StoreOption = None,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
) -> None:
    """Remove posts, and every trace of them in the counts."""
    if not (ids or authors or ids_from):
        raise typer.BadParameter("give ids, --ids-from or --author.")
    from tkr_search.indexing.files import ReadOptions, read_lines

    listed = (
        [line.strip() for line in read_lines(ids_from, ReadOptions(encoding=encoding))] if ids_from else []
    )
    with options.open_corpus(store) as corpus:
        removed = corpus.forget([*(ids or ()), *listed], authors=authors or ())
    if as_json:
        print_json({"removed": removed})
    else:
        out.print(f"Removed {counted(removed, 'post')}.")
