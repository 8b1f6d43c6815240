"""Files indexed again into a store that holds their posts as an earlier release read them. All invented."""

import pytest

from tkr_search import Corpus, Post
from tkr_search.indexing.post import stand_in_id

TEXT = "The ferry to Petrel Island is late again"


def without_id(author=None, time=None, **fields):
    return Post(stand_in_id(TEXT, author, time), TEXT, author, time, fields=fields)


@pytest.fixture
def corpus(tmp_path):
    with Corpus(tmp_path / "a.db", create=True) as opened:
        yield opened


# The times `before` are those that 4a51c0e reads.
@pytest.mark.parametrize(
    ("date", "zone", "before", "now"),
    [
        ("2024-01-15 10:00 AEDT", "", None, "2024-01-14T23:00:00Z"),
        ("2024-01-15 10:00 CST", "", "2024-01-15T16:00:00Z", "2024-01-15T16:00:00Z"),
        ("2024-07-15 10:00", "BST", "2024-07-15T10:00:00Z", "2024-07-15T09:00:00Z"),
        ("2024-07-15 10:00", "EET", "2024-07-15T07:00:00Z", "2024-07-15T08:00:00Z"),
    ],
)
def test_a_zone_that_is_read_anew_doubles_no_post_and_brings_back_none(
    corpus, tmp_path, date, zone, before, now
):
    rows = "".join(f"{TEXT},{author},{date},{zone}\n" for author in ("ann", "bo"))
    (file := tmp_path / "a.csv").write_text(f"text,author,date,timezone\n{rows}")
    corpus.add([without_id("ann", before), forgotten := without_id("bo", before)])
    corpus.forget(forgotten.id)
    report = corpus.index(file)
    assert [(post.author, post.created_at) for post in corpus] == [("ann", now)]
    assert (report.indexed, report.skipped) == (0, {"forgotten": 1})


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"label": "late"}, [(False, {"label": "late"}), (True, {})]),
        ({"label": "late", "TweetAt": "2024-01-15"}, [(True, {"label": "late"})]),
    ],
)
def test_another_files_post_and_fields_outlast_a_new_reading(corpus, tmp_path, fields, expected):
    (file := tmp_path / "a.csv").write_text(f"text,TweetAt\n{TEXT},2024-01-15\n")
    corpus.add([without_id(**fields)])
    corpus.index(file)
    assert sorted((bool(post.created_at), post.fields) for post in corpus) == expected
