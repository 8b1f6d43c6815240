"""A model's figure on a task, and on resamples of the texts that it is scored on."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy

from benchmarks.tweetbert.tasks import Task
from tkr_search.evaluation.label_scores import accuracy, entity_scores, pearson
from tkr_search.indexing.files import ReadOptions
from tkr_search.labelling.classifier import Classifier
from tkr_search.labelling.labelled_posts import read_labelled
from tkr_search.labelling.tagged_texts import read_tagged
from tkr_search.labelling.tagger import Tagger
from tkr_search.training.classifier import split

Outcomes = list[tuple[Any, Any]]  # for each text, what was said and what is true
_METRICS = {"entity F1": lambda *both: entity_scores(*both).f1, "accuracy": accuracy, "Pearson": pearson}
_RESAMPLES = 1000
_MOST_SCORED = 1500


def _sampled(examples: Sequence[Any]) -> Sequence[Any]:
    return examples if len(examples) <= _MOST_SCORED else random.Random(0).sample(examples, _MOST_SCORED)


def outcomes(model: Path, task: Task, data: Path) -> Outcomes:
    file = data / (task.scored_on if isinstance(task.scored_on, str) else task.file)
    if task.metric == "entity F1":
        texts, true = zip(*_sampled(read_tagged(file, ReadOptions())), strict=True)
        return list(zip(Tagger.load(model).tag(texts), true, strict=True))
    examples = read_labelled(file, ReadOptions())
    if isinstance(task.scored_on, float):
        examples = split(examples, task.scored_on)[1]
    texts, true = zip(*_sampled(examples), strict=True)
    labels = Classifier.load(model).classify(texts)
    return list(
        zip((each.score if task.metric == "Pearson" else each.label for each in labels), true, strict=True)
    )


def figures(found: Outcomes, task: Task) -> numpy.ndarray:
    """The figure itself, and then those of the resamples, which are the same for every model."""
    dice = random.Random(0)
    samples = [found, *(dice.choices(found, k=len(found)) for _ in range(_RESAMPLES))]
    return numpy.array([_METRICS[task.metric](*zip(*sample, strict=True)) or 0.0 for sample in samples])


def with_interval(values: numpy.ndarray, sign: str = "") -> str:
    low, high = numpy.percentile(values[1:], [2.5, 97.5])
    return f"{values[0]:{sign}.1f} ({low:{sign}.1f} to {high:{sign}.1f})"
