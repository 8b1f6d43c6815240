"""A plain record's time, which may be spread over columns for a date, a time of day and a zone."""

import re
from datetime import date
from typing import Any, NamedTuple

from tkr_search.indexing.files.values import as_id, is_empty
from tkr_search.indexing.formats.columns import ZONES_IN_NAMES, Columns, is_in_utc, is_listed_time, name_words
from tkr_search.indexing.times import parse_time

NO_VALUE = ("NA", "N/A", "NaN", "nan", "NaT", "None", "null", "NULL")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
_DATE_WITH_A_TIME = re.compile(r"(?=.{0,40}\d{4})(?=.{6,30}\d:\d\d)[\w ,:./+-]{14,40}")
# Beside a column with the offset, a zone's name says no more, and CST could be China's.
_ZONE_NAME = re.compile(r"(?<=:\d\d) (?![AP]M$|UTC$|GMT$)[^\W\d][^\d]+$")
_SURE_ZONE = re.compile(r"[+-]\d|UTC|GMT|[A-Z][a-z]+/[A-Z]|[A-Z]{1,2}[SDE]T$")


class Time(NamedTuple):
    value: Any = None
    zone: str | None = None
    keys: tuple[str, ...] = ()


def _has_value(value: object) -> bool:
    return not is_empty(value) and value == value and not (isinstance(value, str) and value in NO_VALUE)


def _as_time(value: object, day_first: bool = True) -> str | None:
    try:
        return parse_time(value, day_first)
    except ValueError:
        return None


def _is_day_alone(value: object) -> bool:
    day = str(value).removesuffix("T00:00:00")
    return isinstance(value, str | date) and ":" not in day and not day.replace(".", "", 1).isdigit()


def _holds_a_zone(key: str, value: object) -> bool:
    """A bare "zone" may as well be a fare zone."""
    return _has_value(value) and (name_words(key) != {"zone"} or bool(_SURE_ZONE.match(str(value))))


def _time_in(key: str, fields: dict[str, Any], columns: Columns) -> Time:
    value, keys = fields[key], [key]
    if _is_day_alone(value):
        clock = next((each for each in columns.time_of_day if _TIME_OF_DAY.match(str(fields[each]))), None)
        if clock:
            value, keys = f"{str(value).removesuffix('T00:00:00')} {fields[clock]}", [key, clock]
    zone = next((each for each in columns.zone if _holds_a_zone(each, fields[each])), None)
    if not zone or is_in_utc(key):
        return Time(value, min(name_words(key) & ZONES_IN_NAMES, default=None), tuple(keys))
    return Time(
        _ZONE_NAME.sub("", value) if isinstance(value, str) else value, as_id(fields[zone]), (*keys, zone)
    )


def _shown_by_its_value(fields: dict[str, Any], columns: Columns) -> list[str]:
    """The one column, if any, that holds a date with a time of day."""
    keys = [key for key in columns.any_time if _DATE_WITH_A_TIME.fullmatch(str(fields[key])[:41])]
    keys = [key for key in keys if key not in columns.text and _as_time(fields[key])]
    return keys if len(keys) == 1 else []


def row_time(fields: dict[str, Any], columns: Columns) -> Time:
    """From the likeliest column that holds a time. If that has only a day, another may tell when on it."""
    if len(columns.time) == 1 and not columns.zone and is_listed_time(only := columns.time[0]):  # as is usual
        return Time(fields[only], None, columns.time) if _has_value(fields[only]) else Time()
    keys = [key for key in columns.time if _has_value(fields[key])] or _shown_by_its_value(fields, columns)
    times = [_time_in(key, fields, columns) for key in keys]
    if len(keys) == 1 and (columns.is_time_chosen or is_listed_time(keys[0])):
        return times[0]
    readable = [time for time in times if _is_plausible(time)]
    if not readable:
        return next((time for time in times if is_listed_time(time.keys[0])), Time())
    if _is_day_alone(readable[0].value):
        days = {(_as_time(readable[0].value, day_first) or "")[:10] for day_first in (True, False)}
        readable.sort(
            key=lambda time: _is_day_alone(time.value) or (_as_time(time.value) or "")[:10] not in days
        )
    return readable[0]


def _is_plausible(time: Time) -> bool:
    """Under "time", a small number is rather a duration than a year or a spreadsheet's day."""
    is_small_number = str(time.value).replace(".", "", 1).isdecimal() and float(time.value) < 10**7
    is_duration = is_small_number and name_words(time.keys[0]) & {"time", "date"} == {"time"}
    return not is_duration and bool(_as_time(time.value))
