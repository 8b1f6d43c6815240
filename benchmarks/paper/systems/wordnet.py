"""Which words WordNet connects. Its database is in $WNSEARCHDIR, or where Debian puts it."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from tkr_search.indexing.errors import TkrError

_PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
_ENDINGS = {
    "s": [""],
    "es": [""],
    "ies": ["y"],
    "ed": ["", "e"],
    "ing": ["", "e"],
    "er": ["", "e"],
    "est": ["", "e"],
}


def _rows(path: Path) -> Iterator[list[str]]:
    """A database file's rows, without their glosses. The licence's lines are indented, and left out."""
    return (line.partition("|")[0].split() for line in path.read_text().splitlines() if line[0] != " ")


class WordNet:
    def __init__(self) -> None:
        folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
        if not (folder / "data.noun").exists():
            raise TkrError(f"KAR needs WordNet in {folder}; install wordnet-base, or set WNSEARCHDIR.")
        self._synsets: dict[str, set[str]] = defaultdict(set)
        self._neighbours: dict[str, set[str]] = defaultdict(set)
        self._bases: dict[str, list[str]] = defaultdict(list)
        for name, part in _PARTS.items():
            for row in _rows(folder / f"data.{name}"):
                self._add(part + row[0], row[3:])
            for form, *bases in _rows(folder / f"{name}.exc"):
                self._bases[form] += bases
        self._within = lru_cache(maxsize=1 << 15)(self._synsets_within)

    def _add(self, synset: str, row: list[str]) -> None:
        """Adds a row: a count and that many words of two cells, then a count and pointers of four."""
        after_words = 1 + 2 * int(row[0], 16)
        for word in row[1:after_words:2]:
            self._synsets[word.partition("(")[0].lower()].add(synset)
        pointers = row[after_words + 1 :][: 4 * int(row[after_words])]
        for offset, part in zip(pointers[1::4], pointers[2::4], strict=True):
            other = part.replace("s", "a") + offset
            self._neighbours[synset].add(other)
            self._neighbours[other].add(synset)

    def _synsets_within(self, word: str, hops: int) -> frozenset[str]:
        if hops:
            nearer = self._within(word, hops - 1)
            return nearer.union(*(self._neighbours[synset] for synset in nearer))
        stems = (word[: -len(end)] + new for end in _ENDINGS if word.endswith(end) for new in _ENDINGS[end])
        forms = [word, *self._bases.get(word, ()), *(stem for stem in stems if len(stem) > 2)]
        return frozenset().union(*(self._synsets.get(form, ()) for form in forms))

    def connects(self, word: str, other: str) -> bool:
        """Whether at most three relations lead from a sense of one to a sense of the other."""
        return not self._within(word, 2).isdisjoint(self._within(other, 1))
