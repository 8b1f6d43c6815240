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

from indexing.errors import TkrError
from indexing.post import Analysis, Post
from indexing.text.analysis import analyze
from indexing.text.cleaning import clean
from indexing.text.language import is_english

# Each worker takes about 300 MB, and with more than this the command would pass 1 GB.
MOST_WORKERS = 2

Verdict = Analysis | None  # None for a post in another language


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_WORKERS)


def _judge(texts: list[tuple[str, str | None]], all_languages: bool) -> list[Verdict]:
    cleaned = ((clean(text), lang) for text, lang in texts)
    return [analyze(text) if all_languages or is_english(text, lang) else None for text, lang in cleaned]


def _judge_to_send(texts: list[tuple[str, str | None]], all_languages: bool) -> bytes:
    """As plain tuples, since pickle calls back into Python for each named one."""
    return marshal.dumps([verdict and tuple(verdict) for verdict in _judge(texts, all_languages)], 2)


def _received(sent: Future[bytes]) -> list[Verdict]:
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


def judge_batches(
    batches: Iterable[list[Post]], all_languages: bool, workers: int
) -> Iterator[tuple[list[Post], list[Verdict]]]:
    """In order. With no workers, the work is done here."""
    jobs = ((posts, [(post.text, post.lang) for post in posts]) for posts in batches)
    if not workers:
        yield from ((posts, _judge(texts, all_languages)) for posts, texts in jobs)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_start_worker)
    running: deque[tuple[list[Post], Future[bytes]]] = deque()
    try:
        for posts, texts in jobs:
            running.append((posts, pool.submit(_judge_to_send, texts, all_languages)))
            if len(running) > 3 * workers:
                oldest, verdicts = running.popleft()
                yield oldest, _received(verdicts)
        yield from ((posts, _received(verdicts)) for posts, verdicts in running)
    except BrokenProcessPool as error:
        raise TkrError(
            "A worker process died, perhaps short of memory; run again with fewer --workers."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)
