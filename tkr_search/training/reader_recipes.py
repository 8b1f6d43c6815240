"""What a reader learns from, and the presets for how."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tkr_search.reader.protocol import Query
from tkr_search.reader.settings import PAPER, ReaderSettings
from tkr_search.training.schedule import Schedule


class ReaderExample(NamedTuple):
    """`decoys` put the same question to posts that a search finds but that do not answer it."""

    query: Query
    answers: Sequence[str]
    decoys: Sequence[Query] = ()


@dataclass(frozen=True)
class ReaderRecipe:
    encoder: str
    settings: ReaderSettings
    schedule: Schedule
    span_threshold: float = 0.6
    near_best_spans: bool = True
    decoys: int = 1
    validation_share: float = 0.1


_DEFAULT = ReaderRecipe(
    "deepset/roberta-base-squad2",
    ReaderSettings(),
    Schedule(epochs=3, batch_size=32, learning_rate=4e-4, lora_rank=16),
)
PRESETS = {
    "default": _DEFAULT,
    "fast": replace(_DEFAULT, encoder="deepset/tinyroberta-squad2"),
    "paper": ReaderRecipe(
        "google-bert/bert-base-uncased",
        PAPER,
        Schedule(epochs=3, learning_rate=3e-5),
        near_best_spans=False,
        decoys=0,
    ),
}
