"""The few other posts of a post's topic that bear on a question about it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tkr_search.indexing.stores.protocol import Hit, Selection, Store
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.signature import without_signature
from tkr_search.indexing.text.terms import word_terms
from tkr_search.knowledge.results import Knowledge
from tkr_search.models.search_models import SearchModels
from tkr_search.retrieval.copies import WithoutCopies, as_hit
from tkr_search.retrieval.expansion import blended, concept_weights
from tkr_search.retrieval.languages import in_english
from tkr_search.retrieval.protocol import Ranking, Retriever, Search
from tkr_search.retrieval.related_words import with_related_words
from tkr_search.retrieval.rerankers import ByRelevance
from tkr_search.retrieval.words import ByWords, make_search

_CANDIDATES = 32
_POSTS_OF_A_CONCEPT = 2
_LEAST_OF_TOPIC = 0.12
# What the question's words weigh together, where the post's weigh 1 and its concepts' 1.
_SHARE_OF_QUESTION = 1.2


@dataclass(frozen=True)
class _OnTopic:
    """Drops the posts that were found for the question's words, and hold little of the topic's."""

    inner: Retriever
    topic: Mapping[str, float]

    def retrieve(self, search: Search, limit: int) -> Ranking:
        hits = self.inner.retrieve(search, 2 * limit).hits
        held = [
            math.fsum(self.topic.get(term, 0) for term in set(hit.analysis.terms.split())) for hit in hits
        ]
        least = _LEAST_OF_TOPIC * math.fsum(self.topic.values())
        return Ranking([hit for hit, weight in zip(hits, held, strict=True) if weight >= least][:limit])


@dataclass(frozen=True)
class SupportFinder:
    store: Store
    models: SearchModels

    def find(
        self,
        question: str,
        post: str,
        known: Knowledge,
        likely: Sequence[str],
        limit: int,
    ) -> list[Hit]:
        """Posts that share the post's words, its topic's concepts and the question's words, most relevant
        first. Some hold each of the concepts that are `likely` to answer.

        The post itself, its copies and its retweets are never among them.
        """
        own = make_search(self.store, without_signature(clean(post)), Selection()).weights
        topic = blended((own, 1), (concept_weights(self.store, known.concepts), 1))
        asked = with_related_words(self.store, make_search(self.store, question, Selection()))
        weights = blended((topic, 2), (asked.weights, _SHARE_OF_QUESTION))
        # The question says "he" and "this town", so the reranker is told the topic too.
        text = f"{question} {', '.join(known.leading)}"
        others = _OnTopic(WithoutCopies(ByWords(self.store), but_for=as_hit(post)), topic)
        search = Search(text, weights, english := in_english(self.store, Selection()))
        hits = ByRelevance(others, self.models, _CANDIDATES, per_score=1.0).retrieve(search, limit).hits
        for terms in map(word_terms, likely):
            if terms and not any(set(terms) <= set(hit.analysis.terms.split()) for hit in hits):
                search = Search(text, weights, english._replace(terms=tuple(terms)))
                hits += (
                    ByRelevance(others, self.models, _CANDIDATES // 4, per_score=1.0)
                    .retrieve(search, _POSTS_OF_A_CONCEPT)
                    .hits
                )
        return list({hit.analysis.fingerprint: hit for hit in hits}.values())
