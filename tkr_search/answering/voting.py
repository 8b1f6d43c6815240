"""Merging the answers that several posts give."""

import math
from collections.abc import Sequence

from tkr_search.answering.results import Evidence, SourcedAnswer
from tkr_search.indexing.text.statements import NEGATIONS, is_figure, plain_words
from tkr_search.reader.overlap import normalize
from tkr_search.reader.protocol import Reading

_ARTICLES = ("a", "an", "the")
_CHANGING_WORDS = NEGATIONS | set("or and anti pro ex former vice deputy north south east west new".split())
# Posts on one event are no independent witnesses, so each further one counts for less.
_DISCOUNT = 0.75


def support(question: str, reading: Reading, relevance: float) -> float:
    """How far one post's answer can be trusted, from 0 to 1."""
    repeats_question = set(normalize(reading.answer).split()) <= set(normalize(question).split())
    echo = 0.1 if repeats_question and " or " not in question else 1.0
    return echo * reading.score * math.sqrt(reading.answerable) * relevance


def _same_answer(one: str, other: str) -> bool:
    """The same words and figures however spelled, or the end of the other, as "Nenshi" of "Mayor Nenshi"."""
    short, long = sorted(
        ([word for word in plain_words(each) if word not in _ARTICLES] for each in (one, other)), key=len
    )
    if not short:
        return one == other
    before = long[: -len(short)]
    is_ending = long[-len(short) :] == short and len(before) <= 2
    # "5 dead" and "9 dead" must not merge through "dead", nor "over 5" and "under 5" through "5".
    changes_it = any(map(is_figure, long)) or not _CHANGING_WORDS.isdisjoint(before)
    return _run_together(short) == _run_together(long) or (is_ending and not changes_it)


def _run_together(words: Sequence[str]) -> str:
    return "".join(f"<{word}>" if is_figure(word) else word for word in words)


def vote(answers: Sequence[tuple[str, Evidence]]) -> list[SourcedAnswer]:
    """Groups the answers that agree, and words each group as its best one.

    An answer must agree with all of a group, so that "Clinton" does not join "Bill" and "Hillary Clinton".
    """
    groups: list[list[tuple[str, Evidence]]] = []
    for answer, evidence in sorted(answers, key=lambda entry: -entry[1].score):
        agreeing = (group for group in groups if all(_same_answer(answer, other) for other, _ in group))
        if group := next(agreeing, None):
            group.append((answer, evidence))
        elif answer:
            groups.append([(answer, evidence)])
    merged = []
    for group in groups:
        posts = [evidence for _, evidence in group]
        doubt = math.prod(1 - post.score * _DISCOUNT**rank for rank, post in enumerate(posts))
        merged.append(SourcedAnswer(group[0][0], round(1 - doubt, 4), posts))
    return sorted(merged, key=lambda answer: -answer.score)
