"""A concept's rarity in general English, which stands in for the pool where that is too uniform."""

import math
from functools import cache
from importlib.resources import files

from wordsegment import Segmenter

HIGHEST_RARITY = math.log(1e8)


@cache
def _word_counts() -> dict[str, str]:
    fields = (files("wordsegment") / "unigrams.txt").read_text(encoding="utf-8").split()
    return dict(zip(fields[::2], fields[1::2], strict=True))


def rarity(concept: str) -> float:
    """-ln of the probability of its words in web text; all that is rarer than one in 10⁸ is equally rare."""
    counts = (float(_word_counts().get(word, 1)) for word in concept.replace("-", " ").split())
    return min(HIGHEST_RARITY, sum(math.log(Segmenter.TOTAL / count) for count in counts))
