"""JSON Lines, where a broken line costs only itself."""

import re
from collections.abc import Iterator

from tkr_search.indexing.files.items import Record, Skip
from tkr_search.indexing.files.json_values import TOO_DEEP, entry, not_valid, parse_at
from tkr_search.indexing.files.text import LINE_TOO_LONG, Text

_VALUE_START = re.compile(r"[^\s,\ufeff\x1a\x1e]")


def read(text: Text) -> Iterator[Record | Skip]:
    for number, line in enumerate(text.lines(), 1):
        if line is None:
            yield Skip("too_long", text.file, number, LINE_TOO_LONG)
        else:
            yield from _entries(line, text.file, number)


def _entries(line: str, file: str, number: int) -> Iterator[Record | Skip]:
    """Also takes what joining files leaves behind: byte order marks, and objects with no line end between."""
    end = 0
    while found := _VALUE_START.search(line, end):
        start = found.start()
        try:
            value, end = parse_at(line, start)
        except RecursionError:
            yield Skip("too_deep", file, number, TOO_DEEP)
            return
        except ValueError as error:
            reason = "broken_line" if line[-1] in "\r\n" or line[start] != "{" else "cut_short"
            yield Skip(reason, file, number, not_valid(error))
            return
        spelling = line[start:end]
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            yield from (entry(item, spelling, file, number) for item in value)
        elif isinstance(value, dict) or spelling == line.strip():
            yield entry(value, spelling, file, number)
        else:
            yield Skip("broken_line", file, number, "not a JSON object")
            return
