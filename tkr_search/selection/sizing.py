"""How many posts a selection has, and what about it may not be as the user meant."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_log = logging.getLogger("tkr.hashtags")
_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


@dataclass(frozen=True)
class Sized:
    """`texts` counts copies once. `undated` posts meet every other condition but have no time, so they are
    in no period. `notes` tell of a hashtag, author or value that no post has, and the like."""

    posts: int
    texts: int
    undated: int
    notes: list[str]


def _is_left_to_the_log(record: logging.LogRecord) -> bool:
    if (notes := _notes.get()) is not None:
        notes.append(record.getMessage())
    return notes is None


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Within it, this thread's warnings about a selection go into the list, and not to the log."""
    _log.addFilter(_is_left_to_the_log)
    notes: list[str] = []
    before = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(before)


def keep_notes_out_of_the_log() -> None:
    """For a server, since they tell what is being looked into."""
    _log.propagate = False
    _log.addHandler(logging.NullHandler())
