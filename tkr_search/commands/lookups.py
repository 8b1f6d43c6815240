"""The commands that list and count: search, thread, count, hashtags and analyze."""

from typing import TYPE_CHECKING, Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import (
    bar,
    note,
    out,
    plain,
    print_csv,
    print_json,
    print_post,
    table,
    without_skips,
)
from tkr_search.indexing.post import PARTS, field_key
from tkr_search.results import FoundPost, Tally
from tkr_search.selection import listed, narrows
from tkr_search.wording import counted

if TYPE_CHECKING:
    from rich.table import Table

    from tkr_search.analysis import Description

_ROWS_SHOWN = 40
_MOST_COLUMNS = 6
_DEEPEST_INDENT = 10
_TIMES = ("hour", "day", "month")


def search(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            help="A query, as for --query. Quote it if it has a phrase or a -word.", show_default=False
        ),
    ] = None,
    *,
    selection: options.Selection,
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
    options.check_one_format(as_json, as_csv)
    given = [*(words or ()), *([selection.query] if selection.query is not None else [])]
    conditions = selection.conditions(query=" ".join(given) if given else None)
    if not narrows(conditions) and sort == "best":
        raise typer.BadParameter("give some words, or a selection such as --author.")
    corpus = options.open_to_read(store, device)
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
            _print_found_post(post, found.marks(post), sort)
    if len(found) < found.total and not (broad or as_json):
        note(f"{len(found):,} of {counted(found.total, 'post')}; -n shows more.", "dim")
    if not found:
        note(
            "No post holds any of that."
            if broad
            else "No post holds all of that; try fewer words, or --broad."
        )


def _print_found_post(post: FoundPost, marks: list[tuple[int, int]], sort: str) -> None:
    text = plain(post.text)
    for start, end in marks:
        text.stylize("bold", start, end)
    ranks = [f"{name} {value}" for name, value in post.fields.items() if field_key(name) == field_key(sort)]
    ranks += [] if post.score is None else [f"score {post.score:.2f}"]
    print_post(text, post.id, post.author, post.created_at, *ranks, quote=post.quote)
    out.print()


def thread(
    id: Annotated[str, typer.Argument(help="The id of any of its posts.", show_default=False)],
    store: options.StoreOption = None,
    as_json: options.Json = False,
) -> None:
    """Show the conversation that a post is part of, from its first post on."""
    posts = options.open_to_read(store).thread(id)
    if as_json:
        print_json({"posts": posts})
        return
    if posts[0].reply_to:
        note(f"The first of these replies to {posts[0].reply_to}, which is not above it here.", "dim")
    for at, post in enumerate(posts):
        text = plain(post.text, "bold" if at == posts.position else "")
        parent = f"replies to {post.reply_to}" if post.depth > _DEEPEST_INDENT else None
        indent = 2 * min(post.depth, _DEEPEST_INDENT)
        print_post(text, post.id, post.author, post.created_at, parent, indent=indent, quote=post.quote)
        out.print()


