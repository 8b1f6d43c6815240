from pathlib import Path
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import json_line, note
from tkr_search.commands.selecting import Selecting
from tkr_search.indexing.errors import TkrError
from tkr_search.wording import counted


def export(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
    ] = None,
    overwrite: options.Overwrite = False,
    *,
    selecting: Selecting,
    store: options.StoreOption = None,
) -> None:
    """Write all posts, or a selection, as JSON Lines, which `tkr index` reads back."""
    from tkr_search.output_files import check_output, whole_or_nothing

    conditions = selecting.conditions()
    corpus = options.open_corpus(store)
    try:
        options.warned_if_unsettled(corpus)
    except TkrError as no_counts:  # in the middle of a rebuild, the posts are all there
        note(no_counts)
    if output:
        check_output(output, [Path(corpus.name)], overwrite)
    posts = corpus.posts(**conditions)
    written = 0
    with whole_or_nothing(output) as file:
        for post in posts:
            file.write(json_line(post))
            written += 1
    if output:
        note(f"Wrote {counted(written, 'post')} to {output}.", "dim")
