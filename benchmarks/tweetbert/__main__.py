"""Rows of the TweetBERT paper's Tables III, VI, IX and XII, and WNUT-17: each preset beside its start.
Finished runs are kept in FOLDER and unfinished ones resume, so the same command can be given again."""

import argparse
from functools import partial
from pathlib import Path

import numpy

from benchmarks.resuming import kept, trained
from benchmarks.tweetbert.scoring import figures, outcomes, with_interval
from benchmarks.tweetbert.tasks import TASKS, Task
from tkr_search.evaluation.label_scores import marginal_performance
from tkr_search.training.recipes import PRETRAINING_PRESETS

STARTS = {"v1": "bert", "v2": "albert"}
_LEARNING_RATE = 1e-4  # above the classifier's default, since these runs are short
_COLUMNS = (
    "| task | table | metric | encoder | ours | against its start | marginal | the paper's | its marginal |"
)


def encoder_of(name: str, given: argparse.Namespace) -> str:
    if name not in PRETRAINING_PRESETS:
        return next(PRETRAINING_PRESETS[preset].encoder for preset, start in STARTS.items() if start == name)
    command = ("pretrain", given.data / "corpus", "--preset", name)
    trained(given.folder / name, given.pretraining_steps, *command)
    return str(given.folder / name)


def run(name: str, encoder: str, given: argparse.Namespace) -> numpy.ndarray:
    task, folder = TASKS[name], given.folder / f"{name}-{encoder}"
    command = ["train", "tagger" if task.metric == "entity F1" else "classifier", given.data / task.file]
    share = task.scored_on if isinstance(task.scored_on, float) else 0
    options = ["--validation-share", share, "--learning-rate", _LEARNING_RATE]
    trained(folder, task.steps, *command, *options, "--encoder", encoder_of(encoder, given))
    return figures(kept(folder / "outcomes.pickle", partial(outcomes, folder, task, given.data)), task)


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
    given = parser.parse_args()
    print(_COLUMNS, "|---" * 9 + "|", sep="\n")
    for name in given.tasks:
        task, measured = TASKS[name], {}
        wanted = given.encoders or encoders[: 4 if task.table == "XII" else 2]
        for encoder in sorted(wanted, key=encoders.index):
            measured[encoder] = run(name, encoder, given)
            row = [name, task.table, task.metric, encoder, *cells(task, encoder, measured)]
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
