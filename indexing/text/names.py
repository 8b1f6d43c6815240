"""Which concepts are full names, for which the last word alone can stand."""

from functools import lru_cache

from tkr_search.indexing.text.lexicon import shipped_lexicon
from tkr_search.indexing.text.spelling import key_of_words
from tkr_search.indexing.text.stop_words import VAGUE_WORDS, stop_words

# "South Korea" is not another way to say "Korea".
_NARROWING = frozenset(
    """
    north south east west northern southern eastern western northeast northwest southeast southwest central
    upper lower downtown greater old young anti pro non ex former fake team lake port san santa los las
    metro merry black white red
    """.split()
)


@lru_cache(maxsize=1 << 12)
def surname_key(words: str) -> str | None:
    """For two words that could be a name, such as "ilsa brandwick", the concept key of the second."""
    first, _, last = words.partition(" ")
    if len(first) < 3 or len(last) < 3 or not last.isalpha() or last.endswith("day") or first in _NARROWING:
        return None
    plain = (shipped_lexicon().ordinary_words, VAGUE_WORDS, stop_words("en"))
    return None if any(first in each or last in each for each in plain) else key_of_words(last)
