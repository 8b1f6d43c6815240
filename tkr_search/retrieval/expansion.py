"""Topic knowledge at work in a search: the best hits' concepts find posts that lack the query's words."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tkr_search.concepts.ranking import top_concepts_in_texts
from tkr_search.indexing.stores.protocol import ConceptCount, Store
from tkr_search.indexing.text.terms import word_terms
from tkr_search.retrieval.protocol import Ranking, Retriever, Search
from tkr_search.retrieval.words import term_rarities

_BEST_TEXTS = 20
_CONCEPTS = 16


def concept_weights(store: Store, concepts: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Search terms for scored concepts. A concept's score is shared among its words, times their rarity."""
    shares: Counter[str] = Counter()
    for concept, score in concepts:
        terms = word_terms(concept)
        shares.update({term: score / len(terms) for term in terms if score > 0})
    return {term: shares[term] * rarity for term, rarity in term_rarities(store, list(shares)).items()}


def blended(*parts: tuple[Mapping[str, float], float]) -> dict[str, float]:
    """Several sets of weighted terms as one. Each set comes with what its terms weigh together."""
    weights: Counter[str] = Counter()
    for terms, share in parts:
        total = math.fsum(terms.values())
        weights.update({term: share * weight / total for term, weight in terms.items()})
    return dict(weights)


@dataclass(frozen=True)
class Widened:
    """Searches twice, the second time also for the words of the best hits' top concepts by Eq. 2.

    Together those weigh as much as the search's own words.
    """

    inner: Retriever
    store: Store

    def retrieve(self, search: Search, limit: int) -> Ranking:
        def adds_something(concept: ConceptCount) -> bool:
            return concept.texts > 1 and not set(word_terms(concept.concept)) <= search.weights.keys()

        best = [hit.analysis for hit in self.inner.retrieve(search, _BEST_TEXTS).hits]
        found = top_concepts_in_texts(self.store, self.store.stats(), best, _CONCEPTS, adds_something)
        concepts = {each.concept: each.score for each in found if each.score > 0}
        weights = blended((search.weights, 1), (concept_weights(self.store, concepts.items()), 1))
        return self.inner.retrieve(search._replace(weights=weights), limit)._replace(concepts=tuple(concepts))
