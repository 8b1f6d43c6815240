"""Giving fields to posts that are in a store already."""

from collections.abc import Iterable, Mapping
from typing import Any

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.formats.fields import kept_fields
from tkr_search.indexing.post import Analysis, Post
from tkr_search.indexing.stores.protocol import Store

_POSTS_PER_TURN = 20_000
_KNOWN = Analysis("", (), (), "")  # a store keeps its own analysis of a post whose text stays the same


def _refuse(why: str) -> None:
    raise TkrError(f"Cannot store that: {why}.")


def set_fields(store: Store, changes: Iterable[tuple[Post, Mapping[str, Any]]]) -> int:
    """Returns how many of the posts the store has. No lock is held while `changes` are made."""
    found = 0
    for some in batched(changes, _POSTS_PER_TURN):
        by_key = {post.key: kept_fields(fields, False, None, _refuse) for post, fields in some}
        with store.writer() as writer:
            stored = store.find(keys=by_key)
            writer.add([(post._replace(fields=by_key[post.key]), _KNOWN) for post in stored])
        keys = {post.key for post in stored}
        found += sum(post.key in keys for post, _ in some)
    return found
