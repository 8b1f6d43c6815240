"""Which column serves for what, what is kept beside, and what exporters did to the text."""

import pytest

from tkr_search import Post
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.limits import MAX_FIELD_CHARS, MAX_FIELDS

NOON, TWEET_ID = "2025-03-04T12:00:00Z", "1897000000000000123"


def table(**cells):
    return f"{','.join(cells)}\n{','.join(map(str, cells.values()))}\n"


@pytest.mark.parametrize(
    ("cells", "time"),
    [
        ({"Post Creation Date": "2025-03-04 12:00", "account_created": "2012-01-01 09:00"}, NOON),
        ({"created": "2012-01-01 09:00", "tweetCreatedAt": "2025-03-04 12:00"}, NOON),
        ({"user_created_at": "2012-01-01 09:00", "retrieved_at": "2026-01-01 09:00"}, None),
        ({"date": "2025-03-04 13:00", "time_utc": 1741089600}, NOON),
        ({"Tweet Date": "2025-03-04", "Tweet Time": "12:00"}, NOON),
        ({"post_date": "2025-03-04", "timestamp": 1741089600}, NOON),
        ({"date": "2025-03-04", "time": "17:30", "timezone": "+0530"}, NOON),
        ({"date": "2025-03-04 20:00:00 CST", "tz": "UTC+8"}, NOON),
        ({"date": "2025-03-04 13:00", "Time Zone": "Europe/Paris"}, NOON),
        ({"date": "2025-03-04T12:00:00Z", "timezone": "-0800"}, NOON),
        ({"timestamp": 1741089600, "timezone": "-0800"}, NOON),
        ({"date": "2025-03-04 12:00", "user_timezone": "Europe/Paris"}, NOON),
        ({"obs_datetime": "2025-03-04 12:00:00"}, NOON),
        ({"flight_date": "2025-03-04", "deadline": "2025-03-04 12:00:00"}, None),
        ({"departure_time": "2025-03-04 12:00:00", "arrival_time": "2025-03-04 15:00:00"}, None),
        ({"post_time": 45000}, None),
        *(
            ({name: "2012-01-01 09:00"}, None)
            for name in ("signup_date", "channel_created_at", "scrape_time")
        ),
        ({"post_date_est": "2025-03-04 07:00"}, NOON),
        ({"date": "2025-03-04 12:00", "Zone": 3}, NOON),
        ({"date": "2025-03-04 13:00", "Zone": "CET"}, NOON),
    ],
)
def test_the_time_is_known_by_its_columns_words_and_values(read, cells, time):
    assert read(table(text="soup", **cells), "t.csv").posts[0].created_at == time


@pytest.mark.parametrize(
    ("cells", "author"),
    [
        ({"Posted By": "ada"}, "ada"),
        ({"user_id": 7, "Account Handle": "ada", "author_name": "Ada Quill"}, "ada"),
        ({"in_reply_to_username": "bo", "user_location": "Osselby", "user_created": "2012"}, None),
    ],
)
def test_the_author_is_known_by_its_columns_words(read, cells, author):
    assert read(table(text="soup", **cells), "t.csv").posts[0].author == author


def test_columns_can_be_named(read):
    chosen = {"id_column": "Key", "author_column": "who", "time_column": "filed"}
    content = table(id=1, key="k9", user="x", who="ada", date="2020-01-01", filed=NOON, text="soup")
    [post] = read(content, "t.csv", **chosen).posts
    assert (post.parts[:4], post.fields) == (
        ("k9", "soup", "ada", NOON),
        {"id": 1, "user": "x", "date": "2020-01-01"},
    )
    nested = {"text": "soup", "key": "k9", "filed": NOON, "by": {"nick": "ada"}}
    assert read([nested], **chosen | {"author_column": "by.nick"}).bare == [Post(*post.parts)]
    for content_, name in ((content, "t.csv"), ([{"text": "soup", "filed": NOON}], "t.jsonl")):
        with pytest.raises(TkrError, match=r"no column 'filled' for --time-column; there is filed"):
            read(content_, name, time_column="filled")


@pytest.mark.parametrize("options", [{}, {"text_column": "item.body"}])
def test_a_nested_text_brings_what_lies_beside_it(read, options):
    record = {
        "id": 1,
        "topic": "flood",
        "date": NOON,
        "item": {"post_id": "k9", "body": "soup", "user": "ada"},
    }
    [post] = read([record], **options).posts
    assert (post.parts[:4], post.fields) == (("k9", "soup", "ada", NOON), {"topic": "flood"})


def test_other_simple_values_are_fields_with_their_types(read):
    cells = {
        "text": "soup",
        "likes": 3,
        "share": 0.5,
        "zip": "02134",
        "seen": "TRUE",
        "empty": "",
        "reply": TWEET_ID,
    }
    fields = {"likes": 3, "share": 0.5, "zip": "02134", "seen": True, "reply": TWEET_ID}
    assert read(table(**cells), "t.csv").posts[0].fields == fields
    record = {
        "text": "soup",
        **fields,
        "reply": int(TWEET_ID),
        "tags": ["a"],
        "none": None,
        "nan": float("nan"),
    }
    assert read([record]).posts[0].fields == fields
    assert read([record], fields=["Likes"]).posts[0].fields == {"likes": 3}
    assert read([record], fields=[]).posts[0].fields == {}


