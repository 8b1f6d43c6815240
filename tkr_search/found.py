"""Posts as a look-up gives them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from tkr_search.indexing.post import Analysis, Post
from tkr_search.indexing.stores.protocol import EITHER, EVERYTHING, Selection, Words, words_in
from tkr_search.indexing.text.spellings import concept_key, words_key
from tkr_search.tables import Listing


@dataclass(frozen=True, eq=False)
class FoundPost(Post):
    """A `Post`, with its `hashtags` and, from a broad search, a `score` between 0 and 1."""

    hashtags: tuple[str, ...] = ()
    score: float | None = None

    @classmethod
    def from_post(cls, post: Post, analysis: Analysis, score: float | None = None) -> Self:
        return cls(**vars(post), hashtags=analysis.hashtags, score=score and float(f"{score:.4g}"))

    def as_json(self) -> dict[str, Any]:
        scored = {} if self.score is None else {"score": self.score}
        return {**super().as_json(), "hashtags": self.hashtags, **scored}


def _each_term(holders: Iterable[Words | Selection]) -> set[str]:
    return {one for each in holders for term in each.terms for one in term.split(EITHER)}


class FoundPosts(Listing[FoundPost]):
    """A list of posts, best first, out of a `total`. `concepts` are those that a broad search added to the
    query."""

    def __init__(
        self,
        posts: Iterable[FoundPost] = (),
        concepts: Iterable[str] = (),
        total: int = 0,
        sought: Selection = EVERYTHING,
    ) -> None:
        super().__init__(posts)
        self.concepts, self.total, self._sought = list(concepts), total, sought

    def marks(self, post: Post) -> list[tuple[int, int]]:
        """The start and end of each part of the post's text that was sought."""
        from tkr_search.indexing.text.highlights import marks_in

        sought = list(words_in(self._sought.clauses, sought_only=True))
        phrases = {each.typed for each in sought if each.is_phrase}
        only_in_phrases = _each_term(sought) - _each_term(
            each for each in sought if each.typed not in phrases
        )
        terms = _each_term([self._sought]) - only_in_phrases
        keys = {*map(concept_key, self._sought.concepts), *map(words_key, self.concepts)}
        return marks_in(post.text, post.language or "en", terms, keys, phrases)
