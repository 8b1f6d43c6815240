"""CoNLL files: a word and its tag on each line, and an empty line after each text."""

import csv
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, read_numbered_lines
from tkr_search.indexing.files.limits import MAX_TITLE_ROWS
from tkr_search.tagging.entities import OUTSIDE, PREFIXED_TAG, Tagged, entities_from

_EXPECTED = "a word and then a tag such as O, B-person or I-person; or name a file of spans .json or .jsonl"


def _cells(line: str) -> list[str]:
    """Parted by tabs, or else by spaces, semicolons or commas."""
    cells = line.split("\t") if "\t" in line else line.split()
    if len(cells) == 1:
        cells = next(csv.reader(cells, delimiter=max(",;", key=line.rfind)))
    return [cell.strip() for cell in cells if cell.strip()]


def _is_tag(cell: str) -> bool:
    return cell.upper() == OUTSIDE or bool(PREFIXED_TAG.fullmatch(cell))


def _sentences(path: Path, options: ReadOptions) -> Iterator[list[list[str]]]:
    rows: list[list[str]] = []
    last = 0  # the line of the last word
    for number, line in read_numbered_lines(path, options):
        cells = _cells(line)
        if rows and number > last + 1:
            yield rows
            rows = []
        if not cells or cells[0] == "-DOCSTART-":
            continue
        if _is_tag(cells[-1]):
            rows += [cells] * (len(cells) > 1)  # a tag alone is that of a word of white space
            last = number
        elif rows or not (line.startswith("#") or (not last and number <= MAX_TITLE_ROWS)):
            raise TkrError(f"{path}, line {number}: expected {_EXPECTED}.")
    if not last:
        raise TkrError(f"{path}: no line has {_EXPECTED}.")
    yield from filter(None, [rows])


def tagged_words(words: Sequence[str], tags: Sequence[str]) -> Tagged:
    text = " ".join(words)
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    places = [(start, start + len(word)) for start, word in zip(starts, words, strict=False)]
    return Tagged(text, entities_from(text, places, tags))


def read_conll(path: Path, options: ReadOptions) -> list[Tagged]:
    """The word is in the first column, unless that only numbers the rows. The tag is in the last."""
    sentences = list(_sentences(path, options))
    is_numbered = all(len(row) > 2 and row[0].isdigit() for rows in sentences for row in rows)
    return [tagged_words([row[is_numbered] for row in rows], [row[-1] for row in rows]) for rows in sentences]
