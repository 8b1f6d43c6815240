"""Tables as records: CSV and its kin, Excel workbooks, and Parquet."""

import csv
import io
import logging
import re
import warnings
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, time
from itertools import chain, count, islice
from typing import IO, Any, NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.items import Record, Skip, WrongKindOfFile
from tkr_search.indexing.files.limits import (
    MAX_LINE_CHARS,
    MAX_ROW_LINES,
    MAX_TITLE_ROWS,
    check_unpacked_size,
)
from tkr_search.indexing.files.text import LINE_TOO_LONG, Text
from tkr_search.indexing.files.values import as_text, plain_name

_log = logging.getLogger("tkr")
DELIMITERS = ",\t;|"
_LONGEST_HEADER = 100_000
_BATCH_ROWS = 1024
_NAME = re.compile(r"(?!.*(?:://|\d\d:\d\d|\d{5}|[!…]$))(?=.*[^\W\d_])\S{1,100}(?: \S{1,30}){0,5}|#|")
_NUMBER_OR_DATE = re.compile(r"\d[\d\sTZ:./+-]*")


class Wanted(NamedTuple):
    """The columns that a reader looks for.

    A header has one of the `needed` names; `also_read` are optional. `advice` ends the error if no row has.
    A reader of posts can tell by `holds_posts` whether it can use the first rows of any other table.
    """

    needed: Sequence[str]
    also_read: Collection[str] = ()
    advice: str = ""
    takes_plain_text: bool = False
    holds_posts: Callable[[list[dict[str, str]]], bool] | None = None

    def among(self, names: Iterable[str]) -> set[str]:
        """The needed and optional names among `names`, or none if no needed one is there."""
        present = set(map(plain_name, names))
        needed = present.intersection(map(plain_name, self.needed))
        return needed and needed | present.intersection(map(plain_name, self.also_read))

    def not_found(self, file: str, first_row: Sequence[str]) -> WrongKindOfFile:
        needed, found = ", ".join(self.needed[:6]), ", ".join(first_row)[:150]
        return WrongKindOfFile(
            file, f"no column has a name such as {needed} (it starts {found!r}){self.advice}"
        )


def _find_header(rows: Sequence[Sequence[str]], wanted: Wanted) -> int | None:
    """The index of the first row with the most wanted names, since a title may hold one by chance."""
    counts = [len(wanted.among(row)) for row in rows]
    return counts.index(max(counts)) if any(counts) else None


def _is_row_of_names(row: Sequence[str]) -> bool:
    return all(_NAME.fullmatch(" ".join(cell[:300].split())) for cell in row)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _header_by_values(
    rows: Sequence[Sequence[str]], named_at: int | None, wanted: Wanted
) -> tuple[int, list[str]] | None:
    """The index of the first row of posts and the columns' names, in a table whose header has no wanted one.

    The table starts at its first row that is about as full as any. If that is no header, there is none.
    `named_at` is a row that has a wanted name, perhaps by chance, as a title or a kind of post.
    """
    fullest = max(map(_filled, rows), default=0)
    start = next((at for at, row in enumerate(rows) if _filled(row) > 0.6 * fullest), None)
    if start is None or start == named_at or not wanted.holds_posts:
        return None
    first, below = rows[start], rows[start + 1 :]
    if named_at is not None:
        named = rows[named_at]
        is_as_good = _is_row_of_names(named) and (named_at > start or _filled(named) >= _filled(first))
        if is_as_good or len(wanted.among(named)) > 1:
            return None
    recurs = any(cell and cell == other for row in below for cell, other in zip(first, row, strict=False))
    is_header = _is_row_of_names(first) and (not recurs or first in below)
    if not is_header and fullest == 1:
        return None
    names = list(first) if is_header else [f"column {at}" for at in range(1, len(first) + 1)]
    sample = [dict(zip(names, row, strict=False)) for row in rows[start + is_header :] if _filled(row)]
    return (start + is_header, names) if sample and wanted.holds_posts(sample) else None


