"""How near two texts are in meaning, by sentence embeddings."""

from collections.abc import Sequence

import numpy
import torch
import transformers

from tkr_search.models.batching import map_in_batches
from tkr_search.models.hub import from_hub, load_tokenizer
from tkr_search.models.runtime import Runtime

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_LONGEST_TEXT = 128


class Embedder:
    def __init__(self, runtime: Runtime) -> None:
        self._device, self._tokenizer = runtime.device, load_tokenizer(ENCODER)
        self._encoder = runtime.for_inference(from_hub(transformers.AutoModel, ENCODER), self._tokenizer)

    def embed(self, texts: Sequence[str]) -> list[numpy.ndarray]:
        """Unit vectors, so that a dot product is a cosine."""
        rows = (
            self._tokenizer(list(texts), truncation=True, max_length=_LONGEST_TEXT)["input_ids"]
            if texts
            else []
        )
        return map_in_batches(self._mean_states, rows, len, self._device)

    def _mean_states(self, rows: list[list[int]]) -> list[numpy.ndarray]:
        batch = self._tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(self._device)
        summed = (self._encoder(**batch)[0] * batch["attention_mask"].unsqueeze(-1)).sum(dim=1)
        return list(torch.nn.functional.normalize(summed, dim=-1).cpu().numpy())
