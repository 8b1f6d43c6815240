"""Indexing: reads posts in batches, has them analysed, writes them to a store and reports on each."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import Skip
from tkr_search.indexing.files.items import DELETION
from tkr_search.indexing.forgetting import Screen
from tkr_search.indexing.formats.reading import PostFiles
from tkr_search.indexing.post import Post, field_key, with_fields
from tkr_search.indexing.report import BadInput, IndexReport, Interrupted
from tkr_search.indexing.stores.protocol import Store, Writer
from tkr_search.indexing.stores.rows import Row, split_list
from tkr_search.indexing.streams import (
    POSTS_PER_BATCH,
    Batch,
    batches_as_they_arrive,
    cut_into_batches,
    first_interrupt_noted,
    until_a_fault,
    until_stopped,
)
from tkr_search.indexing.workers import analyze_batches, is_worth_a_reader, read_in_a_process

# A post's cost in counts is its hashtags times its concepts. Instagram allows 30 hashtags, and X's longest
# posts have some 2,000 concepts.
_MOST_HASHTAGS = 100
_MOST_PAIRS = 50_000
_SHORTEST_TURN_SECONDS = 3.0
_TURN_PER_ENDING = 4


class _Turns(ExitStack):
    """Opens the store's writer when there is work, and closes it between turns.

    The end of a turn makes its posts searchable and lets other writers in. That takes time, so a turn lasts
    several times as long as the last took to end.
    """

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._writer: Writer | None = None
        self._length, self._due = _SHORTEST_TURN_SECONDS, 0.0
        self._is_shared = False

    def writer(self, is_busy: bool) -> Writer:
        """The open writer. Unless the input `is_busy`, the turn is too short to be worth sharing."""
        if not self._writer:
            self._writer = self.enter_context(self._store.writer(shared=is_busy))
            self._is_shared = is_busy
            self._due = time.monotonic() + self._length
        return self._writer

    def is_overdue(self, is_live: bool) -> bool:
        return bool(self._writer and time.monotonic() > self._due and (self._writer.is_awaited() or is_live))

    def end(self) -> None:
        if self._writer:
            self._writer, started = None, time.monotonic()
            self.close()
            self._length = max(_SHORTEST_TURN_SECONDS, _TURN_PER_ENDING * (time.monotonic() - started))
            if self._is_shared:
                self._store.settle()


def _taken_fields(post: Post) -> frozenset[str]:
    return post.former.taken_fields if post.former else frozenset()


def _is_earlier_reading(stored: Post, post: Post) -> bool:
    """Whether a post under another's former key is the same record, and not only shares a text or id.

    What is now read as its id, author or time was then a field, or else it had all the fields that it has.
    """
    is_alike = (stored.created_at, stored.author) == (post.created_at, post.author)
    if is_alike or stored.platform_id:
        return is_alike
    names = set(map(field_key, stored.fields))
    if taken := _taken_fields(post):
        return not names.isdisjoint(taken)
    return names.issuperset(map(field_key, post.fields))


def _completed_by(old: Post, post: Post) -> Post:
    """The post with what only its earlier reading has: a time, and fields of other files or `--store-as`."""
    if not post.created_at and (dated := replace(post, created_at=old.created_at)).key == post.key:
        post = dated
    own = {*_taken_fields(post), *map(field_key, post.fields)}.difference(old.computed)
    kept = {name: value for name, value in old.fields.items() if field_key(name) not in own}
    return with_fields(post, kept, old.computed)


def _add_in_place_of_former(store: Store, writer: Writer, rows: list[Row], report: IndexReport) -> None:
    """Adds the posts. Each replaces an earlier release's reading of it, and keeps its other fields."""
    renamed = {row.former[0]: row for row in rows if row.former and row.former[0] != row.key}
    stored = store.find(keys=renamed.keys() - {row.key for row in rows}) if renamed else []
    former = [old for old in stored if _is_earlier_reading(old, renamed[old.key].post())]
    by_key = {renamed[old.key].key: old for old in former}
    for at, row in enumerate(rows if former else ()):
        if old := by_key.get(row.key):
            rows[at] = row.with_post(_completed_by(old, row.post()))
    repeats = writer.add(rows)
    report.note_kept(rows, repeats)
    if former:
        writer.remove(former)
        replaced = len(by_key.keys() - {stored.key for stored, _ in repeats})
        report.indexed, report.replaced = report.indexed - replaced, report.replaced + replaced


