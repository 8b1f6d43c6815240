"""The stages, put together for each job."""

from typing import TYPE_CHECKING

from tkr_search.indexing.stores.protocol import Hit, Selection, Store
from tkr_search.retrieval.copies import WithoutCopies
from tkr_search.retrieval.meaning import ByMeaning, ByRelevance
from tkr_search.retrieval.protocol import Ranking, Retriever
from tkr_search.retrieval.widening import Widened
from tkr_search.retrieval.words import ByWords, search_for

if TYPE_CHECKING:
    from tkr_search.models.stock import StockModels


def for_a_topic(store: Store, models: "StockModels") -> Retriever:
    return ByMeaning(ByRelevance(Widened(ByWords(store), store), models), models)


def for_a_question(store: Store, models: "StockModels") -> Retriever:
    """The posts worth reading. The answer may stand in one untypical post, so the topic counts for less."""
    return ByRelevance(WithoutCopies(Widened(ByWords(store), store, share=0.15)), models, depth=50)


def broad_search(
    store: Store, models: "StockModels", query: str, within: Selection, limit: int, copies: bool
) -> Ranking:
    """With `copies`, each text's other posts follow it, and share its score."""
    ranking = for_a_topic(store, models).retrieve(search_for(store, query, within), limit)
    if not copies:
        return ranking
    scores = {hit.analysis.fingerprint: hit.score for hit in ranking.hits}
    posts = store.copies(within, list(scores), limit)
    return ranking._replace(hits=[Hit(post, own, scores[own.fingerprint]) for post, own in posts])
