"""The two systems that write their answer, and the decoder that they share."""

from collections.abc import Iterator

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
from tkr_search.models.networks import encode
from tkr_search.training.loop import Batch

LONGEST_ANSWER = 16  # tokens, with the one that ends it


class PointerGenerator(nn.Module):
    """A decoder that at each step copies a token of the tweet, or takes one from the vocabulary.

    With `coverage`, attention sees where it has been, and the loss grows when it goes there again.
    """

    def __init__(self, embeddings: Embeddings, width: int, coverage: bool) -> None:
        super().__init__()
        self.embeddings, self.has_coverage = embeddings, coverage
        self.cell = nn.LSTMCell(embeddings.width + width, WIDTH)
        self.first_state = nn.Linear(width, WIDTH)
        self.key, self.query = nn.Linear(width, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.coverage_weights, self.affinity = nn.Linear(1, WIDTH, bias=False), nn.Linear(WIDTH, 1)
        self.to_vocabulary = nn.Linear(WIDTH + width, embeddings.width)
        self.generates = nn.Linear(WIDTH + width, 1)

    def _steps(self, tweet: Text, said: list[Tensor]) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """For each token of `said`, which may grow meanwhile: the state, the attention, and its overlap with
        the attention so far."""
        context = (tweet.states * tweet.mask[..., None]).sum(dim=1) / tweet.mask.sum(dim=1, keepdim=True)
        hidden = memory = self.first_state(context).tanh()
        keys, covered = self.key(tweet.states), torch.zeros_like(tweet.mask, dtype=hidden.dtype)
        for token in said:
            hidden, memory = self.cell(torch.cat([self.embeddings(token), context], dim=-1), (hidden, memory))
            features = keys + self.query(hidden)[:, None] + self.coverage_weights(covered[..., None])
            attention = attend(self.affinity(features.tanh())[..., 0], tweet.mask)
            context = (attention[:, None] @ tweet.states)[:, 0]
            yield torch.cat([hidden, context], dim=-1), attention, torch.minimum(attention, covered).sum(-1)
            if self.has_coverage:
                covered = covered + attention

    def _probabilities(self, states: Tensor, attention: Tensor, ids: Tensor) -> Tensor:
        """The mix of copying and generating: [tokens said, vocabulary]."""
        generates = self.generates(states).sigmoid()
        generated = (self.to_vocabulary(states) @ self.embeddings.table.weight.T).softmax(dim=-1)
        return (generates * generated).scatter_add(
            1, ids[:, : attention.shape[1]], (1 - generates) * attention
        )

    def loss(self, tweet: Text, ids: Tensor, answers: Tensor) -> Tensor:
        """The mean loss of the tokens of `answers`, which are padded with -1."""
        is_said = answers >= 0
        steps = self._steps(tweet, [ids[:, 0], *answers.clamp(min=0).T[:-1]])
        states, attention, overlap = (torch.stack(each, dim=1)[is_said] for each in zip(*steps, strict=True))
        probabilities = self._probabilities(states, attention, ids[is_said.nonzero()[:, 0]])
        right = probabilities.gather(1, answers[is_said][:, None])[:, 0]
        return (overlap - (right + 1e-9).log()).mean()

    def generate(self, tweet: Text, ids: Tensor) -> Tensor:
        """The likeliest token at each step: [B, LONGEST_ANSWER]."""
        said = [ids[:, 0]]
        for states, attention, _ in self._steps(tweet, said):
            said.append(self._probabilities(states, attention, ids).argmax(dim=-1))
            if len(said) > LONGEST_ANSWER:
                break
        return torch.stack(said[1:], dim=1)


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
