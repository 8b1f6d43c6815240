"""Our figures beside the published ones, as a Markdown table or a plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from tkr_search.answering.questions import Question
from tkr_search.evaluation.report import Scores, score_answers
from tkr_search.evaluation.significance import bootstrap_mean, paired_bootstrap

Figures = tuple[float | None, float, float]

_TKR = (68.7, 64.7, 70.6)
PUBLISHED: dict[str, Figures] = {
    "Extractive upper bound": (None, 68.8, 74.3),
    "Query Matching": (None, 12.0, 17.0),
    "BiDAF": (None, 31.6, 38.9),
    "Generative QA": (None, 32.1, 39.5),
    "BERT Generation": (48.5, 42.0, 51.8),
    "BERT Extraction": (61.0, 58.4, 64.2),
    "Knowledge Concat": (65.5, 61.6, 67.9),
    "KAR": (66.9, 63.2, 68.9),
    "TKR": _TKR,
    "No score scaling": (68.0, 64.3, 70.0),
    "No self-attention": (67.9, 64.0, 69.7),
    "No word aggregation": (68.1, 64.1, 70.1),
    "No LSTM": (68.4, 64.5, 70.3),
    "k = 8": _TKR,  # the others are only drawn
    "F1 ≥ 1": (67.0, 63.5, 69.1),
    "F1 ≥ 0.8": (67.9, 64.3, 69.2),
    "F1 ≥ 0.6": _TKR,
    "F1 ≥ 0.4": (68.2, 64.2, 70.3),
    "F1 ≥ 0.2": (67.3, 63.3, 69.3),
    "F1 > 0": (67.1, 63.0, 69.2),
}


_COLUMNS = ("", "BLEU-1", "against TKR", "METEOR", "ROUGE-L", "the paper's")


def score_rows(answers: Mapping[str, Sequence[str]], questions: Sequence[Question]) -> dict[str, Scores]:
    scores, _ = score_answers(list(answers.values()), [each.answers for each in questions])
    return dict(zip(answers, scores, strict=True))


def _our_cells(own: Scores, tkr: Scores) -> list[str]:
    gap = "{:+.1f} ({:+.1f} to {:+.1f})".format(*paired_bootstrap(own["bleu_1"], tkr["bleu_1"]))
    return [
        "{:.1f} ({:.1f} to {:.1f})".format(*bootstrap_mean(own["bleu_1"])),
        gap if own != tkr else "",
        *(f"{fmean(own[metric]):.1f}" if metric in own else "" for metric in ("meteor", "rouge_l")),
    ]


def table(names: Sequence[str], scores: Mapping[str, Scores]) -> str:
    rows = [_COLUMNS, ["---"] * len(_COLUMNS)]
    for name in names:
        ours = _our_cells(scores[name], scores["TKR"])
        theirs = " / ".join(f"{figure or '–'}" for figure in PUBLISHED.get(name, ()))
        rows.append([name, *ours, theirs])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def plot(scores: Mapping[int, Scores], path: Path) -> None:
    from matplotlib.figure import Figure

    means, lows, highs = zip(*(bootstrap_mean(each["bleu_1"]) for each in scores.values()), strict=True)
    axes = (figure := Figure((5, 3), layout="constrained")).subplots()
    axes.plot(list(scores), means, marker="o", label="ours, with its 95% interval")
    axes.fill_between(list(scores), lows, highs, alpha=0.15)
    axes.plot(8, PUBLISHED["k = 8"][0], "*", markersize=10, label="the paper's best")
    axes.set(xlabel="concepts read (k)", ylabel="BLEU-1 on TweetQA dev", xticks=list(scores))
    axes.legend(frameon=False)
    figure.savefig(path, dpi=130)
