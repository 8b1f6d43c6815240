"""The settings that every training run has."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tkr_search.indexing.post import digest

T = TypeVar("T")
_log = logging.getLogger("tkr")


@dataclass(frozen=True)
class Schedule:
    """A step learns from `batch_size` × `accumulation` examples in each process.

    `max_steps`, if set, replaces `epochs`. A `lora_rank` of 0 trains the whole encoder.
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


def warn_of_unlearned(held_out: Iterable[str], learned: Iterable[str]) -> None:
    known = {label.casefold() for label in learned}
    if unknown := sorted({label for label in held_out if label.casefold() not in known}):
        _log.warning("No training text has these labels, so they count as errors: %.200s", ", ".join(unknown))


def split_by_text(items: Sequence[T], text: Callable[[T], str], share: float) -> tuple[list[T], list[T]]:
    """Training and validation items. A text falls on the same side in every run and every file."""
    sides: tuple[list[T], list[T]] = ([], [])
    for item in items:
        sides[int(digest(text(item))[:8], 16) < share * 16**8].append(item)
    return sides
