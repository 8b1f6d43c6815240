"""A Hugging Face sequence classifier over cleaned posts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.text.cleaning import clean
from tkr_search.models.batching import Batch, padded
from tkr_search.models.hub import from_hub, load_config, load_tokenizer, longest_input
from tkr_search.models.on_torch import as_tensors, map_in_batches
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.saved import is_saved_model, open_saved

_LONGEST_POST = 128


class ScoredLabel(NamedTuple):
    label: str
    score: float


class Classifier:
    def __init__(self, model: Any, tokenizer: Any, runtime: Runtime = DEFAULT_RUNTIME) -> None:
        if tokenizer.pad_token_id is None:
            raise TkrError(f"{model.name_or_path} has no padding token; choose a BERT-like model.")
        self._accelerator = runtime.accelerator
        self.model, self.tokenizer = model.to(self._accelerator.device).eval(), tokenizer

    @classmethod
    def load(cls, name: str | Path, runtime: Runtime = DEFAULT_RUNTIME) -> "Classifier":
        """A folder from `tkr train classifier`, or any sequence classifier."""
        if is_saved_model(name := str(name)):
            open_saved(name, "classifier")
        if not any(
            each.endswith("ForSequenceClassification") for each in load_config(name).architectures or ()
        ):
            raise TkrError(
                f"{name} is no classifier; train one with `tkr train classifier --encoder {name}`."
            )
        model = from_hub(transformers.AutoModelForSequenceClassification, name, dtype=torch.float32)
        if model.config.num_labels < 2 or model.config.problem_type not in (
            None,
            "single_label_classification",
        ):
            raise TkrError(f"{name} does not choose one label of several; give a model that does.")
        return cls(model, load_tokenizer(name), runtime)

    def token_ids(self, posts: Sequence[str]) -> list[list[int]]:
        limit = longest_input(self.model.config, _LONGEST_POST)
        return (
            self.tokenizer(list(map(clean, posts)), truncation=True, max_length=limit).input_ids
            if posts
            else []
        )

    def collate(self, rows: Sequence[list[int]]) -> Batch:
        mask = padded([[1] * len(row) for row in rows])
        return {"input_ids": padded(rows, self.tokenizer.pad_token_id), "attention_mask": mask}

    def classify(self, posts: Sequence[str]) -> list[ScoredLabel]:
        return map_in_batches(self._label, self.token_ids(posts), len, self._accelerator.device)

    def _label(self, rows: list[list[int]]) -> list[ScoredLabel]:
        batch = as_tensors(self.collate(rows), self._accelerator.device)
        with self._accelerator.autocast():
            scores, choices = self.model(**batch).logits.float().softmax(dim=-1).max(dim=-1)
        names = self.model.config.id2label
        return [
            ScoredLabel(names[choice], round(score, 4))
            for choice, score in zip(choices.tolist(), scores.tolist(), strict=True)
        ]
