"""Twitter's API v2: response pages, stream messages, and the flattened tweets of twarc2."""

from typing import Any

from tkr_search.indexing.files.values import as_id, dig, objects
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.retweets import retweet_text
from tkr_search.indexing.formats.tweet_ids import platform_id

_TWEET_MARKS = ("__twarc", "edit_history_tweet_ids", "referenced_tweets", "public_metrics", "note_tweet")
MARKS = ("data", *_TWEET_MARKS)

ById = dict[str | None, dict[str, Any]]


def drafts(fields: dict[str, Any]) -> list[Draft | None] | None:
    if "text" in fields:
        is_tweet = any(isinstance(fields.get(mark), dict | list) for mark in _TWEET_MARKS)
        return [_draft(fields, {}, {})] if is_tweet else None
    is_response = any(fields.get(mark) for mark in ("includes", "matching_rules", "__twarc"))
    if not is_response and not dig(fields, "meta", "newest_id"):
        return None
    data = fields.get("data")
    users, tweets = (_by_id(dig(fields, "includes", kind)) for kind in ("users", "tweets"))
    page = objects(data if isinstance(data, list) else [data])
    tweets = _by_id(page) | tweets
    return [_draft(tweet, users, tweets) if "text" in tweet else None for tweet in page]


def _by_id(included: Any) -> ById:
    return {as_id(item["id"]): item for item in objects(included) if item.get("id")}


def _draft(tweet: dict[str, Any], users: ById, tweets: ById) -> Draft:
    text = _full_text(tweet)
    for reference in objects(tweet.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            original = tweets.get(as_id(reference.get("id")), reference)
            text = retweet_text(text, _username(original, users), _full_text(original))
    author = _username(tweet, users) or tweet.get("author_id")
    tweet_id = tweet.get("id")
    return Draft(tweet_id, text, author, tweet.get("created_at"), tweet.get("lang"), platform_id(tweet_id))


def _full_text(tweet: dict[str, Any]) -> Any:
    return dig(tweet, "note_tweet", "text") or tweet.get("text")


def _username(tweet: dict[str, Any], users: ById) -> Any:
    return dig(tweet.get("author") or users.get(as_id(tweet.get("author_id"))), "username")
