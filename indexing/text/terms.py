"""Search terms. Both stores index exactly these, so a search matches the same posts in each."""

import threading
from itertools import filterfalse

import regex
import Stemmer

from tkr_search.indexing.text.cleaning import fold, without_links
from tkr_search.indexing.text.hashtags import (
    GLUED_HASHTAGS,
    LONGEST_HASHTAG,
    find_hashtags,
    hashtag_key,
    is_hashtag,
)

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
    """The search terms of a query: its words' stems, and its hashtags with "#". It has no operators."""
    tags = map(hashtag_key, find_hashtags(query))
    not_hashtags = GLUED_HASHTAGS.sub(
        lambda run: " ".join(filterfalse(is_hashtag, run.captures("tag"))), query
    )
    words = word_terms(without_links(not_hashtags))
    return tuple(dict.fromkeys([*map(hashtag_term, tags), *words]))
