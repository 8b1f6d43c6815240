"""Reads posts, or pairs of texts, and their labels from a table or JSON."""

import logging
import re
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, Record, Skip, as_id, as_text, pick, read_records
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.formats.columns import TEXT_NAMES
from tkr_search.indexing.formats.escapes import unescaped
from tkr_search.indexing.formats.posts import PostMaker
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.labels import as_number

Texts = str | tuple[str, str]  # what a classifier labels: one text, or a pair
_ID_NAMES = ("id", "idstr", "tweetid", "postid", "statusid", "unitid", "pairid")
_ROW_NUMBERS = ("index", "idx")
_RECORDS_SAMPLED = 100
_MOST_LABELS = 1000
_FIRST_COLUMNS = {  # by the name of the second column, that of the first
    "sentence2": "sentence1",
    "sentenceb": "sentencea",
    "text2": "text1",
    "textb": "texta",
    "question2": "question1",
    "hypothesis": "premise",
}
_LABEL_ENDINGS = ("label", "class", "category", "target", "sentiment", "polarity", "stance", "gender", "bias")
_MOST_GRADES = 20  # so few whole numbers, such as stars, are classes
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0+")
_LIKE_A_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:e[-+]?\d+| ?%)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(?:0,\d+|\d+,(?!\d{3}$)\d+)")  # 1,200 could be either
_log = logging.getLogger("tkr")


class Labelled(NamedTuple):
    text: Texts
    label: str | float


class Pair(NamedTuple):
    id: str
    text: str
    text_pair: str


class _PairColumns(NamedTuple):
    first: str
    second: str

    def texts(self, record: Record) -> tuple[str, str] | None:
        first, second = (as_text(pick(record.fields, name)) for name in self)
        return (unescaped(first), unescaped(second)) if first and second else None


def _text_names(options: ReadOptions, pair_column: str | None) -> tuple[str, ...]:
    """The names of text columns, by which a table's header is recognised."""
    given = tuple(map(plain_name, filter(None, (options.text_column, pair_column))))
    return given if options.text_column else (*given, *TEXT_NAMES, *_FIRST_COLUMNS, *_FIRST_COLUMNS.values())


def _pair_columns(
    names: Collection[str], options: ReadOptions, pair_column: str | None
) -> _PairColumns | None:
    """The two text columns among these plain `names`, or None if a record has one text."""
    own = [plain_name(options.text_column)] if options.text_column else [n for n in TEXT_NAMES if n in names]
    if options.text_column and not pair_column:
        return None
    if not pair_column:
        known = (
            _PairColumns(first, second)
            for second, first in _FIRST_COLUMNS.items()
            if {first, second} <= {*names}
        )
        return None if own else next(known, None)
    second = plain_name(pair_column)
    firsts = own if options.text_column else [_FIRST_COLUMNS.get(second), *own]
    first = next((name for name in firsts if name in names and name != second), None)
    if second not in names or not first:
        raise TkrError(
            f"Name two of the columns ({', '.join(names)[:150]}) with --text-column and --pair-column."
        )
    return _PairColumns(first, second)


def read_pairs(path: str | Path, options: ReadOptions, pair_column: str | None) -> Iterator[Pair | Skip]:
    """The pairs of texts in a file. One without an id gets its number in the file."""
    items = read_records(path, options, header_names=_text_names(options, pair_column))
    opening = list(islice(items, _RECORDS_SAMPLED))
    names = {plain_name(name): None for item in opening if isinstance(item, Record) for name in item.fields}
    if not names:
        raise TkrError(f"{path} holds no pairs of texts.")
    if not (columns := _pair_columns(names, options, pair_column)):
        raise TkrError("This model labels pairs; name their columns with --text-column and --pair-column.")
    if options.id_column and plain_name(options.id_column) not in names:
        raise TkrError(f"{path} has no column {options.id_column!r}; check --id-column.")
    id_names = (options.id_column,) if options.id_column else _ID_NAMES + _ROW_NUMBERS
    for number, item in enumerate(chain(opening, items), 1):
        if isinstance(item, Skip):
            yield item
        elif texts := columns.texts(item):
            yield Pair(as_id(pick(item.fields, *id_names)) or str(number), *texts)
        else:
            yield Skip("no_text", item.file, item.line)


