"""Files of questions with a `kind` and accepted `answers`, and whether an answer is one of those."""

from collections.abc import Sequence
from typing import Any

from tkr_search.answering.voting import same_answer
from tkr_search.indexing.files import Record, read_records
from tkr_search.indexing.text.statements import plain_words

_MOST_SPARE_WORDS = 3


def load_labelled(path: str) -> list[dict[str, Any]]:
    return [each.fields for each in read_records(path, header_names=["question"]) if isinstance(each, Record)]


def is_right(answer: str, accepted: Sequence[str]) -> bool:
    """It holds an accepted answer among few other words, or is one in another spelling."""
    words = plain_words(answer)

    def holds(form: list[str]) -> bool:
        return f" {' '.join(form)} " in f" {' '.join(words)} " and len(words) - len(form) <= _MOST_SPARE_WORDS

    return any(
        holds(plain_words(each)) or (len(answer) >= len(each) - 2 and same_answer(answer, each))
        for each in accepted
    )