class _Header:
    """A table's column names, which turn its rows into records."""

    def __init__(self, cells: Sequence[str], wanted: Wanted, file: str, separator: str = "") -> None:
        self._file, self._separator = file, separator
        self.names = [cell.strip().lstrip("\ufeff") for cell in cells]
        self._named_width = max(at for at, name in enumerate(self.names, 1) if name)
        if wanted.among(self.names):  # then a last cell with no name is rather the rest of an unquoted text
            del self.names[self._named_width :]
        plain = [plain_name(name) for name in self.names]
        read = wanted.among(self.names)
        self._twins = [
            (plain.index(name), at) for at, name in enumerate(plain) if name in read & {*plain[:at]}
        ]
        # Any other repeated name gets a number, so that each column keeps its cells.
        self._keys: list[str] = []
        for name in self.names:
            numbered = (new for at in count(2) if (new := f"{name}_{at}") not in (*self.names, *self._keys))
            is_repeated = name and name in self._keys and plain_name(name) not in read
            unnamed = " " * len(self._keys)  # a key of its own, which no field takes for its name
            self._keys.append(next(numbered) if is_repeated else name or unnamed)
            if is_repeated:
                _log.warning(
                    "%s: two columns are named %r, so one is the field %r.", file, name, self._keys[-1]
                )

    def record(self, cells: list[str], line: int) -> Record | Skip | None:
        """The row as a record, or a skip if its width is wrong.

        None for an empty row, and for a repeat of the header where files were joined.
        """
        width = len(self.names)
        if not "".join(cells).strip():
            return None
        if width > 1 and cells[0].lstrip("\ufeff").strip() == self.names[0] and self._is_repeated(cells):
            return None
        if len(cells) < self._named_width or "".join(cells[width:]).strip():
            return Skip("ragged_row", self._file, line, f"{len(cells)} cells under {width} column names")
        for first, second in self._twins:
            if cells[first] and cells[second] and cells[first] != cells[second]:
                raise TkrError(
                    f"{self._file}, line {line}: two columns are named {self.names[first]!r} and differ; "
                    "rename or remove one"
                )
            cells[first] = cells[second] = cells[first] or cells[second]
        cells += [""] * (width - len(cells))
        return Record(dict(zip(self._keys, cells, strict=False)), self._file, line, self._separator)

    def _is_repeated(self, cells: list[str]) -> bool:
        return [cell.strip() for cell in cells[1 : len(self.names)]] == self.names[1:]


class Layout(NamedTuple):
    """How a table is written. With no header, `title_lines` is one less than the lines above its rows."""

    title_lines: int
    delimiter: str
    names: list[str]


def first_lines(text: Text) -> list[str]:
    head = io.StringIO(text.head(MAX_TITLE_ROWS + 1), newline="")
    return [line[:_LONGEST_HEADER].rstrip("\r\n") for line in islice(head, MAX_TITLE_ROWS + 1)]


def find_layout(lines: list[str], wanted: Wanted) -> Layout | None:
    """Finds the header and the delimiter, by trying each delimiter on each line."""
    layouts = [
        Layout(number, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
        for number, line in enumerate(lines)
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True)
    ]
    best = _find_header([layout.names for layout in layouts], wanted)
    return None if best is None else layouts[best]


