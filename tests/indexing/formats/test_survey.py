"""Columns and nested posts that are known by what they hold. All are invented."""

import csv
import io
import json

import openpyxl
import pytest

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.formats import posts_from

TEXTS = [
    "The hall serves soup until ten tonight",
    "Is there any bread left at the hall?",
    "Bring your own bowl, they have run out",
]
AUTHORS = ["ada_quill", "bobrackenby", "cythackwray"]
TIMES = ["2025-03-14 12:00:00", "2025-03-14 12:05:00", "2025-03-14 12:10:00"]
IDS = ["1900520000000000123", "1900520000000000457", "1900520000000000789"]
PARENTS = ["", IDS[0], IDS[1]]
EXPECTED = [
    (id, text, author, f"{time.replace(' ', 'T')}Z", parent or None)
    for id, text, author, time, parent in zip(IDS, TEXTS, AUTHORS, TIMES, PARENTS, strict=True)
]
ADDRESSES = [f"https://x.com/{author}/status/{id}" for author, id in zip(AUTHORS, IDS, strict=True)]
NOISE = {"mood": ["positive", "neutral", "negative"], "town": ["Osselby", "Tarrow", "Petrel"], "n": [3, 1, 2]}


def rows(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def table(columns, above=(), header=True):
    csv.writer(saved := io.StringIO()).writerows([*above, *rows(columns)[not header :]])
    return saved.getvalue()


def records(columns):
    return [dict(zip(columns, row, strict=True)) for row in rows(columns)[1:]]


def parts(posts):
    return [(*post.parts[:4], post.reply_to) for post in posts]


def named(*names):
    return dict(zip(names, (IDS, TEXTS, AUTHORS, TIMES, PARENTS), strict=True)) | NOISE


@pytest.mark.parametrize(
    "columns",
    [
        named("a", "b", "c", "d", "e"),
        named("Kennung", "Beitrag", "Verfasser", "Zeitpunkt", "Antwort auf"),
        named("Native ID", "Hit Sentence", "Influencer", "TweetAt", "Responds To")
        | {"ID": [1, 2, 3], "Fetched": ["2025-04-01 08:00"] * 3},
        named("guid", "comment_text", "commenter.name", "stamp", "parent")
        | {"post_id": [1900510000000000123] * 3, "post": ["https://example.org/p/1"] * 3},
        {"link": ADDRESSES, "Snippet": TEXTS, "Seen": TIMES, "in_reply_to_url": ["", *ADDRESSES[:2]]},
        named("x", "y", "z", "Tag", "p")
        | {"Tag": ["14.03.2025"] * 3, "Uhr": ["12:00", "12:05", "12:10"], "kind": ["post", "text", "post"]},
    ],
)
def test_each_part_is_known_by_its_values(read, columns):
    titles = [["Export of the hall"], ["Post", "https://example.org/p/1"], []]
    book = openpyxl.Workbook()
    for row in [*titles, *rows(columns)]:
        book.active.append([str(cell) for cell in row])
    book.save(saved := io.BytesIO())
    assert parts(read(table(columns, titles), "t.csv").posts) == EXPECTED
    assert parts(read(table(columns), "t.txt").posts) == EXPECTED
    assert parts(read(saved.getvalue(), "t.xlsx").posts) == EXPECTED
    assert parts(read(records(columns)).posts) == EXPECTED
    assert parts(posts_from(records(columns))) == EXPECTED


def test_a_table_needs_no_header_and_the_columns_are_told(read):
    assert parts(read(table(named(*"abcde"), header=False), "t.csv").posts) == EXPECTED
    assert read("Remarks\n" + "\n".join(TEXTS), "t.csv").texts == TEXTS
    assert (
        read(table({"a": TEXTS[::-1], "b": TEXTS}, header=False), "t.csv", text_column="column 2").texts
        == TEXTS
    )
    told = {}
    list(posts_from(records(named(*"abcde")), on_column=told.setdefault))
    assert told == {"id": "a", "text": "b", "author": "c", "time": "d", "parent": "e"}


def test_a_spreadsheets_habits_change_nothing(read):
    columns = named(*"abcde") | {"d": [45730.5, 45730.50347222, 45730.50694444], "ID": ["1.0", "2.0", "3.0"]}
    assert parts(read(table(columns | {"": "xyz"}) + "Total,,,,,,,6,,\n", "t.csv").posts) == EXPECTED


def test_other_columns_are_not_taken_for_a_part(read):
    columns = NOISE | {
        "text": TEXTS,
        "date": TIMES,
        "id": [1, 2, 3],
        "likes": ["", 1, 2],
        "conversation_id": IDS,
        "keyword": ["soup", "bread", "bowl"],
        "user_location": ["Osselby Quay", "Tarrow Mill", "Petrel Island"],
        "reply_to": ["", "ada99", "bo"],
    }
    found = [(post.id, post.author, post.reply_to) for post in read(table(columns), "t.csv").posts]
    assert found == [(id, None, None) for id in "123"]


def test_two_columns_that_fit_equally_are_named_with_the_flag(read, caplog):
    with pytest.raises(TkrError, match=r"'left' and 'right' could each be the text; .* --text-column"):
        read(table({"left": TEXTS, "right": TEXTS[::-1]}), "t.csv")
    columns = {"text": TEXTS, "a": TIMES, "b": TIMES[::-1], "Autor": AUTHORS, "Verfasser": AUTHORS[::-1]}
    assert {post.parts[2:4] for post in read(table(columns), "t.csv").posts} == {(None, None)}
    assert "'a' and 'b' could each be the time, so neither is taken; choose with --time-column" in caplog.text
    assert "'Autor' and 'Verfasser' could each be the author" in caplog.text


def test_a_folders_other_tables_are_no_posts(write, read_path, tmp_path):
    write(table({"variable": ["a", "b", "c"], "meaning": TEXTS}), "codebook.csv")
    write(table({"name": AUTHORS, "description": TEXTS, "created": TIMES, "followers": [1, 2, 3]}), "who.csv")
    write(table(named(*"abcde")), "posts.csv")
    result = read_path(tmp_path)
    assert (parts(result.posts), result.faults) == (EXPECTED, [("other_file", None)] * 2)


def test_a_later_row_shows_the_order_of_day_and_month(read):
    days = ["02-03-2020"] * 300 + ["13-03-2020"]
    posts = read(table({"text": ["soup"] * 301, "TweetAt": days}), "t.csv").posts
    assert (posts[0].created_at[:10], posts[-1].created_at[:10]) == ("2020-03-02", "2020-03-13")


def test_numbered_replies_have_their_comment_as_parent(read):
    content = f",,Name,Comment\n1,,Ada Quill,{TEXTS[0]}\n,1-1,Bo Brackenby,{TEXTS[1]}\n"
    found = [(post.id, post.author, post.reply_to, post.fields) for post in read(content, "t.csv").posts]
    assert found == [("1", "Ada Quill", None, {}), ("1-1", "Bo Brackenby", "1", {})]


FLAT = records(named("id", "text", "author", "date", "parent_id"))
UNKNOWN = records(named(*"abcde"))
TREE = None
for one in reversed(records({"id": IDS, "words": TEXTS, "who": AUTHORS, "at": TIMES})):
    TREE = one | {"replies": [TREE] if TREE else []}


@pytest.mark.parametrize(
    "document",
    [
        {"response": {"search": {"edges": [{"cursor": "a", "node": each} for each in FLAT]}}},
        {"title": "What was said about the soup", "hits": {"total": 3, "found": UNKNOWN}},
        dict(zip(IDS, FLAT, strict=True)),
        {"by_day": {"2025-03-14": UNKNOWN}, "users": [{"name": "ada", "text": "I cook", "date": TIMES[0]}]},
        {"posts": FLAT[:1], "comments": FLAT[1:]},
        {"discussion": TREE},
        [
            {"ref": id, "payload": {"words": text}, "meta": {"by": {"nick": who}, "at": at, "re": parent}}
            for id, text, who, at, parent in zip(IDS, TEXTS, AUTHORS, TIMES, PARENTS, strict=True)
        ],
    ],
)
def test_nested_posts_are_found_by_their_shape(read, document):
    assert parts(read(json.dumps(document), "p.json").posts) == EXPECTED


def test_a_list_under_any_name_may_be_of_any_size(read, monkeypatch):
    monkeypatch.setattr("tkr_search.indexing.files.json_records.MAX_LINE_CHARS", 20_000)
    monkeypatch.setattr("tkr_search.indexing.files.text._HEAD_CHARS", 1_000)
    monkeypatch.setattr("tkr_search.indexing.files.text._PIECE_CHARS", 1_000)
    assert len(read(json.dumps({"answer": {"found": FLAT * 200}}), "p.json").posts) == 600


def test_what_lies_in_an_inbox_is_private(read):
    result = read(json.dumps({"account": {"inbox": [{"entries": FLAT}]}}), "p.json")
    assert (result.posts, result.faults) == ([], [("private", 1)] * 3)
