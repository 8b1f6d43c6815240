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
    """Loads an encoder and a span pointer: the model's own if it answers questions, else a new one."""
    model = from_hub(transformers.AutoModelForQuestionAnswering, name, dtype=torch.float32)
    if model.config.is_encoder_decoder or not isinstance(getattr(model, "qa_outputs", None), nn.Linear):
        raise TkrError(f"{name} is not a BERT-like encoder; try deepset/roberta-base-squad2.")
    return model.base_model, model.qa_outputs


def encode(encoder: Any, batch: dict[str, Tensor]) -> Tensor:
    """Gives the encoder's states for a batch: [batch, tokens, hidden]."""
    inputs = {
        name: batch[name] for name in ("input_ids", "attention_mask", "token_type_ids") if name in batch
    }
    return encoder(**inputs)[0]


def point(pointer: nn.Linear, states: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """Gives the log-probabilities of each token as the start and as the end: [batch, tokens, 2]."""
    return pointer(states).float().masked_fill(~batch["allowed"], IMPOSSIBLE).log_softmax(dim=1)


def span_loss(pointed: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """Gives the negative log-likelihood of pointing at any target, each counted by its weight."""
    each = pointed[..., 0].gather(1, batch["target_starts"]) + pointed[..., 1].gather(1, batch["target_ends"])
    return -(each + batch["target_weights"].log()).logsumexp(dim=1).mean()


class ExtractorNetwork(nn.Module):
    """The hashtag extractor of Eq. 1: an encoder and a span pointer."""

    def __init__(self, encoder_name: str) -> None:
        super().__init__()
        self.encoder, self.pointer = load_encoder_and_pointer(encoder_name)

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        return point(self.pointer, encode(self.encoder, batch), batch)

    def infer(self, batch: dict[str, Tensor]) -> tuple[Tensor]:
        return (self(batch),)


class PairNetwork(nn.Module):
    """A cross-encoder: gives logits for two texts that are read together, and their tokens' states."""

    def __init__(self, name: str) -> None:
        super().__init__()
        model = from_hub(transformers.AutoModelForSequenceClassification, name)
        self.encoder = model.base_model
        if self.encoder.pooler:  # BERT
            self.dense, self.output = self.encoder.pooler.dense, model.classifier
        else:  # RoBERTa
            self.dense, self.output = model.classifier.dense, model.classifier.out_proj

    def infer(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        states = encode(self.encoder, batch)
        return self.output(self.dense(states[:, 0]).tanh()), states


class MeanNetwork(nn.Module):
    """An embedder: gives the mean of a text's states, as a unit vector."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.encoder = from_hub(transformers.AutoModel, name)

    def infer(self, batch: dict[str, Tensor]) -> tuple[Tensor]:
        summed = (encode(self.encoder, batch) * batch["attention_mask"].unsqueeze(-1)).sum(dim=1)
        return (torch.nn.functional.normalize(summed, dim=-1),)


def _load(name: str, kind: str, **options: Any) -> Any:
    return from_hub(getattr(transformers, f"AutoModel{_HEADS[kind]}"), name, dtype=torch.float32, **options)


def load_with_head(name: str, kind: str) -> Any:
    """Loads a trained classifier or tagger, and refuses a model that has no such head."""
    if is_saved_model(name):
        open_saved(name, kind)
    if not any(each.endswith(_HEADS[kind]) for each in load_config(name).architectures or ()):
        raise TkrError(f"{name} is no {kind}; train one with `tkr train {kind} --encoder {name}`.")
    return _load(name, kind)


class NewHead(nn.Module):
    """An encoder under a new head, to train. Called with a batch that has `labels`, it gives the loss."""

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
