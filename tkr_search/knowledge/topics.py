"""The topic knowledge of a post: from its hashtags, else from the hashtag that the extractor gives it,
else from related posts."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from tkr_search.indexing.stores.protocol import Hit, Store
from tkr_search.indexing.text.spelling import key_of_words
from tkr_search.knowledge.extractor import HashtagExtractor, extractor_input
from tkr_search.knowledge.lookup import Lookup, TopicConcepts
from tkr_search.knowledge.results import Knowledge
from tkr_search.models.search_models import SearchModels
from tkr_search.retrieval.copies import as_hit

_TEXTS_FOR_HALF_WEIGHT = 5
_CONCEPTS_VETTED = 8
# The cosine between a post and an inferred topic's concepts, below which it is better left without.
_LEAST_SIMILARITY = 0.37


def _merged(found: Sequence[TopicConcepts], k: int) -> Knowledge:
    """Scores add up. Those of a topic with few posts are inflated, so it counts for less."""
    scores: dict[str, float] = {}
    spellings: dict[str, str] = {}
    for topic, concepts in found:
        weight = topic.posts / (topic.posts + _TEXTS_FOR_HALF_WEIGHT) if len(found) > 1 else 1.0
        for concept in concepts:
            spelling = spellings.setdefault(key_of_words(concept.concept), concept.concept)
            scores[spelling] = scores.get(spelling, 0.0) + weight * concept.score
    best = sorted(scores.items(), key=lambda entry: -entry[1])[:k]
    return Knowledge(tuple(topic for topic, _ in found), tuple(best))


class KnowledgeFinder:
    """Its models load when a post first needs them. Without `infer`, only a post's own hashtags count."""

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

    def find(self, posts: Sequence[str], k: int, stored: Iterable[Hit] = ()) -> list[Knowledge]:
        """Each post's topics and their top k concepts. A post with no known topic gets empty knowledge.
        Those among `stored` need not be analysed again."""
        with self._store.snapshot():
            stats = self._store.stats()
            if not k or not stats.posts:
                return [Knowledge()] * len(posts)
            lookup = Lookup(self._store, stats, max(k, _CONCEPTS_VETTED))
            hits = {hit.post.text: hit for hit in stored}
            analyzed = {post: hits.get(post) or as_hit(post) for post in dict.fromkeys(posts)}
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
