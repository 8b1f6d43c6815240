"""The processes that analyse batches of posts."""

import gc
import marshal
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import chain, starmap
from multiprocessing.context import BaseContext

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Analysis
from tkr_search.indexing.streams import Batch
from tkr_search.indexing.text.analysis import analyze, cleaned_with_language
from tkr_search.indexing.text.tokens import use_spacy

_Text = tuple[str, str | None, str | None]  # with its `lang` and `platform_id`
Found = tuple[str | None, Analysis]  # a post's language and analysis


def _analyze(texts: list[_Text], all_languages: bool) -> list[Found | None]:
    return [
        (language.code, analyze(cleaned, language.code)) if all_languages or language.may_be_english else None
        for cleaned, language in starmap(cleaned_with_language, texts)
    ]


def _analyze_to_send(texts: list[_Text], all_languages: bool) -> bytes:
    """The analyses as marshalled tuples, since pickle calls back into Python for each named tuple."""
    return marshal.dumps([found and (found[0], *found[1]) for found in _analyze(texts, all_languages)], 2)


def _received(sent: Future[bytes]) -> list[Found | None]:
    return [each and (each[0], Analysis._make(each[1:])) for each in marshal.loads(sent.result())]


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_worker() -> None:
    use_spacy()
    gc.set_threshold(200_000)  # the caches hold millions of objects, and none is in a cycle
    if hasattr(os, "nice"):  # all results pass through the one process that writes, so it comes first
        os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _worker_pool(workers: int) -> ProcessPoolExecutor:
    """A pool of workers. On Linux they are forks of one process that imported spaCy, and share its memory."""
    context: BaseContext = multiprocessing.get_context("spawn")
    if sys.platform == "linux":
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, "spacy"])
    return ProcessPoolExecutor(workers, context, initializer=_start_worker)


def analyze_batches(
    batches: Iterable[Batch], all_languages: bool, workers: int
) -> Iterator[tuple[Batch, list[Found | None]]]:
    """Each batch with the language and analysis of its posts, in order. A skipped post gets None.

    This process does the work until a batch is full, since workers take seconds to start. With 0 `workers`
    it does all of it.
    """
    jobs = ((batch, [(post.text, post.lang, post.platform_id) for post in batch.posts]) for batch in batches)
    for batch, texts in jobs:
        if workers and batch.is_full:
            yield from _analyze_in_workers(chain([(batch, texts)], jobs), all_languages, workers)
        else:
            yield batch, _analyze(texts, all_languages)


def _analyze_in_workers(
    jobs: Iterable[tuple[Batch, list[_Text]]], all_languages: bool, workers: int
) -> Iterator[tuple[Batch, list[Found | None]]]:
    pool = _worker_pool(workers)
    running: deque[tuple[Batch, Future[bytes]]] = deque()
    try:
        for batch, texts in jobs:
            with _sigint_blocked():
                running.append((batch, pool.submit(_analyze_to_send, texts, all_languages)))
            while len(running) > (3 * workers if batch.is_full else 0):
                oldest, found = running.popleft()
                yield oldest, _received(found)
        yield from ((batch, _received(found)) for batch, found in running)
    except BrokenProcessPool as error:
        raise TkrError(
            "A worker process died, perhaps short of memory; run again with fewer --workers."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Blocks Ctrl-C. A worker inherits that, and so outlives a Ctrl-C that comes while it is starting."""
    mask = getattr(signal, "pthread_sigmask", lambda how, signals: ())
    before = mask(getattr(signal, "SIG_BLOCK", 0), {signal.SIGINT})
    try:
        yield
    finally:
        mask(getattr(signal, "SIG_SETMASK", 0), before)
