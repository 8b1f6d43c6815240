"""Dates as people and platforms spell them, turned into the one spelling that sorts as text."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache, partial
from zoneinfo import ZoneInfo

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_OWN_SPELLING = re.compile(r"\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):\d\d:\d\dZ")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_ISO_WEEK = re.compile(r"\d{4}-?W\d\d")
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-]\d[\d:]*)(?: \(.*\))?")
_OFFSET = re.compile(r"(?:GMT|UTC)? ?(?P<sign>[+-]?)(?P<hours>\d\d?(?:\.\d+)?)(?::?(?P<minutes>[0-5]\d))?")
_ZONES_BY_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "MDT",
    -5: "EST CDT COT PET",
    -4: "EDT VET CLT",
    -3.5: "NST",
    -3: "ADT BRT ART CLST UYT",
    -2.5: "NDT",
    -2: "BRST",
    0: "UTC UT GMT Z WET",
    1: "CET MEZ WEST WAT BST",
    2: "CEST MESZ EET SAST CAT",
    3: "EEST MSK EAT TRT IDT",
    3.5: "IRST",
    4.5: "AFT",
    5: "PKT UZT",
    5.75: "NPT",
    7: "ICT WIB",
    8: "AWST HKT SGT MYT PHT WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST FJT",
    13: "NZDT",
}
_ZONE_HOURS = {name: hours for hours, names in _ZONES_BY_HOURS.items() for name in names.split()}
_MEANINGS = {
    "CST": "North America's Central time (-06:00) or China's (+08:00)",
    "IST": "India's time (+05:30), Israel's (+02:00) or Ireland's (+01:00)",
    "AST": "Atlantic time (-04:00) or Arabia's (+03:00)",
    "GST": "the Gulf's time (+04:00) or South Georgia's (-02:00)",
    "SST": "Samoa's time (-11:00) or Singapore's (+08:00)",
    "AMT": "the Amazon's time (-04:00) or Armenia's (+04:00)",
    "ECT": "Ecuador's time (-05:00) or Central Europe's (+01:00)",
    "BST": "British Summer Time (+01:00) or Bangladesh's time (+06:00)",
}
_FORMAT_2_ZONES = "UTC GMT Z CET CEST JST EST EDT CDT MST MDT PST PDT".split()
_CHANGED_ZONE = re.compile(
    rf"(?<![A-Z])(?:{'|'.join(sorted({*_ZONE_HOURS, *_MEANINGS}.difference(_FORMAT_2_ZONES)))})(?![A-Z])"
)
_LONGEST_SPELLING = 100


class AmbiguousTime(ValueError):
    """Either of the first two numbers could be the month."""


class AmbiguousZone(ValueError):
    """An abbreviation that several time zones have."""

    def __init__(self, name: str) -> None:
        super().__init__(f"the time zone {name} could be {_MEANINGS[name]}; write the offset in its place")


def as_time(value: object, day_first: bool = True) -> str | None:
    """As `parse_time`, but None for what is no time. It tells whether a value is one, so any zone will do."""
    try:
        return parse_time(value, day_first)
    except AmbiguousZone:
        return as_time(re.sub("|".join(_MEANINGS), "UTC", str(value)), day_first)
    except ValueError:
        return None


def parse_time(value: object, day_first: bool | None = None, zone: tzinfo | None = None) -> str | None:
    """Spell `value` as 2013-06-21T04:05:00Z. A time without a zone is taken as in `zone`, or UTC."""
    if isinstance(value, str):
        value = value.strip()
    if value is None or value == "" or value != value:  # NaN and NaT differ from themselves
        return None
    try:
        if isinstance(value, str) and _OWN_SPELLING.fullmatch(value) and datetime.fromisoformat(value):
            return value
        moment = _moment(value, day_first)
        if zone and moment.tzinfo is None:
            moment = moment.replace(tzinfo=zone)
        if moment.tzname() == "BST" and not moment.replace(tzinfo=ZoneInfo("Europe/London")).dst():
            raise AmbiguousZone("BST")  # Britain has it only in summer
        if moment.tzinfo is not None and moment.tzinfo is not UTC:
            moment = moment.astimezone(UTC)
    except (AmbiguousTime, AmbiguousZone):
        raise
    except (ValueError, ArithmeticError):
        shown = str(value)[:_LONGEST_SPELLING]
        raise ValueError(
            f"cannot read {shown!r} as a date; write it as 2024-01-31 or 2024-01-31T09:30"
        ) from None
    return moment.isoformat()[:19] + "Z"


def has_changed_zone(value: object, zone: str | None) -> bool:
    """Whether a time or its `zone` has an abbreviation that stores of format 2 read otherwise."""
    is_in_value = isinstance(value, str) and _CHANGED_ZONE.search(value)
    return bool(is_in_value or (zone and _CHANGED_ZONE.fullmatch(zone.upper())))


def former_time(value: object, day_first: bool | None, zone: str | None) -> str | None:
    """The time as format 2 had it, whose keys were made of it: CST was America's, and the rest unknown."""
    if isinstance(value, str):
        value = _CHANGED_ZONE.sub(lambda name: "MDT" if name[0] == "CST" else "XXX", value)  # MDT is -06:00
    known = None
    if zone:
        with suppress(KeyError, ValueError, OSError):
            spelling = "-06:00" if zone.upper() == "CST" else zone
            known = ZoneInfo(zone) if _CHANGED_ZONE.fullmatch(spelling.upper()) else parse_zone(spelling)
    with suppress(ValueError):
        return parse_time(value, day_first, known)
    return None


