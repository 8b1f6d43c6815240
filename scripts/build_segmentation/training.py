"""Fit the feature weights to segmented hashtags and fold them into lookup tables."""

from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise

import numpy as np

from scripts.build_segmentation.features import Features, FeatureSource, unknown_length
from tkr_search.indexing.text.segmentation import (
    CUT_KINDS,
    LONGEST_WORD,
    SegmentationModel,
    cut_kinds,
    lookup_key,
)

Ends = tuple[int, ...]
Example = tuple[str, set[Ends]]  # a run of ASCII letters and digits, and its accepted segmentations

_PRIOR = {"probability": 1.0, "pair_anywhere": 0.5, "unknown": -8.0, "unknown_letters": 0.7}
_PRIOR_STRENGTH = 0.3
_FIXED = {"inside_number": -50.0, "after_mc": -10.0}  # too rare in the examples to learn
_RIVALS = 12
_ROUNDS = 3
_WEAKEST_PAIR = 1.2  # weaker pairs cost more loading time than they are worth


class Trainer:
    """Maximises the probability of the accepted segmentations among their best-scoring rivals."""

    def __init__(self, source: FeatureSource) -> None:
        self.source = source
        self.spellings = set(source.tweets.spellings())
        self.known_pairs = source.known_pairs()
        self._word_features = cache(source.word)

    def fit(self, examples: list[Example]) -> Features:
        weights = _PRIOR | _FIXED
        seen: list[dict[Ends, Features]] = [{} for _ in examples]
        for _ in range(_ROUNDS):
            for (run, accepted), candidates in zip(examples, seen, strict=True):
                for ends in sorted({*accepted, *self._rivals(run, weights)} - candidates.keys()):
                    candidates[ends] = self._features(run, ends)
            weights = _maximise_likelihood(seen, [accepted for _, accepted in examples]) | _FIXED
        return weights

    def model(self, weights: Features) -> SegmentationModel:
        source = self.source
        pairs = {pair: _dot(source.pair(pair), weights) for pair in self.known_pairs}
        trigrams: dict[str, dict[str, float]] = defaultdict(dict)
        for trigram, score in source.trigrams.items():
            two, other = (trigram[1:], "^") if trigram[0] == "^" else (trigram[:2], trigram[2])
            trigrams[two][other] = round(weights["unknown_letters"] * score, 1)
        model = SegmentationModel(
            words={word: _dot(source.word(word), weights) for word in source.vocabulary},
            pairs={pair: score for pair, score in pairs.items() if score >= _WEAKEST_PAIR},
            cuts={kind: weights.get(kind, 0.0) for kind in CUT_KINDS},
            spellings=self.spellings,
            compounds=set(),
            trigrams=dict(trigrams),
            unknown_lengths=[
                round(weights["word"] + _dot(unknown_length(length), weights), 2)
                for length in range(LONGEST_WORD + 1)
            ],
            whole_known=weights["whole_known"],
            whole_unknown=weights["whole_unknown"],
        )
        model.compounds = {word for word in source.dictionary if len(model.word_ends(word)) > 1}
        return model

    def _features(self, run: str, ends: Ends) -> Features:
        key, kinds = lookup_key(run), cut_kinds(run, self.spellings)
        words = [key[start:end] for start, end in pairwise((0, *ends))]
        parts = [self._word_features(word) for word in words]
        parts += [
            self.source.pair(pair) for pair in map(" ".join, pairwise(words)) if pair in self.known_pairs
        ]
        parts.append(dict(Counter(kinds[end - 1] for end in ends[:-1])))
        if len(words) == 1:
            parts.append({"whole_known" if key in self.source.vocabulary else "whole_unknown": 1})
        total: Features = defaultdict(float)
        for part in parts:
            for name, value in part.items():
                total[name] += value
        return total

    def _rivals(self, run: str, weights: Features) -> list[Ends]:
        """The best segmentations by words and cuts alone, and the run left whole."""
        key = lookup_key(run)
        cuts = [weights.get(kind, 0.0) for kind in cut_kinds(run, self.spellings)] + [0.0]
        beams: list[list[tuple[float, Ends]]] = [[(0.0, ())]]
        for end in range(1, len(run) + 1):
            paths = []
            for start in range(max(end - LONGEST_WORD, 0), end):
                step = _dot(self._word_features(key[start:end]), weights) + cuts[end - 1]
                paths += [(score + step, ends) for score, ends in beams[start]]
            beams.append([(score, (*ends, end)) for score, ends in sorted(paths, reverse=True)[:_RIVALS]])
        return [(len(run),), *(ends for _, ends in beams[-1])]


def _dot(features: Features, weights: Features) -> float:
    return sum(value * weights.get(name, 0.0) for name, value in features.items())


def _maximise_likelihood(candidates: list[dict[Ends, Features]], accepted: list[set[Ends]]) -> Features:
    """Damped Newton steps on a softmax over each example's candidates."""
    rows = [features for group in candidates for features in group.values()]
    names = sorted({name for features in rows for name in features})
    values = np.array([[features.get(name, 0.0) for name in names] for features in rows])
    right = np.array(
        [ends in gold for group, gold in zip(candidates, accepted, strict=True) for ends in group]
    )
    sizes = [len(group) for group in candidates]
    firsts = np.cumsum([0, *sizes[:-1]])

    def softmax(scores: np.ndarray) -> np.ndarray:
        odds = np.exp(scores - np.maximum.reduceat(scores, firsts).repeat(sizes))
        return odds / np.add.reduceat(odds, firsts).repeat(sizes)

    prior = np.array([_PRIOR.get(name, 0.0) for name in names])
    weights = prior / 2
    for _ in range(50):
        scores = values @ weights
        predicted, wanted = softmax(scores), softmax(np.where(right, scores, -np.inf))
        gradient = (wanted - predicted) @ values - _PRIOR_STRENGTH * (weights - prior)
        weighted = values * predicted[:, None]
        means = np.add.reduceat(weighted, firsts)
        curvature = weighted.T @ values - means.T @ means + _PRIOR_STRENGTH * np.eye(len(names))
        step = np.linalg.solve(curvature, gradient)
        weights = weights + step / max(1.0, np.abs(step).max())
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}