def layout_by_values(
    lines: list[str], named: Layout | None, wanted: Wanted, may_be_lines: bool
) -> Layout | None:
    """The layout of a table whose header has no wanted name, or else the `named` one.

    If the text `may_be_lines` of posts, commas in each do not make it a table: it takes a header and numbers.
    """
    if named and len(wanted.among(named.names)) > 1:
        return named
    delimiter = max(DELIMITERS, key=lambda each: _regularity(_split(lines, each)[0]))
    rows, starts = _split(lines, delimiter)
    regular, width = _regularity(rows)
    if regular < 0.5:
        rows = [[delimiter.join(row)] for row in rows]
    named_at = starts.index(named.title_lines) if named and named.title_lines in starts else None
    if named and (named_at is None or (len(named.names) == 1 and not named.title_lines)):
        return named
    if not (found := _header_by_values(rows, named_at, wanted)):
        return None if named_at and _lies_under_a_header(rows, named_at) else named
    first, names = found
    has_header = first > 0 and rows[first - 1] == names
    if may_be_lines and not (has_header and width > 2 and any(map(_NUMBER_OR_DATE.fullmatch, rows[first]))):
        return named
    return Layout(starts[first - 1] if has_header else starts[first] - 1, delimiter, names)


def _lies_under_a_header(rows: list[list[str]], at: int) -> bool:
    headers = (row for row in rows[:at] if _filled(row) >= _filled(rows[at]))
    return not _is_row_of_names(rows[at]) and any(map(_is_row_of_names, headers))


