"""What sets two sets of posts apart, and which hashtags are rising."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from indexing.errors import TkrError
from indexing.stores.protocol import Selection, Store, Tally
from tkr_search.knowledge.selections import shifted

_ALL = 1 << 40
_SECOND = timedelta(seconds=1)
_RISING_CANDIDATES = 10_000


@dataclass(frozen=True)
class Contrast:
    concept: str
    score: float
    count: int
    other_count: int


@dataclass(frozen=True)
class Rise:
    hashtag: str
    score: float
    posts: int
    posts_before: int


def log_likelihood_ratio(count: int, size: int, other_count: int, other_size: int) -> float:
    """Dunning's G² for `count` of `size` texts against `other_count` of `other_size`."""
    share = (count + other_count) / (size + other_size)
    cells = (
        (count, size * share),
        (size - count, size * (1 - share)),
        (other_count, other_size * share),
        (other_size - other_count, other_size * (1 - share)),
    )
    return 2 * sum(seen * math.log(seen / expected) for seen, expected in cells if seen)


def _distinctive(own: Tally, other: Tally, k: int) -> list[Contrast]:
    theirs = {each.key: each.texts for each in other.concepts}
    pairs = ((each.concept, each.texts, theirs.get(each.key, 0)) for each in own.concepts)
    found = [
        Contrast(
            concept, log_likelihood_ratio(count, own.texts, other_count, other.texts), count, other_count
        )
        for concept, count, other_count in pairs
        if count * other.texts > other_count * own.texts
    ]
    return sorted(found, key=lambda contrast: -contrast.score)[:k]


def compare(store: Store, first: Selection, second: Selection, k: int) -> list[tuple[Tally, list[Contrast]]]:
    with store.snapshot():
        one, other = store.tally(first, _ALL), store.tally(second, _ALL)
    if not (one.posts and other.posts):
        side = "second" if one.posts else "first"
        raise TkrError(f"The {side} side of the comparison has no posts; check its hashtag and period.")
    return [(one, _distinctive(one, other, k)), (other, _distinctive(other, one, k))]


def rising_hashtags(store: Store, selection: Selection, limit: int) -> list[Rise]:
    """The period, by default the last week of posts, against the equally long one before it.

    The score is the gain in posts, in standard deviations of a Poisson count.
    """
    newest = store.search(selection, 1, copies=True)
    until = selection.until or (newest[0][0].created_at if newest else None)
    if not until:
        raise TkrError(
            "No post in that period has a date, so nothing can rise; index posts with `created_at`."
        )
    since = selection.since or shifted(until, _SECOND - timedelta(days=7))
    length = datetime.fromisoformat(until) - datetime.fromisoformat(since) + _SECOND
    earlier = selection._replace(since=shifted(since, -length), until=shifted(since, -_SECOND))
    before = dict(store.hashtags(earlier, 5 * _RISING_CANDIDATES))
    rises = [
        Rise(
            tag,
            (posts - before.get(tag, 0)) / math.sqrt(posts + before.get(tag, 0)),
            posts,
            before.get(tag, 0),
        )
        for tag, posts in store.hashtags(selection._replace(since=since, until=until), _RISING_CANDIDATES)
        if posts > before.get(tag, 0)
    ]
    return sorted(rises, key=lambda rise: -rise.score)[:limit]
