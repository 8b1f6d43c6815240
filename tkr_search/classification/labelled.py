"""Posts with their labels, from a table or JSON."""

import logging
import re
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tkr_search.classification.pairs import ID_NAMES, ROW_NUMBERS, Texts, pair_columns, text_names
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, Record, as_id, pick, read_records
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.formats.columns import TEXT_NAMES
from tkr_search.indexing.formats.posts import PostMaker
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.labels import as_number

MOST_LABELS = 1000
_LABEL_ENDINGS = ("label", "class", "category", "target", "sentiment", "polarity", "stance", "gender", "bias")
_MOST_GRADES = 20  # so few whole numbers, such as stars, are classes
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0+")
_LIKE_A_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:e[-+]?\d+| ?%)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(?:0,\d+|\d+,(?!\d{3}$)\d+)")  # 1,200 could be either
_log = logging.getLogger("tkr")


class Labelled(NamedTuple):
    text: Texts
    label: str | float


def _label_column(path: Path, names: Mapping[str, str], of_texts: Collection[str]) -> str:
    """One named `label`, else the one named like a label, else the one that is neither text nor id."""
    others = [name for name in names if name not in of_texts]
    named = [name for name in others if name.endswith(_LABEL_ENDINGS)]
    unnamed = [name for name in others if name and name not in ID_NAMES]
    candidates = (
        ["label"] if "label" in others else named or [n for n in unnamed if n not in ROW_NUMBERS] or unnamed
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


def _are_amounts(labels: Collection[str], of_pairs: bool) -> bool:
    """Whether most of these distinct labels look like amounts. Codes such as 250.1 do too, so single texts
    keep them as classes while they can."""
    numbers = [label for label in labels if _LIKE_A_NUMBER.fullmatch(label)]
    are_grades = len(numbers) <= _MOST_GRADES and all(label.lstrip("+-").isdigit() for label in numbers)
    if are_grades or 2 * len(numbers) <= len(labels):
        return False
    if of_pairs or len(labels) > MOST_LABELS:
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
    """Labels that differ only in letter case are one, spelled as the first. If `numeric` is None, the labels
    tell whether they are classes or amounts."""
    items = list(
        read_records(path, options, header_names=(*text_names(options, pair_column), label_column or "label"))
    )
    records = [item for item in items if isinstance(item, Record)]
    if not records:
        raise TkrError(f"{path} holds no labelled posts; give a row for each, with `text` and `label`.")
    names = {plain_name(name): name for record in records for name in record.fields}
    pair = pair_columns(names, options, pair_column)
    single = (plain_name(options.text_column),) if options.text_column else TEXT_NAMES
    column = label_column or _label_column(path, names, pair or single)
    maker = PostMaker(ReadOptions(options.text_column, day_first=True))  # dates play no part here
    texts_of = pair.texts if pair else partial(_text, maker)
    rows = [
        (text, label, each)
        for each in records
        if (text := texts_of(each)) and (label := _label(each.fields, column))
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
    if len(spellings) > MOST_LABELS:
        raise TkrError(
            f"`{column}` has over {MOST_LABELS:,} different values; name another with --label-column."
        )
    return [Labelled(text, spellings[label.casefold()]) for text, label, _ in rows]
