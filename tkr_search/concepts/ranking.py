"""The top k concepts of a set of posts, by Eq. 2:

    score = n / N × ln(|P| / (|p| + 1))

n: distinct texts that hold the concept; N: the sum of n over all their concepts; |P|: hashtags in the
pool; |p|: those whose posts hold the concept. Ties go to the larger n, then to the first key in code
point order.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from wordsegment import Segmenter

from tkr_search.concepts.aliases import JOINED_AMONG, find_aliases, merge_aliases
from tkr_search.indexing.post import Analysis
from tkr_search.indexing.stores.protocol import ConceptCount, Counts, Stats, Store, merge_spellings
from tkr_search.indexing.text.spellings import concept_key

HIGHEST_RARITY = math.log(1e8)
SMALLEST_POOL = 20
LARGEST_HASHTAG_SHARE = 0.25
_FIRST_CANDIDATES = 32


@cache
def _word_counts() -> dict[str, str]:
    fields = (files("wordsegment") / "unigrams.txt").read_text(encoding="utf-8").split()
    return dict(zip(fields[::2], fields[1::2], strict=True))


def english_rarity(concept: str) -> float:
    """-ln of the probability of a concept's words in web text, up to that of one in 10⁸."""
    counts = (float(_word_counts().get(word, 1)) for word in concept.replace("-", " ").split())
    return min(HIGHEST_RARITY, sum(math.log(Segmenter.TOTAL / count) for count in counts))


@dataclass(frozen=True)
class Concept:
    concept: str
    score: float
    count: int
    pool_count: int


def choose_ranking(stats: Stats) -> Literal["pool", "background"]:
    """Whether to weigh concepts against the pool of hashtags or against general English.

    Eq. 2 needs a varied pool: in one collected on a single event, the event's words look common.
    """
    dominated = stats.posts_of_largest_hashtag > LARGEST_HASHTAG_SHARE * stats.posts
    return "background" if stats.hashtags < SMALLEST_POOL or dominated else "pool"


def pool_rarity(pool_size: int, pool_count: int) -> float:
    return math.log(pool_size / (pool_count + 1))


def _pool_counts(store: Store, concepts: Sequence[ConceptCount]) -> list[int]:
    """Each concept's |p|. One with aliases gets the largest of theirs."""
    keys = [{each.key, *map(concept_key, each.spellings)} for each in concepts]
    every = [key for own in keys for key in own]
    counts = dict(zip(every, store.pool_counts(every), strict=True))
    return [max(counts[key] for key in own) for own in keys]


def top_concepts(
    store: Store, stats: Stats, count_unjoined: Callable[[int], Counts], k: int, *, least_pool_count: int = 0
) -> tuple[Counts, list[Concept]]:
    """The posts' counts and their best k concepts. `count_unjoined(n)` gives their n most frequent, or more.

    The most frequent are scored first. Rarity has a ceiling, so scoring stops once no less frequent concept
    could reach the k-th score. If every concept is known to be in the pool, as a hashtag's own are, pass a
    `least_pool_count` of 1, which lowers the ceiling.
    """
    by_pool = choose_ranking(stats) == "pool"
    ceiling = pool_rarity(stats.hashtags, least_pool_count) if by_pool else HIGHEST_RARITY

    def scored(candidates: Sequence[ConceptCount], total: int) -> list[Concept]:
        found = []
        for (_, concept, n, _), p in zip(candidates, _pool_counts(store, candidates), strict=True):
            rarity = pool_rarity(stats.hashtags, p) if by_pool else english_rarity(concept)
            found.append(Concept(concept, n / total * rarity, n, p))
        return found

    def count(at_least: int) -> Counts:
        counts = count_unjoined(max(at_least, JOINED_AMONG))
        return merge_aliases(counts, find_aliases(counts.concepts))

    best: list[Concept] = []
    done, wanted = 0, max(_FIRST_CANDIDATES, 2 * k)
    counts = count(2 * wanted)
    while done < len(counts.concepts):
        candidates = counts.concepts[done:wanted]
        if len(best) == k:
            candidates = [each for each in candidates if each.texts / counts.total * ceiling > best[-1].score]
        if not candidates:
            break
        best = sorted(best + scored(candidates, counts.total), key=lambda concept: -concept.score)[:k]
        done, wanted = done + len(candidates), 4 * wanted
        if done == len(counts.concepts) and not counts.complete:
            counts = count(wanted)
    return counts, best


def top_concepts_in_texts(
    store: Store,
    stats: Stats,
    texts: Sequence[Analysis],
    k: int,
    is_wanted: Callable[[ConceptCount], bool] = lambda concept: True,
) -> list[Concept]:
    """The best k concepts of a few texts in hand, such as a search's hits, against the store's pool."""
    spellings = Counter(spelling for text in texts for spelling in text.concepts)
    wanted = list(filter(is_wanted, merge_spellings(spellings.items())))
    counts = Counts(len(texts), len(texts), spellings.total(), wanted)
    return top_concepts(store, stats, lambda _: counts, k)[1]
