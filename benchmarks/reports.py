"""Prints the BLEU-1 of a system, and its gain over another."""

from collections.abc import Sequence
from statistics import fmean

from tkr_search.answering.questions import Question
from tkr_search.evaluation.metrics import bleu_1
from tkr_search.evaluation.significance import paired_bootstrap


def report_bleu(name: str, answers: Sequence[str | None], questions: Sequence[Question]) -> list[float]:
    scores = [
        100 * bleu_1(answer or "", asked.answers) for answer, asked in zip(answers, questions, strict=True)
    ]
    print(f"{name:50} BLEU-1 {fmean(scores):5.1f}", flush=True)
    return scores


def report_gain(name: str, better: Sequence[float], worse: Sequence[float]) -> None:
    gain = paired_bootstrap(better, worse)
    print(
        f"{name:50} {gain.difference:+.1f} ({gain.low:+.1f} to {gain.high:+.1f}) on {len(better)} questions"
    )
