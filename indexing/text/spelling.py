"""A concept is stored as one post spelled it. Spellings that differ only in spacing share a key."""

import re
from collections.abc import Iterable

# Marks a spelling whose spaces the segmenter guessed. Key and readable form both drop it.
GUESSED = "#"
_NOT_IN_KEYS = re.compile(f"[{GUESSED} .'&-]")
_WEIGHT_OF_WRITTEN = 10


def concept_key(spelling: str) -> str:
    return spelling if spelling.isalnum() else _NOT_IN_KEYS.sub("", spelling)


def readable(spelling: str) -> str:
    return spelling.removeprefix(GUESSED)


def best_spelling(counted: Iterable[tuple[str, int]]) -> str:
    """The most used spelling, one that a person wrote out counting for ten guesses."""

    def rank(entry: tuple[str, int]) -> tuple[int, str]:
        spelling, count = entry
        return -count * (1 if spelling.startswith(GUESSED) else _WEIGHT_OF_WRITTEN), spelling

    return readable(min(counted, key=rank)[0])
