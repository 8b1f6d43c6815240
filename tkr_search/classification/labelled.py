"""Posts with their labels, from a table or JSON."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, Record, as_id, pick, read_records
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.formats.columns import TEXT_NAMES
from tkr_search.indexing.formats.posts import PostMaker
from tkr_search.indexing.post import Post

MOST_LABELS = 1000
_LABEL_ENDINGS = ("label", "class", "category", "target", "sentiment", "polarity", "stance", "gender", "bias")
_ID_NAMES = ("id", "idstr", "tweetid", "postid", "statusid", "unitid")
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0+")
_log = logging.getLogger("tkr")


class Labelled(NamedTuple):
    text: str
    label: str


def _label_column(path: Path, records: list[Record], text_names: tuple[str, ...]) -> str:
    """One named `label`, else the one named like a label, else the one that is neither text nor id."""
    names = {plain_name(name): name for record in records for name in record.fields}
    others = [name for name in names if name not in text_names]
    named = [name for name in others if name.endswith(_LABEL_ENDINGS)]
    candidates = ["label"] if "label" in others else named or [n for n in others if n and n not in _ID_NAMES]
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


def read_labelled(path: Path, options: ReadOptions, label_column: str | None = None) -> list[Labelled]:
    """Labels that differ only in letter case are one, spelled as the first."""
    text_names = (plain_name(options.text_column),) if options.text_column else TEXT_NAMES
    items = list(read_records(path, options, header_names=(*text_names, label_column or "label")))
    records = [item for item in items if isinstance(item, Record)]
    if not records:
        raise TkrError(f"{path} holds no labelled posts; give a row for each, with `text` and `label`.")
    column = label_column or _label_column(path, records, text_names)
    spellings: dict[str, str] = {}
    examples = []
    maker = PostMaker(ReadOptions(options.text_column, day_first=True))  # dates play no part here
    for record in records:
        text, label = _text(maker, record), _label(record.fields, column)
        if text and label:
            examples.append(Labelled(text, spellings.setdefault(label.casefold(), label)))
    if not examples:
        raise TkrError(
            f"No row of {path} has a text and a `{column}`; check --text-column and --label-column."
        )
    if len(spellings) > MOST_LABELS:
        raise TkrError(
            f"`{column}` has over {MOST_LABELS:,} different values; name another with --label-column."
        )
    if len(examples) < len(items):
        _log.warning(
            "Left out %d of %d rows, which lack a usable text or label.",
            len(items) - len(examples),
            len(items),
        )
    return examples
