import gzip
import json
import re
import tracemalloc
from contextlib import suppress

import pytest

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import json_records, text
from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post

POSTS = [{"id": number, "text": f"pöst {number}", "extra": [{"text": "inner"}]} for number in range(3)]
TEXTS = [post["text"] for post in POSTS]
LINES = [json.dumps(post) for post in POSTS]


@pytest.mark.parametrize("name", ["posts.json", "posts.jsonl", "posts"])
@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES),
        "\ufeff" + "\r\n\r\n".join(LINES),
        "\r".join(LINES),
        "\n\ufeff".join(LINES),
        "".join(LINES),
        "[" + ",\n".join(LINES) + ",]",
        json.dumps(POSTS),
        json.dumps(POSTS, indent=2),
        json.dumps(POSTS[:1]) + "\n" + json.dumps(POSTS[1:]),
        json.dumps({"data": POSTS}, indent=2),
        json.dumps({"data": POSTS}, indent=2).replace("\n", "\r"),
        json.dumps({"data": POSTS}, indent=2).replace("\n", "\r\n"),
        "\n".join(json.dumps(post, indent=2) for post in POSTS),
    ],
)
def test_layouts(read, content, name):
    result = read(content, name)
    assert (result.texts, result.skips) == (TEXTS, [])


@pytest.mark.parametrize("broken", ['{"text": "open', '{"text":', '{"text": [', "oops", '{"text": "a" "b"}'])
@pytest.mark.parametrize("at", [0, 1])
def test_a_broken_line_costs_only_itself(read, broken, at):
    result = read("\n".join([*LINES[:at], broken, *LINES[at:]]))
    assert result.texts == TEXTS
    assert [line for _, line in result.faults] == [at + 1]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_broken_entry_of_an_array_costs_only_itself(read, end):
    result = read(json.dumps(POSTS, indent=2).replace('"id": 1', '"id" 1').replace("\n", end), "posts.json")
    assert (result.texts, result.faults) == ([TEXTS[0], TEXTS[2]], [("broken_line", 11)])


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES),
        json.dumps(POSTS),
        json.dumps(POSTS, indent=1),
        json.dumps({"n": 3, "orderedItems": POSTS}),
    ],
)
def test_a_file_cut_short_keeps_its_whole_posts(read, content):
    result = read(content[: content.rindex("inner")])
    assert result.texts == TEXTS[:2]
    assert [skip.reason for skip in result.skips] == ["cut_short"]


def test_a_file_cut_inside_a_character(read):
    result = read('{"text": "a"}\n{"text": "é'.encode()[:-1])
    assert (result.texts, result.faults) == (["a"], [("cut_short", 2)])


