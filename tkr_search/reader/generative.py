"""The reader that writes its answer, for those that are no span of the post (section 4.7)."""

from collections.abc import Sequence
from functools import partial

from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.writers import load_writer
from tkr_search.reader.passage import make_passage
from tkr_search.reader.protocol import NameOf, Query, Reading
from tkr_search.reader.span_labels import overlapping_spans
from tkr_search.reader.wording import say, wanted_as_written, wordings

_WINDOW_TOKENS, _OVERLAP_TOKENS = 320, 64
_INSTRUCTION = "Answer the question about the tweet."
_LONGEST_ANSWER = 24


def make_prompt(query: Query, text: str) -> str:
    background = (
        f"Background: {', '.join(concept for concept, _ in query.concepts)}\n" if query.concepts else ""
    )
    return f"{_INSTRUCTION}\n{background}Question: {query.question}\nTweet: {text}\nAnswer:"


def _locate_answer(query: Query, answer: str, score: float, name_of: NameOf | None) -> Reading:
    """Finds the post's span nearest to a generated answer, and takes its wording if the words agree."""
    passage = make_passage(query.post, True)
    nearest = overlapping_spans(passage.text, passage.words, [answer], partial(wordings, query.post, passage))
    if not nearest:
        return Reading(answer, score, answerable=1.0)
    place = passage.in_post(*nearest[0][:2])
    said, start, end = say(query.post, passage.tags, *place, wanted_as_written(query.question), name_of)
    return Reading(said if nearest[0][2] == 1 else answer, score, start, end, answerable=1.0)


class GenerativeReader:
    """Answers with a sequence-to-sequence model. The score is the answer's probability, uncalibrated."""

    k = 8
    chooses_concepts = False

    def __init__(self, name: str, runtime: Runtime = DEFAULT_RUNTIME) -> None:
        self._writer = load_writer(name, runtime)

    def _windows(self, post: str) -> list[str]:
        offsets = self._writer.tokenizer.pieces([post])[0].offsets
        firsts = range(0, max(1, len(offsets) - _OVERLAP_TOKENS), _WINDOW_TOKENS - _OVERLAP_TOKENS)
        windows = (offsets[first : first + _WINDOW_TOKENS] for first in firsts)
        return [post[window[0][0] : window[-1][1]] for window in windows if window]

    def read(self, queries: Sequence[Query], name_of: NameOf | None = None) -> list[Reading]:
        windows = [(at, text) for at, query in enumerate(queries) for text in self._windows(query.post)]
        prompts = [make_prompt(queries[at], text) for at, text in windows]
        readings = [Reading()] * len(queries)
        for (at, _), [reply] in zip(windows, self._writer.write(prompts, 1, _LONGEST_ANSWER), strict=True):
            if reply.text and reply.probability >= readings[at].score:
                readings[at] = _locate_answer(queries[at], *reply, name_of)
        return readings
