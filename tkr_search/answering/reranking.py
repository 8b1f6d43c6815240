"""Which of the posts that share a question's words are likely to answer it, by a small cross-encoder."""

import math
from collections.abc import Sequence

import transformers

from indexing.text.cleaning import clean
from tkr_search.answering.retrieval import Retrieved
from tkr_search.models import spans
from tkr_search.models.batching import map_in_batches
from tkr_search.models.device import accelerator_for
from tkr_search.models.hub import from_hub, load_tokenizer
from tkr_search.models.int8 import in_int8

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
CANDIDATES = 50
_LONGEST_PAIR = 256
# Chosen on the validation questions and benchmarks/event_questions_tuning.jsonl.
_PER_LOGIT, _PER_SHARE_OF_WORDS, _INTERCEPT = 0.25, 3.0, -3.5
_LEAST_SHARE_OF_BEST = 0.25


class Reranker:
    def __init__(self, device: str = "auto", *, int8: bool = False) -> None:
        self._device = accelerator_for(device).device
        model = (
            from_hub(transformers.AutoModelForSequenceClassification, CROSS_ENCODER).to(self._device).eval()
        )
        self._tokenizer = load_tokenizer(CROSS_ENCODER)
        self._encoder = in_int8(model.bert, self._tokenizer) if int8 else model.bert
        self._pooler, self._head = model.bert.pooler, model.classifier

    def best(self, question: str, found: Sequence[Retrieved], most: int) -> list[Retrieved]:
        """Best first, each with a new `relevance`. Those far behind the first are not worth reading."""
        pairs = [(question, clean(each.post.text)) for each in found]
        logits = map_in_batches(
            self._logits, pairs, lambda pair: min(sum(map(len, pair)) // 3, _LONGEST_PAIR), self._device
        )
        ranked = sorted(map(_reweighed, found, logits), key=lambda each: -each.relevance)
        return [
            each for each in ranked[:most] if each.relevance >= _LEAST_SHARE_OF_BEST * ranked[0].relevance
        ]

    def _logits(self, pairs: list[tuple[str, str]]) -> list[float]:
        batch = self._tokenizer(
            pairs, padding=True, truncation=True, max_length=_LONGEST_PAIR, return_tensors="pt"
        )
        return self._head(self._pooler(spans.encode(self._encoder, batch.to(self._device))))[:, 0].tolist()


def _reweighed(found: Retrieved, logit: float) -> Retrieved:
    evidence = _PER_LOGIT * logit + _PER_SHARE_OF_WORDS * found.relevance + _INTERCEPT
    return found._replace(relevance=1 / (1 + math.exp(-evidence)))
