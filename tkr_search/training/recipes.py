"""The settings of a training run, and the presets for the reader and for pretraining."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from tkr_search.indexing.post import digest
from tkr_search.models.saved import open_saved, reader_folder
from tkr_search.reader.settings import PAPER, ReaderSettings

T = TypeVar("T")
_log = logging.getLogger("tkr")


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to train.

    A step learns from `batch_size` × `accumulation` examples in each process. `max_steps`, if set, replaces
    `epochs`. A `lora_rank` of 0 trains the whole encoder.
    """

    epochs: float = 3
    max_steps: int | None = None
    batch_size: int = 16
    accumulation: int = 1
    learning_rate: float = 3e-5
    lora_rank: int = 0
    seed: int = 0
    checkpoint_every: int = 200


@dataclass(frozen=True)
class Recipe:
    """How to train for a task. A task with more to set has a subclass."""

    encoder: str
    schedule: Schedule
    validation_share: float = 0.1


@dataclass(frozen=True)
class ReaderRecipe(Recipe):
    settings: ReaderSettings = field(default_factory=ReaderSettings)
    span_threshold: float = 0.6
    near_best_spans: bool = True
    decoy_share: float = 0.15
    hidden_share: float = 0.4  # of short answers, those also learned with the answer taken out of the post
    start_from: str | None = None  # a saved reader to train further


@dataclass(frozen=True)
class PretrainingRecipe(Recipe):
    """How to pretrain. The encoder gains the words of `vocabulary`, or else `new_words` of the corpus's."""

    schedule: Schedule = field(default=Schedule(epochs=1, batch_size=32, learning_rate=5e-5))
    vocabulary: str | None = None
    new_words: int = 0
    validation_share: float = 0.05


READER_PRESETS = {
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


PRETRAINING_PRESETS = {
    "v1": PretrainingRecipe("google-bert/bert-base-uncased"),
    "v2": PretrainingRecipe("albert/albert-base-v2", new_words=500),
}


def saved_recipe(reader: str) -> ReaderRecipe:
    """The recipe that trains a saved reader, or "default", further in the way that it was trained."""
    saved = open_saved(reader_folder(reader), "reader")
    from tkr_search.models.weights import adapter_rank  # it needs torch, and every command loads this module

    rank = adapter_rank(saved)
    schedule = Schedule(epochs=1, learning_rate=2.5e-4 if rank else 2e-5, lora_rank=rank)
    settings = ReaderSettings(**saved.settings)
    return ReaderRecipe(saved.encoder, schedule, settings=settings, start_from=reader)


def warn_of_unseen_labels(held_out: Iterable[str], learned: Iterable[str]) -> None:
    """Warns of held-out labels that no training text has."""
    known = {label.casefold() for label in learned}
    if unknown := sorted({label for label in held_out if label.casefold() not in known}):
        _log.warning("No training text has these labels, so they count as errors: %.200s", ", ".join(unknown))


def split_by_text(items: Sequence[T], text: Callable[[T], str], share: float) -> tuple[list[T], list[T]]:
    """Splits items into training and validation. A text falls on the same side in every run and file."""
    sides: tuple[list[T], list[T]] = ([], [])
    for item in items:
        sides[int(digest(text(item))[:8], 16) < share * 16**8].append(item)
    return sides
