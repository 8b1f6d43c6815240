"""BiDAF (Seo et al. 2016): attention from the tweet to the question and back, between LSTMs."""

import torch
from torch import Tensor, nn

from benchmarks.paper.systems.layers import (
    WIDTH,
    BiLSTM,
    Embeddings,
    Similarity,
    attend,
    span_log_probabilities,
    tweet_and_question,
)
from tkr_search.models.spans import IMPOSSIBLE
from tkr_search.training.loop import Batch


class BiDAF(nn.Module):
    def __init__(self, encoder_name: str) -> None:
        super().__init__()
        self.encoder = Embeddings(encoder_name)
        self.context, self.similarity = BiLSTM(self.encoder.width), Similarity()
        self.modelling, self.modelling_ends = BiLSTM(4 * WIDTH, layers=2), BiLSTM(WIDTH)
        self.start, self.end = nn.Linear(5 * WIDTH, 1), nn.Linear(5 * WIDTH, 1)

    def forward(self, batch: Batch) -> Tensor:
        embedded = tweet_and_question(self.encoder(batch["input_ids"]), batch)
        (tweet, mask), question = (self.context(*text) for text in embedded)
        similarity = self.similarity(tweet, question.states).masked_fill(~question.mask[:, None], IMPOSSIBLE)
        asked = similarity.softmax(dim=-1) @ question.states
        salient = attend(similarity.amax(dim=-1), mask)[:, None] @ tweet
        flow = torch.cat([tweet, asked, tweet * asked, tweet * salient], dim=-1)
        starts = self.modelling(flow, mask).states
        ends = self.modelling_ends(starts, mask).states
        logits = [self.start(torch.cat([flow, starts], dim=-1)), self.end(torch.cat([flow, ends], dim=-1))]
        return span_log_probabilities(torch.cat(logits, dim=-1), batch)

    def infer(self, batch: Batch) -> tuple[Tensor]:
        return (self(batch),)
