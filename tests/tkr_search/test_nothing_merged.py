"""Different rows, columns and values stay apart, and where two rows are one post, the account says so."""

import pytest

from tkr_search import Corpus, Post


@pytest.fixture
def index(location, tmp_path):
    with Corpus(location, create=True) as corpus:

        def index(table, **options):
            (tmp_path / "t.csv").write_text(table)
            return corpus, corpus.index(tmp_path / "t.csv", **options)

        yield index


def counts(corpus, by, **selection):
    return {each.value: each.posts for each in corpus.count(by, **selection).counts}


def test_posts_with_different_fields_differ():
    assert (
        len({Post("1", "soup", fields={"n": 1}), Post("1", "soup", fields={"n": 2}), Post("1", "soup")}) == 3
    )
    assert len({Post("1", "soup", fields={"n": 1}), Post("1", "soup", fields={"n": 1})}) == 1


def test_columns_with_one_key_or_one_name_each_keep_their_values(index, caplog):
    corpus, _ = index("text,Star Count,star_count,mood,mood\nsoup,1,2,calm,glad\nbread,3,,,sad\n")
    assert (counts(corpus, "star_count"), counts(corpus, "star_count_2")) == ({2: 1}, {1: 1, 3: 1})
    assert (counts(corpus, "mood"), counts(corpus, "mood_2")) == ({"calm": 1}, {"glad": 1, "sad": 1})
    assert "'Star Count_2'" in caplog.text and "'mood_2'" in caplog.text


def test_versions_stay_apart_and_numbers_are_numbers_however_spelled(index):
    corpus, _ = index('text,v,n\na,1.1,"1,200"\nb,1.10,1e3\nc,1.10,1200\nd,2.0,007\ne,2,999\n')
    assert counts(corpus, "v") == {1.1: 1, "1.10": 2, 2: 2}
    assert [corpus.size(where=each).posts for each in ("v=1.1", "v=1.10", "v<=1.1", "v>1.1")] == [1, 2, 3, 2]
    assert counts(corpus, "n") == {1200: 2, 1000: 1, 999: 1, "007": 1}
    assert [corpus.size(where=each).posts for each in ("n>=1000", "n=1,200", "n<1e3")] == [3, 2, 1]


def test_a_table_that_shows_a_decimal_comma_is_read_by_it(index, caplog):
    corpus, _ = index("text;n\na;0,5\nb;1.200\nc;1,125\nd;1.234,5\n")
    assert counts(corpus, "n") == {0.5: 1, 1200: 1, 1.125: 1, 1234.5: 1} and not caplog.text
    index("text;m\ne;1,200\n")
    assert "'m' could be read in two ways" in caplog.text


@pytest.mark.parametrize(("day_first", "day"), [(True, "2024-02-01"), (False, "2024-01-02")])
def test_the_order_of_day_and_month_reaches_fields(index, day_first, day):
    corpus, _ = index("text,joined\nsoup,01/02/2024\nbread,01/02/2024 09:30\n", day_first=day_first)
    assert counts(corpus, "joined", where=f"joined={day}") == {day: 1, f"{day}T09:30:00Z": 1}


@pytest.mark.parametrize("id", ["1.23457E+18", '"1,23457E+18"', "1234570000000000000", "1234567890123450000"])
def test_a_rounded_id_makes_no_repeat_a_duplicate(index, id):
    table = (
        f"id,author,date,text\n{id},ada,2020-03-02,soup\n{id},ada,2020-03-03,soup\n{id},bo,2020-03-03,soup\n"
    )
    assert [index(table)[1].indexed for _ in range(2)] == [3, 0]


def test_rows_of_one_id_that_disagree_are_counted_and_named(index, caplog):
    _, report = index("id,text,mood,n\n1,soup,glad,1\n1,soup,sad,1\n2,tea,glad,2\n2,tea,Glad,2.0\n")
    assert (report.duplicates, report.conflicting, report.conflicts) == (2, 1, {"mood": 1})
    assert "1 of the duplicates differ" in caplog.text and "mood (1)" in caplog.text


def test_a_file_makes_a_stored_field_the_users_own(index):
    corpus, _ = index("id,text\n1,soup\n2,tea\n")
    corpus.set_fields([(post, {"Mood": "calm"}) for post in corpus], computed=True)
    assert not corpus.is_own_field("mood")
    index("id,text,mood\n1,soup,glad\n")
    assert corpus.is_own_field("mood")
