"""The script that anyone would write: a SQuAD model, a question at a time. It imports nothing of ours.

python -m benchmarks.baselines.one_by_one TWEETQA_FILE MODEL REVISION      (the model must be downloaded)
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

STOCK = "deepset/roberta-base-squad2"
_LONGEST_ANSWER = 30


@torch.inference_mode()
def likeliest_spans(model: Any, tokenizer: Any, pairs: list[tuple[str, str]]) -> list[str]:
    """The likeliest span for each pair of a question and a post."""
    batch = tokenizer(pairs, padding=True, truncation="only_second", max_length=384, return_tensors="pt")
    output, found = model(**batch.to(model.device)), []
    starts, ends = output.start_logits.float().cpu(), output.end_logits.float().cpu()
    for (_, post), encoding, start, end in zip(pairs, batch.encodings, starts, ends, strict=True):
        in_post = torch.tensor([part == 1 for part in encoding.sequence_ids])
        allowed = (in_post[:, None] & in_post).triu().tril(_LONGEST_ANSWER - 1)
        scores = (start[:, None] + end).masked_fill(~allowed, -1e9)
        first, last = divmod(int(scores.argmax()), len(in_post))
        found.append(post[encoding.offsets[first][0] : encoding.offsets[last][1]])
    return found


def main(path: str, name: str, revision: str) -> None:
    model = AutoModelForQuestionAnswering.from_pretrained(name, revision=revision, local_files_only=True)
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, local_files_only=True)
    for record in json.loads(Path(path).read_bytes()):
        [answer] = likeliest_spans(model, tokenizer, [(record["Question"], record["Tweet"])])
        print(json.dumps({"qid": record["qid"], "answer": answer}))


if __name__ == "__main__":
    main(*sys.argv[1:])
