"""CoNLL files: a word and its tag on each line, and an empty line after each text."""

import csv
import logging
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, read_numbered_lines
from tkr_search.indexing.files.values import plain_name
from tkr_search.tagging.entities import Tagged, is_tag, tagged_words

_EXPECTED = "a word and then a tag such as O, B-person or I-person; or name a file of spans .json or .jsonl"
_WORD_NAMES = ("word", "words", "token", "tokens", "form", "text")
_LINES_SAMPLED = 200
_log = logging.getLogger("tkr")


class _Row(NamedTuple):
    line: int
    cells: list[str]


def _cells(line: str, delimiter: str | None) -> list[str]:
    """A quote is a word, unless it stands around a cell."""
    cells = line.split(delimiter)
    if delimiter and line.count('"') > 1 and len(line) < csv.field_size_limit():
        quoted = next(csv.reader([line], delimiter=delimiter))
        cells = quoted if is_tag(quoted[-1].strip()) else cells
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _shape(lines: Sequence[str]) -> tuple[str | None, int] | None:
    """The delimiter and the number of columns under which most lines end in a tag."""
    shapes = Counter(
        (delimiter, len(cells))
        for delimiter in ("\t", ",", ";", None)
        for line in lines[:_LINES_SAMPLED]
        if len(cells := _cells(line, delimiter)) > 1 and is_tag(cells[-1])
    )
    return max(shapes, key=shapes.__getitem__, default=None)


def _rows(path: Path, options: ReadOptions) -> tuple[list[str], list[_Row]]:
    """The names in the header, if there is one, and the rows of words."""
    lines = list(read_numbered_lines(path, options))
    if not (shape := _shape([line for _, line in lines])):
        raise TkrError(f"{path}: no line has {_EXPECTED}.")
    (delimiter, width), header = shape, list[str]()
    rows: list[_Row] = []
    for number, line in lines:
        cells = _cells(line, delimiter)
        if not cells or cells[0].startswith("-DOCSTART-") or (line.startswith("# ") and len(cells) != width):
            continue
        if len(cells) == width and is_tag(cells[-1]):
            rows.append(_Row(number, cells))
        elif rows:
            raise TkrError(f"{path}, line {number}: expected {width} columns, with {_EXPECTED}.")
        elif len(cells) == width and _named_column(list(map(plain_name, cells)), options) is not None:
            header = list(map(plain_name, cells))
        else:
            _log.warning("Passed over line %d of %s, as a title.", number, path)
    return header, rows


def _named_column(header: list[str], options: ReadOptions) -> int | None:
    names = [plain_name(options.text_column)] if options.text_column else _WORD_NAMES
    return next((header.index(name) for name in names if name in header), None)


def _most_varied(columns: Sequence[Sequence[str]]) -> int:
    """Words vary more than parts of speech or the ids of sentences. Numbers do not count."""
    return max(range(len(columns)), key=lambda at: len({cell for cell in columns[at] if not cell.isdigit()}))


def _sentence_keys(rows: Sequence[_Row], before_words: Sequence[Sequence[str]]) -> list[int]:
    """A number for each row, which changes after a gap in the lines or, in a file without gaps, with the
    column that has the ids of sentences. A row without an id is in the sentence above."""
    keys = [row.line - at for at, row in enumerate(rows)]
    for column in reversed(before_words) if keys[0] == keys[-1] else ():
        runs = [cell for cell, _ in groupby(filter(None, column))]
        if 1 < len(runs) == len(set(runs)) < len(rows):
            numbers = {cell: at for at, cell in enumerate(runs)}
            return list(accumulate((numbers.get(cell, 0) for cell in column), max))
    return keys


def read_conll(path: Path, options: ReadOptions) -> list[Tagged]:
    """The tag is in the last column."""
    header, rows = _rows(path, options)
    *columns, tags = zip(*(row.cells for row in rows), strict=True)
    named = _named_column(header[:-1], options)
    if named is None and options.text_column:
        raise TkrError(f"{path} has no header with a column {options.text_column!r}.")
    of_words = _most_varied(columns) if named is None else named
    keyed = zip(_sentence_keys(rows, columns[:of_words]), columns[of_words], tags, strict=True)
    return [
        tagged_words([(word, tag) for _, word, tag in sentence if word])
        for _, sentence in groupby(keyed, key=lambda each: each[0])
    ]
