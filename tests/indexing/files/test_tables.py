import io
from datetime import datetime

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Post


@pytest.mark.parametrize(
    "table",
    [
        'id,text\n01,NA\n02,"a, ""b"";\nc"\n',
        '\ufeffID;Tweet Text\r\n01;NA\r\n\r\n;\r\n02;"a, ""b"";\nc"',
        'Posts, March\nText\n\nid\ttext\n01\tNA\n02\t"a, ""b"";\nc"\n',
        'sep=|\nid|text|\n01|NA|\nid|text|\n02|"a, ""b"";\nc"|\n',
        'id, text\n01, NA\n02, "a, ""b"";\nc"\n',
    ],
)
def test_layouts(read, table):
    result = read(table, "t.csv")
    assert result == ([Post("01", "NA"), Post("02", 'a, "b";\nc')], [])


def test_a_single_column_keeps_its_commas(read):
    assert read("text\nwell, yes; no\n", "t.csv").texts == ["well, yes; no"]


def test_ragged_rows_are_counted(read):
    result = read('id,text,lang\n1,"a\nb",en\n2,well, yes,en\n3,en\n4,d,en\n', "t.csv")
    assert (result.texts, result.faults) == (["a\nb", "d"], [("ragged_row", 4), ("ragged_row", 5)])


@pytest.mark.parametrize(("last", "text"), [("c", "c"), ('"c"', "c"), ('a 12"', 'a 12"')])
def test_an_unclosed_quote_swallows_no_rows(read, last, text):
    result = read(f'id,text\n1,"open\n2,b\n3,{last}\n', "t.csv")
    assert (result.texts, result.faults) == (["b", text], [("broken_line", 2)])


def test_quotes_in_an_unquoted_tsv_are_text(read):
    texts = ['"Go" she said', '"open', 'a 12"']
    assert read("id\ttext\n" + "".join(f"x\t{text}\n" for text in texts), "t.tsv").texts == texts


@pytest.mark.parametrize("table", ["text,text\na,b\n", "Text,text\na,b\n", "id,text,id\n1,a,2\n"])
def test_two_columns_of_one_name_must_agree(read, table):
    with pytest.raises(TkrError, match="line 2: two columns are named"):
        read(table, "t.csv")


def test_rival_text_columns(read, caplog):
    with pytest.raises(TkrError, match="line 2: 'content' and 'body' could each be the text"):
        read("content,body\na,b\n", "t.csv")
    assert read("content,body\na,b\n", "t.csv", text_column="Body").texts == ["b"]
    assert read("text,full_text\ncut,whole\nonly,\n", "t.csv").texts == ["whole", "only"]
    assert read("text,tweet\na,b\n", "t.csv").texts == ["a"]
    assert "'tweet' is not read" in caplog.text


@pytest.mark.parametrize("name", ["t.csv", "t.txt", "t"])
def test_unknown_columns_are_named(read, name):
    with pytest.raises(TkrError, match=r"nr,words.*--text-column"):
        read("nr,words\n1,a\n", name)
    assert read("nr,words\n1,a\n", name, text_column="words").texts == ["a"]


def test_plain_text_is_a_post_a_line(read):
    lines = ["[news] well, yes", "call, text, or write", "text", '"quoted"']
    assert read("\n\n".join(lines), "t.txt").texts == lines


def test_ambiguous_dates_need_an_option_or_an_earlier_row(read):
    with pytest.raises(TkrError, match=r"t.csv, line 2: '01/02/2024'.*--day-first or --month-first"):
        read("text,date\na,01/02/2024\n", "t.csv")
    assert (
        read("text,date\na,01/02/2024\n", "t.csv", day_first=False).posts[0].created_at[:10] == "2024-01-02"
    )
    assert read("text,date\na,13/01/2024\nb,01/02/2024\n", "t.csv").posts[1].created_at[:10] == "2024-02-01"


def test_an_unreadable_date_keeps_the_post_and_warns_once(read, caplog):
    result = read("text,date,time,lang\na,soon,,NA\nb,later,,\nc,2024-01-02,09:30,\n", "t.csv")
    assert [post.created_at for post in result.posts] == [None, None, "2024-01-02T09:30:00Z"]
    assert result.posts[0].lang is None
    assert ["line 2: cannot read 'soon'" in message for message in caplog.messages] == [True]


def test_workbook(read):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet("March")
    for row in [["Posts"], [], ["ID", "Text", "Date"], [7, "NA", datetime(2024, 1, 2, 9, 30)], [1.29e18, 5]]:
        sheet.append(row)
    book.save(saved := io.BytesIO())
    assert read(saved.getvalue(), "t.xlsx") == (
        [Post("7", "NA", created_at="2024-01-02T09:30:00Z"), Post("1.29e+18", "5")],
        [],
    )
    with pytest.raises(TkrError, match="damaged or cut short"):
        read(saved.getvalue()[:-100], "t.xlsx")


def test_parquet(read):
    columns = {"id": [1234567890123456789, None], "text": ["a", None], "date": [datetime(2024, 1, 2), None]}
    pyarrow.parquet.write_table(pyarrow.table(columns), saved := io.BytesIO())
    result = read(saved.getvalue(), "t.parquet")
    assert [(post.id, post.created_at) for post in result.posts] == [
        ("1234567890123456789", "2024-01-02T00:00:00Z")
    ]
    assert result.faults == [("no_text", 2)]
    with pytest.raises(TkrError, match="damaged Parquet"):
        read(saved.getvalue()[:-20], "t.parquet")
