"""A post's fields: which of a record's other values are kept, and as text, number, date or truth value."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import count
from numbers import Real
from typing import Any

from tkr_search.indexing.files.limits import MAX_FIELD_CHARS, MAX_FIELD_NAME_CHARS, MAX_FIELDS
from tkr_search.indexing.files.values import as_id, as_text
from tkr_search.indexing.post import LARGEST_EXACT_FLOAT, Value, field_key
from tkr_search.indexing.times import AmbiguousTime, parse_time

_TRUTHS = {"true": True, "false": False}
_LONGEST_NUMBER = 24
_GROUPED_OR_EXPONENT = re.compile(r"[+-]?[1-9](?:\d{0,2}(?:,\d{3})+(?:\.\d+)?|(?:\.\d+)?[eE](?:[+-]0?)?\d)")
# Only no-break spaces, as spreadsheets write them: with plain ones it may be a telephone number.
_GROUPED_BY_SPACES = re.compile(r"[+-]?[1-9]\d{0,2}(?:[\xa0\u202f]\d{3})+(?:[.,]\d+)?")
_WITH_DECIMAL_COMMA = re.compile(r"[+-]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_WITH_DECIMAL_POINT = re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?")
_DIGITS_AND_MARKS = re.compile(r"[+-]?\d+(?:[.,]\d+)+")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_ROUND_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d\d0")
_UNSURE = "?"  # in place of a column's decimal mark
_DAY = r"\d\d?[/.-]\d\d?[/.-]\d{4}|\d\d?/\d\d?/\d\d"
_CLOCK = r"\d\d?(?::\d\d){1,2}(?:\.\d+)?|\d\d?(?::\d\d){0,2}\s?(?i:[ap]\.?m\.?)"
# In "10:00-11:00" the minus makes a range, so it is an offset only after seconds, a zone, or as in " -0500".
_ZONE = (
    r" ?(?:Z|(?:UTC|GMT)(?: ?[+-][\d:]+)?|[A-Z]{1,2}[SDE]T|\+\d\d:?\d\d)| -\d{4}|(?<=:\d\d:\d\d) ?-\d\d:?\d\d"
)
_NUMERIC_DATE = re.compile(rf"(?:{_DAY})(?:(?:,? +|T| at | - )(?P<clock>{_CLOCK})(?:{_ZONE})?)?")


@lru_cache(maxsize=4096)
def _typed(cell: str) -> Value:
    """A cell as a number or a truth value, or as text if a number would lose some of it, as with 007."""
    if (
        _GROUPED_OR_EXPONENT.fullmatch(cell)
        and abs(number := float(cell.replace(",", ""))) < LARGEST_EXACT_FLOAT
    ):
        return int(number) if number.is_integer() else number
    for kind in (int, float):
        try:
            if str(number := kind(cell)) == cell and abs(number) < LARGEST_EXACT_FLOAT:
                return number
        except ValueError:
            continue
    return _TRUTHS.get(cell.lower(), cell)


def _decimal_mark(cell: str, separator: str, before: str | None) -> str | None:
    """The decimal mark that a cell of digits, commas and points shows its column to have, if it shows one.

    Semicolons separate the tables of those who write 1,5. In any other table that may as well be a list.
    """
    if _EITHER_WAY.fullmatch(cell):
        return None if before or separator == ";" else "."
    if _WITH_DECIMAL_POINT.fullmatch(cell):
        return "."
    if "," not in cell:  # a version or a network address
        return None
    is_expected = "." in cell or separator == ";" or before == ","
    return "," if is_expected and _WITH_DECIMAL_COMMA.fullmatch(cell) else _UNSURE


def _simple_value(value: object) -> Value | None:
    """The value as a text, a number or a truth value; None if it is empty or nested."""
    if isinstance(value, str):
        return as_id(value)
    if isinstance(value, int):
        return value if abs(value) < LARGEST_EXACT_FLOAT else str(value)
    if isinstance(value, date):
        return value.isoformat() if value == value else None  # NaT differs from itself
    if isinstance(value, timedelta) or hasattr(value, "freqstr"):  # or one of pandas' periods
        return str(value)
    if getattr(value, "shape", None) == () and hasattr(value, "item"):  # one of NumPy's scalars
        return _simple_value(value.item())
    return float(value) if isinstance(value, Real | Decimal) and math.isfinite(value) else None


@lru_cache(maxsize=1024)
def _name(key: object) -> str:
    return (as_text(key) or "").strip()


def names_apart(names: Iterable[str]) -> dict[str, str]:
    """New names for those that have another's key, as "Score" has that of "score": "Score_2"."""
    by_key: dict[str, list[str]] = {}
    for name in names:
        by_key.setdefault(field_key(name), []).append(name)
    taken, apart = set(by_key), {}
    for key, twins in by_key.items():
        for name in sorted(twins, key=lambda name: (name != key, name))[1:]:
            apart[name] = next(new for at in count(2) if field_key(new := f"{name}_{at}") not in taken)
            taken.add(field_key(apart[name]))
    return apart


