"""The top k concepts of a set of posts, by Eq. 2:

    score = n / N × ln(|P| / (|p| + 1))

n: distinct texts that hold the concept; N: the sum of n over all their concepts; |P|: hashtags in the
pool; |p|: those whose posts hold the concept. Ties go to the larger n, then to the first key in code
point order.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from indexing.stores.protocol import ConceptCount, Stats, Store, Tally
from tkr_search.knowledge import background

SMALLEST_POOL = 20
LARGEST_HASHTAG_SHARE = 0.25
_FIRST_CANDIDATES = 32


@dataclass(frozen=True)
class Concept:
    concept: str
    score: float
    count: int
    pool_count: int


def ranking_for(stats: Stats) -> Literal["pool", "background"]:
    """Eq. 2 needs a varied pool: in one collected on a single event, the event's words look common."""
    dominated = stats.posts_of_largest_hashtag > LARGEST_HASHTAG_SHARE * stats.posts
    return "background" if stats.hashtags < SMALLEST_POOL or dominated else "pool"


def pool_rarity(pool_size: int, pool_count: int) -> float:
    return math.log(pool_size / (pool_count + 1))


def top_concepts(
    store: Store, stats: Stats, count: Callable[[int], Tally], k: int, *, least_pool_count: int = 0
) -> tuple[Tally, list[Concept]]:
    """`count` gives a tally of at least so many concepts.

    They come most frequent first and rarity has a ceiling, so the search stops where no further concept
    can reach the k-th score. A hashtag's own concepts have a `least_pool_count` of 1, which lowers it.
    """
    by_pool = ranking_for(stats) == "pool"
    ceiling = pool_rarity(stats.hashtags, least_pool_count) if by_pool else background.HIGHEST_RARITY

    def scored(candidates: Sequence[ConceptCount], total: int) -> list[Concept]:
        pool_counts = store.pool_counts([candidate.key for candidate in candidates])
        return [
            Concept(
                concept,
                n / total * (pool_rarity(stats.hashtags, p) if by_pool else background.rarity(concept)),
                n,
                p,
            )
            for (_, concept, n), p in zip(candidates, pool_counts, strict=True)
        ]

    best: list[Concept] = []
    done, wanted = 0, max(_FIRST_CANDIDATES, 2 * k)
    tally = count(2 * wanted)
    while done < len(tally.concepts):
        candidates = tally.concepts[done:wanted]
        if len(best) == k:
            candidates = [each for each in candidates if each.texts / tally.total * ceiling > best[-1].score]
        if not candidates:
            break
        best = sorted(best + scored(candidates, tally.total), key=lambda concept: -concept.score)[:k]
        done, wanted = done + len(candidates), 4 * wanted
        if done == len(tally.concepts) and not tally.complete:
            tally = count(wanted)
    return tally, best
