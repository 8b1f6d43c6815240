"""The reader that writes its answer, for those that are no span of the post (section 4.7)."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
import transformers

from tkr_search.models.hub import from_hub, load_tokenizer
from tkr_search.models.on_torch import map_in_batches
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.reader.passage import make_passage
from tkr_search.reader.protocol import NameOf, Query, Reading
from tkr_search.reader.span_labels import overlapping_spans
from tkr_search.reader.wording import say, wanted_as_written, wordings

_WINDOW_TOKENS, _OVERLAP_TOKENS = 320, 64
_INSTRUCTION = "Answer the question about the tweet."
_LONGEST_PROMPT = 512
_LONGEST_ANSWER = 24


class _Prompt(NamedTuple):
    query: int
    token_ids: list[int]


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
        self._device = runtime.device
        # Not in mixed precision: T5 overflows in fp16.
        self._model = (
            from_hub(transformers.AutoModelForSeq2SeqLM, name, dtype=torch.float32).to(self._device).eval()
        )
        self._tokenizer = load_tokenizer(name)

    def _windows(self, post: str) -> list[str]:
        offsets = self._tokenizer(post, add_special_tokens=False).encodings[0].offsets
        firsts = range(0, max(1, len(offsets) - _OVERLAP_TOKENS), _WINDOW_TOKENS - _OVERLAP_TOKENS)
        windows = (offsets[first : first + _WINDOW_TOKENS] for first in firsts)
        return [post[window[0][0] : window[-1][1]] for window in windows if window]

    def read(self, queries: Sequence[Query], name_of: NameOf | None = None) -> list[Reading]:
        prompts = [
            _Prompt(
                at,
                self._tokenizer.encode(make_prompt(query, text), truncation=True, max_length=_LONGEST_PROMPT),
            )
            for at, query in enumerate(queries)
            for text in self._windows(query.post)
        ]
        written = map_in_batches(self._write, prompts, lambda prompt: len(prompt.token_ids), self._device)
        readings = [Reading()] * len(queries)
        for prompt, (answer, score) in zip(prompts, written, strict=True):
            if answer and score >= readings[prompt.query].score:
                readings[prompt.query] = _locate_answer(queries[prompt.query], answer, score, name_of)
        return readings

    def _write(self, prompts: list[_Prompt]) -> list[tuple[str, float]]:
        batch = self._tokenizer.pad(
            {"input_ids": [prompt.token_ids for prompt in prompts]}, return_tensors="pt"
        )
        output = self._model.generate(
            **batch.to(self._device),
            max_new_tokens=_LONGEST_ANSWER,
            min_length=0,
            num_beams=1,
            do_sample=False,
            output_scores=True,
            return_dict_in_generate=True,
        )
        steps = self._model.compute_transition_scores(output.sequences, output.scores, normalize_logits=True)
        scores = (
            steps.masked_fill(output.sequences[:, 1:] == self._tokenizer.pad_token_id, 0).sum(dim=1).exp()
        )
        answers = self._tokenizer.batch_decode(output.sequences, skip_special_tokens=True)
        return list(zip(map(str.strip, answers), scores.tolist(), strict=True))
