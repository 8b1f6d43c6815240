import json
from decimal import Decimal

import pytest

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.formats import posts_from
from tkr_search.indexing.post import Post, stand_in_id

FIRST_IN_ITS_MILLISECOND = 343_494_629_706 << 22 | 353 << 12  # fits a float exactly, as most real ids do
SECOND_IN_ITS_MILLISECOND = FIRST_IN_ITS_MILLISECOND + 1


@pytest.mark.parametrize("id", [FIRST_IN_ITS_MILLISECOND, SECOND_IN_ITS_MILLISECOND, 1234567890123456789])
def test_new_text_under_a_tweet_id_is_an_edit(read, id):
    [old] = read([{"id": id, "text": "old"}]).posts
    [new] = read(f"id,text\n{id},new\n", "new.csv").posts
    assert old.id == str(id)
    assert old.key == new.key == f"twitter:{id}"


@pytest.mark.parametrize(
    "id",
    [
        1,
        "1",
        1.29e18,
        "1.29E+18",
        "1290000000000000000",
        "1234567890123450000",
        1234567890123456768,
        1234567890123456800,
    ],
)
def test_row_numbers_and_rounded_ids_never_merge_posts_across_files(read, id):
    [one], [other] = (read([{"id": id, "text": text}]).posts for text in ("one", "other"))
    assert one.key != other.key


@pytest.mark.parametrize("rounded", [lambda id: int(float(id)), lambda id: int(Decimal(repr(float(id))))])
def test_ids_that_went_through_floats_never_merge_posts_in_a_file(read, rounded):
    ids = [FIRST_IN_ITS_MILLISECOND + (tick << 22) + counter for tick in range(400) for counter in (0, 1)]
    posts = read([{"id": rounded(id), "text": str(id)} for id in ids]).posts
    assert len({post.id for post in posts}) == 400
    assert len({post.key for post in posts}) == 800


def test_a_file_with_an_id_that_no_float_holds_is_trusted(read):
    ids = [SECOND_IN_ITS_MILLISECOND, FIRST_IN_ITS_MILLISECOND, FIRST_IN_ITS_MILLISECOND]
    posts = read([{"id": id, "text": str(number)} for number, id in enumerate(ids)]).posts
    assert [post.key for post in posts] == [f"twitter:{id}" for id in ids]


def test_tweet_id_beats_a_row_number_but_not_another_tweet_id(read):
    own, parent = str(SECOND_IN_ITS_MILLISECOND), "1234567890123456789"
    table = f"id,tweet_id,text\n1,{own}.0,a\n{own},{parent},b\n007,,c\n"
    assert [post.id for post in read(table, "t.csv").posts] == [own, own, "007"]


def test_a_question_id_is_not_a_post_id(read):
    one, other = read([{"qid": qid, "Question": qid, "Tweet": "same"} for qid in "ab"]).bare
    assert one == other == Post(stand_in_id("same", None, None), "same")


def test_exported_posts_come_back_equal(read):
    posts = [
        Post("5", " spaced\n&amp; <b>\\n ", "ann", "2013-06-21T04:05:00Z", "en-GB", "twitter:5"),
        Post("1234567890123456789", "NA"),
        Post("9", "toot\u2028", platform_id="tag:a.example,2017:9"),
    ]
    assert (
        read("".join(json.dumps(post.as_json(), ensure_ascii=False) + "\n" for post in posts)).posts == posts
    )


def test_a_column_that_numbers_platforms_is_no_identity(read):
    assert len({post.key for post in read("platform_id,text\n1,a\n1,b\n", "t.csv").posts}) == 2


def test_posts_from_texts_records_and_posts():
    items = ["hi", {"ID": 3, "Tweet": "hi", "user": {"username": "ann"}}, Post("3", "hi", platform_id="mine")]
    assert list(posts_from(items)) == [
        Post(stand_in_id("hi", None, None), "hi"),
        Post("3", "hi", "ann"),
        Post("3", "hi", platform_id="mine"),
    ]


@pytest.mark.parametrize("value", ["", 5, None, {"likes": 3}])
def test_items_without_any_post_are_refused(value):
    with pytest.raises(TkrError, match=r"No item is a post \(item 1"):
        list(posts_from([value]))
