"""What sets two sets of posts apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tkr_search.concepts.hashtags import unknown_hashtag
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.protocol import Counts, Selection, Store

_ALL = 1 << 40


@dataclass(frozen=True)
class Contrast:
    concept: str
    score: float
    count: int
    other_count: int


@dataclass(frozen=True)
class Side:
    """One side of a comparison: its posts, and the concepts that they hold more often than the other's."""

    hashtag: str | None
    query: str | None
    since: str | None
    until: str | None
    posts: int
    texts: int
    concepts: list[Contrast]


def log_likelihood_ratio(count: int, size: int, other_count: int, other_size: int) -> float:
    """Dunning's G² for `count` of `size` texts against `other_count` of `other_size`."""
    share = (count + other_count) / (size + other_size)
    cells = (
        (count, size * share),
        (size - count, size * (1 - share)),
        (other_count, other_size * share),
        (other_size - other_count, other_size * (1 - share)),
    )
    return 2 * sum(seen * math.log(seen / expected) for seen, expected in cells if seen)


def _distinctive(own: Counts, other: Counts, k: int) -> list[Contrast]:
    theirs = {each.key: each.texts for each in other.concepts}
    pairs = ((each.concept, each.texts, theirs.get(each.key, 0)) for each in own.concepts)
    found = [
        Contrast(
            concept, log_likelihood_ratio(count, own.texts, other_count, other.texts), count, other_count
        )
        for concept, count, other_count in pairs
        if count * other.texts > other_count * own.texts
    ]
    return sorted(found, key=lambda contrast: -contrast.score)[:k]


def compare(store: Store, sides: Sequence[tuple[Selection, str | None]], k: int) -> list[Side]:
    """Each of the two `sides` is a selection and the query that it was made from."""
    with store.snapshot():
        one, other = (store.count_concepts(selection, _ALL) for selection, _ in sides)
    compared = []
    for name, (selection, query), own, theirs in zip(
        ("first", "second"), sides, (one, other), (other, one), strict=True
    ):
        if not own.posts:
            raise unknown_hashtag(store, selection) or TkrError(
                f"The {name} side of the comparison has no posts; check its hashtag, query and period."
            )
        conditions = (selection.hashtag, query, selection.since, selection.until)
        compared.append(Side(*conditions, own.posts, own.texts, _distinctive(own, theirs, k)))
    return compared
