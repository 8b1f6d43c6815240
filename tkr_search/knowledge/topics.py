"""The topic knowledge of a post: from its hashtags, else from the hashtag that the extractor gives it,
else from related posts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from indexing.post import Analysis
from indexing.stores.protocol import Store
from indexing.text.analysis import analyze
from indexing.text.cleaning import clean
from indexing.text.spelling import concept_key
from tkr_search.knowledge.extractor import HashtagExtractor, extractor_input
from tkr_search.knowledge.lookup import Found, Lookup, Topic
from tkr_search.knowledge.similarity import Similarity
from tkr_search.models.int8 import in_int8

_TEXTS_FOR_HALF_WEIGHT = 5
_CONCEPTS_VETTED = 8
# The cosine between a post and an inferred topic's concepts, below which it is better left without.
_LEAST_SIMILARITY = 0.37


@dataclass(frozen=True)
class Knowledge:
    topics: tuple[Topic, ...] = ()
    concepts: tuple[tuple[str, float], ...] = ()


def _merged(found: Sequence[Found], k: int) -> Knowledge:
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
    """Its models load when a post first needs them. Without `infer`, only a post's own hashtags count."""

    def __init__(
        self,
        store: Store,
        extractor: str | Path | None = None,
        device: str = "auto",
        *,
        int8: bool = False,
        infer: bool = True,
    ) -> None:
        self._store, self._device, self._int8, self._infer = store, device, int8, infer
        if extractor:  # a wrong folder should fail now
            self._extractor = self._load_extractor(extractor)

    def _load_extractor(self, folder: str | Path | None) -> HashtagExtractor:
        extractor = HashtagExtractor.load(folder, self._device)
        if self._int8:
            extractor.network.encoder = in_int8(extractor.network.encoder, extractor.tokenizer)
        return extractor

    @cached_property
    def _extractor(self) -> HashtagExtractor:
        return self._load_extractor(None)

    @cached_property
    def _similarity(self) -> Similarity:
        return Similarity(self._device, int8=self._int8)

    def find(self, posts: Sequence[str], k: int) -> list[Knowledge]:
        with self._store.snapshot():
            stats = self._store.stats()
            if not k or not stats.posts:
                return [Knowledge()] * len(posts)
            lookup = Lookup(self._store, stats, max(k, _CONCEPTS_VETTED))
            analyses = {post: analyze(clean(post)) for post in dict.fromkeys(posts)}
            found = {post: lookup.by_hashtags(analysis) for post, analysis in analyses.items()}
            rest = {post: own for post, own in analyses.items() if own.concepts and not found[post]}
            if rest and self._infer:
                found |= self._inferred(rest, [lookup.by_phrase, lookup.by_search])
        return [_merged(found[post], k) for post in posts]

    def _inferred(
        self, posts: dict[str, Analysis], ways: list[Callable[[Analysis, str | None], list[Found]]]
    ) -> dict[str, list[Found]]:
        """For each post, the topic nearest in meaning from the first way that gives one near enough."""
        phrases = dict(zip(posts, self._extractor.infer(list(posts)), strict=True))
        meanings = dict(zip(posts, self._similarity.embed(list(map(extractor_input, posts))), strict=True))
        accepted: dict[str, list[Found]] = {}
        for way in ways:
            offers = [
                (post, each)
                for post in posts
                if post not in accepted
                for each in way(posts[post], phrases[post])
            ]
            lists = [", ".join(c.concept for c in each.concepts[:_CONCEPTS_VETTED]) for _, each in offers]
            vectors = zip(offers, self._similarity.embed(lists), strict=True)
            nearness = [(float(meanings[post] @ vector), post, each) for (post, each), vector in vectors]
            for similarity, post, each in sorted(nearness, key=lambda entry: entry[0]):
                if similarity >= _LEAST_SIMILARITY:
                    accepted[post] = [each]
        return accepted
