"""The four systems of Table 3 that are no setting of our reader. Each is small, and none ships."""

from functools import partial

from benchmarks.paper.systems.bidaf import BiDAF
from benchmarks.paper.systems.generators import BertGeneration, GenerativeQA
from benchmarks.paper.systems.kar import KAR
from benchmarks.paper.systems.training import answer_with_spans, answer_with_text

# Each takes training examples, queries, a recipe and a folder for checkpoints, and gives answers.
SYSTEMS = {
    "BiDAF": partial(answer_with_spans, BiDAF),
    "Generative QA": partial(answer_with_text, GenerativeQA),
    "BERT Generation": partial(answer_with_text, BertGeneration),
    "KAR": partial(answer_with_spans, KAR),
}
