from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tkr_search.commands import concept_tables, options
from tkr_search.commands.output import print_csv, print_json

if TYPE_CHECKING:
    from indexing.stores.protocol import Selection, Store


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
    store: options.StoreOption = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Show what a hashtag, or any search, is about."""
    from tkr_search.knowledge.summary import describe

    options.one_format(as_json, as_csv)
    query = query and query.encode(errors="replace").decode()  # a shell can pass bytes that JSON cannot hold
    if not hashtags and query is None:
        raise typer.BadParameter("name a hashtag, or give --query.")
    named: list[str | None] = [*hashtags] if hashtags else [None]
    selections = [options.selection_of(hashtag, query, since, until) for hashtag in named]
    if compare is not None:
        selections = [selections[0], _other_side(selections, compare, query, since, until)]
    opened = options.warned_if_unsettled(options.open_corpus(store)).store
    if compare is not None:
        results = _compared(opened, selections, query, k)
    else:
        results = [describe(opened, selection, query, k, examples) for selection in selections]
    if as_json:
        for result in [{"compared": results}] if compare is not None else results:
            print_json(result)
    elif as_csv:
        _print_rows(results, ["other_count"] if compare is not None else ["pool_count", "ranking"], examples)
    else:
        concept_tables.print_results(results)


def _other_side(
    selections: list["Selection"], other: str, query: str | None, since: str | None, until: str | None
) -> "Selection":
    if len(selections) > 1:
        raise typer.BadParameter("--compare takes the second hashtag: tkr concepts ONE --compare OTHER.")
    if ".." not in other:
        return options.selection_of(other, query, since, until)
    start, _, end = other.partition("..")
    return options.selection_of(selections[0].hashtag, query, start or None, end or None)


def _compared(
    store: "Store", selections: list["Selection"], query: str | None, k: int
) -> list[dict[str, Any]]:
    from tkr_search.knowledge.contrast import compare
    from tkr_search.knowledge.summary import conditions_of

    sides = compare(store, selections[0], selections[1], k)
    return [
        conditions_of(selection, query)
        | {"posts": tally.posts, "texts": tally.texts, "concepts": list(map(asdict, found))}
        for selection, (tally, found) in zip(selections, sides, strict=True)
    ]


def _print_rows(results: list[dict[str, Any]], own_columns: list[str], examples: int) -> None:
    numbered = [f"example_{number}" for number in range(1, examples + 1)]
    rows = (
        result
        | concept
        | dict(zip(numbered, (post["text"] for post in concept.get("examples", ())), strict=False))
        for result in results
        for concept in result["concepts"]
    )
    conditions = [
        name for name in ("hashtag", "query", "since", "until") if any(each[name] for each in results)
    ]
    print_csv(rows, [*conditions, "concept", "score", "count", *own_columns, *numbered])
