"""A network that is ready to run, on torch or as a graph."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy

from tkr_search.models.inputs import Batch, R, T, Tokenizer


class Model(Protocol):
    tokenizer: Tokenizer

    def __call__(self, batch: Batch) -> list[numpy.ndarray]:
        """What its network's `infer` gives, for a batch that `map` made."""

    def map(self, run: Callable[[list[T]], Sequence[R]], items: Sequence[T]) -> list[R]:
        """Calls `run` on batches that suit the model, and gives the results in order. An item's length is
        its number of tokens."""


class Blueprint(NamedTuple):
    """How to make a model. `network` builds a torch module with an `encoder` and an `infer(batch)`, and is
    not called if its graph is cached. `sample` gives a batch of one, to trace it with."""

    name: str  # tells apart the networks that have the same weights
    encoder: str
    network: Callable[[], Any]
    sample: Callable[[Tokenizer], Batch]
    trained: Path | None = None
