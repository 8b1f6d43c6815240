"""Whether a text bears out a statement or contradicts it, by a small model trained on that task."""

from collections.abc import Sequence
from typing import NamedTuple

import transformers

from tkr_search.models import spans
from tkr_search.models.batching import map_in_batches
from tkr_search.models.hub import from_hub, load_tokenizer
from tkr_search.models.runtime import Runtime

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
_LONGEST_PAIR = 256


class Stance(NamedTuple):
    """Probabilities. What is left of 1 is that the text does not say."""

    agrees: float
    contradicts: float


class Entailment:
    def __init__(self, runtime: Runtime) -> None:
        self._device, self._tokenizer = runtime.device, load_tokenizer(MODEL)
        model = from_hub(transformers.AutoModelForSequenceClassification, MODEL).to(self._device).eval()
        self._encoder, self._head = runtime.for_inference(model.roberta, self._tokenizer), model.classifier
        self._columns = [model.config.label2id[label] for label in ("entailment", "contradiction")]

    def stances(self, statement: str, texts: Sequence[str]) -> list[Stance]:
        pairs = [(text, statement) for text in texts]
        return map_in_batches(
            self._stances, pairs, lambda pair: min(sum(map(len, pair)) // 3, _LONGEST_PAIR), self._device
        )

    def _stances(self, pairs: list[tuple[str, str]]) -> list[Stance]:
        batch = self._tokenizer(
            pairs, padding=True, truncation=True, max_length=_LONGEST_PAIR, return_tensors="pt"
        )
        shares = self._head(spans.encode(self._encoder, batch.to(self._device))).softmax(dim=-1)
        return list(map(Stance._make, shares[:, self._columns].tolist()))
