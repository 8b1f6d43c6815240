"""Loading a model: in 8 bits on a CPU, or else on torch."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from tkr_search.models.cache import CacheEntry
from tkr_search.models.inputs import Collate, Decode, Item, R, Tokenizer
from tkr_search.models.int8 import Head, Int8Model
from tkr_search.models.runtime import Runtime


class Model(Protocol):
    """A network that is ready to run: a `TorchModel` or an `Int8Model`."""

    tokenizer: Tokenizer

    def run(self, items: Sequence[Item], collate: Collate[Item], decode: Decode[Item, R]) -> list[R]:
        """Runs the network on the items in batches, and gives a result for each, in order.

        `collate` makes the network's inputs from some items, and `decode` their results from its outputs.
        """


class Blueprint(NamedTuple):
    """What `load_model` needs to know of a model."""

    name: str  # tells apart the networks that have the same weights
    encoder: str  # a hub name or a folder
    network: Callable[[], Any]  # builds a torch module with an `encoder` and an `infer(batch)`
    head: Head  # what `infer` does after the encoder, in NumPy
    trained: Path | None = None  # the folder of the weights that were trained over the encoder
    needs_word_vectors: bool = False  # whether the head looks up the encoder's word embeddings


def load_model(blueprint: Blueprint, runtime: Runtime) -> Model:
    """Loads a model in 8 bits if the runtime wants that on a CPU and the encoder allows it, else on torch.

    It is converted once. After that, loading it in 8 bits imports no torch.
    """
    entry = None
    if runtime.int8 and runtime.device_type == "cpu":
        sources = [each for each in (blueprint.encoder, blueprint.trained) if each]
        entry = CacheEntry(blueprint.name, sources, partial(Int8Model, head=blueprint.head))
        if converted := entry.load():
            return converted
    from tkr_search.models.on_torch import TorchModel

    model = TorchModel(blueprint.network(), blueprint.encoder, runtime)
    if entry:
        from tkr_search.models.conversion import convert, is_convertible

        if is_convertible(model.network.encoder.config):
            return entry.save(partial(convert, model.network, model.tokenizer, blueprint.needs_word_vectors))
    return model
