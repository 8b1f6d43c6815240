"""Torch networks over an encoder: the span pointer of Eq. 1 and Eq. 12, the stock models, and new heads."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from tkr_search.indexing.errors import TkrError
from tkr_search.models.hub import from_hub, load_config
from tkr_search.models.saved import is_saved_model, open_saved
from tkr_search.models.spans import IMPOSSIBLE

_HEADS = {"classifier": "ForSequenceClassification", "tagger": "ForTokenClassification"}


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


class PairNetwork(nn.Module):
    """Logits for two texts that are read together."""

    def __init__(self, name: str) -> None:
        super().__init__()
        model = from_hub(transformers.AutoModelForSequenceClassification, name)
        self.encoder = model.base_model
        self.head = nn.Sequential(self.encoder.pooler or nn.Identity(), model.classifier)

    def infer(self, batch: dict[str, Tensor]) -> tuple[Tensor]:
        return (self.head(encode(self.encoder, batch)),)


class MeanNetwork(nn.Module):
    """The mean of a text's states, as a unit vector."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.encoder = from_hub(transformers.AutoModel, name)

    def infer(self, batch: dict[str, Tensor]) -> tuple[Tensor]:
        summed = (encode(self.encoder, batch) * batch["attention_mask"].unsqueeze(-1)).sum(dim=1)
        return (torch.nn.functional.normalize(summed, dim=-1),)


def _load(name: str, kind: str, **options: Any) -> Any:
    return from_hub(getattr(transformers, f"AutoModel{_HEADS[kind]}"), name, dtype=torch.float32, **options)


def load_with_head(name: str, kind: str) -> Any:
    """Refuses a model whose head transformers would fill with random weights."""
    if is_saved_model(name):
        open_saved(name, kind)
    if not any(each.endswith(_HEADS[kind]) for each in load_config(name).architectures or ()):
        raise TkrError(f"{name} is no {kind}; train one with `tkr train {kind} --encoder {name}`.")
    return _load(name, kind)


class NewHead(nn.Module):
    """What training fits. Called with a batch that has `labels`, it gives the head's own loss."""

    def __init__(self, encoder_name: str, kind: str, labels: Sequence[str]) -> None:
        super().__init__()
        config = load_config(encoder_name)
        config.id2label = dict(enumerate(labels))
        config.label2id = {label: at for at, label in enumerate(labels)}
        config.problem_type = "single_label_classification" if len(labels) > 1 else "regression"
        self.model = _load(encoder_name, kind, config=config, ignore_mismatched_sizes=True)

    @property
    def encoder(self) -> Any:
        return self.model.base_model

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        return self.model(**batch).loss
