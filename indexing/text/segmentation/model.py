"""The tables that score a segmentation, and the search for the best one."""

import gzip
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Self

from tkr_search.indexing.text.segmentation.cuts import cut_kinds, lookup_key

MODEL_FILE = Path(__file__).with_name("model.json.gz")
LONGEST_WORD = 24
_SHORTEST_NAME = 3
_BEAM = 1.0  # a path is dropped when it trails, by this much, one that has read further
_IMPOSSIBLE = float("-inf")
_CAPITALISED_WORD = re.compile(r"[A-Z][a-z]+")


@dataclass
class SegmentationModel:
    """A segmentation's score is the sum of the scores of its words, adjacent pairs and cuts."""

    words: dict[str, float]
    pairs: dict[str, float]
    cuts: dict[str, float]
    spellings: set[str]
    compounds: set[str]  # dictionary words, such as "halfway", that the search alone would split
    trigrams: dict[
        str, dict[str, float]
    ]  # two letters, then the next, or ^ and $ if they open or close a word
    unknown_lengths: list[float]
    whole_known: float
    whole_unknown: float

    def word_ends(self, run: str) -> list[int]:
        """Where each word of a run of ASCII letters and digits ends."""
        if run.lower() in self.compounds and (run[1:].islower() or run.isupper()):
            return [len(run)]
        return self._evident_ends(run) or self._search(run)

    def _evident_ends(self, run: str) -> list[int] | None:
        """CamelCase needs no search if its parts are words or could be names, and no two form a word."""
        parts = _CAPITALISED_WORD.findall(run)
        if len(parts) < 2 or "".join(parts) != run or "Mc" in parts:
            return None
        words = [part.lower() for part in parts]
        if not all(word in self.words or self._could_be_name(word) for word in words):
            return None
        if any(first + second in self.words for first, second in pairwise(words)):
            return None
        return list(accumulate(map(len, words)))

    def _could_be_name(self, unknown: str) -> bool:
        """Not if it is a word with a short one glued on, as in "BringDraketoDrake"."""
        stems = (unknown[:-1], unknown[:-2])
        return len(unknown) >= _SHORTEST_NAME and not any(
            len(stem) > 4 and stem in self.words for stem in stems
        )

    def _search(self, run: str) -> list[int]:
        """Viterbi search with a beam."""
        key, size = lookup_key(run), len(run)
        cuts = [0.0, *map(self.cuts.__getitem__, cut_kinds(run, self.spellings)), 0.0]
        opening, closing = self._unknown_word_scores(key)
        word_score, pair_score, by_length = self.words.get, self.pairs.get, self.unknown_lengths

        # The best path to each position: its score, and where its last word starts.
        totals, starts = [0.0] + [_IMPOSSIBLE] * size, [0] * (size + 1)
        leader = 0
        for start in range(size):
            total = totals[start]
            if start < leader and total < totals[leader] - _BEAM:
                continue
            previous, unknown = key[starts[start] : start] + " ", opening[start]
            last = min(start + LONGEST_WORD, size)
            for end in range(start + 1, last + 1):
                word = key[start:end]
                score = word_score(word)
                if score is None:
                    score = unknown + closing[end] + by_length[end - start]
                elif start:
                    score += pair_score(previous + word, 0.0)
                score += total + cuts[end]
                if score > totals[end]:
                    totals[end], starts[end] = score, start
            if not start and last == size:
                totals[size] += self.whole_known if key in self.words else self.whole_unknown
            leader = totals.index(max(totals[start + 1 : last + 1]), start + 1)

        ends = [size]
        while starts[ends[-1]]:
            ends.append(starts[ends[-1]])
        return ends[::-1]

    def _unknown_word_scores(self, key: str) -> tuple[list[float], list[float]]:
        """`opening[start] + closing[end]` sums the trigrams of "^" + key[start:end] + "$".

        That holds from two characters up, and every single character is a known word.
        """
        opening, closing, inside = [], [0.0, 0.0], 0.0
        trigrams = self.trigrams
        for at, following in enumerate(key[2:] + "$" if len(key) > 1 else ""):
            scores = trigrams[key[at : at + 2]]
            opening.append(scores["^"] - inside)
            closing.append(scores["$"] + inside)
            inside += scores[following]
        opening.append(0.0)
        return opening, closing

    def save(self, path: Path = MODEL_FILE) -> None:
        stored = vars(self) | {
            "words": _group_by_score(self.words, step=0.125),
            "pairs": _group_by_score(self.pairs, step=0.5),
            "spellings": sorted(self.spellings),
            "compounds": sorted(self.compounds),
        }
        path.write_bytes(gzip.compress(json.dumps(stored, separators=(",", ":")).encode(), mtime=0))

    @classmethod
    def load(cls, path: Path = MODEL_FILE) -> Self:
        stored = json.loads(gzip.decompress(path.read_bytes()))
        for table in ("words", "pairs"):
            stored[table] = {text: score for score, texts in stored[table] for text in texts.split(",")}
        for name in ("spellings", "compounds"):
            stored[name] = set(stored[name])
        return cls(**stored)


def _group_by_score(scores: dict[str, float], step: float) -> list[tuple[float, str]]:
    """Rounded and grouped, a table is smaller, loads faster and shares its floats."""
    groups = defaultdict(list)
    for text in sorted(scores):
        groups[round(scores[text] / step) * step].append(text)
    return [(score, ",".join(groups[score])) for score in sorted(groups, reverse=True)]
