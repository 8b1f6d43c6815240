"""Numbers of posts over time, in periods that suit a chart."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from typing import Any, get_args

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.protocol import PERIOD_LENGTHS, Interval, Selection, Store
from tkr_search.indexing.zones import is_repeated, local_time, stored_time
from tkr_search.selection import note
from tkr_search.tables import Table

_MOST_DAYS_BY_HOUR = 7
_MOST_DAYS_BY_DAY = 200
_NEARLY_ALL = 0.95
_FEWEST_AT_A_PEAK, _PEAK_OVER_MEAN = 5, 1.5


@dataclass(frozen=True)
class Period:
    """The posts of one `period`, spelled 2025-03, 2025-03-04 or 2025-03-04T09."""

    period: str
    posts: int


@dataclass(frozen=True)
class Timeline(Table):
    """Numbers of posts in the `timezone`'s periods that have any. `undated` posts have no time."""

    interval: Interval
    periods: list[Period]
    undated: int = 0
    timezone: str = "UTC"

    def rows(self) -> Iterable[dict[str, Any]]:
        return map(vars, self.periods)

    def without_gaps(self) -> list[Period]:
        """The periods, and those between them that have no posts."""
        return with_empty_periods(self.periods, every_period(self.periods))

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
    """The names of all periods from the earliest of these to the latest."""
    import numpy

    if not (names := [each.period for each in periods]):
        return []
    first, last = numpy.datetime64(min(names)), numpy.datetime64(max(names))
    return list(map(str, numpy.arange(first, last + 1)))


def with_empty_periods(periods: Iterable[Period], names: Iterable[str]) -> list[Period]:
    posts = {each.period: each.posts for each in periods}
    return [Period(name, posts.get(name, 0)) for name in names]


def period_holding(time: str, interval: Interval, zone: str = "UTC") -> str:
    """The zone's period in which a stored time lies."""
    return local_time(time, zone)[: PERIOD_LENGTHS[interval]]


def note_repeated_hours(hours: Iterable[str], zone: str) -> None:
    """Notes the hours that are longer than others, because the zone's clocks went back."""
    if zone != "UTC" and (repeated := sorted({hour for hour in hours if is_repeated(f"{hour}:59", zone)})):
        note(f"Clocks in {zone} went back in {', '.join(repeated[:5])}; such an hour counts both its passes.")


def _chart_interval(first_day: str, last_day: str) -> Interval:
    days = (date.fromisoformat(last_day) - date.fromisoformat(first_day)).days + 1
    return "hour" if days <= _MOST_DAYS_BY_HOUR else "day" if days <= _MOST_DAYS_BY_DAY else "month"


def without_strays(store: Store, selection: Selection) -> Selection:
    """The selection, narrowed to the days that hold nearly all its posts, if they make a finer chart.

    A few posts from years later would put a whole event into one bar.
    """
    by_day = store.timeline(selection, "day")
    days, so_far = list(by_day), [0, *accumulate(by_day.values())]
    spans = [
        (days[at], days[end - 1])
        for at in range(len(days))
        if (end := bisect_left(so_far, so_far[at] + _NEARLY_ALL * so_far[-1])) <= len(days)
    ]
    if not spans:
        return selection
    first, last = min(spans, key=lambda span: date.fromisoformat(span[1]) - date.fromisoformat(span[0]))
    if _chart_interval(first, last) == _chart_interval(days[0], days[-1]):
        return selection
    since, until = (
        stored_time(f"{first}T00:00:00", selection.timezone),
        stored_time(f"{last}T23:59:59", selection.timezone, last=True),
    )
    return selection._replace(
        since=max(since, selection.since or since), until=min(until, selection.until or until)
    )


def _chart_counts(store: Store, selection: Selection) -> tuple[Interval, dict[str, int]]:
    by_day = store.timeline(selection, "day")
    if not by_day:
        return "day", {}
    interval = _chart_interval(min(by_day), max(by_day))
    if interval == "hour":
        return "hour", store.timeline(selection, "hour")
    if interval == "day":
        return "day", by_day
    by_month: Counter[str] = Counter()
    for day, posts in by_day.items():
        by_month[period_holding(day, "month")] += posts
    return "month", by_month


def count_over_time(store: Store, selection: Selection, interval: Interval | None) -> Timeline:
    if interval and interval not in get_args(Interval):
        raise TkrError(f"interval must be hour, day or month, not {interval!r}.")
    used, counts = (
        (interval, store.timeline(selection, interval)) if interval else _chart_counts(store, selection)
    )
    size = store.size(selection)
    note_repeated_hours(counts if used == "hour" else (), selection.timezone)
    return Timeline(
        used,
        [Period(period, posts) for period, posts in counts.items()],
        size.posts - size.dated,
        selection.timezone,
    )
