"""From records to checked posts."""

import logging

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.items import ReadOptions, Record, Skip
from tkr_search.indexing.files.limits import MAX_POST_CHARS
from tkr_search.indexing.files.values import as_id, as_text
from tkr_search.indexing.formats import plain
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.recognition import Formats
from tkr_search.indexing.post import Post, stand_in_id
from tkr_search.indexing.times import AmbiguousTime, parse_time, shows_day_first

_log = logging.getLogger("tkr")


class PostMaker:
    """Makes the posts of one file, whose earlier records show how it writes ids and dates."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._formats = Formats(options.text_column)
        self._day_first = options.day_first
        self._warned_of_dates = False
        self._columns_checked = options.text_column is not None

    def posts(self, record: Record) -> list[Post | Skip]:
        """The record's posts, or skips that say why not. Raises TkrError if its text or date is ambiguous."""
        if not self._columns_checked:
            self._columns_checked = True
            for key in plain.unread_texts(record.fields):
                _log.warning("%s%r is not read; if it is the text, pass --text-column.", _place(record), key)
        try:
            drafts = self._formats.drafts(record.fields)
        except TkrError as error:
            raise TkrError(f"{_place(record)}{error}") from None
        return [
            self._post(draft, record) if draft else self._not_a_post(record) for draft in drafts or [None]
        ]

    def _not_a_post(self, record: Record) -> Skip:
        names = ", ".join(map(str, record.fields))[:150]
        return Skip("not_a_post", record.file, record.line, f"no post among the fields {names!r}")

    def _post(self, draft: Draft, record: Record) -> Post | Skip:
        if draft.private and not self._options.include_private:
            return Skip("private", record.file, record.line, "--include-private keeps such posts")
        text = as_text(draft.text)
        if not text or text.isspace():
            return Skip("no_text", record.file, record.line, "the text is empty")
        if len(text) > MAX_POST_CHARS:
            return Skip(
                "too_long", record.file, record.line, f"the text has over {MAX_POST_CHARS:,} characters"
            )
        author = as_id(draft.author)
        created_at = None if draft.created_at is None else self._time(draft.created_at, record)
        post_id = as_id(draft.id) or stand_in_id(text, author, created_at)
        return Post(post_id, text, author, created_at, as_id(draft.lang), draft.platform_id)

    def _time(self, value: object, record: Record) -> str | None:
        if self._day_first is None and isinstance(value, str) and value[4:5] != "-" and not value.isdigit():
            self._day_first = shows_day_first(value)
        try:
            return parse_time(value, self._day_first)
        except AmbiguousTime as error:
            raise TkrError(f"{_place(record)}{error}, or pass --day-first or --month-first") from None
        except ValueError as error:
            if not self._warned_of_dates:
                _log.warning("%s%s. Such posts are kept without a date.", _place(record), error)
                self._warned_of_dates = True
            return None


def _place(record: Record) -> str:
    return f"{record.file}, line {record.line}: "
