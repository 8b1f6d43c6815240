"""Posts in other languages are stored and counted, and the reader says that it cannot read them."""

import pytest

from tests.conftest import EXAMPLES
from tkr_search import Answerer, Corpus
from tkr_search.knowledge.topics import KnowledgeFinder
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels
from tkr_search.retrieval.languages import in_english
from tkr_search.retrieval.words import ByWords, make_search

SPANISH = [
    {"text": f"El volcán Quemadal obligó a evacuar a {at}00 vecinos de Osselby #OsselbyFlood", "lang": "es"}
    for at in range(1, 40)
]


@pytest.fixture
def corpus(location):
    with Corpus(location, create=True) as opened:
        opened.index(EXAMPLES / "posts.jsonl")
        opened.add(SPANISH)
        yield opened


def test_they_are_counted_but_are_no_part_of_an_english_posts_knowledge(corpus):
    assert corpus.size(query="Quemadal", language="es").posts == 39
    finder = KnowledgeFinder(corpus.store, SearchModels(Runtime("cpu")), infer=False)
    [knowledge] = finder.find(["It is over the bridge again #OsselbyFlood"], 8)
    concepts = [concept for concept, _ in knowledge.concepts]
    assert "river tarrow" in concepts and not {"quemadal", "vecinos", "evacuar"} & set(concepts)


def test_an_abstention_names_the_language(corpus, tkr):
    answerer = Answerer(corpus, second_reader="none")
    answer = answerer.answer("What is Quemadal?")
    assert not answer.sure and "not in English (Spanish)" in answer.note
    assert "of the 40 posts are not in English" in answerer.answer("Who is the mayor?", language="es").note
    assert "post is not in English" in answerer.answer("Which volcano?", SPANISH[0]["text"]).note
    mayor = answerer.answer("Who is the mayor of Osselby?")
    assert (mayor.answer, mayor.note) == ("Ilsa Brandwick", None)
    assert answerer.answer("Who painted the lighthouse?").note is None
    said = tkr("ask", "What is Quemadal?", "--store", corpus.name).err
    assert "not in English (Spanish)" in said and "do not say" not in said


@pytest.mark.parametrize("query", ["Osselby vecinos evacuar", "Osselby Tarrow bridge", "Quemadal"])
def test_a_search_in_english_gives_the_best_english_hits(corpus, query):
    search = make_search(corpus.store, query, corpus.select())
    expected = [hit for hit in ByWords(corpus.store).retrieve(search, 999).hits if hit.post.language == "en"][
        :4
    ]
    assert len(expected) == (0 if query == "Quemadal" else 4)
    narrowed = search._replace(within=in_english(corpus.store, search.within))
    assert ByWords(corpus.store).retrieve(narrowed, 4).hits == expected
