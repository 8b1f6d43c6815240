"""How often answers are right, and what each reader and the concepts add, with 95% intervals.

python -m benchmarks.answers STORE QUESTIONS [STORE QUESTIONS ...] [--only SYSTEM ...]

QUESTIONS is in the form of scripts/answer_data. An unsure answer counts as none, and a list scores its items'
F1. The last lines are over all the files together. TKR_CHAT_URL and TKR_CHAT_MODEL add two systems.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple
from unittest.mock import patch

from scripts.question_files import is_right, load_records
from tkr_search import Answerer, Corpus
from tkr_search.answerer import resolved
from tkr_search.answering.chat_exam import Exam, Grade
from tkr_search.answering.questions import question_from
from tkr_search.answering.results import Answer
from tkr_search.evaluation.significance import paired_bootstrap

Record = dict[str, Any]
_THRESHOLDS = (0.3, 0.5, 0.7, 0.9)


class Result(NamedTuple):
    record: Record
    line: Answer

    @property
    def rightness(self) -> float:
        """From 0 to 1, of the best guess."""
        said, items = self.line.items or [self.line.answer or ""], self.record.get("items")
        if not items:
            return float(is_right(self.line.answer or "", self.record["answers"]))
        precision = fmean(any(is_right(each, forms) for forms in items) for each in said)
        recall = fmean(any(is_right(each, forms) for each in said) for forms in items)
        return 2 * precision * recall / (precision + recall) if precision else 0.0

    @property
    def points(self) -> float:
        return 100 * (self.rightness if self.line.sure else self.record["kind"] == "none")


def _without_concepts(corpus: Corpus, records: Sequence[Record]) -> Iterator[Answer]:
    """The first reader gets none, and so proposes none. They still find the posts around a post."""
    answerer = Answerer(corpus)
    read = answerer.reader.read
    with patch.object(
        answerer.reader,
        "read",
        lambda queries, names: read([q._replace(concepts=()) for q in queries], names),
    ):
        yield from answerer.answer_all(records)


def _second_reader_alone(corpus: Corpus, records: Sequence[Record]) -> Iterator[Answer]:
    """There is no judge: it is sure of whatever it answers with a post's words."""
    answerer = Answerer(corpus)
    examiner = answerer.examiner
    assert examiner.second and examiner.gatherer
    for at, record in enumerate(records):
        [asked] = examiner.gather([resolved(corpus, question_from(record, at))], {})
        [proposals] = examiner.second.propose(
            [examiner.gatherer.around_post(asked, ()) if asked.own else asked]
        )
        together = (each.reading for each in proposals if each.way == "together")
        said = max(together, key=lambda each: each.score, default=None)
        yield Answer(str(at), said.answer, said.score, sure=bool(said.answer)) if said else Answer(str(at))


def _with_chat(corpus: Corpus) -> Answerer:
    return Answerer(corpus, chat_url=os.environ["TKR_CHAT_URL"], chat_model=os.environ.get("TKR_CHAT_MODEL"))


def _chat_model_alone(corpus: Corpus, records: Sequence[Record]) -> Iterator[Answer]:
    """There is no exam: it is sure of whatever the model answers with a true quotation."""
    with patch.object(Exam, "grade", return_value=Grade(1.0, is_proven=True)):
        for line in _with_chat(corpus).answer_all(records):
            yield Answer(line.qid) if line.note or line.score < 1 else line


SYSTEMS: dict[str, Callable[[Corpus, Sequence[Record]], Iterator[Answer]]] = {
    "default": lambda corpus, records: Answerer(corpus).answer_all(records),
    "first-reader": lambda corpus, records: Answerer(corpus, second_reader="none").answer_all(records),
    "second-reader": _second_reader_alone,
    "no-concepts": _without_concepts,
    "fast": lambda corpus, records: Answerer(corpus, fast=True).answer_all(records),
}
if os.environ.get("TKR_CHAT_URL"):
    SYSTEMS["chat"] = lambda corpus, records: _with_chat(corpus).answer_all(records)
    SYSTEMS["chat-alone"] = _chat_model_alone


def _share_right(results: Sequence[Result]) -> str:
    return f"{100 * fmean(each.rightness for each in results):.1f}" if results else "-"


def _summary(results: Sequence[Result]) -> str:
    by_kind = defaultdict(list)
    for each in results:
        by_kind[each.record["kind"]].append(each.points)
    kinds = "  ".join(f"{kind} {fmean(points):.1f}" for kind, points in sorted(by_kind.items()))
    sure = [each for each in results if each.line.sure and each.record["kind"] != "list"]
    return f"{kinds}  all {fmean(each.points for each in results):.1f}  right when sure {_share_right(sure)}"


def _coverage(results: Sequence[Result]) -> Iterator[str]:
    single = [each for each in results if each.record["kind"] != "list"]
    for least in _THRESHOLDS:
        given = [each for each in single if each.line.answer and each.line.score >= least]
        share = 100 * len(given) / len(single)
        yield f"from a score of {least}: answers {share:.1f}, right {_share_right(given)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="+", metavar="STORE QUESTIONS")
    parser.add_argument("--only", nargs="*", choices=SYSTEMS, default=SYSTEMS, help="beside the default")
    given = parser.parse_args()
    default: list[float] = []
    for system in dict.fromkeys(["default", *given.only]):
        every: list[Result] = []
        for store, path in zip(given.pairs[::2], given.pairs[1::2], strict=True):
            records = load_records(path)
            results = list(map(Result, records, SYSTEMS[system](Corpus(store), records)))
            print(f"{system}, {path}: {_summary(results)}", flush=True)
            every += results
        points = [each.points for each in every]
        default = default or points
        gain = "the default adds {:+.1f} ({:+.1f} to {:+.1f})".format(*paired_bootstrap(default, points))
        print(
            f"{system}: {_summary(every)}  {gain}",
            *(f"{system} {each}" for each in _coverage(every)),
            sep="\n",
        )


if __name__ == "__main__":
    main()