def count(
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WHAT",
            show_default="day",
            help="hour, day, month, author, mention, reposted, hashtag, language, domain, a field, or all. "
            "Repeat it for a cross-table.",
        ),
    ] = None,
    *,
    sum_of: Annotated[
        str | None, typer.Option("--sum", metavar="FIELD", help="Also add up this field of numbers.")
    ] = None,
    selection: options.Selection,
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", min=1, help="How many values. JSON and CSV have all by default."),
    ] = None,
    chart: options.Chart,
    store: options.StoreOption = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Count posts by time, account, hashtag, language, domain or fields."""
    options.check_one_format(as_json, as_csv)
    by, conditions = by or ["day"], selection.conditions()
    chart.check()
    corpus = options.open_to_read(store)
    is_whole = as_json or as_csv or by[0].lower() in _TIMES
    shown = limit or (None if is_whole else _ROWS_SHOWN * len(by))
    tally = corpus.count(by, shown, sum=sum_of, **conditions)
    if as_json:
        print_json(tally)
    elif as_csv:
        print_csv(tally.rows(), tally.columns)
        note(_totals_in_words(tally), "dim")
    else:
        if tally.counts:
            out.print(_cross_table(tally) or _count_list(tally))
        out.print(plain(_totals_in_words(tally), "dim"))
    chart.save(tally)


def _totals_in_words(tally: Tally) -> str:
    names = {"reposted": "reposted account"} | dict.fromkeys(_TIMES, "time")
    lacking = " or no ".join(dict.fromkeys(names.get(by, by) for by in tally.dimensions))
    parts = [counted(tally.posts, "post") + f"; {tally.missing:,} with no {lacking}" * (tally.by != "all")]
    if tally.sum_of:
        parts.append(f"Their {tally.sum_of} add up to {_amount(tally.sum)}")
    if len(tally.counts) < tally.values:
        parts.append(f"These are {len(tally.counts):,} of {tally.values:,} values; -n shows more")
    if tally.counts_posts_twice:
        parts.append("A post with several values counts for each")
    if not {*_TIMES}.isdisjoint(tally.dimensions):
        parts.append(f"Times are {tally.timezone}")
    return ". ".join(parts) + "."


def _amount(number: object) -> str:
    return f"{number:,}" if isinstance(number, int) else f"{number:,.12g}"


def _count_list(tally: Tally) -> "Table":
    numbers = ("posts", "share", *([f"sum of {tally.sum_of}"] if tally.sum_of else []))
    rows = table(*tally.dimensions, *numbers, "", numbers=numbers)
    sizes = [each.posts if each.sum is None else each.sum for each in tally.counts]
    most = max(sizes) if max(sizes) > 0 else 1
    for each, size in zip(tally.counts, sizes, strict=True):
        values = each.value if isinstance(each.value, list) else [each.value]
        cells = [f"{each.posts:,}", f"{each.share:.1%}", _amount(size)][: len(numbers)]
        rows.add_row(*(plain(value, "bold") for value in values), *cells, bar(size / most))
    return rows


def _cross_table(tally: Tally) -> "Table | None":
    """Two dimensions as a grid, if it fits and has every cell: one that -n cut off would read as 0."""
    if len(tally.dimensions) != 2 or tally.sum_of or len(tally.counts) < tally.values:
        return None
    cells = {tuple(listed(each.value)): each for each in tally.counts}
    if len(columns := sorted({column for _, column in cells})) > _MOST_COLUMNS:
        return None
    grid = table(" / ".join(tally.dimensions), *columns, numbers=tuple(columns))
    for row in dict.fromkeys(row for row, _ in cells):
        own = (cells.get((row, column)) for column in columns)
        grid.add_row(plain(row, "bold"), *(f"{each.posts:,}" if each else "0" for each in own))
    is_narrow = out.measure(grid, options=out.options.update_width(10 * out.width)).maximum <= out.width
    return grid if is_narrow else None


def hashtags(
    rising: Annotated[
        bool,
        typer.Option(
            "--rising", help="Rank by growth: the period, or the last week, against the one before."
        ),
    ] = False,
    *,
    selection: options.Selection,
    limit: options.Limit = 20,
    store: options.StoreOption = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """List the largest hashtags, or the fastest rising."""
    options.check_one_format(as_json, as_csv)
    conditions = selection.conditions()
    corpus = options.open_to_read(store)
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


def analyze(
    file: Annotated[str, typer.Argument(help="A file of posts; - is standard input.")],
    *,
    infer: Annotated[bool, typer.Option("--infer", help="Also guess a hashtag for each post.")] = False,
    extractor: options.ExtractorOption = None,
    device: options.DeviceOption = options.Device.auto,
    reading: options.PostFiles,
    as_json: options.Json = False,
) -> None:
    """Show each post's hashtags and concepts, without a store."""
    from tkr_search import analysis
    from tkr_search.indexing.formats import read_posts

    posts = without_skips(read_posts([file], reading.as_options()))
    for description in analysis.analyze(posts, infer=infer, extractor=extractor, device=device):
        (print_json if as_json else _print_analysis)(description)


def _print_analysis(post: "Description") -> None:
    out.print(plain(post.text))
    tags = [f"#{tag} ({words})" for tag, words in zip(post.hashtags, post.hashtag_words, strict=True)]
    inferred = list(filter(None, [getattr(post, "inferred_hashtag", None)]))
    for name, values in (("hashtags", tags), ("inferred", inferred), ("concepts", post.concepts)):
        if values:
            out.print(plain(f"  {name}", "dim"), plain(", ".join(values), "cyan"))
    out.print()
