"""The span pointer of Eq. 1 and Eq. 12: its inputs and its best spans."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy
from numpy.lib.stride_tricks import sliding_window_view

from tkr_search.models.inputs import Batch, Tokenizer, padded

IMPOSSIBLE = -1e4
NO_SPAN = (0, 0)  # the first token stands for "not in this window"


class Span(NamedTuple):
    """A stretch of a text, by character offsets with the end excluded, and its weight."""

    start: int
    end: int
    weight: float


@dataclass
class Window:
    """As much of a text as the encoder takes at once.

    `starts` and `ends` map the tokens that may bound a span to character offsets. `targets` are weighted
    token spans to learn.
    """

    input_ids: list[int]
    token_type_ids: list[int]
    starts: dict[int, int]
    ends: dict[int, int]
    targets: dict[tuple[int, int], float] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.input_ids)

    def aim_at(self, spans: Sequence[Span]) -> bool:
        """Makes the spans that lie in this window its targets, and says whether any does."""
        first = {offset: token for token, offset in self.starts.items()}
        last = {offset: token for token, offset in self.ends.items()}
        found = {(first[s.start], last[s.end]): s.weight for s in spans if s.start in first and s.end in last}
        self.targets = found or {NO_SPAN: 1.0}
        return bool(found)


def make_window(encoding: Any, sequence: int, starts: set[int], ends: set[int]) -> Window:
    """Makes a window of a tokenized text, whose spans lie in its `sequence` and at the offsets given."""
    first: dict[int, int] = {}
    last: dict[int, int] = {}
    for token, (part, (start, end)) in enumerate(zip(encoding.sequence_ids, encoding.offsets, strict=True)):
        if part == sequence and end > start:
            # SentencePiece counts the space before a word as the word's.
            if (offset := start if start in starts else start + 1) in starts and offset < end:
                first.setdefault(offset, token)
            if end in ends:
                last[end] = token
    return Window(
        encoding.ids, encoding.type_ids, {t: o for o, t in first.items()}, {t: o for o, t in last.items()}
    )


def collate(windows: Sequence[Window], tokenizer: Tokenizer) -> Batch:
    """Pads windows into a batch, with the tokens that may bound a span and any targets."""
    batch = tokenizer.collate([each.input_ids for each in windows], [each.token_type_ids for each in windows])
    batch["allowed"] = numpy.zeros((*batch["input_ids"].shape, 2), bool)
    for allowed, window in zip(batch["allowed"], windows, strict=True):
        allowed[[0, *window.starts], 0] = allowed[[0, *window.ends], 1] = True
    if windows[0].targets:
        batch["target_starts"] = padded([[start for start, _ in window.targets] for window in windows])
        batch["target_ends"] = padded([[end for _, end in window.targets] for window in windows])
        batch["target_weights"] = padded([list(window.targets.values()) for window in windows], 0.0)
    return batch


def log_softmax(logits: numpy.ndarray, axis: int) -> numpy.ndarray:
    shifted = logits - logits.max(axis=axis, keepdims=True)
    return shifted - numpy.log(numpy.exp(shifted).sum(axis=axis, keepdims=True))


def point(logits: numpy.ndarray, text: Batch) -> numpy.ndarray:
    """Gives the log-probabilities of each of one text's tokens as the start and as the end: [tokens, 2]."""
    return log_softmax(numpy.where(text["allowed"], logits, IMPOSSIBLE), axis=0)


def best_spans(
    pointed: numpy.ndarray, windows: Sequence[Window], longest: int, count: int
) -> list[tuple[list[Span], float]]:
    """Gives each window's `count` likeliest spans, and the probability that it holds a span.

    A span's weight is its probability, given that the window holds one.
    """
    starts, ends = pointed[..., 0], pointed[..., 1]
    beyond = numpy.pad(ends, ((0, 0), (0, longest - 1)), constant_values=IMPOSSIBLE)
    joint = starts[..., None] + sliding_window_view(beyond, longest, axis=1)
    joint = joint[:, 1:].reshape(len(windows), -1)  # [batch, start × length]
    peak = joint.max(axis=1)
    some_span = peak + numpy.log(numpy.exp(joint - peak[:, None]).sum(axis=1))
    holds_one = numpy.exp(-numpy.logaddexp(0, starts[:, 0] + ends[:, 0] - some_span)).tolist()
    top = numpy.argpartition(-joint, min(count, joint.shape[1]) - 1, axis=1)[:, :count]
    weights = numpy.exp(numpy.take_along_axis(joint, top, axis=1) - some_span[:, None]).tolist()
    results = []
    for window, places, row, probability in zip(windows, top.tolist(), weights, holds_one, strict=True):
        pairs = ((place // longest + 1, place // longest + 1 + place % longest) for place in places)
        spans = [
            Span(window.starts[first], window.ends[last], weight)
            for (first, last), weight in zip(pairs, row, strict=True)
            if first in window.starts and last in window.ends
        ]
        spans.sort(key=lambda span: (-span.weight, span))
        results.append((spans, probability if spans else 0.0))
    return results
