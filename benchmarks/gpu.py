"""The reader on a GPU: its agreement with the CPU, and its speed beside a question-at-a-time loop on the
same card, and training. It downloads nothing.

python -m benchmarks.gpu [--device cuda] [--questions 20000] [--steps 200] [--layers 12]
"""

import argparse
import random
import time
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
import torch
from transformers import AutoModelForQuestionAnswering, BertConfig, BertForQuestionAnswering, BertTokenizer

from benchmarks.baselines.one_by_one import likeliest_spans
from tkr_search.models.hub import load_tokenizer
from tkr_search.models.on_torch import TorchModel, as_tensors
from tkr_search.models.runtime import Runtime
from tkr_search.reader.extractive import ExtractiveReader
from tkr_search.reader.network import ReaderNetwork
from tkr_search.reader.protocol import Query
from tkr_search.reader.settings import ReaderSettings
from tkr_search.training.reader import train_reader
from tkr_search.training.reader_examples import ReaderExample
from tkr_search.training.recipes import ReaderRecipe, Schedule

_WORDS = [a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in "bdfgklmnprst"]


def save_random_encoder(folder: str | Path, layers: int = 12) -> str:
    """Saves a BERT of random weights, and gives its folder. With 12 layers it has roberta-base's size."""
    entries = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "?", *_WORDS]
    torch.manual_seed(0)
    sizes = {"num_attention_heads": layers, "hidden_size": 64 * layers, "intermediate_size": 256 * layers}
    config = BertConfig(vocab_size=len(entries), num_hidden_layers=layers, **sizes)
    BertForQuestionAnswering(config).save_pretrained(folder)
    BertTokenizer(vocab={entry: at for at, entry in enumerate(entries)}).save_pretrained(folder)
    return str(folder)


def random_reader(encoder: str, runtime: Runtime) -> ExtractiveReader:
    """An untrained reader. Its fusion is not residual, or it would start at zero and never show."""
    torch.manual_seed(0)
    network = ReaderNetwork(encoder, ReaderSettings(residual=False, concept_answers=True))
    return ExtractiveReader(TorchModel(network, encoder, runtime), network.settings)


def made_up_queries(count: int) -> list[Query]:
    """Questions and posts of nonsense words, about as long as TweetQA's."""
    dice = random.Random(0)

    def words(fewest: int, most: int) -> str:
        return " ".join(dice.choices(_WORDS, k=dice.randint(fewest, most)))

    return [
        Query(f"{words(5, 12)}?", words(20, 60), [(words(1, 2), 1 / rank) for rank in range(1, 9)])
        for _ in range(count)
    ]


def train_on_first_words(encoder: str, folder: Path, steps: int, runtime: Runtime) -> dict[str, float]:
    """Trains a reader to answer with a post's first word, 16 questions a step, and gives its report."""
    examples = [ReaderExample(each, each.post.split()[:1]) for each in made_up_queries(1000)]
    schedule = Schedule(max_steps=steps, batch_size=16, learning_rate=1e-3, lora_rank=16)
    recipe = ReaderRecipe(encoder, schedule, settings=ReaderSettings(concept_answers=True))
    return train_reader(examples, folder, recipe, runtime)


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
    parser.add_argument("--layers", type=int, default=12, help="the width grows with them")
    arguments = parser.parse_args()
    runtime = Runtime(arguments.device)
    device, queries = runtime.device, made_up_queries(arguments.questions)
    with TemporaryDirectory() as folder:
        encoder = save_random_encoder(folder, arguments.layers)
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