class FieldReader:
    """Reads the fields of one file, whose earlier records show how it writes numbers.

    `wanted` has the keys of the fields to keep, or is None for all.
    """

    def __init__(self, wanted: Collection[str] | None, warn: Callable[[str], None]) -> None:
        self._wanted, self._warn = wanted, warn
        self._apart: dict[str, str] = {}
        self._last_names: tuple[Any, ...] = ()
        self._decimal_marks: dict[str, str | None] = {}  # by column

    def read(
        self, record: Mapping[Any, Any], separator: str | None = None, day_first: bool | None = None
    ) -> dict[str, Value]:
        """The fields to keep of a record. With a `separator`, it is a table's row, all of text."""
        self._keep_names_apart(tuple(record))
        kept: dict[str, Value] = {}
        for key, given in record.items():
            name = self._apart.get(_name(key)) or _name(key)
            is_wanted = self._wanted is None or field_key(name) in self._wanted
            if not (is_wanted and name) or (value := _simple_value(given)) is None:
                continue
            if len(name) > MAX_FIELD_NAME_CHARS:
                self._warn(f"a field whose name has over {MAX_FIELD_NAME_CHARS} characters is left out")
            elif isinstance(value, str) and len(value) > MAX_FIELD_CHARS:
                self._warn(f"values of {name!r} with over {MAX_FIELD_CHARS:,} characters are left out")
            elif len(kept) == MAX_FIELDS:
                self._warn(f"only a post's first {MAX_FIELDS} fields are kept; choose them with --fields")
                break
            elif not isinstance(value, str):
                kept[name] = value
            elif found := _NUMERIC_DATE.fullmatch(value):
                kept[name] = self._date(name, found, day_first)
            elif separator is not None and len(value) <= _LONGEST_NUMBER:
                kept[name] = self._cell_value(name, value, separator)
            else:
                kept[name] = value
        return kept

    def _keep_names_apart(self, names: tuple[Any, ...]) -> None:
        if names != self._last_names:
            self._last_names = names
            for name, new in names_apart(dict.fromkeys(filter(None, map(_name, names)))).items():
                if self._apart.setdefault(name, new) == new:
                    self._warn(f"two columns are named like {name!r}, so that one is the field {new!r}")

    def _cell_value(self, name: str, cell: str, separator: str) -> Value:
        """A table's cell as a number, if its column leaves no doubt what a comma or a point in it means."""
        if _GROUPED_BY_SPACES.fullmatch(cell):
            return _typed("".join(cell.split()).replace(",", "."))
        if not _DIGITS_AND_MARKS.fullmatch(cell):
            return _typed(cell)
        before = self._decimal_marks.get(name)
        shown = _decimal_mark(cell, separator, before)
        mark = self._decimal_marks[name] = shown if before in (None, shown) else _UNSURE if shown else before
        is_either_way = _EITHER_WAY.fullmatch(cell)
        if (
            mark == _UNSURE
            or (mark != "," and _ROUND_THOUSANDS.fullmatch(cell))
            or (is_either_way and not mark)
        ):
            self._warn(
                f"some values of {name!r} could be read in two ways, so they stay text, and a selection "
                "takes 1,200 as 1200 and 1.200 as 1.2; if that is wrong, save them without a thousands "
                "separator and with a decimal point"
            )
        if _WITH_DECIMAL_COMMA.fullmatch(cell) and (mark == "," or ("." in cell and "," in cell)):
            if not before and "." not in cell and not cell.lstrip("+-").startswith("0"):
                self._warn("in a table that semicolons separate, a value such as 1,5 is read as 1.5")
            return _typed(cell.replace(".", "").replace(",", "."))
        return cell if is_either_way and mark != "." else _typed(cell)

    def _date(self, name: str, found: re.Match[str], day_first: bool | None) -> str:
        """The date with its year first, if the order of day and month is known; else as it was."""
        spelling = found[0]
        try:
            time = parse_time(spelling, day_first) or spelling
        except AmbiguousTime:
            self._warn(f"dates of {name!r} such as 01/02/2024 stay text; pass --day-first or --month-first")
            return spelling
        except ValueError:
            return spelling
        return spelling if day_first is None else time if found["clock"] else time[:10]
