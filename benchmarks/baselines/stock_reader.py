"""A SQuAD model as it comes, giving its likeliest span."""

from collections.abc import Sequence
from functools import partial

import torch
from transformers import AutoModelForQuestionAnswering

from benchmarks.baselines.one_by_one import STOCK, likeliest_spans
from tkr_search.models.hub import from_hub, load_tokenizer
from tkr_search.models.on_torch import map_in_batches


def stock_answers(pairs: Sequence[tuple[str, str]], name: str = STOCK) -> list[str]:
    """The model's answer to each pair of a question and a post."""
    model, tokenizer = from_hub(AutoModelForQuestionAnswering, name), load_tokenizer(name)
    answer = partial(likeliest_spans, model, tokenizer)
    return map_in_batches(answer, pairs, lambda pair: len(tokenizer.encode(*pair)), torch.device("cpu"))
