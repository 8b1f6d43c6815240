"""The kinds of file: which one a file is, by its content and name, and which reader gives its records."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import archives, chat_log, json_records, tables
from tkr_search.indexing.files.items import Record, Skip, WrongKindOfFile
from tkr_search.indexing.files.limits import MAX_TITLE_ROWS
from tkr_search.indexing.files.sources import InputFile, pipe_under
from tkr_search.indexing.files.tables import Wanted
from tkr_search.indexing.files.text import LINE_TOO_LONG, Text

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson", ".js"}
TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
TEXT_SUFFIXES = {".txt", ".text"}
_ZIP, _PARQUET = (b"PK\x03\x04", b"PK\x05\x06"), b"PAR1\x15"
_BINARY = re.compile(rb"%PDF|\x89PNG|\xff\xd8\xff|GIF8|\xd0\xcf\x11\xe0|7z\xbc|SQLite format")
_UNKNOWN = "not a kind of file that can be read; use JSON, JSON Lines, CSV, TSV, xlsx, Parquet or .txt"
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]]|(window\.YTD|Grailbird)\.)|.*\n\{"')
_JSON_DOCUMENT_START = re.compile(r'\s*(\[|window\.|Grailbird\.|\{.*[{\[]\s*\n|\{\s*\n|\{.*,\s*\n\s*")')
_ARRAY_THEN_LINES = re.compile(r"\s*\[.*\]\s*\n\{")
_COLUMN_NAME = re.compile(r'"?(\w[\w.:-]*( [\w.:-]+)?)?"?')


@contextmanager
def _open(input_file: InputFile) -> Iterator[IO[bytes]]:
    try:
        with input_file.open() as packed:
            yield archives.unpacked(packed, input_file.name)
    except archives.DAMAGED_STREAM as error:
        raise TkrError(f"{input_file.name} is damaged or cut short ({error}); copy it again") from None
    except OSError as error:
        raise TkrError(f"cannot read {input_file.name}: {error.strerror or error}") from None


def read(input_file: InputFile, encoding: str, wanted: Wanted) -> Iterator[Record | Skip | InputFile]:
    """The records of a file of any kind.

    A zip gives its members instead, each of which can be read until the next is asked for.
    """
    with _open(input_file) as stream:
        start = archives.first_bytes(stream)
        if start.startswith(_ZIP):
            with archives.random_access(stream) as whole:
                yield from _read_zip(whole, input_file, wanted)
        elif start.startswith(_PARQUET):
            with archives.random_access(stream) as whole:
                yield from tables.read_parquet(whole, input_file.name)
        elif _BINARY.match(start) or input_file.unpacked_name.suffix == ".tar":
            raise WrongKindOfFile(input_file.name, _UNKNOWN)
        else:
            text = _decode(stream, input_file, encoding)
            yield from _with_skip_if_cut(text, _text_records(text, input_file.unpacked_name.suffix, wanted))


def read_as_lines(input_file: InputFile, encoding: str) -> Iterator[Record | Skip]:
    """A record with a `text` for each line that is not blank, whatever the line holds."""
    with _open(input_file) as stream:
        start = archives.first_bytes(stream)
        if start.startswith((*_ZIP, _PARQUET)) or _BINARY.match(start):
            raise WrongKindOfFile(input_file.name, "not a text file")
        text = _decode(stream, input_file, encoding)
        yield from _with_skip_if_cut(text, _plain_lines(text))


def _read_zip(
    stream: IO[bytes], input_file: InputFile, wanted: Wanted
) -> Iterator[Record | Skip | InputFile]:
    with archives.open_zip(stream, input_file.name) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" in names:
            yield from tables.read_workbook(stream, input_file.name, wanted)
        elif "[Content_Types].xml" in names or "mimetype" in names:
            raise WrongKindOfFile(input_file.name, _UNKNOWN)
        else:
            yield from archives.members(archive, input_file.name)


def _decode(stream: IO[bytes], input_file: InputFile, encoding: str) -> Text:
    if encoding == "utf-8" and archives.first_bytes(stream).startswith((codecs.BOM_LE, codecs.BOM_BE)):
        encoding = "utf-16"
    text = Text(stream, input_file.name, encoding, pipe_under(stream))
    if "\0" in text.head(1)[:4]:
        raise WrongKindOfFile(text.file, "not text; if it is UTF-16, pass --encoding utf-16-le")
    return text


def _with_skip_if_cut(text: Text, items: Iterator[Record | Skip]) -> Iterator[Record | Skip]:
    """The items, and a skip if the text was cut short and they do not say so."""
    item = None
    for item in items:
        yield item._replace(ends_arrived=True) if text.may_wait and isinstance(item, Record) else item
    if text.cut_short and not (isinstance(item, Skip) and item.reason == "cut_short"):
        yield Skip("cut_short", text.file, text.lines_read + 1, text.cut_short)


def _text_records(text: Text, suffix: str, wanted: Wanted) -> Iterator[Record | Skip]:
    """Reads a text as JSON, a chat, a table or plain lines, as its first lines and its suffix suggest."""
    head = text.head(2).replace("\r", "\n")
    if suffix in JSON_SUFFIXES or (_JSON_START.match(head) and not _is_json_cell(head, suffix)):
        is_one_line = "\n" not in head.strip() and not text.has_paused
        is_document = _JSON_DOCUMENT_START.match(head) and not _ARRAY_THEN_LINES.match(head)
        return (
            json_records.read_json_document(text)
            if is_one_line or is_document
            else json_records.read_json_lines(text)
        )
    lines = tables.first_lines(text)
    if not text.head(0).strip() and len(lines) <= MAX_TITLE_ROWS:
        return iter(())
    is_plain_text = suffix in TEXT_SUFFIXES or not suffix
    if wanted.takes_plain_text and is_plain_text and (opening := chat_log.find_opening(text)):
        return chat_log.read(text, opening)
    layout = tables.find_layout(lines, wanted)
    if layout and not (suffix in TABLE_SUFFIXES or _is_surely_a_header(layout, suffix, wanted)):
        layout = None
    if wanted.holds_posts and (is_plain_text or suffix in TABLE_SUFFIXES):
        may_be_lines = is_plain_text and not _is_unknown_table(lines)
        layout = tables.layout_by_values(lines, layout, wanted, may_be_lines)
    if layout:
        return tables.read_delimited(text, layout, wanted)
    if wanted.takes_plain_text and is_plain_text and not _is_unknown_table(lines):
        return _plain_lines(text)
    if is_plain_text or suffix in TABLE_SUFFIXES:
        raise wanted.not_found(text.file, [next(filter(None, lines), "")])
    raise WrongKindOfFile(text.file, _UNKNOWN)


def _is_json_cell(head: str, suffix: str) -> bool:
    """Whether what looks like JSON is only a cell of a table."""
    return suffix in TABLE_SUFFIXES and not head.lstrip().startswith(("{", "["))


def _is_surely_a_header(layout: tables.Layout, suffix: str, wanted: Wanted) -> bool:
    """Whether a file that is not named as a table is one: a post may have the word `text` between commas."""
    if len(wanted.among(layout.names)) > 1 or not wanted.takes_plain_text:
        return True
    are_names = all(_COLUMN_NAME.fullmatch(name) for name in layout.names)
    return are_names and not layout.title_lines and (len(layout.names) > 1 or suffix not in TEXT_SUFFIXES)


def _is_unknown_table(lines: list[str]) -> bool:
    """Whether the lines look like a table without a known text column, whose rows would pass for posts."""
    for delimiter in tables.DELIMITERS:
        names = lines[0].split(delimiter)
        if len(names) > 1 and len(lines) > 1 and all(map(_COLUMN_NAME.fullmatch, names)):
            return lines[1].count(delimiter) >= len(names) - 1
    return False


def _plain_lines(text: Text) -> Iterator[Record | Skip]:
    for number, line in enumerate(text.lines(), 1):
        if line is None:
            yield Skip("too_long", text.file, number, LINE_TOO_LONG)
        elif not line.isspace():
            yield Record({"text": line.rstrip("\r\n")}, text.file, number)
