"""The processes that read files and analyse posts, while the first one only writes."""

import gc
import logging
import marshal
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, MappingView
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import NamedTuple, TypeVar

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, total_bytes
from tkr_search.indexing.formats.reading import PostFiles
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.rows import Row
from tkr_search.indexing.streams import Batch, cut_into_batches, until_a_fault, until_stopped
from tkr_search.indexing.text.analysis import analyze, cleaned_with_language
from tkr_search.indexing.text.tokens import use_spacy

T = TypeVar("T")
FEWEST_BYTES_FOR_A_READER = 1_000_000
_BATCHES_AHEAD = 3
_OBJECTS_PER_COLLECTION = 200_000  # caches and batches hold millions of objects, and none is in a cycle
_log = logging.getLogger("tkr")


class _Pool(ProcessPoolExecutor):
    """Processes that ignore Ctrl-C, and end with the one that started them."""

    def __init__(self, size: int, start: Callable[..., None], *arguments: object) -> None:
        super().__init__(size, multiprocessing.get_context("spawn"), partial(_start, start, *arguments))

    def begin(self, work: Callable[..., T], *arguments: object) -> Future[T]:
        with _sigint_blocked():
            return self.submit(work, *arguments)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.shutdown(cancel_futures=True)
        if isinstance(error, BrokenProcessPool):
            raise TkrError(
                "A worker process died, perhaps short of memory; run again with fewer --workers."
            ) from error


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Blocks Ctrl-C. A worker inherits that, and so outlives a Ctrl-C that comes while it is starting."""
    mask = getattr(signal, "pthread_sigmask", lambda how, signals: ())
    before = mask(getattr(signal, "SIG_BLOCK", 0), {signal.SIGINT})
    try:
        yield
    finally:
        mask(getattr(signal, "SIG_SETMASK", 0), before)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start(start: Callable[..., None], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    start(*arguments)


# Reading. What a record means can depend on those before it, so one process reads them all.


class _Reading(NamedTuple):
    """A batch, or None at the end, and what else came of reading it."""

    batch: Batch | None
    bytes_read: int
    columns: list[tuple[str, str]]
    messages: list[tuple[int, str]]
    faults: list[TkrError]


_readings: Iterator[_Reading]


def _read(paths: list[str | Path], options: ReadOptions) -> Iterator[_Reading]:
    sizes, columns, faults = list[int](), list[tuple[str, str]](), list[TkrError]()
    _log.handlers, _log.propagate = [logged := BufferingHandler(sys.maxsize)], False
    _log.setLevel(logging.DEBUG)
    files = PostFiles(paths, options, sizes.append, lambda *column: columns.append(column))
    for batch in chain(cut_into_batches(until_a_fault(files, faults)), [None]):
        messages = [(record.levelno, record.getMessage()) for record in logged.buffer]
        yield _Reading(batch, sum(sizes), [*columns], messages, [*faults])
        for told in (sizes, columns, logged.buffer, faults):
            told.clear()


def _start_reader(paths: list[str | Path], options: ReadOptions) -> None:
    global _readings
    _readings = _read(paths, options)


def _next_reading() -> _Reading | None:
    return next(_readings, None)


def _is_shared(path: Path) -> bool:
    """Whether the path is the same file for another process, as /dev/fd/3 and a link to it are not."""
    if f"{(folder := path.parent.resolve())}/".startswith(("/dev/", "/proc/")):
        return False
    return not path.is_symlink() or _is_shared(folder / path.readlink())


def is_worth_a_reader(files: PostFiles) -> bool:
    is_large = (total_bytes(files.paths) or 0) >= FEWEST_BYTES_FOR_A_READER
    return is_large and all(_is_shared(Path(path)) for path in files.paths)


def read_in_a_process(files: PostFiles, faults: list[TkrError], stop: threading.Event) -> Iterator[Batch]:
    """The batches of the files' posts. Warnings and progress are passed on, and errors added to `faults`."""
    options = files.options
    if isinstance(options.fields, MappingView):  # pickle refuses a dict's keys
        options = replace(options, fields=tuple(options.fields))
    with _Pool(1, _start_reader, files.paths, options) as reader:
        ahead = deque(reader.begin(_next_reading) for _ in range(_BATCHES_AHEAD))
        for reading in until_stopped(iter(lambda: ahead.popleft().result(), None), stop):
            ahead.append(reader.begin(_next_reading))
            files.on_bytes(reading.bytes_read)
            for column in reading.columns:
                files.on_column(*column)
            for level, message in reading.messages:
                _log.log(level, "%s", message)
            faults += reading.faults
            if reading.batch:
                yield reading.batch


# Analysing


def _rows(batch: Batch, all_languages: bool) -> list[Row]:
    # One step at a time, for all posts, keeps that step's tables in the processor's cache.
    posts = batch.unpacked()
    found = [cleaned_with_language(post["text"], post["lang"], post["platform_id"]) for post in posts]
    kept = []
    for post, (cleaned, language) in zip(posts, found, strict=True):
        if all_languages or language.may_be_english:
            post["language"] = language.code
            kept.append((Post.from_attributes(post), analyze(cleaned, language.code)))
    return [Row.of(*each) for each in kept]


def _rows_to_send(batch: Batch, all_languages: bool) -> bytes:
    """The rows as marshalled tuples, since pickle calls back into Python for each named tuple."""
    return marshal.dumps(list(map(tuple, _rows(batch, all_languages))))


def _received(sent: Future[bytes]) -> list[Row]:
    return list(map(Row._make, marshal.loads(sent.result())))


def _start_analyst() -> None:
    use_spacy()
    if hasattr(os, "nice"):  # all posts pass through the reader and the writer, so those come first
        os.nice(5)


def analyze_batches(
    batches: Iterable[Batch], all_languages: bool, workers: int
) -> Iterator[tuple[Batch, list[Row]]]:
    """Each batch with the rows of its posts, in order. Unless `all_languages`, only English ones have a row.

    This process does the work until a batch is full, since workers take seconds to start. With 0 `workers`
    it does all of it.
    """
    for batch in (batches := iter(batches)):
        if workers and batch.is_full:
            yield from _analyze_in_workers(chain([batch], batches), all_languages, workers)
        else:
            yield batch, _rows(batch, all_languages)


def _analyze_in_workers(
    batches: Iterable[Batch], all_languages: bool, workers: int
) -> Iterator[tuple[Batch, list[Row]]]:
    running: deque[tuple[Batch, Future[bytes]]] = deque()
    with _Pool(workers, _start_analyst) as pool, _collecting_seldom():
        for batch in batches:
            running.append((batch, pool.begin(_rows_to_send, batch, all_languages)))
            while len(running) > (_BATCHES_AHEAD * workers if batch.is_full else 0):
                oldest, rows = running.popleft()
                yield oldest, _received(rows)
        yield from ((batch, _received(rows)) for batch, rows in running)
