"""The stages that reorder the best hits by a model's reading of them."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy

from tkr_search.indexing.text.cleaning import clean
from tkr_search.retrieval.protocol import Ranking, Retriever, Search

if TYPE_CHECKING:
    from tkr_search.models.search_models import SearchModels

# Chosen on TweetQA's validation questions and benchmarks/event_questions_tuning.jsonl.
_PER_LOGIT, _PER_SCORE, _INTERCEPT = 0.25, 3.0, -3.5
# Chosen on TREC Microblog 2011 and 2013.
_TYPICAL_HITS = 8
_POWER_OF_NEARNESS = 8.0


@dataclass(frozen=True)
class ByRelevance:
    """The cross-encoder reads the search's text beside each of the first `depth` hits.

    score = sigmoid(its logit / 4 + 3 × the hit's score so far - 3.5)
    """

    inner: Retriever
    models: "SearchModels"
    depth: int = 100

    def retrieve(self, search: Search, limit: int) -> Ranking:
        ranking = self.inner.retrieve(search, max(limit, self.depth))
        if not (hits := ranking.hits[: self.depth]):
            return ranking
        logits = self.models.cross_encoder.logits(search.text, [clean(hit.post.text) for hit in hits])
        scores = [
            1 / (1 + math.exp(-(_PER_LOGIT * logit + _PER_SCORE * hit.score + _INTERCEPT)))
            for hit, logit in zip(hits, logits, strict=True)
        ]
        return ranking.rescored(scores).first(limit)


@dataclass(frozen=True)
class ByMeaning:
    """The best few hits show what the topic is. Of the first `depth`, those that mean the same move up.

    score = the hit's score so far × exp(8 × (its nearness to their mean - the greatest nearness))
    """

    inner: Retriever
    models: "SearchModels"
    depth: int = 100

    def retrieve(self, search: Search, limit: int) -> Ranking:
        ranking = self.inner.retrieve(search, max(limit, self.depth))
        if not (hits := ranking.hits[: self.depth]):
            return ranking
        vectors = numpy.stack(self.models.embedder.embed([clean(hit.post.text) for hit in hits]))
        nearness = vectors @ vectors[:_TYPICAL_HITS].mean(axis=0)
        factors = numpy.exp(_POWER_OF_NEARNESS * (nearness - nearness.max())).tolist()
        scores = [hit.score * factor for hit, factor in zip(hits, factors, strict=True)]
        return ranking.rescored(scores).first(limit)
