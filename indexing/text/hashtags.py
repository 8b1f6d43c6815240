"""Hashtags as Twitter reads them, except that the glued "#one#two" gives both where Twitter gives none."""

import regex

from tkr_search.indexing.text.cleanup import fold, without_links

LONGEST_HASHTAG = 100

# Beside letters, marks and digits: joiners, and punctuation that some scripts use inside words.
_CHARACTER = r"[\p{L}\p{M}\p{Nd}_\u200c\u200d\ua67e\u05be\u05f3\u05f4\uff5e\u301c\u309b\u309c\u30a0\u30fb\u3003\u0f0b\u0f0c\xb7]"  # noqa: E501
_BOUNDARY = r"(?:(?<![\p{L}\p{M}\p{Nd}_&])|(?<=[\ufe0e\ufe0f]))"
GLUED_HASHTAGS = regex.compile(rf"{_BOUNDARY}(?:[#＃](?![\ufe0f\u20e3])(?P<tag>{_CHARACTER}++))+")
_LETTER = regex.compile(r"[\p{L}\p{M}]")


def is_hashtag(word: str) -> bool:
    return bool(_LETTER.search(word)) and len(fold(word)) <= LONGEST_HASHTAG


def find_hashtags(text: str) -> list[str]:
    """The hashtags of a text: as written, without "#", in order."""
    runs = GLUED_HASHTAGS.finditer(without_links(text))
    return [tag for run in runs for tag in run.captures("tag") if is_hashtag(tag)]


def hashtag_key(hashtag: str) -> str:
    """The name that a hashtag is stored under: "#Tag", "tag" and "TAG" give the same."""
    return fold(hashtag.strip()).lstrip("#").replace("~", "\u301c").replace(" ", "")