def _screened(writer: Writer, screen: Screen, rows: list[Row], report: IndexReport) -> Iterator[Row]:
    posts = [row.post() for row in rows]
    for row, post, allowed in zip(rows, posts, screen.screened(writer, posts), strict=True):
        if isinstance(allowed, str):
            report.skip(allowed)
        else:
            yield row if allowed is post else row.with_post(allowed)


def _has_too_many_hashtags(row: Row) -> bool:
    hashtags = len(split_list(row.hashtags))
    return hashtags > _MOST_HASHTAGS or hashtags * (row.concepts.count("\t") + 1) > _MOST_PAIRS


def _add(store: Store, writer: Writer, screen: Screen, rows: list[Row], report: IndexReport) -> None:
    kept = []
    for row in _screened(writer, screen, rows, report) if screen.has_marks(writer) else rows:
        if row.hashtags and _has_too_many_hashtags(row):
            report.skip("too_many_hashtags")
        else:
            kept.append(row)
    _add_in_place_of_former(store, writer, kept, report)


def _batches(
    items: Iterable[Post | Skip], is_live: bool, workers: int, faults: list[TkrError], stop: threading.Event
) -> Iterator[Batch]:
    if is_live:
        return batches_as_they_arrive(until_a_fault(items, faults), stop)
    if workers and isinstance(items, PostFiles) and is_worth_a_reader(items):
        return read_in_a_process(items, faults, stop)
    return cut_into_batches(until_stopped(until_a_fault(items, faults), stop))


def index_posts(
    store: Store,
    items: Iterable[Post | Skip],
    report: IndexReport | None = None,
    *,
    all_languages: bool = True,
    apply_deletions: bool = True,
    is_live: bool = False,
    workers: int = 0,
    progress: Callable[[int], None] | None = None,
) -> IndexReport:
    """Analyses the posts among `items` and adds them to the store.

    If the input `is_live`, each is written within seconds. What was read is kept if reading fails, which
    raises BadInput, or is interrupted, which raises Interrupted.
    """
    report, screen = report or IndexReport(), Screen(store, apply_deletions)
    faults: list[TkrError] = []
    with first_interrupt_noted() as stop, _Turns(store) as turns:
        batches = _batches(items, is_live, workers, faults, stop)
        for batch, rows in analyze_batches(batches, all_languages, workers):
            for skip in batch.skips:
                report.skip_at(skip)
            for _ in range(batch.size - len(rows)):
                report.skip("not_english")
            if batch.size:
                _add(store, turns.writer(batch.is_full), screen, rows, report)
            screen.note_deletions(skip.detail for skip in batch.skips if skip.reason == DELETION)
            if screen.is_full or not batch.is_full or turns.is_overdue(is_live):
                turns.end()
                report.deleted += screen.remove_waiting()
                if is_live:
                    screen.wipe(only_if_due=True)
            if progress:
                progress(report.read)
        turns.end()
    report.deleted += screen.remove_waiting()
    screen.wipe()
    report.warn_of_differences()
    if stop.is_set():
        raise Interrupted(report)
    if faults:
        raise BadInput(faults[0], report)
    return report


def rebuild(
    store: Store, posts: Iterable[Post], *, workers: int = 0, progress: Callable[[int], None] | None = None
) -> int:
    """Fills the store anew with `posts`, which must include all its own. Returns their number."""
    done, screen = 0, Screen(store, heeds_notices=False)
    with store.writer(rebuild=True) as writer:
        allowed = (screen.without_forgotten_quotes(writer, some) for some in batched(posts, POSTS_PER_BATCH))
        for _, rows in analyze_batches(cut_into_batches(chain.from_iterable(allowed)), True, workers):
            writer.add(rows)
            done += len(rows)
            if progress:
                progress(done)
    return done
