"""Saying a span of a post as a person would."""

import re
from collections.abc import Sequence

import regex

from tkr_search.indexing.text.cleanup import decode_entities
from tkr_search.indexing.text.segmentation import probability
from tkr_search.indexing.text.signature import find_signature
from tkr_search.indexing.text.statements import MINUS
from tkr_search.reader.passage import Passage, Tag, make_passage
from tkr_search.reader.protocol import NameOf

_ASKS_FOR = {
    "#": re.compile(r"hash[ -]?tag|#(?!\w)|\b(?:what|which)\b(?: \w+){0,3} tags?\b", re.IGNORECASE),
    "@": re.compile(
        r"\b(?:user|screen|twitter|account)[ -]?(?:name|id)s?\b|@(?!\w)"
        r"|(?:\bwh(?:at|ich|ose)|['’]s|\b(?:the|his|her|their|twitter)) (?:handles?)\b"
        r"|\b(?:what|which) (?:twitter )?(?:account|user)\b",
        re.IGNORECASE,
    ),
}
# "What does the hashtag mean?" mentions one without asking for it.
_ASKS_ABOUT = re.compile(
    r"^\W*(?:who|whom|where|when|why|how)\b|\b(?:according to|based on|judging by) the hash"
    r"|\b(?:mean|means|stand for|refer|refers|referring)\b",
    re.IGNORECASE,
)
_ASKS_WHICH = re.compile(r"\b(?:what|which) (?:twitter )?(?:hash[ -]?tag|handle)|\bspel[lt]", re.IGNORECASE)
_ASKS_FOR_A_LINK = re.compile(r"\b(?:links?|urls?|(?:web ?)?sites?|address|online)\b", re.IGNORECASE)
_SIGNS = {"#": "#", "＃": "#", "@": "@", "＠": "@"}
# The first is matched backwards from a span's first character.
_OPENING_OF_FIGURE = regex.compile(r"(?r)[$€£¥]?(?:(?:\d+[.:])+|(?<![\w.])\.)?\d|[$€£¥].")
_THOUSANDS = regex.compile(r"(?<![\d,])[$€£¥]?\d{1,3}(?:,\d{3})+(?!\d)")
_SIGN = regex.compile(rf"(?:{MINUS}|(?<![^\s(])[+<>])[$€£¥]?[\d.]")
_CLOSING_OF_FIGURE = regex.compile(r"(?<=\d)(?:[.:]\d+|,\d{3}(?!\d))*(?:[%+]|°[CF]?)?|%")
_ENTITY = re.compile(r"\s*(&(?:amp;)*#?\w{1,32};)\s*")
_CLOSERS = {"(": ")", "“": "”", "[": "]"}


def wanted_as_written(question: str) -> str:
    """Gives the signs, "#" or "@", of the tags that the question asks for."""
    if _ASKS_ABOUT.search(question) and not _ASKS_WHICH.search(question):
        return ""
    return "".join(sign for sign, pattern in _ASKS_FOR.items() if pattern.search(question))


def wants_a_link(question: str) -> bool:
    return bool(_ASKS_FOR_A_LINK.search(question))


def _without_half_an_entity(post: str, start: int, end: int) -> tuple[int, int]:
    """The reader takes the letters of "&amp;" for a word. A span loses an entity that it cuts, or takes it
    whole if it touches the span's words, as in "&lt;3", or is all there is."""
    for entity in _ENTITY.finditer(post) if ";" in post else ():
        first, last = entity.span(1)
        if first < end < last:
            end = entity.start() if start < entity.start() < first else last
        if first < start < last:
            start = entity.end() if last < entity.end() < end else first
    return start, end


def _with_symbols(post: str, start: int, end: int) -> tuple[int, int]:
    """Widens a span of words to the symbols that belong to it, as in "-40", "$1.5" and "Zoo (DC)"."""
    if opening := _OPENING_OF_FIGURE.match(post, 0, start + 1):
        start = opening.start()
    start = next(
        (each.start() for each in _THOUSANDS.finditer(post) if each.start() < start < each.end()), start
    )
    start -= bool(start and _SIGN.match(post, start - 1))
    if closing := _CLOSING_OF_FIGURE.match(post, end):
        end = closing.end()
    text, following = post[start:end], post[end : end + 1]
    unclosed = any(text.count(a) > text.count(b) and following == b for a, b in _CLOSERS.items())
    if unclosed or (following == '"' and text.count('"') % 2):
        end += 1
    return start, end


def _name(post: str, tag: Tag, name_of: NameOf | None) -> str | None:
    handle = post[tag.start + 1 : tag.end]
    if len(tag.words) == 1 and probability(handle.lower()):  # "@Marvel" says it already
        return None
    signature = find_signature(post)
    if signature and signature.handle.lower() == handle.lower() and post[signature.start] == "—":
        return signature.name if any(map(str.isalpha, signature.name)) and "@" not in signature.name else None
    return name_of(handle) if name_of else None


def say(
    post: str, tags: Sequence[Tag], start: int, end: int, as_written: str = "", name_of: NameOf | None = None
) -> tuple[str, int, int]:
    """Words a span of a post as an answer, and gives it with the offsets of its evidence."""
    start, end = _with_symbols(post, *_without_half_an_entity(post, start, end))
    pieces: list[str] = []
    position = start
    for tag in tags:
        words = [post[first:last] for first, last in tag.words if first >= start and last <= end]
        if not words:
            continue
        sign = _SIGNS[post[tag.start]]
        said = post[tag.start : tag.end] if sign in as_written else " ".join(words)
        if sign in as_written or len(words) == len(tag.words):
            if sign == "@" and sign not in as_written and start >= tag.start and end <= tag.end:
                said = _name(post, tag, name_of) or said
            start, end = min(start, tag.start), max(end, tag.end)
        before = post[position : tag.start]
        is_glued = position <= tag.start and (before or "".join(pieces))[-1:].isalnum()
        pieces += [before, " " if is_glued else "", said]
        position = tag.end
    answer = "".join(pieces) + post[position:end]
    return " ".join(decode_entities(answer).split()), start, end


def wordings(post: str, passage: Passage, start: int, end: int) -> list[str]:
    """Gives a span of the passage twice: with its tags as words, and as written."""
    place = passage.in_post(start, end)
    return [say(post, passage.tags, *place, as_written)[0] for as_written in ("", "#@")]


def in_words(post: str) -> str:
    """Gives the whole post, with its hashtags and handles as words."""
    return say(post, make_passage(post, True).tags, 0, len(post))[0]
