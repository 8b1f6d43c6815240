"""The three ways to look up a post's topic in the store. Only other posts in English are its knowledge."""

from collections import Counter
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from tkr_search.concepts.ranking import Concept, concepts_of_texts, top_concepts
from tkr_search.indexing.post import Analysis
from tkr_search.indexing.stores.protocol import ALL_CONCEPTS, Counts, Hit, Selection, Stats, Store
from tkr_search.indexing.text.hashtags import hashtag_key
from tkr_search.indexing.text.spelling import key_of_words, readable, run_together
from tkr_search.indexing.text.terms import word_terms
from tkr_search.knowledge.related import related_posts
from tkr_search.knowledge.results import Topic, TopicOrigin
from tkr_search.retrieval.copies import concept_keys, is_same_post
from tkr_search.retrieval.languages import in_english, in_other_languages

_MOST_TOPICS = 8
_COPIES_SOUGHT = 20
_FEWEST_TEXTS_IF_INFERRED = 2


class TopicConcepts(NamedTuple):
    topic: Topic
    concepts: list[Concept]


def _without(counts: Counts, own: Counter[str], texts: int) -> Counts:
    """The counts as they would be without so many texts, which hold the concepts of `own`."""
    left = [each._replace(texts=each.texts - own[each.key]) for each in counts.concepts]
    # If the list is incomplete, a concept that now falls below its last one could rank behind unlisted ones.
    last = (0, "") if counts.complete else (-counts.concepts[-1].texts, counts.concepts[-1].key)
    kept = sorted((each for each in left if (-each.texts, each.key) <= last), key=lambda e: (-e.texts, e.key))
    return Counts(counts.posts, counts.texts - texts, counts.total - own.total(), kept, counts.complete)


class Lookup:
    def __init__(self, store: Store, stats: Stats, k: int) -> None:
        self._store, self._stats, self._k = store, stats, k
        self._english = in_english(store, Selection())
        self._count = lru_cache(maxsize=None)(store.count_concepts)
        self._foreign = lru_cache(maxsize=None)(self._count_foreign)

    def _count_foreign(self, hashtag: str) -> Counts:
        """They are few as a rule, so taking them off the stored counts is quicker than counting the rest."""
        if not self._english.labels:
            return Counts()
        return self._store.count_concepts(in_other_languages(Selection(hashtag)), ALL_CONCEPTS)

    def _copies(self, hashtag: str, post: Hit) -> list[Analysis]:
        """The hashtag's texts that are the post itself, its copies or its retweets."""
        own, within = post.analysis, self._english._replace(hashtag=hashtag)
        opening = tuple(term for concept in own.concepts[:3] for term in word_terms(readable(concept)))
        hits = self._store.search(within._replace(terms=opening), _COPIES_SOUGHT) if opening else []
        own_terms = tuple(dict.fromkeys(own.terms.split()))[:100]
        # Ranking by every word, "the" among them, is slow, and needless if nothing can be missing.
        is_complete = len(hits) < _COPIES_SOUGHT and any(
            hit.analysis.fingerprint == own.fingerprint for hit in hits
        )
        if own_terms and not is_complete:
            hits += self._store.search(within._replace(terms=own_terms), _COPIES_SOUGHT)
        return list(dict.fromkeys(hit.analysis for hit in hits if is_same_post(post, hit)))

    def _of_hashtag(self, hashtag: str, post: Hit, origin: TopicOrigin) -> list[TopicConcepts]:
        selection = Selection(hashtag)
        if not self._count(selection, 0).posts:
            return []
        copies, foreign = self._copies(hashtag, post), self._foreign(hashtag)
        left_out = Counter(chain.from_iterable(map(concept_keys, copies)))
        left_out.update({each.key: each.texts for each in foreign.concepts})

        def count(at_least: int) -> Counts:
            return _without(
                self._count(selection, at_least + len(left_out)), left_out, len(copies) + foreign.texts
            )

        counts, concepts = top_concepts(self._store, self._stats, count, self._k, least_pool_count=1)
        return [TopicConcepts(Topic(hashtag, origin, counts.texts), concepts)] if concepts else []

    def by_hashtags(self, post: Hit) -> list[TopicConcepts]:
        """A topic for each of the post's own hashtags that other posts have."""
        hashtags = post.analysis.hashtags[:_MOST_TOPICS]
        return [found for tag in hashtags for found in self._of_hashtag(tag, post, "hashtag")]

    def by_phrase(self, post: Hit, phrase: str | None) -> list[TopicConcepts]:
        """The topic of the hashtag that the extractor's phrase would make, if other posts have it."""
        key = run_together(hashtag_key(phrase or ""))
        found = self._of_hashtag(key, post, "extractor") if key else []
        return [each for each in found if each.topic.posts >= _FEWEST_TEXTS_IF_INFERRED]

    def by_search(self, post: Hit, phrase: str | None) -> list[TopicConcepts]:
        """Topics made of the posts that share rare concepts with it."""
        sets = related_posts(self._store, post, key_of_words(phrase) if phrase else None)
        return [
            TopicConcepts(
                Topic(None, "search", len(texts)), concepts_of_texts(self._store, self._stats, texts, self._k)
            )
            for texts in dict.fromkeys(map(tuple, sets))
            if texts
        ]
