"""Names, ids and text from records, whatever the spelling of their keys and the types of their values."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from numbers import Integral
from typing import Any

from tkr_search.indexing.post import LARGEST_EXACT_FLOAT

_SEPARATORS = re.compile(r"[\s_\ufeff-]+")
_WORD = re.compile(r"[A-Z]+(?![^\WA-Z_0-9])|[A-Z]?[^\WA-Z_0-9]+")
NO_VALUE = ("NA", "N/A", "NaN", "nan", "NaT", "None", "null", "NULL")
_SURROGATE = re.compile("[\ud800-\udfff]")


@lru_cache(maxsize=1024)
def plain_name(name: object) -> str:
    """A name in lower case without separators, so that `Tweet ID`, `tweet_id` and `tweetId` are equal."""
    return _SEPARATORS.sub("", str(name)).lower()


@lru_cache(maxsize=1024)
def name_words(key: object) -> frozenset[str]:
    """The words of a key in lower case: "user" and "id" for both `userId` and `User ID`."""
    return frozenset(word.lower() for word in _WORD.findall(str(key).replace("URLs", "Urls")))


def is_empty(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    if isinstance(value, float):
        return value != value
    return value is None or (isinstance(value, list | dict) and not value)


def pick(fields: Mapping[str, Any], *names: str) -> Any | None:
    """The value of the first of `names` that has one, whatever its case, spaces and underscores."""
    for name in names:
        if not is_empty(fields.get(name)):
            return fields[name]
        wanted = plain_name(name)
        for key, value in fields.items():
            if plain_name(key) == wanted and not is_empty(value):
                return value
    return None


def dig(value: Any, *path: str) -> Any:
    """`value[a][b]`, or None if the path leads nowhere."""
    for key in path:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def objects(value: Any) -> list[dict[str, Any]]:
    """The objects in what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str | None:
    """A string or number as text that can be encoded: half an emoji becomes U+FFFD, so offsets hold."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if value is None or isinstance(value, bool) or is_empty(value):
        return None
    if isinstance(value, float):
        # A larger float keeps its exponent, so that it never passes for the id that it was rounded from.
        return str(int(value)) if value.is_integer() and abs(value) < LARGEST_EXACT_FLOAT else str(value)
    return str(value) if isinstance(value, Integral | Decimal) else None


def as_id(value: object) -> str | None:
    """An id, name or code as given, without the space around it."""
    if value is None:
        return None
    text = value if type(value) is str and value.isascii() else as_text(value)
    return (text.strip() or None) if text else None
