"""What tweets show of names: which words are rarely capitalised, and which runs of words belong together."""

import gzip
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import orjson

LEXICON_FILE = Path(__file__).with_name("lexicon.json.gz")
FORMAT_VERSION = 1
LONGEST_PHRASE = 4
_LISTS = ("ordinary_words", "words_before_names", "phrases")


class Lexicon:
    """`words_before_names` precede a name without being part of it, as in "Watch Sandy"."""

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
