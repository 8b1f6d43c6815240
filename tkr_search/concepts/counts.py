"""Numbers of posts by time, account, hashtag, language or any field."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, cast, get_args

from tkr_search.indexing.post import Value, field_key
from tkr_search.indexing.stores import labels
from tkr_search.indexing.stores.labels import Match, label_span, value_counts
from tkr_search.indexing.stores.protocol import Interval, Selection, Store
from tkr_search.selection import require_field
from tkr_search.tables import Table

_LABELS = {
    "author": labels.AUTHOR,
    "mention": labels.MENTION,
    "reposted": labels.REPOSTED,
    "language": labels.LANGUAGE,
}
_SEVERAL_IN_A_POST = ("mention", "reposted")


@dataclass(frozen=True)
class Count:
    value: Value
    posts: int


@dataclass(frozen=True)
class Tally(Table):
    """Numbers of posts for each value of `by`.

    Of all the `posts` selected, `missing` have no value. There are so many different `values`, of which
    `counts` may hold only the first. A post counts once for each of its hashtags and mentions.
    """

    BUILT_IN: ClassVar = (*get_args(Interval), "hashtag", *_LABELS)

    by: str
    counts: list[Count]
    missing: int
    posts: int
    values: int

    @property
    def is_by_time(self) -> bool:
        return self.by in get_args(Interval)

    def rows(self) -> Iterable[dict[str, Any]]:
        return map(vars, self.counts)


def _label_name(store: Store, by: str) -> str:
    if by in _LABELS:
        return _LABELS[by]
    field = by.removeprefix("fields.")  # the way to a field that has one of the built-in names
    require_field(store, field, Tally.BUILT_IN)
    return field


def tally(store: Store, selection: Selection, by: str, limit: int | None) -> Tally:
    """Counts the selection's posts by `by`. Times come in order, and other values commonest first."""
    by = field_key(by)
    counted: Sequence[tuple[Value, int]]
    with store.snapshot():
        size = store.size(selection)
        if is_by_time := by in get_args(Interval):
            counted, having = list(store.timeline(selection, cast(Interval, by)).items()), size.dated
        elif by == "hashtag":
            counted, having = sorted(store.count_hashtags(selection).items()), size.tagged
        else:
            span = label_span(_label_name(store, by))
            counted = [(each.value, each.posts) for each in value_counts(store.count_labels(selection, span))]
            having = (
                store.size(selection.with_labels(Match((span,)))).posts
                if by in _SEVERAL_IN_A_POST
                else sum(posts for _, posts in counted)
            )
    ordered = counted if is_by_time else sorted(counted, key=lambda entry: -entry[1])
    return Tally(
        by, [Count(*entry) for entry in ordered[:limit]], size.posts - having, size.posts, len(counted)
    )
