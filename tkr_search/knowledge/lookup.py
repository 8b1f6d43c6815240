"""The three ways to look up a post's topic in the store. A post is never its own knowledge."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from indexing.post import Analysis
from indexing.stores.protocol import Selection, Stats, Store, Tally, merge_spellings
from indexing.text.hashtags import hashtag_key
from indexing.text.spelling import concept_key
from indexing.text.terms import word_terms
from tkr_search.knowledge.ranking import Concept, top_concepts
from tkr_search.knowledge.related import is_copy, keys_of, related_posts

Source = Literal["hashtag", "extractor", "search"]
_MOST_TOPICS = 8
_COPIES_SOUGHT = 20
_FEWEST_TEXTS_IF_INFERRED = 2


@dataclass(frozen=True)
class Topic:
    """`posts` counts the distinct other posts behind it. One found by search has no hashtag."""

    hashtag: str | None
    source: Source
    posts: int


class Found(NamedTuple):
    topic: Topic
    concepts: list[Concept]


def _without(tally: Tally, copies: Sequence[Analysis]) -> Tally:
    own = Counter(chain.from_iterable(map(keys_of, copies)))
    left = [each._replace(texts=each.texts - own[each.key]) for each in tally.concepts]
    # In a tally cut short, a concept that falls below the last one may have unseen ones before it.
    last = (0, "") if tally.complete else (-tally.concepts[-1].texts, tally.concepts[-1].key)
    kept = sorted((each for each in left if (-each.texts, each.key) <= last), key=lambda e: (-e.texts, e.key))
    return Tally(tally.posts, tally.texts - len(copies), tally.total - own.total(), kept, tally.complete)


class Lookup:
    def __init__(self, store: Store, stats: Stats, k: int) -> None:
        self._store, self._stats, self._k = store, stats, k
        self._tally = lru_cache(maxsize=None)(store.tally)

    def _copies(self, hashtag: str, post: Analysis) -> list[Analysis]:
        opening = tuple(term for concept in post.concepts[:3] for term in word_terms(concept))
        hits = self._store.search(Selection(hashtag, opening), _COPIES_SOUGHT) if opening else []
        own_terms = tuple(dict.fromkeys(post.terms.split()))[:100]
        # Ranking by every word, "the" among them, is slow, and needless if nothing can be missing.
        is_complete = len(hits) < _COPIES_SOUGHT and any(o.fingerprint == post.fingerprint for _, o in hits)
        if own_terms and not is_complete:
            hits += self._store.search(Selection(hashtag, own_terms), _COPIES_SOUGHT)
        return list({other.fingerprint: other for _, other in hits if is_copy(post, other)}.values())

    def _of_hashtag(self, hashtag: str, post: Analysis, source: Source) -> list[Found]:
        selection = Selection(hashtag)
        if not self._tally(selection, 0).posts:
            return []
        copies = self._copies(hashtag, post)

        def count(at_least: int) -> Tally:
            return _without(
                self._tally(selection, at_least + len(set().union(*map(keys_of, copies)))), copies
            )

        tally, concepts = top_concepts(self._store, self._stats, count, self._k, least_pool_count=1)
        return [Found(Topic(hashtag, source, tally.texts), concepts)] if concepts else []

    def by_hashtags(self, post: Analysis) -> list[Found]:
        return [
            found for tag in post.hashtags[:_MOST_TOPICS] for found in self._of_hashtag(tag, post, "hashtag")
        ]

    def by_phrase(self, post: Analysis, phrase: str | None) -> list[Found]:
        key = concept_key(hashtag_key(phrase or ""))
        found = self._of_hashtag(key, post, "extractor") if key else []
        return [each for each in found if each.topic.posts >= _FEWEST_TEXTS_IF_INFERRED]

    def by_search(self, post: Analysis, phrase: str | None) -> list[Found]:
        subject = concept_key(phrase) if phrase else None
        sets = related_posts(self._store, self._stats.posts, post, subject)
        return [self._of_posts(related) for related in dict.fromkeys(map(tuple, sets)) if related]

    def _of_posts(self, related: Sequence[Analysis]) -> Found:
        counts = Counter(spelling for other in related for spelling in other.concepts)
        tally = Tally(len(related), len(related), counts.total(), merge_spellings(counts.items()))
        _, concepts = top_concepts(self._store, self._stats, lambda _: tally, self._k)
        return Found(Topic(None, "search", len(related)), concepts)
