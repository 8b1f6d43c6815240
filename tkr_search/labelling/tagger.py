"""A Hugging Face token classifier, whose tags become entities with their offsets."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import regex
from tokenizers import Encoding

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.text.cleanup import content_places, decode_entities
from tkr_search.labelling.tagged_texts import WORD, Entity, Word, decode_tags, split_tag
from tkr_search.models.hub import load_tokenizer, longest_input
from tkr_search.models.inputs import Batch, TokenFacts, Tokenizer
from tkr_search.models.networks import load_with_head
from tkr_search.models.on_torch import as_tensors, map_in_batches
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime

_RESPELLED = regex.compile(r"(?P<escape>&(?:amp;)*#?\w{1,32};)|(?=[\p{Extended_Pictographic}\p{So}])\X")
_LONGEST_WINDOW = 256


@dataclass
class Window:
    """The tokens read in one pass. `openings` are those that start a word, and carry its tag."""

    token_ids: list[int]
    openings: list[int]

    def __len__(self) -> int:
        return len(self.token_ids)


@dataclass
class Layout:
    """A post's words, and its windows, whose openings are those of the words in turn."""

    words: list[Word]
    windows: list[Window]


def _words(text: str, pieces: Encoding) -> dict[int, Word]:
    """Each word's place in the text, by the token that opens it."""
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
    """Cuts tokens into windows. Each word is tagged in one, which also shows what is on either side."""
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
    """Cuts each post into words, and into windows of tokens that fit the model."""
    read, layouts = list(map(_as_read, posts)), []
    for (text, places), pieces in zip(read, tokenizer.pieces([text for text, _ in read]), strict=True):
        words = _words(text, pieces)
        in_post = [(places[start][0], places[end - 1][1]) for start, end in words.values()]
        layouts.append(Layout(in_post, list(_windows(pieces.ids, words, tokenizer.facts))))
    return layouts


class Tagger:
    def __init__(self, model: Any, tokenizer: Any, runtime: Runtime = DEFAULT_RUNTIME) -> None:
        if None in (tokenizer.pad_token_id, tokenizer.cls_token_id, tokenizer.sep_token_id):
            raise TkrError(f"{model.name_or_path} lacks BERT's special tokens; choose a BERT-like model.")
        self._accelerator = runtime.accelerator
        self.model = model.to(self._accelerator.device).eval()
        self._tokenizer = Tokenizer.from_transformers(tokenizer, longest_input(model.config, _LONGEST_WINDOW))
        self.labels = sorted(
            {parts[1] for tag in model.config.id2label.values() if (parts := split_tag(tag))}
        )

    @classmethod
    def load(cls, name: str | Path, runtime: Runtime = DEFAULT_RUNTIME) -> "Tagger":
        """Loads a folder from `tkr train tagger`, or any token classifier."""
        return cls(load_with_head(str(name), "tagger"), load_tokenizer(str(name)), runtime)

    def lay_out(self, posts: Sequence[str]) -> list[Layout]:
        return lay_out(posts, self._tokenizer)

    def collate(self, windows: Sequence[Window]) -> Batch:
        rows = [window.token_ids for window in windows]
        return self._tokenizer.collate(rows, [[0] * len(row) for row in rows])

    def tag(self, posts: Sequence[str], labels: Collection[str] = ()) -> list[list[Entity]]:
        """The entities of each post, in their order: all, or those with one of `labels`.

        >>> Tagger.load("dslim/bert-base-NER").tag(["Rain again in Oslo"])
        [[Entity(text='Oslo', label='LOC', start=14, end=18)]]
        """
        wanted, layouts = self._known(labels) or self.labels, self.lay_out(posts)
        windows = [window for layout in layouts for window in layout.windows]
        tags = chain.from_iterable(map_in_batches(self._tags, windows, len, self._accelerator.device))
        found = (
            decode_tags(post, layout.words, list(islice(tags, len(layout.words))))
            for post, layout in zip(posts, layouts, strict=True)
        )
        return [[entity for entity in entities if entity.label in wanted] for entities in found]

    def _known(self, labels: Collection[str]) -> list[str]:
        """The labels as the model spells them. It raises for one that the model lacks."""
        known = {label.casefold() for label in self.labels}
        if unknown := [label for label in labels if label.casefold() not in known]:
            raise TkrError(f"The model has no label {unknown[0]!r}; it has {', '.join(self.labels)[:200]}.")
        return [label for label in self.labels if label.casefold() in map(str.casefold, labels)]

    def _tags(self, windows: list[Window]) -> list[list[str]]:
        batch = as_tensors(self.collate(windows), self._accelerator.device)
        with self._accelerator.autocast():
            choices = self.model(**batch).logits.argmax(dim=-1).tolist()
        names = self.model.config.id2label
        return [[names[row[at]] for at in each.openings] for row, each in zip(choices, windows, strict=True)]
