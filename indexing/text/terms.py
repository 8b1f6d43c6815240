"""Search terms. Both stores index exactly these, so a search matches the same posts in each."""

from itertools import filterfalse

import regex

from tkr_search.indexing.text.cleanup import fold, without_accents, without_links
from tkr_search.indexing.text.hashtags import (
    GLUED_HASHTAGS,
    LONGEST_HASHTAG,
    find_hashtags,
    hashtag_key,
    is_hashtag,
)
from tkr_search.indexing.text.spellings import STEMMED_LANGUAGES, stems

# Scripts that put no spaces between words, or glue particles to them.
_UNSPACED = regex.compile(
    r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]+)"
)
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_POSSESSIVE = regex.compile(r"(?<=\w)['’]s\b")
_LONGEST_GRAM = 3


def _words(text: str) -> list[str]:
    return [text] if text.isalnum() else _WORD.findall(_POSSESSIVE.sub("", text))


def _words_and_runs(text: str) -> tuple[list[str], list[str]]:
    """The words, and the runs of a script without spaces."""
    text = fold(text)
    if text.isascii():
        return _words(text), []
    parts = _UNSPACED.split(" ".join(_words(without_accents(text))))
    return " ".join(parts[::2]).split(), parts[1::2]


def is_unspaced(term: str) -> bool:
    """Whether the term is in a script that puts no spaces between words."""
    return bool(_UNSPACED.match(term))


def _grams(run: str, size: int) -> list[str]:
    return [run[start : start + size] for start in range(len(run) - size + 1)]


def _stems(words: list[str], language: str = "en") -> list[str]:
    return stems([word[:LONGEST_HASHTAG] for word in words], language)


def word_terms(text: str) -> list[str]:
    """The search terms of these words, which match a post with or without their accents."""
    words, runs = _words_and_runs(text)
    return _stems(words) + [gram for run in runs for gram in _grams(run, min(len(run), _LONGEST_GRAM))]


def indexed_terms(text: str, language: str) -> list[str]:
    """The terms that a post's text is indexed by.

    They are `word_terms`, the shorter pieces of unspaced text, and the stems in the text's own language.
    """
    if language == "en" and text.isascii():
        return _stems(_words(text.lower()))
    words, runs = _words_and_runs(text)
    grams = [gram for run in runs for size in range(1, _LONGEST_GRAM + 1) for gram in _grams(run, size)]
    own = _own_stems(_words(fold(text)), language) if language in STEMMED_LANGUAGES else []
    return _stems(words) + grams + own


def _own_stems(words: list[str], language: str) -> list[str]:
    return [f"{language}_{without_accents(stem)}" for stem in _stems(words, language)]


def hashtag_term(key: str) -> str:
    return f"#{key}"


def hashtag_terms(key: str) -> list[str]:
    """The terms that a hashtag is indexed by. One with accents can also be found without them."""
    plain = without_accents(key)
    return [hashtag_term(key)] if plain == key else [hashtag_term(key), f"_{hashtag_term(plain)}"]


def _tags_and_words(query: str) -> tuple[list[str], str]:
    not_hashtags = GLUED_HASHTAGS.sub(
        lambda run: " ".join(filterfalse(is_hashtag, run.captures("tag"))), query
    )
    return list(map(hashtag_key, find_hashtags(query))), without_links(not_hashtags)


def query_terms(query: str) -> tuple[str, ...]:
    """The search terms of a query: its words' stems, and its hashtags with "#". It has no operators."""
    tags, words = _tags_and_words(query)
    return tuple(dict.fromkeys([*map(hashtag_term, tags), *word_terms(words)]))


def other_terms(query: str) -> dict[str, list[str]]:
    """The alternatives to each term of a query: its stems in other languages, or a hashtag with other
    accents."""
    tags, words = _tags_and_words(query)
    plain = {hashtag_term(tag): hashtag_term(without_accents(tag)) for tag in tags}
    others = {term: [bare, f"_{bare}"] for term, bare in plain.items()}
    for word in _words(fold(words)):
        if len(terms := word_terms(word)) == 1:
            others[terms[0]] = [stem for code in STEMMED_LANGUAGES for stem in _own_stems([word], code)]
    return others
