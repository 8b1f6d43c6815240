"""The parameters that select posts, and what a mistyped hashtag among them gets."""

from typing import Annotated, Any

from fastapi import Depends, Path, Query

from tkr_search.corpus import Corpus
from tkr_search.selection import Conditions
from tkr_search.selection.conditions import Filters
from tkr_search.web.replies import Reply

LONGEST_TIME = 64
HELP = {
    "hashtag": "Only posts with this hashtag.",
    "query": "Only posts with all these words and #hashtags.",
    "since": "Only posts from this UTC date or time on.",
    "until": "Only posts up to and including this UTC date or time.",
    "author": "Only posts by one of these authors.",
    "language": "Only posts in one of these languages, such as es.",
    "where": "Only posts whose fields meet these conditions, such as likes>=10.",
}

HashtagInPath = Annotated[str, Path(description="In any letter case, without #.")]
Hashtag = Annotated[str | None, Query(description=HELP["hashtag"])]
Words = Annotated[str | None, Query(description=HELP["query"])]
Limit = Annotated[int, Query(ge=1, le=200, description="How many to return.")]


def _filters(
    since: Annotated[str | None, Query(max_length=LONGEST_TIME, description=HELP["since"])] = None,
    until: Annotated[str | None, Query(max_length=LONGEST_TIME, description=HELP["until"])] = None,
    author: Annotated[list[str] | None, Query(description=HELP["author"])] = None,
    language: Annotated[list[str] | None, Query(description=HELP["language"])] = None,
    where: Annotated[list[str] | None, Query(description=HELP["where"])] = None,
) -> Filters:
    return Filters(since=since, until=until, author=author, language=language, where=where)


Filtered = Annotated[Filters, Depends(_filters)]


def checked(corpus: Corpus, conditions: Conditions) -> Conditions:
    """An unknown `hashtag` raises, since an empty reply would hide the typo."""
    corpus.select(**conditions)
    if unknown := corpus.unknown_hashtag(conditions.get("hashtag")):
        raise unknown
    return conditions


def reply_with_note(result: dict[str, Any], corpus: Corpus, query: str | None) -> Reply:
    """The result, with a `note` and `near` matches if the query has a mistyped #hashtag."""
    unknown = corpus.unknown_hashtag(query=query)
    return Reply(result | {"note": str(unknown), "near": unknown.near} if unknown else result)
