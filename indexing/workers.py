"""Analysing batches of posts, in this process or in several others."""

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

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Analysis, Post
from tkr_search.indexing.text.analysis import analyze
from tkr_search.indexing.text.cleaning import clean
from tkr_search.indexing.text.language import is_english

# Each worker takes about 300 MB, and with more than this the command would pass 1 GB.
MOST_WORKERS = 2


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_WORKERS)


def _analyze(texts: list[tuple[str, str | None]], all_languages: bool) -> list[Analysis | None]:
    cleaned = ((clean(text), lang) for text, lang in texts)
    return [analyze(text) if all_languages or is_english(text, lang) else None for text, lang in cleaned]


def _analyze_to_send(texts: list[tuple[str, str | None]], all_languages: bool) -> bytes:
    """As plain tuples, since pickle calls back into Python for each named one."""
    return marshal.dumps([analysis and tuple(analysis) for analysis in _analyze(texts, all_languages)], 2)


def _received(sent: Future[bytes]) -> list[Analysis | None]:
    return [fields and Analysis._make(fields) for fields in marshal.loads(sent.result())]


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_worker() -> None:
    # spaCy imports torch if it can, which would cost each worker seconds and 400 MB.
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    gc.set_threshold(200_000)  # the caches hold millions of objects, and none is in a cycle
    if hasattr(os, "nice"):  # all results pass through the one process that writes, so it comes first
        os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def analyze_batches(
    batches: Iterable[list[Post]], all_languages: bool, workers: int
) -> Iterator[tuple[list[Post], list[Analysis | None]]]:
    """Each batch with its posts' analyses, in order. A post that is skipped for its language gets None.

    With 0 `workers`, this process does the work.
    """
    jobs = ((posts, [(post.text, post.lang) for post in posts]) for posts in batches)
    if not workers:
        yield from ((posts, _analyze(texts, all_languages)) for posts, texts in jobs)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_start_worker)
    running: deque[tuple[list[Post], Future[bytes]]] = deque()
    try:
        for posts, texts in jobs:
            running.append((posts, pool.submit(_analyze_to_send, texts, all_languages)))
            if len(running) > 3 * workers:
                oldest, analyses = running.popleft()
                yield oldest, _received(analyses)
        yield from ((posts, _received(analyses)) for posts, analyses in running)
    except BrokenProcessPool as error:
        raise TkrError(
            "A worker process died, perhaps short of memory; run again with fewer --workers."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)
