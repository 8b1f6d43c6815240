"""The types of what `Corpus` returns, and the JSON of every result."""

from collections.abc import Iterable
from typing import Any, Self

import orjson

from tkr_search.concepts.contrast import Compared, Side
from tkr_search.concepts.counting import Tally
from tkr_search.concepts.hashtags import HashtagCount, Rise, UnknownHashtag
from tkr_search.concepts.ranking import ranking_for
from tkr_search.concepts.summary import Summary
from tkr_search.concepts.timeline import Timeline
from tkr_search.indexing.post import Analysis, Post
from tkr_search.indexing.stores.protocol import Interval, Stats
from tkr_search.tables import Listing

__all__ = [
    "Compared",
    "CorpusStats",
    "FoundPost",
    "FoundPosts",
    "HashtagCount",
    "Interval",
    "Rise",
    "Side",
    "Summary",
    "Tally",
    "Timeline",
    "UnknownHashtag",
    "to_json",
]


class FoundPost(Post):
    """A `Post`, with its `hashtags` and, from a broad search, a `score` between 0 and 1."""

    hashtags: tuple[str, ...] = ()
    score: float | None = None

    @classmethod
    def of(cls, post: Post, analysis: Analysis, score: float | None = None) -> Self:
        found = cls(*post, **post.details)
        found.hashtags, found.score = analysis.hashtags, score and float(f"{score:.4g}")
        return found

    def as_json(self) -> dict[str, Any]:
        scored = {} if self.score is None else {"score": self.score}
        return {**super().as_json(), "hashtags": self.hashtags, **scored}


class FoundPosts(Listing[FoundPost]):
    """A list of posts, best first. `concepts` are those that a broad search added to the query."""

    def __init__(self, posts: Iterable[FoundPost] = (), concepts: Iterable[str] = ()) -> None:
        super().__init__(posts)
        self.concepts = list(concepts)


class CorpusStats(Stats):
    @property
    def ranking(self) -> str:
        """What concepts are weighed against: the hashtags ("pool") or general English ("background")."""
        return ranking_for(self)

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "ranking": self.ranking}


def to_json(result: object) -> bytes:
    """As commands print it and routes return it."""
    return orjson.dumps(
        result, default=lambda each: each.as_json() if hasattr(each, "as_json") else each._asdict()
    )
