"""Entities as offsets into a text, and as a tag for each word."""

import re
from collections.abc import Sequence
from typing import NamedTuple

OUTSIDE = "O"
PREFIXED_TAG = re.compile(r"([BIESLU])[-_](.+)", re.IGNORECASE)
Word = tuple[int, int]  # its start and end


class Entity(NamedTuple):
    """`start` and `end` count characters, so that `post[start:end]` is `text`."""

    text: str
    label: str
    start: int
    end: int


class Tagged(NamedTuple):
    text: str
    entities: Sequence[Entity]


def parts_of(tag: str) -> tuple[str, str] | None:
    """The word's place in its entity and the entity's label, such as B and person. None outside any."""
    if parts := PREFIXED_TAG.fullmatch(tag):
        return parts[1].upper(), parts[2]
    return None if tag.upper() == OUTSIDE else ("I", tag)


def entities_from(text: str, words: Sequence[Word], tags: Sequence[str]) -> list[Entity]:
    """Reads the schemes IO, IOB1, IOB2, BIOES and BILOU. As in CoNLL's scorer, an I- that continues nothing
    begins an entity."""
    found: list[Entity] = []
    open_label = None
    for (start, end), tag in zip(words, tags, strict=True):
        if not (parts := parts_of(tag)):
            open_label = None
            continue
        place, label = parts
        if place in "IEL" and label == open_label:
            start = found.pop().start
        found.append(Entity(text[start:end], label, start, end))
        open_label = label if place in "BI" else None
    return found


def tags_from(words: Sequence[Word], entities: Sequence[Entity]) -> list[str]:
    """In IOB2. A word belongs to an entity that covers any of it. Both lists are in the text's order."""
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
