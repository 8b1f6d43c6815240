"""What `tkr evaluate` reports: mean scores from 0 to 100, accuracy against coverage, and a comparison."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from tkr_search.evaluation.answer_files import Gold, Key, Prediction
from tkr_search.evaluation.meteor import MeteorUnavailable, meteor_scores
from tkr_search.evaluation.metrics import bleu_1, exact_match, rouge_l
from tkr_search.evaluation.significance import paired_bootstrap
from tkr_search.reader.overlap import f1

_METRICS = ("bleu_1", "meteor", "rouge_l", "exact_match", "f1")
_COVERAGES = (25, 50, 75, 100)

_WORD_METRICS = {"bleu_1": bleu_1, "rouge_l": rouge_l, "exact_match": exact_match, "f1": f1}
_MISSING = Prediction(answer=None)

Predictions = Mapping[Key, Prediction]
Scores = dict[str, list[float]]


def build_report(predictions: Predictions, gold: Gold, against: Predictions | None = None) -> dict[str, Any]:
    """The figures of `tkr evaluate --json`, with the differences from `against` if it is given."""
    systems = [predictions] if against is None else [predictions, against]
    answers = [[system.get(key, _MISSING).answer for key in gold.references] for system in systems]
    scores, meteor_unavailable = score_answers(answers, list(gold.references.values()))
    report = _summary(predictions, scores[0], gold)
    report |= {
        "questions": len(gold.references),
        "without_gold": gold.without_answers,
        "repeated_qids": gold.repeated_qids,
    }
    if meteor_unavailable:
        report["meteor_unavailable"] = meteor_unavailable
    confidences = [predictions.get(key, _MISSING).score for key in gold.references]
    if any(confidence is not None for confidence in confidences):
        report["coverage"] = _coverage(confidences, scores[0])
    if against is not None:
        report["against"] = _summary(against, scores[1], gold)
        report["differences"] = dict.fromkeys(_METRICS) | {
            metric: paired_bootstrap(scores[0][metric], scores[1][metric])._asdict() for metric in scores[0]
        }
    return report


def score_answers(
    systems: Sequence[Sequence[str | None]], accepted_answers: Sequence[Sequence[str]]
) -> tuple[list[Scores], str | None]:
    """Each system's scores from 0 to 100, and the reason if METEOR is not among them."""
    answers = [answer for system in systems for answer in system]
    references = list(accepted_answers) * len(systems)
    questions = list(zip(answers, references, strict=True))
    joined = {
        name: [0.0 if answer is None else metric(answer, accepted) for answer, accepted in questions]
        for name, metric in _WORD_METRICS.items()
    }
    reason = None
    try:
        joined["meteor"] = meteor_scores(answers, references)
    except MeteorUnavailable as error:
        reason = str(error)
    size = len(accepted_answers)
    return [
        {name: [100 * score for score in scores[start : start + size]] for name, scores in joined.items()}
        for start in range(0, len(answers), size)
    ], reason


def _summary(predictions: Predictions, scores: Scores, gold: Gold) -> dict[str, Any]:
    matched = [predictions[key] for key in gold.references if key in predictions]
    return {
        **{metric: fmean(scores[metric]) if metric in scores else None for metric in _METRICS},
        "missing": len(gold.references) - len(matched),
        "unanswered": sum(prediction.answer is None for prediction in matched),
        "unmatched": len(predictions) - len(matched),
    }


def _coverage(confidences: Sequence[float | None], scores: Scores) -> list[dict[str, Any]]:
    """The mean scores of the most confident quarter of the answers, half, and so on."""
    known = [-math.inf if confidence is None else confidence for confidence in confidences]
    surest_first = sorted(range(len(known)), key=lambda i: -known[i])
    rows = []
    for percent in _COVERAGES:
        kept = surest_first[: math.ceil(len(known) * percent / 100)]
        means = {metric: fmean(scores[metric][i] for i in kept) for metric in ("bleu_1", "f1")}
        rows.append({"coverage": percent, "questions": len(kept), "min_score": confidences[kept[-1]]} | means)
    return rows
