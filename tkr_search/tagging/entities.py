"""Entities as offsets into a text, and as a tag for each word."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import regex

OUTSIDE = "O"
_PREFIXED_TAG = regex.compile(r"(?i)([BIESLU])[-_](.+)|([BI])")
# Tokenizers disagree on what a word is: for SentencePiece, "Osselby," is one.
WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\W\p{Han}\p{Hiragana}\p{Katakana}]+|\X")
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


def is_tag(cell: str) -> bool:
    return cell.upper() == OUTSIDE or bool(_PREFIXED_TAG.fullmatch(cell))


def split_tag(tag: str) -> tuple[str, str] | None:
    """The word's place in its entity and the entity's label, such as B and person. None outside any."""
    if parts := _PREFIXED_TAG.fullmatch(tag):
        return (parts[1] or parts[3]).upper(), parts[2] or "entity"
    return None if tag.upper() == OUTSIDE else ("I", tag)


def entities_from(text: str, words: Sequence[Word], tags: Sequence[str]) -> list[Entity]:
    """Reads the schemes IO, IOB1, IOB2, BIOES and BILOU. As in CoNLL's scorer, an I- that continues nothing
    begins an entity. So does one after words that were not tagged, such as a link."""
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
    """From words with their tags. The text has a space between them."""
    text = " ".join(word for word, _ in pairs)
    starts = accumulate((len(word) + 1 for word, _ in pairs), initial=0)
    places = [(start, start + len(word)) for start, (word, _) in zip(starts, pairs, strict=False)]
    return Tagged(text, entities_from(text, places, [tag for _, tag in pairs]))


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
