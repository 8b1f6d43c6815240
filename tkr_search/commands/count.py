from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import bar, note, out, plain, print_csv, print_json, table
from tkr_search.commands.plotting import Plotting
from tkr_search.commands.selecting import Selecting
from tkr_search.results import Tally
from tkr_search.wording import counted

_ROWS_SHOWN = 40
_TIMES = ("hour", "day", "month")


def count(
    by: Annotated[
        str,
        typer.Option(
            metavar="WHAT", help="hour, day, month, author, mention, reposted, hashtag, language or a field."
        ),
    ] = "day",
    *,
    selecting: Selecting,
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", min=1, help="How many values. JSON and CSV have all by default."),
    ] = None,
    plotting: Plotting,
    store: options.StoreOption = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Count posts by time, account, hashtag, language or a field."""
    options.one_format(as_json, as_csv)
    conditions = selecting.conditions()
    plotting.check()
    corpus = options.warned_if_unsettled(options.open_corpus(store))
    is_whole = as_json or as_csv or by.lower() in _TIMES
    tally = corpus.count(by, limit or (None if is_whole else _ROWS_SHOWN), **conditions)
    if as_json:
        print_json(tally)
    elif as_csv:
        print_csv(tally.rows(), ["value", "posts"])
        note(_account(tally), "dim")
    else:
        _print(tally)
    plotting.save(tally)


def _account(tally: Tally) -> str:
    lacking = {"reposted": "reposted account"} | dict.fromkeys(_TIMES, "time")
    parts = [f"{counted(tally.posts, 'post')}; {tally.missing:,} with no {lacking.get(tally.by, tally.by)}"]
    if len(tally.counts) < tally.values:
        parts.append(f"These are {len(tally.counts):,} of {tally.values:,} values; -n shows more")
    return ". ".join([*parts, *["Times are UTC"] * tally.is_by_time]) + "."


def _print(tally: Tally) -> None:
    rows, most = (
        table(tally.by, "posts", "", numbers=("posts",)),
        max((each.posts for each in tally.counts), default=1),
    )
    for each in tally.counts:
        rows.add_row(plain(each.value, "bold"), f"{each.posts:,}", bar(each.posts / most))
    if tally.counts:
        out.print(rows)
    out.print(plain(_account(tally), "dim"))
