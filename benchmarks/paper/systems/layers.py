"""What the systems share. A batch has the tweet and then the question in one row, as in TKR's Eq. 3.

B: batch, P: the tweet's tokens, Q: the question's, d: a layer's width.
"""

from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from tkr_search.models.hub import from_hub
from tkr_search.models.spans import IMPOSSIBLE
from tkr_search.training.loop import Batch

WIDTH = 128
DROPOUT = 0.2


class Text(NamedTuple):
    states: Tensor  # [B, tokens, d]
    mask: Tensor  # [B, tokens]


def load_encoder(name: str) -> Any:
    return from_hub(transformers.AutoModel, name, dtype=torch.float32)


def tweet_and_question(states: Tensor, batch: Batch) -> tuple[Text, Text]:
    """Splits each row in two. The tweet's tokens keep their places, and their special tokens."""
    in_question = batch["question_mask"] > 0
    in_tweet = in_question.cumsum(dim=1) == 0
    longest = int(in_tweet.sum(dim=1).max())
    questions = [row[own] for row, own in zip(states, in_question, strict=True)]
    mask = pad_sequence([own[own] for own in in_question], batch_first=True)
    return Text(states[:, :longest], in_tweet[:, :longest]), Text(pad_sequence(questions, True), mask)


def attend(affinity: Tensor, allowed: Tensor) -> Tensor:
    """A softmax over the last dimension, which is all zero where nothing is allowed."""
    return affinity.masked_fill(~allowed, IMPOSSIBLE).softmax(dim=-1) * allowed


def span_log_probabilities(logits: Tensor, batch: Batch) -> Tensor:
    """Turns logits [B, P, 2] into what our reader's loss and decoding take."""
    whole = nn.functional.pad(logits, (0, 0, 0, batch["allowed"].shape[1] - logits.shape[1]))
    return whole.masked_fill(~batch["allowed"], IMPOSSIBLE).log_softmax(dim=1)


class Embeddings(nn.Module):
    """An encoder's embeddings of word pieces, frozen, in the place of GloVe."""

    def __init__(self, encoder_name: str) -> None:
        super().__init__()
        encoder = load_encoder(encoder_name)
        self.config, self.table = encoder.config, encoder.get_input_embeddings().requires_grad_(False)
        self.width = self.table.embedding_dim

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.layer_norm(self.table(ids), [self.width])


class BiLSTM(nn.Module):
    def __init__(self, inputs: int, layers: int = 1) -> None:
        super().__init__()
        self.dropout = nn.Dropout(DROPOUT)
        self.lstm = nn.LSTM(inputs, WIDTH // 2, layers, batch_first=True, bidirectional=True)

    def forward(self, states: Tensor, mask: Tensor) -> Text:
        packed = pack_padded_sequence(self.dropout(states), mask.sum(dim=1).cpu(), True, enforce_sorted=False)
        return Text(pad_packed_sequence(self.lstm(packed)[0], True, total_length=mask.shape[1])[0], mask)


class Similarity(nn.Module):
    """w · [p; q; p ⊙ q] for each token p of the tweet and q of the question: [B, P, Q]."""

    def __init__(self, width: int = WIDTH) -> None:
        super().__init__()
        self.tweet_weights, self.question_weights = nn.Linear(width, 1), nn.Linear(width, 1)
        self.product_weights = nn.Parameter(torch.full([width], width**-0.5))

    def forward(self, tweet: Tensor, question: Tensor) -> Tensor:
        product = (tweet * self.product_weights) @ question.mT
        return product + self.tweet_weights(tweet) + self.question_weights(question).mT
