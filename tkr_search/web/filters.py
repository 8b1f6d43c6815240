"""From a request's parameters to a selection of posts."""

from typing import Annotated

from fastapi import Path, Query

from indexing.stores.protocol import Selection, Store
from indexing.text.hashtags import is_hashtag
from tkr_search.knowledge.selections import UnknownHashtag, near_hashtags, select
from tkr_search.web.replies import blaming_the_request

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


def selected(
    store: Store, hashtag: str | None, query: str | None, since: str | None, until: str | None
) -> Selection:
    """A mistyped hashtag is reported, where it would otherwise pass for one without results."""
    with blaming_the_request():
        selection = select(hashtag, query, since, until)
    if (key := selection.hashtag) and not store.tally(Selection(key), 1).posts:
        raise UnknownHashtag(key, near_hashtags(store, key) if is_hashtag(key) else [])
    return selection
