from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import note, out, plain, print_csv, print_json, print_post
from tkr_search.commands.selecting import Selecting
from tkr_search.indexing.post import PARTS, field_key
from tkr_search.results import FoundPost
from tkr_search.wording import counted


def search(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            help="Words and #hashtags that a post must all hold, unless --broad.", show_default=False
        ),
    ] = None,
    *,
    selecting: Selecting,
    limit: options.Limit = 20,
    sort: Annotated[
        str,
        typer.Option(metavar="ORDER", help="best, newest, oldest, or a field such as likes, largest first."),
    ] = "best",
    distinct: Annotated[bool, typer.Option("--distinct", help="Show one of each text's copies.")] = False,
    broad: Annotated[
        bool, typer.Option("--broad", help="Rank posts by topic, whichever words they hold.")
    ] = False,
    store: options.StoreOption = None,
    device: options.DeviceOption = options.Device.auto,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Find posts by words, hashtag, author or field, best first."""
    options.one_format(as_json, as_csv)
    given = [*(words or ()), *([selecting.query] if selecting.query is not None else [])]
    conditions = selecting.conditions(query=" ".join(given) if given else None)
    if not conditions and sort == "best":
        raise typer.BadParameter("give some words, or a selection such as --author.")
    corpus = options.warned_if_unsettled(options.open_corpus(store, device=device))
    found = corpus.search(limit=limit, copies=not distinct, broad=broad, sort=sort, **conditions)
    if found.concepts:
        note(f"Also sought: {', '.join(found.concepts)}", "cyan")
    if as_csv:
        rows = list(found.rows())
        others = (name for row in rows for name in row if name != "hashtags")
        print_csv(rows, list(dict.fromkeys([*PARTS, *["score"] * broad, "language", *others])))
    elif as_json:
        for post in found:
            print_json(post)
    else:
        for post in found:
            _print(post, found.marks(post), sort)
    if len(found) < found.total and not (broad or as_json):
        note(f"{len(found):,} of {counted(found.total, 'post')}; -n shows more.", "dim")
    if not found:
        note(
            "No post holds any of that."
            if broad
            else "No post holds all of that; try fewer words, or --broad."
        )


def _print(post: FoundPost, marks: list[tuple[int, int]], sort: str) -> None:
    text = plain(post.text)
    for start, end in marks:
        text.stylize("bold", start, end)
    ranks = [f"{name} {value}" for name, value in post.fields.items() if field_key(name) == field_key(sort)]
    ranks += [] if post.score is None else [f"score {post.score:.2f}"]
    print_post(text, post.id, post.author, post.created_at, *ranks)
    out.print()
