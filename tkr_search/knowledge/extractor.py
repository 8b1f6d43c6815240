"""The hashtag extractor of section 3.1.1: the words that a post's author would have made a hashtag.

A small encoder learns where topics tend to stand, but cannot remember thousands of them. So a prior counts
how often each phrase was the topic of the training posts that hold it.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import regex

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import digest
from tkr_search.indexing.text.cleanup import clean, fold
from tkr_search.indexing.text.signature import without_signature
from tkr_search.models import spans
from tkr_search.models.inputs import Batch, Tokenizer
from tkr_search.models.protocol import Blueprint, Model
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.saved import SHIPPED, open_saved

Words = tuple[str, ...]
_FILE = "phrases.json"
_LONGEST_COUNTED_PHRASE = 6
# Chosen on validation data: the share assumed for a phrase never seen, and the prior's weight.
_BASE_RATE, _POWER = 0.01, 1.5
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_LONGEST_POST = 128
_LONGEST_PHRASE = 12
_CANDIDATES = 40


def _key(words: Words) -> str:
    return digest(*words)[:10]


@dataclass(frozen=True)
class PhrasePrior:
    """`counts` maps a phrase's hash to the posts whose topic it was, and those that hold it."""

    counts: dict[str, Sequence[int]] = field(default_factory=dict)

    @classmethod
    def learn(cls, posts: Iterable[Words], topics: Iterable[Words]) -> "PhrasePrior":
        chosen = Counter(topics)
        held: Counter[Words] = Counter()
        for words in posts:
            runs = {
                words[at : at + size + 1]
                for at in range(len(words))
                for size in range(_LONGEST_COUNTED_PHRASE)
            }
            held.update(run for run in runs if run in chosen)
        return cls({_key(phrase): (count, max(count, held[phrase])) for phrase, count in chosen.items()})

    def weight(self, phrase: Words) -> float:
        chosen, held = self.counts.get(_key(phrase), (0, 0))
        return math.pow((chosen + _BASE_RATE) / (held + 1) / _BASE_RATE, _POWER)

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self.counts, sort_keys=True, separators=(",", ":")))

    @classmethod
    def load(cls, folder: Path) -> "PhrasePrior":
        try:
            return cls(json.loads((folder / _FILE).read_bytes()))
        except (OSError, ValueError) as error:
            raise TkrError(f"{folder / _FILE} is missing or damaged; copy or train it again.") from error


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
            from tkr_search.models.networks import ExtractorNetwork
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
