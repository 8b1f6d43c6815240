"""A Hugging Face sequence classifier over cleaned posts, or pairs of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.text.cleanup import clean
from tkr_search.labelling.labelled_posts import Texts
from tkr_search.models.hub import load_tokenizer, longest_input
from tkr_search.models.inputs import Batch
from tkr_search.models.networks import load_with_head
from tkr_search.models.on_torch import as_tensors, map_in_batches
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime

_LONGEST_POST = 128


class ScoredLabel(NamedTuple):
    """A text's label. `score` is its probability or, for a numeric target, the number predicted."""

    label: str
    score: float


@dataclass
class Encoded:
    tokens: dict[str, list[int]]  # by the name of the model's input

    def __len__(self) -> int:
        return len(self.tokens["input_ids"])


class Classifier:
    def __init__(self, model: Any, tokenizer: Any, runtime: Runtime = DEFAULT_RUNTIME) -> None:
        if tokenizer.pad_token_id is None:
            raise TkrError(f"{model.name_or_path} has no padding token; choose a BERT-like model.")
        self._accelerator = runtime.accelerator
        self.model, self.tokenizer = model.to(self._accelerator.device).eval(), tokenizer

    @classmethod
    def load(cls, name: str | Path, runtime: Runtime = DEFAULT_RUNTIME) -> "Classifier":
        """Loads a folder from `tkr train classifier`, or any sequence classifier."""
        model = load_with_head(str(name), "classifier")
        if model.config.num_labels > 1 and model.config.problem_type not in (
            None,
            "single_label_classification",
        ):
            raise TkrError(f"{name} gives a text several labels; give a model that gives one, or one number.")
        return cls(model, load_tokenizer(str(name)), runtime)

    def encode(self, texts: Texts) -> Encoded:
        parts = [texts] if isinstance(texts, str) else texts
        limit = longest_input(self.model.config, _LONGEST_POST * len(parts))
        return Encoded(dict(self.tokenizer(*map(clean, parts), truncation=True, max_length=limit)))

    def collate(self, rows: Sequence[Encoded]) -> Batch:
        return dict(
            self.tokenizer.pad([row.tokens for row in rows], return_tensors="np", padding_side="right")
        )

    def classify(self, posts: Sequence[Texts]) -> list[ScoredLabel]:
        """The likeliest label of each text, or of each pair of texts."""
        return map_in_batches(self._label, list(map(self.encode, posts)), len, self._accelerator.device)

    def _label(self, rows: list[Encoded]) -> list[ScoredLabel]:
        batch = as_tensors(self.collate(rows), self._accelerator.device)
        with self._accelerator.autocast():
            logits = self.model(**batch).logits.float()
        names = self.model.config.id2label
        scores, choices = (logits.softmax(dim=-1) if len(names) > 1 else logits).max(dim=-1)
        return [
            ScoredLabel(names[choice], round(score, 4) if len(names) > 1 else float(f"{score:.6g}"))
            for choice, score in zip(choices.tolist(), scores.tolist(), strict=True)
        ]
