"""Which of a record's other values are kept with its post, and as what."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any

from tkr_search.indexing.files.limits import MAX_FIELD_CHARS, MAX_FIELD_NAME_CHARS, MAX_FIELDS
from tkr_search.indexing.files.values import as_id, as_text
from tkr_search.indexing.post import LARGEST_EXACT_FLOAT, Value, field_key

_TRUTHS = {"true": True, "false": False}
_LONGEST_NUMBER = 24
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}\.\d\d0")


@lru_cache(maxsize=4096)
def _typed(cell: str) -> Value:
    """A table has only text. A cell is a number if it would be written the same again, so 007 stays text."""
    for kind in (int, float):
        try:
            if str(number := kind(cell)) == cell and abs(number) < LARGEST_EXACT_FLOAT:
                return number
        except ValueError:
            continue
    return _TRUTHS.get(cell.lower(), cell)


def simple_value(value: object, is_cell: bool) -> Value | None:
    """None for what is empty or nested."""
    if isinstance(value, str):
        text = as_id(value)
        return _typed(text) if text and is_cell and len(text) <= _LONGEST_NUMBER else text
    if isinstance(value, int):
        return value if abs(value) < LARGEST_EXACT_FLOAT else str(value)
    if isinstance(value, date):
        return value.isoformat() if value == value else None  # NaT differs from itself
    if isinstance(value, timedelta) or hasattr(value, "freqstr"):  # or one of pandas' periods
        return str(value)
    if getattr(value, "shape", None) == () and hasattr(value, "item"):  # one of NumPy's scalars
        return simple_value(value.item(), is_cell)
    return float(value) if isinstance(value, Real | Decimal) and math.isfinite(value) else None


@lru_cache(maxsize=1024)
def _name(key: object) -> str:
    return (as_text(key) or "").strip()


def kept_fields(
    record: Mapping[Any, Any], is_row: bool, wanted: Collection[str] | None, warn: Callable[[str], None]
) -> dict[str, Value]:
    """`wanted` has the keys of the fields to keep, or is None for all."""
    kept: dict[str, Value] = {}
    for key, given in record.items():
        name = _name(key)
        is_wanted = wanted is None or field_key(name) in wanted
        if not (is_wanted and name) or (value := simple_value(given, is_row)) is None:
            continue
        if len(name) > MAX_FIELD_NAME_CHARS:
            warn(f"a field whose name has over {MAX_FIELD_NAME_CHARS} characters is left out")
        elif isinstance(value, str) and len(value) > MAX_FIELD_CHARS:
            warn(f"values of {name!r} with over {MAX_FIELD_CHARS:,} characters are left out")
        elif len(kept) == MAX_FIELDS:
            warn(f"only a post's first {MAX_FIELDS} fields are kept; choose them with --fields")
            break
        else:
            kept[name] = value
            if is_row and isinstance(value, str) and _THOUSANDS_OR_DECIMAL.fullmatch(value):
                warn(f"a point in the numbers of {name!r} is read as a decimal point, so 1.200 is 1.2")
    return kept
