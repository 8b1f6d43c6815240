"""How often each phrase was the topic of the training posts that hold it. A small encoder learns where
topics tend to stand, but cannot remember thousands of them."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import digest

Words = tuple[str, ...]
_FILE = "phrases.json"
_LONGEST_PHRASE = 6
# Chosen on validation data: the share assumed for a phrase never seen, and the prior's weight.
_BASE_RATE, _POWER = 0.01, 1.5


def _key(words: Words) -> str:
    return digest(*words)[:10]


@dataclass(frozen=True)
class PhrasePrior:
    """`counts` maps a phrase's hash to the posts whose topic it was, and those that hold it."""

    counts: dict[str, Sequence[int]] = field(default_factory=dict)

    @classmethod
    def learn(cls, posts: Iterable[Words], topics: Iterable[Words]) -> "PhrasePrior":
        chosen = Counter(topics)
        held: Counter[Words] = Counter()
        for words in posts:
            runs = {words[at : at + size + 1] for at in range(len(words)) for size in range(_LONGEST_PHRASE)}
            held.update(run for run in runs if run in chosen)
        return cls({_key(phrase): (count, max(count, held[phrase])) for phrase, count in chosen.items()})

    def weight(self, phrase: Words) -> float:
        chosen, held = self.counts.get(_key(phrase), (0, 0))
        return math.pow((chosen + _BASE_RATE) / (held + 1) / _BASE_RATE, _POWER)

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self.counts, sort_keys=True, separators=(",", ":")))

    @classmethod
    def load(cls, folder: Path) -> "PhrasePrior":
        try:
            return cls(json.loads((folder / _FILE).read_bytes()))
        except (OSError, ValueError) as error:
            raise TkrError(f"{folder / _FILE} is missing or damaged; copy or train it again.") from error
