"""A post's topics and their concepts: from its hashtags, else from the extractor's, else from a search.

Only other posts in English are its knowledge.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from tkr_search.concepts.ranking import Concept, top_concepts, top_concepts_in_texts
from tkr_search.indexing.post import Analysis
from tkr_search.indexing.stores.protocol import ALL_CONCEPTS, Counts, Hit, Selection, Stats, Store
from tkr_search.indexing.text.hashtags import hashtag_key
from tkr_search.indexing.text.lexicon import shipped_lexicon
from tkr_search.indexing.text.spellings import concept_key, readable, run_together, words_key
from tkr_search.indexing.text.terms import word_terms
from tkr_search.knowledge.extractor import HashtagExtractor, extractor_input
from tkr_search.knowledge.results import Knowledge, Topic, TopicOrigin
from tkr_search.models.search_models import SearchModels
from tkr_search.retrieval.copies import as_hit, concept_keys, is_same_post
from tkr_search.retrieval.languages import in_english, in_other_languages
from tkr_search.retrieval.protocol import Search
from tkr_search.retrieval.words import ByWords, term_rarities

_SEARCH_TERMS = 10
_CANDIDATES = 40
_MOST_RELATED = 20
# Rarities, or sums of them.
_COMMON = 0.25
_PHRASE_BONUS = 0.2
_SAME_STORY = 0.9
_SAME_STORY_UNNAMED = 1.5
_SAME_SUBJECT = 0.45
_MOST_TOPICS = 8
_COPIES_SOUGHT = 20
_FEWEST_TEXTS_IF_INFERRED = 2
_TEXTS_FOR_HALF_WEIGHT = 5
_CONCEPTS_VETTED = 8
# The cosine between a post and an inferred topic's concepts, below which it is better left without.
_LEAST_SIMILARITY = 0.37


def is_name(concept: str) -> bool:
    words = concept.split()
    return len(words) > 1 or words[0] not in shipped_lexicon().ordinary_words


def related_posts(store: Store, post: Hit, subject: str | None) -> list[list[Analysis]]:
    """Two sets of other posts, the closer first.

    The first tell the same story: they share more rare concepts with the post than chance would give. The
    second name its subject, which is the concept with the key `subject`, or else its rarest known name.
    """
    concepts = {concept_key(spelling): readable(spelling) for spelling in post.analysis.concepts}
    terms = {key: word_terms(concept) for key, concept in concepts.items()}
    rarity = term_rarities(store, sorted({term for each in terms.values() for term in each}))
    weights = {
        key: max(rarity.get(term, 0) for term in own) + _PHRASE_BONUS * (len(own) > 1)
        for key, own in terms.items()
        if own
    }
    names = {key for key in weights if is_name(concepts[key])}
    in_names = {term for key in names for term in terms[key]}
    telling = (term for term in rarity if rarity[term] > _COMMON)
    sought = sorted(telling, key=lambda term: (term not in in_names, -rarity[term], term))[:_SEARCH_TERMS]
    search = Search(post.post.text, {term: rarity[term] for term in sought}, in_english(store, Selection()))
    hits = ByWords(store).retrieve(search, _CANDIDATES).hits
    others = [hit.analysis for hit in hits if not is_same_post(post, hit)]
    sharing = [(concept_keys(other) & weights.keys(), other) for other in others]
    same_story = [
        other
        for shared, other in sharing
        if len(shared) > 1
        and math.fsum(weights[key] for key in shared)
        >= (_SAME_STORY if shared & names else _SAME_STORY_UNNAMED)
    ]
    known = [
        key for key in sorted(names) if weights[key] >= _SAME_SUBJECT and any(key in s for s, _ in sharing)
    ]
    named = max(known, key=lambda key: (key == subject, " " in concepts[key], weights[key]), default=None)
    same_subject = [other for shared, other in sharing if named in shared]
    return [same_story[:_MOST_RELATED], same_subject[:_MOST_RELATED]]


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
        """Counts the hashtag's posts in other languages, which is quicker than counting the English."""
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

    def _hashtag_topic(self, hashtag: str, post: Hit, origin: TopicOrigin) -> list[TopicConcepts]:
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
        return [found for tag in hashtags for found in self._hashtag_topic(tag, post, "hashtag")]

    def by_phrase(self, post: Hit, phrase: str | None) -> list[TopicConcepts]:
        """The topic of the hashtag that the extractor's phrase would make, if other posts have it."""
        key = run_together(hashtag_key(phrase or ""))
        found = self._hashtag_topic(key, post, "extractor") if key else []
        return [each for each in found if each.topic.posts >= _FEWEST_TEXTS_IF_INFERRED]

    def by_search(self, post: Hit, phrase: str | None) -> list[TopicConcepts]:
        """Topics made of the posts that share rare concepts with it."""
        sets = related_posts(self._store, post, words_key(phrase) if phrase else None)
        return [
            TopicConcepts(
                Topic(None, "search", len(texts)),
                top_concepts_in_texts(self._store, self._stats, texts, self._k),
            )
            for texts in dict.fromkeys(map(tuple, sets))
            if texts
        ]


