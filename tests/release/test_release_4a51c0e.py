"""The stores and models that release 4a51c0e wrote, by write_fixtures.py, open whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.release.stores import released_store
from tkr_search import Corpus

RELEASED = Path(__file__).with_name("4a51c0e")


@pytest.fixture
def corpus(location):
    with Corpus(released_store(location, "4a51c0e")) as opened:
        yield opened


def counts(corpus, by):
    return {each.value: each.posts for each in corpus.count(by).counts}


def test_its_posts_and_fields_are_all_there_and_count_as_they_do_today(corpus):
    assert sorted(post.id for post in corpus) == ["1", "1.23457E+18", "2", "3", "4", "5"]
    assert corpus.stats()[:5] == (6, 2, 4, 3, 3)
    assert counts(corpus, "version") == {1.1: 2, "1.10": 1}
    assert counts(corpus, "likes") == {0: 1, 3: 1, 1000: 1, 1200: 1}
    assert (counts(corpus, "ward"), counts(corpus, "ward_2")) == ({7: 1}, {"North": 1})
    assert counts(corpus, "language") == {"en": 5, "es": 1}
    assert counts(corpus, "reposted") == {"ann.example.org": 1}


def test_its_file_adds_no_doubles_and_what_it_forgot_stays_out(corpus):
    report = corpus.index(RELEASED / "posts.csv")
    assert (report.indexed, report.duplicates, report.conflicting, report.skipped) == (
        0,
        6,
        0,
        {"forgotten": 2},
    )
    assert corpus.allow_again("7", authors="eve") == ["7", "eve"]
    assert corpus.index(RELEASED / "posts.csv").indexed == 2


def test_forgetting_reaches_the_fields_and_themes_that_it_stored(corpus):
    assert not corpus.is_own_field("theme") and corpus.is_own_field("ward")
    assert corpus.forget(authors="ann.example.org").retweets == 1
    assert counts(corpus, "theme_name") == {"sandbags": 2}
    assert "quillfeather" not in repr(list(corpus)).lower()


def test_its_models_give_what_they_learned(tkr, tmp_path):
    shutil.unpack_archive(RELEASED / "models.zip", tmp_path)
    store = ("--store", released_store(str(tmp_path / "released.db"), "4a51c0e"))
    answers = tkr("answer", RELEASED / "questions.jsonl", "--reader", "reader", *store).lines
    assert [each["answer"] for each in answers] == ["Brandwick", "sandbags"]  # as that release answers
    (tmp_path / "a.txt").write_text("the bridge is open today\nthe library is dry today")
    analyses = tkr("analyze", "a.txt", "--extractor", "extractor", "--json").lines
    assert [each["inferred_hashtag"] for each in analyses] == ["bridge", "library"]
    (tmp_path / "b.txt").write_text("the bridge opened\nmore sandbags needed")
    labels = tkr("classify", "b.txt", "--model", "classifier", "--json").lines
    assert [each["label"] for each in labels] == ["news", "request"]
    (tmp_path / "c.txt").write_text("ilsa brandwick opened the bridge")
    entities = tkr("tag", "c.txt", "--model", "tagger", "--json").json["entities"]
    assert [(each["text"], each["label"]) for each in entities] == [
        ("ilsa brandwick", "person"),
        ("bridge", "place"),
    ]


@pytest.mark.parametrize("name", ["food, drink", "sandbags"])
def test_a_users_numbered_categories_are_not_taken_for_themes(tmp_path, name):
    path = released_store(str(tmp_path / "released.db"), "4a51c0e")
    with closing(sqlite3.connect(path)) as db, db:
        added = json.dumps({"fields": {"kind": 3, "kind_name": name}})
        db.execute("UPDATE posts SET details = json_patch(coalesce(details, '{}'), ?)", [added])
    with Corpus(path) as corpus:
        corpus.forget("1")
        assert corpus.is_own_field("kind") and counts(corpus, "kind_name") == {name: 5}
