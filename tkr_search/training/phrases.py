"""Examples for the extractor: posts with the phrases that their authors made hashtags."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import regex

from tkr_search.indexing.files import ReadOptions, read_lines
from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post
from tkr_search.indexing.text.cleaning import clean
from tkr_search.indexing.text.hashtags import GLUED_HASHTAGS, find_hashtags
from tkr_search.indexing.text.language import is_english
from tkr_search.indexing.text.segmentation import segment
from tkr_search.indexing.text.signature import without_signature

_CLOSING_HASHTAGS = regex.compile(r"(?r)(?:\s*[#＃]\w+)+\W*\Z")


class PhraseExample(NamedTuple):
    post: str
    phrases: tuple[str, ...]


def from_hashtagged_post(text: str) -> PhraseExample | None:
    """The post as if written without hashtags: those in a sentence become words, those after it go."""
    text = without_signature(clean(text))
    body = GLUED_HASHTAGS.sub(
        lambda run: " ".join(word for tag in run.captures("tag") for word in segment(tag)),
        _CLOSING_HASHTAGS.sub("", text),
    )
    spaced = f" {' '.join(regex.findall(r'[[:alnum:]]+', body.lower()))} "
    phrases = (" ".join(segment(tag)).lower() for tag in find_hashtags(text))
    present = tuple(dict.fromkeys(phrase for phrase in phrases if f" {phrase} " in spaced))
    return PhraseExample(body, present) if present else None


def _phrase_rows(path: Path, options: ReadOptions) -> list[PhraseExample] | None:
    """None unless most lines are a post, a tab, and a phrase from that post."""
    if not path.is_file() or not {".tsv", ".txt", ".tab"} & {suffix.lower() for suffix in path.suffixes}:
        return None
    rows = [line.rstrip().rpartition("\t") for line in read_lines(path, options)]
    examples = [PhraseExample(post, (phrase,)) for post, _, phrase in rows if phrase.lower() in post.lower()]
    return examples if len(examples) > len(rows) / 2 else None


def read_phrase_examples(paths: Iterable[Path], options: ReadOptions) -> Iterator[PhraseExample]:
    for path in paths:
        if rows := _phrase_rows(path, options):
            yield from rows
            continue
        posts = (post for post in read_posts([path], options) if isinstance(post, Post) and "#" in post.text)
        examples = (
            from_hashtagged_post(post.text) for post in posts if is_english(clean(post.text), post.lang)
        )
        yield from dict.fromkeys(filter(None, examples))
