"""Splits text into tokens, and sorts them into the kinds that concepts are built from."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import regex

from tkr_search.indexing.text.cleanup import fold, without_accents
from tkr_search.indexing.text.hashtags import GLUED_HASHTAGS, is_hashtag
from tkr_search.indexing.text.segmentation import segment, split_run_together
from tkr_search.indexing.text.spacy_rules import split_by_rules, split_with_spacy
from tkr_search.indexing.text.spellings import GUESSED, run_together
from tkr_search.indexing.text.stop_words import PLACEHOLDERS, stop_words
from tkr_search.indexing.text.symbols import CASHTAG, HOST

# Anything longer is no word, and spaCy's time grows with the square of a word's length.
_LONGEST_WORD = 60
# In "@Ann.Good news" and "@ann.Good news" the handle is "ann": one with dots and no host is in lower case.
_HANDLE = (
    rf"(?<![\w@])[@＠](?:(?P<tag>\w[\w-]{{0,39}}(?:\.\w{{1,40}}){{0,3}}?)(?i:{HOST})"
    r"|(?P<tag>[a-z0-9_]{1,40}(?:\.[a-z0-9_]{1,40}){1,3}\b|\w{1,40}))"
)
_TAG = regex.compile(f"{GLUED_HASHTAGS.pattern}|{_HANDLE}|(?P<cashtag>{CASHTAG.pattern})")
_WORD = regex.compile(r"(?=.*\p{L})[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:[-'&.][\p{L}\p{M}\p{N}]+)*\.?")
_PUNCTUATION = regex.compile(r"([^\p{L}\p{M}\p{N}'&.,/:$%<>@-]+|\.{2,}|-{2,}|(?<!\d)[,:])")
_NOISE = re.compile(
    r"\d[\d.,:-]*(?:[a-z]{1,2}|[ap]\.m\.?|mph|mins?|hrs?|yrs?|-\w[\w-]*)?"  # an amount, time or ordinal
    r"|(?:a?h[aeh]){2,}h?|l(?:o+l)+z?|.*(?P<letter>[a-z])(?P=letter){2}.*(?<!iii)(?<!kkk)"  # laughter, "sooo"
    r"|.*\.(?:com|org|net|gov|ly|co)|(?:[a-z]\.?)"
)
# What the famous add when their name is taken: @realDonaldTrump, @IAmJohnOliver.
_VANITY = re.compile(r"^(?:(?:the )?real|official|i ?am) (?=\S+ \S)|(?<=\S) official$")
_ELIDED = regex.compile(
    r"(?i)(?<!\p{L})(?:[cdjlmnst]|(?:jus|lors|puis)?qu|un|(?:a|da|de|ne|su)ll|quest)['’](?=\p{L})"
)
_ELIDING_LANGUAGES = ("fr", "it", "ca")
_WITHIN_A_TAG = re.compile(r"[!-/:-@，：]")  # of a long handle, or a topic
_DOTTED = re.compile(r"[a-z](?:\.[a-z])+")  # "u.s."
_PLACEHOLDER = re.compile(r"<\w+>|\[(?:url|user|link)\]|\b(?:HTTP)?URL\b|@?USER\d*\b")
# Most chunks are one of these, and need none of the slower patterns.
_PLAIN_WORD = re.compile(rf"[A-Za-z]{{1,{_LONGEST_WORD}}}+(?<!URL)(?<!USER)")
_PLAIN_TAG = re.compile(r"[#@][A-Za-z0-9_]{1,40}")


class Kind(IntEnum):
    BREAK = 0  # punctuation, a number or noise: no phrase crosses it
    SENTENCE_END = 1
    INITIAL = 2  # the "J." of a name
    STOP = 3
    WORD = 4
    TAG = 5  # a hashtag, cashtag, handle or run-together word, already in words


@dataclass(slots=True)
class Token:
    word: str
    kind: Kind
    capitalised: bool = False


BREAK = Token("", Kind.BREAK)
_SENTENCE_END = Token("", Kind.SENTENCE_END)
_split = split_by_rules


def use_spacy() -> None:
    """From now on, this process tokenizes with spaCy itself and not by its cached rules. Both agree."""
    global _split
    _split = split_with_spacy


def tag_words(tag: str) -> str:
    """A hashtag or handle as lower-case words: "NationalZoo" gives "national zoo"."""
    return fold(" ".join(segment(tag)))


def _is_stop_word(word: str, language: str) -> bool:
    return (word if language == "en" else without_accents(word)) in stop_words(language)


def _tag_token(tag: str, is_handle: bool, language: str) -> Token:
    if not is_hashtag(tag):
        return BREAK
    if not tag.isalnum():
        tag = _WITHIN_A_TAG.sub("_", tag)
    words = _VANITY.sub("", tag_words(tag)) if is_handle else tag_words(tag)
    key = run_together(words)
    is_placeholder = is_handle and key.rstrip("0123456789") in PLACEHOLDERS
    if len(key) < 2 or _is_stop_word(words, language) or is_placeholder:
        return BREAK
    return Token(GUESSED + words if " " in words else words, Kind.TAG)


def _word_token(text: str, language: str) -> Token:
    word = fold(text)
    capitalised = text[0].isupper() and not text.isupper()
    if _is_stop_word(word, language):
        return Token(word, Kind.STOP, capitalised)
    if len(text) == 2 and text[0].isupper() and text[1] == ".":
        return Token("", Kind.INITIAL)
    if not ((word.isascii() and word.isalpha()) or _WORD.fullmatch(word)):
        return (
            _SENTENCE_END if any(mark in word for mark in '.!?:|"“(-–—') and not word[0].isdigit() else BREAK
        )
    if len(word) < 2 or _NOISE.fullmatch(word):
        return BREAK
    if language == "en" and word.isalpha() and len(words := split_run_together(text)) > 1:
        return Token(GUESSED + fold(" ".join(words)), Kind.TAG)
    is_dotted = _DOTTED.fullmatch(word := word.rstrip("."))
    return Token(f"{word}." if is_dotted else word, Kind.WORD, capitalised)


_piece_token = lru_cache(1 << 14)(_word_token)  # whole words are cached by the caller


def _prose_tokens(text: str, language: str) -> list[Token]:
    tokens: list[Token] = []
    if not text:
        return tokens
    if language in _ELIDING_LANGUAGES:
        text = _ELIDED.sub("*", text)
    for part in _PUNCTUATION.split(_PLACEHOLDER.sub("*", text).replace("’", "'")):
        if len(part) > _LONGEST_WORD:
            tokens.append(BREAK)
        elif part.isalpha() or (part and not any(map(str.isalpha, part))):
            tokens.append(_piece_token(part, language))
        elif part:
            tokens.extend(_piece_token(piece, language) for piece in _split(part))
    return tokens


def tokenize(chunk: str, language: str = "en") -> tuple[Token, ...]:
    """The tokens of a run of text that holds no white space."""
    if _PLAIN_WORD.fullmatch(chunk):
        return (_word_token(chunk, language),)
    if _PLAIN_TAG.fullmatch(chunk):
        return (_tag_token(chunk[1:], chunk[0] == "@", language),)
    tokens: list[Token] = []
    position = 0
    for match in _TAG.finditer(chunk):
        tokens += _prose_tokens(chunk[position : match.start()], language)
        tokens += [_tag_token(tag, match[0][0] in "@＠", language) for tag in match.captures("tag")]
        if match["cashtag"]:
            tokens.append(Token(match[0].lower(), Kind.TAG))
        position = match.end()
    return (*tokens, *_prose_tokens(chunk[position:], language))
