"""Records and lines from files of other things than posts: questions, predictions, labels and ids."""

from collections.abc import Collection, Iterator
from pathlib import Path

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import containers
from tkr_search.indexing.files.items import DEFAULT_OPTIONS, ReadOptions, Record, Skip
from tkr_search.indexing.files.json_records import LIST_NAMES, entry
from tkr_search.indexing.files.sources import InputFile, check_exists, files_at
from tkr_search.indexing.files.tables import Wanted


def read_records(
    path: str | Path, options: ReadOptions = DEFAULT_OPTIONS, *, header_names: Collection[str]
) -> Iterator[Record | Skip]:
    """The objects or rows of one file. A table's header is the row with most of `header_names`."""
    _check_is_file(path)
    return _records(path, options.encoding, Wanted(sorted(header_names)))


def read_lines(path: str | Path, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[str]:
    """The lines of a text file, compressed or not, without their ends and without blank ones."""
    return (line for _, line in read_numbered_lines(path, options))


def read_numbered_lines(path: str | Path, options: ReadOptions) -> Iterator[tuple[int, str]]:
    """As `read_lines`, with each line's number first."""
    _check_is_file(path)
    for input_file in files_at(path):
        for item in containers.read_as_lines(input_file, options.encoding):
            if isinstance(item, Skip):
                raise TkrError(f"{item.file}, line {item.line}: {item.detail}")
            yield item.line, item.fields["text"]


def _check_is_file(path: str | Path) -> None:
    check_exists(path)
    if Path(path).is_dir():
        raise TkrError(f"{path} is a folder; name a file in it")


def _records(path: str | Path, encoding: str, wanted: Wanted) -> Iterator[Record | Skip]:
    for input_file in files_at(path):
        for item in containers.read(input_file, encoding, wanted):
            if isinstance(item, InputFile):
                raise TkrError(f"{input_file.name} is a zip; unpack it and name a file in it")
            yield from _unwrap(item, wanted) if isinstance(item, Record) else [item]


def _unwrap(record: Record, wanted: Wanted) -> list[Record | Skip]:
    """The entries of a record such as {"data": [...]}, or else the record itself."""
    lists = [record.fields[name] for name in (*LIST_NAMES, "questions") if name in record.fields]
    if not lists or not isinstance(lists[0], list) or wanted.among(record.fields):
        return [record]
    return [entry(value, "", record.file, record.line) for value in lists[0]]
