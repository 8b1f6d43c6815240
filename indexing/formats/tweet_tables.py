"""Flat exports of tweets that say which are retweets: twarc-csv, rtweet, academictwitteR, Apify."""

import re
from typing import Any

from tkr_search.indexing.files.values import as_text, pick
from tkr_search.indexing.formats.columns import Columns
from tkr_search.indexing.formats.draft import Draft, other_fields
from tkr_search.indexing.formats.escapes import unescaped
from tkr_search.indexing.formats.plain_time import NO_VALUE
from tkr_search.indexing.formats.retweets import retweet_text
from tkr_search.indexing.formats.tweet_ids import first_version, platform_id, tweet_url, unguarded
from tkr_search.indexing.post import field_key
from tkr_search.indexing.text.cleanup import is_native_retweet

_NONE = (*NO_VALUE, "0", "0.0", "-1", "False", "false", "FALSE")
_TWARC_CSV = "referenced_tweets.retweeted.id"


def _first(fields: dict[str, Any], keys: tuple[str, ...], kind: type | Any = str | int) -> Any:
    values = (fields[key] for key in keys)
    return next((each for each in values if isinstance(each, kind) and each and str(each) not in _NONE), None)


def _original(fields: dict[str, Any], columns: Columns) -> tuple[Any, Any, Any]:
    """The retweeted post's id, author and text."""
    if nested := _first(fields, columns.original, dict):
        user = pick(nested, "author", "user")
        author = pick(user, "username", "screen_name") if isinstance(user, dict) else user
        return pick(nested, "id_str", "id"), author, pick(nested, "full_text", "text")
    texts = tuple(key for key in columns.original if key in columns.no_fields)
    text = max((_first(fields, (key,), str) or "" for key in texts), key=len, default="")
    return _first(fields, columns.original_id), _first(fields, columns.original_author), unescaped(text)


def completed(draft: Draft, fields: dict[str, Any], columns: Columns) -> Draft:
    """With a retweet's full text, and the common fields."""
    text = as_text(draft.text) or ""
    if _TWARC_CSV in fields:  # it spells line ends as backslash-n
        text = (as_text(fields.get("note_tweet.text")) or text).replace("\\n", "\n")
    original_id, author, original = _original(fields, columns)
    is_retweet = is_native_retweet(text) or bool(
        original_id and pick(fields, "sourcetweet_type") in (None, "retweeted")
    )
    if is_retweet:  # twarc-csv and rtweet put the original's text in its place
        text = as_text(retweet_text(text, author, original or (not is_native_retweet(text) and text))) or ""
    if not draft.platform_id:
        return draft._replace(text=text)
    history = re.findall(r"\d+", str(pick(fields, "edit_history_tweet_ids") or ""))
    common = other_fields(
        {},
        likes=pick(fields, "public_metrics.like_count", "like_count", "favorite_count", "likes_count"),
        reposts=pick(fields, "public_metrics.retweet_count", "retweet_count", "retweets_count"),
        replies=pick(fields, "public_metrics.reply_count", "reply_count", "replies_count"),
        is_repost=is_retweet,
        url=tweet_url(draft.author, draft.id),
    )
    own = set(map(field_key, map(str, draft.fields)))
    return draft._replace(
        text=text,
        platform_id=first_version(draft.id, history) if history else draft.platform_id,
        fields={name: value for name, value in common.items() if name not in own} | dict(draft.fields),
        repost_of=platform_id(unguarded(original_id)) if is_retweet else None,
    )
