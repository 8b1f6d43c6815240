"""TweetQA's metrics for one question, each from 0 to 1. They take raw text and normalize it themselves."""

import math
from collections import Counter
from collections.abc import Sequence

from tkr_search.reader.overlap import normalize

_ROUGE_BETA = 1.2


def bleu_1(answer: str, references: Sequence[str]) -> float:
    """Unigram precision against all references together, times min(1, exp(1 - r/c)).

    c is the answer's length and r the nearest reference length, the shorter one on a tie.
    """
    words = _words(answer)
    if not words or not references:
        return 0.0
    reference_words = [_words(reference) for reference in references]
    matches = sum(
        min(count, max(reference.count(word) for reference in reference_words))
        for word, count in Counter(words).items()
    )
    nearest = min(map(len, reference_words), key=lambda length: (abs(length - len(words)), length))
    return matches / len(words) * min(1.0, math.exp(1 - nearest / len(words)))


def rouge_l(answer: str, references: Sequence[str]) -> float:
    """(1 + β²)PR / (R + β²P) of the longest common subsequence, P and R each from its best reference."""
    # The official scorer sees an empty text as one empty word, so two empty texts match.
    words = _words(answer) or [""]
    precision = recall = 0.0
    for reference in references:
        reference_words = _words(reference) or [""]
        common = _longest_common_subsequence(words, reference_words)
        precision = max(precision, common / len(words))
        recall = max(recall, common / len(reference_words))
    if not precision:
        return 0.0
    return (1 + _ROUGE_BETA**2) * precision * recall / (recall + _ROUGE_BETA**2 * precision)


def exact_match(answer: str, references: Sequence[str]) -> float:
    return float(normalize(answer) in map(normalize, references))


def _words(text: str) -> list[str]:
    return normalize(text).split()


def _longest_common_subsequence(a: Sequence[str], b: Sequence[str]) -> int:
    above = [0] * (len(b) + 1)
    for word in a:
        row = [0]
        for j, other in enumerate(b):
            row.append(above[j] + 1 if word == other else max(row[j], above[j + 1]))
        above = row
    return above[-1]
