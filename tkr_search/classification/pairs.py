"""Records with two texts each, such as a claim and a reply."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, Record, Skip, as_id, as_text, pick, read_records
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.formats.columns import TEXT_NAMES

Texts = str | tuple[str, str]  # what a classifier labels: one text, or a pair
ID_NAMES = ("id", "idstr", "tweetid", "postid", "statusid", "unitid", "pairid", "index", "idx")
_KNOWN = {  # by the name of the second column, that of the first
    "sentence2": "sentence1",
    "sentenceb": "sentencea",
    "text2": "text1",
    "textb": "texta",
    "question2": "question1",
    "hypothesis": "premise",
    "textpair": "text",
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
        return (first, second) if first and second else None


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
        return next((each for each in known if own in ([], [each.first])), None)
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
    columns = None
    id_names = (options.id_column,) if options.id_column else ID_NAMES
    for number, item in enumerate(
        read_records(path, options, header_names=text_names(options, pair_column)), 1
    ):
        if isinstance(item, Skip):
            yield item
            continue
        columns = columns or pair_columns(list(map(plain_name, item.fields)), options, pair_column)
        if not columns:
            raise TkrError(
                "This model labels pairs; name their columns with --text-column and --pair-column."
            )
        if texts := columns.texts(item):
            yield Pair(as_id(pick(item.fields, *id_names)) or str(number), *texts)
        else:
            yield Skip("no_text", item.file, item.line)
