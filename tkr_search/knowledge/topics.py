"""The topic knowledge of a post: from its hashtags, else from the hashtag that the extractor gives it,
else from related posts. A post is never its own knowledge."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Literal

from indexing.post import Analysis
from indexing.stores.protocol import Selection, Stats, Store, Tally, merge_spellings
from indexing.text.analysis import analyze
from indexing.text.cleaning import clean
from indexing.text.hashtags import hashtag_key
from indexing.text.spelling import concept_key
from indexing.text.terms import word_terms
from tkr_search.knowledge.ranking import Concept, top_concepts
from tkr_search.knowledge.related import is_copy, is_name, keys_of, related_posts

if TYPE_CHECKING:
    from tkr_search.knowledge.extractor import HashtagExtractor

Source = Literal["hashtag", "extractor", "search"]
_MOST_TOPICS = 8
_FEWEST_TEXTS_IF_INFERRED = 3
_LEAST_PROBABILITY = 0.3
_TEXTS_FOR_HALF_WEIGHT = 5


@dataclass(frozen=True)
class Topic:
    """`posts` counts the distinct other posts behind it. One found by search has no hashtag."""

    hashtag: str | None
    source: Source
    posts: int


@dataclass(frozen=True)
class Knowledge:
    topics: tuple[Topic, ...] = ()
    concepts: tuple[tuple[str, float], ...] = ()


def _without(tally: Tally, copies: Sequence[Analysis]) -> Tally:
    own = Counter(chain.from_iterable(map(keys_of, copies)))
    left = [each._replace(texts=each.texts - own[each.key]) for each in tally.concepts]
    # In a tally cut short, a concept that falls below the last one may have unseen ones before it.
    last = (0, "") if tally.complete else (-tally.concepts[-1].texts, tally.concepts[-1].key)
    kept = sorted((each for each in left if (-each.texts, each.key) <= last), key=lambda e: (-e.texts, e.key))
    return Tally(tally.posts, tally.texts - len(copies), tally.total - own.total(), kept, tally.complete)


def _merged(found: Sequence[tuple[Topic, list[Concept]]], k: int) -> Knowledge:
    """Scores add up. Those of a topic with few posts are inflated, so it counts for less."""
    scores: dict[str, float] = {}
    spellings: dict[str, str] = {}
    for topic, concepts in found:
        weight = topic.posts / (topic.posts + _TEXTS_FOR_HALF_WEIGHT) if len(found) > 1 else 1.0
        for concept in concepts:
            spelling = spellings.setdefault(concept_key(concept.concept), concept.concept)
            scores[spelling] = scores.get(spelling, 0.0) + weight * concept.score
    best = sorted(scores.items(), key=lambda entry: -entry[1])[:k]
    return Knowledge(tuple(topic for topic, _ in found), tuple(best))


class KnowledgeFinder:
    """`extractor` is called, and so loaded, only if some post needs it."""

    def __init__(self, store: Store, extractor: Callable[[], "HashtagExtractor"] | None) -> None:
        self._store, self._extractor = store, extractor

    def find(self, posts: Sequence[str], k: int) -> list[Knowledge]:
        with self._store.snapshot():
            stats = self._store.stats()
            if not k or not stats.posts:
                return [Knowledge()] * len(posts)
            lookup = _Lookup(self._store, stats, k)
            analyses = {post: analyze(clean(post)) for post in dict.fromkeys(posts)}
            found = {post: lookup.by_hashtags(analysis) for post, analysis in analyses.items()}
            rest = [post for post, topics in found.items() if not topics]
            inferred = self._extractor().infer(rest) if rest and self._extractor else [None] * len(rest)
            for post, guess in zip(rest, inferred, strict=True):
                phrase = guess.words if guess and guess.probability >= _LEAST_PROBABILITY else None
                found[post] = lookup.by_phrase(analyses[post], phrase) or lookup.by_search(
                    analyses[post], phrase
                )
        return [_merged(found[post], k) for post in posts]


class _Lookup:
    def __init__(self, store: Store, stats: Stats, k: int) -> None:
        self._store, self._stats, self._k = store, stats, k
        self._tally = lru_cache(maxsize=None)(store.tally)

    def _copies(self, hashtag: str, post: Analysis) -> list[Analysis]:
        opening = tuple(term for concept in post.concepts[:3] for term in word_terms(concept))
        own_terms = tuple(dict.fromkeys(post.terms.split()))[:100]
        selections = [Selection(hashtag, terms) for terms in (opening, own_terms) if terms]
        hits = (other for selection in selections for _, other in self._store.search(selection, 20))
        return list({other.fingerprint: other for other in hits if is_copy(post, other)}.values())

    def _of_hashtag(self, hashtag: str, post: Analysis, source: Source) -> list[tuple[Topic, list[Concept]]]:
        selection = Selection(hashtag)
        if not self._tally(selection, 1).posts:
            return []
        copies = self._copies(hashtag, post)

        def count(at_least: int) -> Tally:
            return _without(
                self._tally(selection, at_least + len(set().union(*map(keys_of, copies)))), copies
            )

        tally, concepts = top_concepts(self._store, self._stats, count, self._k, least_pool_count=1)
        return [(Topic(hashtag, source, tally.texts), concepts)] if concepts else []

    def by_hashtags(self, post: Analysis) -> list[tuple[Topic, list[Concept]]]:
        return [
            found for tag in post.hashtags[:_MOST_TOPICS] for found in self._of_hashtag(tag, post, "hashtag")
        ]

    def by_phrase(self, post: Analysis, phrase: str | None) -> list[tuple[Topic, list[Concept]]]:
        """A common word such as "love" says too little, unless the hashtag's concepts bear the guess out."""
        key = concept_key(hashtag_key(phrase or ""))
        return [
            (topic, concepts)
            for topic, concepts in (self._of_hashtag(key, post, "extractor") if key and phrase else [])
            if topic.posts >= _FEWEST_TEXTS_IF_INFERRED
            and (
                is_name(phrase or "") or {concept_key(c.concept) for c in concepts} & (keys_of(post) - {key})
            )
        ]

    def by_search(self, post: Analysis, phrase: str | None) -> list[tuple[Topic, list[Concept]]]:
        related = related_posts(self._store, self._stats.posts, post, concept_key(phrase) if phrase else None)
        counts = Counter(spelling for other in related for spelling in other.concepts)
        tally = Tally(len(related), len(related), counts.total(), merge_spellings(counts.items()))
        _, concepts = top_concepts(self._store, self._stats, lambda _: tally, self._k)
        return [(Topic(None, "search", len(related)), concepts)] if concepts else []
