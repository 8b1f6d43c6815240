"""Which language a post is in. When unsure, it is English."""

import re
from typing import NamedTuple

import pycld2
import regex

from tkr_search.indexing.text.cleanup import fold, without_accents
from tkr_search.indexing.text.stop_words import stop_words

ENGLISH = "en"
# "Undetermined", and Twitter's codes for posts that hold only links, hashtags, mentions or emoji.
_NO_LANGUAGE = {"und", "unknown", "none", "null", "nan", "n", "a", "zxx", "mul", "art"}
_NO_LANGUAGE |= {"qam", "qct", "qht", "qme", "qst"}
_OLD_CODES = {"in": "id", "iw": "he", "nb": "no", "nn": "no", "zh-Hant": "zh", "jw": "jv"}
_CODES = {name.lower(): _OLD_CODES.get(code, code) for name, code in pycld2.LANGUAGES} | _OLD_CODES
_CODES |= {"eng": "en", "spa": "es", "por": "pt", "fra": "fr", "deu": "de", "ita": "it", "nld": "nl"}
_CODES |= {"rus": "ru", "ara": "ar", "tur": "tr", "jpn": "ja", "zho": "zh", "kor": "ko", "hin": "hi"}
_TAGS = re.compile(r"[#@]\w+")
_WORD = regex.compile(r"\p{L}+")
_CLEAR_PERCENT, _CLEAR_BYTES = 90, 40
_TOLD_BY_STOP_WORDS = ("es", "pt", "fr", "it", "de", "nl", "id", "tl", "tr", "ru")
_FEWEST_STOP_WORDS = 2


class Language(NamedTuple):
    """A post's language.

    `code` is such as "es", or None for a post without words. A post `may_be_english` unless its file or the
    detector is sure that it holds none.
    """

    code: str | None
    may_be_english: bool


def language_codes(stated: str) -> list[str]:
    """The language codes in a file's or a user's words, such as "en-GB", "English (US)" or "en,fr"."""
    plain = re.sub(r"(?<=[a-z])[-_][a-z]+|\(.*\)", " ", stated.lower())
    return [_CODES.get(word, word) for word in re.findall("[a-z]+", plain) if word not in _NO_LANGUAGE]


def language_name(code: str) -> str:
    return next((name.title() for name, own in pycld2.LANGUAGES if _OLD_CODES.get(own, own) == code), code)


def detect_language(cleaned_text: str, lang: str | None = None, *, set_by_client: bool = False) -> Language:
    """The language of a post: its file's `lang` if it has one, or else what CLD2 finds.

    If `lang` was `set_by_client`, and not found by the platform, clear evidence in the text overrules it.
    """
    stated = language_codes(lang) if lang else []
    believed = Language(ENGLISH, True) if ENGLISH in stated else Language(next(iter(stated), None), False)
    if stated and not set_by_client:
        return believed
    prose = _TAGS.sub("", cleaned_text)
    try:
        reliable, size, guesses = pycld2.detect(prose, isPlainText=True)
    except pycld2.error:  # it refuses Unicode's non-characters
        return believed if stated else Language(ENGLISH, True)
    codes = [_OLD_CODES.get(code, code) for _, code, *_ in guesses]
    is_known = reliable and codes[0] != "un"
    if stated and not (is_known and guesses[0][2] >= _CLEAR_PERCENT and size >= _CLEAR_BYTES):
        return believed
    if is_known and codes[0] == ENGLISH:
        return Language(ENGLISH, True)
    return Language(
        _by_stop_words(prose, codes[0] if is_known else ENGLISH), not is_known or ENGLISH in codes
    )


def is_english(cleaned_text: str, lang: str | None = None) -> bool:
    return detect_language(cleaned_text, lang).may_be_english


def _by_stop_words(prose: str, guess: str) -> str | None:
    """The detector's guess, or a widespread language that has more stop words in the text.

    On a short text the detector gives up, or takes Spanish for Guarani.
    """
    if not (words := set(_WORD.findall(without_accents(fold(prose))))):
        return None
    foreign = {word for word in words - stop_words(ENGLISH) if len(word) > 1}
    counts = {code: len(foreign & stop_words(code)) for code in _TOLD_BY_STOP_WORDS}
    best = max(counts, key=counts.__getitem__)
    own = (
        sum(len(word) > 2 for word in words - foreign)
        if guess == ENGLISH
        else len(foreign & stop_words(guess))
    )
    return best if counts[best] >= max(_FEWEST_STOP_WORDS, own + 1) else guess
