"""A post as a token classifier reads it: without links, and in windows if it is long."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex
from tokenizers import Encoding

from tkr_search.indexing.text.cleaning import content_places, decode_entities
from tkr_search.models.tokenizer import TokenFacts, Tokenizer
from tkr_search.tagging.entities import WORD, Word

_RESPELLED = regex.compile(r"(?P<escape>&(?:amp;)*#?\w{1,32};)|(?=[\p{Extended_Pictographic}\p{So}])\X")


@dataclass
class Window:
    """`openings` are the tokens that start a word, and carry its tag."""

    token_ids: list[int]
    openings: list[int]

    def __len__(self) -> int:
        return len(self.token_ids)


@dataclass
class Layout:
    """The openings of the `windows`, one after another, are those of the `words`."""

    words: list[Word]
    windows: list[Window]


def _words(text: str, pieces: Encoding) -> dict[int, Word]:
    """By the token that opens each."""
    ends = {word.start(): word.end() for word in WORD.finditer(text)}
    words: dict[int, Word] = {}
    opening, covered = 0, 0
    for token, (start, end) in enumerate(pieces.offsets):
        start = end - len(text[start:end].lstrip())
        if start == end:
            continue
        if not words or (start >= covered and start in ends):
            opening = token
            words[opening] = (start, ends.get(start, end))
        covered = max(end, words[opening][1])
        words[opening] = (words[opening][0], covered)
    return words


def _windows(ids: list[int], openings: dict[int, Word], facts: TokenFacts) -> Iterator[Window]:
    """Each word is tagged in one window, which also shows what stands on either side."""
    room = facts.longest - 2
    margin = room // 8 if len(ids) > room else 0
    for first in range(0, len(ids), room - 2 * margin):
        start, last = max(0, first - margin), min(len(ids), first + room - 2 * margin)
        if own := [token - start + 1 for token in range(first, last) if token in openings]:
            yield Window([facts.cls_id, *ids[start : last + margin], facts.sep_id], own)


def _as_read(post: str) -> tuple[str, list[Word]]:
    """The text to tokenize, and where each of its characters stands in the post. Links go, "&amp;" is "&",
    and an emoji stands apart, since BERT's tokenizer would give up on the word that it touches."""
    shown = {at: (post[at], at + 1) for at in content_places(post, keep_markers=True)}
    for found in _RESPELLED.finditer(post):
        spelling = decode_entities(found[0]) if found["escape"] else f" {found[0]} "
        if found.start() in shown and spelling != found[0]:
            shown |= dict.fromkeys(range(*found.span()), ("", 0)) | {found.start(): (spelling, found.end())}
    places = [(start, end) for start, (spelling, end) in sorted(shown.items()) for _ in spelling]
    return "".join(shown[at][0] for at in sorted(shown)), places


def lay_out(posts: Sequence[str], tokenizer: Tokenizer) -> list[Layout]:
    read, layouts = list(map(_as_read, posts)), []
    for (text, places), pieces in zip(read, tokenizer.pieces([text for text, _ in read]), strict=True):
        words = _words(text, pieces)
        in_post = [(places[start][0], places[end - 1][1]) for start, end in words.values()]
        layouts.append(Layout(in_post, list(_windows(pieces.ids, words, tokenizer.facts))))
    return layouts
