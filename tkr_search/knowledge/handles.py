"""Whose handle it is, as far as the store's posts tell."""

from collections import Counter

import regex

from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.indexing.text.terms import word_terms

_NAME = r"(?:(?<![\w#@'’])\p{Lu}(?:\.|[\p{L}'’-]*) ){1,3}"
_POSTS_READ = 30


def _fits(word: str, handle: str) -> bool:
    return word.lower()[:4].rstrip(".") in handle.lower()


def name_behind_handle(store: Store, handle: str) -> str | None:
    """The name that most often stands right before "(@handle)", as in embedded tweets and news copy."""
    pattern = regex.compile(rf"(?P<dash>— ?)?(?P<name>{_NAME})\(@(?i:{regex.escape(handle)})\)")
    terms = tuple(word_terms(handle))
    names: Counter[str] = Counter()
    for post, *_ in store.search(Selection(terms=terms), _POSTS_READ) if terms else ():
        if match := pattern.search(post.text):
            words = match["name"].split()
            if not match["dash"] and len(words) > 2 and not _fits(words[0], handle):
                del words[0]  # probably the end of the sentence before
            if len(words) > 1 or _fits(words[0], handle):
                names[" ".join(words)] += 1
    return min(names, key=lambda name: (-names[name], name), default=None)
