"""Numbers of posts over time, in periods that suit a chart."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, get_args

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.protocol import Interval, Selection, Store
from tkr_search.tables import Table

_MOST_DAYS_BY_HOUR = 7
_MOST_DAYS_BY_DAY = 200


@dataclass(frozen=True)
class Period:
    """`period` is UTC, spelled 2025-03, 2025-03-04 or 2025-03-04T09."""

    period: str
    posts: int


@dataclass(frozen=True)
class Timeline(Table):
    """Periods without posts are left out. `undated` counts the posts without a time."""

    interval: Interval
    periods: list[Period]
    undated: int = 0

    def rows(self) -> Iterable[dict[str, Any]]:
        return map(vars, self.periods)


def _fitting(store: Store, selection: Selection) -> tuple[Interval, dict[str, int]]:
    by_day = store.timeline(selection, "day")
    if not by_day:
        return "day", {}
    days = (date.fromisoformat(max(by_day)) - date.fromisoformat(min(by_day))).days + 1
    if days <= _MOST_DAYS_BY_HOUR:
        return "hour", store.timeline(selection, "hour")
    if days <= _MOST_DAYS_BY_DAY:
        return "day", by_day
    by_month: Counter[str] = Counter()
    for day, posts in by_day.items():
        by_month[day[:7]] += posts
    return "month", by_month


def timeline_of(store: Store, selection: Selection, interval: Interval | None) -> Timeline:
    if interval and interval not in get_args(Interval):
        raise TkrError(f"interval must be hour, day or month, not {interval!r}.")
    used, counts = (interval, store.timeline(selection, interval)) if interval else _fitting(store, selection)
    size = store.size(selection)
    return Timeline(
        used, [Period(period, posts) for period, posts in counts.items()], size.posts - size.dated
    )
