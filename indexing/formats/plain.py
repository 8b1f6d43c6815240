"""Rows and flat objects, whose parts are known by their columns' names."""

from functools import lru_cache
from typing import Any

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.values import as_id, is_empty, pick, plain_name
from tkr_search.indexing.formats import tweet_tables
from tkr_search.indexing.formats.columns import LIKELY_TEXT, Columns, guess_columns
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.escapes import unescaped
from tkr_search.indexing.formats.plain_time import NO_VALUE, row_time
from tkr_search.indexing.formats.tweet_ids import SHORTEST_ID, PlainFileIds, unguarded

_DIGITS_OF_A_SPREADSHEET = 15


def unread_texts(fields: dict[str, Any]) -> list[str]:
    """Keys such as `tweet` that lose to `text`, though they hold another text."""
    read = [fields[key] for key in guess_columns(tuple(fields)).text]
    likely = {key: value for key, value in fields.items() if plain_name(key) in LIKELY_TEXT}
    return [key for key, value in likely.items() if isinstance(value, str) and value and value not in read]


def _first_key(fields: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if not is_empty(fields[key]):
            return key
    return None


@lru_cache(maxsize=1024)
def _uses(
    keys: tuple[str, ...],
    texts: tuple[str, ...],
    chosen: tuple[str | None, ...],
    time: tuple[str, ...],
    is_ours: bool,
) -> tuple[tuple[tuple[str, str], ...], list[str]]:
    """Each part of the post with the key that served for it, and the keys that are left to be fields."""
    parts = zip(("text", "id", "author", "language"), chosen, strict=True)
    served = (*((part, key) for part, key in parts if key), *(("time", key) for key in time))
    taken = guess_columns(keys).no_fields.union(texts, chosen, time, ["platform_id"] * is_ours)
    return served, [key for key in keys if key not in taken]


def draft(fields: dict[str, Any], columns: Columns, ids: PlainFileIds) -> Draft | None:
    text_key, author_key = _first_key(fields, columns.text), _first_key(fields, columns.author)
    text = fields[text_key] if text_key else None
    if not columns.text or isinstance(text, dict | list):
        return None
    if columns.are_rivals:
        _refuse_rivals(fields, columns.text, text)
    id_key, lang_key, time = (
        _id_key(fields, columns),
        _first_key(fields, columns.lang),
        row_time(fields, columns),
    )
    post_id = unguarded(fields[id_key]) if id_key else None
    is_ours, platform_id = _given_platform_id(fields)
    if not is_ours:
        is_uri = post_id and post_id.startswith("at://")
        platform_id = post_id if is_uri else ids.platform_id(post_id, (text, time.value))
    served, others = _uses(
        tuple(fields), columns.text, (text_key, id_key, author_key, lang_key), time.keys, is_ours
    )
    is_tweet = (platform_id or "").startswith("twitter:")
    author = fields[author_key] if author_key else None
    found = Draft(
        post_id,
        unescaped(text) if isinstance(text, str) and not is_ours else text,
        _account_name(author),
        time.value,
        fields[lang_key] if lang_key and fields[lang_key] not in NO_VALUE else None,
        platform_id,
        fields={key: fields[key] for key in others},
        aliases=_author_number(fields, columns) if is_tweet and columns.author_id else (),
        zone=time.zone,
        columns=served,
    )
    return (
        tweet_tables.completed(found, fields, columns) if columns.original or columns.original_id else found
    )


def _id_key(fields: dict[str, Any], columns: Columns) -> str | None:
    key = _first_key(fields, columns.id)
    if columns.tweet_id and key and len(as_id(fields[key]) or "") < SHORTEST_ID:  # `id` then numbers the rows
        return _first_key(fields, columns.tweet_id) or key
    return key


def _author_number(fields: dict[str, Any], columns: Columns) -> list[str]:
    """Only an exact one, since a placeholder or a rounded number would make two people one."""
    number = unguarded(fields[columns.author_id[0]]) or ""
    is_rounded = len(number) > _DIGITS_OF_A_SPREADSHEET and number.endswith("000")
    return [number] if number.isdecimal() and number.strip("0") and not is_rounded else []


def _account_name(value: object) -> object:
    if isinstance(value, dict):
        return pick(value, "username", "screen_name", "handle", "acct", "unique_id", "name", "id")
    return value


def _refuse_rivals(fields: dict[str, Any], keys: tuple[str, ...], text: object) -> None:
    if any(isinstance(fields[key], str) and fields[key].strip() and fields[key] != text for key in keys):
        raise TkrError(f"{' and '.join(map(repr, keys))} could each be the text; choose with --text-column")


def _given_platform_id(fields: dict[str, Any]) -> tuple[bool, str | None]:
    """Whether the record has one as we write it. Elsewhere a column of this name may number the platforms."""
    given = as_id(fields.get("platform_id"))
    return "platform_id" in fields and (given is None or ":" in given), given
