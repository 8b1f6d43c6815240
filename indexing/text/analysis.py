"""All that a store keeps about a post's text. It depends on that text alone."""

from functools import lru_cache
from typing import NamedTuple

from tkr_search.indexing.post import Analysis, digest
from tkr_search.indexing.text.concepts import find_concepts
from tkr_search.indexing.text.hashtags import find_hashtags, hashtag_key
from tkr_search.indexing.text.lexicon import shipped_lexicon
from tkr_search.indexing.text.signature import find_signature, without_signature
from tkr_search.indexing.text.spelling import GUESSED, concept_key
from tkr_search.indexing.text.terms import hashtag_term, word_terms
from tkr_search.indexing.text.tokens import Token, tokenize

_CLOSING_MARKS = '.,!?:;)"”…'
_LONGEST_ABBREVIATION = 5


class _Chunk(NamedTuple):
    tokens: tuple[Token, ...]
    hashtags: tuple[str, ...]
    terms: str


@lru_cache(maxsize=1 << 17)
def _read_chunk(chunk: str) -> _Chunk:
    word = chunk.rstrip(_CLOSING_MARKS)
    marks = chunk[len(word) :]
    if (
        word and marks and (marks[0] != "." or len(word) > _LONGEST_ABBREVIATION)
    ):  # reuse the bare word's work
        tokens, hashtags, joined = _read_chunk(word)
        return _Chunk(tokens + _read_chunk(marks).tokens, hashtags, joined)
    tokens = tokenize(chunk)
    terms = word_terms(chunk)
    hashtags = tuple(map(hashtag_key, find_hashtags(chunk))) if "#" in chunk or "＃" in chunk else ()
    for token in tokens:
        if token.word.startswith(GUESSED):
            terms += word_terms(token.word)
    return _Chunk(tokens, hashtags, " ".join(dict.fromkeys([*terms, *map(hashtag_term, hashtags)])))


def tokens_of(cleaned_text: str) -> list[Token]:
    """The tokens that concepts come from. They leave out an embedded tweet's author line."""
    return [token for chunk in without_signature(cleaned_text).split() for token in _read_chunk(chunk).tokens]


def analyze(cleaned_text: str) -> Analysis:
    """A cleaned text's fingerprint, hashtags, concepts and search terms."""
    tokens: list[Token] = []
    hashtags: list[str] = []
    terms = []
    for own_tokens, own_hashtags, own_terms in map(_read_chunk, cleaned_text.split()):
        tokens += own_tokens
        hashtags += own_hashtags
        terms.append(own_terms)
    if find_signature(cleaned_text):
        tokens = tokens_of(cleaned_text)
    spellings: dict[str, str] = {}
    for spelling in find_concepts(tokens, shipped_lexicon()):
        key = spelling if spelling.isalnum() else concept_key(spelling)
        if key not in spellings or spellings[key][0] == GUESSED:
            spellings[key] = spelling
    concepts = tuple(spellings.values())
    return Analysis(
        digest(cleaned_text), tuple(dict.fromkeys(hashtags)), concepts, " ".join(filter(None, terms))
    )
