"""Search terms. Both stores index exactly these, so a search matches the same posts in each."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse

import regex

from tkr_search.indexing.text.cleanup import decode_entities, fold, without_accents, without_links
from tkr_search.indexing.text.hashtags import (
    GLUED_HASHTAGS,
    LONGEST_HASHTAG,
    find_hashtags,
    hashtag_key,
    is_hashtag,
)
from tkr_search.indexing.text.spellings import STEMMED_LANGUAGES, stems
from tkr_search.indexing.text.symbols import SKIN_TONE, SYMBOL, may_hold_symbol

# Scripts that put no spaces between words, or glue particles to them.
_UNSPACED = regex.compile(
    r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]+)"
)
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_POSSESSIVE = regex.compile(r"(?<=\w)['’]s\b")
_LONGEST_GRAM = 3
# A store would split a term at punctuation, but not at its full-width form.
_UNSPLIT = {ord(mark): ord(mark) + 0xFEE0 for mark in string.punctuation if mark not in "#_"}
_UNSPLIT |= dict.fromkeys([*range(ord(" ") + 1), 0x7F], ord("#"))
# What a phrase is made of: words, and single characters of an unspaced script. Entities and "'s" are skipped.
_SPACED_WORD = rf"[#＃]?(?:(?!{_UNSPACED.pattern})[\p{{L}}\p{{M}}\p{{N}}])+"
_IN_A_PHRASE = rf"(?:&#?\w+;|(?<=\w)['’][sS]\b|[\ufe0e\ufe0f])(*SKIP)(*FAIL)|{_SPACED_WORD}|\p{{L}}\p{{M}}*"
_PHRASE_PART, _PHRASE_PART_OR_SYMBOL = map(regex.compile, (_IN_A_PHRASE, f"{SYMBOL.pattern}|{_IN_A_PHRASE}"))
_STYLE = regex.compile(r"[\ufe0e\ufe0f]")


def _words(text: str) -> list[str]:
    if text.isalnum():
        return [text]
    if text.isascii() and "'" not in text:
        return _ASCII_WORD.findall(text)
    return _WORD.findall(_POSSESSIVE.sub("", text))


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


def _symbol_term(symbol: regex.Match) -> str:
    if symbol["emoji"]:
        return _STYLE.sub("", symbol[0]).translate(_UNSPLIT)
    spelling = without_accents(fold(symbol[0]))
    return (f"@{spelling.lstrip('@')}" if symbol["handle"] else spelling).translate(_UNSPLIT)


def indexed_terms(text: str, language: str) -> list[str]:
    """The terms that a post's text is indexed by: its symbols, and its words but not a handle's host.

    An emoji with a skin tone is also found without it.
    """
    if not may_hold_symbol(text):
        return _indexed_words(text, language)
    symbols = [_symbol_term(symbol) for symbol in SYMBOL.finditer(text)]
    without_hosts = SYMBOL.sub(lambda symbol: f" {symbol['name']} " if symbol["host"] else symbol[0], text)
    terms = [
        *symbols,
        *(SKIN_TONE.sub("", term) for term in symbols),
        *_indexed_words(without_hosts, language),
    ]
    return list(dict.fromkeys(terms + word_terms(SYMBOL.sub(" ", text))))  # as the 500 of "S&P500"


def _indexed_words(text: str, language: str) -> list[str]:
    """`word_terms`, the shorter pieces of unspaced text, and the stems in the text's own language."""
    if language == "en" and text.isascii():
        return _stems(_words(text.lower()))
    words, runs = _words_and_runs(text)
    grams = [gram for run in runs for size in range(1, _LONGEST_GRAM + 1) for gram in _grams(run, size)]
    own = _own_stems(_words(fold(text)), language) if language in STEMMED_LANGUAGES else []
    return _stems(words) + grams + own


def _own_stems(words: list[str], language: str) -> list[str]:
    return [f"{language}_{without_accents(stem)}" for stem in _stems(words, language)]


def hashtag_term(key: str) -> str:
    return f"#{key if key.isalnum() else key.translate(_UNSPLIT)}"


def hashtag_terms(key: str) -> list[str]:
    """The terms that a hashtag is indexed by. One with accents can also be found without them."""
    plain = without_accents(key)
    return [hashtag_term(key)] if plain == key else [hashtag_term(key), f"_{hashtag_term(plain)}"]


def _query_parts(query: str) -> tuple[list[str], list[str], str]:
    """A query's hashtags, the terms of its symbols, and its other words."""
    query = without_links(decode_entities(query))
    rest = GLUED_HASHTAGS.sub(
        lambda run: f" {' '.join(filterfalse(is_hashtag, run.captures('tag')))} ", query
    )
    symbols = list(map(_symbol_term, SYMBOL.finditer(rest)))
    return list(map(hashtag_key, find_hashtags(query))), symbols, SYMBOL.sub(" ", rest)


def query_terms(query: str) -> tuple[str, ...]:
    """The search terms of a query: its hashtags with "#", its symbols, and its words' stems."""
    tags, symbols, words = _query_parts(query)
    return tuple(dict.fromkeys([*map(hashtag_term, tags), *symbols, *word_terms(words)]))


def other_terms(query: str) -> dict[str, list[str]]:
    """The alternatives to each term of a query: its stems in other languages, or a hashtag with other
    accents."""
    tags, _, words = _query_parts(query)
    plain = {hashtag_term(tag): hashtag_term(without_accents(tag)) for tag in tags}
    others = {term: [bare, f"_{bare}"] for term, bare in plain.items()}
    for word in _words(fold(words)):
        if len(terms := word_terms(word)) == 1:
            others[terms[0]] = [stem for code in STEMMED_LANGUAGES for stem in _own_stems([word], code)]
    return others


def _phrase_parts(text: str) -> list[regex.Match]:
    return list((_PHRASE_PART_OR_SYMBOL if may_hold_symbol(text) else _PHRASE_PART).finditer(text))


@lru_cache(maxsize=1 << 16)
def _held_terms(part: str, language: str) -> frozenset[str]:
    tags = hashtag_terms(hashtag_key(part)) if part[0] in "#＃" else []
    return frozenset([*indexed_terms(part, language), *tags, fold(part)])


@lru_cache(maxsize=256)
def _sought_terms(phrase: str) -> list[set[str]]:
    """For each part of a phrase, the terms of which a text's part needs one."""
    parts = [part[0] for part in _phrase_parts(without_links(decode_entities(phrase)))]
    return [{fold(part), *query_terms(part)}.union(*other_terms(part).values()) for part in parts]


def phrase_places(text: str, language: str, phrase: str) -> Iterator[tuple[int, int]]:
    """The start and end of each place where the phrase's words follow each other, in any inflection, with
    only spaces or punctuation between them."""
    sought, parts = _sought_terms(phrase), _phrase_parts(text)
    held = [_held_terms(part[0], language) for part in parts]
    for at in range(len(parts) - len(sought) + 1) if sought else ():
        if sought[0] & held[at] and all(terms & held[at + step] for step, terms in enumerate(sought)):
            yield parts[at].start(), parts[at + len(sought) - 1].end()
