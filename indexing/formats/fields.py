"""Which of a record's other values are kept with its post, and as what."""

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
_GROUPED_OR_EXPONENT = re.compile(r"[+-]?[1-9](?:\d{0,2}(?:,\d{3})+(?:\.\d+)?|(?:\.\d+)?[eE][+-]?\d)")
_WITH_DECIMAL_COMMA = re.compile(r"[+-]?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_ROUND_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d\d0")
_NUMERIC_DATE = re.compile(r"\d\d?[/.-]\d\d?[/.-]\d{4}(?!\d)|\d\d?/\d\d?/\d\d(?!\d)")


@lru_cache(maxsize=4096)
def _typed(cell: str) -> Value:
    """A table has only text. A cell stays so if a number would lose some of it, as of 007 and 1.10."""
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


def simple_value(value: object) -> Value | None:
    """None for what is empty or nested."""
    if isinstance(value, str):
        return as_id(value)
    if isinstance(value, int):
        return value if abs(value) < LARGEST_EXACT_FLOAT else str(value)
    if isinstance(value, date):
        return value.isoformat() if value == value else None  # NaT differs from itself
    if isinstance(value, timedelta) or hasattr(value, "freqstr"):  # or one of pandas' periods
        return str(value)
    if getattr(value, "shape", None) == () and hasattr(value, "item"):  # one of NumPy's scalars
        return simple_value(value.item())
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
        self._has_decimal_commas = False

    def read(
        self, record: Mapping[Any, Any], separator: str | None = None, day_first: bool | None = None
    ) -> dict[str, Value]:
        """With a `separator`, the record is a table's row."""
        self._keep_names_apart(tuple(record))
        kept: dict[str, Value] = {}
        for key, given in record.items():
            name = self._apart.get(_name(key)) or _name(key)
            is_wanted = self._wanted is None or field_key(name) in self._wanted
            if not (is_wanted and name) or (value := simple_value(given)) is None:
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
            elif _NUMERIC_DATE.match(value):
                kept[name] = self._date(name, value, day_first)
            else:
                is_cell = separator is not None and len(value) <= _LONGEST_NUMBER
                kept[name] = _typed(self._with_decimal_point(name, value, separator)) if is_cell else value
        return kept

    def _keep_names_apart(self, names: tuple[Any, ...]) -> None:
        if names != self._last_names:
            self._last_names = names
            for name, new in names_apart(dict.fromkeys(filter(None, map(_name, names)))).items():
                if self._apart.setdefault(name, new) == new:
                    self._warn(f"two columns are named like {name!r}, so that one is the field {new!r}")

    def _with_decimal_point(self, name: str, cell: str, separator: str | None) -> str:
        """Only a table that commas do not separate writes 1,5. It does if some cell can mean nothing else."""
        if "," not in cell and "." not in cell:
            return cell
        if separator in (";", "\t", "|") and _WITH_DECIMAL_COMMA.fullmatch(cell):
            self._has_decimal_commas |= not _EITHER_WAY.fullmatch(cell)
            if self._has_decimal_commas:
                return cell.replace(".", "").replace(",", ".")
        if _ROUND_THOUSANDS.fullmatch(cell) or (separator == ";" and _EITHER_WAY.fullmatch(cell)):
            self._warn(
                f"the numbers of {name!r} could be read in two ways, and 1,200 is taken as 1200 and 1.200 as "
                "1.2; if that is wrong, save them without a thousands separator and with a decimal point"
            )
        return cell

    def _date(self, name: str, spelling: str, day_first: bool | None) -> str:
        """Year first, if the order of day and month is known."""
        try:
            time = parse_time(spelling, day_first) or spelling
        except AmbiguousTime:
            self._warn(f"dates of {name!r} such as 01/02/2024 stay text; pass --day-first or --month-first")
            return spelling
        except ValueError:
            return spelling
        return spelling if day_first is None else time if ":" in spelling else time[:10]
