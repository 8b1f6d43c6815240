"""The Topic Knowledge Reader of section 3.2 on torch. `head.py` repeats its part after the encoder in NumPy.

B: batch, T: passage tokens, Y: concept tokens, L: concepts, h: the encoder's width, d: the fusion's.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from tkr_search.models.networks import encode, load_encoder_and_pointer, point
from tkr_search.models.spans import IMPOSSIBLE
from tkr_search.reader.settings import ReaderSettings


class Attention(nn.Module):
    """The attention of Eq. 8 and Eq. 10: softmax_j(σ(W_q q_i) · σ(W_k c_j)), with ReLU as σ."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        # Unscaled products of wide vectors saturate the softmax, unless the weights start small.
        for layer in (self.query, self.key):
            nn.init.normal_(layer.weight, std=width**-0.75)

    def forward(
        self, queries: Tensor, concepts: Tensor, present: Tensor, leaning: Tensor | None = None
    ) -> Tensor:
        """Gives each query's weights for the concepts [B, any, L], all zero where a post has none."""
        affinity = self.query(queries).relu() @ self.key(concepts).relu().transpose(1, 2)
        if leaning is not None:  # [B, L], the same for every query
            affinity = affinity + leaning.unsqueeze(1)
        present = present.unsqueeze(1)
        return affinity.float().masked_fill(~present, IMPOSSIBLE).softmax(dim=-1) * present


class Fusion(nn.Module):
    """Topic knowledge fusion, Eq. 7-11: mixes a topic's concepts into the passage's states."""

    def __init__(self, hidden: int, concept_width: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.settings = settings
        width = settings.fusion_width or hidden
        self.narrow_passage = nn.Linear(hidden, width) if width != hidden else nn.Identity()
        self.narrow_concepts: nn.Module = nn.Identity()
        if width != concept_width or not settings.contextual_concepts:
            self.narrow_concepts = nn.Sequential(nn.Linear(concept_width, width), nn.LayerNorm(width))
        self.self_attention = Attention(width) if settings.self_attention else None
        self.fusion_attention = Attention(width)
        self.mix: nn.Module = nn.Linear(2 * width, width)
        if settings.lstm:
            self.mix = nn.LSTM(2 * width, width // 2, batch_first=True, bidirectional=True)
        self.widen: nn.Module = nn.Identity()
        if settings.residual or width != hidden:
            self.widen = widen = nn.Linear(width, hidden, bias=False)
            if settings.residual:
                nn.init.zeros_(widen.weight)

    def encode_concepts(self, words: Tensor, membership: Tensor, scores: Tensor) -> Tensor:
        """Gives a vector for each concept [B, L, d].

        It takes the words' vectors [B, Y, h], which concept each word is in [B, L, Y], and the scores [B, L].
        """
        sizes = membership.sum(dim=-1, keepdim=True)
        concepts = self.narrow_concepts(membership @ words / sizes.clamp(min=1))  # Eq. 7
        if self.self_attention:
            mixed = self.self_attention(concepts, concepts, sizes[..., 0] > 0) @ concepts  # Eq. 8
            # By itself Eq. 8 averages the concepts into nearly one vector, of which none could be chosen.
            concepts = concepts + mixed if self.settings.concept_answers else mixed
        return concepts * scores.unsqueeze(-1) if self.settings.score_scaling else concepts  # Eq. 9

    def forward(
        self,
        passage: Tensor,
        lengths: Tensor,
        concepts: Tensor,
        present: Tensor,
        leaning: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Mixes the concepts [B, L, d] into the passage [B, T, h]. Returns the new passage, and each token's
        attention to each concept [B, T, L]. `present` [B, L] is false for padding."""
        narrow = self.narrow_passage(passage)
        attention = self.fusion_attention(narrow, concepts, present, leaning)
        both = torch.cat([narrow, attention @ concepts], dim=-1)  # Eq. 10, then [P0; P1]
        mixed = self._through_lstm(both, lengths) if self.settings.lstm else self.mix(both).tanh()
        fused = self.widen(mixed)
        return (passage + fused if self.settings.residual else fused), attention

    def _through_lstm(self, both: Tensor, lengths: Tensor) -> Tensor:
        """Applies Eq. 11's LSTM. The batch is packed, so that the backward pass never reads padding."""
        with torch.autocast(both.device.type, enabled=False):
            packed = pack_padded_sequence(both.float(), lengths.cpu(), batch_first=True, enforce_sorted=False)
            return pad_packed_sequence(self.mix(packed)[0], batch_first=True, total_length=both.shape[1])[0]


class Pointed(NamedTuple):
    log_probabilities: Tensor  # [batch, tokens, 2]
    attention: Tensor | None  # [batch, tokens, concepts]


def concept_choice(attention: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """Gives the log-probabilities of each concept as the answer, if one is: [batch, concepts].

    They are the geometric mean of what the question's tokens attend to in Eq. 10.
    """
    question = batch["question_mask"].unsqueeze(-1)
    mean = (attention.clamp(min=1e-12).log() * question).sum(dim=1) / question.sum(dim=1).clamp(min=1)
    return mean.masked_fill(batch["concept_membership"].sum(dim=-1) == 0, IMPOSSIBLE).log_softmax(dim=-1)


class ReaderNetwork(nn.Module):
    """An encoder, the fusion if the settings have one, and a span pointer."""

    def __init__(self, encoder_name: str, settings: ReaderSettings) -> None:
        super().__init__()
        self.settings = settings
        self.encoder, self.pointer = load_encoder_and_pointer(encoder_name)
        self.fusion = None
        if settings.knowledge == "fusion":
            hidden = self.pointer.in_features
            embedded = self.encoder.get_input_embeddings().embedding_dim
            self.fusion = Fusion(hidden, embedded if settings.needs_word_vectors else hidden, settings)

    def _concept_words(self, batch: dict[str, Tensor], states: Tensor) -> Tensor:
        """Gives the vectors of the concepts' tokens, Eq. 5 and 6: [B, Y, width]."""
        if self.settings.concept_answers:
            return states
        if self.settings.contextual_concepts:
            return self.encoder(input_ids=batch["concept_ids"], attention_mask=batch["concept_mask"])[0]
        return self.encoder.get_input_embeddings()(batch["concept_ids"])

    def _concept_leaning(self, states: Tensor, membership: Tensor) -> Tensor:
        """Gives how much the span pointer would like each listed concept as the answer: [batch, concepts]."""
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
        """Gives the pointer's log-probabilities and, with a fusion, each concept's share of the attention."""
        pointed, attention = self(batch)
        if attention is None:
            return (pointed,)
        if self.settings.concept_answers:
            return pointed, concept_choice(attention, batch).exp()
        return pointed, (pointed[:, 1:, :1].softmax(dim=1) * attention[:, 1:]).sum(dim=1)  # of likely starts