def _merged(found: Sequence[TopicConcepts], k: int) -> Knowledge:
    """The topics' top k concepts. Scores add up; a small topic's are inflated, so it counts for less."""
    scores: dict[str, float] = {}
    spellings: dict[str, str] = {}
    for topic, concepts in found:
        weight = topic.posts / (topic.posts + _TEXTS_FOR_HALF_WEIGHT) if len(found) > 1 else 1.0
        for concept in concepts:
            spelling = spellings.setdefault(words_key(concept.concept), concept.concept)
            scores[spelling] = scores.get(spelling, 0.0) + weight * concept.score
    best = sorted(scores.items(), key=lambda entry: -entry[1])[:k]
    return Knowledge(tuple(topic for topic, _ in found), tuple(best))


class KnowledgeFinder:
    """Finds posts' topics and their concepts.

    Its models load when a post first needs them. Without `infer`, only a post's own hashtags count.
    """

    def __init__(
        self, store: Store, models: SearchModels, extractor: str | Path | None = None, *, infer: bool = True
    ) -> None:
        self._store, self._models, self._infer = store, models, infer
        if extractor:  # a wrong folder should fail now
            self._extractor = HashtagExtractor.load(extractor, models.runtime)

    @cached_property
    def _extractor(self) -> HashtagExtractor:
        return HashtagExtractor.load(None, self._models.runtime)

    def load(self) -> None:
        _ = self._infer and self._extractor

    def find(self, posts: Sequence[str], k: int) -> list[Knowledge]:
        """Each post's topics and their top k concepts. A post with no known topic gets empty knowledge."""
        with self._store.snapshot():
            stats = self._store.stats()
            if not k or not stats.posts:
                return [Knowledge()] * len(posts)
            lookup = Lookup(self._store, stats, max(k, _CONCEPTS_VETTED))
            analyzed = {post: as_hit(post) for post in dict.fromkeys(posts)}
            found = {post: lookup.by_hashtags(own) for post, own in analyzed.items()}
            rest = {post: own for post, own in analyzed.items() if own.analysis.concepts and not found[post]}
            if rest and self._infer:
                found |= self._inferred(rest, [lookup.by_phrase, lookup.by_search])
        return [_merged(found[post], k) for post in posts]

    def _inferred(
        self, posts: dict[str, Hit], ways: list[Callable[[Hit, str | None], list[TopicConcepts]]]
    ) -> dict[str, list[TopicConcepts]]:
        """Topics for posts without a known hashtag. The look-ups in `ways` are tried in turn, until one gives
        a topic whose concepts are near the post in meaning. Of several, the nearest wins."""
        phrases = dict(zip(posts, self._extractor.infer(list(posts)), strict=True))
        meanings = dict(
            zip(posts, self._models.embedder.embed(list(map(extractor_input, posts))), strict=True)
        )
        accepted: dict[str, list[TopicConcepts]] = {}
        for way in ways:
            offers = [
                (post, each)
                for post in posts
                if post not in accepted
                for each in way(posts[post], phrases[post])
            ]
            lists = [", ".join(c.concept for c in each.concepts[:_CONCEPTS_VETTED]) for _, each in offers]
            vectors = zip(offers, self._models.embedder.embed(lists), strict=True)
            nearness = [(float(meanings[post] @ vector), post, each) for (post, each), vector in vectors]
            for similarity, post, each in sorted(nearness, key=lambda entry: entry[0]):
                if similarity >= _LEAST_SIMILARITY:
                    accepted[post] = [each]
        return accepted
