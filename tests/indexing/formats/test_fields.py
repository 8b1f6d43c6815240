"""Numbers and dates in fields are read right, or stay text."""

import pytest


def fields(read, separator, **columns):
    rows = [["text", *columns], *(["soup", *row] for row in zip(*columns.values(), strict=True))]
    posts = read("".join(separator.join(row) + "\n" for row in rows), "t.csv").posts
    return {name: [post.fields[name] for post in posts] for name in columns}


@pytest.mark.parametrize("separator", ["\t", "|"])
@pytest.mark.parametrize("cell", ["1,2", "0,15", "192.168.100.200"])
def test_one_column_does_not_say_how_to_read_another(read, separator, cell):
    assert fields(read, separator, labels=[cell, "3"], score=["2.718", "51.507"]) == {
        "labels": [cell, 3],
        "score": [2.718, 51.507],
    }


def test_nor_does_it_between_semicolons(read):
    assert fields(read, ";", share=["0,5", "1.200"], score=["2.5", "2.718"], ip=["192.168.100.200"] * 2) == {
        "share": [0.5, 1200],
        "score": [2.5, 2.718],
        "ip": ["192.168.100.200"] * 2,
    }


@pytest.mark.parametrize(
    ("separator", "cells", "values", "warning"),
    [
        ("\t", ["1,200", "2.718", "1,234.5"], [1200, 2.718, 1234.5], ""),
        ("\t", ["1.234,5", "1,5", "2.718", "1.234.567"], [1234.5, 1.5, 2718, 1234567], ""),
        ("\t", ["1,2", "101,205", "2.718", "2.5"], ["1,2", "101,205", "2.718", 2.5], "two ways"),
        ("\t", ["2.718", "1.234,5", "2.718"], [2.718, 1234.5, "2.718"], "two ways"),
        (";", ["2.718", "1,200"], ["2.718", "1,200"], "two ways"),
        (";", ["1,2,3", "1,2"], ["1,2,3", "1,2"], "two ways"),
        (";", ["2.5", "1,2"], [2.5, "1,2"], "two ways"),
        (";", ["1\xa0250", "1\u202f250,5", "555 123", "1.2E+01"], [1250, 1250.5, "555 123", 12], ""),
        (";", ["1,2", "2.718"], [1.2, 2718], "is read as 1.5"),
    ],
)
def test_a_column_shows_its_decimal_mark_or_its_doubtful_cells_stay_text(
    read, caplog, separator, cells, values, warning
):
    assert fields(read, separator, n=cells) == {"n": values}
    assert warning in caplog.text and len(caplog.messages) == bool(warning)


@pytest.mark.parametrize(
    ("rest", "time"),
    [
        (" 5pm", "17:00"),
        (", 5:30 p.m.", "17:30"),
        (" at 09:30", "09:30"),
        (" 09:30 CET", "08:30"),
        (" 09:30+01:00", "08:30"),
        (" 09:30 -0500", "14:30"),
        (" 09:30:00-05:00", "14:30"),
        *(
            (rest, None)
            for rest in (" - 05/02/2024", " 10:00-11:00", " 10:00 - 11:00", " at 5", " A", " (2)")
        ),
    ],
)
def test_a_field_is_a_date_only_if_all_of_it_is(read, rest, time):
    [post] = read([{"text": "soup", "when_due": f"01/02/2024{rest}"}], day_first=True).posts
    assert post.fields == {"when_due": f"2024-02-01T{time}:00Z" if time else f"01/02/2024{rest}"}
