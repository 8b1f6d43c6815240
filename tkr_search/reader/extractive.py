"""The reader that answers with a span of the post."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy

from tkr_search.indexing.batches import batched
from tkr_search.models import spans
from tkr_search.models.inputs import map_ahead
from tkr_search.models.loading import Model
from tkr_search.reader.decoding import calibrated, choose_span
from tkr_search.reader.inputs import InputBuilder, ReaderInput
from tkr_search.reader.passage import Passage
from tkr_search.reader.protocol import NameOf, Query, Reading
from tkr_search.reader.settings import ReaderSettings
from tkr_search.reader.wording import say, wanted_as_written

_LONGEST_ANSWER = 30
_CANDIDATES = 20
_TOKENIZED_AT_ONCE = 1024


class _WindowResult(NamedTuple):
    candidates: list[spans.Span]
    answerable: float
    attention: list[float]


def _decode(outputs: list[numpy.ndarray], inputs: list[ReaderInput]) -> list[_WindowResult]:
    pointed, *attention = outputs
    found = spans.best_spans(pointed, [each.window for each in inputs], _LONGEST_ANSWER, _CANDIDATES)
    shares = attention[0].tolist() if attention else [[]] * len(inputs)
    return [_WindowResult(*result, row) for result, row in zip(found, shares, strict=True)]


class ExtractiveReader:
    """Answers a question with the span of the post that its network points at."""

    def __init__(self, model: Model, settings: ReaderSettings) -> None:
        self.model, self.settings = model, settings
        self.inputs = InputBuilder(model.tokenizer, settings)

    @property
    def k(self) -> int:
        return self.settings.concepts_read

    @property
    def chooses_concepts(self) -> bool:
        return self.settings.concept_answers

    def read(self, queries: Sequence[Query], name_of: NameOf | None = None) -> list[Reading]:
        """Gives a reading for each query. A long post is read in windows, and the surest one wins."""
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
        results = self.model.run(inputs, self.inputs.collate, _decode)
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
