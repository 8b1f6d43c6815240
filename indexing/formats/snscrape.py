"""Tweets saved by `snscrape --jsonl`, and by twscrape, which copies its fields."""

from typing import Any

from tkr_search.indexing.files.values import as_id, dig
from tkr_search.indexing.formats.draft import Draft, other_fields
from tkr_search.indexing.formats.retweets import retweet_text
from tkr_search.indexing.formats.tweet_ids import platform_id

MARKS = ("renderedContent", "rawContent", "retweetedTweet")
_LEFT_OUT = frozenset([*MARKS, *"content id id_str date lang _type source sourceUrl".split()])


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if not isinstance(fields.get("user"), dict) or fields.keys().isdisjoint(MARKS):
        return None
    text = _text(fields)
    if original := fields.get("retweetedTweet"):
        text = retweet_text(text, dig(original, "user", "username"), _text(original))
    # The id is a JSON number, which other tools round; the address keeps its digits.
    id_in_address = (as_id(fields.get("url")) or "").partition("/status/")[2]
    tweet_id = id_in_address if id_in_address.isdigit() else fields.get("id")
    author = dig(fields, "user", "username")
    common = other_fields(
        fields,
        _LEFT_OUT,
        likes=fields.get("likeCount"),
        reposts=fields.get("retweetCount"),
        replies=fields.get("replyCount"),
        is_repost=bool(original),
    )
    return [
        Draft(
            tweet_id,
            text,
            author,
            fields.get("date"),
            fields.get("lang"),
            platform_id(tweet_id),
            fields=common,
            aliases=[dig(fields, "user", "id")],
            repost_of=platform_id(dig(original, "id")),
        )
    ]


def _text(tweet: Any) -> Any:
    return dig(tweet, "rawContent") or dig(tweet, "content")
