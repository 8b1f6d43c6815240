"""Excel workbooks: every sheet that has a header."""

import logging
import warnings
from collections.abc import Iterator
from datetime import date, time
from itertools import chain, islice
from typing import IO, Any

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.header import Header, Wanted, best_header
from tkr_search.indexing.files.items import Record, Skip
from tkr_search.indexing.files.limits import MAX_TITLE_ROWS
from tkr_search.indexing.files.values import as_text

_log = logging.getLogger("tkr")


def read(stream: IO[bytes], file: str, wanted: Wanted) -> Iterator[Record | Skip]:
    sheets = _open(stream, file).worksheets
    passed_over = {}
    for sheet in sheets:
        name = file if len(sheets) == 1 else f"{file} [{sheet.title}]"
        rows = _rows(sheet, name)
        top = list(islice(rows, MAX_TITLE_ROWS + 1))
        header_at = best_header(top, wanted)
        if header_at is None:
            passed_over[name] = next((row for row in top if any(row)), [])
            continue
        header = Header(top[header_at], wanted, name)
        width = len(header.names)
        for number, cells in enumerate(chain(top[header_at + 1 :], rows), header_at + 2):
            # Cells cannot shift in a sheet, so a short row or a note beside the table does no harm.
            if item := header.record(cells[:width] + [""] * (width - len(cells)), number):
                yield item
    if len(passed_over) == len(sheets):
        raise wanted.not_found(file, next(filter(None, passed_over.values()), []))
    for name, first_row in passed_over.items():
        if first_row:
            _log.warning("Passed over %s", wanted.not_found(name, first_row))


def _open(stream: IO[bytes], file: str) -> Any:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and other things that we never read
            return openpyxl.load_workbook(stream, read_only=True, data_only=True)
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise _damaged(file, error) from None


def _rows(sheet: Any, file: str) -> Iterator[list[str]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some writers state a wrong size, which would hide rows
    try:
        for row in sheet.iter_rows(values_only=True):
            yield [unescape(cell) if isinstance(cell, str) else _spell(cell) for cell in row]
    except Exception as error:
        raise _damaged(file, error) from None


def _spell(cell: object) -> str:
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell).upper() if isinstance(cell, bool) else as_text(cell) or ""


def _damaged(file: str, error: Exception) -> TkrError:
    return TkrError(f"{file} is a damaged workbook ({error}); save it again")
