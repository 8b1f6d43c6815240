"""Choosing an answer among the likeliest spans, and saying how sure it is."""

import math
from collections.abc import Sequence

from tkr_search.models.spans import Span
from tkr_search.reader.overlap import normalize

_NEGLIGIBLE = 0.002


def choose_span(text: str, candidates: Sequence[Span], by_overlap: bool) -> Span:
    """Chooses the span to answer with, and weights it by its expected F1 against the candidates.

    With `by_overlap`, "Rand Paul" can beat a likelier span, since it also shares words with "Sen Rand
    Paul" and "Paul".
    """
    likely = [span for span in candidates if span.weight > _NEGLIGIBLE] or candidates[:1]
    words = [frozenset(normalize(text[span.start : span.end]).split() or [""]) for span in likely]

    def expected_overlap(own: frozenset[str]) -> float:
        return sum(
            span.weight * 2 * len(own & other) / (len(own) + len(other))
            for span, other in zip(likely, words, strict=True)
        )

    contenders = zip(likely if by_overlap else likely[:1], map(expected_overlap, words), strict=False)
    best, overlap = max(contenders, key=lambda entry: entry[1])
    return best._replace(weight=overlap)


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-3), 1 - 1e-3)
    return math.log(probability / (1 - probability))


def calibrated(score: float, calibration: Sequence[float]) -> float:
    """Applies Platt scaling to a score: a slope and an intercept on its logit."""
    slope, intercept = calibration
    return 1 / (1 + math.exp(-(slope * logit(score) + intercept)))
