"""What tells a name from ordinary words: lists learned from tweets, and the rule for surnames."""

import gzip
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import orjson

from tkr_search.indexing.text.spellings import words_key
from tkr_search.indexing.text.stop_words import VAGUE_WORDS, stop_words

LEXICON_FILE = Path(__file__).with_name("lexicon.json.gz")
FORMAT_VERSION = 1
LONGEST_PHRASE = 4
_LISTS = ("ordinary_words", "words_before_names", "phrases")
# "South Korea" is not another way to say "Korea".
_NARROWING = frozenset(
    """
    north south east west northern southern eastern western northeast northwest southeast southwest central
    upper lower downtown greater old young anti pro non ex former fake team lake port san santa los las
    metro merry black white red
    """.split()
)


class Lexicon:
    """Words that are rarely capitalised, and runs of words that belong together.

    `words_before_names` precede a name without being part of it, as in "Watch Sandy".
    """

    def __init__(
        self, ordinary_words: Iterable[str], words_before_names: Iterable[str], phrases: Iterable[str]
    ) -> None:
        self.ordinary_words = frozenset(ordinary_words)
        self.words_before_names = frozenset(words_before_names)
        self.phrases = frozenset(phrases)
        self.second_words: dict[str, set[str]] = {}
        for first, second, *_ in map(str.split, self.phrases):
            self.second_words.setdefault(first, set()).add(second)

    def save(self, path: Path) -> None:
        lists = {name: sorted(getattr(self, name)) for name in _LISTS}
        path.write_bytes(gzip.compress(orjson.dumps({"format_version": FORMAT_VERSION, **lists}), mtime=0))


@cache
def shipped_lexicon() -> Lexicon:
    content = orjson.loads(gzip.decompress(LEXICON_FILE.read_bytes()))
    return Lexicon(*(content[name] for name in _LISTS))


@lru_cache(maxsize=1 << 12)
def surname_key(words: str) -> str | None:
    """The concept key of the surname, if these are two words that could be a name, such as "ilsa brandwick".

    Else None.
    """
    first, _, last = words.partition(" ")
    if len(first) < 3 or len(last) < 3 or not last.isalpha() or last.endswith("day") or first in _NARROWING:
        return None
    plain = (shipped_lexicon().ordinary_words, VAGUE_WORDS, stop_words("en"))
    return None if any(first in each or last in each for each in plain) else words_key(last)
