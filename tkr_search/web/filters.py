"""The parameters that select posts, and what a mistyped hashtag among them gets."""

from typing import Annotated, Any

from fastapi import Depends, Path, Query

from tkr_search.corpus import Corpus
from tkr_search.selection import Conditions
from tkr_search.selection.conditions import HELP, Filters
from tkr_search.selection.sizing import collected_notes
from tkr_search.web.replies import Reply

LONGEST_TIME = 64

HashtagInPath = Annotated[str, Path(description="In any letter case, without #.")]
Hashtag = Annotated[str | None, Query(description=HELP["hashtag"])]
Words = Annotated[str | None, Query(description=HELP["query"])]
Since = Annotated[str | None, Query(max_length=LONGEST_TIME, description=HELP["since"])]
Until = Annotated[str | None, Query(max_length=LONGEST_TIME, description=HELP["until"])]
Authors = Annotated[list[str] | None, Query(description=HELP["author"])]
Languages = Annotated[list[str] | None, Query(description=HELP["language"])]
Where = Annotated[list[str] | None, Query(description=HELP["where"])]
Limit = Annotated[int, Query(ge=1, le=200, description="How many to return.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many to skip.")]


def _filters(
    since: Since = None,
    until: Until = None,
    author: Authors = None,
    language: Languages = None,
    where: Where = None,
) -> Filters:
    return Filters(since=since, until=until, author=author, language=language, where=where)


Filtered = Annotated[Filters, Depends(_filters)]


def _conditions(hashtag: Hashtag = None, query: Words = None, *, filters: Filtered) -> Conditions:
    return Conditions(hashtag=hashtag, query=query, **filters)


def _other_conditions(
    other_hashtag: Hashtag = None,
    other_query: Words = None,
    other_since: Since = None,
    other_until: Until = None,
    other_author: Authors = None,
    other_language: Languages = None,
    other_where: Where = None,
) -> Conditions:
    filters = _filters(other_since, other_until, other_author, other_language, other_where)
    return _conditions(other_hashtag, other_query, filters=filters)


Selected = Annotated[Conditions, Depends(_conditions)]
OtherSelected = Annotated[Conditions, Depends(_other_conditions)]


def checked(corpus: Corpus, conditions: Conditions) -> Conditions:
    """An unknown `hashtag` raises, since an empty reply would hide the typo."""
    corpus.select(**conditions)
    if unknown := corpus.unknown_hashtag(conditions.get("hashtag")):
        raise unknown
    return conditions


def reply_with_note(result: dict[str, Any], corpus: Corpus, conditions: Conditions) -> Reply:
    """The result, with a `note` if something is mistyped, and `near` matches for a #hashtag of the query."""
    with collected_notes() as notes:
        corpus.select(**conditions)
    if unknown := corpus.unknown_hashtag(query=conditions.get("query")):
        return Reply(result | {"note": " ".join([str(unknown), *notes]), "near": unknown.near})
    return Reply(result | {"note": " ".join(notes)} if notes else result)
