import io
import json
import zipfile

from tkr_search.indexing.post import Post

NOON = "2020-03-02T12:00:00Z"


def v1(id, text, **more):
    time = "Mon Mar 02 12:00:00 +0000 2020"
    return {
        "id": float(id),
        "id_str": id,
        "text": text,
        "user": {"screen_name": "ann"},
        "created_at": time,
    } | more


def test_v1_full_text_of_an_extended_retweet(read):
    original = v1("10", "Long…", extended_tweet={"full_text": "Long story #end"}, user={"screen_name": "bo"})
    retweet = v1("1234567890123456789", "RT @bo: Long…", retweeted_status=original, lang="en")
    assert read([retweet]).bare == [
        Post(
            "1234567890123456789", "RT @bo: Long story #end", "ann", NOON, "en", "twitter:1234567890123456789"
        )
    ]


def test_notices_likes_and_errors_are_counted(read):
    notices = [
        {"delete": {"status": {"id_str": "1"}}},
        {"limit": {"track": 5}},
        {"event": "favorite", "target_object": v1("2", "liked")},
        {"like": {"tweetId": "3", "fullText": "liked"}},
        {"errors": [{"message": "Not found"}], "__twarc": {"version": "2"}},
        {"code": 88, "message": "Rate limit exceeded"},
    ]
    result = read([*notices, v1("4", "kept")])
    assert result.texts == ["kept"]
    assert result.faults == [("deletion", 1), *(("not_a_post", line) for line in range(2, 7))]


def test_v1_search_response(read):
    assert read([{"statuses": [v1("1", "a"), v1("2", "b")], "search_metadata": {}}]).texts == ["a", "b"]


def test_v2_page_takes_authors_and_originals_from_includes(read):
    page = {
        "data": [
            {
                "id": "1",
                "author_id": "7",
                "text": "RT @bo: Cut…",
                "referenced_tweets": [{"type": "retweeted", "id": "9"}],
            },
            {"id": "2", "author_id": "8", "text": "Note…", "note_tweet": {"text": "Note in #full"}},
            {"id": "3", "text": "RT @cy: Gone…", "referenced_tweets": [{"type": "retweeted", "id": "0"}]},
        ],
        "includes": {
            "users": [{"id": "7", "username": "ann"}],
            "tweets": [{"id": "9", "text": "Cut no…", "note_tweet": {"text": "Cut no #more"}}],
        },
    }
    assert [(post.text, post.author, post.platform_id) for post in read([page]).posts] == [
        ("RT @bo: Cut no #more", "ann", "twitter:1"),
        ("Note in #full", "8", "twitter:2"),
        ("RT @cy: Gone…", None, "twitter:3"),
    ]


def test_twarc_csv_line_ends_and_retweets(read):
    table = "id,referenced_tweets.retweeted.id,retweeted_username,text\n1,9,bo,one\\n#two\n2,,,own\n"
    assert read(table, "t.csv").texts == ["RT @bo: one\n#two", "own"]


def test_snscrape_id_comes_from_the_address(read):
    tweet = {
        "url": "https://twitter.com/ann/status/1234567890123456789",
        "id": 1.2345678901234568e18,
        "rawContent": "RT @bo: Cut…",
        "user": {"username": "ann"},
        "retweetedTweet": {"rawContent": "Cut no #more"},
    }
    [post] = read([tweet]).posts
    assert (post.id, post.text, post.author) == ("1234567890123456789", "RT @bo: Cut no #more", "ann")


def test_archive_zip_gives_own_tweets_with_author_and_long_texts(read):
    whole = "Tea & cake were served to everyone who came #fete"
    short = {"id_str": "5", "entities": {}, "created_at": "Mon Mar 02 12:00:00 +0000 2020"}
    short["full_text"] = "@bo Tea &amp; cake were served to every… https://t.co/x"
    files = {
        "tweets": [{"tweet": short}],
        "account": [{"account": {"username": "ann"}}],
        "note-tweet": [{"noteTweet": {"createdAt": NOON, "core": {"text": whole}}}],
        "like": [{"like": {"fullText": "liked"}}],
        "deleted-tweets": [{"tweet": short | {"id_str": "6"}}],
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, entries in files.items():
            archive.writestr(f"data/{name}.js", f"window.YTD.x.part0 = {json.dumps(entries, indent=2)}")
    result = read(packed.getvalue(), "archive.zip")
    assert result.bare == [Post("5", f"@bo {whole}", "ann", NOON, None, "twitter:5")]
    assert result.faults == [("other_file", None)] * 4
