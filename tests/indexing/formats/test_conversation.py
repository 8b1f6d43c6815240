"""The parent, the quote and the links of each format. All posts are invented."""

import json

import pytest

from tkr_search import Corpus, Post
from tkr_search.indexing.formats import with_conversation
from tkr_search.indexing.pipeline import index_posts
from tkr_search.indexing.post import Quote, stand_in_id

OWN, PARENT, QUOTED = "1897000000000000789", "1897000000000000457", "1897000000000000123"
LINK, NOON, EPOCH = "https://example.org/menu?day=2", "2025-03-04T12:00:00Z", 1741089600
QUOTES_ADDRESS = f"https://x.com/bo/status/{QUOTED}"
URLS = {"urls": [{"url": "https://t.co/a", "expanded_url": each} for each in (LINK, QUOTES_ADDRESS)]}
AT = "at://did:plc:bo/app.bsky.feed.post/"


def graphql(id, name, text, **legacy):
    user = {"result": {"legacy": {"screen_name": name}}}
    return {"rest_id": id, "core": {"user_results": user}, "legacy": {"full_text": text} | legacy}


@pytest.mark.parametrize(
    "record",
    [
        graphql(OWN, "ada", "soup", in_reply_to_status_id_str=PARENT, entities=URLS)
        | {"quoted_status_result": {"result": graphql(QUOTED, "bo", "bread")}},
        {
            "id": OWN,
            "text": "soup",
            "entities": URLS,
            "referenced_tweets": [
                {"type": "replied_to", "id": PARENT},
                {"type": "quoted", "id": QUOTED, "text": "bread", "author": {"username": "bo"}},
            ],
        },
        {
            "rawContent": "soup",
            "user": {},
            "inReplyToTweetId": int(PARENT),
            "links": [{"url": LINK, "tcourl": "https://t.co/a"}],
            "quotedTweet": {"url": QUOTES_ADDRESS, "rawContent": "bread", "user": {"username": "bo"}},
        },
        {
            "text": "soup",
            "inReplyToId": PARENT,
            "entities": URLS,
            "quote": {"id": QUOTED, "text": "bread", "author": {"userName": "bo"}},
        },
        {
            "text": "soup",
            "reply_to_status_id": f"x{PARENT}",
            "reply_to_user_id": "x5",
            "urls_expanded_url": f"{LINK} {QUOTES_ADDRESS}",
            "quoted_status_id": f"x{QUOTED}",
            "quoted_text": "bread",
            "quoted_name": "Bo Brackenby",
            "quoted_screen_name": "bo",
        },
        {
            "content": f'<p>soup<span class="quote-inline"><br>RE: <a href="https://b.example/9">9</a></span>'
            f'<a href="https://a.example/tags/x" class="mention hashtag"></a><a href="{LINK}"></a></p>',
            "account": {"acct": "ada"},
            "in_reply_to_id": PARENT,
            "quote": {"id": QUOTED, "content": "<p>bread</p>", "account": {"acct": "bo"}},
        },
    ],
)
def test_each_layout_gives_its_conversation_and_survives_export(read, record):
    [post] = read([record]).posts
    assert (post.text, post.reply_to, post.links) == ("soup", PARENT, (LINK,))
    assert post.quote == (QUOTED, "bo", "bread") and "bread" not in post.fields.values()
    assert read([post.as_json()]).posts == [post]


def test_bluesky_threads_and_youtube(read):
    embed = {"record": {"record": {"uri": f"{AT}1"}}, "media": {"external": {"uri": LINK}}}
    shown = {"uri": f"{AT}1", "author": {"handle": "bo.example"}, "value": {"text": "bread"}}
    record = {"text": "soup", "embed": embed, "reply": {"parent": {"uri": f"{AT}2"}}}
    bluesky = {"uri": f"{AT}3", "record": record, "embed": {"record": {"record": shown}}}
    quoted = {"pk": "4", "caption": {"text": "bread"}, "user": {"username": "bo"}}
    info = {
        "share_info": {"quoted_post": quoted},
        "link_preview_attachment": {
            "url": "https://l.threads.com/?u=https%3A%2F%2Fexample.org%2Fmenu%3Fday%3D2"
        },
    }
    threads = quoted | {"pk": "5", "caption": {"text": "soup"}, "taken_at": EPOCH, "text_post_app_info": info}
    comments = [{"id": "c", "parent": "root", "text": "bread"}]
    video = {
        "id": "v",
        "extractor": "youtube",
        "title": "Soup",
        "description": f"({LINK}).",
        "comments": comments,
    }
    posts = read([bluesky, threads, video]).posts
    assert [(post.key, post.reply_to, post.quote, post.links) for post in posts] == [
        (f"{AT}3", f"{AT}2", (f"{AT}1", "bo.example", "bread"), (LINK,)),
        ("threads:5", None, ("4", "bo", "bread"), (LINK,)),
        ("youtube:v", None, None, (LINK,)),
        ("youtube:c", "v", None, ()),
    ]


