"""The Topic Knowledge Reader of section 3.2."""

from typing import NamedTuple

from torch import Tensor, nn

from tkr_search.models.networks import encode, load_encoder_and_pointer, point
from tkr_search.models.spans import IMPOSSIBLE
from tkr_search.reader.fusion import Fusion
from tkr_search.reader.settings import ReaderSettings


class Pointed(NamedTuple):
    log_probabilities: Tensor  # [batch, tokens, 2]
    attention: Tensor | None  # [batch, tokens, concepts]


def concept_choice(attention: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """Log-probabilities of each concept as the answer, if one is: [batch, concepts].

    They are the geometric mean of what the question's tokens attend to in Eq. 10.
    """
    question = batch["question_mask"].unsqueeze(-1)
    mean = (attention.clamp(min=1e-12).log() * question).sum(dim=1) / question.sum(dim=1).clamp(min=1)
    return mean.masked_fill(batch["concept_membership"].sum(dim=-1) == 0, IMPOSSIBLE).log_softmax(dim=-1)


class ReaderNetwork(nn.Module):
    def __init__(self, encoder_name: str, settings: ReaderSettings) -> None:
        super().__init__()
        self.settings = settings
        self.encoder, self.pointer = load_encoder_and_pointer(encoder_name)
        self.fusion = None
        if settings.knowledge == "fusion":
            hidden = self.pointer.in_features
            embedded = self.encoder.get_input_embeddings().embedding_dim
            self.fusion = Fusion(
                hidden,
                hidden if settings.contextual_concepts or settings.concept_answers else embedded,
                settings,
            )

    def _concept_words(self, batch: dict[str, Tensor], states: Tensor) -> Tensor:
        """Eq. 5 and 6: [batch, concept tokens, width]."""
        if self.settings.concept_answers:
            return states
        if self.settings.contextual_concepts:
            return self.encoder(input_ids=batch["concept_ids"], attention_mask=batch["concept_mask"])[0]
        return self.encoder.get_input_embeddings()(batch["concept_ids"])

    def _concept_leaning(self, states: Tensor, membership: Tensor) -> Tensor:
        """How much the span pointer would like each listed concept as the answer: [batch, concepts]."""
        logits = self.pointer(states).float().unsqueeze(1)
        return logits.masked_fill(membership.unsqueeze(-1) == 0, IMPOSSIBLE).amax(dim=2).mean(dim=-1)

    def forward(self, batch: dict[str, Tensor]) -> Pointed:
        states = encode(self.encoder, batch)  # Eq. 3 and 4
        attention = None
        if self.fusion:
            membership = batch["concept_membership"]
            concepts = self.fusion.encode_concepts(
                self._concept_words(batch, states), membership, batch["concept_scores"]
            )
            lengths = batch["attention_mask"].sum(dim=1)
            leaning = self._concept_leaning(states, membership) if self.settings.concept_answers else None
            states, attention = self.fusion(states, lengths, concepts, membership.sum(dim=-1) > 0, leaning)
        return Pointed(point(self.pointer, states, batch), attention)  # Eq. 12

    def infer(self, batch: dict[str, Tensor]) -> tuple[Tensor, ...]:
        """The pointer's log-probabilities and, with a fusion, each concept's share of the attention."""
        pointed, attention = self(batch)
        if attention is None:
            return (pointed,)
        if self.settings.concept_answers:
            return pointed, concept_choice(attention, batch).exp()
        return pointed, (pointed[:, 1:, :1].softmax(dim=1) * attention[:, 1:]).sum(dim=1)  # of likely starts
