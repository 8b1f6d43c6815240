"""Reads texts with their entities from CoNLL or JSON, and converts between entities and tags."""

import csv
import logging
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import regex

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import (
    ReadOptions,
    Skip,
    as_id,
    as_text,
    pick,
    read_numbered_lines,
    read_records,
)
from tkr_search.indexing.files.containers import JSON_SUFFIXES
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.formats.columns import TEXT_NAMES

Word = tuple[int, int]  # its start and end
OUTSIDE = "O"
_PREFIXED_TAG = regex.compile(r"(?i)([BIESLU])[-_](.+)|([BI])")
# Tokenizers disagree on what a word is: for SentencePiece, "Osselby," is one.
WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\W\p{Han}\p{Hiragana}\p{Katakana}]+|\X")
_EXPECTED_CONLL = (
    "a word and then a tag such as O, B-person or I-person; or name a file of spans .json or .jsonl"
)
_WORD_NAMES = ("word", "words", "token", "tokens", "form", "text")
_LINES_SAMPLED = 200
_SPAN_LISTS = ("entities", "spans", "ents", "annotations")
_MAY_BE_CLASSES = ("labels", "label")
_EXPECTED_JSON = "give each text as an object with `text`, and `entities` with `start`, `end` and `label`"
_log = logging.getLogger("tkr")


class Entity(NamedTuple):
    """A named thing in a post. Offsets count characters, so that `post[start:end]` is `text`."""

    text: str
    label: str
    start: int
    end: int


class Tagged(NamedTuple):
    text: str
    entities: Sequence[Entity]


class _Row(NamedTuple):
    line: int
    cells: list[str]


def _is_tag(cell: str) -> bool:
    return cell.upper() == OUTSIDE or bool(_PREFIXED_TAG.fullmatch(cell))


def split_tag(tag: str) -> tuple[str, str] | None:
    """The word's place in its entity and the entity's label, such as B and person. None outside any."""
    if parts := _PREFIXED_TAG.fullmatch(tag):
        return (parts[1] or parts[3]).upper(), parts[2] or "entity"
    return None if tag.upper() == OUTSIDE else ("I", tag)


def decode_tags(text: str, words: Sequence[Word], tags: Sequence[str]) -> list[Entity]:
    """The entities that the words' tags mark, in any of the schemes IO, IOB1, IOB2, BIOES and BILOU.

    As in CoNLL's scorer, an I- that continues nothing begins an entity. So does one after words that were not
    tagged, such as a link.
    """
    found: list[Entity] = []
    open_label = None
    for (start, end), tag in zip(words, tags, strict=True):
        if not (parts := split_tag(tag)):
            open_label = None
            continue
        place, label = parts
        continues = place in "IEL" and label.casefold() == open_label
        if continues and not any(map(str.isalnum, text[found[-1].end : start])):
            _, label, start, _ = found.pop()
        found.append(Entity(text[start:end], label, start, end))
        open_label = label.casefold() if place in "BI" else None
    return found


def tagged_words(pairs: Sequence[tuple[str, str]]) -> Tagged:
    """The text and entities of (word, tag) pairs, with a space between words."""
    text = " ".join(word for word, _ in pairs)
    starts = accumulate((len(word) + 1 for word, _ in pairs), initial=0)
    places = [(start, start + len(word)) for start, (word, _) in zip(starts, pairs, strict=False)]
    return Tagged(text, decode_tags(text, places, [tag for _, tag in pairs]))


def encode_tags(words: Sequence[Word], entities: Sequence[Entity]) -> list[str]:
    """Each word's IOB2 tag, by the entity that covers any of it. Both lists are in the text's order."""
    tags, waiting, begun = [], list(reversed(entities)), None
    for start, end in words:
        while waiting and waiting[-1].end <= start:
            waiting.pop()
        if waiting and waiting[-1].start < end:
            tags.append(f"{'I' if begun is waiting[-1] else 'B'}-{waiting[-1].label}")
            begun = waiting[-1]
        else:
            tags.append(OUTSIDE)
    return tags


def _cells(line: str, delimiter: str | None) -> list[str]:
    """A line's cells. A quotation mark is a word, unless it stands around a cell."""
    cells = line.split(delimiter)
    if delimiter and line.count('"') > 1 and len(line) < csv.field_size_limit():
        quoted = next(csv.reader([line], delimiter=delimiter))
        cells = quoted if _is_tag(quoted[-1].strip()) else cells
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _shape(lines: Sequence[str]) -> tuple[str | None, int] | None:
    """The delimiter and the number of columns under which most lines end in a tag."""
    shapes = Counter(
        (delimiter, len(cells))
        for delimiter in ("\t", ",", ";", None)
        for line in lines[:_LINES_SAMPLED]
        if len(cells := _cells(line, delimiter)) > 1 and _is_tag(cells[-1])
    )
    return max(shapes, key=shapes.__getitem__, default=None)


