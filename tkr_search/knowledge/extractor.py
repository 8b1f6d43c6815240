"""The hashtag extractor of section 3.1.1: the words that a post's author would have made a hashtag."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import regex

from tkr_search.indexing.text.cleaning import clean, fold
from tkr_search.indexing.text.signature import without_signature
from tkr_search.knowledge.phrase_prior import PhrasePrior
from tkr_search.models import spans
from tkr_search.models.batching import Batch
from tkr_search.models.protocol import Blueprint, Model
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.saved import SHIPPED, open_saved
from tkr_search.models.tokenizer import Tokenizer

WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_LONGEST_POST = 128
_LONGEST_PHRASE = 12
_CANDIDATES = 40


def phrase_words(phrase: str) -> tuple[str, ...]:
    return tuple(WORD.findall(fold(phrase)))


def extractor_input(post: str) -> str:
    return without_signature(clean(post))


def _windows(tokenizer: Tokenizer, texts: Sequence[str]) -> list[spans.Window]:
    """A post states its topic early, so only its opening is read."""
    words = ([match.span() for match in WORD.finditer(text)] for text in texts)
    return [
        spans.make_window(encoding, 0, {start for start, _ in bounds}, {end for _, end in bounds})
        for encoding, bounds in zip(tokenizer.encode(texts, _LONGEST_POST), words, strict=True)
    ]


class HashtagExtractor:
    def __init__(self, model: Model, prior: PhrasePrior) -> None:
        self.model, self.prior = model, prior

    @classmethod
    def load(cls, folder: str | Path | None = None, runtime: Runtime = DEFAULT_RUNTIME) -> "HashtagExtractor":
        saved = open_saved(folder or SHIPPED / "extractor", "extractor")

        def network() -> Any:
            from tkr_search.models.pointer import ExtractorNetwork
            from tkr_search.models.weights import load_weights

            load_weights(saved, built := ExtractorNetwork(saved.encoder))
            return built

        def sample(tokenizer: Tokenizer) -> Batch:
            return spans.collate(_windows(tokenizer, ["Any text"]), tokenizer)

        model = runtime.load(Blueprint("extractor", saved.encoder, network, sample, saved.folder))
        return cls(model, PhrasePrior.load(saved.folder))

    def windows(self, texts: Sequence[str]) -> list[spans.Window]:
        return _windows(self.model.tokenizer, texts)

    def infer(self, posts: Sequence[str]) -> list[str | None]:
        """The likeliest phrase of each post, in lower case; None for a post without words."""
        texts = list(map(extractor_input, posts))
        found = self.model.map(self._point, self.windows(texts))
        return [self._best(text, candidates) for text, (candidates, _) in zip(texts, found, strict=True)]

    def _best(self, text: str, candidates: list[spans.Span]) -> str | None:
        scores: defaultdict[str, float] = defaultdict(float)
        for start, end, probability in candidates:
            phrase = " ".join(fold(text[start:end]).replace("#", " ").split())
            scores[phrase] += probability * self.prior.weight(phrase_words(phrase))
        return max(scores, key=scores.__getitem__, default=None)

    def _point(self, windows: list[spans.Window]) -> list[tuple[list[spans.Span], float]]:
        [pointed] = self.model(spans.collate(windows, self.model.tokenizer))
        return spans.best_spans(pointed, windows, _LONGEST_PHRASE, _CANDIDATES)