def test_fields_past_a_limit_are_left_out_with_a_warning(read, caplog):
    record = {"text": "soup", "long": "x" * (MAX_FIELD_CHARS + 1)} | {
        f"f{at}": at for at in range(MAX_FIELDS + 1)
    }
    assert list(read([record] * 2).posts[1].fields) == [f"f{at}" for at in range(MAX_FIELDS)]
    assert ["'long'" in caplog.messages[0], "--fields" in caplog.messages[1], len(caplog.messages)] == [
        True,
        True,
        2,
    ]


@pytest.mark.parametrize(
    ("saved", "typed"),
    [
        ('"It\\u2019s \\ud83c\\udf0a\\nout"', "It’s 🌊\nout"),
        ("soup\\u002c bread", "soup, bread"),
        ("b'caf\\xc3\\xa9 open'", "café open"),
        ("caf<U+00E9> <U+0001F30A> <ed><U+00A0><U+00BC><ed><U+00BC><U+008A>", "café 🌊 🌊"),
        ('<p>See <a href="https://example.org">#<span>soup</span></a> &amp; bread</p>', "See #soup & bread"),
        ("soup<br>bread", "soup\nbread"),
        ("soup<br>if x<y, bread", "soup\nif x<y, bread"),
        ("<p>soup<p>bread<!-- a > b --></p>", "soup\n\nbread"),
        (
            "<div><ul><li>soup</li><li><b>bread</b> <i>rolls</i></li></ul>tea</div>",
            "soup\nbread rolls\n\ntea",
        ),
        pytest.param("<div>" * 5000 + "soup</div>", "soup", id="deep"),
        pytest.param(f"<p>soup &#{'1' * 5000};</p>", "soup \ufffd", id="overlong number"),
        *[
            (text, text)
            for text in ('"Quoted"', "use <b> for bold", "a <3 b > c", "C:\\users\\new", "<p>x</p><script>")
        ],
    ],
)
def test_an_exporters_escapes_are_undone(read, saved, typed):
    assert read([{"text": saved}]).texts == [typed]


def test_a_retweet_gets_its_full_text_and_no_field_keeps_anothers_words(read):
    cells = {"status_id": f"x{TWEET_ID}", "text": "RT @bo: Soup at th…", "favorite_count": 4}
    others = {
        "retweet_status_id": "x1897000000000000457",
        "retweet_text": "Soup at the hall",
        "quoted_text": "secret",
    }
    [post] = read(table(**cells, **others), "t.csv").posts
    assert (post.id, post.text, post.repost_of) == (
        TWEET_ID,
        "RT @bo: Soup at the hall",
        "twitter:1897000000000000457",
    )
    assert (post.fields["likes"], post.fields["is_repost"]) == (4, True)
    assert not {"retweet_text", "quoted_text"} & post.fields.keys()


@pytest.mark.parametrize(
    ("cells", "warning"),
    [
        ({"date": "2025-03-04 12:00", "utc_offset": -240}, "could be minutes"),
        ({"likes": "1.200"}, "decimal point"),
        ({"id": "1.897E+18"}, "was rounded"),
    ],
)
def test_a_number_that_may_be_misread_gets_a_warning(read, caplog, cells, warning):
    assert read(table(text="soup", **cells), "t.csv").texts == ["soup"] and warning in caplog.text


@pytest.mark.parametrize(
    ("number", "aliases"),
    [("812", ("812",)), ("NA", ()), ("0", ()), ("1.2E+18", ()), (1234570000000000000, ())],
)
def test_only_an_exact_number_is_another_name_of_the_author(read, number, aliases):
    content = table(id=TWEET_ID, text="soup", username="ada", user_id=number, owner_id=5)
    assert read(content, "t.csv").posts[0].aliases == aliases


@pytest.mark.parametrize(
    "extra",
    [
        {"article": {"title": "News"}},
        {"type": "message", "from_id": 7, "date": NOON},
        *({"retweet_id": none} for none in (0, -1, False, "0")),
        {"in_reply_to_text": "secret"},
    ],
)
def test_a_plain_record_is_not_taken_for_a_platforms(read, extra):
    [post] = read([{"id": 1, "text": "soup", **extra}]).posts
    assert (post.text, post.platform_id) == ("soup", None) and "secret" not in post.fields.values()


def test_a_protected_author_within_a_plain_record_is_private(read):
    records = [{"text": "soup", "author": {"name": "ada", "protected": each}} for each in (True, False)]
    assert read(records).faults == [("private", 1)]


def test_a_wrapped_post_keeps_what_lies_around_it(read):
    [post] = read([{"user": "ada", "date": NOON, "label": "food", "post": {"id": 1, "text": "soup"}}]).posts
    assert (post.parts[:4], post.fields) == (("1", "soup", "ada", NOON), {"label": "food"})


@pytest.mark.parametrize("zone", ["IST", "CST", "BST"])  # in January, BST is not Britain's
def test_a_zone_with_several_meanings_is_named_and_not_guessed(read, caplog, zone):
    for cells in ({"date": f"2025-01-04 12:00 {zone}"}, {"date": "2025-01-04 12:00", "timezone": zone}):
        assert read(table(text="soup", **cells), "t.csv").posts[0].created_at is None
    assert caplog.text.count(f"the time zone {zone} could be") == 2
    assert read(table(text="soup", date=NOON, timezone=zone), "t.csv").posts[0].created_at == NOON
