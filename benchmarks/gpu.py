"""The reader on a GPU: its agreement with the CPU, and its speed beside a question-at-a-time loop on the
same card, and training. It downloads nothing.

python -m benchmarks.gpu [--device cuda] [--questions 20000] [--steps 200]
"""

import argparse
import time
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
import torch
from transformers import AutoModelForQuestionAnswering

from benchmarks.baselines.one_by_one import likeliest_spans
from benchmarks.random_reader import made_up_queries, random_reader, save_random_encoder, train_on_first_words
from tkr_search.models.hub import load_tokenizer
from tkr_search.models.on_torch import as_tensors
from tkr_search.models.runtime import Runtime
from tkr_search.reader.extractive import ExtractiveReader


@torch.inference_mode()
def distance_from_cpu(reader: ExtractiveReader, questions: int = 16) -> float:
    """The largest total variation between its start or end probabilities and those of float32 on a CPU."""
    batch = reader.inputs.collate(reader.inputs.build(made_up_queries(questions))[1])
    expected = deepcopy(reader.model.network).cpu().infer(as_tensors(batch))[0].numpy()
    return float(abs(numpy.exp(reader.model(batch)[0]) - numpy.exp(expected)).sum(axis=1).max() / 2)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--questions", type=int, default=20_000)
    parser.add_argument("--steps", type=int, default=200)
    arguments = parser.parse_args()
    runtime = Runtime(arguments.device)
    device, queries = runtime.device, made_up_queries(arguments.questions)
    with TemporaryDirectory() as folder:
        encoder = save_random_encoder(folder)
        reader = random_reader(encoder, runtime)
        stock = AutoModelForQuestionAnswering.from_pretrained(encoder).to(device)
        tokenizer = load_tokenizer(encoder)
        print(f"distance from the CPU's probabilities: {distance_from_cpu(reader):.4f}")
        few = queries[: len(queries) // 20 + 1]
        rates = []
        for some, read in (
            (few, lambda some: [likeliest_spans(stock, tokenizer, [each[:2]]) for each in some]),
            (queries, reader.read),
        ):
            read(few)
            started = time.perf_counter()
            read(some)
            rates.append(len(some) / (time.perf_counter() - started))
        started = time.perf_counter()
        report = train_on_first_words(encoder, Path(folder, "trained"), arguments.steps, runtime)
        print(
            f"{arguments.steps} training steps: {time.perf_counter() - started:.0f} s, F1 {report['f1']:.0f}"
        )
    print(
        f"a question at a time: {rates[0]:,.1f}/s; the reader: {rates[1]:,.1f}/s, {rates[1] / rates[0]:.1f}x"
    )


if __name__ == "__main__":
    main()
