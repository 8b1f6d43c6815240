"""Numbers of posts, their shares and sums, by time, account, hashtag, language, domain or any field."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar, NamedTuple, cast, get_args
from urllib.parse import urlsplit

from tkr_search.concepts.timeline import note_repeated_hours, period_holding
from tkr_search.indexing.post import Post, Value, field_key
from tkr_search.indexing.stores import labels
from tkr_search.indexing.stores.labels import Match, label_span, labels_named, value_counts
from tkr_search.indexing.stores.protocol import Interval, Selection, Store
from tkr_search.selection import BadSelection, listed, note, require_field
from tkr_search.tables import Table
from tkr_search.wording import counted

TIMES = get_args(Interval)
MOST_DIMENSIONS = 4
_MOST_CELLS = 2_000_000
_LABELS = {
    "author": labels.AUTHOR,
    "mention": labels.MENTION,
    "reposted": labels.REPOSTED,
    "language": labels.LANGUAGE,
}
_SEVERAL_IN_A_POST = ("hashtag", "mention", "reposted", "domain")


@dataclass(frozen=True)
class Count:
    """The posts with one value, or with a list of one for each `by`. `share` is of all the posts selected."""

    value: Value | list[Value]
    posts: int
    share: float
    sum: int | float | None = None

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class Tally(Table):
    """Numbers of posts for each value of `by` or, if that is a list, for each combination of values.

    Of all the `posts` selected, `missing` lack a value. There are so many different `values`, of which
    `counts` may hold only the first. A post counts once for each of its hashtags, mentions and domains, so
    their shares can add up to more than 1. `sum` is that of the field `sum_of` over all posts, each once.
    """

    BUILT_IN: ClassVar = (*TIMES, "hashtag", *_LABELS, "domain", "all")

    by: str | list[str]
    counts: list[Count]
    missing: int
    posts: int
    values: int
    timezone: str = "UTC"
    sum_of: str | None = None
    sum: int | float | None = None

    @property
    def dimensions(self) -> list[str]:
        return listed(self.by)

    @property
    def is_by_time(self) -> bool:
        return self.by in TIMES

    @property
    def counts_posts_twice(self) -> bool:
        """Whether a post may be in several of the counts."""
        return any(by in _SEVERAL_IN_A_POST for by in self.dimensions)

    @property
    def columns(self) -> list[str]:
        """The names of a row's cells. A cross-table has a column for each `by`."""
        own = ["posts", "share", *["sum"] * bool(self.sum_of)]
        names = ["value"] if isinstance(self.by, str) else self.by
        return [*(f"fields.{name}" if name in own else name for name in names), *own]

    def rows(self) -> Iterable[dict[str, Any]]:
        columns = self.columns
        for each in self.counts:
            values = each.value if isinstance(each.value, list) else [each.value]
            yield dict(zip(columns, [*values, each.posts, each.share, each.sum], strict=False))


class _Cell(NamedTuple):
    values: tuple[Value, ...]
    posts: int
    sum: int | float | None = None


def _label_name(store: Store, by: str) -> str | None:
    """The name of the labels that hold the values of `by`, if any do."""
    if by in Tally.BUILT_IN:
        if store.has_label(Match((label_span(by),))):
            note(f"This counts by each post's own {by}; fields.{by} counts by the field of that name.")
        return _LABELS.get(by)
    field = by.removeprefix("fields.")
    require_field(store, field, Tally.BUILT_IN)
    return field


def _from_index(store: Store, selection: Selection, by: str) -> tuple[list[_Cell], int, int]:
    """The cells of one dimension, the number of posts, and the number of those that have a value."""
    name, size = _label_name(store, by), store.size(selection)
    found: Iterable[tuple[Value, int]]
    if name:
        span = label_span(name)
        found = [(each.value, each.posts) for each in value_counts(store.count_labels(selection, span))]
        having = (
            store.size(selection.with_labels(Match((span,)))).posts
            if by in _SEVERAL_IN_A_POST
            else sum(posts for _, posts in found)
        )
    elif by == "all":
        found, having = [("all", size.posts)], size.posts
    elif by == "hashtag":
        found, having = sorted(store.count_hashtags(selection).items()), size.tagged
    else:
        found, having = store.timeline(selection, cast(Interval, by)).items(), size.dated
    return [_Cell((value,), posts) for value, posts in found], size.posts, having


def linked_domains(post: Post) -> set[str]:
    """The hosts that a post links to, in lower case and without "www."."""
    from tkr_search.indexing.formats.links import kept_links, text_links

    hosts = set()
    for link in post.links or kept_links(text_links(post.text), post.quote and post.quote.id):
        with suppress(ValueError):
            hosts.add((urlsplit(link).hostname or "").rstrip(".").removeprefix("www."))
    return hosts - {""}


