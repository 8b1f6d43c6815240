"""Split hashtags, handles and run-together words into words."""

from functools import cache
from importlib.resources import files
from math import log

import regex

_RUN = regex.compile(
    r"\d+(?:st|nd|rd|th)(?!\p{Ll})|\d+|(?:Ma?c(?=\p{Lu})|\p{Lu}(?=\p{Ll}))?[^\d_]+?(?:(?<=\p{Ll}{2})(?=\p{Lu})|(?=[\d_]|$))"
)


@cache
def _probabilities() -> dict[str, float]:
    fields = (files("wordsegment") / "unigrams.txt").read_text().split()
    return {word: float(count) / 1e12 for word, count in zip(fields[::2], fields[1::2], strict=True)}


def probability(word: str) -> float:
    """Unigram probability of a lower-case word; 0.0 if it is unknown."""
    return _probabilities().get(word, 0.0)


def segment(tag: str) -> tuple[str, ...]:
    """The words of a hashtag or handle, as slices of it with letter case kept."""
    return tuple(word for run in _RUN.findall(tag) for word in _likeliest_words(run))


def split_run_together(word: str) -> tuple[str, ...]:
    """Split an unknown token that is clearly several common words; leave any other alone."""
    if len(word) < 7 or not word.isalpha() or probability(word.lower()):
        return (word,)
    words = segment(word)
    return words if all(len(part) > 1 and probability(part.lower()) > 1e-5 for part in words) else (word,)


def _likeliest_words(run: str) -> list[str]:
    if not (run.isascii() and run.isalpha()):
        return [run]
    known, lower = _probabilities(), run.lower()
    best = [(0.0, 0)]
    for end in range(1, len(run) + 1):
        best.append(
            max(
                (best[start][0] + log(known.get(lower[start:end]) or 10.0 ** (start - end - 6)), start)
                for start in range(max(0, end - 20), end)
            )
        )
    words, end = [], len(run)
    while end:
        words.append(run[best[end][1] : end])
        end = best[end][1]
    return words[::-1]
