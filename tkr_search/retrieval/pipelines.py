"""The stages, put together for each job."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tkr_search.indexing.stores.protocol import Hit, Selection, Store
from tkr_search.retrieval.copies import WithoutCopies
from tkr_search.retrieval.expansion import Widened
from tkr_search.retrieval.protocol import Ranking, Retriever
from tkr_search.retrieval.recency import FavouringPeriod, WithLatest
from tkr_search.retrieval.rerankers import ByMeaning, ByRelevance
from tkr_search.retrieval.words import ByWords, make_search

if TYPE_CHECKING:
    from tkr_search.models.search_models import SearchModels


def for_a_topic(store: Store, models: "SearchModels") -> Retriever:
    return ByMeaning(ByRelevance(Widened(ByWords(store), store), models), models)


def question_retriever(
    store: Store,
    models: "SearchModels",
    wording: Callable[[str], str],
    period: Selection | None = None,
    latest: bool = False,
) -> Retriever:
    """The retriever of the posts that are worth reading for a question.

    No post is moved down for being untypical, since it may be the only one that answers. Concepts are left
    out too: they pull a search towards what most posts say, and away from the detail that is asked for.
    """
    found = WithoutCopies(ByWords(store))
    found_in_time = FavouringPeriod(WithLatest(found) if latest else found, period)
    return ByRelevance(found_in_time, models, depth=50, wording=wording, per_score=1.0)


def broad_search(
    store: Store, models: "SearchModels", query: str, within: Selection, limit: int, copies: bool
) -> Ranking:
    """Ranks posts by how near they are to the query's topic.

    The best post scores 1. With `copies`, each text's other posts follow it, and share its score.
    """
    ranking = for_a_topic(store, models).retrieve(make_search(store, query, within), limit)
    scores = {hit.analysis.fingerprint: hit.score / ranking.hits[0].score for hit in ranking.hits}
    posts = store.copies(within, list(scores), limit) if copies else [hit[:2] for hit in ranking.hits]
    return ranking._replace(hits=[Hit(post, own, scores[own.fingerprint]) for post, own in posts])
