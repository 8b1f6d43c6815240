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
_FEWEST_AT_A_PEAK, _PEAK_OVER_MEAN = 5, 1.5
_LENGTHS = {"month": 7, "day": 10, "hour": 13}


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

    def without_gaps(self) -> list[Period]:
        """With the periods between that have no posts."""
        return filled(self.periods, every_period(self.periods))

    def peaks(self, limit: int) -> list[Period]:
        """The busiest periods that stand above their neighbours and well above the mean, in time order."""
        periods = self.without_gaps()
        counts, reach = [each.posts for each in periods], 1 + len(periods) // 20
        least = max(_FEWEST_AT_A_PEAK, _PEAK_OVER_MEAN * sum(counts) / max(1, len(counts)))
        found = [
            each
            for at, each in enumerate(periods)
            if each.posts >= least
            and each.posts > max(counts[max(0, at - reach) : at], default=0)
            and each.posts >= max(counts[at : at + reach + 1])
        ]
        return sorted(sorted(found, key=lambda each: -each.posts)[:limit], key=lambda each: each.period)


def every_period(periods: Iterable[Period]) -> list[str]:
    """The names of all from the earliest of them to the latest."""
    import numpy

    if not (names := [each.period for each in periods]):
        return []
    first, last = numpy.datetime64(min(names)), numpy.datetime64(max(names))
    return list(map(str, numpy.arange(first, last + 1)))


def filled(periods: Iterable[Period], names: Iterable[str]) -> list[Period]:
    posts = {each.period: each.posts for each in periods}
    return [Period(name, posts.get(name, 0)) for name in names]


def period_of(time: str, interval: Interval) -> str:
    return time[: _LENGTHS[interval]]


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
        by_month[period_of(day, "month")] += posts
    return "month", by_month


def timeline_of(store: Store, selection: Selection, interval: Interval | None) -> Timeline:
    if interval and interval not in get_args(Interval):
        raise TkrError(f"interval must be hour, day or month, not {interval!r}.")
    used, counts = (interval, store.timeline(selection, interval)) if interval else _fitting(store, selection)
    size = store.size(selection)
    return Timeline(
        used, [Period(period, posts) for period, posts in counts.items()], size.posts - size.dated
    )