def _rows(path: Path, options: ReadOptions) -> tuple[list[str], list[_Row]]:
    """The names in the header, if there is one, and the rows of words."""
    lines = list(read_numbered_lines(path, options))
    if not (shape := _shape([line for _, line in lines])):
        raise TkrError(f"{path}: no line has {_EXPECTED_CONLL}.")
    (delimiter, width), header = shape, list[str]()
    rows: list[_Row] = []
    for number, line in lines:
        cells = _cells(line, delimiter)
        if not cells or cells[0].startswith("-DOCSTART-") or (line.startswith("# ") and len(cells) != width):
            continue
        if len(cells) == width and _is_tag(cells[-1]):
            rows.append(_Row(number, cells))
        elif rows:
            raise TkrError(f"{path}, line {number}: expected {width} columns, with {_EXPECTED_CONLL}.")
        elif len(cells) == width and _named_column(list(map(plain_name, cells)), options) is not None:
            header = list(map(plain_name, cells))
        else:
            _log.warning("Passed over line %d of %s, as a title.", number, path)
    return header, rows


def _named_column(header: list[str], options: ReadOptions) -> int | None:
    names = [plain_name(options.text_column)] if options.text_column else _WORD_NAMES
    return next((header.index(name) for name in names if name in header), None)


def _most_varied(columns: Sequence[Sequence[str]]) -> int:
    """The column with the most distinct cells, not counting numbers: most likely that of the words."""
    return max(range(len(columns)), key=lambda at: len({cell for cell in columns[at] if not cell.isdigit()}))


def _sentence_keys(rows: Sequence[_Row], before_words: Sequence[Sequence[str]]) -> list[int]:
    """A number for each row, which changes after a gap in the lines or, in a file without gaps, with the
    column that has the ids of sentences. A row without an id is in the sentence above."""
    keys = [row.line - at for at, row in enumerate(rows)]
    for column in reversed(before_words) if keys[0] == keys[-1] else ():
        runs = [cell for cell, _ in groupby(filter(None, column))]
        if 1 < len(runs) == len(set(runs)) < len(rows):
            numbers = {cell: at for at, cell in enumerate(runs)}
            return list(accumulate((numbers.get(cell, 0) for cell in column), max))
    return keys


def _read_conll(path: Path, options: ReadOptions) -> list[Tagged]:
    """The sentences of a file with a word on each line, and its tag in the last column."""
    header, rows = _rows(path, options)
    *columns, tags = zip(*(row.cells for row in rows), strict=True)
    named = _named_column(header[:-1], options)
    if named is None and options.text_column:
        raise TkrError(f"{path} has no header with a column {options.text_column!r}.")
    word_column = _most_varied(columns) if named is None else named
    keyed = zip(_sentence_keys(rows, columns[:word_column]), columns[word_column], tags, strict=True)
    return [
        tagged_words([(word, tag) for _, word, tag in sentence if word])
        for _, sentence in groupby(keyed, key=lambda each: each[0])
    ]


def _entity(text: str, span: Any) -> Entity:
    """The entity given by an object with `start`, `end` and `label`, or a list of the three."""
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
    if not all(isinstance(tag, str) and _is_tag(tag) for tag in tags):
        raise ValueError("give tags by their names, such as O and B-person")
    return tagged_words([(word, tag) for word, tag in zip(map(as_id, tokens), tags, strict=True) if word])


def _from_record(fields: dict[str, Any], text_names: tuple[str, ...]) -> Tagged:
    if (tokens := pick(fields, "tokens")) and (tags := pick(fields, "ner_tags", "tags")):
        return _from_tokens(tokens, tags)
    if not set(map(plain_name, fields)).intersection(text_names):
        raise ValueError(f"there is no text; {_EXPECTED_JSON}, or name its field with --text-column")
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
                raise ValueError(f"{item.detail}; {_EXPECTED_JSON}")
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
    """The texts in a file, with their entities. A file that is not named as JSON is read as CoNLL.

    Labels that differ only in letter case are one.
    """
    is_json = JSON_SUFFIXES & {suffix.lower() for suffix in path.suffixes}
    texts = _read_json(path, options) if is_json else _read_conll(path, options)
    labels = [entity.label for _, entities in texts for entity in entities]
    if not labels:
        raise TkrError(f"{path} marks no entity: {_EXPECTED_JSON if is_json else 'every tag is O'}.")
    first = {label.casefold(): label for label in reversed(labels)}
    return [
        Tagged(text, [entity._replace(label=first[entity.label.casefold()]) for entity in entities])
        for text, entities in texts
    ]
