"""The hashtags of a selection: the largest, the rising, and those that a mistyped one may stand for."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from difflib import get_close_matches

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.protocol import EITHER, Selection, Store, words_in
from tkr_search.indexing.text.hashtags import is_hashtag
from tkr_search.indexing.zones import local_time, stored_time
from tkr_search.selection import note, shifted

_LARGEST, _SHORTEST_PART = 5000, 3
_SECOND, _WEEK = timedelta(seconds=1), timedelta(days=7)


@dataclass(frozen=True)
class HashtagCount:
    hashtag: str
    posts: int


@dataclass(frozen=True)
class Rise:
    hashtag: str
    score: float
    posts: int
    posts_before: int


class UnknownHashtag(TkrError):
    """No post has the hashtag. `near` lists those that the user may have meant."""

    def __init__(self, hashtag: str, near: list[str]) -> None:
        advice = (
            f"Did you mean {', '.join(f'#{tag}' for tag in near)}?" if near else "`tkr hashtags` lists them."
        )
        super().__init__(f"No post has #{hashtag}. {advice}")
        self.near = near


def _near_hashtags(store: Store, hashtag: str) -> list[str]:
    longer = [tag for tag, _ in store.hashtags(Selection(), 2, hashtag)]
    candidates = {
        tag for prefix in {"", hashtag[:2]} for tag, _ in store.hashtags(Selection(), _LARGEST, prefix)
    }
    return list(dict.fromkeys(get_close_matches(hashtag, sorted(candidates), 3, cutoff=0.75) + longer))


def unknown_hashtag(store: Store, selection: Selection) -> UnknownHashtag | None:
    """The error for the first hashtag of the selection, or of its query, that no post has."""
    terms = [*selection.terms, *(term for each in words_in(selection.clauses) for term in each.terms)]
    in_query = [term[1:] for term in dict.fromkeys(terms) if term.startswith("#") and EITHER not in term]
    for hashtag in [selection.hashtag, *in_query]:
        if hashtag and not store.count_concepts(Selection(hashtag), 0).posts:
            return UnknownHashtag(hashtag, _near_hashtags(store, hashtag) if is_hashtag(hashtag) else [])
    return None


def warn_if_mistyped(store: Store, selection: Selection) -> None:
    """Notes a hashtag of the selection that no post has, with near matches."""
    if unknown := unknown_hashtag(store, selection):
        note(str(unknown))


def largest_hashtags(store: Store, selection: Selection, limit: int, prefix: str = "") -> list[HashtagCount]:
    """The hashtags on the selection's posts, most used first, but for the one that selects them."""
    counts = store.hashtags(selection, limit + (selection.hashtag is not None), prefix)
    return [HashtagCount(tag, posts) for tag, posts in counts if tag != selection.hashtag][:limit]


def suggested_hashtags(store: Store, typed: str, limit: int) -> list[HashtagCount]:
    """Completions for a typed hashtag: itself, those that begin so, and the large ones that hold it."""
    exact = [(typed, posts)] if typed and (posts := store.count_concepts(Selection(typed), 0).posts) else []
    found = dict([*exact, *store.hashtags(Selection(), limit, typed)])
    if len(typed) >= _SHORTEST_PART:
        holding = [each for each in store.hashtags(Selection(), _LARGEST, "") if typed in each[0][1:]]
        found = dict([*list(found.items())[: max(1, limit - min(len(holding), limit // 2))], *holding])
    return [HashtagCount(*each) for each in found.items()][:limit]


def _start_before(since: str, until: str, zone: str) -> str:
    """The start of the equally long period before. Whole days go by the zone's calendar, however long."""
    after = shifted(until, _SECOND)
    first, end = (local_time(each, zone)[:19] for each in (since, after))
    if not first[11:] == end[11:] == "00:00:00":
        first, end, zone = since, after, "UTC"
    return stored_time(shifted(first, datetime.fromisoformat(first) - datetime.fromisoformat(end)), zone)


def rising_hashtags(store: Store, selection: Selection, limit: int) -> list[Rise]:
    """The hashtags that grew most since the equally long period before. The default is the last week.

    score = (posts - posts before) / √(posts + posts before), the gain in standard deviations of a count.
    """
    newest = store.search(selection, 1, copies=True, order="newest")
    until = selection.until or (newest[0].post.created_at if newest else None)
    if not until:
        raise TkrError(
            "No dated post matches, so nothing can rise; check the query, the period and the posts' times."
        )
    zone, since = selection.timezone, selection.since
    if not since:
        after = local_time(shifted(until, _SECOND), zone)
        week_ago = shifted(after, -_WEEK)
        since = stored_time(week_ago, zone) if "T00:00:00" in after else shifted(until, _SECOND - _WEEK)
    earlier = selection._replace(since=_start_before(since, until, zone), until=shifted(since, -_SECOND))
    before = store.count_hashtags(earlier)
    rises = [
        Rise(tag, (posts - before[tag]) / math.sqrt(posts + before[tag]), posts, before[tag])
        for tag, posts in store.count_hashtags(selection._replace(since=since, until=until)).items()
        if posts > before[tag]
    ]
    return sorted(rises, key=lambda rise: (-rise.score, -rise.posts, rise.hashtag))[:limit]
