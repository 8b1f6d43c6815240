"""A selection's posts in a chosen order."""

from collections.abc import Iterator
from typing import cast, get_args

from tkr_search.indexing.post import Post, field_key
from tkr_search.indexing.stores.labels import (
    NUMBER,
    TEXT,
    TIME,
    Match,
    key_span,
    label_span,
    sort_key,
    value_counts,
)
from tkr_search.indexing.stores.protocol import Hit, Order, Selection, Store
from tkr_search.selection import BadSelection, note, require_field

_POSTS_AT_ONCE = 1000


def _key(post: Post, field: str) -> str:
    return next(
        (sort_key(value) for name, value in reversed(dict(post.fields).items()) if field_key(name) == field),
        "",
    )


def _largest_first(store: Store, selection: Selection, field: str, limit: int) -> Iterator[Hit]:
    """The posts by a field's value, the largest first. Counts tell which range holds the next few."""
    require_field(store, field, get_args(Order))
    spans = [label_span(field, kind) for kind in (NUMBER, TIME)]
    if not (span := next((each for each in spans if store.has_label(Match((each,)))), None)):
        raise BadSelection(f"{field} holds no numbers or times to sort by.")
    if store.has_label(Match((label_span(field, TEXT),))):
        note(f"Some values of {field} are text, not numbers; their posts come last.")
    values = value_counts(store.count_labels(selection, span))
    while values:
        group = [values.pop()]
        posts = group[0].posts
        while values and posts < limit and posts + values[-1].posts <= _POSTS_AT_ONCE:
            group.append(values.pop())
            posts += group[-1].posts
        within = Match(((key_span(field, group[-1].key)[0], key_span(field, group[0].key)[1]),))
        hits = store.search(
            selection.with_labels(within), min(posts, max(limit, _POSTS_AT_ONCE)), copies=True, order="newest"
        )
        yield from sorted(hits, key=lambda hit: _key(hit.post, field), reverse=True)
    yield from store.search(selection.with_labels(Match((span,), False)), limit, copies=True, order="newest")


def sorted_hits(
    store: Store, selection: Selection, sort: str, limit: int, offset: int, copies: bool
) -> list[Hit]:
    """A page of the selection's posts, in the order of `sort`.

    `sort` is an `Order`, or a field of numbers or times: the largest come first, and last the posts that lack
    it.
    """
    sort = {"time": "newest"}.get(field_key(sort), field_key(sort))
    if sort in get_args(Order):
        return store.search(selection, limit, copies=copies, order=cast(Order, sort), offset=offset)
    kept: dict[str, Hit] = {}
    for hit in _largest_first(store, selection, sort.removeprefix("fields."), offset + limit):
        kept.setdefault(hit.post.key if copies else hit.analysis.fingerprint, hit)
        if len(kept) == offset + limit:
            break
    return list(kept.values())[offset:]
