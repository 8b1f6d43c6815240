"""Cleans a post's text of what differs between its copies: links, retweet markers, entities and garble."""

import html
import re
import unicodedata
from typing import Literal

import regex

# A byte that opens a character and one that continues it, as Latin-1, cp1252 or Mac Roman show them.
_MAYBE_GARBLE = re.compile("[Â-ô][\x80-\xbfŒœŠšŸŽžƒˆ˜–-™]|‚Ä|[√¬][^\x00-\x7f]|\uf8ffü")
# What is left of punctuation and emoji once bytes were lost too, so that they cannot be restored.
_LOST_GARBLE = re.compile(
    "â(?:[€\x80][^ ]?|[?\ufffd][^\\sA-Za-z0-9])|(?:‚Ä|‰Û|äó)[^ ]?|ï(?:¿½|¸[^ ]?|[?\ufffd]{2})"
    "|ð(?:[?\ufffdŸ\x9f][^\\sA-Za-z0-9#@ð]{0,2})|_Ù[^\\sA-Za-z0-9#@]{0,2}"
)
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,32};)")
# Normalising takes time by the square of a run of marks. Unicode's stream-safe form allows 30. The two
# halfwidth signs are letters that normalise to marks.
_PILE_OF_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+")
# In other scripts a mark makes another letter, or is a vowel that nobody leaves out.
_ACCENTS = regex.compile(
    r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}е0-9])\p{M}+|[\p{Default_Ignorable_Code_Point}\u0640]"
)
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "œ": "oe", "æ": "ae"})
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
# As ann, ann.bsky.social and ann@example.social are.
HANDLE = r"\w{1,64}(?:[.-]{1,2}\w{1,64}){0,8}(?:@\w{1,64}(?:[.-]{1,2}\w{1,64}){1,8})?"
# In "RT @ann.Good news" the handle is "ann": a longer one ends at a colon, or is a word in lower case.
_MARKER = rf"(?i:[RM]T)\s*@({HANDLE}(?=:)|(?=[^\sA-Z]{{1,300}}(?!\S)){HANDLE}|\w+)"
_OPENING_MARKERS = re.compile(rf"^\s*(?:{_MARKER}\s*:?\s*)+")
_ADDRESSEES = re.compile(r'^(?:[\s.,:“"]*@\w+(?:@[\w.-]*\w|(?:\.[a-z\d-]+){2,})?)+[\s:,]*')
_NO_PLEA = r"(?i:(?<!please )(?<!pl[sz] )|(?=\w\w ?@\w+:))"  # as in "Please RT @ada and follow her"
# A marker anywhere in a text, where "Mt @ada" may be a mountain. Its group is the retweeted handle.
RETWEET_MARKER = re.compile(rf"\b(?=(?:[Rr][Tt]|MT) ?@){_NO_PLEA}{_MARKER}:?")
_MARKER_HINT = re.compile(r"@(?:(?<=[Tt]@)|(?<=[Tt] @))")  # far quicker to look for
_UP_TO_LAST_MARKER = re.compile(rf"^.*{RETWEET_MARKER.pattern}")
# Links end at the first non-ASCII character, because embedded tweets glue "— Name" to them.
_LINK = re.compile(
    r"(?:https?:/|\bwww\.|pic\.twitter\.com|(?<![\w.#-])[a-z0-9.-]{1,60}\.(?:com|org|net|gov|ly|co)/)[!-~]*…?",
    re.IGNORECASE,
)
_CUT_MARKS = ("…", " ...")
_SHORTEST_CUT_POST = 135


def _without_garble(text: str) -> str:
    """Repairs UTF-8 that was once read in another encoding, as in many scraped data sets.

    Of what cannot be restored, an apostrophe stays one, and all else becomes a space.
    """
    if _MAYBE_GARBLE.search(text):
        import ftfy

        text = ftfy.fix_encoding(text)
    return _LOST_GARBLE.sub(lambda lost: "'" if lost[0].endswith(("™", "\x99", "ô", "ª", "»")) else " ", text)


def _normalized(form: Literal["NFC", "NFD", "NFKC"], text: str) -> str:
    return unicodedata.normalize(form, _PILE_OF_MARKS.sub(r"\1", text) if len(text) > 1000 else text)


def decode_entities(text: str) -> str:
    """Turns "&amp;" into "&", and so on. An entity needs its semicolon, so that "this&copy" stays."""
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text) if "&" in text else text


def fold(text: str) -> str:
    """The text in lower case and one Unicode form, for comparing it with another."""
    if text.isascii():
        return text.lower()
    return _normalized("NFKC", _normalized("NFKC", text).casefold())


def without_accents(folded: str) -> str:
    """Folded text without its accents, joiners and other invisible marks."""
    if folded.isascii():
        return folded
    return _normalized("NFC", _ACCENTS.sub("", _normalized("NFD", folded))).translate(_PLAIN_LETTERS)


def without_links(text: str) -> str:
    """The text without links, and with single spaces."""
    chunks = (_LINK.sub(" ", chunk) if "/" in chunk or "www." in chunk else chunk for chunk in text.split())
    return " ".join((" ".join(chunks) if "/" in text or "www." in text else text).split())


def retweeted_handles(text: str) -> list[str]:
    """The handle in each retweet marker, such as "RT @ada:" or "MT @ada", wherever it stands."""
    return RETWEET_MARKER.findall(text) if _MARKER_HINT.search(text) else []


def is_native_retweet(text: str) -> bool:
    """Whether the text opens with the marker as Twitter itself spells it."""
    return text.startswith("RT @")


def without_retweet_comment(text: str) -> str:
    """The text after the last retweet marker in its first line, or all of it."""
    return _UP_TO_LAST_MARKER.sub("", text)


def content_places(text: str, keep_markers: bool = False) -> list[int]:
    """The offsets of the characters outside links and, unless `keep_markers`, opening retweet markers."""
    markers = None if keep_markers else _OPENING_MARKERS.match(text)
    places: list[int] = []
    position = markers.end() if markers else 0
    for link in _LINK.finditer(text, position):
        places += range(position, position + len(text[position : link.start()].rstrip()))
        position = link.end()
    return [*places, *range(position, len(text))]


def without_addressees(text: str) -> str:
    """The text without the handles that it opens with, as a reply does."""
    return _ADDRESSEES.sub("", text)


def _without_cut_word(text: str) -> str:
    """Drops the last word of a retweet that Twitter cut short, since "#GOPDeb…" is no hashtag."""
    if len(text) >= _SHORTEST_CUT_POST and text.startswith("RT ") and text.endswith(_CUT_MARKS):
        return text.removesuffix(" ...").rpartition(" ")[0]
    return text


def clean(text: str) -> str:
    """The text as it is analysed. Copies and retweets of a post clean to the same text."""
    text = decode_entities(_without_cut_word(text))
    if not text.isascii():
        text = _without_garble(text)
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    text = _OPENING_MARKERS.sub("", _normalized("NFC", text))
    return without_links(text)
