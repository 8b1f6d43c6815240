"""95% percentile bootstrap intervals over questions, in the unit of the scores given."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_RESAMPLES = 10_000
_DRAWS_AT_ONCE = 1_000_000


class Interval(NamedTuple):
    difference: float
    low: float
    high: float


class MeanInterval(NamedTuple):
    mean: float
    low: float
    high: float


def paired_bootstrap(a: Sequence[float], b: Sequence[float], seed: int = 0) -> Interval:
    """mean(a) - mean(b), where a[i] and b[i] score the same question and are resampled together."""
    if len(a) != len(b):
        raise ValueError(f"Paired scores must be equally many, not {len(a)} and {len(b)}.")
    return Interval(*bootstrap_mean([x - y for x, y in zip(a, b, strict=True)], seed))


def bootstrap_mean(scores: Sequence[float], seed: int = 0) -> MeanInterval:
    """The mean of the scores, with its 95% interval."""
    values = np.asarray(scores, dtype=float)
    if not values.size:
        raise ValueError("An interval needs at least one score.")
    random = np.random.default_rng(seed)
    step = max(1, _DRAWS_AT_ONCE // values.size)
    means = [
        random.choice(values, (min(step, _RESAMPLES - done), values.size)).mean(axis=1)
        for done in range(0, _RESAMPLES, step)
    ]
    low, high = np.percentile(np.concatenate(means), [2.5, 97.5])
    return MeanInterval(float(values.mean()), float(low), float(high))
