"""The stages that reorder the best hits by a model's reading of them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy

from tkr_search.indexing.text.cleanup import clean
from tkr_search.retrieval.protocol import Ranking, Retriever, Search

if TYPE_CHECKING:
    from tkr_search.models.search_models import SearchModels

_PER_LOGIT, _INTERCEPT = 0.25, -0.5
# Chosen on TREC Microblog 2011 and 2013.
_TYPICAL_HITS = 8
_POWER_OF_NEARNESS = 8.0


@dataclass(frozen=True)
class _Rescoring(ABC):
    """Gives new scores to the first `depth` hits. A model reads each text as `wording` gives it."""

    inner: Retriever
    models: "SearchModels"
    depth: int = 100
    wording: Callable[[str], str] = clean

    @abstractmethod
    def scores(self, search: Search, texts: list[str], so_far: list[float]) -> list[float]: ...

    def retrieve(self, search: Search, limit: int) -> Ranking:
        ranking = self.inner.retrieve(search, max(limit, self.depth))
        if not (hits := ranking.hits[: self.depth]):
            return ranking
        scores = self.scores(
            search, [self.wording(hit.post.text) for hit in hits], [hit.score for hit in hits]
        )
        return ranking.rescored(scores).first(limit)


@dataclass(frozen=True)
class ByRelevance(_Rescoring):
    """The cross-encoder reads the search's text beside each hit.

    score = sigmoid(its logit / 4 + per_score × (the hit's score so far - 1) - 0.5)
    """

    per_score: float = 3.0  # chosen on TweetQA's validation questions

    def scores(self, search: Search, texts: list[str], so_far: list[float]) -> list[float]:
        logits = self.models.cross_encoder.logits(search.text, texts)
        return [
            1 / (1 + math.exp(-(_PER_LOGIT * logit + self.per_score * (score - 1) + _INTERCEPT)))
            for score, logit in zip(so_far, logits, strict=True)
        ]


class ByMeaning(_Rescoring):
    """The best few hits show what the topic is. Those that mean the same move up.

    score = the hit's score so far × exp(8 × (its nearness to their mean - the greatest nearness))
    """

    def scores(self, search: Search, texts: list[str], so_far: list[float]) -> list[float]:
        vectors = numpy.stack(self.models.embedder.embed(texts))
        nearness = vectors @ vectors[:_TYPICAL_HITS].mean(axis=0)
        factors = numpy.exp(_POWER_OF_NEARNESS * (nearness - nearness.max())).tolist()
        return [score * factor for score, factor in zip(so_far, factors, strict=True)]
