"""The reader that answers with a span of the post."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from accelerate.utils import send_to_device

from tkr_search.indexing.batches import batched
from tkr_search.models import spans
from tkr_search.models.batching import map_ahead, map_in_batches
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.reader.decoding import calibrated, choose_span
from tkr_search.reader.inputs import InputBuilder, ReaderInput
from tkr_search.reader.network import ReaderNetwork, concept_choice
from tkr_search.reader.passage import Passage
from tkr_search.reader.protocol import NameOf, Query, Reading
from tkr_search.reader.wording import say, wanted_as_written

_LONGEST_ANSWER = 30
_CANDIDATES = 20
_TOKENIZED_AT_ONCE = 1024


class _WindowResult(NamedTuple):
    candidates: list[spans.Span]
    answerable: float
    attention: list[float]


class ExtractiveReader:
    def __init__(self, network: ReaderNetwork, tokenizer: Any, runtime: Runtime = DEFAULT_RUNTIME) -> None:
        self._accelerator = runtime.accelerator
        self.network = network.to(self._accelerator.device).eval()
        self.settings = network.settings
        self.tokenizer = tokenizer
        self.inputs = InputBuilder(tokenizer, network.encoder.config, self.settings)

    @property
    def k(self) -> int:
        return self.settings.concepts_read

    @property
    def chooses_concepts(self) -> bool:
        return self.settings.concept_answers

    def read(self, queries: Sequence[Query], name_of: NameOf | None = None) -> list[Reading]:
        """A reading for each query. A long post is read in windows, and the surest one wins."""
        parts = list(batched(queries, _TOKENIZED_AT_ONCE))
        built = zip(parts, map_ahead(self.inputs.build, parts), strict=True)
        return [each for part, inputs in built for each in self._read(part, *inputs, name_of)]

    def _read(
        self,
        queries: Sequence[Query],
        passages: list[Passage],
        inputs: list[ReaderInput],
        name_of: NameOf | None,
    ) -> list[Reading]:
        results = map_in_batches(self._point, inputs, len, self._accelerator.device)
        readings = [Reading()] * len(queries)
        for each, (candidates, answerable, attention) in zip(inputs, results, strict=True):
            query, passage, rival = queries[each.query], passages[each.query], readings[each.query]
            if not candidates:
                continue
            span = choose_span(passage.text, candidates, self.settings.expected_overlap)
            score = calibrated(span.weight, self.settings.calibration)
            if not rival.answer or score * answerable > rival.score * rival.answerable:
                place = passage.in_post(span.start, span.end)
                answer, start, end = say(
                    query.post, passage.tags, *place, wanted_as_written(query.question), name_of
                )
                shares = [0.0] * (max(each.concepts.owners, default=-1) + 1)
                for owner, share in zip(each.concepts.owners, attention, strict=False):
                    shares[owner] += share
                readings[each.query] = Reading(answer, score, start, end, answerable, shares)
        return readings

    def _point(self, inputs: list[ReaderInput]) -> list[_WindowResult]:
        batch = send_to_device(self.inputs.collate(inputs), self._accelerator.device)
        with self._accelerator.autocast():
            pointed, attention = self.network(batch)
        found = spans.best_spans(pointed, [each.window for each in inputs], _LONGEST_ANSWER, _CANDIDATES)
        shares: list[list[float]] = [[]] * len(inputs)
        if attention is not None and self.settings.concept_answers:
            shares = concept_choice(attention, batch).exp().tolist()
        elif attention is not None:  # what the likely first tokens of the answer attended to
            shares = (pointed[:, 1:, :1].softmax(dim=1) * attention[:, 1:]).sum(dim=1).tolist()
        return [_WindowResult(*result, row) for result, row in zip(found, shares, strict=True)]
