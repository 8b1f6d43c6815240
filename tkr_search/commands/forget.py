from pathlib import Path
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import note, out, print_json
from tkr_search.wording import counted

_MOST_NAMED = 20


def forget(
    ids: Annotated[list[str] | None, typer.Argument(help="Ids of the posts.", show_default=False)] = None,
    authors: Annotated[list[str] | None, typer.Option("--author", help="All posts by this author.")] = None,
    ids_from: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A text file with an id a line.")
    ] = None,
    for_good: Annotated[
        bool,
        typer.Option("--for-good/--for-now", help="Skip them whenever they come again, or let them back in."),
    ] = True,
    undo: Annotated[bool, typer.Option("--undo", help="Let these ids or authors be indexed again.")] = False,
    store: options.StoreOption = None,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
) -> None:
    """Remove posts, the retweets that carry their text, and their words in other posts' fields."""
    if not (ids or authors or ids_from):
        raise typer.BadParameter("give ids, --ids-from or --author.")
    from tkr_search.indexing.files import ReadOptions, read_lines

    ids, authors = list(ids or ()), authors or []
    ids += [line.strip() for line in read_lines(ids_from, ReadOptions(encoding=encoding))] if ids_from else []
    with options.open_corpus(store) as corpus:
        if undo:
            allowed = corpus.allow_again(ids, authors=authors)
            missing = sorted({*ids, *authors}.difference(allowed))
            in_words = f"The posts of {len(allowed):,} of them can be indexed again."
            _report({"undone": len(allowed), "not_found": missing}, missing, in_words, as_json)
            return
        gone = corpus.forget(ids, authors=authors, for_good=for_good)
        retweets = f", and {counted(gone.retweets, 'retweet')} of them" if gone.retweets else ""
        _report(gone, gone.not_found, f"Removed {counted(gone.removed, 'post')}{retweets}.", as_json)
        corpus.wipe()


def _report(result: object, not_found: list[str], in_words: str, as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    out.print(in_words)
    if not_found:
        more = len(not_found) - _MOST_NAMED
        note(f"Not found: {', '.join(not_found[:_MOST_NAMED])}{f' and {more:,} more' * (more > 0)}.")
