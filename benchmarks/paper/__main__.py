"""The experiments of the Topic Knowledge Reader paper, by default at its own size. Finished runs are kept
in FOLDER and unfinished ones resume, so the same command can be given again."""

import argparse
from dataclasses import replace
from pathlib import Path

from benchmarks.paper.experiments import Experiments
from benchmarks.paper.results import plot, score_rows, table
from benchmarks.paper.runs import MOST_CONCEPTS, Runs
from benchmarks.paper.systems.wordnet import WordNet
from tkr_search.training.recipes import READER_PRESETS

PAPER = READER_PRESETS["paper"]
EXPERIMENTS = ("table-3", "table-5", "figure-4", "table-7")


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.paper", description=__doc__)
    add = parser.add_argument
    add("tweetqa", type=Path, help="the folder of train.json and dev.json")
    add("store", help="where knowledge comes from")
    add("folder", type=Path)
    add("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS)
    add("--rows", nargs="+", metavar="NAME", help="run only these rows, and TKR")
    add("--encoder", default=PAPER.encoder)
    add("--epochs", type=float, default=PAPER.schedule.epochs)
    add("--learning-rate", type=float, default=PAPER.schedule.learning_rate)
    add("--generative", default="google/flan-t5-base", help="the generative reader")
    add("--pretraining-steps", type=int, default=300, help="of the TweetBERT encoder, on the store's posts")
    add("-k", nargs="+", type=int, choices=range(1, MOST_CONCEPTS + 1), metavar="K", default=range(2, 19, 2))
    add("--thresholds", nargs="+", type=float, default=(1.0, 0.8, 0.6, 0.4, 0.2, 0.0))
    return parser


def main() -> None:
    given = parser().parse_args()
    rates = {"epochs": float(given.epochs), "learning_rate": given.learning_rate, "checkpoint_every": 50}
    schedule = replace(PAPER.schedule, **rates)
    runs, ks = Runs(given.tweetqa, given.store, given.folder), sorted(given.k)
    experiments = Experiments(
        runs, replace(PAPER, encoder=given.encoder, schedule=schedule, validation_share=0)
    )
    tables = {
        "table-3": experiments.table_3(given.generative, given.pretraining_steps),
        "table-5": experiments.table_5(),
        "figure-4": experiments.figure_4(ks),
        "table-7": experiments.table_7(given.thresholds),
    }
    if unknown := set(given.rows or ()).difference(*(tables[each] for each in given.only)):
        parser().error(f"no row is named {', '.join(sorted(unknown))}")
    if "table-3" in given.only and "KAR" in (given.rows or ["KAR"]):
        WordNet()  # so that it fails now, and not hours on
    for experiment in given.only:
        wanted = ("TKR", *(given.rows or tables[experiment]))
        rows = {name: answer for name, answer in tables[experiment].items() if name in wanted}
        if not rows:
            continue
        answers = {"TKR": experiments.tkr()} | {name: answer() for name, answer in rows.items()}
        scores = score_rows(answers, runs.dev)
        print(f"\n{experiment}, on {len(runs.dev):,} questions\n\n{table(list(rows), scores)}", flush=True)
        if experiment == "figure-4" and not given.rows:
            plot({k: scores[f"k = {k}"] for k in ks}, given.folder / "figure-4.png")


if __name__ == "__main__":
    main()
