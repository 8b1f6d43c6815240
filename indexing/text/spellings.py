"""Stems, and the keys that concepts are counted by.

Spellings that differ only in spacing or inflection share a key. A concept is stored as one post spelled it.
Where the key is more than the spelling run together, it is stored too: "wind farms=windfarm".
"""

import re
import threading
from collections.abc import Iterable
from functools import cache

import Stemmer

from tkr_search.indexing.text.cleanup import without_accents

STEMMED_LANGUAGES = """
    ar ca cs da de el es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr sv ta tr
""".split()
_ENDING = re.compile(r"(?:ie[sd]|(?:ing|ed)s?|es|(?<!s)s|e|y)$")
_ENDS_AS_Y = ("y", "ys", "ie", "ies", "ied", "ying")
_SHORTEST_INFLECTED = 4
# They look like inflections, but nobody who writes them means the other word.
_WORDS_OF_THEIR_OWN = frozenset(
    """
    united wedding weddings marketing housing training building buildings meeting meetings ceiling
    clothing banking boxing manning fleming aids arms customs goods mars sanders windows julie marie
    """.split()
)
_lock = threading.Lock()
# Marks a spelling whose spaces the segmenter guessed. Key and readable form both drop it.
GUESSED = "#"
_NOT_IN_KEYS = re.compile(f"[{GUESSED} .'&-]")
_WEIGHT_OF_WRITTEN = 10


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


def stems(words: list[str], language: str = "en") -> list[str]:
    """Snowball's stem of each word."""
    with _lock:
        return _stemmer(language).stemWords(words)


def uninflected(word: str, language: str = "en") -> str:
    """The form that a word shares with its inflections.

    In English, "battery" and "batteries" give "battery", but "university" stays apart from "universe", though
    they have one stem.
    """
    if len(word) < _SHORTEST_INFLECTED:
        return word
    if language != "en":
        return stems([word], language)[0] if language in STEMMED_LANGUAGES else word
    if not (ending := _ENDING.search(word)):
        return word
    if word in _WORDS_OF_THEIR_OWN:
        return word.removesuffix("s") if word.endswith("ings") else word
    [stem], base = stems([word]), word[: ending.start()]
    if ending[0] == "y" or (ending[0] in ("ies", "ied") and stem != f"{base}ie"):
        return f"{base}y"
    if len(stem) < len(base) and base != stem + stem[-1]:  # it lost more than an ending or a doubled letter
        return base
    return stem[:-1] + "y" if stem.endswith("i") and word.endswith(_ENDS_AS_Y) else stem


def run_together(words: str) -> str:
    """The words without spaces or punctuation between them."""
    return words if words.isalnum() else _NOT_IN_KEYS.sub("", words)


def words_key(words: str, language: str = "en") -> str:
    """The concept key of these words in a post of that language."""
    key = run_together(words)
    return key if key.startswith("$") else without_accents(uninflected(key, language))


def keyed(words: str, language: str) -> tuple[str, str]:
    """The concept key of these words, and the spelling to store for them."""
    key = words_key(words, language)
    return key, words if key == run_together(words) else f"{words}={key}"


def concept_key(spelling: str) -> str:
    """The key of a stored spelling."""
    return spelling if spelling.isalnum() else run_together(spelling.rpartition("=")[2])


def readable(spelling: str) -> str:
    """A stored spelling as it is shown to people."""
    return spelling.removeprefix(GUESSED).partition("=")[0]


def best_spelling(counted: Iterable[tuple[str, int]]) -> str:
    """The spelling to show: the most used, with one that a person wrote out counting for ten guesses."""

    def rank(entry: tuple[str, int]) -> tuple[int, str]:
        spelling, count = entry
        return -count * (1 if spelling.startswith(GUESSED) else _WEIGHT_OF_WRITTEN), spelling

    return readable(min(counted, key=rank)[0])
