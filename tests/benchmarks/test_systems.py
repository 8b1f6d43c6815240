import os
import random
from dataclasses import replace

import pytest
import torch

from benchmarks.paper.systems import SYSTEMS
from benchmarks.paper.systems.kar import Connections
from benchmarks.paper.systems.wordnet import WordNet
from tkr_search.indexing.errors import TkrError
from tkr_search.models.hub import load_tokenizer
from tkr_search.reader.protocol import Query
from tkr_search.training.reader_examples import ReaderExample
from tkr_search.training.recipes import READER_PRESETS, Schedule

THINGS = "bridge river school shelter road launch town water rain night".split()


@pytest.fixture(scope="module")
def wordnet():
    try:
        return WordNet()
    except TkrError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def toy_task(writes):
    """Which of two things is open, or closed. A system that writes must also say a word of no post."""
    examples = []
    for opened in THINGS:
        for closed in sorted(set(THINGS) - {opened}):
            for post in (f"{opened} open , {closed} closed", f"{closed} closed , {opened} open"):
                answers = {"what is open": opened, "what is closed": closed} | (
                    {"why": "flood"} if writes else {}
                )
                examples += [ReaderExample(Query(asked, post), [said]) for asked, said in answers.items()]
    random.Random(0).shuffle(examples)
    return examples[40:], examples[:40]


@pytest.mark.parametrize("name", SYSTEMS)
def test_each_system_learns_a_toy_task(name, tiny_encoder, tmp_path, request):
    if name == "KAR":
        request.getfixturevalue("wordnet")
    training, unseen = toy_task(writes="Generati" in name)
    schedule = Schedule(max_steps=200, learning_rate=4e-3)
    recipe = replace(READER_PRESETS["paper"], encoder=tiny_encoder, schedule=schedule)
    said = SYSTEMS[name](training, [each.query for each in unseen], recipe, tmp_path)
    assert sum([answer] == each.answers for answer, each in zip(said, unseen, strict=True)) >= 38


def test_wordnet_connects_words_within_three_relations_whatever_their_endings(wordnet):
    assert wordnet.connects("parrots", "bird") and wordnet.connects("geese", "ducks")
    assert not wordnet.connects("parrot", "ballot") and not wordnet.connects("osselby", "osselby")


def test_kar_connects_the_first_pieces_of_words(wordnet, tiny_encoder):
    ids = load_tokenizer(tiny_encoder)("parrot osselby bird").input_ids  # "parrot" is in six pieces
    assert Connections(tiny_encoder)(torch.tensor([ids]))[0].nonzero().tolist() == [[1, 8], [8, 1]]
