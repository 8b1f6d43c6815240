"""The Topic Knowledge Reader of section 3.2."""

from typing import NamedTuple

from torch import Tensor, nn

from tkr_search.models import spans
from tkr_search.reader.fusion import Fusion
from tkr_search.reader.settings import ReaderSettings


class Pointed(NamedTuple):
    log_probabilities: Tensor  # [batch, tokens, 2]
    attention: Tensor | None  # [batch, tokens, concepts]


class ReaderNetwork(nn.Module):
    def __init__(self, encoder_name: str, settings: ReaderSettings) -> None:
        super().__init__()
        self.settings = settings
        self.encoder, self.pointer = spans.load_encoder_and_pointer(encoder_name)
        self.fusion = None
        if settings.knowledge == "fusion":
            hidden = self.pointer.in_features
            embedded = self.encoder.get_input_embeddings().embedding_dim
            self.fusion = Fusion(hidden, hidden if settings.contextual_concepts else embedded, settings)

    def _concept_words(self, batch: dict[str, Tensor]) -> Tensor:
        """Eq. 5 and 6: [batch, concept tokens, width]."""
        if self.settings.contextual_concepts:
            return self.encoder(input_ids=batch["concept_ids"], attention_mask=batch["concept_mask"])[0]
        return self.encoder.get_input_embeddings()(batch["concept_ids"])

    def forward(self, batch: dict[str, Tensor]) -> Pointed:
        states = spans.encode(self.encoder, batch)  # Eq. 3 and 4
        attention = None
        if self.fusion:
            membership = batch["concept_membership"]
            concepts = self.fusion.encode_concepts(
                self._concept_words(batch), membership, batch["concept_scores"]
            )
            lengths = batch["attention_mask"].sum(dim=1)
            states, attention = self.fusion(states, lengths, concepts, membership.sum(dim=-1) > 0)
        return Pointed(spans.point(self.pointer, states, batch), attention)  # Eq. 12