@pytest.mark.parametrize(("name", "line"), [("p.jsonl.gz", '{{"text": "{}."}}\n'), ("p.txt.gz", "{}.\n")])
def test_a_gzip_cut_short_gives_no_partial_post(read, name, line):
    packed = gzip.compress("".join(map(line.format, range(5000))).encode())
    result = read(packed[: len(packed) // 2], name)
    assert len(result.texts) > 1000
    assert result.texts == [f"{number}." for number in range(len(result.texts))]
    assert result.faults == [("cut_short", len(result.texts) + 1)]


def test_a_damaged_array_on_one_line_keeps_all_before_the_damage(read):
    array = json.dumps(POSTS, ensure_ascii=False).encode()
    assert read(array[: array.rindex("ö".encode()) + 1], "p.json").texts == TEXTS[:2]
    result = read(gzip.compress(array) + b"junk", "p.json.gz")
    assert (result.texts, result.faults) == (TEXTS, [("cut_short", 1)])


def test_blank_lines_do_not_hide_the_kind_of_file(read):
    assert read("\n" * 60 + "\n".join(LINES), "posts").texts == TEXTS


def test_half_an_emoji_nan_and_odd_texts(read):
    result = read(
        [{"text": "cut \ud83d", "lang": float("nan")}, {"text": 42}, {"text": None}, {"text": " "}, 7]
    )
    assert [(post.text, post.lang) for post in result.posts] == [("cut \ufffd", None), ("42", None)]
    assert result.faults == [("no_text", 3), ("no_text", 4), ("not_an_object", 5)]


def test_text_column_may_be_a_path(read):
    assert read([{"text": "no", "doc": {"words": "yes"}}], text_column="doc.words").texts == ["yes"]


def test_a_large_array_is_streamed(write):
    path = write(json.dumps([{"text": "x" * 2000}] * 4000), "big.json")
    tracemalloc.start()
    count = sum(1 for _ in read_posts([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 4000
    assert peak < path.stat().st_size / 4


def test_a_fault_after_the_list_of_a_page_is_reported(read):
    result = read(json.dumps({"data": POSTS, "includes": {"users": []}})[:-5])
    assert (result.texts, result.faults) == (TEXTS, [("cut_short", 1)])


def test_a_broken_page_on_a_very_long_first_line_spares_the_lines_after_it(read):
    page = json.dumps({"data": [{"text": "first", "padding": "x" * 500_000}, {"text": "lost"}]})
    result = read("\n".join([page[:-6], *LINES]))
    assert (result.texts, result.faults) == (["first", *TEXTS], [("broken_line", 1)])


def channel(id, kind, count=3):
    sender = {"type": "message", "from": "Ada", "from_id": "channel7"}
    messages = [sender | {"id": at, "text": f"{kind} {id}.{at}"} for at in range(count)]
    return {"name": f"Chat {id}", "type": kind, "id": id, "messages": messages}


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(json_records, "MAX_LINE_CHARS", 20_000)
    monkeypatch.setattr(json_records, "_BATCH_CHARS", 5_000)
    monkeypatch.setattr(text, "_HEAD_CHARS", 1_000)
    monkeypatch.setattr(text, "_PIECE_CHARS", 1_000)


MANY = [{"id": str(number), "text": f"post {number}", "author_id": "7"} for number in range(2000)]
either_layout = pytest.mark.parametrize("indent", [None, 1])


@either_layout
@pytest.mark.parametrize("sort_keys", [False, True])
@pytest.mark.parametrize(
    ("document", "posts"),
    [
        ({"data": {"posts": MANY}}, 2000),
        ({"contacts": [], "results": {"é": 1.5, "data": {"items": MANY}}}, 2000),
        ({"data": MANY, "includes": {"users": [{"id": "7", "username": "ada"}]}}, 2000),
        (channel(1, "public_channel", 2000), 2000),
        ({"chats": {"list": [channel(1, "personal_chat", 2000), channel(2, "public_channel")]}}, 3),
        ({"messages": MANY, "participants": ["Ada"]}, 0),
        ({"posts": MANY, "visibility": "private"}, 0),
    ],
)
def test_size_and_key_order_change_nothing(read, request, document, posts, sort_keys, indent):
    content = json.dumps(document, indent=indent, sort_keys=sort_keys)
    whole = read(content, "p.json")
    request.getfixturevalue("small_limit")
    assert len(whole.posts) == posts
    assert read(content, "p.json") == whole


@either_layout
def test_a_list_in_a_nested_object_that_is_cut_short(read, indent):
    content = json.dumps({"data": {"posts": POSTS}}, indent=indent)
    result = read(content[: content.rindex("inner")], "p.json")
    assert (result.texts, [skip.reason for skip in result.skips]) == (TEXTS[:2], ["cut_short"])


@either_layout
@pytest.mark.parametrize(
    "broken", ['"x" "y"', '"a 12" pipe"', '"open', "oops", "", '{"a": [x, "]"], "b": 1}', '"x", stray']
)
def test_a_broken_member_costs_only_itself(read, broken, indent):
    content = json.dumps({"title": "x", "posts": POSTS, "count": 3}, indent=indent).replace('"x"', broken)
    result = read(content, "p.json")
    assert (result.texts, result.faults) == (TEXTS, [("broken_line", 2 if indent else 1)])


def test_a_member_that_is_too_long_costs_only_itself(read, small_limit):
    result = read(json.dumps({"contacts": MANY, "posts": POSTS}), "p.json")
    assert (result.texts, result.faults) == (TEXTS, [("too_long", 1)])


def test_the_members_beside_a_list_are_limited_together(read, small_limit):
    result = read(json.dumps({"posts": POSTS} | {f"key {at}": "x" * 50 for at in range(2000)}), "p.json")
    assert (result.texts, result.faults) == (TEXTS, [("too_long", 1)])


def test_wrappers_nested_without_end(read):
    result = read('{"posts": [{"text": "a"}], ' + '"data": {' * 5000 + "}" * 5001, "p.json")
    assert (result.texts, result.faults) == (["a"], [("too_deep", 1)])


def test_a_large_wrapped_list_is_streamed(write, small_limit):
    path = write(json.dumps({"data": {"posts": [{"text": "x" * 2000}] * 4000}}), "big.json")
    tracemalloc.start()
    count = sum(1 for _ in read_posts([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 4000
    assert peak < path.stat().st_size / 4


def test_an_unclosed_page_spares_the_line_after_it(read):
    result = read("\n".join([json.dumps({"data": [{"text": "first"}]}, indent=1)[:-2], *LINES]))
    assert result.texts == ["first", *TEXTS]


def texts_despite_errors(path):
    items = []
    with suppress(TkrError):
        items.extend(read_posts([path]))
    return [item.text for item in items if isinstance(item, Post)]


@either_layout
def test_messages_are_private_if_their_participants_may_be_lost(write, indent):
    content = json.dumps({"messages": MANY[:3], "participants": ["Ada"]}, indent=indent)
    for damaged in [*(content[:end] for end in range(len(content))), content.replace('"part', "part")]:
        assert texts_despite_errors(write(damaged, "p.json")) == []


@either_layout
@pytest.mark.parametrize("sort_keys", [False, True])
def test_no_lost_punctuation_moves_a_private_message_into_a_public_chat(write, indent, sort_keys):
    kinds = ["public_channel", "personal_chat", "public_channel"]
    export = {"chats": {"list": [channel(id, kind, 2) for id, kind in enumerate(kinds)]}}
    content = json.dumps(export, indent=indent, sort_keys=sort_keys)
    for found in re.finditer(r'[][{}",:]', content):
        damaged = content[: found.start()] + content[found.end() :]
        assert "personal" not in " ".join(texts_despite_errors(write(damaged, "p.json"))), damaged
