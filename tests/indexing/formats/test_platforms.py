"""The layouts of X's pages and newer API, TikTok, Instagram, Bluesky's streams, Telegram and Reddit."""

import json

import pytest

from tkr_search.indexing.files.archives import zstd
from tkr_search.indexing.post import reconciled

NOON, EPOCH = "2025-03-04T12:00:00Z", 1741089600
DID, NOTE = "did:plc:invented", {"$type": "app.bsky.feed.post", "text": "soup", "createdAt": NOON}
EVENT = {"did": DID, "collection": "app.bsky.feed.post", "rkey": "3k"}


def graphql(id, name, text, **legacy):
    user = {"core": {"screen_name": name}, "legacy": {}}
    legacy |= {"full_text": text, "created_at": "Tue Mar 04 12:00:00 +0000 2025", "favorite_count": 3}
    return {"rest_id": id, "core": {"user_results": {"result": user}}, "legacy": legacy}


def view(rkey, text="soup", **record):
    author = {"did": DID, "handle": "ada"}
    uri = f"at://{DID}/app.bsky.feed.post/{rkey}"
    return {
        "uri": uri,
        "author": author,
        "record": NOTE | {"text": text} | record,
        "indexedAt": NOON,
        "likeCount": 3,
    }


def message(**more):
    return {
        "id": 1,
        "type": "message",
        "date": "2025-03-04T13:00:00",
        "date_unixtime": str(EPOCH),
        "from": "ada",
    } | more


@pytest.mark.parametrize(
    "record",
    [
        {"item_id": "5", "id": 1, "data": graphql("5", "ada", "soup")},
        {
            "id": 1,
            "data": {
                "id": "5",
                "desc": "soup",
                "createTime": EPOCH,
                "author": "ada",
                "stats": {"diggCount": 3},
            },
        },
        {
            "data": {
                "pk": "5",
                "caption": {"text": "soup"},
                "taken_at": EPOCH,
                "user": {"username": "ada"},
                "like_count": 3,
            }
        },
        {
            "id": "5",
            "author": "ada",
            "created_utc": EPOCH,
            "title": "soup",
            "selftext": "[removed]",
            "score": 3,
        },
        {
            "id": 9,
            "type": "public_channel",
            "messages": [message(text=["so", {"text": "up"}], reactions=[{"count": 3}])],
        },
        {"thread": {"post": view("a", createdAt="2099-01-01T00:00:00Z"), "replies": []}},
        {
            "data": [
                {
                    "id": "5",
                    "text": "so…",
                    "note_post": {"text": "soup"},
                    "author_id": "7",
                    "created_at": NOON,
                    "public_metrics": {"like_count": 3},
                }
            ],
            "includes": {"users": [{"id": "7", "username": "ada"}]},
        },
    ],
)
def test_each_layout_gives_text_author_time_and_likes(read, record):
    [post] = read([record]).posts
    assert (*post.parts[1:4], post.fields["likes"]) == ("soup", "ada", NOON, 3)


def test_a_retweet_and_an_article_are_whole(read):
    original = {"result": {"tweet": graphql("4", "bo", "Soup at the hall")}}
    [retweet] = read([graphql("5", "ada", "RT @bo: Soup a…", retweeted_status_result=original)]).posts
    assert (retweet.text, retweet.repost_of, retweet.fields["is_repost"]) == (
        "RT @bo: Soup at the hall",
        "twitter:4",
        True,
    )
    article = {"id": "5", "text": "https://t.co/a", "article": {"title": "Soup", "plain_text": "It is hot."}}
    assert read([article]).texts == ["Soup\n\nIt is hot.\n\nhttps://t.co/a"]


def test_a_thread_gives_every_post_and_streams_give_one_id(read):
    replies = [{"post": view("c", "third"), "replies": [{"post": view("d", "fourth")}]}, {"blocked": True}]
    thread = {
        "thread": {"post": view("b", "second"), "parent": {"post": view("a", "first")}, "replies": replies}
    }
    assert read([thread]).texts == ["first", "second", "third", "fourth"]
    events = [{"payload": EVENT | {"record": NOTE}}, {"type": "record", "record": EVENT | {"record": NOTE}}]
    assert {post.key for post in read([*events, view("3k")]).posts} == {view("3k")["uri"]}


@pytest.mark.parametrize(
    "record",
    [
        {"id": "5", "text": "soup", "event_type": "MessageCreate", "dm_conversation_id": "7-8"},
        {"id_str": "5", "text": "soup", "user": {"protected": True}},
        {
            "data": [{"id": "5", "text": "soup", "author_id": "7"}],
            "includes": {"users": [{"id": "7", "protected": True}]},
        },
        {"text": "soup", "Visibility": "Direct"},
        {"id": 9, "type": "personal_chat", "messages": [message(text="soup")]},
    ],
)
def test_what_is_not_public_is_kept_only_on_request(read, record):
    assert read([record, {"text": "bread"}]).faults == [("private", 1)]
    assert read([record], include_private=True).texts == ["soup"]


def test_an_edited_tweet_is_one_post_whichever_version_comes_first(read):
    versions = [{"id": "9", "text": "Monday"}, {"id": "10", "text": "Tuesday"}]
    first, last = read([each | {"edit_history_tweet_ids": ["9", "10"]} for each in versions]).posts
    assert first.key == last.key and reconciled(first, last) == reconciled(last, first) == last


def test_zstd_with_a_long_window_and_cut_short(read):
    lines = "".join(json.dumps({"text": f"soup {at**7}"}) + "\n" for at in range(40_000)).encode()
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    packed = packer.compress(lines) + packer.flush()
    assert len(read(packed, "posts.jsonl.zst").posts) == 40_000
    cut = read(packed[:-2000], "posts.jsonl.zst")
    assert cut.posts and [reason for reason, _ in cut.faults] == ["cut_short"]
