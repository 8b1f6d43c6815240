"""Rows of the TweetBERT paper's Tables III, VI, IX and XII, and WNUT-17: each preset beside its start.
Finished runs are kept in FOLDER and unfinished ones resume, so the same command can be given again.

python -m benchmarks.tweetbert DATA FOLDER
"""

import argparse
import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy

from benchmarks.saved_runs import cached, train_once
from tkr_search.evaluation.label_scores import accuracy, entity_scores, marginal_performance, pearson
from tkr_search.indexing.files import ReadOptions
from tkr_search.labelling.classifier import Classifier
from tkr_search.labelling.labelled_posts import read_labelled
from tkr_search.labelling.tagged_texts import read_tagged
from tkr_search.labelling.tagger import Tagger
from tkr_search.training.classifier import split_labelled
from tkr_search.training.recipes import PRETRAINING_PRESETS

Outcomes = list[tuple[Any, Any]]  # for each text, what was said and what is true
_SHORT, _LONG = 60, 340  # steps
_METRICS = {"entity F1": lambda *both: entity_scores(*both).f1, "accuracy": accuracy, "Pearson": pearson}
_RESAMPLES = 1000
_MOST_SCORED = 1500
STARTS = {"v1": "bert", "v2": "albert"}
# BERT's is above the classifier's default, since these runs are short.
_LEARNING_RATES = {"bert": 1e-4, "albert": 3e-5}
_COLUMNS = (
    "| task | table | metric | encoder | ours | against its start | marginal | the paper's | its marginal |"
)


class Task(NamedTuple):
    """A task to fine-tune on. `scored_on` is a file, or the share of `file` that is held out."""

    table: str
    metric: Literal["entity F1", "accuracy", "Pearson"]
    file: str
    scored_on: str | float
    steps: int
    published: dict[str, float]


def _public(table: str, metric: str, name: str, scored_on: str, steps: int, *published: float) -> Task:
    files = (f"tasks/{name.format(part)}.gz" for part in ("train", scored_on))
    return Task(table, metric, *files, steps, dict(zip(("bert", "v1"), published, strict=False)))


def _twitter(name: str, share: float, *published: float) -> Task:
    figures = dict(zip(("bert", "v1", "albert", "v2"), published, strict=True))
    return Task("XII", "accuracy", f"classification/{name}.csv.gz", share, _SHORT, figures)


TASKS = {
    "stsb": _public("III", "Pearson", "stsb_{}.tsv", "dev", _SHORT, 86.51, 90.2),
    "rte": _public("III", "accuracy", "rte_{}.tsv", "dev", _SHORT, 70.11, 75.23),
    "ncbi": _public("VI", "entity F1", "ncbi_disease_{}.conll", "test", _LONG, 88.6, 89.7),
    "bc5cdr": _public("VI", "entity F1", "bc5cdr_{}.conll", "test", _SHORT),
    "chemprot": _public("VI", "accuracy", "chemprot_{}.jsonl", "test", _SHORT, 73.74, 85.63),
    "scicite": _public("IX", "accuracy", "scicite_{}.jsonl", "test", _SHORT, 84.33, 88.5),
    "scierc": _public("IX", "accuracy", "scierc_relations_{}.jsonl", "test", _SHORT, 63.55, 68.85),
    "wnut17": _public("none", "entity F1", "wnut17_{}.conll", "test", _LONG),
    "airline": _twitter("airline_sentiment", 0.1, 85.2, 89.0, 87.08, 92.99),
    "sentiment140": _twitter("sentiment140_train_30k", 0.04, 85.63, 92.74, 90.59, 95.18),
    "political": _twitter("political_social_media", 0.2, 69.99, 75.13, 69.57, 78.79),
    "gender": _twitter("gender_partial", 0.2, 80.65, 85.02, 82.22, 89.75),
}


def _sampled(examples: Sequence[Any]) -> Sequence[Any]:
    return examples if len(examples) <= _MOST_SCORED else random.Random(0).sample(examples, _MOST_SCORED)


