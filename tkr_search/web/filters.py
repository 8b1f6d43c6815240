"""The parameters that select posts, and what a mistyped hashtag among them gets."""

from typing import Annotated, Any

from fastapi import Path, Query

from tkr_search.corpus import Corpus
from tkr_search.selection import Selection, select
from tkr_search.web.replies import Reply

LONGEST_TIME = 64
HASHTAG_HELP = "Only posts with this hashtag."
SINCE_HELP = "Only posts from this UTC date or time on."
UNTIL_HELP = "Only posts up to and including this UTC date or time."

HashtagInPath = Annotated[str, Path(description="In any letter case, without #.")]
Hashtag = Annotated[str | None, Query(description=HASHTAG_HELP)]
Words = Annotated[str | None, Query(description="Only posts with all these words and #hashtags.")]
Since = Annotated[str | None, Query(max_length=LONGEST_TIME, description=SINCE_HELP)]
Until = Annotated[str | None, Query(max_length=LONGEST_TIME, description=UNTIL_HELP)]
Limit = Annotated[int, Query(ge=1, le=200, description="How many to return.")]


def checked_selection(
    corpus: Corpus, hashtag: str | None, query: str | None, since: str | None, until: str | None
) -> Selection:
    """The selection that a request names. An unknown `hashtag` raises, since an empty reply would hide the
    typo."""
    selection = select(hashtag, query, since, until)
    if unknown := corpus.unknown_hashtag(hashtag):
        raise unknown
    return selection


def reply_with_note(result: dict[str, Any], corpus: Corpus, query: str | None) -> Reply:
    """The result, with a `note` and `near` matches if the query has a mistyped #hashtag."""
    unknown = corpus.unknown_hashtag(query=query)
    return Reply(result | {"note": str(unknown), "near": unknown.near} if unknown else result)
