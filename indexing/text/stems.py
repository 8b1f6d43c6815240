"""Snowball's stems, for search terms and for telling that two words are inflections of one."""

import re
import threading
from functools import cache

import Stemmer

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


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


def stems(words: list[str], language: str = "en") -> list[str]:
    with _lock:
        return _stemmer(language).stemWords(words)


def uninflected(word: str, language: str = "en") -> str:
    """What a word shares with its inflections. In English, "battery" and "batteries" give "battery", but
    "university" stays apart from "universe", though they have one stem."""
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