@pytest.mark.parametrize(
    "cells",
    [
        {
            "retweeted_status.id_str": PARENT,
            "retweeted_status.full_text": "Soup now",
            "retweeted_status.quoted_status.id_str": QUOTED,
            "retweeted_status.quoted_status.full_text": "The longer words of another",
        },
        {
            "sourcetweet_type": "quoted",
            "sourcetweet_id": QUOTED,
            "sourcetweet_text": "The longer words of another",
        },
    ],
)
def test_a_retweet_of_a_quote_has_the_quoting_posts_words(read, cells):
    [post] = read([{"id": OWN, "text": "RT @ada: Soup now", **cells}]).posts
    assert (post.text, post.quote) == (
        "RT @ada: Soup now",
        Quote(QUOTED, None, "The longer words of another"),
    )


def test_a_quote_that_is_not_public_gives_only_its_id(read):
    quoted = {"id": "4", "content": "secret", "visibility": "private", "account": {"acct": "bo"}}
    [post] = read(
        [{"content": "soup", "account": {}, "quote": {"state": "accepted", "quoted_status": quoted}}]
    ).posts
    assert post.quote == Quote("4")


def test_an_article_on_xs_pages_is_whole(read):
    article = {"title": "Soup", "content_state": {"blocks": [{"text": "It is hot."}, {"text": "Come."}]}}
    tweet = graphql(OWN, "ada", "https://t.co/a") | {"article": {"article_results": {"result": article}}}
    assert read([tweet]).texts == ["Soup\n\nIt is hot.\nCome.\n\nhttps://t.co/a"]


def test_an_id_belongs_to_the_platform_whose_time_it_holds(read):
    ids = {"twitter": OWN, "discord": "1346500000000000123", "tiktok": "7478000000000000123"}
    posts = read([{"id": id, "text": "soup", "date": NOON} for id in ids.values()]).posts
    assert [post.key for post in posts] == [f"{platform}:{id}" for platform, id in ids.items()]


def test_short_ids_count_within_their_chat_and_a_removed_text_is_no_post(read):
    content = "id,channel,parent_id,body\n0,a,,soup\n1,a,0.0,bread\n0,b,,tea\n1,b,0,[removed]\n"
    result = read(content, "t.csv")
    assert [(post.chat, post.reply_to) for post in result.posts] == [("a", None), ("a", "0"), ("b", None)]
    assert result.faults == [("no_text", 5)]


def test_a_stored_post_gains_what_its_fields_hold():
    fields = {"in_reply_to_status_id_str": PARENT, "quoted_status_id_str": QUOTED, "in_reply_to_user_id": 5}
    post = with_conversation(Post(OWN, f"soup {LINK} https://t.co/a", fields=fields))
    assert (post.reply_to, post.quote, post.links) == (PARENT, Quote(QUOTED), (LINK,))


def test_a_record_that_was_read_otherwise_before_is_replaced(location, write):
    comment = {"id": "mf0zq1", "body": "soup", "author": "ada", "created_utc": EPOCH, "subreddit": "osselby"}
    rows = [{"text": "bread", "TweetAt": NOON}, {"text": "tea", "TweetAt": NOON}]
    as_read_before = [
        Post("mf0zq1", "soup", "ada", NOON, fields={"mood": "glad"}, computed=("mood",)),
        Post(stand_in_id("bread", None, None), "bread", fields={"TweetAt": NOON}),
        Post(stand_in_id("tea", None, None), "tea"),  # from another file
    ]
    with Corpus(location, create=True) as corpus:
        index_posts(corpus.store, as_read_before)
        report = corpus.index(write([comment]), write(json.dumps(rows), "rows.json"))
        assert (report.indexed, report.replaced) == (1, 2)
        found = sorted((post.text, post.created_at or "", post.fields.get("mood")) for post in corpus)
        assert found == [
            ("bread", NOON, None),
            ("soup", NOON, "glad"),
            ("tea", "", None),
            ("tea", NOON, None),
        ]
