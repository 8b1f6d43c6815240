"""What the benchmarks on question files share."""

from collections.abc import Sequence
from statistics import fmean

from tkr_search.answering.questions import Question, read_questions
from tkr_search.evaluation.metrics import bleu_1
from tkr_search.evaluation.significance import paired_bootstrap
from tkr_search.indexing.files import ReadOptions
from tkr_search.training.recipes import READER_PRESETS, split_by_text


def load_questions(path: str, only_validation: bool = False) -> list[Question]:
    """The validation split is the one that `tkr train reader` holds out."""
    questions = list(read_questions(path, ReadOptions()))
    share = READER_PRESETS["default"].validation_share
    return split_by_text(questions, lambda each: each.tweet or "", share)[1] if only_validation else questions


def scored(name: str, answers: Sequence[str | None], questions: Sequence[Question]) -> list[float]:
    scores = [
        100 * bleu_1(answer or "", asked.answers) for answer, asked in zip(answers, questions, strict=True)
    ]
    print(f"{name:50} BLEU-1 {fmean(scores):5.1f}", flush=True)
    return scores


def print_gain(name: str, better: Sequence[float], worse: Sequence[float]) -> None:
    gain = paired_bootstrap(better, worse)
    print(
        f"{name:50} {gain.difference:+.1f} ({gain.low:+.1f} to {gain.high:+.1f}) on {len(better)} questions"
    )
