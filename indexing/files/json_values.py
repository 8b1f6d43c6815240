"""The JSON parser that all input goes through, and the checks on what it gives."""

import json
from typing import Any

from tkr_search.indexing.files.items import Record, Skip
from tkr_search.indexing.files.limits import MAX_NESTING

# The standard library's takes NaN, half an emoji and a raw tab, which Python scripts and scrapers write.
# Given a text and a place in it, it returns the value that starts there and the place of its end.
parse_at = json.JSONDecoder(strict=False).raw_decode
TOO_DEEP = f"nested over {MAX_NESTING} levels deep"


def entry(value: Any, spelling: str, file: str, line: int) -> Record | Skip:
    """`spelling` is the text that `value` was parsed from."""
    if not isinstance(value, dict):
        return Skip("not_an_object", file, line, "not a JSON object")
    if len(spelling) > 2 * MAX_NESTING and _could_be_too_deep(spelling) and _is_too_deep(value):
        return Skip("too_deep", file, line, TOO_DEEP)
    return Record(value, file, line)


def not_valid(error: ValueError) -> str:
    cause = getattr(error, "msg", str(error)).removesuffix(" at").removesuffix(" starting").lower()
    return f"not valid JSON ({cause})"


def _could_be_too_deep(spelling: str) -> bool:
    return spelling.count("{") + spelling.count("[") > MAX_NESTING


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        inside = (item.values() if isinstance(item, dict) else item for item in level)
        level = [child for children in inside for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True
