"""The networks of the stock models."""

import torch
import transformers
from torch import Tensor, nn

from tkr_search.models.hub import from_hub
from tkr_search.models.pointer import encode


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
