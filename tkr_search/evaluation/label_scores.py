"""Scores of a classifier and of a tagger, from 0 to 100."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from statistics import StatisticsError, correlation, fmean
from typing import NamedTuple


def accuracy(predicted: Sequence[str], true: Sequence[str]) -> float:
    return 100 * fmean(said == wanted for said, wanted in zip(predicted, true, strict=True))


def macro_f1(predicted: Sequence[str], true: Sequence[str]) -> float:
    """The mean F1 of the labels that either side has."""
    right = Counter(said for said, wanted in zip(predicted, true, strict=True) if said == wanted)
    uses = Counter(predicted) + Counter(true)
    return 100 * fmean(2 * right[label] / count for label, count in uses.items())


def pearson(predicted: Sequence[float], true: Sequence[float]) -> float | None:
    """Pearson's correlation, or None if either side has one value only."""
    try:
        return 100 * correlation(predicted, true)
    except StatisticsError:
        return None


def _ranks(values: Sequence[float]) -> list[float]:
    ordered = sorted(values)
    return [(bisect_left(ordered, value) + bisect_right(ordered, value)) / 2 for value in values]


def spearman(predicted: Sequence[float], true: Sequence[float]) -> float | None:
    return pearson(_ranks(predicted), _ranks(true))


def marginal_performance(ours: float, baseline: float) -> float | None:
    """The share of the baseline's errors that is gone, with the sign of TweetBERT's tables and not of its
    Eq. 1. A baseline without errors has none."""
    return 100 * (ours - baseline) / (100 - baseline) if baseline < 100 else None


class EntityScores(NamedTuple):
    precision: float
    recall: float
    f1: float


def entity_scores(
    predicted: Sequence[Collection[Hashable]], true: Sequence[Collection[Hashable]]
) -> EntityScores:
    """Over all entities of all texts, as CoNLL's scorer counts them."""
    right = sum(len(set(said) & set(wanted)) for said, wanted in zip(predicted, true, strict=True))
    said, wanted = sum(map(len, predicted)), sum(map(len, true))
    return EntityScores(
        100 * right / (said or 1), 100 * right / (wanted or 1), 200 * right / (said + wanted or 1)
    )
