"""Reading files of other things than posts: questions, predictions, labels."""

from collections.abc import Collection, Iterator
from pathlib import Path

from indexing.errors import TkrError
from indexing.sources import containers
from indexing.sources.files import Source, check_exists, sources_at
from indexing.sources.header import Wanted
from indexing.sources.items import DEFAULT_OPTIONS, ReadOptions, Record, Skip
from indexing.sources.json_document import LIST_NAMES
from indexing.sources.json_lines import entry
from indexing.sources.text import codec_for


def read_records(
    path: str | Path, options: ReadOptions = DEFAULT_OPTIONS, *, header_names: Collection[str]
) -> Iterator[Record | Skip]:
    """The objects or rows of one file. A table's header is the row with most of `header_names`."""
    check_exists(path)
    codec_for(options.encoding)
    if Path(path).is_dir():
        raise TkrError(f"{path} is a folder; name a file in it")
    return _records(path, options.encoding, Wanted(sorted(header_names)))


def _records(path: str | Path, encoding: str, wanted: Wanted) -> Iterator[Record | Skip]:
    for source in sources_at(path):
        for item in containers.read(source, encoding, wanted):
            if isinstance(item, Source):
                raise TkrError(f"{source.name} is a zip; unpack it and name a file in it")
            yield from _unwrapped(item, wanted) if isinstance(item, Record) else [item]


def _unwrapped(record: Record, wanted: Wanted) -> list[Record | Skip]:
    """The entries of {"data": [...]} and the like."""
    lists = [record.fields[name] for name in (*LIST_NAMES, "questions") if name in record.fields]
    if not lists or not isinstance(lists[0], list) or wanted.among(record.fields):
        return [record]
    return [entry(value, "", record.file, record.line) for value in lists[0]]
