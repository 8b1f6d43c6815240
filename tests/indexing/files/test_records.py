import json

import pytest

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import Record, as_id, as_text, pick, read_records


def records(path):
    items = read_records(path, header_names={"question", "qid"})
    return [(item.fields if isinstance(item, Record) else item.reason, item.line) for item in items]


def test_a_bad_entry_is_one_skip_in_its_place(write):
    path = write('{"qid": 1}\n{"qid"\n[1, 2]\n\n{"other": 2}\n')
    assert records(path) == [({"qid": 1}, 1), ("broken_line", 2), ("not_an_object", 3), ({"other": 2}, 5)]
    assert records(write('[\n"a",\n{"qid": 1}\n]', "q.json")) == [("not_an_object", 2), ({"qid": 1}, 3)]


@pytest.mark.parametrize("document", [{"qid": 1}, {"version": 2, "data": [{"qid": 1}]}])
def test_a_single_or_wrapping_object(write, document):
    assert records(write(json.dumps(document, indent=2), "q.json")) == [({"qid": 1}, 1)]


def test_cells_stay_strings_under_a_title(write):
    path = write("Survey\nQID;Question;Answer\n007;NA;1.0\n", "q.csv")
    assert records(path) == [({"QID": "007", "Question": "NA", "Answer": "1.0"}, 3)]


def test_a_table_without_the_header_is_an_error(write):
    with pytest.raises(TkrError, match="no column has a name such as qid, question"):
        records(write("a,b\n1,2\n", "q.csv"))


def test_pick():
    fields = {"qid": " ", "Tweet ID": 0, "answer": []}
    assert pick(fields, "qid", "tweet_id") == 0
    assert pick(fields, "answer", "missing") is None


def test_as_id_and_as_text():
    values = [" 007 ", 1234567890123456789, 7.0, 1.29e18, "", None, float("nan"), True, {}]
    assert list(map(as_id, values)) == ["007", "1234567890123456789", "7", "1.29e+18", *[None] * 5]
    assert as_text(" a\ud83d 😀") == " a\ufffd 😀"
