"""Counts that the segmenter learns from. Used only to build the shipped model."""

import html
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import regex

from tkr_search.indexing.text.segmentation import lookup_key

_LINK = regex.compile(r"https?:\S*|www\.\S+|\w+\.(?:com|co|ly)/\S*|\S*…")
_TOKEN = regex.compile(r"[#@]?\w+(?:'\w+)*|[^\w\s]")
_HUMP = regex.compile(r"(?:Mc)?[A-Z][a-z]+|[A-Z]+(?![a-z])|[a-z]+|[0-9]+(?:(?:st|nd|rd|th)(?![a-z]))?")
_INNER_CAPITAL = regex.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")


@dataclass
class TweetCounts:
    """`written` holds words as they are written; the other counts go by lookup key."""

    written: Counter[str] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)
    pairs: Counter[str] = field(default_factory=Counter)
    tag_words: Counter[str] = field(default_factory=Counter)
    tag_pairs: Counter[str] = field(default_factory=Counter)
    plain_tags: Counter[str] = field(default_factory=Counter)

    def lower_case_words(self) -> dict[str, int]:
        """The words seen more than once, in alphabetical order."""
        counts: Counter[str] = Counter()
        for word, count in self.written.items():
            counts[word.lower()] += count
        return {word: count for word, count in sorted(counts.items()) if count > 1}

    def spellings(self) -> list[str]:
        """Words with a capital inside that are written joined more often than apart."""
        return sorted(
            word
            for word, count in self.written.items()
            if count > 1
            and word.isalpha()
            and _INNER_CAPITAL.search(word)
            and self.words[word.lower()] > self.pairs[" ".join(_HUMP.findall(word)).lower()]
        )


def count_tweets(texts: Iterable[str]) -> TweetCounts:
    """Count each distinct text once, and each distinct hashtag or handle once."""
    counts = TweetCounts()
    tags: set[str] = set()
    for text in {_LINK.sub(".", html.unescape(text)).replace("’", "'") for text in texts}:
        tokens = _TOKEN.findall(text)
        tags.update(token[1:] for token in tokens if token[0] in "#@")
        counts.written.update(token for token in tokens if token[0].isalnum() and "_" not in token)
        keys = lookup_key(" ".join(tokens)).replace("'", "").split()
        keys = [key if key.isascii() and key.isalnum() else "" for key in keys]
        counts.words.update(filter(None, keys))
        counts.pairs.update(f"{left} {right}" for left, right in pairwise(keys) if left and right)
    for tag in filter(str.isascii, tags):
        keys = [lookup_key(hump) for hump in _HUMP.findall(tag)]
        if _INNER_CAPITAL.search(tag) or "_" in tag:
            counts.tag_words.update(keys)
            counts.tag_pairs.update(map(" ".join, pairwise(keys)))
        else:
            counts.plain_tags.update(keys)
    return counts
