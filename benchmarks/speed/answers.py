"""`tkr ask` beside the release's, and `tkr answer` on TweetQA dev beside a question-at-a-time script."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median

import orjson

from benchmarks.baselines.one_by_one import STOCK
from benchmarks.baselines.stock_reader import stock_answers
from benchmarks.processes import Measured, measure, tkr
from benchmarks.speed.release import Release
from scripts.question_files import load_questions
from tkr_search.evaluation.metrics import bleu_1
from tkr_search.models.identity import PINNED

_QUESTIONS = {
    "to the store": ["Who is the mayor of Calgary?"],
    "about a post": ["Who won?", "--tweet", "Ada Quill won the race"],
}
Command = Callable[..., Measured]


def commands(
    tweetqa: Path, store: Path, release: Release, reader: str, scratch: Path
) -> tuple[Command, Command]:
    """Our command and the release's, each on a copy of its store, with TweetQA's training tweets added."""

    def on_a_copy(command: Command, original: Path) -> Command:
        copy = shutil.copy(original, scratch / f"with-train-{original.name}")
        command("index", tweetqa / "train.json", "--all-languages", "--store", copy)
        return lambda *arguments: command(*arguments, "--store", copy, "--reader", reader)

    return on_a_copy(tkr, store), on_a_copy(release.tkr, release.store)


def time_one_question(ours: Command, theirs: Command, rounds: int) -> None:
    """Prints the median times of `tkr ask`. A first round, which downloads and converts, does not count."""
    for name, asked in _QUESTIONS.items():
        times = [[each("ask", *asked).seconds for each in (ours, theirs)] for _ in range(1 + rounds)]
        now, before = map(median, zip(*times[1:], strict=True))
        print(f"tkr ask {name}: {now:.1f} s; released {before:.1f} s, {before / now:.1f}x", flush=True)


def time_tweetqa_dev(ours: Command, theirs: Command, dev: Path, reader: str, folder: Path) -> None:
    """Prints each system's time and BLEU-1, and leaves its answers in `folder`."""
    stock = STOCK if reader == "default" else reader
    # So that no timed run downloads or converts a model.
    stock_answers([("Who won?", "Ada Quill")], stock)
    for command, options in ((ours, []), (ours, ["--fast"]), (theirs, [])):
        command("ask", *_QUESTIONS["about a post"], *options)
    questions, script = load_questions(str(dev)), "benchmarks.baselines.one_by_one"
    baseline = measure(sys.executable, "-m", script, dev, stock, PINNED.get(stock, "main"))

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
    for options in ([], ["--fast"]):
        report(" ".join(["tkr answer", *options]), ours("answer", dev, *options))
