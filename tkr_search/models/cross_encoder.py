"""How well a text answers a query, by a small model that reads the two together."""

from collections.abc import Sequence

import transformers

from tkr_search.models import spans
from tkr_search.models.batching import map_in_batches
from tkr_search.models.hub import from_hub, load_tokenizer
from tkr_search.models.runtime import Runtime

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_LONGEST_PAIR = 256


class CrossEncoder:
    def __init__(self, runtime: Runtime) -> None:
        self._device, self._tokenizer = runtime.device, load_tokenizer(MODEL)
        model = from_hub(transformers.AutoModelForSequenceClassification, MODEL).to(self._device).eval()
        self._encoder = runtime.for_inference(model.bert, self._tokenizer)
        self._pooler, self._head = model.bert.pooler, model.classifier

    def logits(self, query: str, texts: Sequence[str]) -> list[float]:
        """From about -11 for an unrelated text to 11 for one that plainly answers."""
        return map_in_batches(
            self._logits,
            [(query, text) for text in texts],
            lambda pair: min(sum(map(len, pair)) // 3, _LONGEST_PAIR),
            self._device,
        )

    def _logits(self, pairs: list[tuple[str, str]]) -> list[float]:
        batch = self._tokenizer(
            pairs, padding=True, truncation=True, max_length=_LONGEST_PAIR, return_tensors="pt"
        )
        return self._head(self._pooler(spans.encode(self._encoder, batch.to(self._device))))[:, 0].tolist()
