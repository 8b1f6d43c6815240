"""Topic knowledge at work in a search: the best hits' concepts find posts that lack the query's words."""

import math
from collections import Counter
from dataclasses import dataclass

from tkr_search.concepts.ranking import Concept, concepts_of_texts
from tkr_search.indexing.stores.protocol import ConceptCount, Store
from tkr_search.indexing.text.terms import word_terms
from tkr_search.retrieval.protocol import Ranking, Retriever, Search
from tkr_search.retrieval.words import term_rarities

_BEST_TEXTS = 20
_CONCEPTS = 16


@dataclass(frozen=True)
class Widened:
    """Searches twice, the second time also for the words of the best hits' top concepts by Eq. 2.

    Together those weigh `share` times as much as the search's own words.
    """

    inner: Retriever
    store: Store
    share: float = 1.0

    def retrieve(self, search: Search, limit: int) -> Ranking:
        def adds_something(concept: ConceptCount) -> bool:
            return concept.texts > 1 and not set(word_terms(concept.concept)) <= search.weights.keys()

        best = [hit.analysis for hit in self.inner.retrieve(search, _BEST_TEXTS).hits]
        found = concepts_of_texts(self.store, self.store.stats(), best, _CONCEPTS, adds_something)
        concepts = [concept for concept in found if concept.score > 0]
        added, weights = self._weights(concepts), dict(search.weights)
        for term, weight in added.items():
            scale = self.share * math.fsum(search.weights.values()) / math.fsum(added.values())
            weights[term] = weights.get(term, 0) + scale * weight
        ranking = self.inner.retrieve(search._replace(weights=weights), limit)
        return ranking._replace(concepts=tuple(concept.concept for concept in concepts))

    def _weights(self, concepts: list[Concept]) -> dict[str, float]:
        """A concept's score is shared among its words, of which the rarer count for more."""
        shares: Counter[str] = Counter()
        for concept in concepts:
            terms = word_terms(concept.concept)
            shares.update({term: concept.score / len(terms) for term in terms})
        rarities = term_rarities(self.store, list(shares))
        return {term: shares[term] * rarity for term, rarity in rarities.items()}
