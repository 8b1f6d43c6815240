"""A decoder that at each step copies a token of the tweet, or takes one from the vocabulary."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from benchmarks.paper.systems.layers import WIDTH, Embeddings, Text, attend

LONGEST_ANSWER = 16  # tokens, with the one that ends it


class PointerGenerator(nn.Module):
    """With `coverage`, attention sees where it has been, and the loss grows when it goes there again."""

    def __init__(self, embeddings: Embeddings, width: int, coverage: bool) -> None:
        super().__init__()
        self.embeddings, self.has_coverage = embeddings, coverage
        self.cell = nn.LSTMCell(embeddings.width + width, WIDTH)
        self.first_state = nn.Linear(width, WIDTH)
        self.key, self.query = nn.Linear(width, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.of_coverage, self.affinity = nn.Linear(1, WIDTH, bias=False), nn.Linear(WIDTH, 1)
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
            features = keys + self.query(hidden)[:, None] + self.of_coverage(covered[..., None])
            attention = attend(self.affinity(features.tanh())[..., 0], tweet.mask)
            context = (attention[:, None] @ tweet.states)[:, 0]
            yield torch.cat([hidden, context], dim=-1), attention, torch.minimum(attention, covered).sum(-1)
            if self.has_coverage:
                covered = covered + attention

    def _probabilities(self, states: Tensor, attention: Tensor, ids: Tensor) -> Tensor:
        """[tokens said, vocabulary]"""
        generates = self.generates(states).sigmoid()
        generated = (self.to_vocabulary(states) @ self.embeddings.table.weight.T).softmax(dim=-1)
        return (generates * generated).scatter_add(
            1, ids[:, : attention.shape[1]], (1 - generates) * attention
        )

    def loss(self, tweet: Text, ids: Tensor, answers: Tensor) -> Tensor:
        """`answers` are padded with -1."""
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
