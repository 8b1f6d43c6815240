"""The command that scores answers: evaluate."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tkr_search.commands.output import note, out, print_json, table

_METRIC_NAMES = {
    "bleu_1": "BLEU-1",
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "exact_match": "Exact match",
    "f1": "F1",
}
_COUNT_NAMES = {
    "missing": "Questions without a prediction, scored zero",
    "unanswered": "Predictions with no answer or an error, scored zero",
    "unmatched": "Predictions without a gold answer, ignored",
}


def evaluate(
    predictions: Annotated[Path, typer.Argument(help="Output of `tkr answer`, or a TweetQA submission.")],
    gold: Annotated[Path, typer.Argument(help="The questions, with their accepted answers.")],
    against: Annotated[
        Path | None, typer.Option(help="Other predictions to compare with, by a paired bootstrap.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Score answers with TweetQA's metrics: BLEU-1, METEOR and ROUGE-L, plus exact match and F1."""
    from tkr_search.evaluation.answer_files import load_gold, load_predictions
    from tkr_search.evaluation.report import build_report

    accepted = load_gold(gold)
    report = build_report(
        load_predictions(predictions, accepted),
        accepted,
        load_predictions(against, accepted) if against else None,
    )
    if as_json:
        print_json(report)
    else:
        _print_scores(report)
        _print_coverage(report.get("coverage", []))
    _note_counts(predictions, report)
    if against:
        _note_counts(against, report["against"])
    if report["without_gold"]:
        note(f"{gold}: Records without an answer, left out: {report['without_gold']:,}")
    if report["repeated_qids"]:
        note(f"{gold}: Repeated qids, paired with their predictions in order: {report['repeated_qids']:,}")
    if "meteor_unavailable" in report:
        note(report["meteor_unavailable"])


def _print_scores(report: dict[str, Any]) -> None:
    numbers = ("score", "against", "difference", "95% interval") if "against" in report else ("score",)
    scores = table("metric", *numbers, numbers=numbers)
    for metric, name in _METRIC_NAMES.items():
        cells = ["unavailable" if report[metric] is None else f"{report[metric]:.1f}"]
        if gap := report.get("differences", {}).get(metric):
            interval = f"{gap['low']:+.1f} to {gap['high']:+.1f}"
            cells += [f"{report['against'][metric]:.1f}", f"{gap['difference']:+.1f}", interval]
        scores.add_row(name, *cells)
    out.print(f"Questions: {report['questions']:,}", style="bold")
    out.print(scores)


def _print_coverage(rows: list[dict[str, Any]]) -> None:
    if not rows:
        return
    columns = ("most confident", "lowest score", "BLEU-1", "F1")
    coverage = table(*columns, numbers=columns)
    for row in rows:
        lowest = "none" if row["min_score"] is None else f"{row['min_score']:.2f}"
        coverage.add_row(f"{row['coverage']}%", lowest, f"{row['bleu_1']:.1f}", f"{row['f1']:.1f}")
    out.print()
    out.print(coverage)


def _note_counts(path: Path, summary: dict[str, Any]) -> None:
    for count, name in _COUNT_NAMES.items():
        if summary[count]:
            note(f"{path}: {name}: {summary[count]:,}")
