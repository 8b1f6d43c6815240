"""What removed posts leave behind: their words in other posts' fields, in themes' names, and on the disk.

Two notes in the store say what is still to do, so that after a kill the next write finishes it.
"""

import logging
import time
from collections.abc import Collection, Iterator

from tkr_search.indexing.batches import batched
from tkr_search.indexing.forgetting import marks
from tkr_search.indexing.post import Post, with_fields
from tkr_search.indexing.stores import labels
from tkr_search.indexing.stores.labels import COMPUTED, QUOTING, Match, by_account, label_span, span_of_key
from tkr_search.indexing.stores.protocol import Selection, Store, Writer
from tkr_search.indexing.text.terms import word_terms

# The requests whose words may be in other posts, and the times of removals whose bytes may be on the disk.
NOTES = _IN_FIELDS, _ON_DISK = ("unswept", "unscrubbed")
_POSTS_AT_ONCE = 5000
_NAMES_WITHOUT_CONCEPTS = ("none", "mixed")
_log = logging.getLogger("tkr")


def note_to_wipe(writer: Writer, requests: Collection[str], has_removed: bool) -> None:
    marks.extend_notes(writer, {_IN_FIELDS: requests, _ON_DISK: [f"{time.time():.3f}"] * has_removed})


def _without_quotations(store: Store, forgotten: set[str]) -> Iterator[Post]:
    for posts in batched(store.scan(Selection().with_labels(Match((label_span(QUOTING),)))), _POSTS_AT_ONCE):
        kept = marks.without_forgotten_fields(posts, forgotten.intersection)
        yield from (new for new, old in zip(kept, posts, strict=True) if new is not old)


def _with_themes_renamed(store: Store) -> Iterator[Post]:
    """A stored theme's name loses each concept that no post holds any more."""
    computed = {each.key[1:] for each in labels.value_counts(store.count_labels(Selection(), label_span(COMPUTED)))}
    for field in computed & {f"{number}_name" for number in computed}:
        named = Selection().with_labels(by_account([COMPUTED], [field]))
        for theme in labels.value_counts(store.count_labels(named, label_span(field))):
            concepts = str(theme.value).split(", ")
            held = [each for each in concepts if store.search(Selection(terms=tuple(word_terms(each))), 1)]
            if held != concepts and theme.value not in _NAMES_WITHOUT_CONCEPTS:
                for post in store.scan(named.with_labels(Match((span_of_key(field, theme.key),)))):
                    yield with_fields(post, {field: ", ".join(held) or "mixed"}, [field])


def _rewrite(writer: Writer, posts: Iterator[Post]) -> None:
    for some in batched(posts, _POSTS_AT_ONCE):
        note_to_wipe(writer, [], has_removed=True)
        writer.rewrite(some)


def _sweep(store: Store) -> list[str]:
    """Returns the times of the removals whose bytes may still be on the disk."""
    with store.writer() as writer:
        notes = writer.recall(NOTES)
        if not (requests := notes.get(_IN_FIELDS)):
            return notes.get(_ON_DISK, [])
        forgotten = {mark for own in writer.recall(requests).values() for mark in own}
        _rewrite(writer, _without_quotations(store, forgotten))
    with store.writer() as writer:  # a writer reads the store as it was when it began
        _rewrite(writer, _with_themes_renamed(store))
        _cross_out(writer, _IN_FIELDS, requests)
        return writer.recall([_ON_DISK]).get(_ON_DISK, [])


def _cross_out(writer: Writer, name: str, done: Collection[str]) -> None:
    writer.remember({name: sorted({*writer.recall([name]).get(name, ())}.difference(done))})


def wipe(store: Store, *, wait: bool = False) -> bool:
    """Wipes the traces of removed posts, and returns whether none is left. A server gives up its copy only
    after some seconds, for which this can `wait`."""
    if not (removals := _sweep(store)):
        return True
    delay = min(store.history_seconds, max(map(float, removals)) + store.history_seconds - time.time())
    if wait and delay > 0:
        _log.warning(
            "Waiting %.0f seconds, until the server can wipe the removed posts from its disk.", delay
        )
        time.sleep(delay)
    due = [
        each for each in removals if wait or delay <= 0 or float(each) + store.history_seconds < time.time()
    ]
    if due and (obstacle := store.scrub()):
        _log.warning(
            "The posts are removed, but their bytes are still in the store's files. %s "
            "The next `tkr index` or `tkr forget` then wipes them.",
            obstacle,
        )
        return False
    if due:
        with store.writer() as writer:
            _cross_out(writer, _ON_DISK, due)
    return due == removals
