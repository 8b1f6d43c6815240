"""`tkr ask` beside the release's, and `tkr answer` on TweetQA dev beside a question-at-a-time script."""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean, median

import orjson

from benchmarks.baselines.one_by_one import STOCK
from benchmarks.processes import Measured, measure, tkr
from benchmarks.reporting import load_questions
from benchmarks.speed import released
from tkr_search.evaluation.metrics import bleu_1

_QUESTIONS = {
    "to the store": ["Who is the mayor of Calgary?"],
    "about a post": ["Who won?", "--tweet", "Ada Quill won the race"],
}
_ROUNDS = 3
Command = Callable[..., Measured]


def commands(tweetqa: Path, corpus_store: Path, scratch: Path) -> tuple[Command, Command]:
    """Ours and the release's, each on its own copy of the store, with TweetQA's training tweets added."""

    def on_a_copy(command: Command, store: Path) -> Command:
        copy = shutil.copy(store, scratch / f"with-train-{store.name}")
        command("index", tweetqa / "train.json", "--store", copy)
        return lambda *arguments: command(*arguments, "--store", copy)

    theirs = partial(released.tkr, scratch)
    return on_a_copy(tkr, corpus_store), on_a_copy(theirs, released.store_beside(corpus_store))


def one_question(ours: Command, theirs: Command) -> None:
    """The first round downloads and converts what is missing, and does not count."""
    for name, asked in _QUESTIONS.items():
        rounds = [[each("ask", *asked).seconds for each in (ours, theirs)] for _ in range(1 + _ROUNDS)]
        now, before = map(median, zip(*rounds[1:], strict=True))
        print(f"tkr ask {name}: {now:.1f} s; released {before:.1f} s, {before / now:.1f}x", flush=True)


def tweetqa_dev(ours: Command, theirs: Command, dev: Path, folder: Path) -> None:
    """The answers are left in `folder`."""
    for options in (["--reader", STOCK], ["--fast"], []):  # so that no timed run downloads or converts
        ours("ask", *_QUESTIONS["about a post"], *options)
    questions = load_questions(str(dev))
    baseline = measure(sys.executable, "-m", "benchmarks.baselines.one_by_one", dev)

    def report(name: str, run: Measured) -> None:
        answers = (orjson.loads(line)["answer"] or "" for line in run.output.splitlines())
        bleu = 100 * fmean(
            bleu_1(said, asked.answers) for said, asked in zip(answers, questions, strict=True)
        )
        speed = f"{run.seconds:.0f} s, {baseline.seconds / run.seconds:.2f}x"
        print(f"{name}: {speed}, BLEU-1 {bleu:.2f}, {run.megabytes:,.0f} MB", flush=True)
        (folder / f"{name.replace(' ', '_')}.jsonl").write_text(run.output)

    report("a question at a time", baseline)
    report("released tkr answer", theirs("answer", dev))
    for options in ([], ["--fast"], ["--no-int8"]):
        report(" ".join(["tkr answer", *options]), ours("answer", dev, *options))
