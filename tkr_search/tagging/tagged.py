"""Texts with their entities, from CoNLL or from JSON."""

import logging
from itertools import pairwise
from pathlib import Path
from typing import Any

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, Skip, as_id, as_text, pick, read_records
from tkr_search.indexing.files.containers import JSON_SUFFIXES
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.formats.columns import TEXT_NAMES
from tkr_search.tagging.conll import read_conll
from tkr_search.tagging.entities import WORD, Entity, Tagged, is_tag, tagged_words

_SPAN_LISTS = ("entities", "spans", "ents", "annotations")
_MAY_BE_CLASSES = ("labels", "label")
_EXPECTED = "give each text as an object with `text`, and `entities` with `start`, `end` and `label`"
_log = logging.getLogger("tkr")


def _entity(text: str, span: Any) -> Entity:
    """From an object with `start`, `end` and `label`, or a list of the three."""
    given = dict(zip(("start", "end", "label"), span, strict=False)) if isinstance(span, list) else span
    if not isinstance(given, dict):
        raise ValueError("each entity needs `start`, `end` and `label`")
    start, end = pick(given, "start", "start_offset"), pick(given, "end", "end_offset")
    label = pick(given, "label", "labels", "type", "entity_group")
    label = as_id(label[0] if isinstance(label, list) and len(label) == 1 else label)
    if not (label and isinstance(start, int) and isinstance(end, int)):
        raise ValueError("each entity needs one `label`, and whole numbers as `start` and `end`")
    covered = text[start:end]
    if not (0 <= start < end <= len(text) and covered.strip()):
        raise ValueError(f"there is no word from {start} to {end} in a text of {len(text)} characters")
    if (said := as_text(given.get("text"))) and said.strip() != covered.strip():
        raise ValueError(f"{start} to {end} is {covered!r}, not {said!r}; count characters, from 0")
    start += len(covered) - len(covered.lstrip())
    return Entity(covered.strip(), label, start, start + len(covered.strip()))


def _from_tokens(tokens: Any, tags: Any) -> Tagged:
    if not (isinstance(tokens, list) and isinstance(tags, list) and len(tokens) == len(tags)):
        raise ValueError("`tokens` and their tags must be lists of one length")
    if not all(isinstance(tag, str) and is_tag(tag) for tag in tags):
        raise ValueError("give tags by their names, such as O and B-person")
    return tagged_words([(word, tag) for word, tag in zip(map(as_id, tokens), tags, strict=True) if word])


def _from_record(fields: dict[str, Any], text_names: tuple[str, ...]) -> Tagged:
    if (tokens := pick(fields, "tokens")) and (tags := pick(fields, "ner_tags", "tags")):
        return _from_tokens(tokens, tags)
    if not set(map(plain_name, fields)).intersection(text_names):
        raise ValueError(f"there is no text; {_EXPECTED}, or name its field with --text-column")
    text = as_text(pick(fields, *text_names)) or ""
    others = (pick(fields, name) for name in _MAY_BE_CLASSES)
    spans = pick(fields, *_SPAN_LISTS) or next((each for each in others if isinstance(each, list)), [])
    if not isinstance(spans, list):
        raise ValueError("the entities are not a list")
    entities = sorted({_entity(text, span) for span in spans}, key=lambda entity: entity.start)
    for first, second in pairwise(entities):
        if second.start < first.end:
            raise ValueError(f"the entities {first.text!r} and {second.text!r} overlap; keep one")
    return Tagged(text, entities)


def _read_json(path: Path, options: ReadOptions) -> list[Tagged]:
    text_names = (plain_name(options.text_column),) if options.text_column else TEXT_NAMES
    items, texts = list(read_records(path, options, header_names=text_names)), []
    for item in items:
        try:
            if isinstance(item, Skip):
                raise ValueError(f"{item.detail}; {_EXPECTED}")
            if item.fields.get("answer") not in ("reject", "ignore"):  # as Prodigy marks them
                texts.append(_from_record(item.fields, text_names))
        except ValueError as fault:
            raise TkrError(f"{path}, line {item.line}: {fault}.") from None
    if len(texts) < len(items):
        _log.warning("Left out %d texts that were rejected or ignored.", len(items) - len(texts))
    _warn_of_cut_words(texts)
    return texts


def _warn_of_cut_words(texts: list[Tagged]) -> None:
    cut = []
    for text, entities in texts:
        inside = {at for word in WORD.finditer(text) for at in range(word.start() + 1, word.end())}
        cut += [entity for entity in entities if {entity.start, entity.end} & inside]
    if cut:
        advice = "Offsets count code points from 0, and `end` is excluded. A tagger marks only whole words."
        _log.warning(
            "%d of the entities start or end inside a word, as %r. %s", len(cut), cut[0].text, advice
        )


def read_tagged(path: Path, options: ReadOptions) -> list[Tagged]:
    """A file that is not named as JSON is CoNLL. Labels that differ only in letter case are one."""
    is_json = JSON_SUFFIXES & {suffix.lower() for suffix in path.suffixes}
    texts = _read_json(path, options) if is_json else read_conll(path, options)
    labels = [entity.label for _, entities in texts for entity in entities]
    if not labels:
        raise TkrError(f"{path} marks no entity: {_EXPECTED if is_json else 'every tag is O'}.")
    first = {label.casefold(): label for label in reversed(labels)}
    return [
        Tagged(text, [entity._replace(label=first[entity.label.casefold()]) for entity in entities])
        for text, entities in texts
    ]
