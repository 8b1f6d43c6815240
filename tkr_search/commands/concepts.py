from collections.abc import Sequence
from typing import Annotated

import typer

from tkr_search.commands import concept_tables, options
from tkr_search.commands.output import note, print_csv, print_json
from tkr_search.results import Side, Summary
from tkr_search.selection import Conditions


def concepts(
    hashtags: Annotated[
        list[str] | None, typer.Argument(help="With or without #, in any letter case.", show_default=False)
    ] = None,
    k: Annotated[int, typer.Option("-k", "--top", min=1, max=10_000, help="How many concepts.")] = 8,
    query: Annotated[str | None, typer.Option(help="The concepts of the posts with all these words.")] = None,
    since: options.Since = None,
    until: options.Until = None,
    examples: Annotated[
        int, typer.Option(min=0, max=100, help="Example posts to show for each concept.")
    ] = 0,
    compare: Annotated[
        str | None,
        typer.Option(
            metavar="HASHTAG|SINCE..UNTIL",
            help="Show what sets these posts apart from another hashtag's, or from those of another period.",
        ),
    ] = None,
    compare_query: Annotated[
        str | None, typer.Option(metavar="WORDS", help="The same, against the posts of a second search.")
    ] = None,
    store: options.StoreOption = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Show what a hashtag, or any search, is about."""
    options.one_format(as_json, as_csv)
    if not hashtags and query is None:
        raise typer.BadParameter("name a hashtag, or give --query.")
    named: list[str | None] = [*hashtags] if hashtags else [None]
    selections = [Conditions(hashtag=each, query=query, since=since, until=until) for each in named]
    if is_comparison := compare is not None or compare_query is not None:
        selections.append(_other_side(selections, compare, compare_query))
    for selection in selections:
        options.check_selection(**selection)
    corpus = options.warned_if_unsettled(options.open_corpus(store))
    results: Sequence[Summary | Side]
    if is_comparison:
        results = corpus.compare(selections[0], selections[1], k)
        if (
            query is not None
            and compare_query is None
            and selections[0]["hashtag"] != selections[1]["hashtag"]
        ):
            note("--query narrows both sides; --compare-query gives the second a search of its own.")
    else:
        results = [corpus.concepts(k=k, examples=examples, **selection) for selection in selections]
    if as_json:
        for result in [{"compared": results}] if is_comparison else results:
            print_json(result)
    elif as_csv:
        _print_rows(results, ["other_count"] if is_comparison else ["pool_count", "ranking"], examples)
    else:
        concept_tables.print_results(results)


def _other_side(selections: list[Conditions], other: str | None, other_query: str | None) -> Conditions:
    """The second side of a comparison: the first side, with its hashtag or period replaced by --compare, and
    its query by --compare-query."""
    if len(selections) > 1:
        raise typer.BadParameter("a comparison takes one hashtag: tkr concepts ONE --compare OTHER.")
    side = selections[0].copy()
    if other_query is not None:
        side["query"] = other_query
    if other is not None and ".." in other:
        start, _, end = other.partition("..")
        side["since"], side["until"] = start or None, end or None
    elif other is not None:
        side["hashtag"] = other
    return side


def _print_rows(results: Sequence[Summary | Side], own_columns: list[str], examples: int) -> None:
    numbered = [f"example_{number}" for number in range(1, examples + 1)]
    rows = (
        vars(result)
        | vars(concept)
        | dict(zip(numbered, (post.text for post in getattr(concept, "examples", ())), strict=False))
        for result in results
        for concept in result.concepts
    )
    conditions = [name for name in Conditions.__annotations__ if any(getattr(each, name) for each in results)]
    print_csv(rows, [*conditions, "concept", "score", "count", *own_columns, *numbered])
