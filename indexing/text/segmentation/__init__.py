"""Split hashtags, handles and run-together words into words."""

import unicodedata
from functools import cache
from itertools import pairwise

import regex

from tkr_search.indexing.text.segmentation.model import SegmentationModel
from tkr_search.indexing.text.segmentation.word_counts import probability

__all__ = ["probability", "segment", "split_run_together"]

_RUN = regex.compile(r"(?P<latin>[\p{Latin}0-9][\p{Latin}0-9\p{M}]*)|[^\p{Latin}0-9_]+")
_SHORTEST_RUN_TOGETHER = 7
_COMMON = 1e-5
_COMMON_BY_LENGTH = {1: 3e-3, 2: 5e-4, 3: 1e-4}  # almost any few letters abbreviate something

_model = cache(SegmentationModel.load)


def segment(tag: str) -> tuple[str, ...]:
    """The words of a hashtag or handle (without # or @), as slices of it; only underscores are dropped."""
    if tag.isascii() and tag.isalnum():
        return _cut(tag, _model().word_ends(tag))
    words: list[str] = []
    for run in _RUN.finditer(tag):
        words += _segment_latin(run[0]) if run["latin"] else [run[0]]
    return tuple(words)


def split_run_together(word: str) -> tuple[str, ...]:
    """Split an unknown token that is clearly several common words; leave any other alone."""
    if len(word) < _SHORTEST_RUN_TOGETHER or probability(word.lower()) or not word.isalpha():
        return (word,)
    parts = segment(word)
    return parts if all(map(_is_common, parts)) else (word,)


def _is_common(word: str) -> bool:
    return probability(word.lower()) >= _COMMON_BY_LENGTH.get(len(word), _COMMON)


def _segment_latin(run: str) -> tuple[str, ...]:
    """Search without accents, then cut the original; a combining mark stays with its letter."""
    starts = [at for at, character in enumerate(run) if not unicodedata.category(character).startswith("M")]
    plain = "".join(_without_accent(run[at]) for at in starts)
    starts.append(len(run))
    return _cut(run, [starts[end] for end in _model().word_ends(plain)])


def _without_accent(letter: str) -> str:
    base = unicodedata.normalize("NFKD", letter.casefold())[0]
    if not (base.isascii() and base.isalnum()):
        base = "o"  # ø, æ, ı and the like have no ASCII base; a vowel keeps the word pronounceable
    return base.upper() if letter.isupper() else base


def _cut(run: str, ends: list[int]) -> tuple[str, ...]:
    return tuple([run[start:end] for start, end in pairwise([0, *ends])])
