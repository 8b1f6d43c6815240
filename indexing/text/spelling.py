"""A concept is stored as one post spelled it. Those that differ only in spacing or inflection share a key.

Where the key is more than the spelling run together, it is stored too: "wind farms=windfarm".
"""

import re
from collections.abc import Iterable

from tkr_search.indexing.text.cleaning import without_accents
from tkr_search.indexing.text.stems import uninflected

# Marks a spelling whose spaces the segmenter guessed. Key and readable form both drop it.
GUESSED = "#"
_NOT_IN_KEYS = re.compile(f"[{GUESSED} .'&-]")
_WEIGHT_OF_WRITTEN = 10


def run_together(words: str) -> str:
    return words if words.isalnum() else _NOT_IN_KEYS.sub("", words)


def key_of_words(words: str, language: str = "en") -> str:
    """The key that a post in that language gives to these words."""
    return without_accents(uninflected(run_together(words), language))


def keyed(words: str, language: str) -> tuple[str, str]:
    """Their key, and the spelling to store."""
    key = key_of_words(words, language)
    return key, words if key == run_together(words) else f"{words}={key}"


def concept_key(spelling: str) -> str:
    """The key of a stored spelling."""
    return spelling if spelling.isalnum() else run_together(spelling.rpartition("=")[2])


def readable(spelling: str) -> str:
    return spelling.removeprefix(GUESSED).partition("=")[0]


def best_spelling(counted: Iterable[tuple[str, int]]) -> str:
    """The most used spelling, one that a person wrote out counting for ten guesses."""

    def rank(entry: tuple[str, int]) -> tuple[int, str]:
        spelling, count = entry
        return -count * (1 if spelling.startswith(GUESSED) else _WEIGHT_OF_WRITTEN), spelling

    return readable(min(counted, key=rank)[0])
