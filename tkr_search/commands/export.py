from pathlib import Path
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import json_line


def export(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
    ] = None,
    overwrite: options.Overwrite = False,
    store: options.StoreOption = None,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> None:
    """Write all posts as JSON Lines, which `tkr index` reads back."""
    from tkr_search.output_files import check_output, whole_or_nothing

    corpus = options.open_corpus(store)
    if output:
        check_output(output, [Path(corpus.name)], overwrite)
    with whole_or_nothing(output) as file:
        file.writelines(json_line(post) for post in corpus)
