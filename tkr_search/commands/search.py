from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import note, out, plain, print_csv, print_json, print_post


def search(
    query: Annotated[list[str], typer.Argument(help="Words and #hashtags that a post must all hold.")],
    hashtag: Annotated[str | None, typer.Option(help="Only posts with this hashtag.")] = None,
    since: options.Since = None,
    until: options.Until = None,
    limit: options.Limit = 20,
    distinct: Annotated[bool, typer.Option("--distinct", help="Show one of each text's copies.")] = False,
    store: options.StoreOption = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Find posts by words or hashtag, best first."""
    from indexing.post import Post

    options.one_format(as_json, as_csv)
    selection = options.selection_of(hashtag, " ".join(query), since, until)
    corpus = options.warned_if_unsettled(options.open_corpus(store))
    hits = corpus.store.search(selection, limit, copies=not distinct)
    if as_csv:
        print_csv([post._asdict() for post, _ in hits], Post._fields)
        return
    for post, analysis in hits:
        if as_json:
            print_json({**post._asdict(), "hashtags": analysis.hashtags})
        else:
            text = plain(post.text)
            text.highlight_words(
                [word for part in query for word in part.split()], "bold", case_sensitive=False
            )
            print_post(text, post.id, post.author, post.created_at)
            out.print()
    if not hits:
        note("No post holds all of that; try fewer words.")
