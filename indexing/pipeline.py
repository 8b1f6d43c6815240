"""From posts to a store, with an account of every one."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack

from tkr_search.indexing import forgetting
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import Skip
from tkr_search.indexing.post import AnalyzedPost, Post
from tkr_search.indexing.report import BadInput, IndexReport, Interrupted
from tkr_search.indexing.stores.protocol import Store, Writer
from tkr_search.indexing.streams import batches_as_they_arrive, batches_of, first_interrupt_noted
from tkr_search.indexing.workers import Found, analyze_batches

# A post's cost in counts is its hashtags times its concepts. Instagram allows 30 hashtags, and X's longest
# posts have some 2,000 concepts.
MOST_HASHTAGS = 100
MOST_PAIRS = 50_000
_SHORTEST_TURN_SECONDS = 3.0
_TURN_PER_ENDING = 4


class _Turns(ExitStack):
    """Holds the store's writer only while there is work. The end of a turn makes its posts searchable and
    lets other writers in. It has a cost, so a turn lasts several times as long as the last took to end."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._writer: Writer | None = None
        self._length, self._due = _SHORTEST_TURN_SECONDS, 0.0

    def writer(self) -> Writer:
        if not self._writer:
            self._writer = self.enter_context(self._store.writer())
            self._due = time.monotonic() + self._length
        return self._writer

    def is_overdue(self, is_live: bool) -> bool:
        return bool(self._writer and time.monotonic() > self._due and (self._writer.is_awaited() or is_live))

    def end(self) -> None:
        if self._writer:
            self._writer, started = None, time.monotonic()
            self.close()
            self._length = max(_SHORTEST_TURN_SECONDS, _TURN_PER_ENDING * (time.monotonic() - started))


def _with_analyses(posts: list[Post], found: list[Found | None]) -> list[AnalyzedPost]:
    analyzed = []
    for post, own in zip(posts, found, strict=True):
        if own:
            post.language = own[0]
            analyzed.append((post, own[1]))
    return analyzed


def _add(writer: Writer, posts: list[Post], found: list[Found | None], report: IndexReport) -> None:
    for _ in range(found.count(None)):
        report.skip("not_english")
    analyzed, kept = _with_analyses(posts, found), []
    for (post, analysis), is_forgotten in zip(
        analyzed, forgetting.are_forgotten(writer, analyzed), strict=True
    ):
        if is_forgotten:
            report.skip("forgotten")
        elif (tags := len(analysis.hashtags)) > MOST_HASHTAGS or tags * len(analysis.concepts) > MOST_PAIRS:
            report.skip("too_many_hashtags")
        else:
            kept.append((post, analysis))
            report.undated += post.created_at is None
    outcomes = writer.add(kept)
    report.read += len(kept)
    report.indexed += outcomes["indexed"]
    report.duplicates += outcomes["duplicates"]
    report.replaced += outcomes["replaced"]


def index_posts(
    store: Store,
    items: Iterable[Post | Skip],
    report: IndexReport | None = None,
    *,
    all_languages: bool = False,
    is_live: bool = False,
    workers: int = 0,
    progress: Callable[[int], None] | None = None,
) -> IndexReport:
    """Pulls posts from `items` in batches, has them analysed, and writes them: if the input `is_live`, within
    seconds. What was read is kept if reading fails, with BadInput, or is interrupted, with Interrupted."""
    report = report or IndexReport()
    faults: list[TkrError] = []

    def until_a_fault() -> Iterator[Post | Skip]:
        try:
            yield from items
        except TkrError as fault:
            faults.append(fault)

    with first_interrupt_noted() as stop, _Turns(store) as turns:
        batches = (batches_as_they_arrive if is_live else batches_of)(until_a_fault(), stop)
        for batch, found in analyze_batches(batches, all_languages, workers):
            for skip in batch.skips:
                report.skip_at(skip)
            if batch.posts:
                _add(turns.writer(), batch.posts, found, report)
            if batch.deleted or not batch.is_full or turns.is_overdue(is_live):
                turns.end()
            if batch.deleted:
                report.deleted += forgetting.apply_deletions(store, batch.deleted)
            if progress:
                progress(report.read)
    if report.deleted:
        forgetting.scrub(store)
    if stop.is_set():
        raise Interrupted(report)
    if faults:
        raise BadInput(faults[0], report)
    return report


def reindex(store: Store, *, workers: int = 0, progress: Callable[[int], None] | None = None) -> int:
    """Analyses the store's own posts again. All stay, whatever their language."""
    done = 0
    with store.writer(rebuild=True) as writer:
        for batch, found in analyze_batches(batches_of(store.scan()), True, workers):
            writer.add(_with_analyses(batch.posts, found))
            done += len(batch.posts)
            if progress:
                progress(done)
    return done
