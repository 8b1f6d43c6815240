"""Logistic models over a text's wording and its vector, as `python -m scripts.fit_router` saves them."""

import gzip
import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy
import orjson

from tkr_search.indexing.text.cleanup import fold


class Classifier(NamedTuple):
    """Each row of `vector` and each entry of `features` has a weight for each of the `classes`."""

    classes: list[str]
    intercepts: list[float]
    vector: numpy.ndarray
    features: dict[str, list[float]]

    def chances(self, features: Iterable[str], vector: numpy.ndarray) -> dict[str, float]:
        """Each class's probability, the likeliest first."""
        rows = [self.features[name] for name in features if name in self.features]
        logits = numpy.sum([self.intercepts, vector @ self.vector, *rows], axis=0)
        odds = numpy.exp(logits - logits.max())
        return {self.classes[at]: float(odds[at] / odds.sum()) for at in numpy.argsort(-odds)}

    def choose(self, features: Iterable[str], vector: numpy.ndarray) -> str:
        return next(iter(self.chances(features, vector)))


@cache
def saved(file: Path) -> dict[str, Any]:
    return orjson.loads(gzip.decompress(file.read_bytes()))


@cache
def classifier(file: Path, name: str) -> Classifier:
    weights = saved(file)[name]
    return Classifier(**weights | {"vector": numpy.array(weights["vector"])})


def wording_features(question: str) -> list[str]:
    """The question's words, pairs of words, endings and opening. All digits count as one."""
    words = ["<", *re.findall(r"\w+|[?,:]", re.sub(r"\d", "0", fold(question))), ">"]
    endings = [f"-{word[-2:]}" if len(word) > 3 else word for word in words]
    pairs = [*pairwise(words), *zip(words, endings[1:], strict=False), *zip(endings, words[1:], strict=False)]
    last_letters = [f"-{word[-1]}" if len(word) > 3 else word for word in words]
    pairs += [
        (word, " ".join(last_letters[at + 1 : at + 1 + span]))
        for at, word in enumerate(words)
        for span in (1, 2, 3)
    ]
    return sorted({*words, *map(" ".join, pairs), " ".join(words[:3]), " ".join(words[:2] + endings[2:4])})
