"""Makes `Post`s of records: checks each draft's text, id, time and fields, or says why it is skipped."""

import logging
from collections.abc import Callable, Sequence
from datetime import tzinfo
from difflib import get_close_matches

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.items import DELETION, ReadOptions, Record, Skip
from tkr_search.indexing.files.limits import MAX_POST_CHARS
from tkr_search.indexing.files.values import as_id, as_text
from tkr_search.indexing.formats.columns import unread_texts
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.fields import FieldReader
from tkr_search.indexing.formats.links import kept_links
from tkr_search.indexing.formats.recognition import Formats
from tkr_search.indexing.post import ROUNDED_ID, Post, digest, field_key, stand_in_id
from tkr_search.indexing.times import AmbiguousTime, parse_time, parse_zone, shows_day_first

OnColumn = Callable[[str, str], None]  # is told a part of a post, and a column that served for it
_MOST_WARNINGS = 10
_LONGEST_RECURRING_ID = 9
_log = logging.getLogger("tkr")


class PostMaker:
    """Makes the posts of one file, whose earlier records show how it writes ids and dates."""

    def __init__(
        self, options: ReadOptions, on_column: OnColumn | None = None, table: str | None = None
    ) -> None:
        self._options, self._on_column = options, on_column
        self._formats = Formats(options)
        self._day_first = options.day_first
        named = [options.fields] if isinstance(options.fields, str) else options.fields
        self._wanted = None if named is None else set(map(field_key, named))
        self._unseen_fields = set(self._wanted or ())
        self._fields = FieldReader(self._wanted, lambda why: self._warn(self._record, why))
        self._warned: set[str] = set()
        self._columns_told: set[object] = set()
        self._is_first = True
        self.table = table

    def posts(self, record: Record) -> list[Post | Skip]:
        """The record's posts, or skips that say why not. Raises TkrError if its text or date is ambiguous."""
        if self._is_first and self._options.text_column is None:
            for key in unread_texts(record.fields):
                self._warn(record, f"{key!r} is not read; if it is the text, pass --text-column")
        self._is_first, self._record = False, record
        try:
            drafts = self._formats.drafts(record.fields)
            if record.separator is not None:  # every row has every column
                self.require_chosen_columns(record)
        except TkrError as error:
            raise TkrError(f"{_place(record)}{error}") from None
        return [
            self._post(draft, record) if draft else self._not_a_post(record) for draft in drafts or [None]
        ]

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
        post = Post(
            *(post_id, text, author, created_at, as_id(draft.lang), as_id(draft.platform_id)),
            fields=fields,
            aliases=_sorted_names(draft.aliases, but_for=author),
            repost_of=draft.repost_of,
            computed=_sorted_names(draft.computed),
            reply_to=as_id(draft.reply_to),
            quote=draft.quote,
            links=kept_links(draft.links, draft.quote and draft.quote.id) if draft.links else (),
            chat=draft.chat,
            table=None if draft.platform_id else self._table_of(post_id, text),
        )
        if self._on_column and draft.columns not in self._columns_told:
            self._columns_told.add(draft.columns)
            for part, key in draft.columns:
                self._on_column(part, str(key))
        return post

    def _table_of(self, post_id: str, text: str) -> str | None:
        """`Post.table`. A file is known by its first post, which stays when it is renamed or grows."""
        self.table = self.table or digest(post_id, text)[:8]
        return self.table if len(post_id) <= _LONGEST_RECURRING_ID else None

    def _zone(self, draft: Draft, record: Record) -> tzinfo | None:
        try:
            return parse_zone(draft.zone) if draft.zone else None
        except ValueError as error:
            self._warn(record, f"{error}. Such times are taken as UTC, unless they name a zone", "zone")
            return None

    def _time(self, draft: Draft, record: Record) -> str | None:
        value = draft.created_at
        if self._day_first is None and isinstance(value, str) and value[4:5] != "-" and not value.isdigit():
            self._day_first = shows_day_first(value)
        try:
            return parse_time(value, self._day_first, self._zone(draft, record))
        except AmbiguousTime as error:
            raise TkrError(f"{_place(record)}{error}, or pass --day-first or --month-first") from None
        except ValueError as error:
            self._warn(record, f"{error}. Such posts are kept without a date", "date")
            return None


def _sorted_names(names: Sequence[object], but_for: str | None = None) -> tuple[str, ...]:
    return tuple(sorted({name for name in map(as_id, names) if name and name != but_for})) if names else ()


def _place(record: Record) -> str:
    return f"{record.file}, line {record.line}: "