def _split(lines: list[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The rows in the lines, and the line on which each starts."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, starts = [], [0]
    with suppress(csv.Error):
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num)
    return rows, starts[:-1]


def _regularity(rows: list[list[str]]) -> tuple[float, int]:
    """The share of the rows that have the commonest number of cells, if that is several, and the number."""
    widths = Counter(len(row) for row in rows if any(row))
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    return (round(widths[width] / widths.total(), 1) if width > 1 else 0), width


class _RowLines:
    """The lines for `csv.reader`. It keeps the current row's, to read them again if a quote is not closed."""

    def __init__(self, lines: Iterator[str | None]) -> None:
        self._lines = lines
        self._again: deque[str | None] = deque()
        self.row: list[str | None] = []
        self._row_size = 0

    def __iter__(self) -> "_RowLines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self._row_size = (self._row_size if self.row else 0) + len(line or "")
        self.row.append(line)
        if line is None or len(self.row) > MAX_ROW_LINES or self._row_size > MAX_LINE_CHARS:
            raise csv.Error
        return line

    def keep_first_line(self) -> str | None:
        """Returns the row's first line, and puts the others back."""
        self._again.extendleft(reversed(self.row[1:]))
        del self.row[1:]
        return self.row[0]


def read_delimited(text: Text, layout: Layout, wanted: Wanted) -> Iterator[Record | Skip]:
    """The rows of a CSV or TSV file. An unclosed quote costs only its own line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    header = _Header(layout.names, wanted, text.file, layout.delimiter)
    delimiter, width = layout.delimiter, len(header.names)
    padded = layout.title_lines >= 0 and f"{delimiter} " in first_lines(text)[layout.title_lines]
    feed = _RowLines(islice(text.lines(), layout.title_lines + 1, None))
    rows = csv.reader(feed, delimiter=delimiter, strict=True, skipinitialspace=padded)
    number = layout.title_lines + 2
    while True:
        try:
            cells = next(rows)
            if len(feed.row) > 1 and _joins_whole_rows(feed.row, cells, delimiter, width):
                raise csv.Error
        except StopIteration:
            return
        except csv.Error:
            item = _unquoted_row(feed.keep_first_line(), delimiter, header, text.file, number)
        else:
            if len(layout.names) == 1 and len(cells) > 1:  # nobody quotes the commas in a list of posts
                cells = [delimiter.join(cells)]
            item = header.record(cells, number)
        if item:
            yield item
        number += len(feed.row)
        feed.row.clear()


def _joins_whole_rows(lines: list[str | None], cells: list[str], delimiter: str, width: int) -> bool:
    """Whether an unclosed quote ran on to another one: each line then has the cells of a whole row."""
    if delimiter != "\t" and width < 3 and len(lines) < 3:
        return False  # two lines with a comma each are as likely one post
    counts = [(line or "").count(delimiter) + 1 for line in lines]
    if width == 1 or any(count != width for count in counts):
        return False
    return delimiter == "\t" or len(cells) != width or _start_with_numbers(lines, delimiter)


def _start_with_numbers(lines: list[str | None], delimiter: str) -> bool:
    return all((line or "").partition(delimiter)[0].isdigit() for line in lines)


def _unquoted_row(
    line: str | None, delimiter: str, header: _Header, file: str, number: int
) -> Record | Skip | None:
    """Splits a line with its quotes as text, since many TSV files and hand-made CSV files never quote."""
    if line is None:
        return Skip("too_long", file, number, LINE_TOO_LONG)
    cells = line.rstrip("\r\n").split(delimiter)
    quotes_are_text = delimiter == "\t" or not any(cell.count('"') % 2 for cell in cells)
    if quotes_are_text and len(cells) == len(header.names):
        return header.record(cells, number)
    reason = "broken_line" if line[-1] in "\r\n" else "cut_short"
    return Skip(reason, file, number, "a quote is not closed, or not doubled inside a quoted cell")


def read_workbook(stream: IO[bytes], file: str, wanted: Wanted) -> Iterator[Record | Skip]:
    """The rows of every sheet that has a header."""
    sheets = _open_workbook(stream, file).worksheets
    passed_over = {}
    tops = (islice(_rows(sheet, file), MAX_TITLE_ROWS + 1) for sheet in sheets)
    # Beside a sheet with known names, others list accounts or sum things up.
    has_named_sheet = len(sheets) > 1 and any(len(wanted.among(row)) > 1 for top in tops for row in top)
    for sheet in sheets:
        name = file if len(sheets) == 1 else f"{file} [{sheet.title}]"
        rows = _rows(sheet, name)
        top = list(islice(rows, MAX_TITLE_ROWS + 1))
        named_at = _find_header(top, wanted)
        found = None if has_named_sheet else _header_by_values(top, named_at, wanted)
        if not (found := found or (None if named_at is None else (named_at + 1, top[named_at]))):
            passed_over[name] = next((row for row in top if any(row)), [])
            continue
        first, names = found
        header = _Header(names, wanted, name)
        width = len(header.names)
        for number, cells in enumerate(chain(top[first:], rows), first + 1):
            # Cells cannot shift in a sheet, so a short row or a note beside the table does no harm.
            if item := header.record(cells[:width] + [""] * (width - len(cells)), number):
                yield item
    if len(passed_over) == len(sheets):
        raise wanted.not_found(file, next(filter(None, passed_over.values()), []))
    for name, first_row in passed_over.items():
        if first_row:
            _log.warning("Passed over %s", wanted.not_found(name, first_row))


def _open_workbook(stream: IO[bytes], file: str) -> Any:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other things that we never read
            return openpyxl.load_workbook(stream, read_only=True, data_only=True)
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise _workbook_error(file, error) from None


def _rows(sheet: Any, file: str) -> Iterator[list[str]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some writers state a wrong size, which would hide rows
    try:
        for row in sheet.iter_rows(values_only=True):
            yield [unescape(cell) if isinstance(cell, str) else _cell_text(cell) for cell in row]
    except Exception as error:
        raise _workbook_error(file, error) from None


def _cell_text(cell: object) -> str:
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell).upper() if isinstance(cell, bool) else as_text(cell) or ""


def _workbook_error(file: str, error: Exception) -> TkrError:
    return TkrError(f"{file} is a damaged workbook ({error}); save it again")


def read_parquet(stream: IO[bytes], file: str) -> Iterator[Record]:
    """The rows of a Parquet file, each with its number as its line."""
    import pyarrow
    import pyarrow.parquet

    size = stream.seek(0, io.SEEK_END)
    try:
        table = pyarrow.parquet.ParquetFile(stream)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_unpacked_size(file, size, sum(group.total_byte_size for group in groups))
        batches = table.iter_batches(_BATCH_ROWS, use_threads=False)
        for number, fields in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
            yield Record(fields, file, number)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise TkrError(f"{file} is a damaged Parquet file ({cause}); write or copy it again") from None
