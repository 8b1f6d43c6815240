"""Analyses a post's text into all that a store keeps about it, from that text and its language alone."""

from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import TypeVar

from tkr_search.indexing.post import Analysis, Post, digest
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.concepts import find_concepts
from tkr_search.indexing.text.hashtags import find_hashtags, hashtag_key
from tkr_search.indexing.text.language import ENGLISH, Language, detect_language
from tkr_search.indexing.text.lexicon import shipped_lexicon, surname_key
from tkr_search.indexing.text.signature import find_signature, without_signature
from tkr_search.indexing.text.spellings import GUESSED, keyed, readable
from tkr_search.indexing.text.terms import hashtag_terms, indexed_terms, word_terms
from tkr_search.indexing.text.tokens import Token, tokenize

T = TypeVar("T")
_CLOSING_MARKS = '.,!?:;)"”…'
_LONGEST_ABBREVIATION = 5
_MOST_ENGLISH_RESULTS, _MOST_OTHER_RESULTS = 400_000, 10_000  # they bound a worker's memory
_Chunk = tuple[tuple[Token, ...], tuple[str, ...], str]  # its tokens, hashtags and search terms


class _Results(dict[str, T]):
    """The results of `work` for one language, by text. It is much quicker than `lru_cache`, and forgets all
    at once when it is full."""

    def __init__(self, work: Callable[[str, str], T], language: str) -> None:
        self._work, self._language = work, language
        self._most = _MOST_ENGLISH_RESULTS if language == ENGLISH else _MOST_OTHER_RESULTS

    def __missing__(self, text: str) -> T:
        if len(self) >= self._most:
            self.clear()
        self[text] = result = self._work(text, self._language)
        return result


@cache
def _cached(work: Callable[[str, str], T], language: str) -> Callable[[str], T]:
    return _Results(work, language).__getitem__


def _read_chunk(chunk: str, language: str) -> _Chunk:
    word = chunk.rstrip(_CLOSING_MARKS)
    marks = chunk[len(word) :]
    # A word with closing marks reuses the work on the bare word.
    if word and marks and (marks[0] != "." or len(word) > _LONGEST_ABBREVIATION):
        read = _cached(_read_chunk, language)
        tokens, hashtags, joined = read(word)
        return tokens + read(marks)[0], hashtags, joined
    tokens = tokenize(chunk, language)
    terms = indexed_terms(chunk, language)
    hashtags = tuple(map(hashtag_key, find_hashtags(chunk))) if "#" in chunk or "＃" in chunk else ()
    for token in tokens:
        if token.word.startswith(GUESSED):
            terms += word_terms(token.word)
    for hashtag in hashtags:
        terms += hashtag_terms(hashtag)
    return tokens, hashtags, " ".join(dict.fromkeys(terms))


def concept_tokens(cleaned_text: str, language: str = ENGLISH) -> list[Token]:
    """The tokens that concepts come from. They leave out an embedded tweet's author line."""
    chunks = map(_cached(_read_chunk, language), without_signature(cleaned_text).split())
    return [token for tokens, _, _ in chunks for token in tokens]


def _read_concept(words: str, language: str) -> tuple[str, str, str | None]:
    """A concept's key, the spelling to store and, if it is a full name, the key of the surname."""
    return *keyed(words, language), surname_key(readable(words)) if " " in words else None


def _concepts(tokens: list[Token], language: str) -> tuple[str, ...]:
    """One spelling of each concept among the tokens.

    A surname beside its full name is no second concept, so their counts add up.
    """
    spellings: dict[str, str] = {}
    surnames = set()
    found = find_concepts(tokens, shipped_lexicon())
    for key, spelling, surname in map(_cached(_read_concept, language), found):
        if key not in spellings or spellings[key][0] == GUESSED:
            spellings[key] = spelling
        if surname:
            surnames.add(surname)
    for surname in surnames:
        spellings.pop(surname, None)
    return tuple(spellings.values())


def analyze(cleaned_text: str, language: str | None = None) -> Analysis:
    """A cleaned text's fingerprint, hashtags, concepts and search terms. By default it is English."""
    language = language or ENGLISH
    chunks = map(_cached(_read_chunk, language), cleaned_text.split() or [""])
    own_tokens, hashtags, terms = zip(*chunks, strict=True)
    is_signed = find_signature(cleaned_text)
    tokens = concept_tokens(cleaned_text, language) if is_signed else [*chain.from_iterable(own_tokens)]
    return Analysis(
        digest(cleaned_text) if language == ENGLISH else digest(cleaned_text, language),
        tuple(dict.fromkeys(chain.from_iterable(hashtags))) if any(hashtags) else (),
        _concepts(tokens, language),
        " ".join(filter(None, terms)),
    )


def cleaned_with_language(text: str, lang: str | None, platform_id: str | None) -> tuple[str, Language]:
    """A post's cleaned text, and its language. On Bluesky and Mastodon, `lang` is only the app's setting."""
    cleaned = clean(text)
    set_by_client = (platform_id or "").startswith(("at://", "http"))
    return cleaned, detect_language(cleaned, lang, set_by_client=set_by_client)


def analyze_post(post: Post) -> Analysis:
    """The analysis that indexing would give the post."""
    cleaned, language = cleaned_with_language(post.text, post.lang, post.platform_id)
    return analyze(cleaned, language.code)
