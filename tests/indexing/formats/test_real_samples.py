import json
import re
from collections import Counter

import pytest


@pytest.mark.parametrize(
    ("name", "posts", "skips"),
    [
        ("archive_tweets.js", 100, {}),
        ("bluesky_jetstream.jsonl", 16, {"not_a_post": 134, "deletion": 1, "no_text": 1}),
        ("bluesky_posts.json", 123, {}),
        ("mastodon_outbox.json", 53, {"not_a_post": 6}),
        ("mastodon_statuses_2023.json", 2, {}),
        ("mastodon_tag_timeline.json", 20, {}),
        ("snscrape.jsonl", 100, {}),
        ("twarc2_flat.jsonl", 100, {}),
        ("twarc2_pages.jsonl", 100, {}),
        ("twarc2_stream_with_error.jsonl", 7, {"cut_short": 1}),
        ("twarc_csv_generated.csv", 100, {}),
        ("twitter_v1_extended.json", 3, {}),
        ("twitter_v1_stream.jsonl", 72, {}),
    ],
)
def test_each_export_is_read_whole_and_survives_export(shared_data, read_path, read, name, posts, skips):
    result = read_path(shared_data / "formats" / name)
    assert len(result.posts) == posts
    assert Counter(skip.reason for skip in result.skips) == skips
    assert all(post.platform_id for post in result.posts)
    assert all(post.author for post in result.posts) or name == "archive_tweets.js"
    assert sum(post.created_at is None for post in result.posts) == (name == "bluesky_posts.json")  # year 0
    assert read([post.as_json() for post in result.posts]).posts == result.posts


def test_twarc_csv_gives_the_posts_of_the_pages_it_was_made_from(shared_data, read_path):
    table = read_path(shared_data / "formats" / "twarc_csv_generated.csv")
    assert table.bare == read_path(shared_data / "formats" / "twarc2_pages.jsonl").bare


def test_extended_tweets_and_retweets_end_as_their_nested_texts_do(shared_data, read_path):
    stream, flat = (
        shared_data / "formats" / name for name in ("twitter_v1_stream.jsonl", "twarc2_flat.jsonl")
    )
    tweets = map(json.loads, stream.read_bytes().splitlines())
    assert read_path(stream).texts == [tweet["extended_tweet"]["full_text"] for tweet in tweets]
    retweets = [
        (text, reference["text"])
        for text, line in zip(read_path(flat).texts, flat.read_bytes().splitlines(), strict=True)
        for reference in json.loads(line).get("referenced_tweets", [])
        if reference["type"] == "retweeted"
    ]
    assert len(retweets) > 20
    assert all(re.fullmatch(r"RT @\w+: ", text.removesuffix(original)) for text, original in retweets)


def test_mastodon_texts_have_their_hashtags_and_no_markup(shared_data, read_path):
    path = shared_data / "formats" / "mastodon_tag_timeline.json"
    for text, status in zip(read_path(path).texts, json.loads(path.read_bytes()), strict=True):
        assert {tag["name"].lower() for tag in status["tags"]} <= set(re.findall(r"#(\w+)", text.lower()))
        assert not re.search(r"</|&\w+;", text)


@pytest.mark.parametrize(
    ("name", "posts"),
    [
        ("classification/airline_sentiment.csv.gz", 14_640),
        ("classification/gender_partial.csv.gz", 3_443),
        ("classification/political_social_media.csv.gz", 5_000),
        ("classification/sentiment140_test_manual.csv", 498),
        ("corpus/fivethirtyeight_trump_obama.jsonl.gz", 6_390),
    ],
)
def test_data_sets(shared_data, read_path, name, posts):
    result = read_path(shared_data / name)
    assert (len(result.posts), result.skips) == (posts, [])


def test_a_tweet_under_two_questions_is_one_post(shared_data, read_path):
    path = shared_data / "tweetqa" / "dev.json"
    tweets = {question["Tweet"] for question in json.loads(path.read_bytes())}
    assert len({post.key for post in read_path(path).posts}) == len(tweets) < 1_086
