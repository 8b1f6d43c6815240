from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import bar, note, out, plain, print_csv, print_json, table
from tkr_search.commands.selecting import Selecting


def hashtags(
    rising: Annotated[
        bool,
        typer.Option(
            "--rising", help="Rank by growth: the period, or the last week, against the one before."
        ),
    ] = False,
    *,
    selecting: Selecting,
    limit: options.Limit = 20,
    store: options.StoreOption = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """List the largest hashtags, or the fastest rising."""
    options.one_format(as_json, as_csv)
    conditions = selecting.conditions()
    corpus = options.warned_if_unsettled(options.open_corpus(store))
    look_up = corpus.rising if rising else corpus.hashtags
    rows = [vars(row) for row in look_up(limit, **conditions)]
    counts = ("posts", "posts_before") if rising else ("posts",)
    if as_json:
        print_json({"hashtags": rows})
    elif as_csv:
        print_csv(rows, ["hashtag", *counts, *(["score"] if rising else [])])
    elif not rows:
        note("No hashtag is rising in that period." if rising else "No post there has a hashtag.")
    else:
        headers = tuple(name.replace("_", " ") for name in counts)
        listing, size = table("hashtag", *headers, "", numbers=headers), "score" if rising else "posts"
        for row in rows:
            cells = (f"{row[name]:,}" for name in counts)
            listing.add_row(plain(f"#{row['hashtag']}", "bold"), *cells, bar(row[size] / rows[0][size]))
        out.print(listing)
