"""A post as the reader sees it: "#FantasticFour" becomes "# Fantastic Four", so that a span can take a
part of a hashtag or handle. Every character remembers its place in the post."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from tkr_search.indexing.text.segmentation import segment

# Looser than Twitter's rules, since embedded tweets glue tags to the words before them.
_TAG = regex.compile(r"[#＃](?P<body>\w{1,100})|[@＠](?P<body>\w{1,40}+)(?!\.(?:com|org|net|edu|gov)\b)")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*|\p{Extended_Pictographic}")
_LETTER = regex.compile(r"\p{L}")


class Tag(NamedTuple):
    """A hashtag or handle, by offsets in the post. `start` is at the "#" or "@"."""

    start: int
    end: int
    words: tuple[tuple[int, int], ...]


class Passage(NamedTuple):
    """The text that the reader reads, each character's place in the post, and its words' offsets."""

    text: str
    places: list[int]
    tags: list[Tag]
    words: list[tuple[int, int]]

    def in_post(self, start: int, end: int) -> tuple[int, int]:
        """Gives the offsets in the post of a span of the passage."""
        return self.places[start], self.places[end - 1] + 1


def _tags(post: str) -> Iterator[Tag]:
    for match in _TAG.finditer(post):
        if _LETTER.search(match["body"]):
            words, position = [], match.start("body")
            for word in segment(match["body"]):
                start = post.index(word, position)
                position = start + len(word)
                words.append((start, position))
            yield Tag(match.start(), match.end(), tuple(words))


@lru_cache(maxsize=256)
def make_passage(post: str, split_tags: bool) -> Passage:
    """Makes a post's passage, with its hashtags and handles split into words if `split_tags`."""
    tags = list(_tags(post)) if split_tags else []
    pieces: list[str] = []
    places: list[int] = []
    position = 0
    for tag in tags:
        pieces.append(post[position : tag.start + 1])
        places += range(position, tag.start + 1)
        for start, end in tag.words:
            pieces.append(f" {post[start:end]}")
            places += [start, *range(start, end)]
        position = tag.end
    text = "".join(pieces) + post[position:]
    places += range(position, len(post))
    return Passage(text, places, tags, [match.span() for match in _WORD.finditer(text)])
