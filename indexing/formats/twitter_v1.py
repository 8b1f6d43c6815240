"""Tweets of Twitter's API v1.1, which is also their form in an account archive."""

from typing import Any

from tkr_search.indexing.files.values import as_id, dig
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.retweets import retweet_text
from tkr_search.indexing.formats.tweet_ids import platform_id

MARKS = ("id_str", "extended_tweet", "retweeted_status")


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if not _is_tweet(fields):
        return None
    text = _full_text(fields)
    if original := fields.get("retweeted_status"):
        text = retweet_text(text, dig(original, "user", "screen_name"), _full_text(original))
    tweet_id = fields.get("id_str") or fields.get("id")
    author = dig(fields, "user", "screen_name") or dig(fields, "sender", "screen_name")
    is_direct_message = "recipient_id" in fields
    time = fields.get("created_at") or fields.get("timestamp_ms")
    return [Draft(tweet_id, text, author, time, fields.get("lang"), platform_id(tweet_id), is_direct_message)]


def _is_tweet(fields: dict[str, Any]) -> bool:
    """A table made from tweets has the same keys, but nothing nested under them."""
    nested = {key for key in ("user", "entities", *MARKS) if isinstance(fields.get(key), dict)}
    has_text = "text" in fields or "full_text" in fields
    return has_text and bool(nested & {*MARKS} or (nested and as_id(fields.get("id_str"))))


def _full_text(tweet: Any) -> Any:
    return (
        dig(tweet, "note_tweet", "text")
        or dig(tweet, "extended_tweet", "full_text")
        or dig(tweet, "full_text")
        or dig(tweet, "text")
    )
