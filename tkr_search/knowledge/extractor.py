"""The hashtag extractor of section 3.1.1: the words that a post's author would have made a hashtag.

A small encoder learns where topics tend to stand, but cannot remember thousands of them. So a prior counts
how often each phrase was the topic of the training posts that hold it.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy
import regex

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import digest
from tkr_search.indexing.text.cleanup import clean, fold
from tkr_search.indexing.text.signature import without_signature
from tkr_search.models import spans
from tkr_search.models.inputs import Batch
from tkr_search.models.int8 import Int8Model
from tkr_search.models.loading import Blueprint, Model, load_model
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
    """How often each phrase was the topic of the posts that hold it.

    `counts` maps a phrase's hash to the posts whose topic it was, and those that hold it.
    """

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
        """Gives the factor for a phrase's probability, which is 1 for a phrase never seen."""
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


def phrase_words(phrase: str) -> Words:
    """Splits a phrase into its words, in lower case."""
    return tuple(WORD.findall(fold(phrase)))


def extractor_input(post: str) -> str:
    """Gives the text that the extractor reads: the post cleaned, without its signature."""
    return without_signature(clean(post))


def _pointer_head(model: Int8Model, states: numpy.ndarray, text: Batch) -> list[numpy.ndarray]:
    return [spans.point(model.linear("pointer", states), text)]


class HashtagExtractor:
    """Finds the phrase of a post that names its topic."""

    def __init__(self, model: Model, prior: PhrasePrior) -> None:
        self.model, self.prior = model, prior

    @classmethod
    def load(cls, folder: str | Path | None = None, runtime: Runtime = DEFAULT_RUNTIME) -> "HashtagExtractor":
        """Loads the extractor in a folder from `tkr train extractor`, or the shipped one."""
        saved = open_saved(folder or SHIPPED / "extractor", "extractor")

        def network() -> Any:
            from tkr_search.models.networks import ExtractorNetwork
            from tkr_search.models.weights import load_weights

            load_weights(saved, built := ExtractorNetwork(saved.encoder))
            return built

        blueprint = Blueprint("extractor", saved.encoder, network, _pointer_head, saved.folder)
        model = load_model(blueprint, runtime)
        return cls(model, PhrasePrior.load(saved.folder))

    def windows(self, texts: Sequence[str]) -> list[spans.Window]:
        """Tokenizes the opening of each text, since a post states its topic early."""
        words = ([match.span() for match in WORD.finditer(text)] for text in texts)
        return [
            spans.make_window(encoding, 0, {start for start, _ in bounds}, {end for _, end in bounds})
            for encoding, bounds in zip(self.model.tokenizer.encode(texts, _LONGEST_POST), words, strict=True)
        ]

    def infer(self, posts: Sequence[str]) -> list[str | None]:
        """Gives the likeliest phrase of each post, in lower case; None for a post without words."""
        texts = list(map(extractor_input, posts))
        found = self.model.run(
            self.windows(texts),
            partial(spans.collate, tokenizer=self.model.tokenizer),
            lambda outputs, windows: spans.best_spans(outputs[0], windows, _LONGEST_PHRASE, _CANDIDATES),
        )
        return [
            self._best_phrase(text, candidates) for text, (candidates, _) in zip(texts, found, strict=True)
        ]

    def _best_phrase(self, text: str, candidates: list[spans.Span]) -> str | None:
        scores: defaultdict[str, float] = defaultdict(float)
        for start, end, probability in candidates:
            phrase = " ".join(fold(text[start:end]).replace("#", " ").split())
            scores[phrase] += probability * self.prior.weight(phrase_words(phrase))
        return max(scores, key=scores.__getitem__, default=None)
