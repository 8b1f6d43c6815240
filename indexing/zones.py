"""The time zone in which days and hours are counted and typed. Stored times stay UTC.

A zone goes by its name: "UTC", a place such as "Europe/Paris", or an offset such as "+05:30". A clock time
is spelled as a stored time is, but without the Z.
"""

from datetime import UTC, datetime, timedelta, tzinfo
from difflib import get_close_matches
from functools import lru_cache
from zoneinfo import ZoneInfo, available_timezones

from tkr_search.indexing.times import names_own_zone, parse_end, parse_time, parse_zone

_SECOND, _QUARTER = timedelta(seconds=1), timedelta(minutes=15)
_EARLIEST, _LATEST = "0001-01-03", "9999-12-29"  # beyond these, a shift could leave the calendar


@lru_cache(maxsize=64)
def zone_name(typed: str) -> str:
    """The name of the zone that was typed. Raises ValueError.

    An abbreviation such as EST or CET is refused: people use it both with summer time and without.
    """
    spelling = typed.strip().replace("−", "-")
    if spelling.upper() in ("UTC", "GMT", "Z", "ETC/UTC"):
        return "UTC"
    if not spelling.upper().removeprefix("UTC").removeprefix("GMT")[:1].isalpha():
        offset = parse_zone(spelling.upper()).utcoffset(None)
        if offset is None or offset % _QUARTER or abs(offset) > timedelta(hours=14):
            raise ValueError(f"no time zone has the offset {typed[:50]!r}; write one as +05:30")
        hours, minutes = divmod(abs(offset).seconds // 60, 60)
        return f"{'-' if offset.days < 0 else '+'}{hours:02}:{minutes:02}" if offset else "UTC"
    places = {name.lower(): name for name in available_timezones() if "/" in name}
    if (sought := spelling.lower().replace(" ", "_")) in places:
        return places[sought]
    near = [name for name in places if name.endswith(f"/{sought}")] or get_close_matches(
        sought[:50], places, 1
    )
    example = places[min(near)] if near else "America/New_York"
    raise ValueError(
        f"name the time zone {typed[:50]!r} by a place, such as {example}, or an offset such as +05:30"
    )


def _rules(zone: str) -> tzinfo:
    return parse_zone(zone) if zone[0] in "+-" else ZoneInfo(zone)


def local_time(time: str, zone: str) -> str:
    """A stored time as it is in the zone, with its offset: 2025-03-04T09:00:00+01:00."""
    if zone == "UTC" or not _EARLIEST < time < _LATEST:
        return time
    return datetime.fromisoformat(time).astimezone(_rules(zone)).isoformat()


def _moment(clock: datetime, zone: str, last: bool) -> datetime:
    return clock.replace(tzinfo=_rules(zone), fold=last).astimezone(UTC)


def _is_skipped(clock: datetime, zone: str) -> bool:
    return _moment(clock, zone, True) < _moment(clock, zone, False)


def stored_time(clock: str, zone: str, last: bool = False) -> str:
    """The stored time at which the zone's clocks first, or `last`, show that. Raises ValueError if they skip
    it, unless the skip begins there or, if `last`, ends there: a day has ends even if it has no midnight."""
    if zone == "UTC" or not _EARLIEST < clock < _LATEST:
        return f"{clock[:19]}Z"
    shown = datetime.fromisoformat(clock[:19])
    if _is_skipped(shown, zone) and _is_skipped(shown + _SECOND if last else shown - _SECOND, zone):
        raise ValueError(f"clocks in {zone} skip {clock[:16]}; give a time before or after, or an offset")
    return _moment(shown, zone, last).isoformat()[:19] + "Z"


def is_repeated(clock: str, zone: str) -> bool:
    """Whether the zone's clocks show that twice, as when summer time ends."""
    shown = datetime.fromisoformat(clock[:19])
    return _EARLIEST < clock < _LATEST and _moment(shown, zone, True) > _moment(shown, zone, False)


def typed_time(value: object, zone: str, last: bool = False) -> str | None:
    """The first or `last` second of a typed date or time, which is the zone's unless it names its own."""
    time = parse_end(value) if last else parse_time(value)
    return stored_time(time, zone, last) if time and zone != "UTC" and not names_own_zone(value) else time
