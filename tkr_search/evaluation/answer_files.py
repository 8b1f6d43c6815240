"""Reads predictions and gold answers, keyed by question id."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tkr_search.answering.questions import answer_texts
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import Record, Skip, as_id, pick, read_records

_ID_NAMES = ("qid", "id")
_ANSWER_NAMES = ("answer", "answers")


class Key(NamedTuple):
    """Names a question. A qid is not enough: TweetQA repeats some, even for different tweets."""

    qid: str
    occurrence: int


class Prediction(NamedTuple):
    answer: str | None
    score: float | None = None


class Gold(NamedTuple):
    references: dict[Key, list[str]]
    qid_counts: Counter[str]

    @property
    def without_answers(self) -> int:
        return self.qid_counts.total() - len(self.references)

    @property
    def repeated_qids(self) -> int:
        return sum(count > 1 for count in self.qid_counts.values())


def load_gold(path: str | Path) -> Gold:
    """A file's accepted answers. Broken records are only counted, since `tkr answer` passes them too."""
    answers = {
        key: answer_texts(pick(item.fields, *_ANSWER_NAMES)) if isinstance(item, Record) else []
        for key, item in _keyed(path)
    }
    references = {key: texts for key, texts in answers.items() if texts}
    if not references:
        raise TkrError(f"{path} has no answers to score against; name a file with `answer` or `answers`")
    return Gold(references, Counter(key.qid for key in answers))


def load_predictions(path: str | Path, gold: Gold) -> dict[Key, Prediction]:
    """A file's predictions. Those of a repeated qid go to its questions in order, or a single one to all."""
    predictions = {}
    for key, item in _keyed(path):
        if isinstance(item, Skip):
            place = f"{path}, line {item.line}" if item.line else path
            raise TkrError(f"{place} cannot be read ({item.detail or item.reason}); mend or remove it")
        if key.occurrence > gold.qid_counts[key.qid] > 0:
            raise TkrError(
                f"{path}, line {item.line} repeats the qid {key.qid!r}; keep one prediction per question"
            )
        predictions[key] = _prediction(item.fields)
    if not predictions:
        raise TkrError(f"{path} holds no predictions; write them with `tkr answer`")
    counts = Counter(key.qid for key in predictions)
    predictions |= {key: predictions[Key(key.qid, 1)] for key in gold.references if counts[key.qid] == 1}
    if predictions.keys().isdisjoint(gold.references):
        raise TkrError(
            f"{path} and the gold file have no qid in common (they start with {next(iter(counts))!r} "
            f"and {next(iter(gold.references)).qid!r}); name the question file that was answered"
        )
    return predictions


def _keyed(path: str | Path) -> Iterator[tuple[Key, Record | Skip]]:
    seen: Counter[str] = Counter()
    items = read_records(path, header_names=(*_ID_NAMES, *_ANSWER_NAMES, "question", "score"))
    for position, item in enumerate(items, start=1):
        given = as_id(pick(item.fields, *_ID_NAMES)) if isinstance(item, Record) else None
        qid = given or str(position)
        seen[qid] += 1
        yield Key(qid, seen[qid]), item


def _prediction(fields: dict[str, Any]) -> Prediction:
    if pick(fields, "error") is not None:
        return Prediction(answer=None)
    answers = answer_texts(pick(fields, *_ANSWER_NAMES))
    return Prediction(answers[0] if answers else None, _number(pick(fields, "score")))


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None
