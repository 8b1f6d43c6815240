"""Giving fields to posts that are in a store already."""

from collections.abc import Iterable, Mapping
from typing import Any

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.formats.fields import FieldReader
from tkr_search.indexing.post import Post, field_key, with_fields
from tkr_search.indexing.stores.labels import COMPUTED, Match, by_account, label_span
from tkr_search.indexing.stores.protocol import Selection, Store

_POSTS_PER_TURN = 20_000


def _refuse(why: str) -> None:
    raise TkrError(f"Cannot store that: {why}.")


def is_users_field(store: Store, name: str) -> bool:
    """Whether any post has a value of that field which no `--store-as` wrote."""
    having, computed = Match((label_span(field_key(name)),)), by_account([COMPUTED], [field_key(name)])
    return store.has_label(having) and bool(
        store.size(Selection(labels=(having, computed._replace(wanted=False)))).posts
    )


def set_fields(store: Store, changes: Iterable[tuple[Post, Mapping[str, Any]]], are_computed: bool) -> int:
    """Gives the posts their fields, and returns how many of them the store has.

    No lock is held while `changes` are made.
    """
    found, reader = 0, FieldReader(None, _refuse)
    for some in batched(changes, _POSTS_PER_TURN):
        by_key: dict[str, dict[str, Any]] = {}
        for post, fields in some:
            by_key.setdefault(post.key, {}).update(reader.read(fields))
        with store.writer() as writer:
            stored = {post.key: post for post in store.find(keys=by_key)}
            writer.rewrite(
                [
                    with_fields(post, by_key[key], list(map(field_key, by_key[key])) if are_computed else ())
                    for key, post in stored.items()
                ]
            )
        found += sum(post.key in stored for post, _ in some)
    return found
