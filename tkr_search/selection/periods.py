"""The ends of a period, as a user types them."""

import re
from calendar import monthrange
from datetime import datetime, timedelta

from tkr_search.indexing.times import parse_time

_TIME_OF_DAY = re.compile(r"\d:\d|\dT\d|\d ?[ap]m\b|^\d{9}", re.IGNORECASE)
_MONTH_ALONE = re.compile(r"\d{4}\W+(?:\d\d?|[A-Za-z]+)|(?:\d\d?|[A-Za-z]+)\W+\d{4}")


def shifted(time: str, by: timedelta) -> str:
    """A stored time moved by `by`, but never to before the year 1."""
    moment = datetime.fromisoformat(time).replace(tzinfo=None)
    return (moment + max(by, datetime.min - moment)).isoformat()[:19] + "Z"


def end_of(value: object) -> str | None:
    """The last second of a day, month or year, or else the time itself. Raises ValueError."""
    time, spelling = parse_time(value), str(value).strip()
    if not time or _TIME_OF_DAY.search(spelling):
        return time
    year, month, day = map(int, time[:10].split("-"))
    if len(spelling) == 4:
        month, day = 12, 31
    elif _MONTH_ALONE.fullmatch(spelling):
        day = monthrange(year, month)[1]
    return f"{year:04}-{month:02}-{day:02}T23:59:59Z"
