"""Makes `Post`s of records: checks each draft's text, id, time and fields, or says why it is skipped."""

import logging
from collections.abc import Callable, Iterator, Sequence
from datetime import tzinfo
from difflib import get_close_matches
from typing import Any

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.items import DELETION, ReadOptions, Record, Skip
from tkr_search.indexing.files.limits import MAX_POST_CHARS
from tkr_search.indexing.files.values import as_id, as_text
from tkr_search.indexing.formats.columns import unread_texts
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.fields import FieldReader
from tkr_search.indexing.formats.links import kept_links
from tkr_search.indexing.formats.lookahead import Lookahead
from tkr_search.indexing.formats.recognition import Formats, Surveys
from tkr_search.indexing.formats.snowflakes import platform_by_time
from tkr_search.indexing.formats.survey import SAMPLE_ROWS
from tkr_search.indexing.post import ROUNDED_ID, Former, Post, digest, field_key, stand_in_id
from tkr_search.indexing.times import (
    AmbiguousTime,
    AmbiguousZone,
    former_time,
    has_changed_zone,
    names_own_zone,
    parse_time,
    parse_zone,
    shows_day_first,
)

OnColumn = Callable[[str, str], None]  # is told a part of a post, and a column that served for it
_MOST_WARNINGS = 10
_MOST_ROWS_FOR_A_DAY = 50_000  # that are held while looking for one past the 12th
_LONGEST_RECURRING_ID = 9
_log = logging.getLogger("tkr")


