"""Bringing a store of an earlier release up to date, by rebuilding it from its own posts."""

import logging
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tkr_search.indexing.formats.fields import names_apart
from tkr_search.indexing.pipeline import rebuild
from tkr_search.indexing.post import Post, field_key
from tkr_search.indexing.stores.protocol import Store, Unwritable, Writer
from tkr_search.indexing.stores.sqlite import SqliteStore

_QUICK_POSTS = 1000
_THEME_NAME = re.compile(r"none|mixed|[^,]+(?:, [^,]+){1,2}")
_log = logging.getLogger("tkr")


class _TemporaryCopy(SqliteStore):
    """Stands in for a store that cannot be written, and like it takes no changes."""

    def __init__(self, name: str, posts: Iterable[Post], workers: int) -> None:
        self._folder = TemporaryDirectory(prefix="tkr-", ignore_cleanup_errors=True)
        path = Path(self._folder.name, "copy.db")
        rebuild(SqliteStore(path, create=True), posts, workers=workers)
        super().__init__(path)
        self.name = name

    def writer(self, *, rebuild: bool = False) -> AbstractContextManager[Writer]:  # type: ignore[override]
        raise Unwritable(f"Cannot change the store {self.name}; check that it can be written.")

    def close(self) -> None:
        super().close()
        self._folder.cleanup()


def _in_format_3(post: Post) -> Post:
    """Format 2 let two fields share a key, and did not say which ones `tkr themes` had stored."""
    apart = names_apart(post.fields)
    fields = {apart.get(name, name): value for name, value in post.fields.items()}
    themes = [
        field_key(each)
        for name, value in fields.items()
        if type(value) is int and _is_theme_name(fields.get(f"{name}_name"))
        for each in (name, f"{name}_name")
    ]
    return replace(post, fields=fields, computed=tuple(sorted({*post.computed, *themes})))


def _is_theme_name(value: object) -> bool:
    return isinstance(value, str) and value == value.lower() and bool(_THEME_NAME.fullmatch(value))


def upgraded(store: Store, workers: int) -> Store:
    """The store in this release's format or, if it cannot be written, a temporary copy that is.

    A failure or a kill loses nothing, and the next call starts again.
    """
    level = logging.WARNING if list(islice(store.scan(), _QUICK_POSTS, _QUICK_POSTS + 1)) else logging.INFO
    posts = map(_in_format_3, store.scan())
    try:
        store.require_writable()
    except Unwritable:
        _log.log(level, "%s cannot be written, so a temporary copy of it is upgraded each time.", store.name)
        return _TemporaryCopy(store.name, posts, workers)
    with store.writer():  # another process may be at it; this waits for that one
        if not store.is_outdated():
            return store
    _log.log(
        level, "Upgrading %s to this release's format. It takes as long as indexing did, once.", store.name
    )
    rebuild(store, posts, workers=workers)
    return store
