"""The paper's tasks whose data could be had, and WNUT-17."""

from typing import Literal, NamedTuple

_SHORT, _LONG = 60, 340  # steps


class Task(NamedTuple):
    """`scored_on` is a file, or the share of `file` that is held out. Every encoder gets `steps`."""

    table: str
    metric: Literal["entity F1", "accuracy", "Pearson"]
    file: str
    scored_on: str | float
    steps: int
    published: dict[str, float]


def _public(table: str, metric: str, name: str, scored_on: str, steps: int, *published: float) -> Task:
    files = (f"tasks/{name.format(part)}.gz" for part in ("train", scored_on))
    return Task(table, metric, *files, steps, dict(zip(("bert", "v1"), published, strict=False)))


def _twitter(name: str, share: float, *published: float) -> Task:
    figures = dict(zip(("bert", "v1", "albert", "v2"), published, strict=True))
    return Task("XII", "accuracy", f"classification/{name}.csv.gz", share, _SHORT, figures)


TASKS = {
    "stsb": _public("III", "Pearson", "stsb_{}.tsv", "dev", _SHORT, 86.51, 90.2),
    "rte": _public("III", "accuracy", "rte_{}.tsv", "dev", _SHORT, 70.11, 75.23),
    "ncbi": _public("VI", "entity F1", "ncbi_disease_{}.conll", "test", _LONG, 88.6, 89.7),
    "bc5cdr": _public("VI", "entity F1", "bc5cdr_{}.conll", "test", _SHORT),
    "chemprot": _public("VI", "accuracy", "chemprot_{}.jsonl", "test", _SHORT, 73.74, 85.63),
    "scicite": _public("IX", "accuracy", "scicite_{}.jsonl", "test", _SHORT, 84.33, 88.5),
    "scierc": _public("IX", "accuracy", "scierc_relations_{}.jsonl", "test", _SHORT, 63.55, 68.85),
    "wnut17": _public("none", "entity F1", "wnut17_{}.conll", "test", _LONG),
    "airline": _twitter("airline_sentiment", 0.1, 85.2, 89.0, 87.08, 92.99),
    "sentiment140": _twitter("sentiment140_train_30k", 0.04, 85.63, 92.74, 90.59, 95.18),
    "political": _twitter("political_social_media", 0.2, 69.99, 75.13, 69.57, 78.79),
    "gender": _twitter("gender_partial", 0.2, 80.65, 85.02, 82.22, 89.75),
}
