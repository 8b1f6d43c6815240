"""The first stage: posts that hold any of the words, ranked by the rarity of those that they hold.

Unlike BM25, it gives no weight to a post's length or to repeats. Posts are all short, and the shortest say
least.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.indexing.text.cleanup import fold
from tkr_search.indexing.text.spacy_rules import spacy_stop_words
from tkr_search.indexing.text.terms import query_terms
from tkr_search.retrieval.protocol import Ranking, Search

_MOST_TERMS = 24
# A word that no post holds may be a typo, or may be the very thing asked about.
_RARITY_IF_ABSENT = 0.5
_WHOLE_WEIGHT = 1_000_000  # stores add whole numbers, and a server's floats hold seven digits


def term_rarities(store: Store, terms: Sequence[str]) -> dict[str, float]:
    """Each term's rarity, 1 - ln(texts with the term) / ln(posts + 1).

    It is near 0 for a term in every post and 1 for one in a single post, whatever the size of the store.
    Terms that no post holds are left out.
    """
    counts = dict(zip(terms, store.term_counts(terms), strict=True))
    posts = max([store.stats().posts, *counts.values()])  # a server's total lags during a write
    return {term: 1 - math.log(count) / math.log(posts + 1) for term, count in counts.items() if count}


def make_search(store: Store, text: str, within: Selection) -> Search:
    """The search for a query or a question: its rarest words. Stop words count only if it has no others."""
    words = [word for word in text.split() if fold(word).strip("?,.!\"'") not in spacy_stop_words("en")]
    terms = query_terms(" ".join(words)) or query_terms(text)
    rarities = term_rarities(store, terms)
    rarest = sorted(terms, key=lambda term: (-rarities.get(term, 0), term))[:_MOST_TERMS]
    return Search(text, {term: rarities.get(term, _RARITY_IF_ABSENT) for term in rarest}, within)


@dataclass(frozen=True)
class ByWords:
    """Scores each post by the share of the search's weight that it holds."""

    store: Store

    def retrieve(self, search: Search, limit: int) -> Ranking:
        total = math.fsum(search.weights.values())
        weights = {term: math.ceil(_WHOLE_WEIGHT * each / total) for term, each in search.weights.items()}
        whole = sum(weights.values())
        hits = self.store.rank(search.within, weights, limit)
        return Ranking([hit._replace(score=hit.score / whole) for hit in hits])
