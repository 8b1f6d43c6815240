"""Topic knowledge fusion, Eq. 7-11. B: batch, T: passage tokens, Y: concept tokens, L: concepts,
h: the encoder's width, d: the fusion's."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from tkr_search.models.spans import IMPOSSIBLE
from tkr_search.reader.settings import ReaderSettings


class Attention(nn.Module):
    """The form that Eq. 8 and Eq. 10 share: softmax_j(σ(W_q q_i) · σ(W_k c_j)), with ReLU as σ."""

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
        """[B, any, d], [B, L, d], [B, L] -> weights [B, any, L], all zero where a post has no concepts."""
        affinity = self.query(queries).relu() @ self.key(concepts).relu().transpose(1, 2)
        if leaning is not None:  # [B, L], the same for every query
            affinity = affinity + leaning.unsqueeze(1)
        present = present.unsqueeze(1)
        return affinity.float().masked_fill(~present, IMPOSSIBLE).softmax(dim=-1) * present


class Fusion(nn.Module):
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
        """A vector for each concept [B, L, d], from its words' vectors [B, Y, h], which concept each word is
        in [B, L, Y], and the concepts' scores [B, L]."""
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
        """Eq. 11. A batch is packed, so that the backward pass never reads padding; one text has none."""
        with torch.autocast(both.device.type, enabled=False):
            if len(both) == 1:
                return self.mix(both.float())[0]
            packed = pack_padded_sequence(both.float(), lengths.cpu(), batch_first=True, enforce_sorted=False)
            return pad_packed_sequence(self.mix(packed)[0], batch_first=True, total_length=both.shape[1])[0]