class _Dimension:
    """Reads one `by` from each post as keys, and remembers how each key is spelled."""

    def __init__(self, store: Store, by: str, zone: str) -> None:
        self._by, self._zone, self._name = by, zone, _label_name(store, by)
        self._labels: Counter[str] = Counter()
        self.unexpanded = 0

    def keys(self, post: Post, hashtags: Sequence[str]) -> Iterable[str]:
        if self._name:
            self._labels.update(own := labels_named(post, self._name))
            return set(map(labels.label_key, own))
        if self._by == "domain":
            domains = linked_domains(post)
            self.unexpanded += not domains and "://" in post.text
            return domains
        if self._by in ("hashtag", "all"):
            return hashtags if self._by == "hashtag" else ["all"]
        return (
            [period_holding(post.created_at, cast(Interval, self._by), self._zone)] if post.created_at else []
        )

    def speller(self) -> Callable[[str], Value]:
        """A call that gives a key's value, in its commonest spelling."""
        values = {each.key: each.value for each in value_counts(self._labels.items())}
        return values.__getitem__ if self._name else str


def field_number(post: Post, field: str) -> int | float | None:
    label = next(iter(labels_named(post, field)), None)
    if label is None or not labels.label_key(label).startswith(labels.NUMBER):
        return None
    number = labels.as_number(labels.label_spelling(label))
    return int(number) if number is not None and number.is_integer() and abs(number) < 2**53 else number


def _total(numbers: Sequence[int | float]) -> int | float:
    whole = sum(numbers)
    return whole if isinstance(whole, int) and abs(whole) < 2**63 else math.fsum(numbers)


def _tagged_posts(store: Store, selection: Selection, by: list[str]) -> Iterator[tuple[Post, Sequence[str]]]:
    if "hashtag" in by:
        return ((post, analysis.hashtags) for post, analysis in store.by_text(selection))
    return ((post, ()) for post in store.scan(selection))


def _from_posts(
    store: Store, selection: Selection, by: list[str], sum_of: str | None
) -> tuple[list[_Cell], int, int, int | float | None]:
    """As `_from_index`, and the whole sum, by reading every post: no index says which values go together."""
    dimensions = [_Dimension(store, each, selection.timezone) for each in by]
    counts: Counter[tuple[str, ...]] = Counter()
    numbers: defaultdict[tuple[str, ...], list[int | float]] = defaultdict(list)
    posts = having = 0
    for post, hashtags in _tagged_posts(store, selection, by):
        keys = [list(each.keys(post, hashtags)) for each in dimensions]
        if len(counts) + math.prod(map(len, keys)) > _MOST_CELLS:
            raise BadSelection(f"That table has over {_MOST_CELLS:,} cells; select fewer posts.")
        counts.update(cells := list(product(*keys)))
        posts, having = posts + 1, having + bool(cells)
        if sum_of and (number := field_number(post, sum_of)) is not None:
            for cell in ((), *cells):
                numbers[cell].append(number)
    if sum_of and (lacking := posts - len(numbers[()])):
        note(f"The sums leave out {counted(lacking, 'post')} whose {sum_of} is missing or is no number.")
    if unexpanded := sum(each.unexpanded for each in dimensions):
        note(
            f"No domain is known for {counted(unexpanded, 'post')} whose links are shortened or cut, as t.co."
        )
    spellers = [each.speller() for each in dimensions]
    found = [
        _Cell(
            tuple(spell(key) for spell, key in zip(spellers, cell, strict=True)),
            count,
            _total(numbers.get(cell, ())) if sum_of else None,
        )
        for cell, count in sorted(counts.items())
    ]
    return found, posts, having, _total(numbers[()]) if sum_of else None


def _summable(store: Store, name: str) -> str:
    field = field_key(name).removeprefix("fields.")
    require_field(store, field)
    if not store.has_label(Match((label_span(field, labels.NUMBER),))):
        raise BadSelection(f"{field} holds no numbers to sum.")
    return field


def tally(
    store: Store, selection: Selection, by: str | Sequence[str], limit: int | None, sum_of: str | None = None
) -> Tally:
    """Counts the selection's posts by one `by` or several, or "all" as one, and sums the field `sum_of`.

    If the first `by` is a time, periods come in order. Otherwise the largest sums, or counts, come first.
    """
    names = list(map(field_key, listed(by))) or ["all"]
    if len(names) > MOST_DIMENSIONS or len(set(names)) < len(names):
        raise BadSelection(f"Count by at most {MOST_DIMENSIONS} things, each named once.")
    with store.snapshot():
        field, total = None if sum_of is None else _summable(store, sum_of), None
        if len(names) > 1 or field or names == ["domain"]:
            cells, posts, having, total = _from_posts(store, selection, names, field)
        else:
            cells, posts, having = _from_index(store, selection, names[0])
    cells.sort(key=lambda cell: (cell.values[0] if names[0] in TIMES else "", -(cell.sum or 0), -cell.posts))
    if "hour" in names:
        note_repeated_hours((str(cell.values[names.index("hour")]) for cell in cells), selection.timezone)
    is_one = len(names) == 1
    counts = [
        Count(
            cell.values[0] if is_one else list(cell.values), cell.posts, cell.posts / (posts or 1), cell.sum
        )
        for cell in cells[:limit]
    ]
    by = names[0] if is_one else names
    return Tally(by, counts, posts - having, posts, len(cells), selection.timezone, field, total)
