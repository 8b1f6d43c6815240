"""Records with two texts each, such as a claim and a reply."""

from collections.abc import Collection, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, Record, Skip, as_id, as_text, pick, read_records
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.formats.columns import TEXT_NAMES
from tkr_search.indexing.formats.escapes import unescaped

Texts = str | tuple[str, str]  # what a classifier labels: one text, or a pair
ID_NAMES = ("id", "idstr", "tweetid", "postid", "statusid", "unitid", "pairid")
ROW_NUMBERS = ("index", "idx")
_RECORDS_SAMPLED = 100
_KNOWN = {  # by the name of the second column, that of the first
    "sentence2": "sentence1",
    "sentenceb": "sentencea",
    "text2": "text1",
    "textb": "texta",
    "question2": "question1",
    "hypothesis": "premise",
}


class Pair(NamedTuple):
    id: str
    text: str
    text_pair: str


class PairColumns(NamedTuple):
    first: str
    second: str

    def texts(self, record: Record) -> tuple[str, str] | None:
        first, second = (as_text(pick(record.fields, name)) for name in self)
        return (unescaped(first), unescaped(second)) if first and second else None


def text_names(options: ReadOptions, pair_column: str | None) -> tuple[str, ...]:
    """The names by which a table's header is known."""
    given = tuple(map(plain_name, filter(None, (options.text_column, pair_column))))
    return given if options.text_column else (*given, *TEXT_NAMES, *_KNOWN, *_KNOWN.values())


def pair_columns(names: Collection[str], options: ReadOptions, pair_column: str | None) -> PairColumns | None:
    """None if the records have one text. `names` are their columns' plain names."""
    own = [plain_name(options.text_column)] if options.text_column else [n for n in TEXT_NAMES if n in names]
    if options.text_column and not pair_column:
        return None
    if not pair_column:
        known = (
            PairColumns(first, second) for second, first in _KNOWN.items() if {first, second} <= {*names}
        )
        return None if own else next(known, None)
    second = plain_name(pair_column)
    firsts = own if options.text_column else [_KNOWN.get(second), *own]
    first = next((name for name in firsts if name in names and name != second), None)
    if second not in names or not first:
        raise TkrError(
            f"Name two of the columns ({', '.join(names)[:150]}) with --text-column and --pair-column."
        )
    return PairColumns(first, second)


def read_pairs(path: str | Path, options: ReadOptions, pair_column: str | None) -> Iterator[Pair | Skip]:
    """A pair without an id has its number in the file."""
    items = read_records(path, options, header_names=text_names(options, pair_column))
    opening = list(islice(items, _RECORDS_SAMPLED))
    names = {plain_name(name): None for item in opening if isinstance(item, Record) for name in item.fields}
    if not names:
        raise TkrError(f"{path} holds no pairs of texts.")
    if not (columns := pair_columns(names, options, pair_column)):
        raise TkrError("This model labels pairs; name their columns with --text-column and --pair-column.")
    if options.id_column and plain_name(options.id_column) not in names:
        raise TkrError(f"{path} has no column {options.id_column!r}; check --id-column.")
    id_names = (options.id_column,) if options.id_column else ID_NAMES + ROW_NUMBERS
    for number, item in enumerate(chain(opening, items), 1):
        if isinstance(item, Skip):
            yield item
        elif texts := columns.texts(item):
            yield Pair(as_id(pick(item.fields, *id_names)) or str(number), *texts)
        else:
            yield Skip("no_text", item.file, item.line)