def parse_end(value: object) -> str | None:
    """The last second of the year, month, week or day that `value` names, or else the time itself."""
    if not (time := parse_time(value)):
        return None
    spelling, day = str(value).strip(), date.fromisoformat(time[:10])
    if isinstance(value, datetime) or _names_a_time_of_day(spelling):
        return time
    if len(spelling) == 4:
        day = date(day.year, 12, 31)
    elif _ISO_WEEK.fullmatch(spelling):
        day += timedelta(days=6)
    elif not _NUMBER.fullmatch(spelling) and "W" not in spelling[4:6] and day.day == 1:
        day = _parser(spelling, None)(default=datetime(4, 12, 31)).date()
    return f"{day.isoformat()}T23:59:59Z"


def _names_a_time_of_day(spelling: str) -> bool:
    if _NUMBER.fullmatch(spelling):
        return len(spelling) > 8 or "." in spelling
    with suppress(ValueError):
        return not date.fromisoformat(spelling)
    with suppress(ValueError):
        return bool(datetime.fromisoformat(spelling))
    early, late = (_parser(spelling, None)(default=datetime(4, 1, 1, hour)) for hour in (0, 23))
    return early.hour == late.hour


@lru_cache(maxsize=256)
def parse_zone(spelling: str) -> tzinfo:
    """The time zone that +05:30, UTC-8, a number of hours, PST or Europe/Paris names. Raises ValueError."""
    if re.fullmatch(r"[+-]?[1-9]\d\d", spelling) and int(spelling) % 15 == 0:
        raise ValueError(
            f"the time zone {spelling} could be minutes, or hours and minutes; write it as +01:00"
        )
    if spelling.upper() in _MEANINGS.keys() - _ZONE_HOURS:
        raise AmbiguousZone(spelling.upper())
    try:
        if offset := _OFFSET.fullmatch(spelling):
            minutes = 60 * float(offset["hours"]) + int(offset["minutes"] or 0)
            return timezone(timedelta(minutes=-minutes if offset["sign"] == "-" else minutes))
        hours = _ZONE_HOURS.get(spelling.upper())
        return ZoneInfo(spelling) if hours is None else timezone(timedelta(hours=hours), spelling.upper())
    except (KeyError, ValueError, OSError):
        raise ValueError(
            f"cannot read {spelling[:50]!r} as a time zone, such as +01:00 or Europe/Paris"
        ) from None


def names_own_zone(value: object) -> bool:
    """Whether the value is the same moment in whatever zone it is read."""
    with suppress(ValueError):
        return parse_time(value, True) == parse_time(value, True, timezone(timedelta(hours=1)))
    return False


def shows_day_first(spelling: str) -> bool | None:
    """True for 31/01/2024, False for 01/31/2024, None if the spelling does not tell."""
    match = _DAY_AND_MONTH.search(spelling)
    if not match or (int(match[1]) > 12) == (int(match[3]) > 12):
        return None
    return int(match[1]) > 12


def _moment(value: object, day_first: bool | None) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    spelling = str(value)
    if _NUMBER.fullmatch(spelling):
        return _from_number(spelling)
    try:
        return datetime.fromisoformat(spelling)
    except ValueError:
        return _from_words(spelling, day_first)


def _from_number(digits: str) -> datetime:
    number = float(digits)
    if 1970 <= number <= 2200:
        return datetime(int(digits), 1, 1)
    if 30_000 <= number <= 80_000:  # spreadsheets count days: these are 1982 to 2119
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if len(digits) in (8, 14) and digits.isdigit():
        return datetime.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S")
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= number / per_second < 10**10:
            return _EPOCH + timedelta(seconds=int(digits.partition(".")[0]) // per_second)
    raise ValueError(digits)


def _parser(spelling: str, day_first: bool | None) -> Callable[..., datetime]:
    """A call that parses the spelling with dateutil, given a `default` for the parts that it lacks."""
    from dateutil import parser

    plain = _DAY_AND_MONTH.sub(lambda match: _year_first(match, day_first), spelling)
    plain = _NAMED_OFFSET.sub(r"\1", plain)  # dateutil reads GMT+2 as two hours behind
    return partial(parser.parse, plain.replace("·", " "), tzinfos=_zone_offset)


def _from_words(spelling: str, day_first: bool | None) -> datetime:
    if len(spelling) > _LONGEST_SPELLING:
        raise ValueError(spelling)
    with suppress(ValueError):  # Twitter's spelling is common enough to be spared the slow parser
        return datetime.strptime(spelling, "%a %b %d %H:%M:%S %z %Y")
    parse = _parser(spelling, day_first)
    moment = parse(default=datetime(4, 1, 1))
    if moment.year < 1900:  # no year was given
        raise ValueError(spelling)
    if moment.month == 1 or moment.day <= 7:  # dateutil may have made these up, as for "Wednesday 2025"
        other = parse(default=datetime(4, 3, 9))
        if other.month != moment.month or (other.day != moment.day and (moment.day, other.day) != (1, 9)):
            raise ValueError(spelling)
    return moment


def _year_first(match: re.Match[str], day_first: bool | None) -> str:
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    if max(first, second) > 12:
        day_first = first > 12
    elif day_first is None and first != second and first and second:
        raise AmbiguousTime(f"{match[0]!r} could be day/month or month/day; write it as YYYY-MM-DD")
    day, month = (first, second) if day_first else (second, first)
    if year < 100:
        year += 1900 if year >= 70 else 2000
    return date(year, month, day).isoformat()


def _zone_offset(name: str | None, seconds: int | None) -> int | None:
    if seconds is not None or name is None:
        return seconds
    if name not in _ZONE_HOURS:
        raise AmbiguousZone(name) if name in _MEANINGS else ValueError(name)
    return int(_ZONE_HOURS[name] * 3600)
