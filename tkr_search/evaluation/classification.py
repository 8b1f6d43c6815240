"""Scores of a classifier, from 0 to 100."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean


def accuracy(predicted: Sequence[str], true: Sequence[str]) -> float:
    return 100 * fmean(said == wanted for said, wanted in zip(predicted, true, strict=True))


def macro_f1(predicted: Sequence[str], true: Sequence[str]) -> float:
    """The mean F1 of the labels that either side has."""
    right = Counter(said for said, wanted in zip(predicted, true, strict=True) if said == wanted)
    uses = Counter(predicted) + Counter(true)
    return 100 * fmean(2 * right[label] / count for label, count in uses.items())


def marginal_performance(ours: float, baseline: float) -> float | None:
    """The share of the baseline's errors that is gone, with the sign of TweetBERT's tables and not of its
    Eq. 1. A baseline without errors has none."""
    return 100 * (ours - baseline) / (100 - baseline) if baseline < 100 else None