class PostMaker:
    """Makes the posts of one file, whose other records show what its columns are and how it writes dates."""

    def __init__(
        self,
        options: ReadOptions,
        on_column: OnColumn | None = None,
        ahead: Lookahead[Any] | None = None,
        surveys: Surveys | None = None,
    ) -> None:
        self._options, self._on_column, self._ahead = options, on_column, ahead
        self._surveys = surveys or Surveys(options)
        self._surveys.records = lambda: self._records(SAMPLE_ROWS)
        self._formats = Formats(options, self._surveys)
        self._day_first = options.day_first
        named = [options.fields] if isinstance(options.fields, str) else options.fields
        self._wanted = None if named is None else set(map(field_key, named))
        self._unseen_fields = set(self._wanted or ())
        self._fields = FieldReader(self._wanted, lambda why: self._warn(self._record, why))
        self._warned: set[str] = set()
        self._columns_told: set[object] = set()
        self._is_first = True
        self._record: Record
        self._table: str | None = None
        self._rows_for_a_day = _MOST_ROWS_FOR_A_DAY

    def for_another_source(self) -> "PostMaker":
        """A maker for an item that may come from anywhere, so that no other says how to read its dates."""
        maker = PostMaker(self._options, self._on_column, self._ahead, self._surveys)
        maker._table, maker._rows_for_a_day = self._table, 0
        return maker

    def posts(self, record: Record) -> list[Post | Skip]:
        """The record's posts, or skips that say why not. Raises TkrError if its text or date is ambiguous."""
        if self._is_first and self._options.text_column is None:
            for key in unread_texts(record.fields):
                self._warn(record, f"{key!r} is not read; if it is the text, pass --text-column")
        if not self._is_first and record.file != self._record.file:  # the next sheet
            self._surveys.start_again()
        self._is_first, self._record = False, record
        try:
            drafts = self._formats.drafts(record.fields)
            if record.separator is not None:  # every row has every column
                self.require_chosen_columns(record)
        except TkrError as error:
            raise TkrError(f"{_place(record)}{error}") from None
        while self._surveys.doubts:
            self._warn(record, self._surveys.doubts.pop(0))
        return [
            self._post(draft, record) if draft else self._not_a_post(record) for draft in drafts or [None]
        ]

    def _records(self, most: int) -> Iterator[dict[str, Any]]:
        """The record that is being read, and those after it."""
        yield self._record.fields
        yield from (record.fields for record in self._ahead.after(self._record, most)) if self._ahead else ()

    def require_chosen_columns(self, record: Record) -> None:
        for part, name in self._formats.chosen.never_seen.items():
            keys = list(map(str, record.fields))
            near = ", ".join(get_close_matches(name, keys) or keys)[:150]
            raise TkrError(f"there is no column {name!r} for --{part}-column; there is {near}")

    def finish(self, last: Record) -> None:
        """Warns of named fields, and raises TkrError for named columns, that no record had."""
        if self._unseen_fields:
            _log.warning("%s: no post has a field %s.", last.file, ", ".join(sorted(self._unseen_fields)))
        try:
            self.require_chosen_columns(last)
        except TkrError as error:
            raise TkrError(f"{last.file}: {error}") from None

    def _warn(self, record: Record, message: str, kind: str | None = None) -> None:
        """Logs a warning, once for each `kind` or else for each message."""
        if (kind or message) not in self._warned and len(self._warned) < _MOST_WARNINGS:
            self._warned.add(kind or message)
            _log.warning("%s%s.", _place(record), message)

    def _not_a_post(self, record: Record) -> Skip:
        names = ", ".join(map(str, record.fields))[:150]
        return Skip("not_a_post", record.file, record.line, f"no post among the fields {names!r}")

    def _post(self, draft: Draft, record: Record) -> Post | Skip:
        if draft.is_deletion and self._options.apply_deletions:
            return Skip(DELETION, record.file, record.line, draft.platform_id or "")
        if draft.is_deletion:
            return Skip("not_a_post", record.file, record.line, "a deletion notice, which is not applied")
        if draft.private and not self._options.include_private:
            return Skip(
                "private",
                record.file,
                record.line,
                "not known to be public; --include-private keeps such posts",
            )
        text = as_text(draft.text)
        if not text or text.isspace():
            return Skip("no_text", record.file, record.line, "the text is empty")
        if len(text) > MAX_POST_CHARS:
            return Skip(
                "too_long", record.file, record.line, f"the text has over {MAX_POST_CHARS:,} characters"
            )
        author = as_id(draft.author)
        created_at = None if draft.created_at is None else self._time(draft, record)
        post_id = as_id(draft.id) or stand_in_id(text, author, created_at)
        if "+" in post_id and ROUNDED_ID.fullmatch(post_id):
            self._warn(
                record, f"the id {post_id} was rounded when it was taken for a number; read ids as text", "id"
            )
        fields = self._fields.read(draft.fields, record.separator, self._day_first) if draft.fields else {}
        if self._unseen_fields:
            self._unseen_fields.difference_update(map(field_key, fields))
        platform_id, former, parent = as_id(draft.platform_id), draft.former, draft.reply_to
        is_tweet_by_length = draft.columns and platform_id == f"twitter:{post_id}"
        if is_tweet_by_length and (platform := platform_by_time(post_id, created_at)) not in (
            None,
            "twitter",
        ):
            platform_id, former = f"{platform}:{post_id}", former or draft
        if not former and _is_keyed_by_time(draft) and has_changed_zone(draft.created_at, draft.zone):
            former = draft
        post = Post(
            *(post_id, text, author, created_at, as_id(draft.lang), platform_id),
            fields=fields,
            aliases=_sorted_names(draft.aliases, but_for=author),
            repost_of=draft.repost_of,
            computed=_sorted_names(draft.computed),
            reply_to=self._id_of(parent, record) if isinstance(parent, Draft) else as_id(parent),
            quote=draft.quote,
            links=kept_links(draft.links, draft.quote and draft.quote.id) if draft.links else (),
            chat=draft.chat,
            former=self._former(former, draft) if former else None,
            table=None if draft.platform_id else self._table_of(post_id, text),
        )
        if self._on_column and draft.columns not in self._columns_told:
            self._columns_told.add(draft.columns)
            for part, key in draft.columns:
                self._on_column(part, str(key))
        return post

    def _table_of(self, post_id: str, text: str) -> str | None:
        """`Post.table`. A file is known by its first post, which stays when it is renamed or grows."""
        self._table = self._table or digest(post_id, text)[:8]
        return self._table if len(post_id) <= _LONGEST_RECURRING_ID else None

    def _id_of(self, draft: Draft, record: Record) -> str:
        return as_id(draft.id) or _bare_post(draft, self._time(draft, record)).id

    def _former(self, old: Draft, new: Draft) -> Former:
        time = former_time(old.created_at, self._day_first, old.zone) if _is_keyed_by_time(old) else None
        taken = (field_key(str(name)) for name in old.fields if name not in new.fields)
        return Former(_bare_post(old, time).key, frozenset(taken))

    def _zone(self, draft: Draft, record: Record) -> tzinfo | None:
        try:
            return parse_zone(draft.zone) if draft.zone else None
        except AmbiguousZone:
            if names_own_zone(draft.created_at):
                return None
            raise
        except ValueError as error:
            self._warn(record, f"{error}. Such times are taken as UTC, unless they name a zone", "zone")
            return None

    def _time(self, draft: Draft, record: Record) -> str | None:
        value = draft.created_at
        if self._day_first is None and isinstance(value, str) and value[4:5] != "-" and not value.isdigit():
            self._day_first = shows_day_first(value)
        try:
            time = parse_time(value, self._day_first, self._zone(draft, record))
        except AmbiguousTime as error:
            self._day_first = self._later_day_first(draft)
            if self._day_first is None:
                raise TkrError(f"{_place(record)}{error}, or pass --day-first or --month-first") from None
            return self._time(draft, record)
        except AmbiguousZone as error:
            self._warn(record, f"{error}. Such posts are kept without a date")
            return None
        except ValueError as error:
            self._warn(record, f"{error}. Such posts are kept without a date", "date")
            return None
        if draft.zone == "BST" or (isinstance(value, str) and "BST" in value):
            self._warn(record, "BST is read as British Summer Time; if it is Bangladesh's, write +06:00")
        return time

    def _later_day_first(self, draft: Draft) -> bool | None:
        """The order of day and month, as the next rows of the time's column show it."""
        keys = [key for part, key in draft.columns if part == "time"][:1]
        values = (row.get(key) for key in keys for row in self._records(self._rows_for_a_day))
        orders = (shows_day_first(value) for value in values if isinstance(value, str))
        return next((order for order in orders if order is not None), None)


def _is_keyed_by_time(draft: Draft) -> bool:
    return not draft.platform_id and (not (id := as_id(draft.id)) or bool(ROUNDED_ID.fullmatch(id)))


def _bare_post(draft: Draft, time: str | None) -> Post:
    """A post with only what its key is made of."""
    text, author = as_text(draft.text) or "", as_id(draft.author)
    id = as_id(draft.id) or stand_in_id(text, author, time)
    return Post(id, text, author, time, None, draft.platform_id)


def _sorted_names(names: Sequence[object], but_for: str | None = None) -> tuple[str, ...]:
    return tuple(sorted({name for name in map(as_id, names) if name and name != but_for})) if names else ()


def _place(record: Record) -> str:
    return f"{record.file}, line {record.line}: "
