"""The span pointer of Eq. 1 and Eq. 12: its inputs, its loss and its best spans."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor, nn

from tkr_search.indexing.errors import TkrError
from tkr_search.models.batching import padded
from tkr_search.models.hub import from_hub

IMPOSSIBLE = -1e4
NO_SPAN = (0, 0)  # the first token stands for "not in this window"


class Span(NamedTuple):
    """Character offsets, end excluded."""

    start: int
    end: int
    weight: float


@dataclass
class Window:
    """As much of a text as the encoder takes at once. `starts` and `ends` map tokens that may bound a span
    to character offsets; `targets` are weighted token spans to learn."""

    input_ids: list[int]
    token_type_ids: list[int]
    starts: dict[int, int]
    ends: dict[int, int]
    targets: dict[tuple[int, int], float] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.input_ids)

    def aim_at(self, spans: Sequence[Span]) -> bool:
        first = {offset: token for token, offset in self.starts.items()}
        last = {offset: token for token, offset in self.ends.items()}
        found = {(first[s.start], last[s.end]): s.weight for s in spans if s.start in first and s.end in last}
        self.targets = found or {NO_SPAN: 1.0}
        return bool(found)


def load_encoder_and_pointer(name: str) -> tuple[Any, nn.Linear]:
    """The pointer is the model's own if it was trained to answer questions, and new otherwise."""
    model = from_hub(transformers.AutoModelForQuestionAnswering, name, dtype=torch.float32)
    if model.config.is_encoder_decoder or not isinstance(getattr(model, "qa_outputs", None), nn.Linear):
        raise TkrError(f"{name} is not a BERT-like encoder; try deepset/roberta-base-squad2.")
    return model.base_model, model.qa_outputs


def window_of(encoding: Any, sequence: int, starts: set[int], ends: set[int]) -> Window:
    """`encoding` comes from the tokenizers library; spans lie in its `sequence`, at the offsets given."""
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


def collate(windows: Sequence[Window], tokenizer: Any) -> dict[str, Tensor]:
    batch = {
        "input_ids": padded([window.input_ids for window in windows], tokenizer.pad_token_id),
        "attention_mask": padded([[1] * len(window) for window in windows]),
    }
    if "token_type_ids" in tokenizer.model_input_names:
        batch["token_type_ids"] = padded([window.token_type_ids for window in windows])
    width = batch["input_ids"].shape[1]
    allowed = torch.zeros(len(windows), 2 * width, dtype=torch.bool)
    rows = [[0, width, *window.starts, *(width + token for token in window.ends)] for window in windows]
    batch["allowed"] = allowed.scatter_(1, padded(rows).long(), True).view(-1, 2, width).transpose(1, 2)
    if windows[0].targets:
        batch["target_starts"] = padded([[start for start, _ in window.targets] for window in windows])
        batch["target_ends"] = padded([[end for _, end in window.targets] for window in windows])
        batch["target_weights"] = padded([list(window.targets.values()) for window in windows], 0.0)
    return batch


def encode(encoder: Any, batch: dict[str, Tensor]) -> Tensor:
    """[batch, tokens, hidden]"""
    inputs = {
        name: batch[name] for name in ("input_ids", "attention_mask", "token_type_ids") if name in batch
    }
    return encoder(**inputs)[0]


def point(pointer: nn.Linear, states: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """Log-probabilities of each token as the start and as the end: [batch, tokens, 2]."""
    return pointer(states).float().masked_fill(~batch["allowed"], IMPOSSIBLE).log_softmax(dim=1)


def span_loss(pointed: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """The negative log-likelihood of pointing at any target, each counted by its weight."""
    each = pointed[..., 0].gather(1, batch["target_starts"]) + pointed[..., 1].gather(1, batch["target_ends"])
    return -(each + batch["target_weights"].log()).logsumexp(dim=1).mean()


def best_spans(
    pointed: Tensor, windows: Sequence[Window], longest: int, count: int
) -> list[tuple[list[Span], float]]:
    """For each window: its likeliest spans, weighted by their probability given that it holds one,
    and the probability that it does."""
    tokens = pointed.shape[1]
    starts, ends = pointed[..., 0], pointed[..., 1]
    following = nn.functional.pad(ends, (0, longest - 1), value=IMPOSSIBLE).unfold(1, longest, 1)
    joint = (starts.unsqueeze(2) + following)[:, 1:].flatten(1)  # [batch, start × length]
    some_span = joint.logsumexp(dim=1)
    holds_one = torch.sigmoid(some_span - starts[:, 0] - ends[:, 0]).tolist()
    top = joint.topk(min(count, (tokens - 1) * longest), dim=1)
    weights = (top.values - some_span.unsqueeze(1)).exp().tolist()
    results = []
    for window, places, row, probability in zip(
        windows, top.indices.tolist(), weights, holds_one, strict=True
    ):
        pairs = ((place // longest + 1, place // longest + 1 + place % longest) for place in places)
        spans = [
            Span(window.starts[first], window.ends[last], weight)
            for (first, last), weight in zip(pairs, row, strict=True)
            if first in window.starts and last in window.ends
        ]
        results.append((spans, probability if spans else 0.0))
    return results
