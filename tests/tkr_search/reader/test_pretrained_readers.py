"""The shipped reader and models from the hub, on invented posts."""

import json
import re

import pytest

from tests.conftest import EXAMPLES
from tkr_search import Answerer, Corpus
from tkr_search.models.runtime import Runtime
from tkr_search.reader.loading import load_reader
from tkr_search.reader.overlap import f1
from tkr_search.reader.protocol import Query

QUESTIONS = [json.loads(line) for line in (EXAMPLES / "questions.jsonl").read_text().splitlines()]
UNTAGGED = [asked | {"tweet": re.sub(r"#\w+", "", asked["tweet"])} for asked in QUESTIONS]
FILLER = "The committee met and went through the minutes at some length. "


@pytest.fixture(scope="module")
def answerer(example_store):
    return Answerer(Corpus(example_store))


@pytest.mark.parametrize("has_store", [True, False])
def test_the_default_reader_answers_the_examples(answerer, has_store):
    if not has_store:
        answerer = Answerer()
    for answer, asked in zip(answerer.answer_all(QUESTIONS), QUESTIONS, strict=True):
        assert f1(answer.answer, [asked["answer"]]) > 0.6, asked
        evidence = asked["tweet"][answer.start : answer.end]
        assert re.sub(r"\W", "", answer.answer) == re.sub(r"\W", "", evidence)
        assert bool(answer.concepts) == has_store


def test_the_default_reader_consumes_its_concepts(answerer):
    query = Query("Which river?", "The Tarrow is over the bridge")
    plain, informed = answerer.reader.read(
        [query, query._replace(concepts=[("river tarrow", 1), ("bridge", 0.5)])]
    )
    assert abs(plain.score - informed.score) > 1e-5
    assert sum(informed.attention) == pytest.approx(1, abs=0.01)


def test_in_8_bits_a_reading_is_the_same_in_any_batch():
    reader = load_reader("default", Runtime("cpu", int8=True))
    queries = [Query(asked["question"], asked["tweet"], [("bridge", 1)]) for asked in QUESTIONS]
    assert reader.read(queries) == [reader.read([query])[0] for query in queries]


def test_a_long_post_is_read_to_its_end(answerer):
    post = FILLER * 70 + "The key to the boathouse is kept by Ada Quill."
    answer = answerer.answer("Who keeps the key to the boathouse?", post)
    assert post[answer.start : answer.end] == answer.answer == "Ada Quill"


def test_a_question_for_the_hashtag_gets_it_as_written(answerer):
    post = "Cannot wait for the new #FantasticFour film"
    assert answerer.answer("Which film is awaited?", post).answer == "Fantastic Four"
    assert answerer.answer("What hashtag is used?", post).answer == "#FantasticFour"


def test_the_corpus_answers_with_its_sources(answerer):
    best, *_ = answerer.ask("Who is the mayor of Osselby?")
    assert best.answer == "Ilsa Brandwick" and len(best.posts) > 1
    assert best.score > max(post.score for post in best.posts)
    assert all("Brandwick" in post.text[post.start : post.end] for post in best.posts)


def test_links_and_retweet_markers_change_only_the_place_of_an_answer(answerer, tmp_path, monkeypatch):
    def source(name, post):
        corpus = Corpus(tmp_path / name, create=True)
        corpus.add([post])
        monkeypatch.setattr("tkr_search.answering.examiner.load_reader", lambda *_, **__: answerer.reader)
        return Answerer(corpus).ask("Who keeps the boathouse key?")[0].posts[0]

    plain = source("plain.db", "The boathouse key is kept by Ada Quill")
    noisy = source(
        "noisy.db", "RT @tarrow: The boathouse http://t.co/a1 key is kept by Ada Quill www.x.example"
    )
    assert noisy.text[noisy.start : noisy.end] == "Ada Quill"
    assert noisy.score == pytest.approx(plain.score, abs=0.01)


@pytest.mark.parametrize(
    ("question", "within"),
    [
        ("What is the boiling point of tungsten?", {}),
        ("Who won the chess championship in Lisbon?", {}),
        ("Who is the mayor of Osselby?", {"hashtag": "PetrelLaunch"}),
        ("Who is the mayor of Osselby?", {"until": "2020-01-01"}),
    ],
)
def test_the_corpus_may_have_no_answer(answerer, question, within):
    assert answerer.ask(question, **within) == []


def test_fast_skips_layers_and_inferred_topics_and_still_answers(answerer):
    fast = Answerer(answerer.corpus, fast=True, int8=False)
    assert len(fast.reader.model.network.encoder.encoder.layer) == 10
    answers = zip(fast.answer_all(QUESTIONS), QUESTIONS, strict=True)
    assert sum(f1(answer.answer, [asked["answer"]]) for answer, asked in answers) > 7
    sources = [
        {topic.source for answer in each.answer_all(UNTAGGED) for topic in answer.topics}
        for each in (answerer, fast)
    ]
    assert sources[0] and not sources[1]


def test_a_generative_reader_has_the_same_interface():
    reader = load_reader("google/flan-t5-small")
    short = Query("Who opened the bridge?", "Today Ada Quill opened the bridge", [("river tarrow", 1.0)])
    first, empty = reader.read([short, Query("Who?", " ")])
    assert first.answer == short.post[first.start : first.end] == "Ada Quill" and 0 < first.score <= 1
    assert empty.answer == ""
