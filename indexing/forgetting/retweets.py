"""Which posts carry another's text, because they pass it on.

An original and a retweet each have signs, and the retweet carries the original if they share one: the whole
text, the whole text with a comment after it, or an opening that a cut left.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, product, takewhile
from operator import eq

from tkr_search.indexing.batches import batched
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.accounts import OWN_NAMES
from tkr_search.indexing.stores.labels import (
    REPOST_OF,
    REPOSTED,
    RETWEET_MARKER,
    Match,
    by_account,
    label_span,
)
from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.indexing.text.cleaning import HANDLE, clean

Sign = tuple[str, str, str]  # its kind, the author's handle or `_ANYONE`, and a text
_ANYONE = ""
_NAMES_PER_QUERY = 200
_MOST_MARKERS = 5
_FEWEST_WORDS, _FEWEST_WORDS_OF_ANYONE = 4, 8  # fewer could open an unrelated post
_LONGEST_OPENING = 560
_FULL_TWEET = 135  # characters; a retweet this long may have been cut without an ellipsis


def _handles(post: Post) -> list[str]:
    """The names that could follow "RT @" in a retweet of it."""
    names = (name.lstrip("@").casefold() for name in (post.author or "", *post.aliases))
    return [name for name in names if re.fullmatch(HANDLE, name) and not name.isdecimal()] or [_ANYONE]


def _words_or_link(text: str) -> str:
    return clean(text) or text.strip()


def _openings(text: str, fewest_words: int) -> list[str]:
    ends = [space.start() for space in re.finditer(" ", text[:_LONGEST_OPENING])]
    return [text[:end] for end in ends[fewest_words - 1 :]]


def _passed_on(post: Post) -> Iterator[tuple[str, str]]:
    """For each "RT @name" in it, the name and the text after it."""
    for marker in islice(RETWEET_MARKER.finditer(post.text), _MOST_MARKERS):
        yield marker[1].casefold(), post.text[marker.end() :].strip()


def own_keys(post: Post) -> set[str]:
    """A retweet may name an edited tweet by its first id or by its latest."""
    return {post.key, f"twitter:{post.id}"} if post.key.startswith("twitter:") else {post.key}


def is_retweet(post: Post) -> bool:
    return bool(post.repost_of or RETWEET_MARKER.match(post.text))


def signs_of_original(post: Post) -> Iterator[Sign]:
    text = _words_or_link(post.text)
    for author in () if is_retweet(post) else _handles(post):
        yield "whole", author, text
        if _openings(f"{text} ", _FEWEST_WORDS if author else _FEWEST_WORDS_OF_ANYONE):
            yield "commented", author, text
        yield from (("opening", author, each) for each in _openings(text, _FEWEST_WORDS))


def signs_of_retweet(post: Post) -> Iterator[Sign]:
    is_cut = len(post.text) >= _FULL_TWEET or post.text.endswith(("…", "..."))
    for name, carried in _passed_on(post):
        text = _words_or_link(carried)
        yield "opening", name, text
        for author in (name, _ANYONE):
            yield "whole", author, text
            yield from (("commented", author, each) for each in _openings(text, _FEWEST_WORDS))
            if is_cut or text.endswith(("…", "...")):
                yield "opening", author, text.removesuffix(" ...").rpartition(" ")[0]


def labelled(store: Store, names: Iterable[str], accounts: Iterable[str]) -> Iterator[Post]:
    for some in batched(accounts, _NAMES_PER_QUERY):
        yield from store.scan(Selection().with_labels(by_account(names, some)))


def _by_sign(originals: Iterable[Post]) -> dict[Sign, list[str]]:
    """The distinct texts that have each sign, sorted."""
    found = defaultdict(set)
    for post in originals:
        for sign in signs_of_original(post):
            found[sign].add(post.text)
    return {sign: sorted(texts) for sign, texts in found.items()}


def _closeness(retweet: Post, originals: dict[Sign, list[str]]) -> int:
    """The most characters that it has of an original that it carries, links included; -1 if there is none."""
    carried = [originals[sign] for sign in signs_of_retweet(retweet) if sign in originals]
    closest = -1
    for (_, passed), texts in product(_passed_on(retweet), carried):
        at = bisect(texts, passed)  # of sorted texts, a neighbour shares the longest opening
        shared = (takewhile(bool, map(eq, passed, text)) for text in texts[max(0, at - 1) : at + 1])
        closest = max(closest, *map(sum, shared))
    return closest


def find_retweets(store: Store, originals: Collection[Post], keys: Collection[str]) -> Iterator[Post]:
    """The posts that name one of the `keys` as their original, or hold a text after "RT @author". One that
    is closer to another post of that author's is that post's retweet."""
    going = {post.key for post in originals}
    yield from labelled(
        store, [REPOST_OF], {*keys, *(key for post in originals if post.platform_id for key in own_keys(post))}
    )
    signs = _by_sign(originals)
    authors = {author for _, author, _ in signs}
    everyone = Selection().with_labels(Match((label_span(REPOSTED),)))
    candidates = store.scan(everyone) if _ANYONE in authors else labelled(store, [REPOSTED], authors)
    found = [(post, near) for post in candidates if (near := _closeness(post, signs)) >= 0]
    retweeted = {name for post, _ in found for name, _ in _passed_on(post)}
    staying = _by_sign(post for post in labelled(store, OWN_NAMES, retweeted) if post.key not in going)
    yield from (post for post, near in found if near >= _closeness(post, staying))
