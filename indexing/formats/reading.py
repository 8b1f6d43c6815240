"""Reads the posts in whole files and folders, and reports each file that gives none."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import containers
from tkr_search.indexing.files.items import (
    DEFAULT_OPTIONS,
    DELETION,
    ReadOptions,
    Record,
    Skip,
    WrongKindOfFile,
)
from tkr_search.indexing.files.sources import InputFile, check_exists, files_at
from tkr_search.indexing.formats import twitter
from tkr_search.indexing.formats.columns import wanted_columns
from tkr_search.indexing.formats.lookahead import Lookahead
from tkr_search.indexing.formats.posts import OnColumn, PostMaker
from tkr_search.indexing.formats.recognition import Surveys
from tkr_search.indexing.formats.survey import holds_posts
from tkr_search.indexing.post import Post

_POST_SUFFIXES = containers.JSON_SUFFIXES | containers.TABLE_SUFFIXES | containers.TEXT_SUFFIXES
_POST_SUFFIXES |= {".xlsx", ".parquet", ".zip"}
_NOTES = re.compile(r"(read_?me|licen[cs]e|copying|notice|changelog|requirements|robots)\b.*\.txt")
_NO_POST_AT_ALL = ("not_a_post", "not_an_object")
_MOST_HELD_SKIPS = 10_000
_MOST_FAILURES_SHOWN = 3


def read_posts(
    paths: Iterable[str | Path],
    options: ReadOptions = DEFAULT_OPTIONS,
    on_bytes: Callable[[int], None] | None = None,
    on_column: OnColumn | None = None,
) -> "PostFiles":
    """The posts in files, folders and "-". A file that fails raises TkrError once the others are read."""
    paths = list(paths)
    for path in paths:
        check_exists(path)
    return PostFiles(paths, options, on_bytes or _ignore, on_column or _ignore)


def _ignore(*_: object) -> None:
    pass


class PostFiles:
    """The posts in some files. It keeps its arguments, so that another process can read in its place."""

    def __init__(
        self,
        paths: list[str | Path],
        options: ReadOptions,
        on_bytes: Callable[[int], None],
        on_column: OnColumn,
    ) -> None:
        self.paths, self.options, self.on_bytes, self.on_column = paths, options, on_bytes, on_column
        self._failures: list[str] = []
        self._files_with_posts = 0
        self._last_passed_over = ""

    def __iter__(self) -> Iterator[Post | Skip]:
        for path in self.paths:
            before = self._files_with_posts, len(self._failures)
            self._last_passed_over = "it is empty"
            for input_file in files_at(path, self.on_bytes):
                yield from self._try(input_file, in_zip=False)
            if (self._files_with_posts, len(self._failures)) == before:
                self._failures.append(f"{path} holds no file of posts ({self._last_passed_over})")
        if self._failures:
            more = len(self._failures) - _MOST_FAILURES_SHOWN
            shown = ". ".join(self._failures[:_MOST_FAILURES_SHOWN])
            raise TkrError(f"{shown}. And {more} more" if more > 0 else shown)

    def _try(self, input_file: InputFile, in_zip: bool) -> Iterator[Post | Skip]:
        try:
            if not input_file.named_by_user and not _may_hold_posts(input_file):
                raise WrongKindOfFile(input_file.name, "its name is not that of a file of posts")
            yield from self._read(input_file, in_zip)
        except TkrError as error:
            if input_file.named_by_user or not isinstance(error, WrongKindOfFile):
                self._failures.append(str(error))
            else:
                self._last_passed_over = str(error)
                yield Skip("other_file", input_file.name, None, error.cause)

    def _read(self, input_file: InputFile, in_zip: bool) -> Iterator[Post | Skip]:
        found = is_zip = False
        first_skip = None
        held: list[Skip] = []  # until it is clear that a file in a folder is about posts at all
        holding = not input_file.named_by_user
        for item in self._items(input_file):
            if isinstance(item, InputFile):
                if in_zip:
                    raise TkrError(f"{input_file.name} is a zip inside a zip; unpack the outer one")
                is_zip = True
                yield from self._try(item, in_zip=True)
                continue
            if isinstance(item, Skip) and item.reason not in (DELETION, "private"):
                first_skip = first_skip or item
                if holding and item.reason in _NO_POST_AT_ALL and len(held) < _MOST_HELD_SKIPS:
                    held.append(item)
                    continue
            elif not found:
                found = True
                self._files_with_posts += 1
            if holding:
                holding = False
                yield from held
            yield item
        if not found and not is_zip:
            cause = f"holds no post ({_why_no_post(first_skip)})"
            raise (
                WrongKindOfFile(input_file.name, cause) if holding else TkrError(f"{input_file.name} {cause}")
            )

    def _items(self, input_file: InputFile) -> Iterator[Post | Skip | InputFile]:
        is_stray = not input_file.named_by_user
        wanted = wanted_columns(self.options.text_column, partial(holds_posts, needs_a_time=is_stray))
        items = Lookahead(containers.read(input_file, self.options.encoding, wanted))
        maker, last = PostMaker(self.options, self.on_column, items, Surveys(self.options, is_stray)), None
        archive = twitter.Archive(input_file) if input_file.unpacked_name.suffix == ".js" else None
        for item in items:
            if isinstance(item, Record):
                last = archive.completed(item) if archive else item
                yield from maker.posts(last)
            else:
                yield item
        if last and input_file.named_by_user:
            maker.finish(last)


def _may_hold_posts(input_file: InputFile) -> bool:
    name = input_file.unpacked_name
    if name.suffix == ".js":
        return twitter.is_tweet_file(name.name)
    is_packed_without_suffix = not name.suffix and not input_file.name.lower().endswith(name.name)
    return is_packed_without_suffix or (name.suffix in _POST_SUFFIXES and not _NOTES.fullmatch(name.name))


def _why_no_post(first_skip: Skip | None) -> str:
    if first_skip is None:
        return "it is empty"
    advice = "; name the field with the text with --text-column" if first_skip.reason == "not_a_post" else ""
    return f"line {first_skip.line}: {first_skip.detail}{advice}"
