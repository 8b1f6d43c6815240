"""Which posts carry another's text, because they pass it on."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from tkr_search.indexing.batches import batched
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.labels import REPOST_OF, REPOSTED, RETWEET_MARKER, Match, by_account, span_of
from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.indexing.text.cleaning import clean

_NAMES_PER_QUERY = 200
_MOST_MARKERS = 5
_FEWEST_TELLING_WORDS = 4
_OPENING_WORDS = 2


def is_retweet(post: Post) -> bool:
    return bool(post.repost_of or RETWEET_MARKER.match(post.text))


def passed_on(post: Post) -> Iterator[tuple[str, str, bool]]:
    """For each "RT @name" in it: the name and the cleaned text after it. If that looks cut short, it comes
    again without its last word, marked True."""
    for marker in islice(RETWEET_MARKER.finditer(post.text), _MOST_MARKERS):
        text = clean(post.text[marker.end() :])
        yield marker[1], text, False
        if text.endswith(("…", "...")) or post.text.endswith("…"):
            yield marker[1], text.removesuffix(" ...").rpartition(" ")[0], True


def _opens(text: str, opening: str) -> bool:
    return opening.count(" ") + 1 >= _FEWEST_TELLING_WORDS and text.startswith(f"{opening} ")


def _carries(carried: str, is_cut: bool, original: str) -> bool:
    """The whole text, perhaps with a comment after it, or as much as the cut left."""
    return carried == original or _opens(carried, original) or (is_cut and _opens(original, carried))


def _opening(text: str) -> tuple[str, ...]:
    return tuple(text.split(" ", _OPENING_WORDS)[:_OPENING_WORDS])


def labelled(store: Store, names: Iterable[str], accounts: Iterable[str]) -> Iterator[Post]:
    for some in batched(accounts, _NAMES_PER_QUERY):
        yield from store.scan(Selection().with_labels(by_account(names, some)))


def retweets_of(store: Store, originals: Collection[Post], keys: Collection[str]) -> Iterator[Post]:
    """The posts that name one of the `keys` as their original, or hold a text after "RT @author"."""
    yield from labelled(
        store, [REPOST_OF], {*keys, *(post.platform_id for post in originals if post.platform_id)}
    )
    by_opening = defaultdict(list)
    for post in originals:
        if not is_retweet(post) and (text := clean(post.text)):
            by_opening[_opening(text)].append(((post.author or "").lstrip("@").casefold(), text))
    # A file without authors, or with only their numbers, leaves every retweet to be looked at.
    authors = {author for own in by_opening.values() for author, _ in own}
    is_unnamed = {author: not re.fullmatch(r"\w*[^\W\d]\w*", author) for author in authors}
    everyone = Selection().with_labels(Match((span_of(REPOSTED),)))
    for post in store.scan(everyone) if any(is_unnamed.values()) else labelled(store, [REPOSTED], authors):
        if any(
            (is_unnamed[author] or author == name.casefold()) and _carries(carried, is_cut, text)
            for name, carried, is_cut in passed_on(post)
            for author, text in by_opening.get(_opening(carried), ())
        ):
            yield post
