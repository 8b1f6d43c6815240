"""Reads files of questions, and judges an answer against the accepted ones."""

from collections.abc import Mapping, Sequence
from typing import Any

from tkr_search.answering.questions import Question, read_questions
from tkr_search.indexing.files import ReadOptions, Record, read_records
from tkr_search.indexing.text.statements import plain_words
from tkr_search.training.recipes import READER_PRESETS, split_by_text

_MOST_SPARE_WORDS = 3


def load_questions(path: str, only_validation: bool = False) -> list[Question]:
    """The questions of a file, or only those that `tkr train reader` holds out."""
    questions = list(read_questions(path, ReadOptions()))
    share = READER_PRESETS["default"].validation_share
    return split_by_text(questions, lambda each: each.tweet or "", share)[1] if only_validation else questions


def load_records(path: str) -> list[dict[str, Any]]:
    """The records of a file as they stand, with fields such as `kind` and `topic`."""
    return [each.fields for each in read_records(path, header_names=["question"]) if isinstance(each, Record)]


def accepted_answers(record: Mapping[str, Any]) -> list[str]:
    """Every accepted form of a labelled question's answer, or of any of its items."""
    return [*record["answers"], *(form for item in record.get("items", ()) for form in item)]


def is_right(answer: str, accepted: Sequence[str]) -> bool:
    """Whether the answer holds an accepted one among few other words, or is one in another spelling."""
    words = plain_words(answer)

    def holds(form: list[str]) -> bool:
        return f" {' '.join(form)} " in f" {' '.join(words)} " and len(words) - len(form) <= _MOST_SPARE_WORDS

    return any(holds(form) or "".join(form) == "".join(words) for form in map(plain_words, accepted))
