"""Tweets of Twitter's API v1.1, which is also their form in an account archive."""

from typing import Any

from tkr_search.indexing.files.values import as_id, dig
from tkr_search.indexing.formats.draft import Draft, deletion_notice, other_fields
from tkr_search.indexing.formats.retweets import retweet_text
from tkr_search.indexing.formats.tweet_ids import first_version, platform_id, tweet_url
from tkr_search.indexing.text.cleanup import is_native_retweet

MARKS = ("id_str", "extended_tweet", "retweeted_status", "delete")
_LEFT_OUT = frozenset(
    """id id_str text full_text created_at timestamp_ms lang truncated favorited retweeted filter_level source
    in_reply_to_status_id in_reply_to_user_id quoted_status_id""".split()
)


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if isinstance(deleted := dig(fields, "delete", "status") or dig(fields, "delete", "tweet"), dict):
        return deletion_notice(platform_id(deleted.get("id_str") or deleted.get("id")))
    return [draft(fields)] if _is_tweet(fields) else None


def draft(tweet: dict[str, Any]) -> Draft:
    text, original = _full_text(tweet), tweet.get("retweeted_status")
    if original:
        text = retweet_text(text, dig(original, "user", "screen_name"), _full_text(original))
    tweet_id = tweet.get("id_str") or tweet.get("id")
    author = dig(tweet, "user", "screen_name") or dig(tweet, "sender", "screen_name")
    edits = tweet.get("edit_info")
    history = dig(tweet, "edit_history", "edit_tweet_ids") or [dig(edits, "edit", "initialTweetId")]
    return Draft(
        tweet_id,
        text,
        author,
        tweet.get("created_at") or tweet.get("timestamp_ms"),
        tweet.get("lang"),
        first_version(tweet_id, history),
        private=dig(tweet, "user", "protected") is True,
        fields=other_fields(
            tweet,
            _LEFT_OUT,
            likes=tweet.get("favorite_count"),
            reposts=tweet.get("retweet_count"),
            replies=tweet.get("reply_count"),
            is_repost=bool(original) or is_native_retweet(str(text)),
            url=tweet_url(author, tweet_id),
        ),
        aliases=[dig(tweet, "user", "id_str") or dig(tweet, "user", "id")],
        repost_of=platform_id(dig(original, "id_str")),
    )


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
