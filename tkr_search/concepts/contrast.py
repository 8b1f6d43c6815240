"""What sets two sets of posts apart."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from tkr_search.concepts.aliases import find_aliases, merge_aliases
from tkr_search.concepts.hashtags import unknown_hashtag
from tkr_search.indexing.stores.protocol import ALL_CONCEPTS, Counts, Selection, Store, merge_spellings
from tkr_search.selection import BadSelection, Described
from tkr_search.tables import Listing


@dataclass(frozen=True)
class Contrast:
    concept: str
    score: float
    count: int
    other_count: int


@dataclass(frozen=True)
class Side(Described):
    """One side of a comparison: its posts, and the concepts that they hold more often than the other's."""

    posts: int
    texts: int
    concepts: list[Contrast]


class Compared(Listing[Side]):
    def rows(self) -> Iterable[dict[str, Any]]:
        return (
            {"side": number} | vars(each) for number, side in enumerate(self, 1) for each in side.concepts
        )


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


def distinctive(own: Counts, other: Counts, k: int) -> list[Contrast]:
    """The k concepts that most set the first texts apart from the others."""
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


def joined_counts(store: Store, selections: Iterable[Selection]) -> list[Counts]:
    """Each selection's counts of concepts, with the same aliases joined in all."""
    with store.snapshot():
        each = [store.count_concepts(selection, ALL_CONCEPTS) for selection in selections]
    spellings: Counter[str] = Counter()
    for concept in (concept for counts in each for concept in counts.concepts):
        spellings.update(concept.spellings)
    joins = find_aliases(merge_spellings(spellings.items()))
    return [merge_aliases(counts, joins) for counts in each]


def compare(store: Store, sides: Sequence[tuple[Selection, Described]], k: int) -> Compared:
    """The k concepts that set each of two `sides` apart. A side is a selection and its conditions."""
    one, other = joined_counts(store, (selection for selection, _ in sides))
    compared = Compared()
    for name, (selection, described), own, theirs in zip(
        ("first", "second"), sides, (one, other), (other, one), strict=True
    ):
        if not own.posts:
            raise unknown_hashtag(store, selection) or BadSelection(
                f"The {name} side of the comparison has no posts; check what selects them."
            )
        compared.append(
            Side(**vars(described), posts=own.posts, texts=own.texts, concepts=distinctive(own, theirs, k))
        )
    return compared
