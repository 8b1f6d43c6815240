"""How far two answers agree in their words, as SQuAD and TweetQA count it."""

import re
import string
from collections import Counter
from collections.abc import Sequence

_WITHOUT_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


def normalize(text: str) -> str:
    """Gives a text in lower case, without ASCII punctuation or articles, and with single spaces."""
    return " ".join(_ARTICLES.sub(" ", text.lower().translate(_WITHOUT_PUNCTUATION)).split())


def f1(answer: str, references: Sequence[str]) -> float:
    """Gives the harmonic mean of word precision and recall, against the best reference."""
    words = Counter(normalize(answer).split())
    return max((_overlap(words, Counter(normalize(each).split())) for each in references), default=0.0)


def _overlap(a: Counter[str], b: Counter[str]) -> float:
    size = a.total() + b.total()
    return 2 * (a & b).total() / size if size else 1.0
