"""The four systems of Table 3 that are no setting of our reader. Each is small, and none ships."""

from functools import partial

from benchmarks.paper.systems.bidaf import BiDAF
from benchmarks.paper.systems.generators import BertGeneration, GenerativeQA
from benchmarks.paper.systems.kar import KAR
from benchmarks.paper.systems.training import by_generating, by_pointing

# Each takes training examples, queries, a recipe and a folder for checkpoints, and gives answers.
SYSTEMS = {
    "BiDAF": partial(by_pointing, BiDAF),
    "Generative QA": partial(by_generating, GenerativeQA),
    "BERT Generation": partial(by_generating, BertGeneration),
    "KAR": partial(by_pointing, KAR),
}
