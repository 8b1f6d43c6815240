"""The small stock models that find and check posts, each loaded once and only when it is first used."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy
from tokenizers import Encoding

from tkr_search.models.inputs import Batch, Tokenizer
from tkr_search.models.protocol import Blueprint
from tkr_search.models.runtime import Runtime

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
_CONTRADICTS, _AGREES = 0, 1  # its labels
_LONGEST_TEXT, _LONGEST_PAIR = 128, 256


def _collate(tokenizer: Tokenizer, encodings: Sequence[Encoding]) -> Batch:
    return tokenizer.collate([each.ids for each in encodings], [each.type_ids for each in encodings])


class _StockModel:
    """Gives a vector for each text, or pair of texts."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        def network() -> Any:
            from tkr_search.models.networks import MeanNetwork, PairNetwork

            return MeanNetwork(name) if name == EMBEDDER else PairNetwork(name)

        def sample(tokenizer: Tokenizer) -> Batch:
            return _collate(tokenizer, tokenizer.encode(["Any text"], _LONGEST_TEXT))

        self._model = runtime.load(Blueprint("stock", name, network, sample))

    def vectors(self, texts: Sequence[str | tuple[str, str]], longest: int) -> list[numpy.ndarray]:
        model, tokenizer = self._model, self._model.tokenizer
        return model.map(
            lambda some: list(model(_collate(tokenizer, some))[0]), tokenizer.encode(texts, longest)
        )


class Embedder(_StockModel):
    def embed(self, texts: Sequence[str]) -> list[numpy.ndarray]:
        """Unit vectors, so that a dot product is a cosine."""
        return self.vectors(list(texts), _LONGEST_TEXT)


class CrossEncoder(_StockModel):
    def logits(self, query: str, texts: Sequence[str]) -> list[float]:
        """From about -11 for an unrelated text to 11 for one that plainly answers."""
        return [float(logit) for [logit] in self.vectors([(query, text) for text in texts], _LONGEST_PAIR)]


class Stance(NamedTuple):
    """Probabilities. What is left of 1 is that the text does not say."""

    agrees: float
    contradicts: float


class Entailment(_StockModel):
    def stances(self, pairs: Sequence[tuple[str, str]]) -> list[Stance]:
        """Whether each text bears out its statement or contradicts it."""
        odds = map(numpy.exp, self.vectors(pairs, _LONGEST_PAIR))
        return [Stance(*(each[[_AGREES, _CONTRADICTS]] / each.sum()).tolist()) for each in odds]


class SearchModels:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(EMBEDDER, self.runtime)

    @cached_property
    def cross_encoder(self) -> CrossEncoder:
        return CrossEncoder(CROSS_ENCODER, self.runtime)

    @cached_property
    def entailment(self) -> Entailment:
        return Entailment(ENTAILMENT, self.runtime)

    def load(self) -> None:
        _ = self.embedder, self.cross_encoder, self.entailment
