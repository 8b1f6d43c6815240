from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import note, out, plain, print_csv, print_json, print_post
from tkr_search.indexing.post import Post


def search(
    query: Annotated[
        list[str], typer.Argument(help="Words and #hashtags that a post must all hold, unless --broad.")
    ],
    hashtag: options.Hashtag = None,
    since: options.Since = None,
    until: options.Until = None,
    limit: options.Limit = 20,
    distinct: Annotated[bool, typer.Option("--distinct", help="Show one of each text's copies.")] = False,
    broad: Annotated[
        bool, typer.Option("--broad", help="Rank posts by topic, whichever words they hold.")
    ] = False,
    store: options.StoreOption = None,
    device: options.DeviceOption = options.Device.auto,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Find posts by words or hashtag, best first."""
    options.one_format(as_json, as_csv)
    words = " ".join(query)
    options.check_selection(hashtag, words, since, until)
    corpus = options.warned_if_unsettled(options.open_corpus(store, device=device))
    found = corpus.search(
        words, limit, hashtag=hashtag, since=since, until=until, copies=not distinct, broad=broad
    )
    if found.concepts:
        note(f"Also sought: {', '.join(found.concepts)}", "cyan")
    if as_csv:
        print_csv([post.as_json() for post in found], [*Post._fields, *["score"] * broad])
    elif as_json:
        for post in found:
            print_json(post)
    else:
        for post in found:
            text = plain(post.text)
            text.highlight_words([*words.split(), *found.concepts], "bold", case_sensitive=False)
            print_post(
                text, post.id, post.author, post.created_at, f"score {post.score:.2f}" if broad else None
            )
            out.print()
    if not found:
        note(
            "No post holds any of that."
            if broad
            else "No post holds all of that; try fewer words, or --broad."
        )
