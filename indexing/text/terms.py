"""Search terms. Both stores index exactly these, so a search matches the same posts in each."""

import threading

import regex
import Stemmer

from indexing.text.cleaning import fold
from indexing.text.hashtags import GLUED_HASHTAGS, LONGEST_HASHTAG, hashtag_key

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_POSSESSIVE = regex.compile(r"(?<=\w)['’]s\b")
_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def word_terms(text: str) -> list[str]:
    text = fold(text)
    words = [text] if text.isalnum() else _WORD.findall(_POSSESSIVE.sub("", text))
    with _stemmer_lock:
        return _stemmer.stemWords([word[:LONGEST_HASHTAG] for word in words])


def hashtag_term(key: str) -> str:
    return f"#{key}"


def query_terms(query: str) -> tuple[str, ...]:
    """A query has no operators: it is words, and hashtags written with "#"."""
    tags = [hashtag_key(tag) for run in GLUED_HASHTAGS.finditer(query) for tag in run.captures("tag")]
    words = word_terms(GLUED_HASHTAGS.sub(" ", query))
    return tuple(dict.fromkeys([*map(hashtag_term, tags), *words]))
