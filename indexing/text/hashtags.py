"""Hashtags as Twitter reads them, and also the glued "#one#two" and Weibo's "#话题#", where it reads none."""

import re

import regex

from tkr_search.indexing.text.cleanup import fold, without_links

LONGEST_HASHTAG = 100

# Beside letters, marks and digits: joiners, and punctuation that some scripts use inside words.
_CHARACTER = r"[\p{L}\p{M}\p{Nd}_\u200c\u200d\ua67e\u05be\u05f3\u05f4\uff5e\u301c\u309b\u309c\u30a0\u30fb\u3003\u0f0b\u0f0c\xb7]"  # noqa: E501
_BOUNDARY = r"(?:(?<![\p{L}\p{M}\p{Nd}_&])|(?<=[\ufe0e\ufe0f]))"
_GLUED = rf"{_BOUNDARY}(?:[#＃](?![\ufe0f\u20e3])(?P<tag>{_CHARACTER}++))+"
# Weibo closes a topic with a second "#", and needs no space around it. It is told by Chinese in or beside it.
# Japanese, three tags in a row that no "#" closes, and two of which the last is short, are glued hashtags.
_KANA = r"\p{Hiragana}\p{Katakana}"
_TAG = rf"#{_CHARACTER}{{1,{LONGEST_HASHTAG}}}+"
_LIST = rf"{_BOUNDARY}(?:(?:{_TAG}){{3,30}}+|{_TAG}#{_CHARACTER}{{1,3}})(?!\S)"
_TOPIC = (
    rf"(?<![A-Za-z0-9&])(?!{_LIST})(?:(?<=\p{{Han}})|(?=#[^#\s]{{0,{LONGEST_HASHTAG}}}?#?\p{{Han}}))"
    rf"#(?P<tag>[^#\s。！？{_KANA}]{{1,{LONGEST_HASHTAG}}}+)#(?!{_CHARACTER}{{0,20}}?[{_KANA}])"
)
GLUED_HASHTAGS = regex.compile(rf"(?=[#＃])(?:{_TOPIC}|{_GLUED})")
_PLAIN_HASHTAG = re.compile(rf"#[A-Za-z][A-Za-z0-9_]{{0,{LONGEST_HASHTAG - 1}}}")
_LETTER = regex.compile(r"[\p{L}\p{M}]")


def is_hashtag(word: str) -> bool:
    return (word[:1].isalpha() or bool(_LETTER.search(word))) and len(fold(word)) <= LONGEST_HASHTAG


def find_hashtags(text: str) -> list[str]:
    """The hashtags of a text: as written, without "#", in order."""
    if _PLAIN_HASHTAG.fullmatch(text):  # as most are, when a text comes a word at a time
        return [text[1:]]
    runs = GLUED_HASHTAGS.finditer(without_links(text))
    return [tag for run in runs for tag in run.captures("tag") if is_hashtag(tag)]


def hashtag_key(hashtag: str) -> str:
    """The name that a hashtag is stored under: "#Tag", "tag" and "TAG" give the same."""
    return fold(hashtag.strip()).strip("#").replace("~", "\u301c").replace(" ", "")
