"""A reader of roberta-base's size with random weights, and made-up questions. It downloads nothing."""

import random
from pathlib import Path

import torch
from transformers import BertConfig, BertForQuestionAnswering, BertTokenizer

from tkr_search.models.on_torch import TorchModel
from tkr_search.models.runtime import Runtime
from tkr_search.reader.extractive import ExtractiveReader
from tkr_search.reader.network import ReaderNetwork
from tkr_search.reader.protocol import Query
from tkr_search.reader.settings import ReaderSettings
from tkr_search.training.reader import train_reader
from tkr_search.training.recipes import ReaderExample, ReaderRecipe, Schedule

_WORDS = [a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in "bdfgklmnprst"]


def save_random_encoder(folder: str | Path) -> str:
    entries = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "?", *_WORDS]
    torch.manual_seed(0)
    BertForQuestionAnswering(BertConfig(vocab_size=len(entries))).save_pretrained(folder)
    BertTokenizer(vocab={entry: at for at, entry in enumerate(entries)}).save_pretrained(folder)
    return str(folder)


def random_reader(encoder: str, runtime: Runtime) -> ExtractiveReader:
    """The fusion replaces the encoder's states, or its zero start would leave it out of the output."""
    torch.manual_seed(0)
    network = ReaderNetwork(encoder, ReaderSettings(residual=False, concept_answers=True))
    return ExtractiveReader(TorchModel(network, encoder, runtime), network.settings)


def made_up_queries(count: int) -> list[Query]:
    """About as long as TweetQA's."""
    dice = random.Random(0)

    def words(fewest: int, most: int) -> str:
        return " ".join(dice.choices(_WORDS, k=dice.randint(fewest, most)))

    return [
        Query(f"{words(5, 12)}?", words(20, 60), [(words(1, 2), 1 / rank) for rank in range(1, 9)])
        for _ in range(count)
    ]


def train_on_first_words(encoder: str, folder: Path, steps: int, runtime: Runtime) -> dict[str, float]:
    """The report of a reader that learns to answer with a post's first word, 16 questions a step."""
    examples = [ReaderExample(each, each.post.split()[:1]) for each in made_up_queries(1000)]
    schedule = Schedule(max_steps=steps, batch_size=16, learning_rate=1e-3, lora_rank=16)
    recipe = ReaderRecipe(encoder, schedule, settings=ReaderSettings(concept_answers=True))
    return train_reader(examples, folder, recipe, runtime)
