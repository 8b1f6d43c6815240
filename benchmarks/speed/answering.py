"""`tkr answer` on TweetQA dev beside a question-at-a-time script, both as whole processes."""

import shutil
import sys
from pathlib import Path
from statistics import fmean

import orjson

from benchmarks.baselines.one_by_one import STOCK
from benchmarks.processes import Measured, measure, tkr
from benchmarks.reporting import load_questions
from tkr_search.evaluation.metrics import bleu_1


def tweetqa_dev(tweetqa: Path, corpus_store: Path, scratch: Path) -> None:
    dev, store = tweetqa / "dev.json", shutil.copy(corpus_store, scratch / "with-train.db")
    tkr("index", tweetqa / "train.json", "--store", store)
    for reader in ("default", STOCK):  # downloads what is missing, and warms the disk's cache for all
        tkr("ask", "Who won?", "--tweet", "Ada Quill won the race", "--store", store, "--reader", reader)
    questions = load_questions(str(dev))
    baseline = measure(sys.executable, "-m", "benchmarks.baselines.one_by_one", dev)

    def report(name: str, run: Measured) -> None:
        answers = (orjson.loads(line)["answer"] or "" for line in run.output.splitlines())
        bleu = 100 * fmean(
            bleu_1(said, asked.answers) for said, asked in zip(answers, questions, strict=True)
        )
        speed = f"{run.seconds:.0f} s, {baseline.seconds / run.seconds:.2f}x"
        print(f"{name}: {speed}, BLEU-1 {bleu:.1f}, {run.megabytes:,.0f} MB", flush=True)
        (corpus_store.parent / f"{name.replace(' ', '_')}.jsonl").write_text(run.output)

    report("a question at a time", baseline)
    for options in ([], ["--fast"], ["--no-int8"]):
        report(" ".join(["tkr answer", *options]), tkr("answer", dev, "--store", store, *options))
