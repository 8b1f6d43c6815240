"""Telling which export format a record has.

A format's module has `MARKS`, keys of which its records have at least one, and `drafts(fields)`. That gives
None for a record of another format, and an empty list for one that is no post, such as a like.
"""

from collections.abc import Sequence
from itertools import accumulate
from operator import getitem
from typing import Any

from tkr_search.indexing.files.items import ReadOptions
from tkr_search.indexing.files.json_records import LIST_NAMES
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.formats import (
    activity_pub,
    bluesky,
    export,
    instagram,
    mastodon,
    plain,
    reddit,
    snscrape,
    telegram,
    tiktok,
    twitter_graphql,
    twitter_v1,
    twitter_v2,
)
from tkr_search.indexing.formats.chosen import ChosenColumns
from tkr_search.indexing.formats.columns import TEXT_NAMES, guess_columns
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.nesting import at_path, only_nested_post, raised
from tkr_search.indexing.formats.privacy import is_private
from tkr_search.indexing.formats.tweet_ids import PlainFileIds

_TWITTER = (snscrape, twitter_v1, twitter_graphql, twitter_v2)
_PLATFORMS = (export, *_TWITTER, mastodon, activity_pub, bluesky, tiktok, instagram, telegram, reddit)
_MARKS = frozenset(mark for platform in _PLATFORMS for mark in platform.MARKS)
_OF_ONE_POST = ("tweet", "post", "status")
_WRAPPERS = (*LIST_NAMES, *_OF_ONE_POST, "_source", "children")
_MOST_WRAPPERS = 4


class Formats:
    """Finds the posts in the records of one file, each record in whatever format it has."""

    def __init__(self, options: ReadOptions) -> None:
        self._text_column = text_column = options.text_column
        self._wants_other_text = text_column is not None and plain_name(text_column) not in TEXT_NAMES
        self._ids = PlainFileIds()
        self.chosen = ChosenColumns(options)

    def drafts(self, fields: dict[str, Any], wrappers: int = 0) -> Sequence[Draft | None]:
        """The posts in a record, which may be a page of several. An entry of a page that is no post gives
        None."""
        drafts = self._drafts(fields, wrappers)
        return [draft and draft._replace(private=True) for draft in drafts] if is_private(fields) else drafts

    def _drafts(self, fields: dict[str, Any], wrappers: int) -> Sequence[Draft | None]:
        columns = guess_columns(tuple(fields), self._text_column)
        if self._text_column and not columns.text and (inner := at_path(fields, self._text_column)):
            around = accumulate(self._text_column.split(".")[:-1], getitem, initial=fields)
            private = any(map(is_private, around))
            fields = raised(inner, fields) | self.chosen.values_in(fields)
            columns = guess_columns(tuple(fields), self._text_column.rpartition(".")[2])
            if draft := plain.draft(*self.chosen.put_first(fields, columns), self._ids):
                return [draft._replace(private=private)]
        elif not _MARKS.isdisjoint(fields) and not (self._wants_other_text and columns.text):
            for platform in _PLATFORMS:
                if (drafts := platform.drafts(fields)) is not None:
                    return self.chosen.applied_to(drafts, fields)
        if draft := plain.draft(*self.chosen.put_first(fields, columns), self._ids):
            return [draft]
        return self._unwrap(fields, wrappers) if wrappers < _MOST_WRAPPERS else []

    def _unwrap(self, fields: dict[str, Any], wrappers: int) -> Sequence[Draft | None]:
        name = next((name for name in _WRAPPERS if isinstance(fields.get(name), dict | list)), None)
        inner: Any = fields[name] if name else only_nested_post(fields)
        if isinstance(inner, dict) and (not name or (name in _OF_ONE_POST and _MARKS.isdisjoint(inner))):
            inner = raised(inner, fields) | self.chosen.values_in(fields)
        if inner is None:
            return []
        drafts: list[Draft | None] = []
        for entry in inner if isinstance(inner, list) else [inner]:
            drafts += (isinstance(entry, dict) and self.drafts(entry, wrappers + 1)) or [None]
        return drafts
