"""CSV, TSV and their kin. A stray quote costs one line, never the rows after it."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tkr_search.indexing.files.header import Header, Wanted, best_header
from tkr_search.indexing.files.items import Record, Skip
from tkr_search.indexing.files.limits import MAX_LINE_CHARS, MAX_ROW_LINES, MAX_TITLE_ROWS
from tkr_search.indexing.files.text import LINE_TOO_LONG, Text

DELIMITERS = ",\t;|"
_LONGEST_HEADER = 100_000


class Layout(NamedTuple):
    title_lines: int
    delimiter: str
    names: list[str]


def first_lines(text: Text) -> list[str]:
    head = io.StringIO(text.head(MAX_TITLE_ROWS + 1), newline="")
    return [line[:_LONGEST_HEADER].rstrip("\r\n") for line in islice(head, MAX_TITLE_ROWS + 1)]


def find_layout(lines: list[str], wanted: Wanted) -> Layout | None:
    """The delimiter is the one under which a line turns out to be the header."""
    layouts = [
        Layout(number, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
        for number, line in enumerate(lines)
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True)
    ]
    best = best_header([layout.names for layout in layouts], wanted)
    return None if best is None else layouts[best]


class _Feed:
    """Lines for the csv module, of which those after the first of a row can be taken back."""

    def __init__(self, lines: Iterator[str | None]) -> None:
        self._lines = lines
        self._again: deque[str | None] = deque()
        self.row: list[str | None] = []
        self._row_size = 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self._row_size = (self._row_size if self.row else 0) + len(line or "")
        self.row.append(line)
        if line is None or len(self.row) > MAX_ROW_LINES or self._row_size > MAX_LINE_CHARS:
            raise csv.Error
        return line

    def keep_first_line(self) -> str | None:
        self._again.extendleft(reversed(self.row[1:]))
        del self.row[1:]
        return self.row[0]


def read(text: Text, layout: Layout, wanted: Wanted) -> Iterator[Record | Skip]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    header = Header(layout.names, wanted, text.file, layout.delimiter)
    delimiter, width = layout.delimiter, len(header.names)
    padded = f"{delimiter} " in first_lines(text)[layout.title_lines]
    feed = _Feed(islice(text.lines(), layout.title_lines + 1, None))
    rows = csv.reader(feed, delimiter=delimiter, strict=True, skipinitialspace=padded)
    number = layout.title_lines + 2
    while True:
        try:
            cells = next(rows)
            if len(feed.row) > 1 and _swallowed_rows(feed.row, cells, delimiter, width):
                raise csv.Error
        except StopIteration:
            return
        except csv.Error:
            item = _without_quoting(feed.keep_first_line(), delimiter, header, text.file, number)
        else:
            if len(layout.names) == 1 and len(cells) > 1:  # nobody quotes the commas in a list of posts
                cells = [delimiter.join(cells)]
            item = header.record(cells, number)
        if item:
            yield item
        number += len(feed.row)
        feed.row.clear()


def _swallowed_rows(lines: list[str | None], cells: list[str], delimiter: str, width: int) -> bool:
    """Whether an unclosed quote ran on to another one: each line then has the cells of a whole row."""
    if delimiter != "\t" and width < 3 and len(lines) < 3:
        return False  # two lines with a comma each are as likely one post
    counts = [(line or "").count(delimiter) + 1 for line in lines]
    if width == 1 or any(count != width for count in counts):
        return False
    return delimiter == "\t" or len(cells) != width or _start_alike(lines, delimiter)


def _start_alike(lines: list[str | None], delimiter: str) -> bool:
    return all((line or "").partition(delimiter)[0].isdigit() for line in lines)


def _without_quoting(
    line: str | None, delimiter: str, header: Header, file: str, number: int
) -> Record | Skip | None:
    """Many TSV files, and CSV files joined by hand, never quote: their quotes belong to the text."""
    if line is None:
        return Skip("too_long", file, number, LINE_TOO_LONG)
    cells = line.rstrip("\r\n").split(delimiter)
    quotes_are_text = delimiter == "\t" or not any(cell.count('"') % 2 for cell in cells)
    if quotes_are_text and len(cells) == len(header.names):
        return header.record(cells, number)
    reason = "broken_line" if line[-1] in "\r\n" else "cut_short"
    return Skip(reason, file, number, "a quote is not closed, or not doubled inside a quoted cell")
