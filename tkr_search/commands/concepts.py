"""The command that shows and compares concepts."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from tkr_search.commands import options
from tkr_search.commands.output import bar, note, out, plain, print_csv, print_json, print_post, table
from tkr_search.results import Side, Summary
from tkr_search.selection import Conditions, comparisons
from tkr_search.wording import counted

_BACKGROUND = (
    "This store's hashtags are too few, or too much of one, to tell common words from telling ones, "
    "so concepts are weighed by their rarity in general English."
)
_LISTS = ("author", "language", "where")


def concepts(
    hashtags: Annotated[
        list[str] | None, typer.Argument(help="With or without #, in any letter case.", show_default=False)
    ] = None,
    k: Annotated[
        int, typer.Option("-k", "--top", "--limit", min=1, max=10_000, help="How many concepts.")
    ] = 8,
    *,
    selection: options.Selection,
    examples: Annotated[
        int, typer.Option(min=0, max=100, help="Example posts to show for each concept.")
    ] = 0,
    compare: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OTHER",
            help="Show what sets these posts apart from those with another HASHTAG, SINCE..UNTIL, @AUTHOR, "
            "language=CODE or FIELD=VALUE. Repeat it to change several.",
        ),
    ] = None,
    compare_query: Annotated[
        str | None, typer.Option(metavar="WORDS", help="The same, against the posts of a second search.")
    ] = None,
    chart: options.Chart,
    store: options.StoreOption = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Show what a hashtag, any selection or the whole store is about."""
    options.check_one_format(as_json, as_csv)
    named = [*(hashtags or ()), *filter(None, [selection.hashtag])] or [selection.hashtag]
    selections = [selection.conditions(hashtag=each) for each in named]
    if is_comparison := bool(compare) or compare_query is not None:
        if len(selections) > 1:
            raise typer.BadParameter("a comparison takes one hashtag: tkr concepts ONE --compare OTHER.")
        selections.append(selection.conditions(**_other_side(selections[0], compare or [], compare_query)))
    chart.check()
    corpus = options.open_to_read(store)
    results: Sequence[Summary | Side]
    if is_comparison:
        results = first, second = corpus.compare(selections[0], selections[1], k)
        if first.query is not None and compare_query is None and first.hashtag != second.hashtag:
            note("--query narrows both sides; --compare-query gives the second a search of its own.")
    else:
        results = [corpus.concepts(k=k, examples=examples, **each) for each in selections]
    if as_json:
        for result in [{"compared": results}] if is_comparison else results:
            print_json(result)
    elif as_csv:
        _print_rows(results, ["other_count"] if is_comparison else ["pool_count", "ranking"], examples)
    else:
        _print_results(results)
    chart.save(results)


def _other_side(first: Conditions, others: list[str], other_query: str | None) -> dict[str, Any]:
    """The conditions of a comparison's second side.

    They are the first's, except that each --compare replaces the condition of its kind, or on its field.
    """
    side: dict[str, Any] = {**first} | ({} if other_query is None else {"query": other_query})
    where = []
    for other in others:
        if own := re.fullmatch(r"(?i)(author|language|hashtag)\s*=\s*(.*)", other):
            side[own[1].lower()] = own[2]
        elif re.search("[=<>]", other):
            where.append(other)
        elif ".." in other:
            side["since"], side["until"] = (end or None for end in other.split("..", 1))
        else:
            side["author" if other.startswith("@") else "hashtag"] = other
    replaced = {each.field for each in comparisons(where)}
    return side | {
        "where": [str(each) for each in comparisons(first.get("where")) if each.field not in replaced] + where
    }


def _print_results(results: Sequence[Summary | Side]) -> None:
    if isinstance(results[0], Side):
        first, second = (side.in_words() for side in results)
        out.print(plain(f"Comparing {first} with {second}."), end="\n\n")
    for result in results:
        _print_heading(result)
        if result.concepts:
            _print_concepts(result)
        elif isinstance(result, Side):
            out.print(plain("Nothing sets these posts apart.", "dim"))
        if isinstance(result, Summary):
            _print_evidence(result)
        out.print()
    if any(isinstance(result, Summary) and result.ranking == "background" for result in results):
        note(_BACKGROUND, "dim")


def _print_heading(result: Summary | Side) -> None:
    details = [result.words] if isinstance(result, Summary) and result.words != result.hashtag else []
    details.append(counted(result.posts, "post"))
    details += [f"{result.texts:,} distinct"] if result.texts != result.posts else []
    out.print(plain(result.in_words(), "bold cyan"), plain(f" {' · '.join(filter(None, details))}", "dim"))


def _print_concepts(result: Summary | Side) -> None:
    if isinstance(result, Summary):
        header, form, lasts = "hashtags", ".3f", [each.pool_count for each in result.concepts]
    else:
        header, form, lasts = "other side", ",.1f", [each.other_count for each in result.concepts]
    rows = table("concept", "", "score", "posts", header, numbers=("score", "posts", header))
    best = result.concepts[0].score
    for each, last in zip(map(vars, result.concepts), lasts, strict=True):
        share = each["score"] / best if best > 0 else 0
        cells = (f"{each['score']:{form}}", f"{each['count']:,}", f"{last:,}")
        rows.add_row(plain(each["concept"], "bold"), bar(share), *cells)
    out.print(rows)


def _print_evidence(summary: Summary) -> None:
    if summary.related:
        out.print(
            plain("related", "dim"), plain("  ".join(f"#{each.hashtag}" for each in summary.related), "cyan")
        )
    for concept in summary.concepts:
        if examples := getattr(concept, "examples", None):
            out.print()
            out.print(plain(concept.concept, "bold"))
            for post in examples:
                print_post(
                    plain(post.text), post.id, post.author, post.created_at, indent=2, quote=post.quote
                )


def _print_rows(results: Sequence[Summary | Side], own_columns: list[str], examples: int) -> None:
    numbered = [f"example_{number}" for number in range(1, examples + 1)]
    rows = (
        {name: " ".join(value) if name in _LISTS else value for name, value in vars(result).items()}
        | vars(concept)
        | dict(zip(numbered, (post.text for post in getattr(concept, "examples", ())), strict=False))
        for result in results
        for concept in result.concepts
    )
    conditions = [
        name
        for name in ("hashtag", "query", "since", "until", *_LISTS)
        if any(getattr(each, name) for each in results)
    ]
    print_csv(rows, [*conditions, "concept", "score", "count", *own_columns, *numbered])
