"""KAR (Wang and Jiang 2019) on BERT, as TKR's paper runs it: mutual attention and self-attention in which a
word also sees the tweet's words that WordNet connects it with."""

from itertools import combinations

import torch
from torch import Tensor, nn

from benchmarks.paper.systems.layers import (
    WIDTH,
    BiLSTM,
    Similarity,
    attend,
    load_encoder,
    span_log_probabilities,
    tweet_and_question,
)
from benchmarks.paper.systems.wordnet import WordNet
from tkr_search.models.hub import load_tokenizer
from tkr_search.models.networks import encode
from tkr_search.training.loop import Batch


class Connections:
    """Finds the pairs of words that WordNet connects. Its first word piece stands for a word."""

    def __init__(self, encoder_name: str) -> None:
        self._tokenizer, self._wordnet = load_tokenizer(encoder_name), WordNet()

    def _words(self, ids: list[int]) -> dict[int, str]:
        words: dict[int, str] = {}
        for at, piece in enumerate(self._tokenizer.convert_ids_to_tokens(ids)):
            if piece.startswith("##"):
                words[max(words)] += piece[2:]
            else:
                words[at] = piece.lower()
        return words

    def __call__(self, ids: Tensor) -> Tensor:
        """From [B, tokens] to [B, tokens, tokens]."""
        connected = torch.zeros(*ids.shape, ids.shape[1], dtype=torch.bool)
        for row, own in zip(connected.numpy(), ids.tolist(), strict=True):
            for (first, word), (second, other) in combinations(self._words(own).items(), 2):
                row[first, second] = row[second, first] = self._wordnet.connects(word, other)
        return connected.to(ids.device)


class KnowledgeAided(nn.Module):
    """Each word, joined with what it attends to among the tweet's words that it is connected with."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.join = nn.Linear(WIDTH, WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, words: Tensor, tweet: Tensor, connected: Tensor) -> Tensor:
        matched = attend(self.query(words) @ tweet.mT / WIDTH**0.5, connected) @ tweet
        return self.join(torch.cat([words, matched], dim=-1)).relu()


class KAR(nn.Module):
    def __init__(self, encoder_name: str) -> None:
        super().__init__()
        self.encoder, self.connections = load_encoder(encoder_name), Connections(encoder_name)
        self.narrow = nn.Linear(self.encoder.config.hidden_size, WIDTH)
        self.mutual, self.own, self.similarity = KnowledgeAided(), KnowledgeAided(), Similarity()
        self.fuse = nn.Linear(4 * WIDTH, WIDTH)
        self.coarse, self.refined = BiLSTM(WIDTH), BiLSTM(WIDTH)
        self.pointer = nn.Linear(2 * WIDTH, 2)

    def forward(self, batch: Batch) -> Tensor:
        (tweet, mask), question = tweet_and_question(self.narrow(encode(self.encoder, batch)), batch)
        to_tweet = self.connections(batch["input_ids"])[..., : mask.shape[1]] & mask[:, None]
        tweet_links, question_links = (text.states for text in tweet_and_question(to_tweet, batch))
        similarity = self.similarity(
            self.mutual(tweet, tweet, tweet_links), self.mutual(question.states, tweet, question_links)
        )
        to_question = attend(similarity, question.mask[:, None])
        asked = to_question @ question.states
        echoed = to_question @ attend(similarity.mT, mask[:, None]) @ tweet
        fused = self.fuse(torch.cat([tweet, asked, tweet * asked, echoed * asked], dim=-1)).relu()
        coarse = self.coarse(fused, mask).states
        refined = self.refined(self.own(coarse, coarse, tweet_links), mask).states
        return span_log_probabilities(self.pointer(torch.cat([tweet, refined], dim=-1)), batch)

    def infer(self, batch: Batch) -> tuple[Tensor]:
        return (self(batch),)
