"""Sequence-to-sequence models, which write a reply to a prompt: in 8 bits on a CPU, or else on torch."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

import ctranslate2

from tkr_search.models.cache import CacheEntry
from tkr_search.models.inputs import Reply, Tokenizer
from tkr_search.models.int8 import PerProcess, thread_count
from tkr_search.models.runtime import Runtime

_LONGEST_PROMPT = 512
_PROMPTS_AT_ONCE = 2  # further cores share a prompt, since a question has only a few


class Writer(Protocol):
    tokenizer: Tokenizer

    def write(self, prompts: Sequence[str], replies: int, longest: int) -> list[list[Reply]]:
        """Gives each prompt's likeliest `replies` by beam search, each cut after `longest` tokens."""


class Int8Writer:
    """Runs the T5 that `convert_writer` wrote to a folder. No prompt is padded, so none affects another."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.load(folder)
        side_by_side = min(_PROMPTS_AT_ONCE, thread_count())
        self._translator = PerProcess(
            partial(
                ctranslate2.Translator,
                str(folder),
                inter_threads=side_by_side,
                intra_threads=thread_count() // side_by_side,
            )
        )

    def write(self, prompts: Sequence[str], replies: int, longest: int) -> list[list[Reply]]:
        results = self._translator.get().translate_batch(
            [each.tokens for each in self.tokenizer.encode(prompts, _LONGEST_PROMPT)],
            max_batch_size=1,
            beam_size=replies,
            num_hypotheses=replies,
            length_penalty=0,
            max_decoding_length=longest,
            return_scores=True,
        )
        return [
            [
                Reply(self.tokenizer.join(tokens), math.exp(score))
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result in results
        ]


def load_writer(name: str, runtime: Runtime) -> Writer:
    """Loads a model from the hub or a folder. A T5 is converted once for a CPU, and then needs no torch."""
    entry = None
    if runtime.int8 and runtime.device_type == "cpu":
        entry = CacheEntry("writer", [name], Int8Writer)
        if converted := entry.load():
            return converted
    from tkr_search.models.hub import load_config
    from tkr_search.models.on_torch import TorchWriter

    if entry and load_config(name).model_type == "t5":
        from tkr_search.models.conversion import convert_writer

        return entry.save(partial(convert_writer, name, _LONGEST_PROMPT))
    return TorchWriter(name, _LONGEST_PROMPT, runtime)
