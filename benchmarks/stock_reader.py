"""The baseline: a SQuAD model as it comes, giving its likeliest span."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForQuestionAnswering

from tkr_search.models.batching import map_in_batches
from tkr_search.models.hub import from_hub, load_tokenizer

STOCK = "deepset/roberta-base-squad2"
_LONGEST_ANSWER = 30


def stock_answers(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """For each question and post."""
    model, tokenizer = from_hub(AutoModelForQuestionAnswering, STOCK), load_tokenizer(STOCK)

    def answer(some: list[tuple[str, str]]) -> list[str]:
        batch = tokenizer(some, padding=True, truncation="only_second", max_length=384, return_tensors="pt")
        output, answers = model(**batch), []
        for row, (_, post) in enumerate(some):
            encoding = batch.encodings[row]
            in_post = torch.tensor([part == 1 for part in encoding.sequence_ids])
            allowed = (in_post[:, None] & in_post).triu().tril(_LONGEST_ANSWER - 1)
            scores = (output.start_logits[row, :, None] + output.end_logits[row]).masked_fill(~allowed, -1e9)
            first, last = divmod(int(scores.argmax()), len(in_post))
            answers.append(post[encoding.offsets[first][0] : encoding.offsets[last][1]])
        return answers

    return map_in_batches(answer, pairs, lambda pair: len(tokenizer.encode(*pair)), torch.device("cpu"))
