"""Tells which format a record has, and looks for posts inside pages and other wrappers.

A platform's module has `MARKS`, keys of which its records have at least one, and `drafts(fields)`. That gives
None for a record of another format, and an empty list for one that is no post, such as a like. What no
platform claims is read by `columns.py`.
"""

from collections.abc import Sequence
from itertools import accumulate
from operator import getitem
from typing import Any

from tkr_search.indexing.files.items import ReadOptions
from tkr_search.indexing.files.json_records import LIST_NAMES
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.formats import (
    bluesky,
    export,
    instagram,
    mastodon,
    reddit,
    telegram,
    tiktok,
    twitter,
)
from tkr_search.indexing.formats.columns import (
    TEXT_NAMES,
    ChosenColumns,
    TweetIds,
    guess_columns,
    merged,
    object_at,
    only_nested_post,
    plain_draft,
)
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.privacy import is_private

_PLATFORMS = (export, twitter, mastodon, bluesky, tiktok, instagram, telegram, reddit)
_MARKS = frozenset(mark for platform in _PLATFORMS for mark in platform.MARKS)
_OF_ONE_POST = ("tweet", "post", "status")
_WRAPPERS = (*LIST_NAMES, *_OF_ONE_POST, "_source", "children")
_MOST_WRAPPERS = 4


class Formats:
    """Finds the posts in the records of one file, each record in whatever format it has."""

    def __init__(self, options: ReadOptions) -> None:
        self._text_column = text_column = options.text_column
        self._wants_other_text = text_column is not None and plain_name(text_column) not in TEXT_NAMES
        self._ids = TweetIds()
        self.chosen = ChosenColumns(options)

    def drafts(self, fields: dict[str, Any], wrappers: int = 0) -> Sequence[Draft | None]:
        """The posts in a record, which may be a page of several. An entry that is no post gives None."""
        drafts = self._drafts(fields, wrappers)
        return [draft and draft._replace(private=True) for draft in drafts] if is_private(fields) else drafts

    def _drafts(self, fields: dict[str, Any], wrappers: int) -> Sequence[Draft | None]:
        columns = guess_columns(tuple(fields), self._text_column)
        if self._text_column and not columns.text and (inner := object_at(fields, self._text_column)):
            around = accumulate(self._text_column.split(".")[:-1], getitem, initial=fields)
            private = any(map(is_private, around))
            fields = merged(inner, fields) | self.chosen.values_in(fields)
            columns = guess_columns(tuple(fields), self._text_column.rpartition(".")[2])
            if draft := plain_draft(*self.chosen.override(fields, columns), self._ids):
                return [draft._replace(private=private)]
        elif not _MARKS.isdisjoint(fields) and not (self._wants_other_text and columns.text):
            for platform in _PLATFORMS:
                if (drafts := platform.drafts(fields)) is not None:
                    return self.chosen.applied_to(drafts, fields)
        if draft := plain_draft(*self.chosen.override(fields, columns), self._ids):
            return [draft]
        return self._unwrap(fields, wrappers) if wrappers < _MOST_WRAPPERS else []

    def _unwrap(self, fields: dict[str, Any], wrappers: int) -> Sequence[Draft | None]:
        name = next((name for name in _WRAPPERS if isinstance(fields.get(name), dict | list)), None)
        inner: Any = fields[name] if name else only_nested_post(fields)
        if isinstance(inner, dict) and (not name or (name in _OF_ONE_POST and _MARKS.isdisjoint(inner))):
            inner = merged(inner, fields) | self.chosen.values_in(fields)
        if inner is None:
            return []
        drafts: list[Draft | None] = []
        for entry in inner if isinstance(inner, list) else [inner]:
            drafts += (isinstance(entry, dict) and self.drafts(entry, wrappers + 1)) or [None]
        return drafts
