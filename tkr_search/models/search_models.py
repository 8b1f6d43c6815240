"""The small stock models that find and check posts, each loaded once and only when it is first used."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy
from tokenizers import Encoding

from tkr_search.models.inputs import Batch
from tkr_search.models.int8 import Int8Model
from tkr_search.models.loading import Blueprint, load_model
from tkr_search.models.runtime import Runtime

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENTAILMENT = "cross-encoder/nli-MiniLM2-L6-H768"
_CONTRADICTS, _AGREES = 0, 1  # its labels
_LONGEST_TEXT, _LONGEST_PAIR = 128, 256


def _mean_head(_: Int8Model, states: numpy.ndarray, __: Batch) -> list[numpy.ndarray]:
    summed = states.sum(axis=0)
    return [summed / numpy.linalg.norm(summed)]


def _pair_head(model: Int8Model, states: numpy.ndarray, _: Batch) -> list[numpy.ndarray]:
    return [model.linear("output", numpy.tanh(model.linear("dense", states[0]))), states]


class _StockModel:
    def __init__(self, name: str, runtime: Runtime) -> None:
        def network() -> Any:
            from tkr_search.models.networks import MeanNetwork, PairNetwork

            return MeanNetwork(name) if name == EMBEDDER else PairNetwork(name)

        head = _mean_head if name == EMBEDDER else _pair_head
        self._model = load_model(Blueprint("stock", name, network, head), runtime)

    def vectors(self, texts: Sequence[str | tuple[str, str]], longest: int) -> list[numpy.ndarray]:
        """Gives the network's output for each text or pair, which is cut to `longest` tokens."""
        return self._outputs(self._model.tokenizer.encode(texts, longest), 0)

    def _outputs(self, texts: Sequence[Encoding], which: int) -> list[numpy.ndarray]:
        def collate(some: list[Encoding]) -> Batch:
            return self._model.tokenizer.collate(
                [each.ids for each in some], [each.type_ids for each in some]
            )

        return self._model.run(texts, collate, lambda outputs, _: list(outputs[which]))


class Embedder(_StockModel):
    def embed(self, texts: Sequence[str]) -> list[numpy.ndarray]:
        """Gives a unit vector for each text, so that a dot product is a cosine."""
        return self.vectors(list(texts), _LONGEST_TEXT)


class CrossEncoder(_StockModel):
    def logits(self, query: str, texts: Sequence[str]) -> list[float]:
        """Scores each text for the query: from about -11 if it is unrelated to 11 if it plainly answers."""
        return [float(logit) for [logit] in self.vectors([(query, text) for text in texts], _LONGEST_PAIR)]


class Stance(NamedTuple):
    """The probabilities that a text agrees with a statement or contradicts it. The rest is neither."""

    agrees: float
    contradicts: float


class Entailment(_StockModel):
    def stances(self, pairs: Sequence[tuple[str, str]]) -> list[Stance]:
        """Gives the stance of each pair's text towards its statement."""
        odds = map(numpy.exp, self.vectors(pairs, _LONGEST_PAIR))
        return [Stance(*(each[[_AGREES, _CONTRADICTS]] / each.sum()).tolist()) for each in odds]

    def in_context(self, sentences: Sequence[Sequence[str]]) -> list[numpy.ndarray]:
        """Gives each sentence a unit vector for each of its words, which tells what the word does there."""
        texts = self._model.tokenizer.encode([" ".join(words) for words in sentences], _LONGEST_PAIR)
        vectors = []
        for words, text, states in zip(sentences, texts, self._outputs(texts, 1), strict=True):
            starts = accumulate((len(word) + 1 for word in words[:-1]), initial=0)
            own = states[[text.char_to_token(start) or 0 for start in starts]]
            vectors.append(own / numpy.linalg.norm(own, axis=1, keepdims=True))
        return vectors


class SearchModels:
    """The embedder, the reranker and the entailment model."""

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
