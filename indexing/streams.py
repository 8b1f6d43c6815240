"""Batches of input, from a file or a live stream, until it ends or Ctrl-C is pressed."""

import logging
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import Skip
from tkr_search.indexing.post import Post

T = TypeVar("T")
POSTS_PER_BATCH = 4000
_SECONDS_PER_BATCH = 1.0
_POLL_SECONDS = 0.01
_NAMES = tuple(each.name for each in fields(Post))
_values = attrgetter(*_NAMES)
_log = logging.getLogger("tkr")


class Batch(NamedTuple):
    """Posts and skipped records. Unless it `is_full`, the input has paused, so it must be written at once.

    The posts are `packed`, so that the process that writes can pass them on unread. `size` is their number.
    """

    packed: bytes
    size: int
    skips: list[Skip]
    is_full: bool

    @classmethod
    def from_items(cls, items: list[Post | Skip]) -> "Batch":
        posts = [_values(item) for item in items if isinstance(item, Post)]
        skips = [item for item in items if isinstance(item, Skip)]
        return cls(pickle.dumps(posts), len(posts), skips, len(items) >= POSTS_PER_BATCH)

    def unpacked(self) -> list[dict[str, Any]]:
        """The attributes of each post."""
        return [dict(zip(_NAMES, values, strict=True)) for values in pickle.loads(self.packed)]


@contextmanager
def first_interrupt_noted() -> Iterator[threading.Event]:
    """Gives an event that the first Ctrl-C sets, so that what was read can be stored. A second one raises."""
    stop = threading.Event()
    is_default = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not is_default or threading.current_thread() is not threading.main_thread():
        yield stop
        return

    def note(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stop.set()

    signal.signal(signal.SIGINT, note)
    try:
        yield stop
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def until_stopped(items: Iterable[T], stop: threading.Event) -> Iterator[T]:
    for item in items:
        yield item
        if stop.is_set():
            _log.warning("Storing what was read; Ctrl-C again stops at once.")
            return


def until_a_fault(items: Iterable[T], faults: list[TkrError]) -> Iterator[T]:
    """The items. An error ends them, and is added to `faults`, so that what was read can be stored."""
    try:
        yield from items
    except TkrError as fault:
        faults.append(fault)


def cut_into_batches(items: Iterable[Post | Skip]) -> Iterator[Batch]:
    return map(Batch.from_items, batched(items, POSTS_PER_BATCH))


def batches_as_they_arrive(items: Iterable[Post | Skip], stop: threading.Event) -> Iterator[Batch]:
    """Batches of a live stream, in which no item waits more than a second for others.

    A thread reads the items, since a read can block for ever.
    """
    arrived: deque[Post | Skip] = deque()
    reading: Future[None] = Future()

    def read() -> None:
        try:
            for item in items:
                arrived.append(item)
                while len(arrived) > 2 * POSTS_PER_BATCH:
                    time.sleep(_POLL_SECONDS)
                if stop.is_set():
                    break
            reading.set_result(None)
        except BaseException as error:
            reading.set_exception(error)

    def is_over() -> bool:
        return reading.done() or stop.is_set()

    threading.Thread(target=read, daemon=True).start()
    while not is_over() or arrived:
        deadline = time.monotonic() + _SECONDS_PER_BATCH
        while len(arrived) < POSTS_PER_BATCH and time.monotonic() < deadline and not is_over():
            time.sleep(_POLL_SECONDS)
        yield Batch.from_items([arrived.popleft() for _ in range(min(len(arrived), POSTS_PER_BATCH))])
    if reading.done():
        reading.result()
