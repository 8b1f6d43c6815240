"""An encoder under one of transformers' own heads: a classifier's or a tagger's."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from tkr_search.indexing.errors import TkrError
from tkr_search.models.hub import from_hub, load_config
from tkr_search.models.saved import is_saved_model, open_saved

_HEADS = {"classifier": "ForSequenceClassification", "tagger": "ForTokenClassification"}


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