def _label_column(path: Path, names: Mapping[str, str], text_columns: Collection[str]) -> str:
    """The column of labels: `label`, else one named like it, else the one that is neither text nor id."""
    others = [name for name in names if name not in text_columns]
    named = [name for name in others if name.endswith(_LABEL_ENDINGS)]
    unnamed = [name for name in others if name and name not in _ID_NAMES]
    candidates = (
        ["label"] if "label" in others else named or [n for n in unnamed if n not in _ROW_NUMBERS] or unnamed
    )
    if len(candidates) != 1:
        listed = ", ".join(names[name] for name in candidates or names)[:150]
        raise TkrError(
            f"Cannot tell which column of {path} holds the labels ({listed}); give --label-column."
        )
    return names[candidates[0]]


def _label(fields: Mapping[str, Any], column: str) -> str | None:
    value = pick(fields, column)
    label = str(value).lower() if isinstance(value, bool) else as_id(value)
    if label is None or label in ("NA", "N/A", "NaN", "nan"):
        return None
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(label)) else label


def _text(maker: PostMaker, record: Record) -> str | None:
    """The record's text, as `tkr classify` would read it."""
    post = maker.posts(record)[0]
    return post.text if isinstance(post, Post) else None


def _number(label: str) -> float | None:
    if _DECIMAL_COMMA.fullmatch(label):
        return as_number(label.replace(",", "."))
    return None if "," in label else as_number(label)


def _are_amounts(labels: Collection[str], has_pairs: bool) -> bool:
    """Whether most of these distinct labels look like amounts. Codes such as 250.1 do too, so single texts
    keep them as classes while they can."""
    numbers = [label for label in labels if _LIKE_A_NUMBER.fullmatch(label)]
    are_grades = len(numbers) <= _MOST_GRADES and all(label.lstrip("+-").isdigit() for label in numbers)
    if are_grades or 2 * len(numbers) <= len(labels):
        return False
    if has_pairs or len(labels) > _MOST_LABELS:
        return True
    _log.warning(
        "Each of the %d labels is taken as a class; to predict a number, add --numeric.", len(labels)
    )
    return False


def _amount(label: str, record: Record) -> float:
    if (number := _number(label)) is None:
        advice = "empty that cell, or give --no-numeric if the labels are classes"
        raise TkrError(
            f"{record.file}, line {record.line}: {label[:40]!r} is no number such as 0.25; {advice}."
        )
    return number


def read_labelled(
    path: Path,
    options: ReadOptions,
    label_column: str | None = None,
    pair_column: str | None = None,
    numeric: bool | None = None,
) -> list[Labelled]:
    """The texts in a file, each with its label.

    Labels that differ only in letter case are one, spelled as the first. If `numeric` is None, the labels
    tell whether they are classes or amounts.
    """
    items = list(
        read_records(
            path, options, header_names=(*_text_names(options, pair_column), label_column or "label")
        )
    )
    records = [item for item in items if isinstance(item, Record)]
    if not records:
        raise TkrError(f"{path} holds no labelled posts; give a row for each, with `text` and `label`.")
    names = {plain_name(name): name for record in records for name in record.fields}
    pair = _pair_columns(names, options, pair_column)
    single = (plain_name(options.text_column),) if options.text_column else TEXT_NAMES
    column = label_column or _label_column(path, names, pair or single)
    maker = PostMaker(ReadOptions(options.text_column, day_first=True))  # dates play no part here
    read_texts = pair.texts if pair else partial(_text, maker)
    rows = [
        (text, label, each)
        for each in records
        if (text := read_texts(each)) and (label := _label(each.fields, column))
    ]
    if not rows:
        raise TkrError(
            f"No row of {path} has a text and a `{column}`; check --text-column and --label-column."
        )
    if len(rows) < len(items):
        _log.warning(
            "Left out %d of %d rows, which lack a usable text or label.", len(items) - len(rows), len(items)
        )
    spellings = {label.casefold(): label for _, label, _ in reversed(rows)}
    if numeric or (numeric is None and _are_amounts(spellings, bool(pair))):
        return [Labelled(text, _amount(label, record)) for text, label, record in rows]
    if len(spellings) > _MOST_LABELS:
        raise TkrError(
            f"`{column}` has over {_MOST_LABELS:,} different values; name another with --label-column."
        )
    return [Labelled(text, spellings[label.casefold()]) for text, label, _ in rows]
