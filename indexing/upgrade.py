"""Bringing a store of an earlier release up to date, by rebuilding it from its own posts."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tkr_search.indexing.formats.conversation import with_conversation
from tkr_search.indexing.formats.fields import names_apart
from tkr_search.indexing.pipeline import rebuild
from tkr_search.indexing.post import Post, field_key
from tkr_search.indexing.stores.protocol import Store, Unwritable, Writer
from tkr_search.indexing.stores.sqlite import SqliteStore
from tkr_search.indexing.text.cleanup import fold
from tkr_search.indexing.text.spellings import run_together

_QUICK_POSTS = 1000
_MOST_UNSEEN = 0.1  # of a field's concepts; a post may have been forgotten since
_log = logging.getLogger("tkr")


class _TemporaryCopy(SqliteStore):
    """Stands in for a store that cannot be written, and like it takes no changes."""

    def __init__(self, name: str, posts: Iterable[Post], workers: int) -> None:
        self._folder = TemporaryDirectory(prefix="tkr-", ignore_cleanup_errors=True)
        path = Path(self._folder.name, "copy.db")
        rebuild(SqliteStore(path, create=True), posts, workers=workers)
        super().__init__(path)
        self.name = name

    def writer(self, **_: bool) -> AbstractContextManager[Writer]:  # type: ignore[override]
        raise Unwritable(f"Cannot change the store {self.name}; check that it can be written.")

    def close(self) -> None:
        super().close()
        self._folder.cleanup()


def _numbered_names(post: Post) -> Iterator[tuple[str, int, str]]:
    """The pairs of fields like `theme` and `theme_name`: the first one's name, and both values."""
    for field, number in post.fields.items():
        if type(number) is int and isinstance(name := post.fields.get(f"{field}_name"), str):
            yield field, number, name


def _theme_fields(posts: Iterable[Post]) -> set[tuple[str, int, str]]:
    """The themes that `tkr themes` stored, which format 2 did not record. Unlike a user's own categories,
    each is named by up to three concepts of its own posts, and most by more than one."""
    unseen: dict[tuple[str, int, str], set[str]] = {}
    for post in posts:
        for theme in _numbered_names(post):
            if concepts := unseen.setdefault(theme, set(theme[2].split(", ")) - {"none", "mixed"}):
                text = run_together(fold(post.text))
                concepts -= {each for each in concepts if run_together(each) in text}
    by_field = defaultdict(list)
    for theme in unseen:
        by_field[theme[0]].append(theme)
    found = set()
    for themes in by_field.values():
        concepts_named = sum(len(name.split(", ")) for _, _, name in themes if name not in ("none", "mixed"))
        are_held = sum(len(unseen[theme]) for theme in themes) <= _MOST_UNSEEN * concepts_named
        if are_held and concepts_named > len(themes):
            found.update(themes)
    return found


def _in_format_3(store: Store) -> Iterator[Post]:
    """The store's posts, with fields that shared a key kept apart, stored themes marked as computed, and the
    parents, quotes and links that their fields hold."""
    themes = _theme_fields(store.scan())
    for post in store.scan():
        apart = names_apart(post.fields)
        computed = [
            field_key(each)
            for field, _, _ in themes.intersection(_numbered_names(post))
            for each in (field, f"{field}_name")
        ]
        fields = {apart.get(name, name): value for name, value in post.fields.items()}
        yield with_conversation(
            replace(post, fields=fields, computed=tuple(sorted({*post.computed, *computed})))
        )


def upgraded(store: Store, workers: int) -> Store:
    """The store in this release's format or, if it cannot be written, a temporary copy that is.

    A failure or a kill loses nothing, and the next call starts again.
    """
    level = logging.WARNING if list(islice(store.scan(), _QUICK_POSTS, _QUICK_POSTS + 1)) else logging.INFO
    posts = _in_format_3(store)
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
