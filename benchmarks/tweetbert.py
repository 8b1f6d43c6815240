"""Table XII of the TweetBERT paper, for each preset and the encoder that it starts from. Finished runs
are kept in FOLDER and unfinished ones resume, so the same command can be given again.

python -m benchmarks.tweetbert CORPUS CLASSIFICATION_FOLDER FOLDER [--task NAME]... [--pretraining-steps N]
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.processes import trained
from tkr_search.evaluation.classification import marginal_performance
from tkr_search.evaluation.significance import bootstrap_mean
from tkr_search.training.pretraining_recipes import PRESETS


class Task(NamedTuple):
    file: str
    steps: int
    validation_share: float
    published: dict[str, tuple[float, float]]  # the accuracy of each preset's starting encoder, and its own


TASKS = {
    "airline": Task("airline_sentiment.csv.gz", 600, 0.1, {"v1": (85.2, 89.0), "v2": (87.08, 92.99)}),
    "sentiment140": Task(
        "sentiment140_train_30k.csv.gz", 150, 0.04, {"v1": (85.63, 92.74), "v2": (90.59, 95.18)}
    ),
    "political": Task(
        "political_social_media.csv.gz", 150, 0.2, {"v1": (69.99, 75.13), "v2": (69.57, 78.79)}
    ),
    "gender": Task("gender_partial.csv.gz", 150, 0.2, {"v1": (80.65, 85.02), "v2": (82.22, 89.75)}),
}


def row(name: str, record: dict[str, Any], published: float) -> str:
    size = record["validation_examples"]
    right = round(record["accuracy"] * size / 100)
    mean, low, high = bootstrap_mean([100] * right + [0] * (size - right))
    ours = f"{mean:.1f} ({low:.1f} to {high:.1f}), macro F1 {record['macro_f1']:.1f}"
    return f"  {name:32} {ours}; paper {published:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("corpus", "tasks", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--task", action="append", choices=TASKS)
    parser.add_argument("--pretraining-steps", type=int, default=700)
    arguments = parser.parse_args()
    for preset, recipe in PRESETS.items():
        adapted = arguments.folder / preset
        record = trained(
            adapted, arguments.pretraining_steps, "pretrain", arguments.corpus, "--preset", preset
        )
        print(f"{preset}: perplexity {record['perplexity_before']:.1f} to {record['perplexity_after']:.1f}")
        for name in arguments.task or ("airline", "sentiment140"):
            task = TASKS[name]
            command = ["train", "classifier", arguments.tasks / task.file]
            command += ["--validation-share", task.validation_share, "--encoder"]
            start, own = (
                trained(arguments.folder / f"{name}-{preset}-{side}", task.steps, *command, encoder)
                for side, encoder in (("start", recipe.encoder), ("adapted", adapted))
            )
            theirs = task.published[preset]
            print(f"{name}, accuracy on {own['validation_examples']:,} posts")
            print(row(recipe.encoder, start, theirs[0]), row(preset, own, theirs[1]), sep="\n")
            gains = (
                marginal_performance(own["accuracy"], start["accuracy"]),
                marginal_performance(*theirs[::-1]),
            )
            print(
                "  marginal performance {:+.1f}; paper {:+.1f}".format(*(gain or 0 for gain in gains)),
                flush=True,
            )


if __name__ == "__main__":
    main()
