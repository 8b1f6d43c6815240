"""A Hugging Face token classifier, whose tags become entities with their offsets."""

from collections.abc import Collection, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tkr_search.indexing.errors import TkrError
from tkr_search.models.batching import Batch
from tkr_search.models.heads import load_with_head
from tkr_search.models.hub import load_tokenizer, longest_input
from tkr_search.models.on_torch import as_tensors, map_in_batches
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.tokenizer import Tokenizer
from tkr_search.tagging.entities import Entity, entities_from, split_tag
from tkr_search.tagging.windows import Layout, Window, lay_out

_LONGEST_WINDOW = 256


class Tagger:
    def __init__(self, model: Any, tokenizer: Any, runtime: Runtime = DEFAULT_RUNTIME) -> None:
        if None in (tokenizer.pad_token_id, tokenizer.cls_token_id, tokenizer.sep_token_id):
            raise TkrError(f"{model.name_or_path} lacks BERT's special tokens; choose a BERT-like model.")
        self._accelerator = runtime.accelerator
        self.model = model.to(self._accelerator.device).eval()
        self._tokenizer = Tokenizer.from_transformers(tokenizer, longest_input(model.config, _LONGEST_WINDOW))
        self.labels = sorted({parts[1] for tag in model.config.id2label.values() if (parts := split_tag(tag))})

    @classmethod
    def load(cls, name: str | Path, runtime: Runtime = DEFAULT_RUNTIME) -> "Tagger":
        """A folder from `tkr train tagger`, or any token classifier."""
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
            entities_from(post, layout.words, list(islice(tags, len(layout.words))))
            for post, layout in zip(posts, layouts, strict=True)
        )
        return [[entity for entity in entities if entity.label in wanted] for entities in found]

    def _known(self, labels: Collection[str]) -> list[str]:
        """As the model spells them."""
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
