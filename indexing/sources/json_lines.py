"""JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from indexing.sources.items import Record, Skip
from indexing.sources.limits import MAX_NESTING
from indexing.sources.text import LINE_TOO_LONG, Text

# Unlike orjson it takes NaN, half an emoji and a raw tab, which Python scripts and scrapers write.
LENIENT = json.JSONDecoder(strict=False)
TOO_DEEP = f"nested over {MAX_NESTING} levels deep"
_VALUE_START = re.compile(r"[^\s,\ufeff\x1a\x1e]")


def read(text: Text) -> Iterator[Record | Skip]:
    file = text.file
    for number, line in enumerate(text.lines(), 1):
        if line is None:
            yield Skip("too_long", file, number, LINE_TOO_LONG)
            continue
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError:
            yield from _read_leniently(line, file, number)
            continue
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            yield from (entry(item, line, file, number) for item in value)
        else:
            yield entry(value, line, file, number)


def entry(value: Any, spelling: str, file: str, line: int) -> Record | Skip:
    if not isinstance(value, dict):
        return Skip("not_an_object", file, line, "not a JSON object")
    if len(spelling) > 2 * MAX_NESTING and _could_be_too_deep(spelling) and _is_too_deep(value):
        return Skip("too_deep", file, line, TOO_DEEP)
    return Record(value, file, line)


def _read_leniently(line: str, file: str, number: int) -> Iterator[Record | Skip]:
    """Also takes what joining files leaves behind: byte order marks, and objects with no line end between."""
    end = 0
    while found := _VALUE_START.search(line, end):
        start = found.start()
        try:
            value, end = LENIENT.raw_decode(line, start)
        except RecursionError:
            yield Skip("too_deep", file, number, TOO_DEEP)
            return
        except ValueError as error:
            reason = "broken_line" if line[-1] in "\r\n" or line[start] != "{" else "cut_short"
            yield Skip(reason, file, number, f"not valid JSON ({problem(error)})")
            return
        if not isinstance(value, dict):
            yield Skip("broken_line", file, number, "not a JSON object")
            return
        yield entry(value, line[start:end], file, number)


def problem(error: ValueError) -> str:
    return getattr(error, "msg", str(error)).removesuffix(" at").removesuffix(" starting").lower()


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
