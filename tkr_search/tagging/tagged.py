"""Texts with their entities, from CoNLL or from JSON spans."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, Record, Skip, as_id, as_text, pick, read_records
from tkr_search.indexing.files.containers import JSON_SUFFIXES
from tkr_search.indexing.formats.columns import TEXT_NAMES
from tkr_search.tagging.conll import read_conll
from tkr_search.tagging.entities import Entity, Tagged

_SPAN_LISTS = ("entities", "spans", "ents", "labels", "label")


def _entity(text: str, span: Any) -> Entity:
    """From an object with `start`, `end` and `label`, or a list of the three."""
    given = dict(zip(("start", "end", "label"), span, strict=False)) if isinstance(span, list) else span
    if not isinstance(given, dict):
        raise ValueError("each entity needs `start`, `end` and `label`")
    start, end = pick(given, "start", "start_offset"), pick(given, "end", "end_offset")
    label = as_id(pick(given, "label", "type", "entity_group"))
    if not (label and isinstance(start, int) and isinstance(end, int)):
        raise ValueError("each entity needs a `label`, and whole numbers as `start` and `end`")
    covered = text[start:end]
    if not (0 <= start < end <= len(text) and covered.strip()):
        raise ValueError(f"there is no word from {start} to {end} in a text of {len(text)} characters")
    if (said := as_text(given.get("text"))) and said.strip() != covered.strip():
        raise ValueError(f"{start} to {end} is {covered!r}, not {said!r}; count characters, from 0")
    start += len(covered) - len(covered.lstrip())
    return Entity(covered.strip(), label, start, start + len(covered.strip()))


def _from_spans(record: Record, text_names: tuple[str, ...]) -> Tagged:
    if (text := as_text(pick(record.fields, *text_names))) is None:
        raise ValueError("there is no text; name its field with --text-column")
    lists = (pick(record.fields, name) for name in _SPAN_LISTS)
    spans = next((each for each in lists if isinstance(each, list)), [])
    entities = sorted({_entity(text, span) for span in spans}, key=lambda entity: entity.start)
    for first, second in pairwise(entities):
        if second.start < first.end:
            raise ValueError(f"the entities {first.text!r} and {second.text!r} overlap; keep one")
    return Tagged(text, entities)


def _read_spans(path: Path, options: ReadOptions) -> list[Tagged]:
    text_names = (options.text_column,) if options.text_column else TEXT_NAMES
    texts = []
    for item in read_records(path, options, header_names=text_names):
        try:
            if isinstance(item, Skip):
                raise ValueError(item.detail)
            texts.append(_from_spans(item, text_names))
        except ValueError as fault:
            raise TkrError(f"{path}, line {item.line}: {fault}.") from None
    return texts


def read_tagged(path: Path, options: ReadOptions) -> list[Tagged]:
    """A file named as JSON holds spans, and any other is CoNLL."""
    is_json = JSON_SUFFIXES & {suffix.lower() for suffix in path.suffixes}
    texts = _read_spans(path, options) if is_json else read_conll(path, options)
    if not any(each.entities for each in texts):
        advice = "give each text `entities`, with `start`, `end` and `label`" if is_json else "every tag is O"
        raise TkrError(f"{path} marks no entity: {advice}.")
    return texts
