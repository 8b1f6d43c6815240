"""Rows and flat objects with the usual column names, which includes what `tkr export` writes."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.header import Wanted
from tkr_search.indexing.files.values import as_id, dig, is_empty, pick, plain_name
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.tweet_ids import SHORTEST_ID, PlainFileIds


def _names(names: str) -> tuple[str, ...]:
    return tuple(map(plain_name, names.split()))


# Each list is in order of preference.
_SURE_TEXT = _names("extended_tweet.full_text full_text text")
_LIKELY_TEXT = _names("tweet tweet_text tweet_content post_text original_tweet raw_content")
_POSSIBLE_TEXT = _names("content body message post caption")
TEXT_NAMES = _SURE_TEXT + _LIKELY_TEXT + _POSSIBLE_TEXT
_ID = _names("id_str id tweet_id status_id post_id uri")
_AUTHOR = _names(
    "author author.username user.screen_name user.username screen_name user_screen_name username handle "
    "author_handle user acct author_name author_id user_id"
)
_TIME = _names(
    "created_at tweet_created_at tweet_created created datetime date timestamp published published_at "
    "posted_at created_utc timestamp_ms time"
)
_LANG = _names("lang language tweet_language")
_ERROR_MARKS = _names("error errors code status status_code level")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
_NO_VALUE = ("NA", "N/A", "NaN", "nan", "NaT", "None", "null", "NULL")


class Columns(NamedTuple):
    """The keys that hold each part of a post."""

    text: tuple[str, ...]
    id: tuple[str, ...]
    tweet_id: tuple[str, ...]
    author: tuple[str, ...]
    time: tuple[str, ...]
    lang: tuple[str, ...]
    time_of_day: tuple[str, ...]
    visibility: tuple[str, ...]
    text_path: tuple[str, ...]
    are_rivals: bool


def wanted_columns(text_column: str | None) -> Wanted:
    others = _ID + _AUTHOR + _TIME + _LANG
    if text_column:
        return Wanted([text_column], others, "; check --text-column")
    advice = "; name the column with the text with --text-column"
    return Wanted(["text", "tweet", "full_text", *_POSSIBLE_TEXT, *TEXT_NAMES], others, advice, True)


@lru_cache(maxsize=256)
def columns_of(keys: tuple[str, ...], text_column: str | None) -> Columns:
    spellings: dict[str, list[str]] = {}
    for key in keys:
        spellings.setdefault(plain_name(key), []).append(key)

    def find(*names: str) -> tuple[str, ...]:
        return tuple(key for name in names for key in spellings.get(name, ()))

    text_path: list[str] = []
    if text_column:
        text = (text_column,) if text_column in keys else find(plain_name(text_column))
        if not text and (outer := text_column.partition(".")[0]) in keys:
            text, text_path = (outer,), text_column.split(".")[1:]
    else:
        text = find(*_SURE_TEXT) or find(*_LIKELY_TEXT) or find(*_POSSIBLE_TEXT)
        if text == find("message") and find(*_ERROR_MARKS):
            text = ()
    are_rivals = len(text) > 1 and (not find(*_SURE_TEXT) or len(find("text")) > 1)
    return Columns(
        text=text,
        id=find(*_ID),
        tweet_id=find("tweetid"),
        author=find(*_AUTHOR),
        time=find(*_TIME),
        lang=find(*_LANG),
        time_of_day=find("time"),
        visibility=find("visibility"),
        text_path=tuple(text_path),
        are_rivals=are_rivals,
    )


def unread_texts(fields: dict[str, Any]) -> list[str]:
    """Keys such as `tweet` that lose to `text`, though they hold another text."""
    read = [fields[key] for key in columns_of(tuple(fields), None).text]
    likely = {key: value for key, value in fields.items() if plain_name(key) in _LIKELY_TEXT}
    return [key for key, value in likely.items() if isinstance(value, str) and value and value not in read]


def draft(fields: dict[str, Any], columns: Columns, ids: PlainFileIds) -> Draft | None:
    text = _first(fields, columns.text)
    if columns.text_path:
        text = dig(text, *columns.text_path)
    if not columns.text or isinstance(text, (dict, list)):
        return None
    if columns.are_rivals:
        _refuse_rivals(fields, columns.text, text)
    post_id = _id(fields, columns)
    author = _first(fields, columns.author)
    if isinstance(author, dict):
        author = pick(author, "username", "screen_name", "handle", "acct", "name", "id")
    lang = _first(fields, columns.lang)
    return Draft(
        post_id,
        text,
        author,
        _time(fields, columns),
        None if lang in _NO_VALUE else lang,
        _platform_id(fields, post_id, text, ids),
        bool(columns.visibility) and _first(fields, columns.visibility) in ("private", "direct"),
    )


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> Any:
    for key in keys:
        if not is_empty(value := fields[key]):
            return value
    return None


def _id(fields: dict[str, Any], columns: Columns) -> str | None:
    post_id = as_id(_first(fields, columns.id))
    if columns.tweet_id and len(post_id or "") < SHORTEST_ID:  # `id` then numbers the rows
        post_id = as_id(_first(fields, columns.tweet_id)) or post_id
    return post_id.removesuffix(".0") if post_id and len(post_id) > SHORTEST_ID else post_id


def _refuse_rivals(fields: dict[str, Any], keys: tuple[str, ...], text: object) -> None:
    if any(isinstance(fields[key], str) and fields[key].strip() and fields[key] != text for key in keys):
        raise TkrError(f"{' and '.join(map(repr, keys))} could each be the text; choose with --text-column")


def _time(fields: dict[str, Any], columns: Columns) -> Any:
    time = _first(fields, columns.time)
    if not isinstance(time, str):
        return time
    if columns.time_of_day:
        day = time.removesuffix("T00:00:00")
        time_of_day = str(_first(fields, columns.time_of_day))
        if ":" not in day and not day.isdigit() and _TIME_OF_DAY.match(time_of_day):
            return f"{day} {time_of_day}"
    return None if time in _NO_VALUE else time


def _platform_id(fields: dict[str, Any], post_id: str | None, text: object, ids: PlainFileIds) -> str | None:
    if "platform_id" in fields:
        given = as_id(fields["platform_id"])
        if given is None or ":" in given:  # elsewhere a column of this name may number the platforms
            return given
    return post_id if post_id and post_id.startswith("at://") else ids.platform_id(post_id, text)
