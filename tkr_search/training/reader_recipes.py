"""What a reader learns from, and the presets for how."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tkr_search.models.saved import open_saved, reader_folder
from tkr_search.models.weights import adapter_rank
from tkr_search.reader.protocol import Query
from tkr_search.reader.settings import PAPER, ReaderSettings
from tkr_search.training.schedule import Recipe, Schedule


class ReaderExample(NamedTuple):
    """The `decoy` puts the same question to a post that a search finds, but that does not answer it.

    Unless `in_post`, the post lacks the `answers`, though one may be among its concepts.
    """

    query: Query
    answers: Sequence[str]
    decoy: Query | None = None
    in_post: bool = True


@dataclass(frozen=True)
class ReaderRecipe(Recipe):
    settings: ReaderSettings = field(default_factory=ReaderSettings)
    span_threshold: float = 0.6
    near_best_spans: bool = True
    decoy_share: float = 0.15
    hidden_share: float = 0.4  # of short answers, those also learned with the answer taken out of the post
    start_from: str | None = None  # a saved reader to train further


def continuing(reader: str) -> ReaderRecipe:
    """The recipe that trains a saved reader, or "default", further in the way that it was trained."""
    saved = open_saved(reader_folder(reader), "reader")
    rank = adapter_rank(saved)
    schedule = Schedule(epochs=1, learning_rate=2.5e-4 if rank else 2e-5, lora_rank=rank)
    settings = ReaderSettings(**saved.settings)
    return ReaderRecipe(saved.encoder, schedule, settings=settings, start_from=reader)


PRESETS = {
    "default": ReaderRecipe(
        "deepset/roberta-base-squad2",
        Schedule(epochs=1, learning_rate=4e-4, lora_rank=16),
        settings=ReaderSettings(concept_answers=True),
    ),
    "paper": ReaderRecipe(
        "google-bert/bert-base-uncased",
        Schedule(epochs=3, learning_rate=3e-5),
        settings=PAPER,
        near_best_spans=False,
        decoy_share=0,
        hidden_share=0,
    ),
}
