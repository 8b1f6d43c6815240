"""How near two texts are in meaning, by sentence embeddings. It vets knowledge that was only inferred."""

from collections.abc import Sequence

import torch
import transformers
from torch import Tensor

from tkr_search.models.batching import map_in_batches
from tkr_search.models.device import accelerator_for
from tkr_search.models.hub import from_hub, load_tokenizer
from tkr_search.models.int8 import in_int8

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_LONGEST_TEXT = 128


class Similarity:
    def __init__(self, device: str = "auto", *, int8: bool = False) -> None:
        self._device = accelerator_for(device).device
        self._encoder = from_hub(transformers.AutoModel, ENCODER).to(self._device).eval()
        self._tokenizer = load_tokenizer(ENCODER)
        if int8:
            self._encoder = in_int8(self._encoder, self._tokenizer)

    def embed(self, texts: Sequence[str]) -> list[Tensor]:
        """Unit vectors, so that a dot product is a cosine."""
        rows = (
            self._tokenizer(list(texts), truncation=True, max_length=_LONGEST_TEXT)["input_ids"]
            if texts
            else []
        )
        return map_in_batches(self._mean_states, rows, len, self._device)

    def _mean_states(self, rows: list[list[int]]) -> list[Tensor]:
        batch = self._tokenizer.pad({"input_ids": rows}, return_tensors="pt").to(self._device)
        summed = (self._encoder(**batch)[0] * batch["attention_mask"].unsqueeze(-1)).sum(dim=1)
        return list(torch.nn.functional.normalize(summed, dim=-1).cpu())
