"""Telling which export format a record has.

A format's module has `MARKS`, keys of which its records have at least one, and `drafts(fields)`. That gives
None for a record of another format, and an empty list for one that is no post, such as a like.
"""

from collections.abc import Sequence
from typing import Any

from tkr_search.indexing.files.json_document import LIST_NAMES
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.formats import (
    activity_pub,
    bluesky,
    mastodon,
    plain,
    snscrape,
    twarc_csv,
    twitter_v1,
    twitter_v2,
)
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.tweet_ids import PlainFileIds

_PLATFORMS = (snscrape, twitter_v1, twitter_v2, mastodon, activity_pub, bluesky)
_MARKS = frozenset(mark for platform in _PLATFORMS for mark in platform.MARKS)
_WRAPPERS = (*LIST_NAMES, "tweet", "post", "status", "_source")
_MOST_WRAPPERS = 3


class Formats:
    """Finds the posts in the records of one file, each record in whatever format it has."""

    def __init__(self, text_column: str | None) -> None:
        self._text_column = text_column
        self._wants_other_text = text_column is not None and plain_name(text_column) not in plain.TEXT_NAMES
        self._ids = PlainFileIds()

    def drafts(self, fields: dict[str, Any], wrappers: int = 0) -> Sequence[Draft | None]:
        """The posts in a record, which may be a page of several. An entry of a page that is no post gives
        None."""
        columns = plain.columns_of(tuple(fields), self._text_column)
        if not _MARKS.isdisjoint(fields) and not (self._wants_other_text and columns.text):
            for platform in _PLATFORMS:
                if (drafts := platform.drafts(fields)) is not None:
                    return drafts
        draft = plain.draft(fields, columns, self._ids)
        if draft is None:
            return self._unwrap(fields, wrappers) if wrappers < _MOST_WRAPPERS else []
        return [twarc_csv.restored(draft, fields) if twarc_csv.MARK in fields else draft]

    def _unwrap(self, fields: dict[str, Any], wrappers: int) -> Sequence[Draft | None]:
        inner: Any = next(
            (fields[name] for name in _WRAPPERS if isinstance(fields.get(name), dict | list)), []
        )
        drafts: list[Draft | None] = []
        for entry in inner if isinstance(inner, list) else [inner]:
            drafts += (isinstance(entry, dict) and self.drafts(entry, wrappers + 1)) or [None]
        return drafts
