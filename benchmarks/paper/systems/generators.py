"""The two systems that write their answer: they differ in how they read."""

import torch
from torch import Tensor, nn

from benchmarks.paper.systems.layers import (
    WIDTH,
    BiLSTM,
    Embeddings,
    Similarity,
    Text,
    attend,
    load_encoder,
    tweet_and_question,
)
from benchmarks.paper.systems.pointer_generator import PointerGenerator
from tkr_search.models.networks import encode
from tkr_search.training.loop import Batch


class Generator(nn.Module):
    decoder: PointerGenerator

    def read(self, batch: Batch) -> Text:
        raise NotImplementedError

    def forward(self, batch: Batch) -> Tensor:
        return self.decoder.loss(self.read(batch), batch["input_ids"], batch["answers"])

    def infer(self, batch: Batch) -> tuple[Tensor]:
        return (self.decoder.generate(self.read(batch), batch["input_ids"]),)


class GenerativeQA(Generator):
    """Song et al. (2017): LSTMs match the tweet with the question, and the decoder has copy and coverage."""

    def __init__(self, encoder_name: str) -> None:
        super().__init__()
        self.encoder = Embeddings(encoder_name)
        self.context, self.similarity = BiLSTM(self.encoder.width), Similarity()
        self.matching = BiLSTM(3 * WIDTH)
        self.decoder = PointerGenerator(self.encoder, 2 * WIDTH, coverage=True)

    def read(self, batch: Batch) -> Text:
        embedded = tweet_and_question(self.encoder(batch["input_ids"]), batch)
        (tweet, mask), question = (self.context(*text) for text in embedded)
        asked = attend(self.similarity(tweet, question.states), question.mask[:, None]) @ question.states
        matched = self.matching(torch.cat([tweet, asked, tweet * asked], dim=-1), mask).states
        return Text(torch.cat([tweet, matched], dim=-1), mask)


class BertGeneration(Generator):
    """The encoder of TKR's Eq. 4, under a pointer generator."""

    def __init__(self, encoder_name: str) -> None:
        super().__init__()
        self.encoder = load_encoder(encoder_name)
        width = self.encoder.config.hidden_size
        self.decoder = PointerGenerator(Embeddings(encoder_name), width, coverage=False)

    def read(self, batch: Batch) -> Text:
        return tweet_and_question(encode(self.encoder, batch), batch)[0]
