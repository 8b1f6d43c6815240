"""The most active, mentioned and reposted accounts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tkr_search.concepts.counts import Count, field_number, tally
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.labels import NUMBER, Match, author_key, label_span
from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.indexing.text.cleanup import clean, retweeted_handles

_ACCOUNTS = 5
_COUNTED_BY = {"active": "author", "mentioned": "mention", "reposted": "reposted"}
# The first is what a platform's export gives; the others are tables' names for it.
_REPOST_FIELDS = """reposts retweet_count retweets retweets_count retweetcount public_metrics.retweet_count
    repost_count reposts_count repostcount reblogs_count shares share_count sharecount""".split()
_OPENING = 60  # characters by which a post is known, since a retweet may cut it short


class Accounts(NamedTuple):
    """The `leading` accounts of each kind, the number of posts without an author, and the field whose
    reposts were added up, if any."""

    leading: dict[str, list[Count]]
    anonymous: int
    reposts_field: str | None


def _most_reposted(posts: Iterable[Post], fields: Sequence[str], total: int) -> tuple[list[Count], set[str]]:
    """The accounts whose posts have the most reposts, and the fields that counted any.

    A retweet carries its original's count, which so goes to the original's author, and only once.
    """
    own: Counter[tuple[str, str]] = Counter()
    carried, retweets = own.copy(), own.copy()
    names, rows, used = dict[str, str](), Counter[str](), set[str]()
    for post in posts:
        count, field = next(((int(n), each) for each in fields if (n := field_number(post, each))), (0, ""))
        retweeted = retweeted_handles(post.text)[:1] if post.text.startswith("RT ") else []
        name = retweeted[0] if retweeted else None if post.repost_of or count <= 0 else post.author
        if not name:
            continue
        account = author_key(name)
        names[account] = min(name, names.get(account, name))
        rows[account] += 1
        used.add(field)
        original = account, clean(post.text)[:_OPENING]
        if retweeted:
            carried[original] = max(carried[original], count)
            retweets[original] += 1
        else:
            own[original] += count
    sums: Counter[str] = Counter()
    for (account, _), count in (own | carried | retweets).items():
        sums[account] += count
    leading = sorted(sums, key=lambda each: (-sums[each], each))[:_ACCOUNTS]
    return [Count(names[each], rows[each], rows[each] / total, sums[each]) for each in leading], used


def leading_accounts(store: Store, selection: Selection) -> Accounts:
    """Counts accounts over all the selection's posts. Without a count of reposts, typed retweets serve."""
    tallies = {kind: tally(store, selection, by, _ACCOUNTS) for kind, by in _COUNTED_BY.items()}
    leading, field = {kind: each.counts for kind, each in tallies.items()}, None
    if fields := [each for each in _REPOST_FIELDS if store.has_label(Match((label_span(each, NUMBER),)))]:
        reposted, used = _most_reposted(store.scan(selection), fields, tallies["active"].posts)
        if field := next((each for each in fields if each in used), None):
            leading["reposted"] = reposted
    return Accounts(leading, tallies["active"].missing, field)
