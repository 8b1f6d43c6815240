"""Where a post holds what was sought, for showing why it was found."""

from collections.abc import Collection, Iterator

import regex

from tkr_search.indexing.text.cleanup import content_places, decode_entities, fold, without_accents
from tkr_search.indexing.text.hashtags import LONGEST_HASHTAG, hashtag_key
from tkr_search.indexing.text.segmentation import segment
from tkr_search.indexing.text.spellings import words_key
from tkr_search.indexing.text.symbols import SYMBOL
from tkr_search.indexing.text.terms import hashtag_terms, indexed_terms, is_unspaced, phrase_places

Mark = tuple[int, int]
_TOKEN = regex.compile(
    rf"\p{{L}}{{1,30}}+&amp;\p{{L}}+|&#?\w+;(*SKIP)(*FAIL)|{SYMBOL.pattern}|[#＃@]\w+|[\p{{L}}\p{{M}}\p{{N}}]+"
)
_WITHIN_A_NAME = regex.compile(r"(?:[ .'’&-]|&amp;){1,3}")
_LONGEST_CONCEPT = 6  # words
_MOST_MARKS = 50


def _tokens(text: str) -> list[regex.Match]:
    """Words, symbols, hashtags and handles, but not the parts of links."""
    places = set(content_places(text, keep_markers=True))
    return [token for token in _TOKEN.finditer(text) if token.start() in places]


def _term_marks(tokens: list[regex.Match], language: str, terms: Collection[str]) -> Iterator[Mark]:
    """The places of the tokens that hold a search term."""
    for token in tokens:
        own = indexed_terms(decode_entities(token[0]), language)
        own += hashtag_terms(hashtag_key(token[0])) if token[0][0] in "#＃" else []
        for term in (each for each in own if each in terms):
            if is_unspaced(term) and (at := token[0].find(term)) >= 0:
                yield token.start() + at, token.start() + at + len(term)
            else:
                yield token.span()


def _spelling(token: regex.Match) -> str:
    written = token["name"] if token["host"] else decode_entities(token[0])
    return fold(written).lstrip("#@").replace("_", "")


def _concept_marks(tokens: list[regex.Match], language: str, keys: Collection[str]) -> Iterator[Mark]:
    """The places of the runs of tokens that spell a concept."""
    for at, first in enumerate(tokens):
        words, end = "", first.start()
        for token in tokens[at : at + _LONGEST_CONCEPT]:
            if words and not _WITHIN_A_NAME.fullmatch(token.string, end, token.start()):
                break
            words, end = words + _spelling(token), token.end()
            if words_key(words, language) in keys or without_accents(words) in keys:
                yield first.start(), end


def _merged(marks: list[Mark]) -> list[Mark]:
    merged: list[Mark] = []
    for start, end in sorted(marks):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged[:_MOST_MARKS]


def marks_in(
    text: str,
    language: str,
    terms: Collection[str],
    concept_keys: Collection[str],
    phrases: Collection[str] = (),
) -> list[Mark]:
    """The start and end of each word that has a search term, and of each concept and phrase.

    A longer hashtag is marked, whole, only if nothing but a word of it shows why the post was found.
    """

    def marks(tokens: list[regex.Match]) -> list[Mark]:
        return [*_term_marks(tokens, language, terms), *_concept_marks(tokens, language, concept_keys)]

    if not (terms or concept_keys or phrases):
        return []
    tokens = _tokens(text)
    tags = (token for token in tokens if token[0][0] in "#＃@" and 1 < len(token[0]) <= LONGEST_HASHTAG)
    found = marks(tokens) + [place for each in phrases for place in phrase_places(text, language, each)]
    return _merged(found or [each.span() for each in tags if marks(_tokens(_in_words(each[0])))])


def _in_words(tag: str) -> str:
    return " ".join(segment(tag.lstrip("#＃@")))
