"""The hashtag extractor of section 3.1.1: the words that a post's author would have made a hashtag."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import regex
from accelerate.utils import send_to_device
from torch import Tensor, nn

from tkr_search.indexing.text.cleaning import clean, fold
from tkr_search.indexing.text.signature import without_signature
from tkr_search.knowledge.phrase_prior import PhrasePrior
from tkr_search.models import spans
from tkr_search.models.batching import map_in_batches
from tkr_search.models.hub import load_tokenizer, longest_input
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.saved import SHIPPED, open_saved

WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_LONGEST_POST = 128
_LONGEST_PHRASE = 12
_CANDIDATES = 40


class ExtractorNetwork(nn.Module):
    def __init__(self, encoder_name: str) -> None:
        super().__init__()
        self.encoder, self.pointer = spans.load_encoder_and_pointer(encoder_name)

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        """Eq. 1."""
        return spans.point(self.pointer, spans.encode(self.encoder, batch), batch)


def phrase_words(phrase: str) -> tuple[str, ...]:
    return tuple(WORD.findall(fold(phrase)))


def extractor_input(post: str) -> str:
    return without_signature(clean(post))


class HashtagExtractor:
    def __init__(
        self,
        network: ExtractorNetwork,
        tokenizer: Any,
        prior: PhrasePrior,
        runtime: Runtime = DEFAULT_RUNTIME,
    ) -> None:
        self._accelerator = runtime.accelerator
        self.network = network.to(self._accelerator.device).eval()
        self.tokenizer, self.prior = tokenizer, prior

    @classmethod
    def load(cls, folder: str | Path | None = None, runtime: Runtime = DEFAULT_RUNTIME) -> "HashtagExtractor":
        saved = open_saved(folder or SHIPPED / "extractor", "extractor")
        network = ExtractorNetwork(saved.encoder)
        saved.load_into(network)
        tokenizer = load_tokenizer(saved.encoder)
        network.encoder = runtime.for_inference(network.encoder, tokenizer)
        return cls(network, tokenizer, PhrasePrior.load(saved.folder), runtime)

    def windows(self, texts: Sequence[str]) -> list[spans.Window]:
        """A post states its topic early, so only its opening is read."""
        limit = longest_input(self.network.encoder.config, _LONGEST_POST)
        encodings = self.tokenizer(list(texts), truncation=True, max_length=limit).encodings if texts else []
        words = ([match.span() for match in WORD.finditer(text)] for text in texts)
        return [
            spans.window_of(encoding, 0, {start for start, _ in bounds}, {end for _, end in bounds})
            for encoding, bounds in zip(encodings, words, strict=True)
        ]

    def infer(self, posts: Sequence[str]) -> list[str | None]:
        """The likeliest phrase of each post, in lower case; None for a post without words."""
        texts = list(map(extractor_input, posts))
        found = map_in_batches(self._point, self.windows(texts), len, self._accelerator.device)
        return [self._best(text, candidates) for text, (candidates, _) in zip(texts, found, strict=True)]

    def _best(self, text: str, candidates: list[spans.Span]) -> str | None:
        scores: defaultdict[str, float] = defaultdict(float)
        for start, end, probability in candidates:
            phrase = " ".join(fold(text[start:end]).replace("#", " ").split())
            scores[phrase] += probability * self.prior.weight(phrase_words(phrase))
        return max(scores, key=scores.__getitem__, default=None)

    def _point(self, windows: list[spans.Window]) -> list[tuple[list[spans.Span], float]]:
        batch = send_to_device(spans.collate(windows, self.tokenizer), self._accelerator.device)
        with self._accelerator.autocast():
            return spans.best_spans(self.network(batch), windows, _LONGEST_PHRASE, _CANDIDATES)