def outcomes(model: Path, task: Task, data: Path) -> Outcomes:
    file = data / (task.scored_on if isinstance(task.scored_on, str) else task.file)
    if task.metric == "entity F1":
        texts, true = zip(*_sampled(read_tagged(file, ReadOptions())), strict=True)
        return list(zip(Tagger.load(model).tag(texts), true, strict=True))
    examples = read_labelled(file, ReadOptions())
    if isinstance(task.scored_on, float):
        examples = split_labelled(examples, task.scored_on)[1]
    texts, true = zip(*_sampled(examples), strict=True)
    labels = Classifier.load(model).classify(texts)
    return list(
        zip((each.score if task.metric == "Pearson" else each.label for each in labels), true, strict=True)
    )


def figures(found: Outcomes, task: Task) -> numpy.ndarray:
    """The task's metric, then its value on each resample. Resamples are the same for every model."""
    dice = random.Random(0)
    samples = [found, *(dice.choices(found, k=len(found)) for _ in range(_RESAMPLES))]
    return numpy.array([_METRICS[task.metric](*zip(*sample, strict=True)) or 0.0 for sample in samples])


def with_interval(values: numpy.ndarray, sign: str = "") -> str:
    low, high = numpy.percentile(values[1:], [2.5, 97.5])
    return f"{values[0]:{sign}.1f} ({low:{sign}.1f} to {high:{sign}.1f})"


def prepare_encoder(name: str, given: argparse.Namespace) -> str:
    if name not in PRETRAINING_PRESETS:
        return next(PRETRAINING_PRESETS[preset].encoder for preset, start in STARTS.items() if start == name)
    command = ("pretrain", given.data / "corpus", "--preset", name)
    train_once(given.folder / name, given.pretraining_steps, *command)
    return str(given.folder / name)


def train_and_score(name: str, encoder: str, given: argparse.Namespace) -> numpy.ndarray:
    task, folder = TASKS[name], given.folder / f"{name}-{encoder}"
    command = ["train", "tagger" if task.metric == "entity F1" else "classifier", given.data / task.file]
    share = task.scored_on if isinstance(task.scored_on, float) else 0
    options = ["--validation-share", share, "--learning-rate", _LEARNING_RATES[STARTS.get(encoder, encoder)]]
    train_once(
        folder, given.steps or task.steps, *command, *options, "--encoder", prepare_encoder(encoder, given)
    )
    return figures(cached(folder / "outcomes.pickle", partial(outcomes, folder, task, given.data)), task)


def _marginal(own: float | None, start: float | None) -> str:
    gain = None if own is None or start is None else marginal_performance(own, start)
    return "" if gain is None else f"{gain:+.1f}"


def cells(task: Task, encoder: str, measured: dict[str, numpy.ndarray]) -> list[str]:
    own, start = measured[encoder], measured.get(STARTS.get(encoder))
    gains = ["", ""] if start is None else [with_interval(own - start, "+"), _marginal(own[0], start[0])]
    theirs, their_start = task.published.get(encoder), task.published.get(STARTS.get(encoder))
    return [with_interval(own), *gains, f"{theirs:.1f}" if theirs else "", _marginal(theirs, their_start)]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.tweetbert", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpus/, tasks/ and classification/")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    encoders = ["bert", "v1", "albert", "v2"]
    parser.add_argument(
        "--encoders", nargs="+", choices=encoders, help="default: all for Table XII, else two"
    )
    parser.add_argument("--pretraining-steps", type=int, default=300)
    parser.add_argument("--steps", type=int, help="of fine-tuning; by default each task has its own")
    given = parser.parse_args()
    print(_COLUMNS, "|---" * 9 + "|", sep="\n")
    for name in given.tasks:
        task, measured = TASKS[name], {}
        wanted = given.encoders or encoders[: 4 if task.table == "XII" else 2]
        for encoder in sorted(wanted, key=encoders.index):
            measured[encoder] = train_and_score(name, encoder, given)
            row = [name, task.table, task.metric, encoder, *cells(task, encoder, measured)]
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
