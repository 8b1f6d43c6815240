"""The span pointer of Eq. 1 and Eq. 12 on torch, its loss, and the hashtag extractor that it alone makes."""

from typing import Any

import torch
import transformers
from torch import Tensor, nn

from tkr_search.indexing.errors import TkrError
from tkr_search.models.hub import from_hub
from tkr_search.models.spans import IMPOSSIBLE


def load_encoder_and_pointer(name: str) -> tuple[Any, nn.Linear]:
    """The pointer is the model's own if it was trained to answer questions, and new otherwise."""
    model = from_hub(transformers.AutoModelForQuestionAnswering, name, dtype=torch.float32)
    if model.config.is_encoder_decoder or not isinstance(getattr(model, "qa_outputs", None), nn.Linear):
        raise TkrError(f"{name} is not a BERT-like encoder; try deepset/roberta-base-squad2.")
    return model.base_model, model.qa_outputs


def encode(encoder: Any, batch: dict[str, Tensor]) -> Tensor:
    """[batch, tokens, hidden]"""
    inputs = {
        name: batch[name] for name in ("input_ids", "attention_mask", "token_type_ids") if name in batch
    }
    return encoder(**inputs)[0]


def point(pointer: nn.Linear, states: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """Log-probabilities of each token as the start and as the end: [batch, tokens, 2]."""
    return pointer(states).float().masked_fill(~batch["allowed"], IMPOSSIBLE).log_softmax(dim=1)


def span_loss(pointed: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """The negative log-likelihood of pointing at any target, each counted by its weight."""
    each = pointed[..., 0].gather(1, batch["target_starts"]) + pointed[..., 1].gather(1, batch["target_ends"])
    return -(each + batch["target_weights"].log()).logsumexp(dim=1).mean()


class ExtractorNetwork(nn.Module):
    def __init__(self, encoder_name: str) -> None:
        super().__init__()
        self.encoder, self.pointer = load_encoder_and_pointer(encoder_name)

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        """Eq. 1."""
        return point(self.pointer, encode(self.encoder, batch), batch)

    def infer(self, batch: dict[str, Tensor]) -> tuple[Tensor]:
        return (self(batch),)
