"""Dates in questions and in answers, as dateparser reads them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any, TypeVar

from dateutil.relativedelta import relativedelta

from tkr_search.indexing.text.spacy_rules import spacy_stop_words
from tkr_search.indexing.times import AmbiguousTime, names_own_zone, parse_time
from tkr_search.indexing.zones import typed_time

T = TypeVar("T")
_WORD = re.compile(r"\w+(?:[:./+-]\w+)*")
_LONGEST_DATE = 9  # words
_MOST_WORDS_SEARCHED = 60
# What a date leaves out is taken from a base, so only what it states comes out the same from both.
_BASES = (datetime(2000, 1, 11, 9), datetime(2004, 7, 23, 17))
_PARTS = ("year", "month", "day")
_UNITS = (("years", "%Y"), ("months", "%Y-%m"), ("days", "%Y-%m-%d"), ("seconds", "%Y-%m-%dT%H:%M:%S"))
# Hours from UTC, each with a rough share of the posts in English.
_ZONES = {-8: 0.15, -6: 0.15, -5: 0.3, 0: 0.15, 2: 0.07, 5.5: 0.06, 8: 0.07, 10: 0.05}
_NIGHT, _POSTING_AT_NIGHT = range(1, 6), 0.25
_DAY_ENDS_LATE_BY = 3  # hours: at one in the morning, "tonight" is still the evening before
_LIKELY_ENOUGH = 0.7


@lru_cache(maxsize=16)
def _parser(base: datetime, kind: str, direction: str) -> Any:
    from dateparser.date import DateDataParser

    settings = {"RELATIVE_BASE": base, "PARSERS": [kind], "PREFER_DATES_FROM": direction}
    zones = {"TIMEZONE": "UTC", "TO_TIMEZONE": "UTC", "RETURN_AS_TIMEZONE_AWARE": False}
    return DateDataParser(["en"], settings=settings | zones | {"RETURN_TIME_AS_PERIOD": True})


def _spans(text: str, read: Callable[[str], T | None]) -> Iterator[tuple[int, int, T]]:
    """The longest runs of words that `read` makes something of, with their offsets, from left to right."""
    words = list(_WORD.finditer(text))[:_MOST_WORDS_SEARCHED]
    stop_words, first = spacy_stop_words("en") - {"am", "may", "last", "this"}, 0
    while first < len(words):
        for last in range(min(first + _LONGEST_DATE, len(words)) - 1, first - 1, -1):
            start, end = words[first].start(), words[last].end()
            is_trimmed = stop_words.isdisjoint([words[first][0].lower(), words[last][0].lower()])
            if is_trimmed and (found := read(text[start:end])) is not None:
                yield start, end, found
                first = last
                break
        first += 1


@dataclass(frozen=True)
class NamedDate:
    """A date in a question. `precision` is 1 for a year, 2 for a month, 3 for a day and 4 for a time of day.
    It is 0 for one that cannot be placed, such as "Wednesday" or "2/4/2025". It is in the `zone`, unless
    it names its own."""

    words: str
    moment: datetime
    precision: int
    has_year: bool
    start: int = 0
    zone: str = "UTC"

    def spelled(self, near: str | None = None, later_by: int = 0) -> str:
        """The date as `--since` takes it, or one so many years, months, days or seconds later.

        Without a year, it takes the one nearest to the time `near`.
        """
        moment = self.moment
        if near and not self.has_year:
            time = datetime.fromisoformat(parse_time(near) or "").replace(tzinfo=None)
            years = [moment + timedelta(days=365.25 * (time.year - moment.year + by)) for by in (-1, 0, 1)]
            year = min(years, key=lambda each: abs(each - time)).year
            moment = moment.replace(
                year=year, day=min(moment.day, 28) if moment.month == 2 and year % 4 else moment.day
            )
        unit, form = _UNITS[self.precision - 1]
        form += "Z" * (unit == "seconds" and names_own_zone(self.words))  # the parser gave it in UTC
        return (moment + relativedelta(**{unit: later_by})).strftime(form)

    def bounds(self, near: str | None = None) -> tuple[str, str] | None:
        """Its first and last second, if it can be placed."""
        near = near if near and "1900" < near < "2100" else None
        if not self.precision or not (self.has_year or near):
            return None
        try:
            first, last = (typed_time(self.spelled(near), self.zone, is_last) for is_last in (False, True))
        except ValueError:  # the zone's clocks skip it
            return None
        return first or "", last or ""


def _named_date(words: str) -> NamedDate | None:
    if words.isalpha() and words.islower() and len(words) <= 3:  # "may" and "sat" are verbs
        return None
    if words.replace(".", "").isdigit() and words.count(".") < 2 and not re.fullmatch(r"(19|20)\d\d", words):
        return None
    one, other = (_parser(base, "absolute-time", "current_period").get_date_data(words) for base in _BASES)
    if not (one.date_obj and other.date_obj):
        return None
    has_year, has_month, has_day = (getattr(one.date_obj, at) == getattr(other.date_obj, at) for at in _PARTS)
    if has_year and not 1900 < one.date_obj.year < 2100:
        return NamedDate(words, one.date_obj, 0, False) if has_day else None
    precision = (3 + (one.period == "time") if has_day else 2) if has_month else int(has_year)
    try:
        parse_time(words)
    except AmbiguousTime:
        precision = 0
    except ValueError:
        pass
    return NamedDate(words, one.date_obj, precision, has_year and precision > 0)


def named_dates(question: str) -> list[NamedDate]:
    """The dates in a question. One such as "yesterday" counts, but cannot be placed."""
    dates = [replace(found, start=start) for start, _, found in _spans(question, _named_date)]
    relative = () if dates else _spans(question, lambda words: _days_from_post(words) or None)
    return dates or [NamedDate(question[start:end], _BASES[0], 0, False, start) for start, end, _ in relative]


def without_date(question: str, named: NamedDate) -> str:
    """The question without the date, and without the "in" or "as of" that leads up to it."""
    start = named.start if question.startswith(named.words, named.start) else question.rfind(named.words)
    if start < 0:
        return question
    words = question[:start].split()
    if words and words[-1].lower() in spacy_stop_words("en") and not words[-1].isupper():
        is_pair = len(words) > 1 and all(len(word) == 2 and not word.isupper() for word in words[-2:])
        del words[-1 - is_pair :]
    return (" ".join(words).rstrip(",") + question[start + len(named.words) :]).lstrip(",: ")


def _days_from_post(words: str) -> int | None:
    """-1 for "last night", 0 for "today" and 1 for "tomorrow". None for a length of time, such as "a day"."""
    if any(map(str.isdigit, words)):
        return None
    days = set()
    for base, direction in zip(_BASES, ("past", "future"), strict=True):
        found, an_hour_on = (
            _parser(each, "relative-time", direction).get_date_data(words)
            for each in (base, base + timedelta(hours=1))
        )
        if not found.date_obj or found.period in ("week", "month", "year"):
            return None
        if found.date_obj.time() not in (base.time(), an_hour_on.date_obj.time()):
            return None
        days.add((found.date_obj.date() - base.date()).days)
    return days.pop() if len(days) == 1 and abs(min(days)) <= 2 else None


def _local_day(posted: datetime, others: Sequence[str]) -> date | None:
    """The day that it was for a post's author, if that is likely enough.

    A post has no time zone. One is less likely if it puts the hours of the `others` on the subject at night.
    """
    hours = {int(time[11:13]) for time in others}
    odds: dict[date, float] = {}
    for offset, share in _ZONES.items():
        day = (posted + timedelta(hours=offset - _DAY_ENDS_LATE_BY)).date()
        at_night = sum(int(hour + offset) % 24 in _NIGHT for hour in hours)
        odds[day] = odds.get(day, 0) + share * _POSTING_AT_NIGHT**at_night
    day = max(odds, key=odds.__getitem__)
    return day if odds[day] >= _LIKELY_ENOUGH * sum(odds.values()) else None


def with_calendar_date(answer: str, posted: str, others: Sequence[str]) -> str:
    """The answer with "tonight" or the like as a date or, if the day is in doubt, with its post's time."""
    if not "0002" < posted < "9999" or not (found := next(_spans(answer, _days_from_post), None)):
        return answer
    (start, end, days), time = found, datetime.fromisoformat(posted)
    if not (day := _local_day(time, [posted, *others])):
        return f"{answer} (posted {time.day} {time:%B %Y, %H:%M} UTC)"
    day += timedelta(days=days)
    before = answer[:start] + "on " * any(map(str.isdigit, answer[:start]))
    return f"{before}{day.day} {day:%B %Y}{answer[end:]}"
