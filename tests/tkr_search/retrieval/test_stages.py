import math
from functools import partial

import pytest

from tests.conftest import EXAMPLES
from tkr_search import Corpus
from tkr_search.indexing.stores.protocol import Selection
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels
from tkr_search.retrieval.expansion import Widened
from tkr_search.retrieval.pipelines import for_a_topic, question_retriever
from tkr_search.retrieval.rerankers import ByMeaning, ByRelevance
from tkr_search.retrieval.words import ByWords, make_search

MODELS = SearchModels(Runtime(int8=True))


@pytest.fixture
def store_of(tmp_path):
    def store(*texts):
        corpus = Corpus(tmp_path / "s.db", create=True)
        corpus.add([{"id": str(at), "text": text, "lang": "en"} for at, text in enumerate(texts)])
        return corpus.store

    return store


def found(retriever, store, query, limit=10):
    return retriever.retrieve(make_search(store, query, Selection()), limit)


def ids(ranking):
    return [int(hit.post.id) for hit in ranking.hits]


def test_words_score_the_share_of_rarity_held_whatever_the_length(store_of):
    store = store_of(
        "ferry strike at the long old pier again", "ferry", "ferry times", "strike strike", "the soup"
    )
    ferry, strike, absent = 1 - math.log(3) / math.log(6), 1 - math.log(2) / math.log(6), 0.5
    scores = {hit.post.id: hit.score for hit in found(ByWords(store), store, "the ferry strikes zzz").hits}
    held = {"0": ferry + strike, "3": strike, "1": ferry, "2": ferry}
    assert scores == pytest.approx(
        {id: each / (ferry + strike + absent) for id, each in held.items()}, abs=1e-5
    )
    assert sorted(ids(found(ByWords(store), store, "the"))) == [0, 4]


def test_the_best_hits_concepts_find_a_post_without_the_querys_words(store_of):
    store = store_of(
        "ferry strike called by Ada Quill",
        "ferry strike goes on, says Ada Quill, eating soup",
        "talks with Ada Quill broke down",
        "soup for lunch",
    )
    ranking = found(Widened(ByWords(store), store), store, "ferry strike")
    assert ranking.concepts == ("ada quill",)
    assert ids(ranking)[2:] == [2] and ranking.hits[2].score == pytest.approx(0.5, abs=1e-4)


def test_relevance_puts_the_post_that_answers_first_and_leaves_the_rest_behind(store_of):
    store = store_of("bridge opened? who knows lol", "Mayor Ada Quill opened the bridge", "my bridge club")
    question = "Who opened the new bridge in town?"
    ranking = found(ByRelevance(ByWords(store), MODELS, depth=2), store, question)
    assert ids(ranking) == [1, 0, 2]
    assert 1 > ranking.hits[0].score > ranking.hits[1].score > ranking.hits[2].score > 0


def test_meaning_moves_the_odd_one_out_down(store_of):
    floods = [
        "river bank burst",
        "flood water over the bank",
        "the bank of the river is flooded",
        "rain, and the bank gave way",
    ]
    store = store_of("my bank raised its mortgage fees", *floods)
    assert len({hit.score for hit in found(ByWords(store), store, "bank").hits}) == 1
    assert ids(found(ByMeaning(ByWords(store), MODELS), store, "bank"))[-1] == 0


@pytest.mark.parametrize("pipeline", [for_a_topic, partial(question_retriever, wording=str)])
def test_no_model_loads_when_no_post_matches(store_of, pipeline):
    store = store_of("soup")
    assert (
        found(pipeline(store, None), store, "zebra") == found(pipeline(store, None), store, "?") == ([], ())
    )


def test_a_broad_search_is_the_same_in_both_stores(new_location):
    results = []
    for kind in ("sqlite", "elasticsearch"):
        corpus = Corpus(new_location(kind), create=True)
        corpus.index(EXAMPLES / "posts.jsonl")
        posts = corpus.search("flood shelter", 150, broad=True, since="2025-03-02")
        results.append((posts.concepts, [(post, post.score) for post in posts]))
    assert results[0] == results[1] and "larkfield school" in results[0][0]
