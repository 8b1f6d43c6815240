import gzip
import json
import tracemalloc

import pytest

from tkr_search.indexing.formats import read_posts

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


def test_a_broken_entry_of_an_array_costs_only_itself(read):
    result = read(json.dumps(POSTS, indent=2).replace('"id": 1', '"id" 1'), "posts.json")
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
